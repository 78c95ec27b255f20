"""scikit-learn's protocol for a regressor."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from tritrain.errors import InputError
from tritrain.methods.amounts.method import RegressionMethod
from tritrain.methods.core.base import SemiSupervisedEstimator
from tritrain.methods.core.task import predict_rows
from tritrain.targets.arrays import as_amounts


@dataclass(eq=False, repr=False, kw_only=True)
class SemiSupervisedRegressor(RegressorMixin, SemiSupervisedEstimator, RegressionMethod):
    """What every regressor of tritrain has in common.

    Attributes
    ----------
    transduction_ : ndarray
        An amount for each row given to `fit`: its own if it had one, otherwise the prediction.
    n_iter_, termination_condition_, history_
        As in `SemiSupervisedClassifier`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labeled and unlabeled rows.

        Parameters
        ----------
        X : array, sparse matrix, or pandas or polars frame
            May hold blanks and, in a frame, categories, dates and free text.
        y : array-like
            An amount for each row. NaN, None and `pd.NA` mean no label. -1 is an amount.
        """
        with np.errstate(under="ignore"):
            rows, amounts = self._training_rows(X), as_amounts(y)
            if len(rows) != len(amounts):
                check_consistent_length(rows.matrix, amounts)
            if (is_unlabeled := np.isnan(amounts)).all():
                raise InputError("No row is labeled. Give the amounts of some rows in y.")
            rows = rows.known_on(~is_unlabeled)
            result = self.learn(rows, amounts)
            if is_unlabeled.any():
                filled = predict_rows(result.model, rows, self.n_jobs)[:, 0]
                amounts = np.where(is_unlabeled, filled, amounts)
        self._adopt(result, rows)
        self.transduction_ = amounts
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's amount. A frame's columns are matched by name."""
        check_is_fitted(self)
        return self._answer(X, self.model_.probabilities, 1)[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows of `y` that are labeled."""
        predicted, amounts = self.predict(X), as_amounts(y)
        check_consistent_length(predicted, amounts, sample_weight)
        if not (labeled := ~np.isnan(amounts)).any():
            raise InputError(
                "No row of y is labeled, so there is nothing to score. "
                "In cross-validation, pass cv=tritrain.evaluation.LabeledKFold()."
            )
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(r2_score(amounts[labeled], predicted[labeled], sample_weight=weights))
