"""What marks a row as unlabeled, for a table's cells and an estimator's `y` alike."""

from collections.abc import Mapping

from tritrain.columns.spellings import tidy


def doubtful_mark(counts: Mapping[str, int], n_blank: int) -> str | None:
    """The label that may stand for "no label yet", given how often each occurs.

    Where blank cells outnumber it, they are the mark, and it is a class.
    """
    n_minus_one = sum(count for label, count in counts.items() if tidy(label) == "-1")
    return "-1" if n_minus_one and n_minus_one >= n_blank else None
