"""How far the labeling has come, as the page shows it."""

from typing import Any

from tritrain.report.sentences import Summary
from tritrain.report.wording.amounts import AmountWording
from tritrain.workflow.session.advice import advice
from tritrain.workflow.session.learning import Findings
from tritrain.workflow.session.questions import plain
from tritrain.workflow.session.review import open_suspects
from tritrain.workflow.session.saving.book import LabelBook

_WEAKEST = 3
_WEAK_BELOW = 0.85
_MOST_POINTS = 120


def progress(book: LabelBook, findings: Findings | None) -> dict[str, Any]:
    counts, summary = book.counts, findings.summary if findings else {}
    n_labeled, n_rows = book.n_labeled, len(book.codes)
    task, gain = book.form.target.task, findings.gain if findings else None
    stage, sentence = advice(task, counts, n_labeled, n_rows - n_labeled, gain)
    classes = [
        {"name": name, "labels": n, "rows": summary.get("counts", {}).get(name)}
        | {
            rate: summary.get("per_class", {}).get(name, {}).get(rate)
            for rate in ("precision", "recall")
        }
        for name, n in counts.items()
    ]
    rated = [
        each for each in classes if each["recall"] is not None and each["recall"] < _WEAK_BELOW
    ]
    doubts = summary.get("doubts", [])
    if (summary.get("accuracy") or summary.get("error")) and summary["sampling"] != "random":
        doubts = doubts[1:]  # The first only says that the figures allow for the choice of rows.
    return {
        "rows": n_rows,
        "labeled": n_labeled,
        "by_you": len(book.marks),
        "audited": len(book.marked("audit", "random")),
        "classes": classes,
        "weakest": sorted(rated, key=lambda each: each["recall"])[:_WEAKEST],
        "accuracy": summary.get("accuracy"),
        "error": _typical_error(summary),
        "doubts": list(filter(None, map(plain, doubts))),
        "history": _curve(
            [p for p in book.file.contents.history if p.get("task", "classes") == task]
        ),
        "stage": stage,
        "advice": sentence,
        "suspects": len(open_suspects(book, findings)),
    }


def curve_point(summary: Summary) -> dict[str, Any]:
    """The accuracy, or for amounts the typical error. Empty if there is none."""
    if not (found := summary.get("accuracy") or summary.get("error")):
        return {}
    task = {} if summary["task"] == "classes" else {"task": summary["task"]}
    figures = {key: float(f"{value:.4g}") for key, value in found.items()}
    return {"labeled": summary["labeled"]} | figures | task


def _typical_error(summary: Summary) -> dict[str, str] | None:
    if not (found := summary.get("error")):
        return None
    said, figures = AmountWording(summary), found | {"baseline": summary["baseline"]}
    return {key: said.error(value, found["estimate"]) for key, value in figures.items()}


def _curve(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """In order of the number of labels. A point goes when its labels are taken back."""
    points: list[dict[str, Any]] = []
    for point in history:
        while points and points[-1]["labeled"] >= point["labeled"]:
            points.pop()
        points.append(point)
    return points[:: -(len(points) // _MOST_POINTS + 1)][::-1]
