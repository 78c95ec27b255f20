"""Learning several tags a row: Trio's members for all tags at once, or another method for each."""
