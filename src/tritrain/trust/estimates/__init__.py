"""The figures that held-out answers support."""
