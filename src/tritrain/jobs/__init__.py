"""What each command does, from file to file."""
