"""Neighbors, and what spreads over their graphs."""
