"""A target of amounts: reading them as people type them, and writing answers in the same way."""
