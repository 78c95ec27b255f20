"""Trio's member for a column of text or of vectors: a linear model of its meaning and its words."""
