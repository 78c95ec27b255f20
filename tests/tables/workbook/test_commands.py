import openpyxl
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # by openpyxl

LABEL = "--target status --method tri --json"


def column(path, name, sheet=1):
    return [cell.value for cell in openpyxl.load_workbook(path).worksheets[sheet][name]]


def test_a_labeled_workbook_opens_in_libreoffice_with_its_results(
    command, rich, libreoffice, tmp_path
):
    out = tmp_path / command(f"label {rich.name} {LABEL}").summary["outputs"]["table"]
    assert out.suffix == ".xlsm"
    before, after = (
        openpyxl.load_workbook(p, data_only=True) for p in (rich, libreoffice(out, "xlsx"))
    )
    for old, new in zip(before, after, strict=True):
        for cell in (cell for row in old.iter_rows() for cell in row):
            is_float = isinstance(cell.value, float)
            assert new[cell.coordinate].value == (
                pytest.approx(cell.value) if is_float else cell.value
            )
    predicted = [cell.value for cell in after.worksheets[1]["J"]]
    assert (predicted[2], predicted[13], predicted[64]) == ("status_predicted", None, None)
    assert list(filter(None, predicted[3:])) == ["late", "refund", "fine"] * 20


def test_suggest_fill_in_and_label_again(command, rich):
    command(f"suggest {rich.name} -n 3 --out todo.xlsx {LABEL}")
    todo = openpyxl.load_workbook("todo.xlsx")
    assert sorted(column("todo.xlsx", "A")) == ["fine", "late", "refund"]  # the dropdown's
    [rule] = todo.active.data_validations.dataValidation
    [cells] = rule.sqref.ranges
    for (cell,) in todo.active[cells.coord]:
        cell.value = "lost"
    todo.save("todo.xlsx")

    first = command(f"label {rich.name} --labels todo.xlsx --probabilities {LABEL}").summary
    labels = column(first["outputs"]["table"], "H")
    rows = [number for number, label in enumerate(labels, 1) if label == "lost"]
    assert rows == sorted(column("todo.xlsx", "A", 0)[1:])

    again = command(f"label {first['outputs']['table']} --out again {LABEL}").summary
    assert column(again["outputs"]["table"], "J")[2] == "status_predicted"
    assert not any(column(again["outputs"]["table"], "L")[3:])  # the probabilities are stale


def test_the_summary_says_what_another_format_lacks(command, rich):
    notes = command(f"label {rich.name} --format csv {LABEL}").summary["notes"]
    assert any("Not carried over" in note and "'About'" in note for note in notes)


@pytest.mark.parametrize("own", ["score", "status_predicted"])
def test_answers_past_other_content_are_found_again(command, workbook, own):
    rows = [[n % 2 * 9 + n % 5, n % 3, "ab"[n % 2] if n < 12 else None] for n in range(40)]
    path = workbook([["x", own, "status"], *rows], E2="Ask Kim")
    first = command(f"label {path.name} {LABEL}").summary["outputs"]["table"]
    again = command(f"label {first} --out again {LABEL}").summary["outputs"]["table"]
    first, again = (list(openpyxl.load_workbook(out).active.values) for out in (first, again))
    assert [row[6] for row in first[1:]] == ["a", "b"] * 20
    assert again == first
