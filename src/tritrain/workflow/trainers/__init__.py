"""For each kind of target: fitting to a table's labels, picking rows, and checking the fit."""

import pkgutil

from tritrain.workflow.trainers.base import Trainer

_TRAINERS = {"classes": "ClassTrainer", "tags": "TagTrainer", "amounts": "AmountTrainer"}


def trainer_class(task: str) -> type[Trainer]:
    """Only this kind is imported, so that a command starts sooner."""
    return pkgutil.resolve_name(f"{__name__}.{task}:{_TRAINERS[task]}")
