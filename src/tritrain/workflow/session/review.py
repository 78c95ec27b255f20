"""Looking through all rows: which of them a search finds, and in what order."""

from dataclasses import dataclass

import numpy as np

from tritrain.errors import InputError
from tritrain.workflow.session.grid import Grid
from tritrain.workflow.session.learning import Findings
from tritrain.workflow.session.saving.book import LabelBook
from tritrain.workflow.session.saving.forms import Shown


@dataclass(frozen=True)
class Search:
    text: str = ""
    column: str | None = None  # The only one to search in.
    label: str | None = None  # A class or tag: given, or else the model's.
    show: str = "all"  # Or "labeled", "unlabeled", "skipped" or "suspect".
    least_confidence: float = 0.0
    most_confidence: float = 1.0
    sort: str | int = "row"  # Or "label", "confidence", "latest", or a column's place.
    descending: bool = False

    def run(self, grid: Grid, book: LabelBook, findings: Findings | None) -> np.ndarray:
        """The places of the rows found, in order."""
        if self.column is not None and self.column not in grid.columns:
            raise InputError(f"There is no column {self.column!r}.")
        has_guess = open_guesses(book, findings)
        confidence = np.where(has_guess, findings.guesses.sureness if findings else 0, np.nan)
        is_kept = self._shown(book, findings)
        if self.label is not None:
            guessed = has_guess & findings.guesses.having(self.label) if findings else False
            is_kept &= book.having(self.label) | guessed
        if self.least_confidence > 0:
            is_kept &= confidence >= self.least_confidence
        if self.most_confidence < 1:
            is_kept &= confidence < self.most_confidence
        places = grid.search(self.text, self.column)
        places = places[is_kept[places]]
        if isinstance(self.sort, int):
            key = grid.sort_key(grid.columns[self.sort % len(grid.columns)])
        elif self.sort == "label":
            key = _label_ranks(book, findings)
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


def open_guesses(book: LabelBook, findings: Findings | None) -> np.ndarray:
    """The rows that have no label, and a guess to show."""
    if findings is None:
        return np.zeros(len(book.codes), bool)
    return (book.codes < 0) & findings.guesses.among(book.counts)


def open_suspects(book: LabelBook, findings: Findings | None) -> dict[int, Shown]:
    """The likelier label of each row whose own looks wrong, and has not been looked at since."""
    return {
        place: likelier
        for place, (given, likelier) in (findings.suspects if findings else {}).items()
        if book.label_of(place) == (given or book.own_label(place)) and place not in book.confirmed
    }


def _label_ranks(book: LabelBook, findings: Findings | None) -> np.ndarray:
    """Of each row's label or else its guess, by the alphabet or by amount. NaN for neither."""
    keys, codes = book.form.sort_keys(book.labels), book.codes
    if findings:
        more, guessed = findings.guesses.sort_keys()
        codes = np.where(open_guesses(book, findings) & (guessed >= 0), guessed + len(keys), codes)
        keys = np.concatenate([keys, more])
    return np.append(np.unique(keys, return_inverse=True)[1], np.nan)[codes]
