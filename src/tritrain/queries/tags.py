"""Which rows to label next where each has several tags."""

import numpy as np
import pandas as pd

from tritrain.queries.finding import find_class
from tritrain.queries.informative import choose_queries
from tritrain.targets import UNLABELED
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.fit import Fit
from tritrain.trust.tags.fit import TagFit

_FOCUS = 3.0


def choose_tag_queries(fit: TagFit, n: int, rng: np.random.Generator) -> np.ndarray:
    return choose_queries(fit, n, rng, _doubt)


def _doubt(probabilities: np.ndarray, n_labeled: int) -> np.ndarray:
    """A row's rank by how many of its tags are in doubt."""
    doubt = np.sum(probabilities * (1 - probabilities), axis=1)
    return pd.Series(doubt).rank(pct=True).to_numpy() ** _FOCUS


def find_tag(
    fit: TagFit, tag: int, n: int, n_unlabeled: int, rng: np.random.Generator
) -> tuple[np.ndarray, Interval | None]:
    """As `find_class`. Its search for the tag alone is joined with the model of all tags."""
    codes = fit.codes.copy()
    codes[fit.labeled] = fit.has[:, tag]
    free, remaining = np.flatnonzero(codes == UNLABELED), None
    ranks = np.ones(len(codes))
    if np.any(codes == 1):
        alone = Fit(fit.method, fit.rows, codes, (0, 1), fit.schema)
        found, remaining = find_class(alone, 1, len(free), n_unlabeled, rng)
        ranks[found] = np.arange(len(found)) + 1
    if fit.is_informed:
        chances = fit.probabilities(fit.rows)[free, tag]
        ranks[free] *= pd.Series(-chances).rank().to_numpy()
    return free[np.argsort(ranks[free], kind="stable")[:n]], remaining
