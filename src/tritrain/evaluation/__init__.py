"""How good a method is: splits, estimates, calibration and comparisons."""

from typing import Any

from tritrain.evaluation.splitter import LabeledKFold

__all__ = ["Comparison", "LabeledKFold", "compare"]


def __getattr__(name: str) -> Any:
    """Comparisons load on first use, since their baselines are slow to import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tritrain.evaluation import comparison

    return getattr(comparison, name)
