"""Labels so far from the others that they may be slips of the keyboard."""

import numpy as np

_FENCE = 2.5  # In distances from the middle to the outer tenth.
_MOST_SKEW = 3.5
_EXPLAINED = 0.6  # Of the way from the middle to the fence.
_STANDS_OUT = 2.5  # Times as far out as any other labeled row.
_MOST_MATCHED = 3.5  # Times as far out as the fence.
_LEAST_REACH = 0.5  # In deviations.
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


def settled(amounts: np.ndarray, held_out: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The amounts, with each extreme moved in unless its row explains it.

    It does if a member that did not see the label still expects an extreme, or if the row is as
    extreme in some column. `held_out` has each member's answers, from a fit on the fenced amounts,
    and `cells` are the rows' standardized numbers.
    """
    inside, middle = fenced(amounts), np.median(amounts)
    is_far, answers = inside != amounts, np.median(held_out, axis=0)
    fence, sizes = inside[is_far] - middle, np.abs(cells - np.median(cells, axis=0))
    is_expected = ((held_out[:, is_far] - middle) / fence).max(axis=0) > _EXPLAINED
    others = np.maximum(sizes[~is_far].max(axis=0), _LEAST_REACH)
    stands_out = (sizes[is_far] / others).max(axis=1, initial=0).clip(0, _MOST_MATCHED)
    is_matched = stands_out > np.maximum((amounts[is_far] - middle) / fence, _STANDS_OUT)
    kept = len(amounts) / (len(amounts) + _HALF_KEPT_AT)
    moved = kept * inside[is_far] + (1 - kept) * answers[is_far]
    inside[is_far] = np.where(is_expected | is_matched, amounts[is_far], moved)
    return inside


def _without_ends(ordered: np.ndarray) -> tuple[float, float]:
    """The range without the lowest and the highest tenth, and at least one of each."""
    tenth = max((len(ordered) + 2) // 10, 1)
    return ordered[tenth], ordered[-1 - tenth]
