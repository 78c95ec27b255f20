"""Arrays in, arrays out: trees, linear and kernel models, graphs."""
