"""An estimator's `y` as class codes, or as amounts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.limits import CLASSES
from tritrain.tables.cells import spell
from tritrain.targets import UNLABELED
from tritrain.targets.marks import BLANKS, doubtful_mark

LARGEST_AMOUNT = 1e100  # So that squares stay finite.


@dataclass(frozen=True)
class EncodedY:
    """`classes[codes]` are the labels. Unlabeled rows have the code `UNLABELED`."""

    classes: np.ndarray
    codes: np.ndarray
    marker: Any  # What marked a row as unlabeled, besides a missing value. None if nothing did.


def encode_target(y: Any, unlabeled: Any) -> EncodedY:
    """Find the classes and the unlabeled rows. `unlabeled` is "auto", None or the marker."""
    first_seen, values = pd.factorize(_as_vector(y))  # None, NaN and pd.NA become -1.
    labels = values.tolist()
    marker = unlabeled
    if isinstance(unlabeled, str) and unlabeled == "auto":
        marker = _settle_marker(labels, first_seen)
    kept = [i for i, label in enumerate(labels) if label not in (marker, *BLANKS)]
    classes = _as_classes(values[kept])
    order = np.argsort(classes)
    code_of = np.full(len(labels) + 1, UNLABELED)  # The extra entry is the one that -1 reaches.
    code_of[np.array(kept, dtype=int)[order]] = np.arange(len(kept))
    return EncodedY(classes[order], code_of[first_seen], marker)


def as_amounts(y: Any) -> np.ndarray:
    """A copy of `y` as floats, with NaN for an unlabeled row."""
    values = _as_vector(y)
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    try:
        is_blank = pd.isna(values) | (values.dtype.kind in "OU" and pd.Index(values).isin(BLANKS))
        amounts = np.where(is_blank, np.nan, values).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"y must hold numbers, with NaN for an unlabeled row: {error}. "
            "tritrain.label reads amounts such as '$1,200'."
        ) from error
    if np.any(np.abs(amounts) > LARGEST_AMOUNT):
        raise InputError(
            f"y contains infinity, or an amount past {LARGEST_AMOUNT:g}. "
            "Use NaN for an unlabeled row."
        )
    return amounts


def is_continuous(y: Any) -> bool:
    """Whether `y` has fractions, and so cannot be classes."""
    values = pd.Series(_as_vector(y)).infer_objects().to_numpy()
    return values.dtype.kind == "f" and bool(np.any(values - np.floor(values) > 0))


def require_classes(n_classes: int) -> None:
    """Refuse a target that there is nothing to learn from."""
    if n_classes < 2:
        found = "No row is labeled" if n_classes == 0 else "The labeled rows are all of one class"
        raise InputError(f"{found}. Label at least one row in each of two or more classes.")
    CLASSES.check(n_classes, "The target")


def _as_vector(y: Any) -> np.ndarray:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):  # NumPy would turn a -1 among text into the text "-1".
        y = np.array(y, dtype=object)
    elif hasattr(y, "to_list") and not isinstance(y.dtype, np.dtype):
        y = np.array(y.to_list(), dtype=object)  # Keeps integers that have blanks from floats.
    y = np.asarray(y)
    if y.ndim == 1:
        return y
    from sklearn.utils import column_or_1d

    return column_or_1d(y, warn=True)


def _settle_marker(labels: list[Any], first_seen: np.ndarray) -> int | None:
    """Decide whether -1 marks unlabeled rows, as in scikit-learn, or is a class."""
    sizes = np.bincount(first_seen + 1, minlength=len(labels) + 1).tolist()
    counts = {spell(label): size for label, size in zip(labels, sizes[1:], strict=True)}
    n_missing = sizes[0] + sum(counts.pop(blank, 0) for blank in BLANKS)
    if (mark := doubtful_mark(counts, n_missing)) is None:
        return None
    spelling = -1 if mark == "-1" and -1 in labels else labels[list(map(spell, labels)).index(mark)]
    if spelling != -1:
        problem = f"y has {spelling!r} among its labels, in {counts[mark]:,} rows"
    elif n_missing:
        problem = "y has both missing values and -1"
    elif len(counts) == 2:
        problem = "y has only -1 and one class, and at least two classes need labeled rows"
    else:
        return -1
    raise InputError(
        f"{problem}. Pass unlabeled={spelling!r} if that marks the unlabeled rows, "
        "or unlabeled=None if it is a class."
    )


def _as_classes(values: np.ndarray) -> np.ndarray:
    """Labels in their natural dtype, so that scikit-learn's metrics accept the predictions."""
    if values.dtype == object:
        n_text = sum(isinstance(value, str) for value in values)
        if 0 < n_text < len(values):
            raise InputError(
                "y mixes text and other labels. Use one kind, and name a value that marks "
                "unlabeled rows with unlabeled=."
            )
        if n_text == 0:
            values = np.array(values.tolist())
    if values.dtype.kind == "c" or (
        values.dtype.kind == "f" and not np.all(np.isfinite(values) & (values == values.round()))
    ):
        raise InputError("Unknown label type: continuous. y must hold classes, not measurements.")
    return values
