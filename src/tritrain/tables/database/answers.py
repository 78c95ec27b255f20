"""A new table of answers, keyed as the table that was read."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import sqlalchemy as sa

from tritrain.errors import InputError
from tritrain.tables.database.stored_table import StoredTable, split_schema, untyped
from tritrain.tables.writers.values import as_text, python_values


class AnswerWriter:
    def __init__(self, connection: sa.Connection, table: str | None, new_table: str) -> None:
        source = StoredTable.find(connection, table)
        schema, self._name = split_schema(connection, new_table)
        self._schema = schema or source.schema
        self._connection, self._source, self._is_created = connection, source, False
        if not source.key:
            raise InputError(
                f"{source.name!r} has no primary key, so a table of answers could not point at "
                "its rows. Write the answers to a file."
            )
        if not self._name.strip():
            raise InputError("The new table needs a name.")
        if sa.inspect(connection).has_table(self._name, self._schema):
            raise InputError(
                f"The database already has a table {new_table!r}, and tritrain replaces none. "
                "Choose another name."
            )

    def write(self, cells: pd.DataFrame, answer_columns: Sequence[str]) -> None:
        """`cells` has the key's columns as they were read, and the answers."""
        names = {column: name for name, column in self._source.named.items()}
        columns = {column: cells[names[column]].tolist() for column in self._source.key}
        for name in answer_columns:
            values = python_values(cells[name])
            if cells[name].dtype.kind not in "biuf":
                values = [None if value is None else as_text(value) for value in values]
            columns[name] = values
        if not self._is_created:
            self._create(cells[list(answer_columns)])
        if rows := [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]:
            self._connection.execute(untyped(self._name, columns, self._schema).insert(), rows)

    def _create(self, answers: pd.DataFrame) -> None:
        by_kind = {"b": sa.Boolean, "i": sa.BigInteger, "u": sa.BigInteger, "f": sa.Double}
        columns: list[sa.Column[Any]] = []
        for name in self._source.key:
            kind = self._source.types[name]
            if isinstance(kind, sa.types.NullType):  # SQLite lets a column have no type
                kind = sa.BLOB
            columns.append(sa.Column(name, kind, primary_key=True, autoincrement=False))
        for name, dtype in answers.dtypes.items():
            columns.append(sa.Column(str(name), by_kind.get(dtype.kind, sa.Text)))
        table = sa.Table(self._name, sa.MetaData(self._schema), *columns)
        self._connection.execute(sa.schema.CreateTable(table))
        self._is_created = True
