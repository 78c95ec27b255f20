"""A target of classes: finding them in a column of cells, and matching later cells to them."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tritrain.columns.options import ColumnOptions
from tritrain.columns.spellings import Groups, group_spellings, match_spellings, tidy
from tritrain.errors import InputError
from tritrain.limits import CLASSES
from tritrain.tables.cells import MISSING_MARKS, Cells, is_number, spell
from tritrain.tables.names import (
    confidence_column,
    name_key,
    predicted_column,
    probability_column,
    quoted,
)
from tritrain.targets import UNKNOWN, UNLABELED
from tritrain.targets.base import AnswerOptions, Answers, Labels, Score, Target, name_of
from tritrain.targets.corrections import shown_confidence, shown_probabilities, signed
from tritrain.targets.marks import BLANKS, doubtful_mark, find_slips

Label = str | int | float | bool | bytes

_MARKS = (*BLANKS, "unlabeled")
MANY_CLASSES = 20


@dataclass(frozen=True)
class Classes(Target):
    """The target's name, its labels as they were typed, and any extra mark of an unlabeled row."""

    task = "classes"

    name: str
    classes: tuple[Label, ...]
    unlabeled: str | None = None

    @property
    def names(self) -> list[str]:
        return list(map(name_of, self.classes))

    @property
    def choices(self) -> tuple[Label, ...]:
        return self.classes

    def codes(self, cells: pd.Series) -> np.ndarray:
        """Each row's place among the classes, or else `UNLABELED` or `UNKNOWN`."""
        column = Cells(cells)
        places = match_spellings(column, [spell(label) for label in self.classes])
        places[places < 0] = UNKNOWN
        places[unlabeled_spellings(column, self.unlabeled)] = UNLABELED
        return places[column.distinct[0]]

    def answer(
        self,
        stem: str,
        scores: np.ndarray,
        given: pd.Series | None,
        untested: np.ndarray | None,
        options: AnswerOptions,
    ) -> Answers:
        """A given label has no confidence, or 1 if it is untested."""
        codes = np.full(len(scores), UNLABELED) if given is None else self.codes(given)
        best, is_kept = scores.argmax(axis=1), (codes >= 0) & (untested is not None)
        confidence = np.where(is_kept, np.nan, shown_confidence(scores[np.arange(len(best)), best]))
        filled = np.where(confidence >= options.min_confidence, best, UNLABELED)
        confidence = signed(confidence, list(map(spell, self.classes)), filled)
        if untested is not None:
            confidence[is_kept & untested] = 1
        classes = pd.array(list(self.classes), object if bytes in map(type, self.classes) else None)
        labels = classes.take(np.where(is_kept, codes, filled), allow_fill=True)
        columns = {predicted_column(stem): labels, confidence_column(stem): confidence}
        if options.probabilities:
            shown = np.where(is_kept[:, None], np.nan, shown_probabilities(scores))
            shown[~is_kept, best[~is_kept]] = confidence[~is_kept]
            names = [probability_column(stem, label) for label in self.names]
            columns.update(zip(names, shown.T, strict=True))
        score = Score(
            filled=int(np.sum(filled >= 0)),
            predicted=np.bincount(filled[filled >= 0], minlength=len(self.classes)),
            labeled=int(np.sum(codes != UNLABELED)),
            right=int(np.sum(codes == best)),
            unknown=int(np.sum(codes == UNKNOWN)),
        )
        return Answers(columns, score)

    def answer_of(self, scores: np.ndarray) -> tuple[Label, float]:
        return self.classes[scores.argmax()], float(scores.max())

    def backing(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return others[:, own.argmax()]


@dataclass(frozen=True, eq=False)
class ClassLabels(Labels):
    target: Classes
    codes: np.ndarray

    @property
    def is_labeled(self) -> np.ndarray:
        return self.codes != UNLABELED

    def spelled(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(self.target.names, dtype=object))


def read_classes(
    cells: pd.Series,
    options: ColumnOptions,
    *,
    minus_one_is_class: bool = False,
    row_numbers: Sequence[int] | np.ndarray | None = None,
    n_rows: int | None = None,
    named: Sequence[Label] = (),
) -> ClassLabels:
    """Find the classes of a target column, which may have none yet. See `read_labels`."""
    n_cells, n_rows = len(cells), (n_rows or len(cells)) + len(named)
    if named:
        cells = pd.concat([cells.astype(object), pd.Series(named, dtype=object, name=cells.name)])
    column = Cells(cells)
    subject = "The target" if cells.name is None else f"The target {str(cells.name)!r}"
    is_mark = unlabeled_spellings(column, options.unlabeled)
    noun = "tag" if options.task == "tags" else "class"
    groups = group_spellings(column, ~is_mark, options.label_case)
    is_categorical = name_key(cells.name) in map(name_key, options.categorical)
    if not (named or is_categorical or options.task):
        _require_classes(groups, subject, str(cells.name), n_rows)
    CLASSES.check(len(groups.names), subject)
    if minus_one_is_class:
        named = [*named, "-1"]
    if options.unlabeled is None:
        _require_clear_mark(groups, n_rows, subject, named)
    if groups.doubtful:
        forms = groups.doubtful[0]
        rows = [_first_row(column, form, row_numbers) for form in forms]
        raise InputError(
            f"{subject} has the labels {quoted(forms)} (rows {', '.join(rows[:12])}), which "
            f"differ only in case. Pass --label-case merge if they are one {noun}, or "
            "--label-case keep if they are not."
        )
    slips = find_slips(dict(zip(groups.names, groups.counts, strict=True)))
    slips = {slip: usual for slip, usual in slips.items() if not _is_named(slip, named)}
    if sum(groups.counts) == n_rows:  # With nothing to fill in, no slip can spread.
        slips = {}
    notes = _notes(groups, options, noun) + [
        f"The label {slip!r} (row {_first_row(column, tidy(slip), row_numbers)}) looks like a "
        f"slip for {usual!r}, so it was not learned from. Correct it or, if it is a {noun}, "
        "name it in --classes."
        for slip, usual in slips.items()
    ]
    kept = [i for i, name in enumerate(groups.names) if name not in slips]
    order = sorted(kept, key=lambda i: _sort_key(groups.names[i]))
    code_of = np.full(len(is_mark), UNLABELED)
    for code, i in enumerate(order):
        code_of[groups.members[i]] = code
    codes = code_of[column.distinct[0]]
    classes = _as_stored(column, codes) or tuple(groups.names[i] for i in order)
    return ClassLabels(Classes(str(cells.name), classes, options.unlabeled), notes, codes[:n_cells])


def has_label(cells: pd.Series, options: ColumnOptions) -> np.ndarray:
    column = Cells(cells)
    return ~unlabeled_spellings(column, options.unlabeled)[column.distinct[0]]


def unlabeled_spellings(column: Cells, marker: str | None) -> np.ndarray:
    marker = tidy(marker or "")
    is_mark = column.is_mark(column.distinct[1], frozenset(_MARKS))
    if marker:
        # Case tells short labels apart, so --unlabeled u leaves a class U alone.
        fold = str.casefold if len(marker) >= 3 else str
        is_mark |= np.array([fold(tidy(text)) == fold(marker) for text in column.spellings], bool)
    return is_mark


def _is_named(label: str, named: Sequence[Label]) -> bool:
    return tidy(label).casefold() in [tidy(spell(each)).casefold() for each in named]


def _require_clear_mark(groups: Groups, n_rows: int, subject: str, named: Sequence[Label]) -> None:
    counts = dict(zip(groups.names, groups.counts, strict=True))
    mark = doubtful_mark(counts, n_rows - sum(groups.counts))
    if mark and not _is_named(mark, named):
        typed = shlex.quote(tidy(mark))
        raise InputError(
            f"{subject} is {typed} in {counts[mark]:,} of {n_rows:,} rows. Pass --unlabeled "
            f'{typed} if that marks the unlabeled rows, or --unlabeled "" if {typed} is a class.'
        )


def _require_classes(groups: Groups, subject: str, name: str, n_rows: int) -> None:
    """Stop at a target whose values are too seldom repeated to be classes."""
    n_values, n_labeled = len(groups.names), sum(groups.counts)
    # Among many classes the first few labels are all different too, but they fill few rows.
    is_start = n_labeled < min(n_rows / 2, 100) and sum(map(len, groups.names)) < 40 * n_values
    if n_values > MANY_CLASSES and n_values >= 0.9 * n_labeled and not is_start:
        raise InputError(
            f"{subject} looks like an id or free text, not like classes: it has {n_values:,} "
            f"different values in {n_labeled:,} labeled rows, such as {quoted(groups.names[:3])}. "
            f"Choose another --target, or pass --categorical {name!r} if these are classes."
        )


def _first_row(column: Cells, form: str, row_numbers: Sequence[int] | np.ndarray | None) -> str:
    has_form = np.array([tidy(text) == form for text in column.spellings])
    place = int(has_form[column.distinct[0]].argmax())
    if row_numbers is not None and place >= len(row_numbers):
        return "--classes"
    return str(place + 1 if row_numbers is None else row_numbers[place])


def _sort_key(label: str) -> tuple[float, str, str]:
    is_numeric = re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", label)
    return float(label) if is_numeric else np.inf, label.casefold(), label


def _as_stored(column: Cells, codes: np.ndarray) -> tuple[Label, ...] | None:
    """The classes as numbers, booleans or bytes, if that is how the column stores every one."""
    found, first_rows = np.unique(codes, return_index=True)
    stored = [column.column.iloc[row] for row in first_rows[found >= 0]]
    if all(isinstance(label, bytes) for label in stored):
        return tuple(map(bytes, stored))
    if all(isinstance(label, bool | np.bool_) for label in stored):
        return tuple(map(bool, stored))
    if not all(is_number(label) and abs(float(spell(label))) < 2**63 for label in stored):
        return None
    if all(label == int(label) for label in stored):
        return tuple(map(int, stored))
    return tuple(float(spell(label)) for label in stored)  # As shown, even in single precision.


def _notes(groups: Groups, options: ColumnOptions, noun: str) -> list[str]:
    notes = []
    if groups.merged:
        notes.append(
            f"Spellings of a label were read as one {noun}, named by the first: "
            f"{groups.describe_merged()}. --label-case keep tells upper from lower case."
        )
    suspects = MISSING_MARKS | {"unlabelled"}
    for name, count in zip(groups.names, groups.counts, strict=True):
        if options.unlabeled is None and name.lower() in suspects:
            notes.append(
                f"The label {name!r} (in {count:,} of the rows) was read as a {noun}. If it marks "
                f"unlabeled rows, pass --unlabeled {name!r}."
            )
    return notes
