"""What the terminal, the notebook, the report and the page say of every kind of target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from tritrain.report.sentences import Summary, count

Figures = dict[str, dict[str, str]]  # A small table: by heading, each line's name and its cell.


@dataclass(frozen=True)
class Wording(ABC):
    """The summary is `label`'s, or for the methods that say so `predict`'s."""

    summary: Summary

    def result(self) -> str:
        summary = self.summary
        given = count(summary["labeled"], "given label")
        if not summary["unlabeled"]:
            return f"Every row already had a label, so a model was trained on the {given}."
        unsure = summary["unlabeled"] - summary["filled"]
        left = f", and left {unsure:,} less certain blank" if unsure else ""
        if not summary["labeled"]:
            given = f"the names of the {summary['task']} alone"
        return f"Labeled {count(summary['filled'], 'row')} from {given}{left}."

    @abstractmethod
    def trust(self) -> str:
        """How good the answers should be, in a sentence or two."""

    @abstractmethod
    def headlines(self) -> list[str]:
        """What to read first, `trust` among it."""

    def verdict(self) -> str:
        """Whether the unlabeled rows helped, if that was tested."""
        return ""

    @abstractmethod
    def figures(self) -> Figures: ...

    @abstractmethod
    def legend(self) -> list[str]:
        """The names that color the map, the most important first."""

    @abstractmethod
    def expected(self) -> str:
        """How good `predict`'s answers should be, if the model knows."""

    @abstractmethod
    def measured(self) -> str:
        """How good `predict`'s answers are on the rows that have a label, if any has."""

    @abstractmethod
    def predicted(self) -> Figures:
        """`predict`'s small table."""
