"""What a `label` run found, as the dict that `--json` prints and the report shows."""

from dataclasses import asdict

import numpy as np

from tritrain.report.page import Point
from tritrain.report.sentences import Summary
from tritrain.trust.insight import map_positions
from tritrain.workflow.delivery.answers import Tally
from tritrain.workflow.table.state import TableState
from tritrain.workflow.trainers.base import Outcome

_MAP_ROWS = {"given": 300, "others": 1_200}


def summarize(state: TableState, outcome: Outcome, tally: Tally, next_rows: np.ndarray) -> Summary:
    about, target = state.describe(), state.labels.target
    found = outcome.summarize(about, tally.score, state.locate, state.recipe.seed)
    guesses = [target.shown_answer(scores) for scores in outcome.scores[next_rows]]
    return {
        **about,
        "filled": tally.score.filled,
        **found,
        "promise": outcome.promise and asdict(outcome.promise),
        "next_rows": [
            state.locate(row) | guess for row, guess in zip(next_rows, guesses, strict=True)
        ],
        "notes": [*found["notes"], *about["notes"], *tally.drift.strays(), *tally.notes()],
        "outputs": {},
    }


def map_points(outcome: Outcome, is_labeled: np.ndarray, seed: int) -> list[Point]:
    """A bounded sample of the rows, placed in two dimensions."""
    order = np.random.default_rng(seed).permutation(len(is_labeled))
    is_given = is_labeled[order]
    shown = np.append(
        order[is_given][: _MAP_ROWS["given"]], order[~is_given][: _MAP_ROWS["others"]]
    )
    xs, ys = map_positions(outcome.rows.take(shown)).T.tolist()
    return list(map(Point, xs, ys, outcome.legend(shown), is_labeled[shown].tolist()))
