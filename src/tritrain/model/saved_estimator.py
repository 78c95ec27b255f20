"""What a model file keeps of a fitted estimator."""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tritrain.features.encoders import Encoder
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.task import Member, Step, Termination
from tritrain.methods.registry import method_class, method_name


@dataclass(frozen=True, eq=False)
class SavedEstimator:
    """Everything but `transduction_`, which is a label for each of the user's rows."""

    method: str
    parameters: dict[str, Any]
    encoder: Encoder
    model: Member
    classes: np.ndarray
    unlabeled: Any
    n_features: int
    feature_names: np.ndarray | None
    n_iter: int
    termination: Termination
    history: tuple[Step, ...]

    @classmethod
    def of(cls, estimator: SemiSupervisedClassifier) -> Self:
        parameters = estimator.get_params(deep=False)
        if not isinstance(parameters["random_state"], int | np.integer):
            parameters["random_state"] = None  # A generator has moved on since the fit.
        parameters["encoder"] = os.fspath(parameters["encoder"])
        return cls(
            method_name(estimator),
            parameters,
            estimator.encoder_,
            estimator.model_,
            estimator.classes_,
            estimator.unlabeled_,
            estimator.n_features_in_,
            getattr(estimator, "feature_names_in_", None),
            estimator.n_iter_,
            estimator.termination_condition_,
            tuple(Step(**step) for step in estimator.history_),
        )

    def restore(self) -> SemiSupervisedClassifier:
        estimator = method_class(self.method)(**self.parameters)
        estimator.encoder_, estimator.model_ = self.encoder, self.model
        estimator.classes_, estimator.unlabeled_ = self.classes, self.unlabeled
        estimator.n_features_in_ = self.n_features
        if self.feature_names is not None:
            estimator.feature_names_in_ = self.feature_names
        estimator.n_iter_, estimator.termination_condition_ = self.n_iter, self.termination
        estimator.history_ = [vars(step) for step in self.history]
        return estimator
