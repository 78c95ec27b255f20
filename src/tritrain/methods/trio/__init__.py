"""Trio, the default method."""
