"""A user's scikit-learn classifier as a member."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from tritrain.errors import InputError
from tritrain.features.encoders import take_rows
from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.methods.core.task import Member, Sample


@dataclass(frozen=True, eq=False)
class AdaptedMember:
    """`classes` are the codes that the classifier saw. With only one, there is no classifier."""

    classifier: Any
    scaler: Scaler | None
    classes: np.ndarray
    n_classes: int

    def probabilities(self, rows: Rows) -> np.ndarray:
        probabilities = np.zeros((len(rows), self.n_classes))
        if self.classifier is None:
            probabilities[:, self.classes] = 1
            return probabilities
        X = rows.original if self.scaler is None else rows.scaled_by(self.scaler)
        if hasattr(self.classifier, "predict_proba"):
            probabilities[:, self.classes] = self.classifier.predict_proba(X)
            # Naive Bayes gives NaN for a class without spread: that is no opinion.
            probabilities[np.isnan(probabilities).any(axis=1)] = 1 / self.n_classes
        else:
            probabilities[np.arange(len(rows)), self.classes[self.classifier.predict(X)]] = 1
        return probabilities


@dataclass(frozen=True, eq=False)
class Adapter:
    estimator: Any
    names: np.ndarray | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.estimator, BaseEstimator) or is_regressor(self.estimator):
            raise InputError(
                f"estimator must be a scikit-learn classifier, not {self.estimator!r}."
            )

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        classifier = clone(self.estimator)
        options = {}
        if sample.weights is not None:
            if has_fit_parameter(classifier, "sample_weight"):
                options["sample_weight"] = sample.weights
            else:
                sample = _resample(sample, sample.weights, rng)
        # Codes without gaps, since some classifiers accept no others.
        classes, labels = np.unique(sample.labels, return_inverse=True)
        if len(classes) == 1:
            return AdaptedMember(None, None, classes, n_classes)
        classifier.set_params(**self._settings(classes, rng))
        scaler, X = self._input(rows, sample)
        classifier.fit(X, labels, **options)
        return AdaptedMember(classifier, scaler, classes, n_classes)

    def _input(self, rows: Rows, sample: Sample) -> tuple[Scaler | None, Any]:
        if self._wants_original(rows):
            return None, take_rows(rows.original, sample.index)
        return rows.scaler, rows.scaler.transform(rows.matrix[sample.index])

    def _settings(self, classes: np.ndarray, rng: np.random.Generator) -> dict[str, Any]:
        """Seeds, and class weights by the codes that the classifier will see."""
        settings: dict[str, Any] = {}
        for name, value in self.estimator.get_params().items():
            if name.endswith("random_state"):
                settings[name] = int(rng.integers(2**31))
            elif name.endswith("class_weight") and isinstance(value, dict):
                labels = classes if self.names is None else self.names[classes]
                settings[name] = {code: value.get(label, 1) for code, label in enumerate(labels)}
        return settings

    def _wants_original(self, rows: Rows) -> bool:
        """A Pipeline prepares its own columns. Scaling would spoil counts and sparse matrices."""
        if hasattr(self.estimator, "steps"):
            return True
        accepts = get_tags(self.estimator).input_tags
        return accepts.positive_only or (accepts.sparse and rows.is_folded)


def _resample(sample: Sample, weights: np.ndarray, rng: np.random.Generator) -> Sample:
    """Repeat each row as often as its weight says, rounding up or down at random."""
    counts = np.floor(weights + rng.random(len(sample))).astype(int)
    return Sample(np.repeat(sample.index, counts), np.repeat(sample.labels, counts))
