"""For each kind of target: fitting to a table's labels, picking rows, and checking the fit."""

from tritrain.workflow.trainers.amounts import AmountTrainer
from tritrain.workflow.trainers.base import Trainer
from tritrain.workflow.trainers.classes import ClassTrainer
from tritrain.workflow.trainers.tags import TagTrainer

TRAINERS: dict[str, type[Trainer]] = {
    "classes": ClassTrainer,
    "tags": TagTrainer,
    "amounts": AmountTrainer,
}
