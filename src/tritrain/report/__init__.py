"""A summary as HTML and figures."""
