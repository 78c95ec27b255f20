import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier

from tritrain.evaluation import compare
from tritrain.evaluation.output.figures import rank_figure, render, score_figure
from tritrain.evaluation.output.latex import to_latex
from tritrain.evaluation.output.text import TextTable, comparison_tables

ODD = "_a $\\oops{$ 表\n"


@pytest.fixture(scope="module")
def summary():
    X, y = load_iris(return_X_y=True)
    tables = {f"{ODD}{n}": (X[n::2], y[n::2]) for n in range(2)}
    tables |= {f"part {n}": (X, np.where(np.arange(150) % 5 == n, y, -1)) for n in range(2)}
    methods = {ODD: DummyClassifier(), "single": "single", "broken": DummyClassifier(strategy="?")}
    return compare(tables, methods=methods, repeats=2, baselines=False).summary


def test_tables_put_the_best_first_and_name_failures(summary):
    tables = comparison_tables(summary)
    assert tables[0].header == ["method", *(f"{rate}% labeled" for rate in (5, 10, 15, 20))]
    assert tables[0].rows[1:] == [[ODD, *["33.3±0.0"] * 4], ["broken", *["failed"] * 4]]
    assert tables[0].best == {(0, column) for column in range(1, 5)}
    assert tables[2].header == ["method", "Accuracy", "Macro-F1"]
    assert "same 30 rows" in tables[2].remarks[1]
    assert "18 points" in tables[2].remarks[1]  # 1.96 × √(0.25 / 30)
    assert [row[1] for row in tables[-1].rows] == ["1.00", "2.00", "", "2"]
    assert "at least 6 tables" in tables[-1].remarks[0]


def test_a_method_told_apart_from_the_best_is_starred():
    X, y = load_iris(return_X_y=True)
    tables = {str(n): (X[n:], y[n:]) for n in range(6)}
    result = compare(
        tables, None, ["single", DummyClassifier()], counts=9, repeats=1, baselines=False
    )
    rows = comparison_tables(result.summary)[-1].rows
    assert rows[:2] == [["single", "1.00"], ["DummyClassifier", "2.00*"]]


def test_latex_keeps_names_as_text():
    rows = [["[a]\\input{x}\n\n&#~^<", "1.0±0.1"]]
    latex = to_latex([TextTable("5% of $_", ["m", "x"], rows, best={(0, 1)})])
    assert r"\caption{5\% of \$\_.}" in latex
    assert (
        r"{[}a{]}\textbackslash{}input\{x\}  \&\#\textasciitilde{}\textasciicircum{}\textless{}"
        r" & \textbf{1.0$\pm$0.1} \\"
    ) in latex


def test_curves_show_the_cells_and_names_start_no_formula(summary):
    figure = score_figure(summary["cells"], "macro_f1", scale=100)
    own = [cell for cell in summary["cells"][:12] if cell["method"] == "single"]
    x, y = figure.axes[0].lines[1].get_data()
    assert list(x) == [5, 10, 15, 20]
    assert y == pytest.approx([100 * cell["macro_f1"] for cell in own])
    assert figure.legends[0].get_texts()[0].get_text() == ODD.replace("\n", " ")
    assert render(figure, "png").startswith(b"\x89PNG")


def test_a_bar_spans_each_group_and_the_file_is_undated(summary):
    figure = rank_figure(summary["ranks"][:1])
    assert figure.axes[0].lines[-1].get_xdata() == pytest.approx([1, 2], abs=0.02)
    assert b"CreationDate" not in render(figure, "pdf")
