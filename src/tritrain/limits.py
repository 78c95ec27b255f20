"""Limits on input, set well above real use. `docs/formats.md` lists them."""

from dataclasses import dataclass

from tritrain.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, amount: int, subject: str) -> None:
        """Refuse `subject` (such as "The table") if `amount` is past the limit."""
        if amount > self.most:
            raise InputError(f"{subject} is past the limit of {self.most:,} {self.unit}.")


COLUMNS = Limit(20_000, "columns")
CLASSES = Limit(1_000, "classes")
LABELED_IN_PARTS = Limit(1_000_000, "labeled rows in a folder of parts")
CELL_SIZE = Limit(1_000_000, "bytes in one cell")
LINE_LENGTH = Limit(50_000_000, "bytes in one line")
EXPANDED_CELLS = Limit(200_000_000, "cells, empty ones included, in a sheet or a sparse file")
UNPACKED_WORKBOOK = Limit(2 * 10**9, "unpacked bytes in a workbook")
JSON_ARRAY = Limit(10**9, "bytes in a JSON array")
UNPACKED_GZIP = Limit(4 * 10**9, "unpacked bytes in a gzip file")
UNPACKED_MODEL = Limit(2 * 10**9, "unpacked bytes in a model file")
