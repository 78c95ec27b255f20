"""A user's own scikit-learn members, stored through skops and never through pickle."""

import io
from types import ModuleType
from typing import Any

from tritrain.errors import InputError
from tritrain.model.archive import open_bounded

# Beyond what skops trusts itself: the parts that scikit-learn's common classifiers are made of.
TRUSTED_TYPES = [
    "numpy.dtype",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    "sklearn._loss._loss.CyHalfMultinomialLoss",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.link.MultinomialLogit",
    "sklearn._loss.loss.HalfBinomialLoss",
    "sklearn._loss.loss.HalfMultinomialLoss",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def dump(estimator: Any) -> bytes:
    content = _skops().dumps(estimator)
    _require_trusted(content)  # Now, and not next month when the file is needed.
    return content


def load(content: bytes) -> Any:
    open_bounded(io.BytesIO(content), "A member of the model").close()
    _require_trusted(content)
    return _skops().loads(content, trusted=TRUSTED_TYPES)


def _require_trusted(content: bytes) -> None:
    untrusted = sorted(set(_skops().get_untrusted_types(data=content)) - set(TRUSTED_TYPES))
    if untrusted:
        raise InputError(
            f"A model file holds only types that are trusted to run no code of their own, "
            f"and these are not: {', '.join(untrusted)}."
        )


def _skops() -> ModuleType:
    try:
        import skops.io
    except ImportError as error:
        raise InputError(
            "A model with your own estimator as a member needs skops. "
            "Install tritrain with its extra: tritrain[skops]."
        ) from error
    return skops.io
