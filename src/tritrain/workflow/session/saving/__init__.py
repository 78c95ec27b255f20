"""The labels given on the page: in memory, on disk, and matched to a table that has changed."""
