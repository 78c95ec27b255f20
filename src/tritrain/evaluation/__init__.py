"""The researcher's studies: `compare`, `reproduce` and `LabeledKFold`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tritrain.evaluation.comparison import compare
    from tritrain.evaluation.results import Comparison
    from tritrain.evaluation.splitter import LabeledKFold

__all__ = ["Comparison", "LabeledKFold", "compare"]

_HOMES = {"Comparison": "results", "LabeledKFold": "splitter", "compare": "comparison"}


def __getattr__(name: str) -> Any:
    """Each name loads on first use, since the baselines are slow to import."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
