"""Frames to matrices, and labels to codes."""
