"""Files to frames and back, cell for cell."""
