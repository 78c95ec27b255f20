"""Finding the tags of a target column."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns.options import ColumnOptions
from tritrain.errors import InputError
from tritrain.tables.cells import spell
from tritrain.targets import UNLABELED
from tritrain.targets.base import Labels
from tritrain.targets.classes import has_label, read_classes
from tritrain.targets.marks import PLACEHOLDER_SHARE
from tritrain.targets.tags import splitting
from tritrain.targets.tags.notation import TagNotation
from tritrain.targets.tags.separators import are_combinations, split_all
from tritrain.targets.tags.target import Tags, distinct_sets, labeled_texts, says_something

_JUDGED_LABELS = 2_000


@dataclass(frozen=True, eq=False)
class TagLabels(Labels):
    """`sets[codes]` says which tags a labeled row has."""

    target: Tags
    codes: np.ndarray
    sets: np.ndarray

    @property
    def is_labeled(self) -> np.ndarray:
        return self.codes != UNLABELED

    def spelled(self) -> pd.Categorical:
        texts = [self.target.join(self.target.having(has)) for has in self.sets]
        return pd.Categorical.from_codes(self.codes, pd.Index(texts, dtype=object))


def like_tags(cells: pd.Series, options: ColumnOptions, named: Sequence[Any] = ()) -> str | None:
    """If the labels seem to hold several tags each, one that shows it. A `named` class does not."""
    if cells.dtype.kind in "fiubmM":
        return None
    classes = set(map(splitting.key, named))
    texts = labeled_texts(cells, options.unlabeled)[1][:_JUDGED_LABELS]
    texts = [text for text in texts if splitting.key(text) not in classes]
    several = {text: tags for text in texts if len(tags := splitting.loose_key(text)) > 1}
    joins_named = any(tags <= classes for tags in several.values())
    if joins_named or (several and splitting.holds_lists(cells)) or are_combinations(texts):
        return next(iter(several), texts[0])
    return None


def read_tags(
    cells: pd.Series,
    options: ColumnOptions,
    *,
    row_numbers: Sequence[int] | np.ndarray | None = None,
    n_rows: int | None = None,
    named: Sequence[Any] = (),
) -> TagLabels:
    """Each tag is spelled, checked and ordered as a class would be. See `read_labels`."""
    n_rows, (codes, texts) = n_rows or len(cells), labeled_texts(cells, options.unlabeled)
    labeled = np.flatnonzero(codes != UNLABELED)
    counts = dict(zip(texts, np.bincount(codes[labeled]).tolist(), strict=True))
    named = [tag for tag in named if not splitting.means_no_tag(tag)]
    found = split_all(counts, named)
    by_text = list(found.values())
    # One entry for each tag of each row.
    owners = np.repeat(labeled, np.array(list(map(len, by_text)), int)[codes[labeled]])
    typed = pd.Series(
        [t for code in codes[labeled] for t in by_text[code]], None, object, cells.name
    )
    classes = read_classes(
        typed,
        replace(options, task="tags"),
        row_numbers=owners + 1 if row_numbers is None else np.asarray(row_numbers)[owners],
        n_rows=len(typed) + n_rows - len(labeled),
        named=named,
    )
    is_tag, is_known = has_label(typed, options), classes.codes >= 0
    has = np.zeros((len(texts), len(classes.target.classes)), bool)
    has[codes[owners[is_known]], classes.codes[is_known]] = True
    is_label = says_something(texts, by_text, codes[owners[is_tag]])
    is_label[codes[owners[is_tag & ~is_known]]] = False  # A slip leaves its row's tags in doubt.
    sets, places = distinct_sets(has[is_label])
    code_of = np.full(len(texts) + 1, UNLABELED)
    code_of[np.flatnonzero(is_label)] = places
    if options.unlabeled is None:
        _require_meant(cells, np.append(is_label & ~has.any(axis=1), False)[codes], n_rows)
    notation = TagNotation.of(found, counts, splitting.holds_lists(cells))
    target = Tags(str(cells.name), classes.target.classes, options.unlabeled, notation)
    return TagLabels(target, classes.notes, code_of[codes], sets)


def _require_meant(cells: pd.Series, has_no_tag: np.ndarray, n_rows: int) -> None:
    """An export often fills the rows that nobody has looked at with an empty list."""
    if has_no_tag.sum() >= PLACEHOLDER_SHARE * n_rows > 0:
        typed = shlex.quote(spell(cells[has_no_tag].tolist()[0]))
        raise InputError(
            f"The target {str(cells.name)!r} is {typed} in {has_no_tag.sum():,} of {n_rows:,} "
            f'rows. Pass --unlabeled {typed} if that marks the unlabeled rows, or --unlabeled "" '
            "if those rows are labeled and have no tag."
        )
