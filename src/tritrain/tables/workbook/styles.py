"""Cell styles, which a cell names by their number."""

import re

from tritrain.tables.workbook.markup import Document


def code_patterns(styles: Document | None) -> dict[str, str]:
    """The styles that show a number as a code with leading zeros, such as 00000 or 000-00-0000."""
    if styles is None:
        return {}
    patterns = {
        entry.attributes.get("numFmtId"): pattern
        for entry in styles.root.all("numFmts", "numFmt")
        if re.fullmatch(
            "0[-0 ]*0", pattern := re.sub(r'[\\"]|;@$', "", entry.attributes.get("formatCode", ""))
        )
    }
    formats = (style.attributes.get("numFmtId") for style in styles.root.all("cellXfs", "xf"))
    return {str(number): patterns[key] for number, key in enumerate(formats) if key in patterns}


def as_code(number: int, pattern: str) -> str:
    """
    >>> as_code(2134, "00000"), as_code(12345, "000-000"), as_code(12345, "0-00")
    ('02134', '012-345', '123-45')
    """
    digits = list(str(number).zfill(pattern.count("0")))
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
    return "".join(digits + shown[::-1])


class PlainStyles(dict[tuple[str, str | None], str]):
    """A style's twin with the number format of a second style, or with none.

    A twin that the workbook lacks is added to it.
    """

    def __init__(self, styles: Document | None) -> None:
        self._document = styles
        self._styles = styles.root.all("cellXfs", "xf") if styles else []
        self._known: dict[bytes, int] = {}
        self._count = len(self._styles)
        for number, style in enumerate(self._styles):
            assert styles is not None
            self._known.setdefault(styles.source(style), number)

    def __missing__(self, numbers: tuple[str, str | None]) -> str:
        own, like = (int(each) if each and each.isdecimal() else None for each in numbers)
        has_format = like is not None and like < len(self._styles)
        shown = self._styles[like or 0].attributes.get("numFmtId", "0") if has_format else "0"
        self[numbers] = "0" if own is None else self._twin(own, shown)
        return self[numbers]

    def finish(self) -> None:
        if self._document and self._count > len(self._styles):
            self._document.set(self._document.root.all("cellXfs")[0], count=self._count)

    def _twin(self, number: int, shown: str) -> str:
        if self._document is None or number >= len(self._styles):
            return "0"
        style = self._styles[number]
        if style.attributes.get("numFmtId", "0") in (self._general if shown == "0" else [shown]):
            return str(number)
        twin = self._document.copy(style, numFmtId=shown, applyNumberFormat=1)
        if twin not in self._known:
            self._document.insert_after(self._styles[-1], twin)
            self._known[twin] = self._count
            self._count += 1
        return str(self._known[twin])

    @property
    def _general(self) -> set[str | None]:
        """LibreOffice gives the General format a number of its own."""
        entries = self._document.root.all("numFmts", "numFmt") if self._document else []
        return {"0"} | {
            entry.attributes.get("numFmtId")
            for entry in entries
            if entry.attributes.get("formatCode", "").lower() == "general"
        }
