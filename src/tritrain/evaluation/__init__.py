"""How good a method is: splits, estimates, calibration and comparisons."""
