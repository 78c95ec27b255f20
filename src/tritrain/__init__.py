"""Label a table from a few labeled rows."""
