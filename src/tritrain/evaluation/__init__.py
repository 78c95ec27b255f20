"""The researcher's studies: `compare`, `reproduce` and `LabeledKFold`."""

import lazy_loader

# The names of __init__.pyi, each imported on first use, so that the command starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
