"""From a fit to a model that can be delivered: its checks, and any promise about its errors."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.targets import UNLABELED
from tritrain.targets.answers import shown_confidence
from tritrain.trust.assessment import Assessment, assess
from tritrain.trust.estimates.promise import Promise, make_promise
from tritrain.trust.fit import Fit
from tritrain.trust.sampling.drawn import drawn_run
from tritrain.workflow.progress import Progress
from tritrain.workflow.table.recipe import Recipe


@dataclass(frozen=True, eq=False)
class RowChoice:
    """How the rows of a fit were chosen. All are by place in the fit."""

    order: np.ndarray  # The one from which random rows are drawn.
    groups: np.ndarray | None
    n_rows: int  # In the whole table.


def check_fit(
    fit: Fit, choice: RowChoice, recipe: Recipe, max_error: float | None, progress: Progress
) -> tuple[Assessment, Promise | None]:
    """For a promise, the labels at the head of the random order test the model and do not teach."""
    run = partial(
        assess,
        fit,
        **vars(choice),
        seed=recipe.seed,
        fall_back=recipe.method == DEFAULT_METHOD,
        progress=partial(progress, "Learning, and checking the result"),
    )
    if max_error is None:
        return run(), None
    is_labeled = fit.codes != UNLABELED
    audit = drawn_run(choice.order, is_labeled, fit.untested)[0]
    if not fit.hiding(audit).can_learn:  # Some of them must teach, then: the first third.
        later = audit[len(audit) // 3 :]
        audit = later if fit.hiding(later).can_learn else audit[:0]
    found = run(withheld=audit[is_labeled[audit]])
    confidence = shown_confidence(found.probabilities)
    # A row that was skipped may have been skipped for being hard, so it counts as wrong.
    is_wrong = found.probabilities[audit].argmax(axis=1) != fit.codes[audit]
    others = np.delete(confidence, np.union1d(audit, np.flatnonzero(is_labeled)))
    scale = (choice.n_rows - is_labeled.sum()) / max(np.sum(~is_labeled), 1)
    promise = make_promise(confidence[audit], is_wrong, others, scale, max_error)
    return found, replace(
        promise, audited=int(is_labeled[audit].sum()), skipped=int(np.sum(~is_labeled[audit]))
    )
