"""The table that is read: finding it, and its rows."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from tritrain.errors import InputError
from tritrain.tables.names import name_key, quoted
from tritrain.tables.readers import blocks, header
from tritrain.tables.table import Layout, NoRowsError, Table, block_rows


@dataclass(frozen=True)
class StoredTable:
    schema: str | None
    name: str
    types: dict[str, Any]  # by column
    key: list[str]

    @classmethod
    def find(cls, connection: sa.Connection, wanted: str | None) -> Self:
        inspector = sa.inspect(connection)
        schema, wanted = split_schema(connection, wanted) if wanted else (None, None)
        name = _choose(wanted, inspector.get_table_names(schema), inspector.get_view_names(schema))
        with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):  # unknown types
            types = {
                column["name"]: column["type"] for column in inspector.get_columns(name, schema)
            }
        key = inspector.get_pk_constraint(name, schema)["constrained_columns"]
        return cls(schema, name, types, key)

    @property
    def named(self) -> dict[str, str]:
        """The name of each column of cells -> its name in the database."""
        return header.name_columns(list(self.types), len(self.types))

    def blocks(self, connection: sa.Connection) -> Iterator[Table]:
        named = self.named
        layout = Layout("database", header=named)
        keys = [name for name, column in named.items() if column in self.key]
        declared = {keys[0]: "index"} if len(keys) == 1 else {}
        decisions = [f"Read the table {self.name!r} (--table).", *header.renamings(named)]
        table = untyped(self.name, self.types, self.schema)
        query = sa.select(table).order_by(*(table.c[column] for column in self.key))
        size, done = block_rows(len(named)), 0
        with connection.execute(query.execution_options(yield_per=size)) as result:
            for rows in result.partitions(size):
                cells = blocks.object_frame(named, map(blocks.unnested, zip(*rows, strict=True)))
                yield Table(cells, done + 1 + np.arange(len(rows)), layout, declared, decisions)
                done += len(rows)
        if not done:
            raise NoRowsError(f"The table {self.name!r} has no rows.")


def _choose(wanted: str | None, tables: list[str], views: list[str]) -> str:
    names = sorted(tables + views)
    if not names:
        raise InputError("The database has no tables.")
    if wanted in names:
        return wanted
    alike = [name for name in names if name_key(name) == name_key(wanted)]
    found = alike if wanted else tables or views
    if len(found) != 1:
        cause = "several tables" if found else f"no table {wanted!r}"
        raise InputError(f"The database has {cause}. Give --table one of {quoted(names, 30)}.")
    return found[0]


def untyped(name: str, columns: Iterable[str], schema: str | None) -> sa.TableClause:
    """Values pass as the driver has them: a column of SQLite need not hold its declared type."""
    return sa.table(name, *map(sa.column, columns), schema=schema)


def split_schema(connection: sa.Connection, name: str) -> tuple[str | None, str]:
    """`sales.orders` is a table in the schema `sales`, if there is such a schema."""
    schema, dot, rest = name.partition(".")
    is_qualified = dot and schema in sa.inspect(connection).get_schema_names()
    return (schema, rest) if is_qualified else (None, name)
