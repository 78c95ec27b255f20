"""Cross-validation of a whole method, with and without the unlabeled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.views import fixed_sample
from tritrain.learners.threads import fit_threads, meanwhile
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit
from tritrain.trust.sampling.likeness import connected, distinct_rows, near_copies

_PROBE_ROWS = 1_000


def assign_folds(
    labels: np.ndarray, n_folds: int, rng: np.random.Generator, groups: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each labeled row. A group stays whole, and each class is spread evenly."""
    groups = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    label_of = np.empty(len(sizes), int)
    label_of[groups] = labels
    fold_of, filled = np.empty(len(sizes), int), np.zeros(n_folds, int)
    # Class by class and largest first, each group joins the fold with the fewest rows so far.
    for group in np.lexsort((rng.random(len(sizes)), -sizes, label_of)):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[groups]


def size_bands(amounts: np.ndarray, size: int) -> np.ndarray:
    """Amounts as codes to stratify by: the `size` smallest, the next `size`, and so on."""
    ranks = np.argsort(np.argsort(amounts, kind="stable"))
    return np.where(np.isnan(amounts), UNLABELED, ranks // size)


@dataclass(frozen=True, eq=False)
class Folds:
    """The labeled rows in folds, and with each fold some unlabeled rows to compare it to."""

    labeled: np.ndarray  # Positions in the table. The next three run parallel to it.
    labels: np.ndarray
    units: np.ndarray
    fold: np.ndarray
    probe: np.ndarray  # Positions of unlabeled rows.
    probe_fold: np.ndarray

    @classmethod
    def draw(
        cls,
        rows: Rows,
        codes: np.ndarray,
        unlabeled: np.ndarray,
        untested: np.ndarray | None,
        groups: np.ndarray | None,
        rng: np.random.Generator,
        measured: bool = False,
    ) -> tuple[Self, np.ndarray]:
        """The folds, and the rows left out of them for repeating a record and its label.

        Equal rows share a fold, unless their `measured` labels differ and most unlabeled rows have
        an equal labeled one too, as in a table of a few categories.
        """
        labeled = np.setdiff1d(
            np.flatnonzero(codes != UNLABELED), [] if untested is None else untested
        )
        probe = rng.permutation(unlabeled)
        # A text's meaning is known already for the rows of that sample.
        probe = probe[np.argsort(~np.isin(probe, fixed_sample(len(rows))), kind="stable")][
            :_PROBE_ROWS
        ]
        records = near_copies(rows.take(labeled), codes[labeled], rows.take(probe))
        # A random one of each record's copies, since the first may always be the oldest.
        shuffled, same = rng.permutation(len(labeled)), records * (codes.max() + 1) + codes[labeled]
        firsts = np.sort(shuffled[np.unique(same[shuffled], return_index=True)[1]])
        copies, labeled = np.delete(labeled, firsts), labeled[firsts]
        same, others = np.split(
            distinct_rows(rows.matrix[np.r_[labeled, probe[: len(probe) * measured]]]),
            [len(labeled)],
        )
        if 2 * np.isin(others, same).sum() > len(others):
            same = same * (codes.max() + 1) + codes[labeled]
        ties = [same, records[firsts]]
        units = connected(ties if groups is None else [*ties, groups[labeled]])
        # With few labels, hiding even a fifth would weaken the model. With many, time matters more.
        wanted = 10 if len(labeled) <= 100 else 5 if len(labeled) <= 2_000 else 3
        n_folds = min(wanted, units.max(initial=0) + 1)
        fold = assign_folds(codes[labeled], n_folds, rng, units)
        probe_fold = np.arange(len(probe)) % n_folds
        return cls(labeled, codes[labeled], units, fold, probe, probe_fold), copies

    def first(self, n_labels: int) -> Self:
        """As few of the folds as test this many labels. The other labels are never hidden."""
        n_folds = np.bincount(self.fold).cumsum().searchsorted(n_labels) + 1
        kept, probed = self.fold < n_folds, self.probe_fold < n_folds
        some = {name: vars(self)[name][kept] for name in ("labeled", "labels", "units", "fold")}
        return type(self)(**some, probe=self.probe[probed], probe_fold=self.probe_fold[probed])

    def __len__(self) -> int:
        return int(self.fold.max(initial=0)) + 1


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Probabilities from models that never saw the row's label."""

    labeled: np.ndarray
    probe: np.ndarray


def cross_validate(
    fit: Fit, folds: Folds, on_fit: Callable[[], None], labeled_only: bool = False
) -> HeldOut:
    """Hide each fold's labels in turn. All fits share the work that needs no label."""
    n_classes = len(fit.classes)
    probe_rows = folds.probe[: 0 if labeled_only else None]
    labeled, probe = (
        np.empty((len(folds.labeled), n_classes)),
        np.empty((len(probe_rows), n_classes)),
    )

    def test(fold: int) -> None:
        hidden, probed = folds.fold == fold, folds.probe_fold[: len(probe)] == fold
        asked = np.concatenate([folds.labeled[hidden], probe_rows[probed]])
        without = fit.hiding(folds.labeled[hidden])
        if not len(asked):
            return
        seen = np.unique(without.codes[without.codes != UNLABELED])
        if without.can_learn and (len(seen) > 1 or not labeled_only):
            without = without.labeled_only() if labeled_only else without
            answers = without.probabilities(fit.rows.take(asked))
        else:  # No method can learn from one class. With none, every class is as likely.
            answers = np.full((len(asked), n_classes), (1 - len(seen)) / n_classes)
            answers[:, seen] = 1
        labeled[hidden], probe[probed] = np.split(answers, [hidden.sum()])

    with fit_threads(fit.method.most_at_once) as threads:
        for _ in threads.map(test, range(len(folds))):
            on_fit()
    return HeldOut(labeled, probe)


def cross_validate_and_answer(
    fit: Fit, folds: Folds, on_fit: Callable[[], None]
) -> tuple[HeldOut, np.ndarray]:
    """With the fit's own probabilities for all its rows, which are found meanwhile."""
    with meanwhile(lambda: fit.probabilities(fit.rows), fit.method.most_at_once) as answers:
        return cross_validate(fit, folds, on_fit), answers()
