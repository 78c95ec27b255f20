"""Weka's ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.readers.lines import Lines, open_lines
from tritrain.tables.table import Layout, ReadOptions, Table

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s*({_QUOTED}|[^\s{{]++)\s*(.*)")
# A value and what ends it. A % starts a comment, except inside a word as in 12%.
_BARE = r"""(?!['"])(?:[^,%\t]++|(?<=[^\s,])%)*+"""
_VALUE = re.compile(rf"[ \t]*+({_QUOTED}|{_BARE}) *+(?:([ \t]*+,)|[ \t]*+(?:%.*)?$|(\t))")
_SPARSE_ENTRY = re.compile(
    rf"""[\s,]*+(?:(\}})\s*+(?:%.*)?$|([0-9]{{1,9}})\s++({_QUOTED}|[^,}}'"][^,}}]*+))"""
)
_ZONE = re.compile(r"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|(?:[A-Z][a-z]+ )+Time|[A-Z]+")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_DATE_FIELDS = {
    **{"yy": "%y", "y": "%Y", "MMM": "%b", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j"},
    **{"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"},
    **{"EEEE": "%A", "E": "%a", "Z": "%z", "X": "%z", "z": "%z"},
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    omitted: str = ""  # what a sparse row means by leaving it out
    date_format: str = ""  # for strptime; empty for ISO dates


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    with open_lines(path, options.encoding) as lines:
        attributes, is_keel, inputs = _read_header(lines)
        format = "keel" if is_keel or options.input_format == "keel" else "arff"
        named = header.name_columns([attribute.name for attribute in attributes], len(attributes))
        layout = Layout(format, lines.output_suffix(".csv"), encoding=lines.encoding, header=named)
        declared = {
            name: attribute.kind if not inputs or attribute.name in inputs else "unused"
            for name, attribute in zip(named, attributes, strict=True)
        }
        decisions = [
            f"Read as {format.upper()} (--input-format).",
            *lines.decisions(),
            *header.renamings(named),
        ]
        omitted = [attribute.omitted for attribute in attributes]
        for batch in blocks.batches(_rows(lines, attributes), len(named)):
            numbers = np.array([number for number, _ in batch])
            columns = blocks.columns_of_sparse([row for _, row in batch], omitted)
            yield Table(
                blocks.text_frame(named, columns, numbers), numbers, layout, declared, decisions
            )


def _content(lines: Lines) -> Iterator[str]:
    for line in lines:
        if (text := line.strip()) and not text.startswith("%"):
            yield text


def _read_header(lines: Lines) -> tuple[list[_Attribute], bool, set[str]]:
    """The attributes, whether this is KEEL, and those that it lists as inputs, if it does."""
    attributes: list[_Attribute] = []
    inputs: set[str] = set()
    is_keel = False
    for text in _content(lines):
        keyword = text.split(maxsplit=1)[0].lower()
        if keyword.startswith("@data") and attributes:
            return attributes, is_keel, inputs & {attribute.name for attribute in attributes}
        if match := _ATTRIBUTE.fullmatch(text):
            attributes.append(_attribute(_unquote(match[1]), match[2], lines.number))
            limits.COLUMNS.check(len(attributes), "The table")
            is_keel |= attributes[-1].kind == "number" and "[" in match[2].partition("%")[0]
        elif keyword.removesuffix("s") in ("@input", "@output"):
            is_keel = True
            if keyword.startswith("@input"):
                inputs |= {_unquote(name) for name in re.findall(rf"{_QUOTED}|[^\s,]+", text)[1:]}
        elif keyword != "@relation":
            raise InputError(
                f"Line {lines.number} should be @relation, @attribute or, after those, @data. "
                "If this is not ARFF or KEEL, say what it is with --input-format."
            )
    raise InputError("It has no @data line, so it is cut short or is not ARFF or KEEL.")


def _attribute(name: str, declaration: str, line: int) -> _Attribute:
    if declaration.startswith("{"):
        first = re.match(rf"\{{\s*({_QUOTED}|[^,}}]*)", declaration)
        return _Attribute(name, "category", _unquote(first[1].strip()) if first else "")
    word = re.split(r"[^a-z]", declaration.lower(), maxsplit=1)[0]
    if word in _KINDS:
        return _Attribute(name, _KINDS[word], "" if word == "string" else "0")
    if word == "date":
        pattern = re.match(rf"\s*({_QUOTED}|[^%]*)", declaration[4:])
        return _Attribute(
            name, "date", "?", _strptime(_unquote(pattern[1].strip())) if pattern else ""
        )
    raise InputError(
        f"The attribute on line {line} has the type {declaration[:30]!r}. The types that can be "
        "read are numeric, real, integer, string, date and {a list of values}."
    )


def _strptime(java_pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        text = match[0]
        if not text[0].isalpha():
            return (text.strip("'") or "'").replace("%", "%%")
        return _DATE_FIELDS.get(text) or _DATE_FIELDS.get(text[0], text)

    return re.sub(r"'[^']*'|([A-Za-z])\1*|%", translate, java_pattern)


def _rows(lines: Lines, attributes: list[_Attribute]) -> Iterator[tuple[int, dict[int, str]]]:
    width = len(attributes)
    dates = [(place, column) for place, column in enumerate(attributes) if column.date_format]
    n_sparse = 0
    for text in _content(lines):
        if text.startswith("{"):
            n_sparse += 1
            limits.EXPANDED_CELLS.check(n_sparse * width, "The table")
            row = _sparse_row(text, width, lines.number)
        else:
            row = dict(enumerate(_dense_row(text, width, lines.number)))
        for place, column in dates:
            if row.get(place, "?") not in ("", "?"):
                row[place] = _iso_date(row[place], column, lines.number)
        yield lines.number, row


def _dense_row(text: str, width: int, line: int) -> list[str]:
    if re.search(r"""['"%\t<]""", text):
        values = _values(text, line)
    else:
        values = [value.strip() for value in text.split(",")]
    if len(values) == 1 < width:  # Weka also takes spaces for commas
        values = [_unquote(word) for word in re.findall(rf"{_QUOTED}|\S+", text)]
    if len(values) == width + 1 and not values[-1]:
        values.pop()
    if len(values) != width:
        raise InputError(
            f"The row on line {line} has {len(values)} values, but {width} attributes are "
            "declared. Write ? for a missing value, and put quotes around one that holds a comma."
        )
    return values


def _values(text: str, line: int) -> list[str]:
    values, position = [], 0
    while match := _VALUE.match(text, position):
        values.append(_unquote(match[1].strip()))
        if not (match[2] or match[3]):
            return values
        position = match.end()
    raise InputError(f"A quote on line {line} is not closed at the end of its value.")


def _sparse_row(text: str, width: int, line: int) -> dict[int, str]:
    row: dict[int, str] = {}
    position = 1
    while match := _SPARSE_ENTRY.match(text, position):
        if match[1]:
            return row
        place = int(match[2])
        if place >= width or place in row:
            raise InputError(
                f"The row on line {line} has the index {place}. Each index may occur once, and "
                f"they run from 0 to {width - 1}."
            )
        row[place] = _unquote(match[3].strip())
        position = match.end()
    raise InputError(f"The sparse row on line {line} should look like {{0 1.5, 3 yes}}.")


def _unquote(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return "?" if text == "<null>" else text  # KEEL's other mark for a missing value
    return re.sub(r"""\\([nrt\\'"%])""", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])


def _iso_date(text: str, column: _Attribute, line: int) -> str:
    """A zone stays as it is, after the time. Java takes many spellings that strptime does not."""
    pattern, readings = column.date_format, [(text, "")]
    if "%z" in pattern:
        pattern = pattern.replace("%z", "\0")
        zones = reversed(list(_ZONE.finditer(text)))
        readings = [(f"{text[: z.start()]}\0{text[z.end() :]}", f" {z[0]}") for z in zones]
    for rest, zone in readings:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(rest, pattern)
            has_time = re.search("%[HIMS]", pattern)
            return moment.isoformat(sep=" ") + zone if has_time else moment.date().isoformat()
    raise InputError(
        f"The date {text[:40]!r} on line {line} does not fit the format declared for "
        f"{column.name!r}. Correct it, or write ? for a missing date."
    )
