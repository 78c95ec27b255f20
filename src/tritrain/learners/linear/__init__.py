"""Linear, Gaussian and kernel models."""
