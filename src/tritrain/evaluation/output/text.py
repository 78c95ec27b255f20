"""A comparison's summary as tables of text, which the terminal and LaTeX both show."""

from dataclasses import dataclass, field
from typing import Any

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "r2": "R²",
    "d2": "D²",
}

Summary = dict[str, Any]

_FEW_TEST_ROWS = 400  # With fewer, a 95% interval of an accuracy can pass 5 points each way.


@dataclass(frozen=True)
class TextTable:
    """The first cell of a row names it. `best` holds the (row, column) of cells to set in bold."""

    title: str
    header: list[str]
    rows: list[list[str]]
    remarks: list[str] = field(default_factory=list)
    best: set[tuple[int, int]] = field(default_factory=set)


def comparison_tables(summary: Summary) -> list[TextTable]:
    scores = [_scores(summary, table) for table in summary["tables"]]
    return scores + ([_ranks(summary)] if summary["ranks"] else [])


def paper_tables(summary: Summary) -> list[TextTable]:
    """Tables 2 to 5 of the paper with ours, then the means, then the ablation."""
    methods, tables = list(summary["accuracy"]), []
    cells = {(c["size"], c["table"], c["method"]): c for c in summary["cells"]}
    for number, size in enumerate(distinct(summary["cells"], "size"), 2):
        rows = []
        for name in distinct(summary["cells"], "table"):
            row = [cells[size, name, method] for method in methods]
            rows += _with_paper(name, [(c["accuracy"], c["accuracy_se"], c["paper"]) for c in row])
        title = f"Table {number}: accuracy (%) with {size} of the training rows labeled"
        tables.append(TextTable(title, ["", *methods], rows))

    means = [[summary[key][m] for key in ("accuracy", "accuracy_se", "paper")] for m in methods]
    remark = f"Ours are means of {_repeats(summary)}, ± one standard error."
    title = "Mean accuracy (%) over the 20 cells"
    tables.append(TextTable(title, ["", *methods], _with_paper("ours", means), [remark]))
    if summary["ablation"]:
        rows = [
            [
                row["variant"],
                _estimate(row["accuracy"], None, ".2f"),
                _estimate(row["change"], row["change_se"], "+.2f"),
            ]
            for row in summary["ablation"]
        ]
        remark = "The change from the whole of TDDC, on the same splits, ± its standard error."
        header = ["variant", "accuracy", "change"]
        tables.append(TextTable("TDDC's parts, over the 20 cells", header, rows, [remark]))
    return tables


def distinct(records: list[dict[str, Any]], key: str) -> list[Any]:
    return list(dict.fromkeys(record[key] for record in records))


def describe_size(size: str) -> str:
    return f"{size} labeled" if size.endswith("%") else f"{size} labels"


def _with_paper(name: str, figures: list[Any]) -> list[list[str]]:
    ours = [_estimate(mean, error) for mean, error, _ in figures]
    paper = ["" if published is None else f"{published:.2f}" for _, _, published in figures]
    return [[name, *ours], ["  paper", *paper]]


def _estimate(mean: float | None, error: float | None, form: str = ".1f", scale: int = 1) -> str:
    if mean is None:
        return "failed"
    spread = "" if error is None else f"±{scale * error:{form.lstrip('+')}}"
    return f"{scale * mean:{form}}{spread}"


def _or_worst(score: float | None) -> float:
    return float("-inf") if score is None else score


def _repeats(summary: Summary) -> str:
    return "1 repeat" if summary["repeats"] == 1 else f"{summary['repeats']} repeats"


def _scores(summary: Summary, table: dict[str, Any]) -> TextTable:
    """Methods down, best first. Sizes across, or both metrics where there is one size."""
    own = [cell for cell in summary["cells"] if cell["table"] == table["name"]]
    cells = {(cell["method"], cell["size"]): cell for cell in own}
    sizes, metric = distinct(own, "size"), summary["metric"]
    if len(sizes) > 1:
        title = f"{table['name']}: {METRIC_NAMES[metric]} (%)"
        columns = {describe_size(size): (size, metric) for size in sizes}
    else:
        title = f"{table['name']}: scores (%) with {describe_size(sizes[0])}"
        columns = {METRIC_NAMES[key]: (sizes[0], key) for key in summary["metrics"]}

    methods = sorted(
        summary["methods"], key=lambda m: -sum(_or_worst(cells[m, size][metric]) for size in sizes)
    )
    rows, best = [[method] for method in methods], set()
    for place, (size, key) in enumerate(columns.values(), 1):
        column = [cells[method, size] for method in methods]
        top = max(_or_worst(cell[key]) for cell in column)
        best |= {(row, place) for row, cell in enumerate(column) if cell[key] == top}
        for row, cell in zip(rows, column, strict=True):
            row.append(_estimate(cell[key], cell[f"{key}_se"], scale=100))
    return TextTable(title, ["method", *columns], rows, _how_scored(summary, table, own), best)


def _how_scored(summary: Summary, table: dict[str, Any], cells: list[dict[str, Any]]) -> list[str]:
    tested = table["tested"]
    where = {
        "holdout": f"{tested:,} held-out rows",
        "cross-validation": f"{tested:,} labeled rows, by {table['folds']}-fold cross-validation",
        "fixed test": f"the {tested:,} rows of the test set",
    }[table["protocol"]]
    labels = ", ".join(str(count) for count in distinct(cells, "labels"))
    spread = ", ± one standard error" if summary["repeats"] > 1 else ""
    remarks = [
        f"Fitted with {labels} labels, tested on {where}. Mean of {_repeats(summary)}{spread}."
    ]
    if summary["task"] == "amounts":
        remarks.append(
            "R² is the share of the mean's squared error that a method saves, and D² that of the "
            "median's absolute error."
        )
    if table["protocol"] != "holdout" and tested < _FEW_TEST_ROWS:
        luck = f"an accuracy could be up to {98 / tested**0.5:.0f} points"
        luck = luck if summary["task"] == "classes" else "a score could be much"
        remarks.append(
            f"Every repeat tests the same {tested} rows, so on new rows {luck} higher or lower. "
            "Small gaps mean little."
        )
    return remarks


def _ranks(summary: Summary) -> TextTable:
    rankings = summary["ranks"]
    ranked = [m for m in summary["methods"] if any(m in r["mean_ranks"] for r in rankings)]
    ranked.sort(key=lambda m: sum(r["mean_ranks"].get(m, len(ranked)) for r in rankings))
    rows, best = [[name] for name in [*ranked, "Friedman p", "tables"]], set()
    for place, ranking in enumerate(rankings, 1):
        ranks, leader = ranking["mean_ranks"], next(iter(ranking["mean_ranks"]))
        behind = [t["methods"] for t in ranking["wilcoxon"] if t["differ"]]
        column = [
            f"{ranks[m]:.2f}{'*' * ([leader, m] in behind)}" if m in ranks else "failed"
            for m in ranked
        ]
        column.append(f"{ranking['friedman']['p']:.2g}" if ranking["friedman"] else "")
        for row, text in zip(rows, [*column, str(len(ranking["tables"]))], strict=True):
            row.append(text)
        best |= {(row, place) for row, m in enumerate(ranked) if ranks.get(m) == ranks[leader]}

    remarks = ["* differs from the best: Holm-corrected Wilcoxon test, p below 0.05."]
    if all(len(r["tables"]) < r["tables_needed"] for r in rankings):
        remarks = [
            f"To tell any two of {len(ranked)} methods apart, Holm-corrected Wilcoxon tests need "
            f"at least {min(r['tables_needed'] for r in rankings)} tables."
        ]
    title = f"Mean rank by {METRIC_NAMES[summary['metric']]} (1 is best)"
    header = ["method", *(describe_size(ranking["size"]) for ranking in rankings)]
    return TextTable(title, header, rows, remarks, best)


def plain(text: str) -> str:
    """A name on one line, without the characters that no font has."""
    return "".join(char if char.isprintable() else " " for char in text)
