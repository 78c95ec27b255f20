"""Trio for amounts: a Gaussian process and two forests."""
