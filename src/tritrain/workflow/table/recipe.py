"""The options that decide what is learned from a table."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.methods.amounts.method import RegressionMethod
from tritrain.methods.core.method import ClassificationMethod
from tritrain.methods.registry import METHODS, REGRESSORS, plain_method
from tritrain.tables import ReadOptions

_SET_ELSEWHERE = {
    "unlabeled": "--unlabeled",
    "categorical_features": "--categorical",
    "encoder": "--encoder",
}


@dataclass(frozen=True)
class Recipe:
    columns: ColumnOptions
    method: str
    settings: Mapping[str, Any]
    seed: int
    group: str | None

    def __post_init__(self) -> None:
        for name in self.settings.keys() & _SET_ELSEWHERE.keys():
            raise InputError(
                f"For a table, {name} is not set that way. Use {_SET_ELSEWHERE[name]}."
            )
        self._check_method()

    def make_method(self) -> ClassificationMethod:
        if self.method in REGRESSORS and self.method not in METHODS:
            raise InputError(
                f"The method {self.method!r} learns amounts, and the target was not read as "
                "amounts. Pass --task amounts, or choose another method."
            )
        return plain_method(self.method, self.settings, self.seed)

    def make_regressor(self) -> RegressionMethod:
        if self.method in METHODS and self.method not in REGRESSORS:
            raise InputError(
                f"The method {self.method!r} learns classes, and the target holds amounts. Choose "
                f"from {', '.join(REGRESSORS)}, or pass --task classes."
            )
        return plain_method(self.method, self.settings, self.seed, REGRESSORS)

    def _check_method(self) -> None:
        """Before any reading. Without a task, it must suit classes or amounts."""
        task = self.columns.task
        if not task and self.method in REGRESSORS and (self.settings or self.method not in METHODS):
            try:
                return self.make_regressor().check_parameters()
            except InputError:
                if self.method not in METHODS:
                    raise
        return (
            self.make_regressor() if task == "amounts" else self.make_method()
        ).check_parameters()


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, ColumnOptions]:
    """Sort keyword arguments into those about the file and those about its columns."""
    about_file = {field.name for field in fields(ReadOptions)}
    known = about_file | {field.name for field in fields(ColumnOptions)}
    for name in options.keys() - known:
        raise TypeError(f"There is no option {name!r}.")
    return (
        ReadOptions(**{name: value for name, value in options.items() if name in about_file}),
        ColumnOptions(**{name: value for name, value in options.items() if name not in about_file}),
    )
