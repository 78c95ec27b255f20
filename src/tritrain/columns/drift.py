"""Whether new rows look like those that a model was trained on."""

import math
from dataclasses import dataclass, field

import numpy as np

from tritrain.columns.column import Column, Profile
from tritrain.columns.parsed import Reading
from tritrain.tables.cells import Cells, spread
from tritrain.tables.names import quoted

# The counts of a profile. The last four are the ranges that its three edges make.
_BLANK, _ODD, _LOW, _LOWER_HALF, _UPPER_HALF, _HIGH = range(6)
_SURPRISE = 12.0  # A share this surprising comes by chance less than once in e**12 times.
_YEAR = 366 * 86_400 * 10**6
_EXAMPLES = 3
_MOST_NOTES = 20


def make_profile(column: Column, reading: Reading) -> Profile:
    edges: tuple[float, ...] = ()
    if column.kind in ("number", "date"):
        known = _measured(reading)
        known = np.sort(known[spread(len(known), 2000)]).astype(float)
        if len(known):
            tail = len(known) // 50
            low, middle, high = known[[tail, len(known) // 2, -1 - tail]].tolist()
            if column.kind == "date":  # Time moves on, so only dates far away are news.
                reach = high - low + _YEAR
                low, high = low - reach, high + reach
            edges = _rounded(low, middle, high)
    counts = _count(reading, edges)
    if column.kind == "category":
        # Good and Turing: a cell counts as new if, without it, its value would not be a level.
        seen = np.bincount(reading.values + 1)[1:]
        fewest = 2 if counts[_ODD] else 1
        n_new = fewest * np.count_nonzero(seen == fewest)
        counts[[_ODD, _LOW]] += n_new, -n_new
    return Profile(edges, tuple(counts.tolist()))


def _rounded(low: float, middle: float, high: float) -> tuple[float, ...]:
    """Edges to two digits of their range, so that they give no row's value away."""
    scale = high / 2 - low / 2 or abs(high) or 1.0
    digits = 1 - math.floor(math.log10(scale))
    if abs(digits) > 290:
        return low, middle, high
    step = 10.0**-digits
    steps = math.floor(low / step), round(middle / step), math.ceil(high / step)
    return tuple(round(n * step, digits) for n in steps)


def _measured(reading: Reading) -> np.ndarray:
    values = reading.known
    return values.view(np.int64) if values.dtype.kind == "M" else values


def _count(reading: Reading, edges: tuple[float, ...]) -> np.ndarray:
    n_blank, n_odd = np.count_nonzero(reading.blank), np.count_nonzero(reading.odd)
    n_known = len(reading.blank) - n_blank - n_odd
    low = middle = high = n_known
    if len(edges) == 3:
        known = _measured(reading)
        sides = known < edges[0], known <= edges[1], known <= edges[2]
        low, middle, high = map(np.count_nonzero, sides)
    return np.array([n_blank, n_odd, low, middle - low, high - middle, n_known - high])


@dataclass(frozen=True, eq=False)
class _Tally:
    column: Column
    counts: np.ndarray
    examples: tuple[str, ...]  # Of the odd cells.
    respelled: int  # Cells of another convention than the column's, beside doubtful ones.

    def __add__(self, other: "_Tally") -> "_Tally":
        examples = tuple(dict.fromkeys(self.examples + other.examples))[:_EXAMPLES]
        respelled = self.respelled + other.respelled
        return _Tally(self.column, self.counts + other.counts, examples, respelled)


@dataclass(frozen=True, eq=False)
class Drift:
    """Counts from blocks of new rows. Start from `Drift()` and add each block's with `+`."""

    tallies: dict[str, _Tally] = field(default_factory=dict)

    @classmethod
    def of(cls, column: Column, cells: Cells, reading: Reading) -> "Drift":
        if column.profile is None or len(column.profile.counts) != _HIGH + 1:
            return cls()
        examples: tuple[str, ...] = ()
        if reading.odd.any():
            odd = cells.text.filter(reading.odd).unique()
            examples = tuple(odd[:_EXAMPLES].to_pylist())
        respelled = 0
        if reading.doubtful and column.convention:
            respelled = reading.excess(column.convention)
        counts = _count(reading, column.profile.edges)
        return cls({column.name: _Tally(column, counts, examples, respelled)})

    def __add__(self, other: "Drift") -> "Drift":
        tallies = dict(self.tallies)
        for name, tally in other.tallies.items():
            tallies[name] = tallies[name] + tally if name in tallies else tally
        return Drift(tallies)

    def notes(self) -> list[str]:
        """A sentence for each column that is unlike what the model was trained on."""
        notes = [
            f"The column {name!r} is unlike the training rows: {'; '.join(findings)}."
            for name, tally in self.tallies.items()
            if (findings := _findings(tally))
        ]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"So are {len(notes) - _MOST_NOTES:,} more columns."]
        return notes


def _findings(tally: _Tally) -> list[str]:
    column, now = tally.column, tally.counts
    assert column.profile is not None
    then, edges = np.array(column.profile.counts), column.profile.edges
    findings = []
    if _has_grown(now, then, [_BLANK], 0.05):
        findings.append(_compare(now, then, [_BLANK], "are blank"))
    # Even where training met no surprise, it may have missed categories this rare.
    unmet = _SURPRISE * now.sum() / max(then.sum(), 1) if column.kind == "category" else 0
    if (now[_ODD] > unmet and not then[_ODD]) or _has_grown(now, then, [_ODD], 0.01):
        what = "a new category" if column.kind == "category" else f"no readable {column.kind}"
        findings.append(
            f"{now[_ODD]:,} of {now.sum():,} cells hold {what}, such as "
            f"{quoted(tally.examples)}, and count as blank"
        )
    if tally.respelled:
        option = "--decimal" if column.kind == "number" else "--date-order"
        findings.append(
            f"{tally.respelled:,} of its cells do not fit {option} {column.convention!r}, "
            "by which the others were read"
        )
    if len(edges) != 3:
        return findings
    now, then = (np.concatenate([[0, 0], counts[_LOW:]]) for counts in (now, then))
    if column.kind == "date":
        ranges = [([_LOW, _HIGH], 0.05, "are years away from the training dates")]
    else:
        ranges = [
            ([_LOW, _HIGH], 0.05, f"lie outside {edges[0]:,.12g} to {edges[2]:,.12g}"),
            ([_LOW, _LOWER_HALF], 0.25, f"are at most {edges[1]:,.12g}"),
            ([_UPPER_HALF, _HIGH], 0.25, f"are above {edges[1]:,.12g}"),
        ]
    for part, margin, what in ranges:
        if _has_grown(now, then, part, margin):
            return [*findings, _compare(now, then, part, what)]
    return findings


def _compare(now: np.ndarray, then: np.ndarray, part: list[int], what: str) -> str:
    shares = [counts[part].sum() / counts.sum() for counts in (now, then)]
    return f"{shares[0]:.0%} of its cells {what}, against {shares[1]:.0%} in training"


def _has_grown(now: np.ndarray, then: np.ndarray, part: list[int], margin: float) -> bool:
    """Whether a share rose by more than `margin`, and by more than chance (a G-test)."""
    table = np.array([[c[part].sum(), c.sum() - c[part].sum()] for c in (now, then)], float)
    totals = table.sum(axis=1)
    if table.min() < 0 or not totals.all():
        return False
    if table[0, 0] / totals[0] <= table[1, 0] / totals[1] + margin:
        return False
    expected = np.outer(totals, table.sum(axis=0)) / totals.sum()
    seen = table > 0
    return bool(np.sum(table[seen] * np.log(table[seen] / expected[seen])) > _SURPRISE)
