"""A method and its parameters. This needs no scikit-learn, whose import takes a second."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from tritrain.features.frame import FrameEncoder
from tritrain.features.rows import Rows
from tritrain.features.views import with_meaning_in_matrix
from tritrain.methods.core.parameters import ENCODER, JOBS, SEED, Allowed, whole_number
from tritrain.methods.core.reencoded import Reencoded
from tritrain.methods.core.task import Result, Task

_SHARED_PARAMETERS = {
    "encoder": ENCODER,
    "max_iter": whole_number(0),
    "n_jobs": JOBS,
    "random_state": SEED,
}


@dataclass(eq=False, repr=False, kw_only=True)
class Method:
    """What methods share, whatever they predict. The fields are the estimator's parameters."""

    _allowed: ClassVar[dict[str, Allowed]] = {}  # A subclass's own parameters.
    _reads_views: ClassVar[bool] = False  # Whether it reads the meaning of text by itself.
    takes_pseudo_labels: ClassVar[bool] = True

    max_iter: int = 1
    categorical_features: Any = None
    encoder: Any = "words"
    n_jobs: int | None = None
    random_state: Any = None

    def parameters(self) -> dict[str, Any]:
        """Each parameter's value, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def most_at_once(self) -> int | None:
        """How many fits may run side by side. A user's member or generator is not to be shared."""
        is_seeded = isinstance(self.random_state, int | np.integer)
        return None if is_seeded and getattr(self, "estimator", None) is None else 1

    def check_parameters(self) -> None:
        """Raise `InputError` for a parameter that is out of range, as `fit` would."""
        for name, allowed in {**_SHARED_PARAMETERS, **self._allowed}.items():
            allowed.check(name, getattr(self, name))

    def _run(self, rows: Rows, learn: Callable[[Rows, np.random.Generator], Result]) -> Result:
        """Give `learn` the rows as this method reads them, and a generator from its seed."""
        self.check_parameters()
        seed = self.random_state
        if not isinstance(seed, int | np.integer | np.random.Generator):
            seed = (np.random if seed is None else seed).randint(2**31)
        with np.errstate(under="ignore"):
            read = rows if self._reads_views else with_meaning_in_matrix(rows)
            result = learn(read, np.random.default_rng(seed))
        if read is not rows and isinstance(read.encoder, FrameEncoder):
            return replace(result, model=Reencoded(read.encoder, result.model))
        return result


@dataclass(eq=False, repr=False, kw_only=True)
class ClassificationMethod(Method, ABC):
    """A method that learns classes."""

    unlabeled: Any = "auto"

    @abstractmethod
    def _learn(self, task: Task) -> Result:
        """The method itself."""

    def learn(
        self, rows: Rows, codes: np.ndarray, n_classes: int, names: np.ndarray | None = None
    ) -> Result:
        """Run the method on encoded rows and leave it as it is, for repeated fits.

        `names` are the user's labels for the codes.
        """

        def learn(read: Rows, rng: np.random.Generator) -> Result:
            task = Task(read, codes, n_classes, rng, self.n_jobs, names)
            result = self._learn(task)
            return result if len(task.unlabeled) else replace(result, termination="all_labeled")

        return self._run(rows, learn)

    def learns_from_names(self, rows: Rows, names: Sequence[object] | None = None) -> bool:
        """Whether `learn` can do with the name of a class that has no labeled row."""
        return False
