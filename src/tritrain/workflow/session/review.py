"""Looking through all rows: which of them a search finds, and in what order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.workflow.session.grid import Grid
from tritrain.workflow.session.learning import Findings
from tritrain.workflow.session.saving.book import LabelBook


@dataclass(frozen=True)
class Search:
    text: str = ""
    column: str | None = None  # The only one to search in.
    label: str | None = None  # Given, or else the model's.
    show: str = "all"  # Or "labeled", "unlabeled", "skipped" or "suspect".
    least_confidence: float = 0.0
    most_confidence: float = 1.0
    sort: str | int = "row"  # Or "label", "confidence", "latest", or a column's place.
    descending: bool = False

    def run(self, grid: Grid, book: LabelBook, findings: Findings | None) -> np.ndarray:
        """The places of the rows found, in order."""
        if self.column is not None and self.column not in grid.columns:
            raise InputError(f"There is no column {self.column!r}.")
        labels, confidence = current_answers(book, findings)
        is_kept = self._shown(book, findings)
        if self.label is not None:
            is_kept &= labels == self.label
        if self.least_confidence > 0:
            is_kept &= confidence >= self.least_confidence
        if self.most_confidence < 1:
            is_kept &= confidence < self.most_confidence
        places = grid.search(self.text, self.column)
        places = places[is_kept[places]]
        if isinstance(self.sort, int):
            key = grid.sort_key(grid.columns[self.sort % len(grid.columns)])
        elif self.sort == "label":
            key = np.where(labels.codes < 0, np.nan, labels.codes)
        elif self.sort == "latest":
            key = np.zeros(len(grid))
            key[list(book.marks)] = -1 - np.arange(len(book.marks))
        else:
            key = confidence if self.sort == "confidence" else np.arange(len(grid))
        return places[np.argsort(key[places] * (-1 if self.descending else 1), kind="stable")]

    def _shown(self, book: LabelBook, findings: Findings | None) -> np.ndarray:
        if self.show in ("labeled", "unlabeled"):
            return (book.codes >= 0) == (self.show == "labeled")
        is_shown = np.full(len(book.codes), self.show == "all")
        if self.show == "skipped":
            is_shown[book.marked("skip")] = True
        elif self.show == "suspect":
            is_shown[list(open_suspects(book, findings))] = True
        return is_shown


def current_answers(
    book: LabelBook, findings: Findings | None
) -> tuple[pd.Categorical, np.ndarray]:
    """Each row's label or else the model's answer, and the confidence of the latter."""
    names = pd.Index(sorted(book.counts, key=str.casefold))
    codes = np.append(names.get_indexer(book.names), -1)[book.codes]
    if findings is None:
        return pd.Categorical.from_codes(codes, names), np.full(len(codes), np.nan)
    guesses = np.append(names.get_indexer(findings.names), -1)[findings.best]
    confidence = np.where((codes < 0) & (guesses >= 0), findings.confidence, np.nan)
    return pd.Categorical.from_codes(np.where(codes < 0, guesses, codes), names), confidence


def open_suspects(book: LabelBook, findings: Findings | None) -> dict[int, str]:
    """The likelier class of each row whose label looks wrong, and has not been looked at since."""
    return {
        place: suspect["likelier"]
        for place, suspect in (findings.suspects if findings else {}).items()
        if book.label_of(place) == suspect["given"] and place not in book.confirmed
    }
