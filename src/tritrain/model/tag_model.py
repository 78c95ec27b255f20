"""A table's model whose answer is any number of tags."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tritrain.features.rows import Rows
from tritrain.model.table_model import TableModel
from tritrain.targets.base import Score
from tritrain.targets.tags.calibration import TagCalibration
from tritrain.targets.tags.notation import TagNotation
from tritrain.targets.tags.target import Tags, TagScores
from tritrain.trust.estimates.accuracy import exact_interval
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.support import place


@dataclass(frozen=True, eq=False, repr=False)
class TagModel(TableModel):
    """The `TableModel` of a target of tags.

    Attributes
    ----------
    tags : tuple
        The tags, as they were typed, in the order of `predict_proba`'s columns.
    outlook : Outlook
        Where the labels vouch for an answer, and the accuracy and doubts that `label` found.
    """

    tags: tuple[Any, ...]
    notation: TagNotation
    calibration: TagCalibration
    outlook: Outlook

    def predict_proba(self, frame: Any) -> np.ndarray:
        """Each row's calibrated chance of having each tag."""
        return TagScores.of(self.scores(frame)).chances

    def predict(self, frame: Any) -> np.ndarray:
        """Each row's tags: a list if the labels were lists, and otherwise joined as those were."""
        target, chosen = self.as_target(), TagScores.of(self.scores(frame)).chosen
        answers = map(target.having, chosen)
        are_lists = self.notation.form == "lists"
        return np.fromiter(answers if are_lists else map(target.join, answers), object, len(chosen))

    def as_target(self) -> Tags:
        return Tags(self.target, self.tags, self.unlabeled, self.notation)

    def doubts(self, census: Census) -> list[str]:
        return self.outlook.notes(census)

    def appraise(self, score: Score, census: Census) -> dict[str, Any]:
        expected, names = self.outlook.expected_accuracy(census), self.as_target().names
        unknown = f"Tags that the model never saw count as missed: {score.unknown:,}."
        both, said, given = np.broadcast_to(score.tag_counts, (3, len(names))).tolist()
        n_mentions = sum(said) + sum(given) + score.unknown
        return {
            "predicted": dict(zip(names, score.predicted.tolist(), strict=True)),
            "accuracy": vars(exact_interval(score.right, score.labeled)) if score.labeled else None,
            "f1": 2 * sum(both) / n_mentions if n_mentions else None,
            "per_class": {
                name: {"labels": n, "precision": _share(hits, m), "recall": _share(hits, n)}
                for name, hits, m, n in zip(names, both, said, given, strict=True)
            },
            "expected_accuracy": expected and vars(expected),
            "unlike": census.unlike,
            "notes": [unknown] * bool(score.unknown) + self.doubts(census),
        }

    def fits_together(self, scores: np.ndarray) -> bool:
        return bool(self.tags) and bool(np.all((scores >= 0) & (scores <= 1)))

    @property
    def width(self) -> int:
        return len(self.tags) + 2

    def _score(self, rows: Rows) -> tuple[np.ndarray, Census]:
        placed = place(rows, self.outlook.support)
        scores = self.calibration.apply(self.fitted.model.probabilities(rows), placed.vouched)
        found = TagScores.of(scores)
        census = Census.of(found.chances, placed, found.confidence)
        return scores, self.outlook.with_total(census, rows)

    def __repr__(self) -> str:
        return f"TableModel(target={self.target!r}, method={self.fitted.method!r})"


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
