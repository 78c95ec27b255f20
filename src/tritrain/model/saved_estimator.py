"""What a model keeps of a fitted estimator. It answers without scikit-learn."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from tritrain.features.encoders import Encoder, feature_names
from tritrain.features.rows import Rows
from tritrain.methods.core.method import Method
from tritrain.methods.core.reencoded import with_encoder_at
from tritrain.methods.core.task import Member, Result, Step, Termination
from tritrain.methods.registry import METHODS, REGRESSORS, make_method, method_name
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit


@dataclass(frozen=True, eq=False)
class SavedEstimator:
    """A method's name, its parameters and what it learned. A regressor has no `classes`."""

    method: str
    parameters: dict[str, Any]
    encoder: Encoder
    model: Member
    classes: np.ndarray | None
    unlabeled: Any
    n_features: int
    feature_names: np.ndarray | None
    n_iter: int
    termination: Termination
    history: tuple[Step, ...]
    # A label for each of the user's rows, which a file must not hold.
    transduction: np.ndarray | None = field(default=None, metadata={"stored": False})

    @classmethod
    def of(cls, estimator: Any) -> Self:
        classes = getattr(estimator, "classes_", None)
        return cls(
            method_name(estimator, _family(classes)),
            _storable(estimator.parameters()),
            estimator.encoder_,
            estimator.model_,
            classes,
            getattr(estimator, "unlabeled_", None),
            estimator.n_features_in_,
            getattr(estimator, "feature_names_in_", None),
            estimator.n_iter_,
            estimator.termination_condition_,
            tuple(Step(**step) for step in estimator.history_),
        )

    @classmethod
    def of_result(
        cls, method: Method, rows: Rows, result: Result, classes: np.ndarray | None = None
    ) -> Self:
        """From what `method.learn` gave for these rows."""
        return cls(
            method_name(method, _family(classes)),
            _storable(method.parameters()),
            rows.encoder,
            result.model,
            classes,
            getattr(method, "unlabeled", None),
            rows.original.shape[1],
            feature_names(rows.original),
            result.n_iter,
            result.termination,
            tuple(result.history),
        )

    @classmethod
    def of_fit(cls, fit: Fit, transduction: np.ndarray) -> Self:
        """A classifier whose classes are the fit's codes."""
        method, codes = replace(fit.method, unlabeled=UNLABELED), np.arange(len(fit.classes))
        saved = cls.of_result(method, fit.rows, fit.result, codes)
        return replace(saved, transduction=transduction)

    def check(self) -> None:
        if self.method not in _family(self.classes):
            raise ValueError(f"there is no method {self.method!r}")

    def with_encoder_at(self, name: str | os.PathLike[str]) -> Self:
        encoder, model = with_encoder_at(self.encoder, self.model, os.fspath(name))
        return replace(self, encoder=encoder, model=model)

    def restore(self) -> Any:
        """The scikit-learn estimator."""
        estimator = make_method(self.method, self.parameters, among=_family(self.classes))
        estimator.encoder_, estimator.model_ = self.encoder, self.model
        if self.classes is not None:
            estimator.classes_, estimator.unlabeled_ = self.classes, self.unlabeled
        estimator.n_features_in_ = self.n_features
        if self.feature_names is not None:
            estimator.feature_names_in_ = self.feature_names
        if self.transduction is not None:
            estimator.transduction_ = self.transduction
        estimator.n_iter_, estimator.termination_condition_ = self.n_iter, self.termination
        estimator.history_ = [vars(step) for step in self.history]
        return estimator


def _family(classes: np.ndarray | None) -> Mapping[str, str]:
    return REGRESSORS if classes is None else METHODS


def _storable(parameters: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(parameters["random_state"], int | np.integer):
        parameters["random_state"] = None  # A generator has moved on since the fit.
    return parameters | {"encoder": os.fspath(parameters["encoder"])}
