import json

import pandas as pd
import pytest

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables import Layout, ReadOptions, open_writer, read_table


def table_of(folder, records, target=None, **how):
    (folder / "in").write_text(json.dumps(records, **how), encoding="utf-8")
    return read_table(folder / "in", ReadOptions(target))


def written(folder, cells, layout, **how):
    with open_writer(folder / "out", layout, **how) as writer:
        writer.write(cells[:2])
        writer.write(cells[2:])
    return (folder / "out").read_text(encoding="utf-8")


@pytest.mark.parametrize("indent", [None, 2])
def test_records_come_back_with_their_answers(tmp_path, indent):
    records = [
        {"id": 2**70, "x": 1.0, "user": {"age": 31, "tags": ["é"]}, "v": [1, 0.5], "label": None},
        {"id": "007", "x": 1, "user": None, "v": []},
        {"user": {"age": 2}, "label": "a"},
    ]
    table = table_of(tmp_path, records, indent=indent)
    assert (table.layout.suffix, table.row_numbers.tolist()) == (".json", [1, 2, 3])
    assert table.cells["user.age"].tolist() == [31, pd.NA, 2]
    assert table.cells["v"][0] == [1, 0.5]
    assert table.declared == {"user": "unused"}
    back = json.loads(written(tmp_path, table.cells.assign(guess="a"), table.layout))
    assert repr(back) == repr([record | {"guess": "a"} for record in records])


def annotation(*choices, **flags):
    result = {"from_name": "mood", "type": "choices", "value": {"choices": list(choices)}}
    return {"result": [result, {"from_name": "why", "value": {"text": ["because"]}}], **flags}


def test_label_studio(tmp_path):
    cases = [
        ([annotation("glad")], "glad"),
        ([], pd.NA),
        ([annotation("sad", was_cancelled=True)], pd.NA),
        ([annotation("sad"), annotation("glad"), annotation("glad")], "glad"),
        ([annotation("sad", ground_truth=True), annotation("glad"), annotation("glad")], "sad"),
        ([annotation("sad"), annotation("glad")], None),
        ([annotation("sad", "glad")], "glad; sad"),
    ]
    tasks = [
        {"id": n, "annotations": given, "data": {"text": f"t{n}", "id": "x"}, "meta": {"a": 1}}
        for n, (given, _) in enumerate(cases)
    ]
    table = table_of(tmp_path, tasks)
    assert repr(table.cells["mood"].tolist()) == repr([label for _, label in cases])
    assert [name for name in table.cells if name not in table.declared] == [
        "mood",
        "text",
        "data.id",
    ]
    assert "tied: 1." in table.decisions[-1]
    assert json.loads(written(tmp_path, table.cells, table.layout)) == tasks
    assert "mood,text,data.id\n" in written(tmp_path, table.cells, table.layout, format="csv")
    assert table_of(tmp_path, tasks, "data.text").cells["data.text"][0] == "t0"


def test_an_array_on_one_line_has_its_own_limit(tmp_path, monkeypatch):
    records = [{"x": n} for n in range(20_000)]
    monkeypatch.setattr(limits, "LINE_LENGTH", limits.Limit(1_000, "bytes"))
    assert len(table_of(tmp_path, records).cells) == 20_000
    monkeypatch.setattr(limits, "JSON_ARRAY", limits.Limit(1_000, "bytes"))
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        table_of(tmp_path, records)


@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_infinity_becomes_valid_json(tmp_path, format):
    infinity = float("inf")
    cells = pd.DataFrame({"x": [infinity, -infinity], "v": [[infinity], [float("nan"), 1.5]]})
    text = written(tmp_path, cells, Layout(), format=format)
    back = json.loads(text) if format == "json" else list(map(json.loads, text.splitlines()))
    assert back == [{"x": "Infinity", "v": ["Infinity"]}, {"x": "-Infinity", "v": [None, 1.5]}]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n[{"a": "x,]"}, {"a": "// y"}]\n```\n',
        '// by Ann\n[\n  {"a": "x,]",},\n  // more\n  {"a": "// y"},\n]',
        '```\n{"a": "x,]", },\n// "more\n{"a": "// y"}\n```',
    ],
)
def test_json_as_people_type_it(tmp_path, text):
    (tmp_path / "in.json").write_text(text)
    assert read_table(tmp_path / "in.json").cells["a"].tolist() == ["x,]", "// y"]
