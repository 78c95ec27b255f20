"""Methods compared over several tables, by ranks.

The Friedman test follows Demšar, "Statistical comparisons of classifiers over multiple data sets"
(JMLR 7, 2006), with Holm-corrected Wilcoxon tests between pairs.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy

ALPHA = 0.05

_DIGITS = 10  # Means of equal scores can differ in their last bits, and must still tie.


def rank_methods(scores: pd.DataFrame) -> dict[str, Any]:
    """Mean ranks, best first, and tests. `scores` has a row a table and a column a method."""
    scores = scores.round(_DIGITS)
    mean_ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    order = list(mean_ranks.index)
    friedman = _friedman(scores)
    pairs = list(combinations(order, 2))
    raw = np.array([_wilcoxon(scores[a] - scores[b]) for a, b in pairs])
    any_differ = friedman is None or friedman["p"] < ALPHA
    tests = [
        {
            "methods": list(pair),
            "p": p,
            "p_holm": adjusted,
            "differ": any_differ and adjusted < ALPHA,
        }
        for pair, p, adjusted in zip(pairs, raw.tolist(), holm(raw).tolist(), strict=True)
    ]
    differ = {pair for pair, test in zip(pairs, tests, strict=True) if test["differ"]}
    return {
        "tables": list(scores.index),
        "mean_ranks": mean_ranks.to_dict(),
        "friedman": friedman,
        "wilcoxon": tests,
        "groups": _groups(order, differ),
        "tables_needed": _tables_needed(len(pairs)),
    }


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction, as adjusted p-values."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _friedman(scores: pd.DataFrame) -> dict[str, float] | None:
    if scores.shape[1] < 3:
        return None
    if (scores.nunique(axis=1) == 1).all():  # SciPy would divide by zero.
        return {"statistic": 0.0, "p": 1.0}
    result = scipy.stats.friedmanchisquare(*scores.to_numpy().T)
    return {"statistic": float(result.statistic), "p": float(result.pvalue)}


def _wilcoxon(differences: pd.Series) -> float:
    unequal = differences.round(_DIGITS).loc[lambda rounded: rounded != 0]  # Wilcoxon's own rule.
    return float(scipy.stats.wilcoxon(unequal).pvalue) if len(unequal) > 1 else 1.0


def _groups(order: list[str], differ: set[tuple[str, str]]) -> list[list[str]]:
    """The longest runs of neighbors in rank among which no two differ."""
    groups, end = [], 0
    for start in range(len(order)):
        previous_end, end = end, max(end, start + 1)
        while end < len(order) and not any((m, order[end]) in differ for m in order[start:end]):
            end += 1
        if end > previous_end and end - start > 1:
            groups.append(order[start:end])
    return groups


def _tables_needed(n_pairs: int) -> int:
    """With fewer tables, a method that wins on all of them still does not pass Holm's test."""
    return int(np.log2(2 * n_pairs / ALPHA)) + 1
