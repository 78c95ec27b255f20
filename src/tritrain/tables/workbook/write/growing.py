"""Let the ranges that end where new columns begin take those columns in, and size the columns."""

import re
from dataclasses import dataclass

from tritrain.tables.workbook.areas import Area, with_right_edge
from tritrain.tables.workbook.companions import NAMED_RANGE, Companions, ExcelTable
from tritrain.tables.workbook.markup import Document, Element, new_tag
from tritrain.tables.workbook.write.values import escaped

_RANGES_IN_A_PART = [
    ("autoFilter",),
    ("autoFilter", "sortState"),
    ("sortState",),
    ("customSheetViews", "customSheetView", "autoFilter"),
]
_GROWING_NAMES = ("_xlnm.Print_Area", "_xlnm._FilterDatabase", ".wvu.FilterData")
_LONGEST_NAME = 255  # of a column of an Excel table


@dataclass(frozen=True)
class Growth:
    names: dict[int, str]  # of the added columns, which lie side by side
    top: int
    bottom: int

    def widened(self, reference: str) -> str:
        if not self.names:
            return reference
        area, first, last = Area.parse(reference), min(self.names), max(self.names)
        if area.left < first <= area.right + 1 <= last and area.meets_rows(self.top, self.bottom):
            return with_right_edge(reference, last)
        return reference

    def widen_filters(self, document: Document) -> None:
        for path in _RANGES_IN_A_PART:
            for element in document.root.all(*path):
                reference = element.attributes.get("ref")
                if reference and self.widened(reference) != reference:
                    document.set(element, ref=self.widened(reference))

    def widen_table(self, table: ExcelTable, header_row: int | None) -> None:
        document, root = table.document, table.document.root
        columns = root.all("tableColumns", "tableColumn")
        old = [column.attributes.get("name", "") for column in columns]
        if (
            self.widened(root.attributes["ref"]) == root.attributes["ref"]
            or table.header_row != header_row
            or root.attributes.get("tableType", "worksheet") != "worksheet"  # a query owns it
            # Excel would call such a table damaged.
            or len({name.lower() for name in (*old, *self.names.values())})
            < len(old) + len(self.names)
            or max(map(len, self.names.values())) > _LONGEST_NAME
        ):
            return
        document.set(root, ref=self.widened(root.attributes["ref"]))
        self.widen_filters(document)
        document.set(root.all("tableColumns")[0], count=len(old) + len(self.names))
        last_id = max(int(column.attributes["id"]) for column in columns)
        for number, name in enumerate(self.names.values(), last_id + 1):
            attributes = {"id": number, "name": escaped(name, in_attribute=True)}
            document.insert_after(columns[-1], new_tag(columns[-1].name, attributes))

    def widen_names(self, companions: Companions) -> None:
        """Those that the spreadsheet keeps for itself. The user's own mean what they meant."""
        workbook = companions.package.workbook
        for name, element in companions.names():
            if name.endswith(_GROWING_NAMES):
                content = NAMED_RANGE.sub(self._widened_match, workbook.content(element))
                if content != workbook.content(element):
                    workbook.replace_content(element, content)

    def _widened_match(self, match: re.Match[bytes]) -> bytes:
        return self.widened(match[0].decode()).encode()


def widen_dimension(sheet: Document, right: int) -> None:
    for dimension in sheet.root.all("dimension"):
        reference = dimension.attributes.get("ref", "A1")
        if Area.parse(reference).right < right:
            sheet.set(dimension, ref=with_right_edge(reference, right))


def column_settings(sheet: Document) -> list[tuple[range, Element]]:
    return [
        (range(int(setting.attributes["min"]), int(setting.attributes["max"]) + 1), setting)
        for setting in sheet.root.all("cols", "col")
    ]


def show_columns(sheet: Document, widths: dict[int, float]) -> None:
    """Make these columns visible, and at least so wide. One setting may span many columns."""
    if not widths:
        return
    settings, tag = column_settings(sheet), f"{sheet.root.prefix}col"
    pieces: list[tuple[int, bytes]] = []
    for span, setting in settings:
        inside = sorted(column for column in widths if column in span)
        if not inside:
            pieces.append((span.start, sheet.source(setting)))
            continue
        for before, after in zip([span.start - 1, *inside], [*inside, span.stop], strict=True):
            if after - before > 1:
                pieces.append((before + 1, sheet.copy(setting, min=before + 1, max=after - 1)))
        for column in inside:
            width = max(widths[column], float(setting.attributes.get("width", 0)))
            changes = {"min": column, "max": column, "width": width, "customWidth": 1}
            pieces.append((column, sheet.copy(setting, hidden=None, **changes)))
    for column, width in widths.items():
        if not any(column in span for span, _ in settings):
            attributes = {"min": column, "max": column, "width": width, "customWidth": 1}
            pieces.append((column, new_tag(tag, attributes).encode()))
    for old in sheet.root.all("cols"):
        sheet.replace(old, "")
    content = b"".join(piece for _, piece in sorted(pieces))
    markup = f"<{tag}s>".encode() + content + f"</{tag}s>".encode()
    sheet.insert_before(sheet.root.all("sheetData")[0], markup)
