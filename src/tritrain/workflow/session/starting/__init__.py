"""From a folder of files to an open table."""
