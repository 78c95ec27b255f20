"""A user's scikit-learn regressor as a member."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.methods.core.adapter import Adapter
from tritrain.methods.core.task import Member, Sample


@dataclass(frozen=True, eq=False)
class AdaptedRegressor:
    regressor: Any
    scaler: Scaler | None

    def probabilities(self, rows: Rows) -> np.ndarray:
        X = rows.original if self.scaler is None else rows.scaled_by(self.scaler)
        return np.asarray(self.regressor.predict(X), float).reshape(len(rows), 1)


class RegressorAdapter(Adapter):
    def __post_init__(self) -> None:
        if not isinstance(self.estimator, BaseEstimator) or is_classifier(self.estimator):
            raise InputError(f"estimator must be a scikit-learn regressor, not {self.estimator!r}.")

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        regressor = clone(self.estimator).set_params(**self._settings(np.empty(0, int), rng))
        scaler, X = self._input(rows, sample)
        return AdaptedRegressor(regressor.fit(X, sample.labels), scaler)
