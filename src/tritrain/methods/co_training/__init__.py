"""Co-training, and the committees that descend from it."""
