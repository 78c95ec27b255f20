"""Label a table from a few labeled rows.

Each name is imported on first use, so that the command starts at once.
"""

from importlib import import_module
from typing import Any

from tritrain.methods.registry import METHODS

_HOMES = {
    **{name: f"methods.{module}" for module, name in METHODS.values()},
    "InputError": "errors",
    "Labeler": "workflow.labeler",
    "LabelResult": "workflow.result",
    "TableModel": "model.table_model",
    "label": "workflow.functions",
    "load": "model.file",
    "save": "model.file",
    "suggest": "workflow.functions",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tritrain' has no attribute {name!r}")
    return getattr(import_module(f"tritrain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
