"""The user's overrides of what is decided about columns and labels."""

import os
from dataclasses import dataclass

from tritrain.errors import InputError
from tritrain.tables.cells import spell

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
TASKS = ("classes", "tags", "amounts")

_LISTS = ("ignore", "use", "categorical", "text", "number", "date", "missing")
_CHOICES = {
    "task": TASKS,
    "decimal": DECIMAL_MARKS,
    "date_order": DATE_ORDERS,
    "label_case": ("merge", "keep"),
}


@dataclass(frozen=True)
class ColumnOptions:
    """Each field is the command's option of the same name. Columns go by name or number."""

    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    unlabeled: str | None = None
    label_case: str | None = None
    encoder: str = "auto"
    task: str | None = None

    def __post_init__(self) -> None:
        for field in _LISTS:  # From Python, a number is as welcome as text, and one as a list.
            given = getattr(self, field)
            is_one = isinstance(given, str | int | float)
            object.__setattr__(self, field, tuple(map(spell, [given] if is_one else given)))
        if not isinstance(self.encoder, str | os.PathLike):
            raise InputError(
                f"--encoder takes auto, words, a model's name or a folder, not {self.encoder!r}."
            )
        object.__setattr__(self, "encoder", os.fspath(self.encoder))
        if self.unlabeled is not None:
            object.__setattr__(self, "unlabeled", spell(self.unlabeled))
        for field, choices in _CHOICES.items():
            given = getattr(self, field)
            if given is not None and given not in choices:
                allowed = " or ".join(map(repr, choices))
                raise InputError(f"--{field.replace('_', '-')} takes {allowed}, not {given!r}.")
