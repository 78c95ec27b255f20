"""One JSON array of records, which is read whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.readers.json import label_studio
from tritrain.tables.readers.json.decoding import check_record, decode
from tritrain.tables.readers.lines import open_lines
from tritrain.tables.table import Dialect, Layout, ReadOptions, Table

Columns = dict[str, list[Any]]


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    with open_lines(path, options.encoding) as lines:
        columns = _columns(_records(lines.rest(limits.JSON_ARRAY)))
    named = header.name_columns(list(columns), len(columns))
    decisions = [
        "Read as a JSON array of records (--input-format).",
        *lines.decisions(),
        *header.renamings(named),
    ]
    columns = dict(zip(named, columns.values(), strict=True))
    declared: dict[str, str] = {}
    derived: dict[str, str] = {}

    def derive(source: str, inner: Columns, is_bare: bool) -> None:
        """Inner keys are named `source.key`, or just `key` if that is allowed and free."""
        declared[source] = "unused"
        for key, values in inner.items():
            name = f"{source}.{key}"
            if is_bare and key.strip() and key not in columns and name not in asked:
                name = key
            if name not in columns:
                columns[name], derived[name] = values, source

    asked = {options.target, *options.expected}
    if label_studio.is_export(columns):
        declared = dict.fromkeys(columns, "unused")
        choices, notes = label_studio.choices(columns["annotations"])
        derive("annotations", _columns(choices), is_bare=True)
        decisions += notes
    for name in named:
        is_bookkeeping = name in declared and name != "data"
        if not is_bookkeeping and (inner := _inner_columns(columns[name])):
            derive(name, inner, is_bare=name == "data")
    limits.COLUMNS.check(len(columns), "The table")
    dialect = Dialect(line_end="\r\n" if "\r\n" in lines.opening else "\n")
    suffix = lines.output_suffix(".json")
    layout = Layout("json", suffix, dialect, lines.encoding, named, derived=derived)
    cells = pd.DataFrame({name: _series(values) for name, values in columns.items()}, copy=False)
    yield from blocks.in_blocks(
        Table(cells, np.arange(len(cells)) + 1, layout, declared, decisions)
    )


def _records(text: str) -> list[dict[str, Any]]:
    try:
        array = decode(text)
        if not isinstance(array, list):
            raise ValueError("it does not start with [")
        return [check_record(item, len(text), f"record {n}") for n, item in enumerate(array, 1)]
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'It is not a JSON array of records, such as [{{"age": 31, "label": "yes"}}] ({error}).'
        ) from None


def _columns(records: list[dict[str, Any]]) -> Columns:
    keys = dict.fromkeys(key for record in records for key in record)
    limits.COLUMNS.check(len(keys), "The table")
    limits.EXPANDED_CELLS.check(len(records) * len(keys), "The table")
    return {key: [record.get(key, pd.NA) for record in records] for key in keys}


def _series(values: list[Any]) -> pd.Series:
    """Typed if that loses nothing, since typed columns are faster."""
    is_plain = set(map(type, values)) in ({int}, {float}, {str})
    return pd.Series(blocks.unnested(values), dtype=None if is_plain else object)


def _inner_columns(values: list[Any]) -> Columns:
    """Those of a column of objects. Objects whose keys are mostly their own stay whole."""
    if not {dict, type(None), type(pd.NA)}.issuperset(map(type, values)):
        return {}
    objects = [value if type(value) is dict else {} for value in values]
    n_keys = len({key for inner in objects for key in inner})
    return _columns(objects) if n_keys <= 20 + 2 * max(map(len, objects)) else {}
