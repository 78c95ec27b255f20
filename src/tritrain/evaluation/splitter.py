"""Cross-validation for partly labeled data."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state

from tritrain.errors import InputError
from tritrain.methods.core.parameters import whole_number
from tritrain.targets import UNLABELED
from tritrain.targets.arrays import as_amounts, encode_target, is_continuous
from tritrain.trust.folds import assign_folds, size_bands


class LabeledKFold(BaseCrossValidator):
    """Stratified folds that test on labeled rows only and train on every unlabeled row.

    Amounts are stratified by their size.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    unlabeled : "auto", None or a label, default="auto"
        What marks an unlabeled row, as in the estimators.
    random_state : int or RandomState, default=0
        Seeds the shuffle.

    Examples
    --------
    >>> y = ["a", None, "b", "a", None, "b"]
    >>> for train, test in LabeledKFold(2).split([[0]] * 6, y):
    ...     print(sorted(y[row] for row in test), {1, 4} <= set(train))
    ['a', 'b'] True
    ['a', 'b'] True
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = "auto", random_state: Any = 0):
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield training and test rows. Labeled rows with the same `groups` value share a fold."""
        whole_number(2).check("n_splits", self.n_splits)
        codes = _strata(y, self.unlabeled, self.n_splits)
        check_consistent_length(X, codes, groups)
        labeled = np.flatnonzero(codes != UNLABELED)
        if groups is not None:
            groups = pd.factorize(np.asarray(groups)[labeled])[0]
        n_units = len(labeled if groups is None else np.unique(groups))
        if n_units < self.n_splits:
            unit = "rows" if groups is None else "groups"
            raise InputError(f"{n_units} labeled {unit} are too few for n_splits={self.n_splits}.")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        folds = np.full(len(codes), -1)
        folds[labeled] = assign_folds(codes[labeled], self.n_splits, rng, groups)
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _strata(y: Any, unlabeled: Any, n_splits: int) -> np.ndarray:
    if is_continuous(y):
        return size_bands(as_amounts(y), n_splits)
    return encode_target(y, unlabeled).codes
