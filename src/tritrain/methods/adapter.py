"""A user's scikit-learn classifier as a member."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from tritrain.errors import InputError
from tritrain.features.encoders import FoldingEncoder, take_rows
from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.methods.task import Member, Sample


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


@dataclass(frozen=True)
class Adapter:
    estimator: Any

    def __post_init__(self) -> None:
        if not all(hasattr(self.estimator, name) for name in ("fit", "predict", "get_params")):
            raise InputError(
                f"estimator must be a scikit-learn classifier, not {self.estimator!r}."
            )

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        classifier = clone(self.estimator)
        seeds = [name for name in classifier.get_params() if name.split("__")[-1] == "random_state"]
        classifier.set_params(**{name: int(rng.integers(2**31)) for name in seeds})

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
        if self._wants_original(rows):
            scaler, X = None, take_rows(rows.original, sample.index)
        else:
            scaler, X = rows.scaler, rows.scaler.transform(rows.matrix[sample.index])
        classifier.fit(X, labels, **options)
        return AdaptedMember(classifier, scaler, classes, n_classes)

    def _wants_original(self, rows: Rows) -> bool:
        """A Pipeline prepares its own columns. Scaling would spoil counts and sparse matrices."""
        if hasattr(self.estimator, "steps"):
            return True
        accepts = get_tags(self.estimator).input_tags
        return accepts.positive_only or (
            accepts.sparse and isinstance(rows.encoder, FoldingEncoder)
        )


def _resample(sample: Sample, weights: np.ndarray, rng: np.random.Generator) -> Sample:
    """Repeat each row as often as its weight says, rounding up or down at random."""
    counts = np.floor(weights + rng.random(len(sample))).astype(int)
    return Sample(np.repeat(sample.index, counts), np.repeat(sample.labels, counts))
