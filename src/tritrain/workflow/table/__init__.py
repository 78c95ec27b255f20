"""A table being labeled: where it comes from, its sample, its labels, and the fit to them."""
