"""A new workbook for someone to fill in: wrapped text, and a dropdown where the labels go."""

import pandas as pd
from xlsxwriter.utility import quote_sheetname, xl_range_abs

from tritrain.tables.workbook.write import fresh
from tritrain.tables.workbook.write.values import count_lines

_LINE_HEIGHT, _MOST_LINES = 15, 20
_TEXT_LOOK = {"text_wrap": True, "align": "left", "valign": "top"}
_BLANK_LOOK = _TEXT_LOOK | {"bg_color": "#FFF9DB", "border": 1, "border_color": "#D9D9D9"}


class Writer(fresh.Writer):
    cell_look = _TEXT_LOOK

    def _start(self, names: list[str]) -> None:
        super()._start(names)
        self._labels = {
            names.index(name): list(labels)
            for name, labels in (self.choices or {}).items()
            if name in names
        }
        self._looks = dict.fromkeys(range(len(names)), self._book.add_format(_TEXT_LOOK))
        for position, labels in self._labels.items():
            # In a text cell, a label such as 007 or 1-2 stays as it is typed.
            shown = "@" if all(isinstance(label, str) for label in labels) else "General"
            self._looks[position] = self._book.add_format(_BLANK_LOOK | {"num_format": shown})
        top, first = self._first_row, min(self._labels, default=0)
        self._sheet.freeze_panes(top, 0)
        self._sheet.set_selection(top, first, top, first)

    def _write_rows(self, cells: pd.DataFrame) -> None:
        # Not every spreadsheet makes room for wrapped text by itself.
        for number, row in enumerate(cells.to_numpy().tolist(), self._next_row):
            n_lines = max(count_lines(cell) if isinstance(cell, str) else 1 for cell in row)
            if n_lines > 1:
                self._sheet.set_row(number, _LINE_HEIGHT * min(n_lines, _MOST_LINES))
        super()._write_rows(cells)

    def _close(self) -> None:
        top, bottom = self._first_row, self._next_row - 1
        for position, labels in self._labels.items():
            if labels and bottom >= top:
                # A list in the rule itself could hold no comma, and only 255 characters.
                lists = self._add_sheet("classes")
                lists.hide()
                self._put_rows(lists, range(len(labels)), ([label] for label in labels), {})
                source = f"={quote_sheetname(lists.name)}!{xl_range_abs(0, 0, len(labels) - 1, 0)}"
                rule = {"validate": "list", "source": source, "show_error": False}
                self._sheet.data_validation(top, position, bottom, position, rule)
        super()._close()
