import datetime
import sys
from types import SimpleNamespace

import pandas as pd
import pyreadstat
import pytest

from tritrain.errors import InputError
from tritrain.tables import open_writer, read_table
from tritrain.tables.readers import statistical

SURVEY = pd.DataFrame(
    {"AGE": [31, 99, None], "X": [0.5, 1, 2], "NOTE": ["tea", "", "b"], "VOTE": [1, None, 2]}
)
LABELS = {"VOTE": {1: "yes", 2: "no"}, "AGE": {99: "refused"}}
PLAIN = "AGE,X,NOTE,VOTE\n31,0.5,tea,1\n99,1,,\n,2,b,2\n"
LABELED = "AGE,X,NOTE,VOTE\n31,0.5,tea,yes\nrefused,1,,\n,2,b,no\n"


def as_csv(path):
    table = read_table(path)
    with open_writer(path.with_name("out.csv"), table.layout) as writer:
        writer.write(table.cells)
    return path.with_name("out.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("write", "how"),
    [
        (pyreadstat.write_sav, {}),
        (pyreadstat.write_sav, {"compress": True}),
        (pyreadstat.write_dta, {}),
        (pyreadstat.write_dta, {"version": 10}),
    ],
)
def test_value_labels_stand_for_their_codes(tmp_path, write, how):
    write(SURVEY, tmp_path / "survey", variable_value_labels=LABELS, **how)
    assert as_csv(tmp_path / "survey") == LABELED
    assert read_table(tmp_path / "survey").declared == {"VOTE": "category"}


@pytest.mark.parametrize(("kind", "name"), [("xport", "a"), ("sas7bdat", "a"), ("por", "a.por")])
def test_formats_without_value_labels(tmp_path, kind, name):
    if not hasattr(pyreadstat, f"write_{kind}"):
        pytest.skip(f"this pyreadstat cannot write {kind}")
    getattr(pyreadstat, f"write_{kind}")(SURVEY, tmp_path / name)
    assert as_csv(tmp_path / name) == PLAIN


def test_sas_value_labels_come_from_the_catalog_beside_the_data(tmp_path, monkeypatch):
    pyreadstat.write_xport(SURVEY, tmp_path / "a", variable_format={"VOTE": "YESNO", "AGE": "AGES"})
    (tmp_path / "formats.sas7bcat").touch()  # pyreadstat cannot write one
    catalog = SimpleNamespace(value_labels={"YESNO": LABELS["VOTE"], "AGES": LABELS["AGE"]})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path, encoding: (None, catalog))
    monkeypatch.setattr(statistical, "_load_apart", statistical._load)
    assert as_csv(tmp_path / "a") == LABELED


def test_dates_accents_and_the_files_own_missing_values(tmp_path):
    frame = pd.DataFrame({"día": [datetime.date(2024, 2, 1), None], "y": [9, 1], "s": ["é", "中"]})
    pyreadstat.write_sav(frame, tmp_path / "a", missing_ranges={"y": [9]})
    assert as_csv(tmp_path / "a") == "día,y,s\n2024-02-01,,é\n,1,中\n"


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_truncated_file_is_refused(tmp_path, write):
    write(pd.concat([SURVEY] * 100), path := tmp_path / "a")
    whole = path.read_bytes()
    for size in (20, len(whole) // 2):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short"):
            read_table(path)


def test_a_crash_inside_pyreadstat_is_a_refusal(tmp_path, monkeypatch):
    pyreadstat.write_sav(SURVEY, tmp_path / "a")
    (tmp_path / "pyreadstat.py").write_text("import os; os._exit(139)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="it crashed"):
        read_table(tmp_path / "a")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    pyreadstat.write_sav(SURVEY, tmp_path / "a")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"tritrain\[stats\]"):
        read_table(tmp_path / "a")
