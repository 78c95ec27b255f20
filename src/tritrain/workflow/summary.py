"""What a `label` run found, as the dict that `--json` prints and the report shows."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from tritrain.queries.informative import choose_queries
from tritrain.report.page import Point
from tritrain.report.sentences import Summary
from tritrain.trust.insight import column_influence, map_positions
from tritrain.workflow.answers import Tally, table_notes
from tritrain.workflow.training import Recipe, Training

# Where a row of the dataset is in the user's files: its `row`, and its `part` if there are parts.
Locate = Callable[[int], dict[str, Any]]

_NEXT_ROWS = 10
_MAP_ROWS = {"given": 300, "others": 1_200}


def summarize(
    training: Training, recipe: Recipe, tally: Tally, source: str, locate: Locate
) -> Summary:
    dataset, found, seen = training.dataset, training.assessment, training.seen
    names = [str(label) for label in dataset.labels.classes]
    codes, rng = dataset.labels.codes[seen], np.random.default_rng(recipe.seed)
    given = np.bincount(codes[codes >= 0], minlength=len(names))
    n_labeled = int(given.sum())
    influence = column_influence(found.estimator.model_, found.rows, rng)
    next_rows = choose_queries(found.rows, codes, found.probabilities, _NEXT_ROWS, rng)
    verdict = found.verdict
    reading = list(dataset.table.decisions)
    if len(seen) < tally.rows:
        reading.append(
            f"The model learned from every labeled row and {len(seen) - n_labeled:,} others, "
            "drawn at random. It then labeled them all."
        )
    return {
        "source": source,
        "target": dataset.target,
        "rows": tally.rows,
        "labeled": n_labeled,
        "unlabeled": tally.rows - n_labeled,
        "classes": dict(zip(names, given.tolist(), strict=True)),
        "predicted": dict(zip(names, tally.predicted.tolist(), strict=True)),
        "columns": dataset.kinds,
        "column_reasons": {column.name: column.reason for column in dataset.schema.columns},
        "reading": reading,
        "method": recipe.method,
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
        "influence": {dataset.frame.columns[column]: moved for column, moved in influence.items()},
        "suspects": [
            {
                **locate(seen[suspect.row]),
                "given": names[suspect.given],
                "likelier": names[suspect.likelier],
                "confidence": suspect.confidence,
            }
            for suspect in found.suspects
        ],
        "next_rows": [
            {
                **locate(seen[row]),
                "predicted": names[found.probabilities[row].argmax()],
                "confidence": float(found.probabilities[row].max()),
            }
            for row in next_rows
        ],
        "rounds": found.estimator.history_,
        "notes": [*found.notes, *dataset.notes, *table_notes(tally, dataset.whole.asides)],
        "outputs": {},
    }


def map_points(training: Training, seed: int) -> list[Point]:
    """A bounded sample of the rows, placed in two dimensions."""
    labels, found = training.dataset.labels, training.assessment
    codes = labels.codes[training.seen]
    order = np.random.default_rng(seed).permutation(len(codes))
    is_given = codes[order] >= 0
    shown = np.append(
        order[is_given][: _MAP_ROWS["given"]], order[~is_given][: _MAP_ROWS["others"]]
    )
    answers = np.where(codes >= 0, codes, found.probabilities.argmax(axis=1))
    return [
        Point(x, y, str(labels.classes[answers[row]]), bool(codes[row] >= 0))
        for row, (x, y) in zip(shown, map_positions(found.rows.take(shown)).tolist(), strict=True)
    ]
