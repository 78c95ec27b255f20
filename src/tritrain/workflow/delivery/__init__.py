"""From a model to answered rows, and the files that hold them."""
