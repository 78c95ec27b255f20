"""Which labels test a fit, and which of them were drawn at random. All kinds of target share it."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit
from tritrain.trust.folds import Folds
from tritrain.trust.sampling.drawn import drawn_run

AnyFit = TypeVar("AnyFit", bound=Fit)


class Design(NamedTuple, Generic[AnyFit]):
    fit: AnyFit  # Without the withheld labels, and without copies.
    folds: Folds
    is_drawn: np.ndarray  # For each labeled row of the folds.
    n_copies: int


def design_test(
    fit: AnyFit,
    order: np.ndarray,
    groups: np.ndarray | None,
    rng: np.random.Generator,
    withheld: np.ndarray | None = None,
    measured: bool = False,
) -> Design[AnyFit]:
    """See `trust.assessment.assess` for the arguments, and `Folds.draw` for `measured`."""
    is_labeled, untested = fit.codes != UNLABELED, fit.untested
    if withheld is not None and len(withheld):
        fit = fit.hiding(withheld)
    unlabeled = np.flatnonzero(~is_labeled)
    folds, copies = Folds.draw(fit.rows, fit.codes, unlabeled, untested, groups, rng, measured)
    if len(copies):  # They would also fool a method that tests itself.
        fit = fit.hiding(copies)
    run, is_marked = drawn_run(order, is_labeled, untested)
    return Design(fit, folds, np.isin(folds.labeled, run) & is_marked, len(copies))
