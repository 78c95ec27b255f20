"""What a `label` run found, as the dict that `--json` prints and the report shows."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from tritrain.report.page import Point
from tritrain.report.sentences import Summary
from tritrain.trust.assessment import Assessment
from tritrain.trust.fit import Fit
from tritrain.trust.insight import column_influence, map_positions
from tritrain.workflow.answers import Tally

_MAP_ROWS = {"given": 300, "others": 1_200}


def summarize(
    about: Summary,
    found: Assessment,
    fit: Fit,
    tally: Tally,
    next_rows: np.ndarray,
    locate: Callable[[int], dict[str, Any]],
    seed: int,
) -> Summary:
    """`about` describes the table, and `locate` says where a row of the fit is in it."""
    names, verdict = list(about["classes"]), found.verdict
    influence = column_influence(found.estimator.model_, found.rows, np.random.default_rng(seed))
    return about | {
        "predicted": dict(zip(names, tally.predicted.tolist(), strict=True)),
        "sampling": found.sampling,
        "accuracy": found.accuracy and asdict(found.accuracy),
        "verdict": verdict.word,
        "gain": None
        if verdict.gap is None
        else {"estimate": verdict.gap, "low": verdict.low, "high": verdict.high},
        "per_class": dict(zip(names, map(asdict, found.per_class), strict=True)),
        "confusion": {
            name: {names[answer]: int(counts[answer]) for answer in np.flatnonzero(counts)}
            for name, counts in zip(names, found.confusion, strict=True)
        },
        "coverage": [asdict(point) for point in found.coverage],
        "influence": {
            fit.rows.original.columns[column]: moved for column, moved in influence.items()
        },
        "suspects": [
            {
                **locate(suspect.row),
                "given": names[suspect.given],
                "likelier": names[suspect.likelier],
                "confidence": suspect.confidence,
            }
            for suspect in found.suspects
        ],
        "next_rows": [
            {
                **locate(row),
                "predicted": names[found.probabilities[row].argmax()],
                "confidence": float(found.probabilities[row].max()),
            }
            for row in next_rows
        ],
        "rounds": found.estimator.history_,
        "notes": [*found.notes, *about["notes"], *tally.notes()],
        "outputs": {},
    }


def map_points(found: Assessment, fit: Fit, seed: int) -> list[Point]:
    """A bounded sample of the rows, placed in two dimensions."""
    codes = fit.codes
    order = np.random.default_rng(seed).permutation(len(codes))
    is_given = codes[order] >= 0
    shown = np.append(
        order[is_given][: _MAP_ROWS["given"]], order[~is_given][: _MAP_ROWS["others"]]
    )
    answers = np.where(codes >= 0, codes, found.probabilities.argmax(axis=1))
    return [
        Point(x, y, str(fit.classes[answers[row]]), bool(codes[row] >= 0))
        for row, (x, y) in zip(shown, map_positions(found.rows.take(shown)).tolist(), strict=True)
    ]
