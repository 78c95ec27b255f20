"""What a `label` run found, as the dict that `--json` prints and the report shows."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from tritrain.report.page import Point
from tritrain.report.sentences import Summary
from tritrain.trust.assessment import Assessment
from tritrain.trust.estimates.promise import Promise
from tritrain.trust.insight import column_influence, map_positions
from tritrain.workflow.delivery.answers import Tally

_RARE, _RARER = 0.1, 4  # Under this share, and under an even share by this factor.
_MAP_ROWS = {"given": 300, "others": 1_200}


def summarize(
    about: Summary,
    found: Assessment,
    promise: Promise | None,
    tally: Tally,
    next_rows: np.ndarray,
    locate: Callable[[int], dict[str, Any]],
    seed: int,
) -> Summary:
    """`about` describes the table, and `locate` says where a row of the fit is in it."""
    names, verdict = list(about["classes"]), found.verdict
    influence = column_influence(found.fit.result.model, found.rows, np.random.default_rng(seed))
    counts = dict(zip(names, map(asdict, found.figures.counts), strict=False))
    shares = {name: count["estimate"] / about["rows"] for name, count in counts.items()}
    rare = [name for name, share in shares.items() if share < min(_RARE, 1 / (_RARER * len(names)))]
    return about | {
        "predicted": dict(zip(names, tally.predicted.tolist(), strict=True)),
        "sampling": found.sampling,
        "accuracy": found.figures.accuracy and asdict(found.figures.accuracy),
        "counts": counts,
        "baseline": max(shares.values(), default=None),
        "rare": sorted(rare, key=shares.__getitem__),
        "promise": promise and asdict(promise),
        "verdict": verdict.word,
        "gain": None
        if verdict.gap is None
        else {"estimate": verdict.gap, "low": verdict.low, "high": verdict.high},
        "per_class": dict(zip(names, map(asdict, found.figures.per_class), strict=True)),
        "confusion": {
            name: {names[answer]: int(counts[answer]) for answer in np.flatnonzero(counts)}
            for name, counts in zip(names, found.figures.confusion, strict=True)
        },
        "coverage": [asdict(point) for point in found.figures.coverage],
        "influence": {
            found.rows.original.columns[column]: moved for column, moved in influence.items()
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
        "rounds": [vars(step) for step in found.fit.result.history],
        "doubts": list(found.outlook.doubts),
        "notes": [*found.notes, *about["notes"], *tally.drift.strays(), *tally.notes()],
        "outputs": {},
    }


def map_points(found: Assessment, names: list[str], codes: np.ndarray, seed: int) -> list[Point]:
    """A bounded sample of the rows, placed in two dimensions."""
    order = np.random.default_rng(seed).permutation(len(codes))
    is_given = codes[order] >= 0
    shown = np.append(
        order[is_given][: _MAP_ROWS["given"]], order[~is_given][: _MAP_ROWS["others"]]
    )
    answers = np.where(codes >= 0, codes, found.probabilities.argmax(axis=1))
    return [
        Point(x, y, names[answers[row]], bool(codes[row] >= 0))
        for row, (x, y) in zip(shown, map_positions(found.rows.take(shown)).tolist(), strict=True)
    ]
