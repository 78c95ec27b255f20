"""With dozens of classes and several labels of each, logistic regression overtakes ridge."""

import warnings
from threading import Lock

import numpy as np

from tritrain.features.views import MEANING
from tritrain.methods.trio.text.member import Scorer, Views

_SHARPNESS = 1.5  # Its penalty makes it too cautious.
_filters = Lock()  # Those of warnings are the whole process's.


def logistic_share(labels: np.ndarray) -> float:
    """Its part in the answers: none up to 20 classes or 3 labels a class, and at most 0.9."""
    n_classes = len(np.unique(labels))
    by_classes, by_labels = (n_classes - 20) / 30, (len(labels) / max(n_classes, 1) - 3) / 6
    return float(0.9 * np.clip(by_classes, 0, 1) * np.clip(by_labels, 0, 1))


def fit_logistic(views: Views, labels: np.ndarray, n_classes: int) -> Scorer:
    """The logarithms of likelihood ratios, from the meaning. A class without labels gets 0."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with _filters, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = LogisticRegression(C=30, class_weight="balanced", max_iter=40)
        fit.fit(views[MEANING], labels)
    places = _SHARPNESS * np.eye(n_classes)[fit.classes_]
    return Scorer({MEANING: fit.coef_.T @ places}, fit.intercept_ @ places)
