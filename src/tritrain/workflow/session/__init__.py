"""What the labeling page computes: one table, open for as long as someone labels it."""
