"""A table in a database, through SQLAlchemy. It is only read: answers go to a new table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tritrain.tables.table import Table

if TYPE_CHECKING:
    from tritrain.tables.database.answers import AnswerWriter

_URL = re.compile(r"\s*[A-Za-z][\w+:]+:/")  # with one slash, as a `Path` leaves it


def is_database(data: str | Path) -> bool:
    """Whether this is a URL or a SQLite file."""
    try:
        if Path(data).is_file():
            with Path(data).open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    except (OSError, ValueError):  # a URL may be no valid file name
        pass
    return bool(_URL.match(str(data)))


class Database:
    """One table or view of a database. `table` may be left out if there is only one."""

    def __init__(self, data: str | Path, table: str | None = None) -> None:
        from tritrain.tables.database.address import Address

        self._address = Address.parse(data)
        self.table = table
        self.name = self._address.name  # with no password
        self.path = self._address.path  # of a SQLite file

    def __repr__(self) -> str:
        return f"Database({self.name!r}, {self.table!r})"

    def blocks(self) -> Iterator[Table]:
        """The rows in the order of the primary key, numbered from 1."""
        from tritrain.tables.database.stored_table import StoredTable

        with self._address.transaction(writes=False) as connection:
            yield from StoredTable.find(connection, self.table).blocks(connection)

    def check_answers(self, new_table: str) -> None:
        """Refuse, before any work is done, what `open_answers` would refuse."""
        from tritrain.tables.database.answers import AnswerWriter

        with self._address.transaction(writes=False) as connection:
            AnswerWriter(connection, self.table, new_table)

    @contextmanager
    def open_answers(self, new_table: str) -> Iterator[AnswerWriter]:
        """Yield a writer. The table appears, whole, when the `with` block succeeds."""
        from tritrain.tables.database.answers import AnswerWriter

        with self._address.transaction(writes=True) as connection:
            yield AnswerWriter(connection, self.table, new_table)
