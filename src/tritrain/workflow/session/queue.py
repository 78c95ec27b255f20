"""Which rows come next. The model's picks change with every refit, but the rhythm must not."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from tritrain.targets import UNLABELED
from tritrain.trust.sampling.drawn import CHECK_EVERY
from tritrain.workflow.session.saving.book import LabelBook

Turn = tuple[int, str]  # A row's place, and how it came up.

_LOOK_BACK = 50


def next_turns(
    book: LabelBook,
    mode: str,
    picks: Sequence[int],
    order: np.ndarray,
    held: Sequence[Turn],
    n: int,
) -> list[Turn]:
    """The `n` rows to follow those `held`, which a tab shows or has yet to save.

    To teach, every fifth is the next row of the random `order`, and the others are `picks`. To
    find a class all are picks, and to audit all are random. Skipped rows return after all others.
    """
    skipped = book.marked("skip")
    is_open = book.codes == UNLABELED
    is_open[[place for place, _ in held]] = False
    again = skipped[is_open[skipped]].tolist()
    is_open[skipped] = False

    latest = [mark.how for mark in islice(reversed(book.marks.values()), _LOOK_BACK)][::-1]
    hows = latest + [how for place, how in held if place not in book.marks]
    hows = [how for how in hows if how in ("teach", "random")]
    picked = ((place, mode) for place in picks if is_open[place])
    drawn = (
        (place, "audit" if mode == "audit" else "random")
        for place in map(int, order[is_open[order]])
        if is_open[place]
    )
    turns: list[Turn] = []
    while len(turns) < n:
        recent = hows[1 - CHECK_EVERY :]
        is_due = mode == "audit" or recent == ["teach"] * (CHECK_EVERY - 1)
        source = picked if mode == "find" else drawn if is_due else chain(picked, drawn)
        if not (turn := next(source, None)):
            break
        is_open[turn[0]] = False
        turns.append(turn)
        hows.append(turn[1])
    return turns if turns or is_open.any() else [(place, "again") for place in again[:n]]
