"""The figures that tested tags support: for whole rows, for all tags together, and for each."""

from dataclasses import dataclass

import numpy as np

from tritrain.targets.tags.target import TagScores
from tritrain.trust.estimates import counts
from tritrain.trust.estimates.accuracy import CoveragePoint, Evidence, Interval, effective_size
from tritrain.trust.estimates.classes import FEWEST_FOR_A_RATE


@dataclass(frozen=True, eq=False)
class Tested:
    """Scores from models that did not see the row's tags."""

    scores: TagScores
    has: np.ndarray
    units: np.ndarray
    is_random: np.ndarray
    picked_count: bool  # Whether the rows that are not random say something of the others.

    def rate(
        self, expected: np.ndarray, rows: np.ndarray, said: np.ndarray, right: np.ndarray
    ) -> Interval | None:
        """The mean of `expected`, given what was `said` of these tested rows, and how it went."""
        units = np.unique(self.units[rows], return_inverse=True)[1]
        n_telling = np.sum(self.is_random[rows] | self.picked_count)
        if n_telling < FEWEST_FOR_A_RATE or units.max() == 0:
            return None
        return Evidence(
            expected, said, right, units, self.is_random[rows], self.picked_count
        ).accuracy()


@dataclass(frozen=True)
class TagRates:
    """A rate is None where too few labels bear on it."""

    precision: Interval | None = None
    recall: Interval | None = None


@dataclass(frozen=True, eq=False)
class TagFigures:
    """Without an `accuracy`, a note says why, and there is no other figure either."""

    per_tag: tuple[TagRates, ...]
    accuracy: Interval | None = None  # Of whole rows.
    f1: Interval | None = None
    overall: TagRates = TagRates()
    coverage: tuple[CoveragePoint, ...] = ()
    counts: tuple[Interval, ...] = ()


def find_figures(
    tested: Tested,
    unlabeled: TagScores,
    probe: TagScores,
    given: np.ndarray,
    n_unlabeled: int,
    are_sample: bool,
) -> TagFigures:
    """`probe` are the tested models' scores for unlabeled rows. `given` counts the labels' tags.

    `are_sample` says whether the random rows are enough to correct the counts.
    """
    scores, has = tested.scores, tested.has
    right = (scores.chosen == has).all(axis=1)
    rows = Evidence(
        unlabeled.confidence,
        scores.confidence,
        right,
        tested.units,
        tested.is_random,
        tested.picked_count,
    )
    shares = np.zeros((len(given), 3))
    if n_unlabeled:
        shares = np.array(
            [
                _share(tested, unlabeled, probe, t, n_unlabeled, are_sample)
                for t in range(len(given))
            ]
        )
    every = slice(None)
    return TagFigures(
        tuple(_rates(tested, unlabeled, slice(tag, tag + 1)) for tag in range(len(given))),
        rows.accuracy(),
        _f1(tested, unlabeled),
        _rates(tested, unlabeled, every),
        rows.coverage(),
        counts.as_rows(given + n_unlabeled * shares.T),
    )


def _rates(tested: Tested, unlabeled: TagScores, tags: slice) -> TagRates:
    """Precision is how often a tag that was given is right. Recall is how often a true one is."""
    chances, chosen = unlabeled.chances[:, tags], unlabeled.chosen[:, tags]
    said, has = tested.scores.chosen[:, tags], tested.has[:, tags]
    stated = tested.scores.chances[:, tags]
    precision = tested.rate(chances[chosen], np.nonzero(said)[0], stated[said], has[said])
    recall = _ratio(tested, chances[chosen].sum(), chances.sum(), np.nonzero(has)[0], said[has])
    return TagRates(precision, recall)


def _f1(tested: Tested, unlabeled: TagScores) -> Interval | None:
    """Among the tags that were given and those that are true, the share that is both."""
    chances = unlabeled.chances
    chosen = unlabeled.chosen
    said = tested.scores.chosen
    has = tested.has
    rows = np.append(np.nonzero(said)[0], np.nonzero(has)[0])
    right = np.append(has[said], said[has])
    return _ratio(tested, 2 * chances[chosen].sum(), chances.sum() + chosen.sum(), rows, right)


def _ratio(
    tested: Tested, hits: float, total: float, rows: np.ndarray, right: np.ndarray
) -> Interval | None:
    """The model expects so many `hits` of a `total` among the unlabeled rows."""
    expected = hits / total if total else right.mean() if len(right) else 0.0
    return tested.rate(
        np.full(int(np.ceil(total)), expected), rows, np.full(len(rows), expected), right
    )


def _share(
    tested: Tested,
    unlabeled: TagScores,
    probe: TagScores,
    tag: int,
    n_unlabeled: int,
    are_sample: bool,
) -> np.ndarray:
    """One tag's share of the unlabeled rows, and its interval, as that of one class among two."""

    def two(scores: TagScores) -> np.ndarray:
        return np.column_stack([1 - scores.chances[:, tag], scores.chances[:, tag]])

    answers = two(tested.scores)[tested.is_random]
    labels = tested.has[tested.is_random, tag].astype(int)
    if not are_sample:
        return counts.model_based(two(unlabeled), answers, labels, len(tested.has))[:, 1]
    units = np.unique(tested.units[tested.is_random], return_inverse=True)[1]
    worth = effective_size(labels - answers[:, 1], units)
    return counts.prediction_powered(answers, labels, two(probe), worth, n_unlabeled)[:, 1]
