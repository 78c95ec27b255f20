"""A table being labeled, from its source to safe outputs."""
