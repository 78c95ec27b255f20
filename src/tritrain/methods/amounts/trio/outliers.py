"""Labels so far from the others that they may be slips of the keyboard."""

import numpy as np

_FENCE = 2.5  # In distances from the middle to the outer tenth.
_MOST_SKEW = 3.5
_EXPLAINED = 0.6  # Of the way from the middle to the fence.
_HALF_KEPT_AT = 300  # In labels. Among many, one at the fence does little harm.


def fenced(amounts: np.ndarray) -> np.ndarray:
    """The amounts, kept within fences that lie farther out on the side of a long tail."""
    distinct = np.unique(amounts)  # So that many zeros do not make every other amount extreme.
    if len(distinct) < 4:
        return amounts
    ends = np.array([_without_ends(each) for each in (distinct, np.sort(amounts))])
    low, high = ends.min(), ends.max()
    middle = np.median(distinct[(low <= distinct) & (distinct <= high)])
    sides = np.array([middle - low, high - middle])
    reach = _FENCE * np.maximum(sides, sides.mean()) * (sides / sides[::-1]).clip(1, _MOST_SKEW)
    return amounts.clip(low - reach[0], high + reach[1])


def settled(amounts: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """An extreme is kept if a member that did not see it still expects one. Others are moved in.

    `held_out` has each member's answers, from a fit on the fenced amounts.
    """
    inside, middle = fenced(amounts), np.median(amounts)
    far, answers = np.flatnonzero(inside != amounts), np.median(held_out, axis=0)
    expected = ((held_out[:, far] - middle) / (inside[far] - middle)).max(axis=0)
    kept = len(amounts) / (len(amounts) + _HALF_KEPT_AT)
    moved = kept * inside[far] + (1 - kept) * answers[far]
    inside[far] = np.where(expected > _EXPLAINED, amounts[far], moved)
    return inside


def _without_ends(ordered: np.ndarray) -> tuple[float, float]:
    """The range without the lowest and the highest tenth, and at least one of each."""
    tenth = max((len(ordered) + 2) // 10, 1)
    return ordered[tenth], ordered[-1 - tenth]
