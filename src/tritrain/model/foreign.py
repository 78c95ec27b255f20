"""A user's own scikit-learn members, stored through skops and never through pickle."""

import importlib
import io
from types import ModuleType
from typing import Any

from tritrain.errors import InputError
from tritrain.model.archive import open_bounded

# Beyond what skops trusts itself: the parts that scikit-learn's estimators are made of. These
# modules compute, and define nothing that opens a file or runs a string.
TRUSTED_MODULES = {
    f"sklearn.{module}"
    for module in (
        *("_loss._loss", "_loss.link", "_loss.loss", "calibration", "tree._tree", "utils._bunch"),
        *("cluster._bisect_k_means", "cluster._kmeans", "compose._column_transformer"),
        "ensemble._hist_gradient_boosting.binning",
        "ensemble._hist_gradient_boosting.predictor",
        *("feature_selection._mutual_info", "feature_selection._univariate_selection"),
        *("gaussian_process._gpc", "gaussian_process.kernels", "linear_model._sgd_fast"),
        *("metrics._classification", "metrics._ranking", "metrics._scorer"),
        *("metrics._dist_metrics", "neighbors._ball_tree", "neighbors._kd_tree"),
        *("model_selection._split", "multiclass", "neural_network._stochastic_optimizers"),
    )
}
TRUSTED_TYPES = {
    *("functools.partial", "numpy.dtype", "numpy.mean", "numpy.median"),
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "scipy.interpolate._bsplines.BSpline",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.utils.validation.check_array",
}


def dump(estimator: Any) -> bytes:
    try:
        content = _skops().dumps(estimator)
    except TypeError as error:
        raise InputError(f"A model file cannot hold this member. {error}") from error
    _require_trusted(content)  # Now, and not next month when the file is needed.
    return content


def load(content: bytes) -> Any:
    open_bounded(io.BytesIO(content), "A member of the model").close()
    return _skops().loads(content, trusted=_require_trusted(content))


def _require_trusted(content: bytes) -> list[str]:
    """The types in a dump that skops does not trust by itself."""
    types = _skops().get_untrusted_types(data=content)
    if untrusted := [name for name in types if not _is_trusted(name)]:
        raise InputError(
            f"A model file holds only types that are trusted to run no code of their own, "
            f"and these are not: {', '.join(untrusted)}."
        )
    return types


def _is_trusted(name: str) -> bool:
    module, _, member = name.rpartition(".")
    if module not in TRUSTED_MODULES:
        return name in TRUSTED_TYPES
    # What the module has merely imported is not its own.
    found = getattr(importlib.import_module(module), member, None)
    return getattr(found, "__module__", None) in (module, "_loss")


def _skops() -> ModuleType:
    try:
        import skops.io
    except ImportError as error:
        raise InputError(
            "A model with your own estimator as a member needs skops. "
            "Install tritrain with its extra: tritrain[skops]."
        ) from error
    return skops.io
