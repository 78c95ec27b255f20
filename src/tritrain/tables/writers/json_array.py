"""One JSON array, with a record on each line."""

import pandas as pd

from tritrain.tables.writers import jsonl


class Writer(jsonl.Writer):
    def _start(self, names: list[str]) -> None:
        self._put("[")
        self._comma = ""

    def _write_rows(self, cells: pd.DataFrame) -> None:
        for rows in (cells.iloc[:1], cells.iloc[1:]):  # no comma comes before the very first
            if not rows.empty:
                self._put_column(
                    self._records(rows, self._comma + self.layout.dialect.line_end, "")
                )
                self._comma = ","

    def finish(self) -> None:
        super().finish()
        self._put(f"{self.layout.dialect.line_end}]{self.layout.dialect.line_end}")
