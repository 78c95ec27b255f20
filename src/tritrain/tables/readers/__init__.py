"""One module a format. Each has `read(path, options)`, which yields at least one `Table`."""
