"""JSON Lines through Arrow's parser and through Python's give the same cells."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tritrain.tables import open_writer, read_table
from tritrain.tables.readers.json import jsonl
from tritrain.tables.readers.json.flat import parse_flat

NUMBERS = st.integers(-9, 9) | st.floats(-9, 9) | st.sampled_from([1.0, 1e22, 2**53 + 1, 2**64])
MEMBERS = {
    "n": st.integers(-(2**63), 2**63 - 1),
    "é/x": NUMBERS | st.none(),
    "x": st.floats(-1e6, 1e6),
    "when": st.sampled_from(["2024-01-01", 'a "x": 1, b', "é\n", ""]) | st.none(),
    "ok": st.booleans() | st.none(),
}


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.fixed_dictionaries(MEMBERS)
        | st.fixed_dictionaries({"id": st.just(1)}, optional=MEMBERS),
        min_size=1,
        max_size=6,
    ),
    st.booleans(),
    st.sampled_from([1, 150, 10_000]),
)
def test_every_value_is_written_back_with_its_type(tmp_path, monkeypatch, rows, as_ascii, chunk):
    monkeypatch.setattr(jsonl, "_CHUNK_BYTES", chunk)
    path = tmp_path / "rows.jsonl"
    lines = [json.dumps(row, ensure_ascii=as_ascii) + "\n" for row in rows]
    path.write_text("".join(lines), encoding="utf-8")
    table = read_table(path)
    assert table.row_numbers.tolist() == list(range(1, len(rows) + 1))
    with open_writer(path, table.layout) as writer:
        writer.write(table.cells)
    back = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert json.dumps(back, sort_keys=True) == json.dumps(rows, sort_keys=True)


def test_arrow_takes_only_lines_that_python_would():
    kinds = {"a": {int}, "b": {str, type(None)}}
    assert parse_flat(b'{"a": 1, "b": "x"}\r\n{"a": 2}', kinds).to_pydict()["b"] == ["x", None]
    for odd in (
        b'{"a": 1, "a": 2}\n',
        b'{"a": null, "a": 2}\n',
        b'{"a": 1}{"a": 2}\n',
        b'{"a": 1}\n\n',
        b'{"c": 1}\n',
        b'{"b": "\\udc00"}\n',
        b'{"a": 1.5}\n',
    ):
        assert parse_flat(odd, kinds) is None
