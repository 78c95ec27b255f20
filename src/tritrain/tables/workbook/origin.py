"""The way back from a table to the workbook that it was read from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tritrain.errors import InputError
from tritrain.tables.table import ReadOptions
from tritrain.tables.workbook.read.locating import SheetTable, find_table
from tritrain.tables.workbook.read.sheets import Book


@dataclass(frozen=True, eq=False)
class Origin:
    path: Path
    digest: bytes
    options: ReadOptions
    is_xlsx: bool  # only such a file can be given back with columns added
    n_rows: int
    loss_note: str  # says what a file of just the table's values lacks
    table: SheetTable | None

    def __getstate__(self) -> dict[str, Any]:
        """A layout stays light when it is sent to another process, which can read the table."""
        return vars(self) | {"table": None}

    def reopen(self) -> tuple[Book, SheetTable]:
        data = self.path.read_bytes() if self.path.is_file() else b""
        if hashlib.sha256(data).digest() != self.digest:
            raise InputError(
                f"{self.path} was changed or moved after it was read, so the answers might land "
                "in the wrong rows. Run the command again."
            )
        book = Book(data)
        return book, self.table or find_table(book, self.options)
