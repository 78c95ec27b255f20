"""The rows that tritrain drew at random, found again wherever their labels were typed.

`suggest` takes its random rows from the head of one seeded order of the table. A labeled run at
that head is a random sample however it came about, so no file has to remember it.
"""

import numpy as np

CHECK_EVERY = 5  # One row in so many of a batch from `suggest` is drawn at random.

_SKIPPED = 0.1  # Of the drawn rows, which whoever labels may pass over.
_SURPRISE = np.log(1000)


def drawn_run(
    order: np.ndarray, is_labeled: np.ndarray, untested: np.ndarray | None = None
) -> tuple[np.ndarray, bool]:
    """The head of the order that is nearly all labeled, and whether chance cannot explain that."""
    if untested is not None:  # A search may have labeled the head too, and is no random sample.
        order = order[~np.isin(order, untested)]
    share = is_labeled[order].mean() if len(order) else 0.0
    usual = min(max(share, 1e-9), 1 - 2 * _SKIPPED)
    steps = np.where(
        is_labeled[order], np.log((1 - _SKIPPED) / usual), np.log(_SKIPPED / (1 - usual))
    )
    evidence = np.append(0, np.cumsum(steps))
    return order[: evidence.argmax()], bool(evidence.max() > _SURPRISE and share < 0.5)
