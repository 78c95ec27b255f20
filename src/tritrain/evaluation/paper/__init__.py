"""The TDDC paper's study."""
