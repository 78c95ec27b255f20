"""A method, some rows and their tags."""

from dataclasses import dataclass, field

import numpy as np

from tritrain.learners.threads import cached_property
from tritrain.methods.core.task import Result
from tritrain.methods.tags.learning import learn_tags
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit


@dataclass(frozen=True, eq=False)
class TagFit(Fit):
    """`classes` are the tags, and `codes` are places in `sets`, whose rows say which a row has."""

    sets: np.ndarray = field(kw_only=True)

    @cached_property
    def result(self) -> Result:
        return learn_tags(self.method, self.rows, self.labeled, self.has, self.classes)

    @property
    def labeled(self) -> np.ndarray:
        return np.flatnonzero(self.codes != UNLABELED)

    @property
    def has(self) -> np.ndarray:
        """The tags of the labeled rows."""
        return self.sets[self.codes[self.labeled]]

    @property
    def can_learn(self) -> bool:
        """Any labels give some answer, if only each tag's share."""
        return len(self.classes) > 0

    @property
    def is_informed(self) -> bool:
        """Whether two labeled rows differ, or else the tags' names say something."""
        return len(np.unique(self.codes[self.labeled])) > 1 or (
            len(self.classes) > 1 and self.method.learns_from_names(self.rows, self.classes)
        )
