"""The one error that means "your input needs a change"."""


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and the command prints it as it is."""
