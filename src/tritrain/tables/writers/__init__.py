"""One module an output format. Each has a `Writer`."""
