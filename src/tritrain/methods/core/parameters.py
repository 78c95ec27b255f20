"""What each parameter of an estimator may be."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from tritrain.errors import InputError


@dataclass(frozen=True)
class Allowed:
    description: str
    test: Callable[[Any], bool]

    def check(self, name: str, value: Any) -> None:
        if not self.test(value):
            raise InputError(f"{name} must be {self.description}, not {value!r}.")


def whole_number(least: int) -> Allowed:
    return Allowed(
        f"a whole number of at least {least}", lambda v: isinstance(v, Integral) and int(v) >= least
    )


def one_of(*choices: str) -> Allowed:
    return Allowed(" or ".join(map(repr, choices)), lambda v: isinstance(v, str) and v in choices)


def optional(allowed: Allowed) -> Allowed:
    return Allowed(f"None or {allowed.description}", lambda v: v is None or allowed.test(v))


SWITCH = Allowed("True or False", lambda v: isinstance(v, bool | np.bool_))
POSITIVE = Allowed("a number above 0", lambda v: isinstance(v, Real) and 0 < float(v) < np.inf)
FRACTION = Allowed("a number from 0 to 1", lambda v: isinstance(v, Real) and 0 <= float(v) <= 1)
ENCODER = Allowed(
    '"words", "auto", a model\'s name or a folder', lambda v: isinstance(v, str | os.PathLike)
)
JOBS = optional(
    Allowed("a whole number other than 0", lambda v: isinstance(v, Integral) and v != 0)
)
SEED = Allowed(
    "None, a whole number of at least 0, or a NumPy generator",
    lambda v: (
        isinstance(v, np.random.Generator | np.random.RandomState | None) or whole_number(0).test(v)
    ),
)
