"""What is predicted: reading labels, calibrating and scoring answers, and the answer columns."""

# The code of a row that has no label, and of one whose label is none of the known classes.
UNLABELED, UNKNOWN = -1, -2
