"""Give an xlsx or xlsm file back with columns added. Whatever need not change is copied."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.names import amount_columns, quoted
from tritrain.tables.workbook.areas import spoken
from tritrain.tables.workbook.companions import Companions
from tritrain.tables.workbook.package import damage_reported
from tritrain.tables.workbook.read.locating import SheetTable
from tritrain.tables.workbook.styles import PlainStyles
from tritrain.tables.workbook.write import growing
from tritrain.tables.workbook.write.placing import Placement, place
from tritrain.tables.workbook.write.rows import Changes, RowEditor, number_style
from tritrain.tables.workbook.write.values import (
    column_width,
)
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import as_text, python_values


class Writer(BlockWriter):
    """Gathers the changed columns, and passes through the sheet once they are whole."""

    keeps_workbook = True

    def _start(self, names: list[str]) -> None:
        self._written = [
            name for name in names if name in (self.changed or ()) or name not in self.layout.header
        ]
        self._blocks: list[pd.DataFrame] = []

    def _write_rows(self, cells: pd.DataFrame) -> None:
        self._blocks.append(cells.set_axis(self.names, axis=1)[self._written])

    def finish(self) -> None:
        super().finish()
        origin = self.layout.origin
        assert origin is not None
        if self.n_rows != origin.n_rows:
            raise ValueError("With `changed`, the blocks must hold every row that was read.")
        book, table = origin.reopen()
        assert book.xlsx is not None
        try:
            with damage_reported(), TemporaryFile() as sheet:
                companions = Companions(book.xlsx, book.names.index(table.sheet))
                self._edit(table, companions, sheet)
                macros = book.xlsx.suit(self.suffix)
                book.xlsx.save(self.file, {companions.part: sheet} | dict.fromkeys(macros))
        except InputError as error:
            raise InputError(f"Cannot add columns to {origin.path}. {error}") from error.__cause__
        if macros:
            self.notes.append(f"The macros were not carried over: {self.suffix} cannot hold them.")

    def _edit(self, table: SheetTable, companions: Companions, sink: IO[bytes]) -> None:
        excel_tables = companions.tables()
        areas = [found.area for found in excel_tables]
        placement = place(table, self.names or [], self._written, areas)
        # An Excel table may end in rows that have no values.
        ends = [area.bottom for area in areas if area.top == table.top]
        added = {column: placement.named[column] for column in placement.added}
        growth = growing.Growth(added, table.top, max([int(table.rows[-1]), *ends]))

        styles = PlainStyles(companions.package.styles)
        formats = self._formats(table, placement, companions)
        rows = RowEditor(table, placement, styles, growth.bottom, formats)
        with companions.package.open(companions.part) as source:
            rows.edit(source, sink, self._changes(table, placement), self._widths(placement))
        growth.widen_filters(rows.sheet)
        sink.write(rows.sheet.edited())
        for found in excel_tables:
            growth.widen_table(found, table.header_row)
        growth.widen_names(companions)
        if table.header_row is None and placement.named:
            names = companions.marked_columns() | placement.named
            companions.mark_columns(table.sheet, {at: name for at, name in names.items() if name})
        if rows.replaced_values:  # formulas may depend on them
            companions.recalculate_on_opening()
        self.notes += _notes(table, growth, companions, rows.kept_formulas)

    def _formats(
        self, table: SheetTable, placement: Placement, companions: Companions
    ) -> dict[int, str]:
        """Answered amounts are shown as their target's are."""
        own = dict(zip(table.header, table.columns, strict=True))
        answers = amount_columns(self._written)
        for target in own.keys() & answers.values():
            with companions.package.open(companions.part) as source:
                if style := number_style(source, table, own[target]):
                    return dict.fromkeys(
                        [own[target], *map(placement.columns.__getitem__, answers)], style
                    )
        return {}

    def _changes(self, table: SheetTable, placement: Placement) -> Iterator[tuple[int, Changes]]:
        """For the header and each row of the table, the cells that differ from what was read."""
        if table.header_row:
            yield table.header_row, dict(placement.named)
        positions = {column: position for position, column in enumerate(table.columns)}
        start = 0
        for block in self._blocks:
            part = slice(start, start := start + len(block))
            new = {at: python_values(block[name]) for name, at in placement.columns.items()}
            new |= {at: [None] * len(block) for at in placement.cleared}
            old = {at: table.values[part, positions[at]].tolist() for at in new if at in positions}
            for index, number in enumerate(table.rows[part].tolist()):
                yield (
                    number,
                    {
                        at: values[index]
                        for at, values in new.items()
                        if at not in old or _differs(old[at][index], values[index])
                    },
                )

    def _widths(self, placement: Placement) -> dict[int, float]:
        widths = {}
        for column, name in placement.named.items():
            if name:
                words = (block[name] for block in self._blocks if block[name].dtype.kind != "f")
                texts = {str(value) for cells in words for value in cells.dropna().unique()}
                widths[column] = column_width([name, *texts])
        return widths


def _differs(old: Any, new: Any) -> bool:
    return old != new and as_text(old).strip() != as_text(new).strip()


def _notes(
    table: SheetTable, growth: growing.Growth, companions: Companions, kept_formulas: int
) -> Iterator[str]:
    if added := list(growth.names):
        where = f"{spoken(added)} of the sheet {table.sheet!r}"
        if table.header_row is None:
            names = quoted(list(growth.names.values()))
            yield f"The table has no header, so the new columns have none: {names}, in {where}."
        elif added[0] > table.columns[-1] + 1:
            yield f"There was no room right beside the table, so the answers are in {where}."
        if any(
            area.left <= added[-1] and added[0] <= area.right
            for area in companions.drawings()
            if area.meets_rows(growth.top, growth.bottom)
        ):
            yield f"A chart or picture lies over {where}. Drag it aside to see every answer."
    if kept_formulas:
        yield f"Cells that hold formulas were left as they are, not filled in: {kept_formulas:,}."
