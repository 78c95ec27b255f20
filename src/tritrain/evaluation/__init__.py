"""How good a method is: splits, estimates, calibration and comparisons."""

from tritrain.evaluation.splitter import LabeledKFold

__all__ = ["LabeledKFold"]
