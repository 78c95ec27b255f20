"""Text by its meaning: a pretrained sentence encoder that runs on this machine."""
