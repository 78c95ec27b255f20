"""A target of tags: any number of them in each row, in any order."""
