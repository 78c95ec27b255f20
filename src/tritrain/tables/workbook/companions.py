"""What other parts of an xlsx file say about a sheet: its Excel tables, drawings and names."""

import re
from dataclasses import dataclass
from xml.sax.saxutils import escape

from tritrain.tables.workbook.areas import MOST_ROWS, Area, letters
from tritrain.tables.workbook.markup import Document, Element, new_tag
from tritrain.tables.workbook.package import Package

_MARK = re.compile(r"tritrain\.\d+\.(.*)")
NAMED_RANGE = re.compile(rb"(?<=!)\$?[A-Z]{1,3}(?:\$?\d+)?(?::\$?[A-Z]{1,3}(?:\$?\d+)?)?(?=,|$)")


@dataclass(frozen=True)
class ExcelTable:
    """A range that was formatted as a table. It has a part of its own."""

    document: Document
    area: Area
    header_row: int | None
    total_row: int | None


@dataclass(frozen=True)
class Companions:
    package: Package
    index: int  # of the sheet

    @property
    def part(self) -> str:
        return self.package.sheet_part(self.index)

    def tables(self) -> list[ExcelTable]:
        found = []
        for document in map(self.package.document, self.package.related(self.part, "table")):
            attributes = document.root.attributes
            area = Area.parse(attributes["ref"])
            header_row = None if attributes.get("headerRowCount") == "0" else area.top
            total_row = None if attributes.get("totalsRowCount", "0") == "0" else area.bottom
            found.append(ExcelTable(document, area, header_row, total_row))
        return found

    def drawings(self) -> list[Area]:
        """The cells under each chart, picture or shape."""
        found = []
        for document in map(self.package.document, self.package.related(self.part, "drawing")):
            for anchor in document.root.children:
                corners = [
                    int(document.content(number)) + 1
                    for corner in anchor.all("from") + anchor.all("to")
                    for number in corner.all("row") + corner.all("col")
                ]
                if len(corners) in (2, 4):
                    found.append(Area(*corners[:2], *corners[-2:]))
        return found

    def names(self) -> list[tuple[str, Element]]:
        """The defined names that belong to this sheet."""
        return [
            (name.attributes.get("name", ""), name)
            for name in self.package.workbook.root.all("definedNames", "definedName")
            if name.attributes.get("localSheetId") == str(self.index)
        ]

    def marked_columns(self) -> dict[int, str]:
        """The names that `mark_columns` gave."""
        marked = {}
        for name, element in self.names():
            place = NAMED_RANGE.search(self.package.workbook.content(element))
            if place and (mark := _MARK.fullmatch(name)):
                marked[Area.parse(place[0].decode()).left] = re.sub(
                    r"\.([0-9a-f]{1,5})\.", lambda code: chr(int(code[1], 16)), mark[1]
                )
        return marked

    def mark_columns(self, sheet: str, names: dict[int, str]) -> None:
        """Name the columns of a table that has no header, so that a later run knows its own.

        A defined name follows its column when the user moves it.
        """
        workbook = self.package.workbook
        prefix, sheet = workbook.root.prefix, sheet.replace("'", "''")
        for name, element in self.names():
            if _MARK.fullmatch(name):
                workbook.replace(element, "")
        marks = ""
        for column, name in sorted(names.items()):
            spelled = re.sub("[^A-Za-z0-9_]", lambda letter: f".{ord(letter[0]):x}.", name)
            place = escape(f"'{sheet}'!${letters(column)}$1:${letters(column)}${MOST_ROWS}")
            attributes = {"name": f"tritrain.{column}.{spelled}"[:255], "localSheetId": self.index}
            marks += new_tag(f"{prefix}definedName", attributes, place)
        if others := workbook.root.all("definedNames", "definedName"):
            workbook.insert_after(others[-1], marks)
        elif marks:
            for empty in workbook.root.all("definedNames"):
                workbook.replace(empty, "")
            workbook.insert_after(self._last_of(), new_tag(f"{prefix}definedNames", {}, marks))

    def recalculate_on_opening(self) -> None:
        workbook = self.package.workbook
        if settings := workbook.root.all("calcPr"):
            workbook.set(settings[0], fullCalcOnLoad=1)
        else:
            tag = new_tag(f"{workbook.root.prefix}calcPr", {"fullCalcOnLoad": 1})
            workbook.insert_after(self._last_of("definedNames"), tag)

    def _last_of(self, *more: str) -> Element:
        """The schema fixes the order of a workbook's elements."""
        order = ("sheets", "functionGroups", "externalReferences", *more)
        return [found for name in order for found in self.package.workbook.root.all(name)][-1]
