"""A table in many files. Small ones are read and written together, so that none costs much."""
