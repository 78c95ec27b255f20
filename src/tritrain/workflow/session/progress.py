"""How far the labeling has come, as the page shows it."""

from typing import Any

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
    n_labeled, n_rows = sum(counts.values()), len(book.codes)
    stage, sentence = advice(counts, n_rows - n_labeled, findings.gain if findings else None)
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
    if summary.get("accuracy") and summary["sampling"] != "random":
        doubts = doubts[1:]  # The first only says that the figures allow for the choice of rows.
    return {
        "rows": n_rows,
        "labeled": n_labeled,
        "by_you": len(book.marks),
        "audited": len(book.marked("audit", "random")),
        "classes": classes,
        "weakest": sorted(rated, key=lambda each: each["recall"])[:_WEAKEST],
        "accuracy": summary.get("accuracy"),
        "doubts": list(filter(None, map(plain, doubts))),
        "history": _curve(book.file.contents.history),
        "stage": stage,
        "advice": sentence,
        "suspects": len(open_suspects(book, findings)),
    }


def _curve(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """In order of the number of labels. A point goes when its labels are taken back."""
    points: list[dict[str, Any]] = []
    for point in history:
        while points and points[-1]["labeled"] >= point["labeled"]:
            points.pop()
        points.append(point)
    return points[:: -(len(points) // _MOST_POINTS + 1)][::-1]
