"""What an analyst should know about an assessment, in plain sentences."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tritrain.methods.core.method import Method
from tritrain.methods.core.task import Step
from tritrain.trust.folds import Folds
from tritrain.trust.sampling.detect import Sampling

_FEWEST_LABELS = 15
_FEWEST_PER_CLASS = 2
_ENOUGH_LABELS = 50  # However many classes there are.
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
STORES_ROWS = "This model stores rows of the table, as numbers. Share it only as you would those."
NO_COMPARISON = (
    "Whether the unlabeled rows helped was not tested, because the method cannot run on the "
    "labeled rows alone."
)
_NO_SAMPLE = "The labeled rows are no random sample"
_CURE = "Label some random rows; tritrain suggest --audit picks them."
_CAUSES = {
    "per class": "some classes have a far larger share of the labels than of the table",
    "selected": "they differ from the other rows, as when the obvious rows are labeled, or those "
    "that a search found",
    "apart": "in some column, much of the table has values beyond any of theirs, as when the top "
    "of a sorted file is labeled",
    "block": "they sit together in the file and differ from the other rows, as when the top of a "
    "sorted file is labeled",
}
_HARD = "they are harder than the other rows, as those from tritrain suggest are"


class Terms(NamedTuple):
    """What a kind of target calls its estimate, and how it shows doubt."""

    estimate: str = "accuracy"
    rough: str = "Its confidences are rough."
    allowed: str = "The confidences, the accuracy and the counts allow for that."
    withheld: str = "No accuracy can be given, and the confidences were lowered."
    shifted: str = "They may hold a new class, and confidence cannot see that."
    doubted: str = "confidence was lowered"


OF_CLASSES = Terms()
OF_AMOUNTS = Terms(
    "its error",
    "Its ranges are rough.",
    "The ranges and the typical error allow for that.",
    "No typical error can be given. The ranges were widened, and may still hold far fewer than "
    "90% of the amounts.",
    "The ranges may hold fewer of their amounts.",
    "ranges were widened",
)


def doubts(
    shortage: str | None, sampling: Sampling, has_estimate: bool, about: Terms = OF_CLASSES
) -> tuple[str, ...]:
    """What holds for any rows that the model answers."""
    said = [shortage] if shortage and not has_estimate else []
    if sampling.kind != "random":
        outcome = about.allowed if has_estimate else f"{about.withheld} {_CURE}"
        cause = _HARD if sampling.hard else _CAUSES[sampling.kind]
        said.append(f"{_NO_SAMPLE}: {cause}. {outcome}")
    if sampling.void is not None:
        said.append(
            f"Part of the table has no label, or nearly none: about {sampling.void.mean():.0%} of "
            "the rows lie together, away from the labeled ones. They may be a class that was left "
            "out, so their confidence was lowered. tritrain suggest looks there."
        )
    return tuple(said)


def copies(n_copies: int) -> str | None:
    if not n_copies:
        return None
    return f"{n_copies:,} labeled rows are near copies of other labeled rows, and count with those."


def too_few_labels(folds: Folds, n_classes: int = 0, about: Terms = OF_CLASSES) -> str | None:
    """Why the labels cannot support an estimate, or None if they can."""
    n_labels, n_units = len(folds.labels), int(folds.units.max(initial=-1)) + 1
    needed = min(max(_FEWEST_LABELS, _FEWEST_PER_CLASS * n_classes), _ENOUGH_LABELS)
    if n_labels < needed:
        subject = f"{n_classes} classes need" if n_classes else "it takes"
        return (
            f"The model has too few labels to estimate {about.estimate}: {n_labels} that can test "
            f"it, where {subject} at least {needed}. {about.rough}"
        )
    if n_units < _FEWEST_UNITS:
        return (
            f"There are too few independent labels to estimate {about.estimate}. Duplicate rows "
            f"and rows of one group count once, which leaves {n_units}, and it takes "
            f"{_FEWEST_UNITS}."
        )
    return None


def no_pseudo_labels(method: Method, steps: list[Step]) -> str | None:
    """Say so, and why, if the method never taught itself with an unlabeled row."""
    if any(step.taken for step in steps):
        return None
    if not method.takes_pseudo_labels:
        reason = "this method never does"
    elif steps:
        reason = Counter(step.outcome for step in steps).most_common(1)[0][0]
    else:
        reason = "no round of teaching was run"
    return (
        "No pseudo-label was taken (the model did not train on its own guesses for unlabeled "
        f"rows): {reason}."
    )


def vanished_classes(
    probabilities: np.ndarray, given: np.ndarray, classes: Sequence[Any], is_random: bool
) -> str | None:
    """Name the classes that are predicted for far fewer unlabeled rows than they should be."""
    predicted = np.bincount(probabilities.argmax(axis=1), minlength=len(classes))
    expected = given / max(given.sum(), 1) * len(probabilities)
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
