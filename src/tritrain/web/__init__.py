"""The labeling page: its server, and in `static/` what the browser runs. It computes nothing."""
