"""Any method, as a learner of tags."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.methods.core.method import ClassificationMethod
from tritrain.methods.core.reencoded import Reencoded
from tritrain.methods.core.task import Member, Result
from tritrain.methods.tags.task import TagTask
from tritrain.methods.tags.trio import learn_together
from tritrain.methods.trio.method import Trio
from tritrain.targets import UNLABELED


@dataclass(frozen=True, eq=False)
class EachTag:
    """A classifier for each tag. One that all labeled rows have, or none, has only its share."""

    members: tuple[Member | None, ...]
    shares: np.ndarray

    def probabilities(self, rows: Rows) -> np.ndarray:
        probabilities = np.tile(self.shares, (len(rows), 1))
        for tag, member in enumerate(self.members):
            if member is not None:
                probabilities[:, tag] = member.probabilities(rows)[:, 1]
        return probabilities


def learn_tags(
    method: ClassificationMethod,
    rows: Rows,
    labeled: np.ndarray,
    has: np.ndarray,
    names: tuple[object, ...],
) -> Result:
    """`has` says which tags each of the `labeled` rows has. The model gives each tag's chance."""
    if not isinstance(method, Trio):
        return _learn_each(method, rows, labeled, has)

    def learn(rows: Rows, rng: np.random.Generator) -> Result:
        order = rng.permutation(len(labeled))
        task = TagTask(rows, labeled[order], has[order], names, rng)
        model = learn_together(task, method.max_iter > 0)
        return Result(model, min(method.max_iter, 1), "max_iter")

    return method._run(rows, learn)


def _learn_each(
    method: ClassificationMethod, rows: Rows, labeled: np.ndarray, has: np.ndarray
) -> Result:
    members: list[Member | None] = []
    reencoded, n_iter = None, 0
    for column in has.T:
        if column.all() or not column.any():
            members.append(None)
            continue
        codes = np.full(len(rows), UNLABELED)
        codes[labeled] = column
        result = method.learn(rows, codes, 2)
        n_iter, member = max(n_iter, result.n_iter), result.model
        if isinstance(member, Reencoded):  # All tags share the encoding, so rows get it once.
            reencoded, member = member, member.member
        members.append(member)
    model = EachTag(tuple(members), (has.sum(axis=0) + 0.1) / (len(has) + 0.2))
    return Result(replace(reencoded, member=model) if reencoded else model, n_iter, "max_iter")
