"""What an analyst should know about an assessment, in plain sentences."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.decorate import DecorateClassifier
from tritrain.trust.folds import Folds
from tritrain.trust.shift import Sampling

_FEWEST_LABELS = 15
_FEWEST_PER_CLASS = 2
_FEWEST_UNITS = 5
_VANISHED = 0.25  # Of the share that a class should have.
_FEWEST_EXPECTED_ROWS = 5
_MOST_NAMED = 5

ALL_LABELED = (
    "No row is unlabeled, so there was nothing to fill in. The model can label new rows like these."
)
FELL_BACK = (
    "Learning from the unlabeled rows made the answers worse, so they were left out: "
    "the labels and the accuracy come from the labeled rows alone."
)
NO_COMPARISON = (
    "Whether the unlabeled rows helped was not tested, because the method cannot run on the "
    "labeled rows alone."
)
_CORRECTED = (
    "Testing on the labeled rows alone would mislead, so the accuracy is estimated from the "
    "model's checked confidence in the unlabeled rows, and its interval is wider."
)
_WITHHELD = (
    "They cannot show how accurate the rest is, so no accuracy is given, and the confidences may "
    "be much too high. Label some rows from all over the table; tritrain suggest picks them."
)
SAMPLING: dict[Sampling, str] = {
    "per class": "The labeled rows are no random sample: each class has the same number of labels, "
    f"but the classes do not look equally common. {_CORRECTED}",
    "selected": "The labeled rows are no random sample: they differ from the other rows, as they "
    f"do when picked by tritrain suggest or class by class. {_CORRECTED}",
    "apart": "The labeled rows are no random sample: in some column, much of the table has values "
    f"beyond any of theirs, as when the top of a sorted file is labeled. {_WITHHELD}",
    "block": "The labeled rows are no random sample: they sit together in the file and differ from "
    f"the other rows, as when the top of a sorted file is labeled. {_WITHHELD}",
}


def too_few_labels(folds: Folds, n_classes: int) -> str | None:
    """Why the labels cannot support an estimate, or None if they can."""
    n_labels, n_units = len(folds.labels), int(folds.units.max()) + 1
    needed = max(_FEWEST_LABELS, _FEWEST_PER_CLASS * n_classes)
    if n_labels < needed:
        return (
            f"There are too few labels to estimate accuracy: {n_labels}, where {n_classes} classes "
            f"need at least {needed}. The confidences are rough too."
        )
    if n_units < _FEWEST_UNITS:
        return (
            "There are too few independent labels to estimate accuracy. Duplicate rows and rows "
            f"of one group count once, which leaves {n_units}, and it takes {_FEWEST_UNITS}."
        )
    return None


def no_pseudo_labels(estimator: SemiSupervisedClassifier) -> str | None:
    """Say so, and why, if the method never taught itself with an unlabeled row."""
    steps = estimator.history_
    if any(step["taken"] for step in steps):
        return None
    if isinstance(estimator, DecorateClassifier):
        reason = "this method never does"
    elif steps:
        reason = Counter(step["outcome"] for step in steps).most_common(1)[0][0]
    else:
        reason = "no round of teaching was run"
    return (
        "No pseudo-label was taken (the model did not train on its own guesses for unlabeled "
        f"rows): {reason}."
    )


def vanished_classes(
    probabilities: np.ndarray, labels: np.ndarray, classes: Sequence[Any], is_random: bool
) -> str | None:
    """Name the classes that are predicted for far fewer unlabeled rows than they should be."""
    given = np.bincount(labels)
    predicted = np.bincount(probabilities.argmax(axis=1), minlength=len(classes))
    expected = given / given.sum() * len(probabilities)
    if not is_random:  # The labels' shares then overstate the rare classes.
        expected = np.minimum(expected, probabilities.sum(axis=0))
    faded = np.flatnonzero((predicted < _VANISHED * expected) & (expected >= _FEWEST_EXPECTED_ROWS))
    if not len(faded):
        return None
    named = [
        f'"{classes[code]}" has {given[code]:,} of the {given.sum():,} labels but '
        f"{predicted[code] / len(probabilities):.1%} of the predictions"
        for code in faded[np.argsort(-given[faded], kind="stable")][:_MOST_NAMED]
    ]
    subject = "A class has" if len(faded) == 1 else f"{len(faded)} classes have"
    return (
        f"{subject} nearly vanished from the predictions: {'; '.join(named)}. "
        "More labeled examples would help."
    )
