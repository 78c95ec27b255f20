"""What one column of text or of vectors says of each tag."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
import pyarrow as pa

from tritrain.features.rows import Rows
from tritrain.features.views import MEANING, TERMS, sentence_encoder
from tritrain.methods.tags import keywords
from tritrain.methods.tags.keywords import Keywords
from tritrain.methods.tags.ridge import fit_ridge
from tritrain.methods.tags.task import TagTask
from tritrain.methods.trio.text.member import Scorer, Views, read_views
from tritrain.methods.trio.text.names import as_phrases
from tritrain.methods.trio.text.pool import Pool
from tritrain.methods.trio.text.self_training import standardized

_NOISE = 0.35
# Prior weights, in log-odds: for a deviation of the ridges together and of nearness to the name,
# and for a keyword from the labels and from the name.
_RIDGES, _NEARNESS, _KEYWORD, _NAME_WORD = 1.5, 0.4, 2.8, 1.6


@dataclass(frozen=True, eq=False)
class TextScores:
    """What a column adds to each tag's log-odds. It is weights and means, and holds no row."""

    column: int
    centers: dict[str, np.ndarray]
    scorer: Scorer
    keywords: tuple[Keywords, ...]

    def scores(self, rows: Rows) -> np.ndarray:
        return self.of_views(read_views(rows, self.column, self.centers))

    def of_views(self, views: Views) -> np.ndarray:
        return sum((each(views[TERMS]) for each in self.keywords), self.scorer(views))


class TextOpinions:
    """A ridge for each view, the names and the keywords, each centered on the pool's rows."""

    def __init__(self, task: TagTask, column: int) -> None:
        self.pool = pool = Pool.of(task.rows, column)
        self._scorers: list[Scorer] = []
        self._keywords: list[tuple[np.ndarray, np.ndarray]] = []  # Rates, and their mean chance.
        self.held_out: list[np.ndarray] = []
        self.guesses: list[float] = []
        phrases, encoder = as_phrases(task.names), sentence_encoder(task.rows, column)
        views = pool.read(task.rows.take(task.labeled))
        tested = {name: view[: task.n_tested] for name, view in views.items()}
        for name, view in views.items() if len(task.labeled) else ():
            center = np.asarray(pool.views[name].mean(axis=0), float)
            weights, held_out = fit_ridge(task, view, center, _NOISE)
            ridge = Scorer({name: weights}, -center @ weights)
            factor, _ = standardized(ridge(pool.views))
            self._add(ridge.scaled(factor), held_out * factor, _RIDGES / len(views))
        if encoder and phrases:
            vectors = encoder.encode(pa.array(phrases)).astype(float)
            vectors -= vectors.mean(axis=0) * (len(phrases) > 1)
            near = Scorer({MEANING: pool.along(vectors)}, np.zeros(task.n_tags))
            near = near.scaled(*standardized(near(pool.views), evenly=1))
            self._add(near, near(tested), _NEARNESS if len(task.labeled) else _RIDGES)
        if TERMS in views:
            likeness = keywords.name_likeness(task.rows, pool, phrases) if phrases else None
            self._add_keywords(*keywords.learn_rates(task, views[TERMS], likeness), _KEYWORD)
            if likeness is not None:
                rates = keywords.name_rates(likeness)
                self._add_keywords(rates, keywords.present(tested[TERMS]) @ rates, _NAME_WORD)

    def weighted(self, weights: np.ndarray) -> TextScores:
        """For the pool's own views. `stored` gives what reads any rows."""
        linear, worded = np.split(weights, [len(self._scorers)])
        bias = np.zeros(weights.shape[1])
        for (_, mean), weight in zip(self._keywords, worded, strict=True):
            bias -= mean * weight
        scorer = reduce(add, map(Scorer.scaled, self._scorers, linear), Scorer({}, bias))
        words = tuple(map(Keywords, (rates for rates, _ in self._keywords), worded))
        return TextScores(self.pool.column, self.pool.centers, scorer, words)

    def _add(self, scorer: Scorer, held_out: np.ndarray, guess: float) -> None:
        self._scorers.append(scorer)
        self.held_out.append(held_out)
        self.guesses.append(guess)

    def _add_keywords(self, rates: np.ndarray, held_out: np.ndarray, guess: float) -> None:
        in_pool = keywords.present(self.pool.views[TERMS]) @ rates
        mean = keywords.chance_of_any(in_pool).mean(axis=0)
        self._keywords.append((rates, mean))
        self.held_out.append(keywords.chance_of_any(held_out) - mean)
        self.guesses.append(guess)


def self_trained(text: TextScores, pool: Pool, beliefs: np.ndarray, share: float) -> TextScores:
    """With this share of its scores from a fit to the `beliefs` about the pool's rows."""
    smoother, before = pool.smoother(MEANING, TERMS), text.of_views(pool.views)
    smoothed = smoother.leave_one_out(beliefs)
    factor = before.std(axis=0) / (smoothed.std(axis=0) + 1e-6)
    shift = before.mean(axis=0) - factor * smoothed.mean(axis=0)
    scorer = text.scorer.scaled(1 - share) + smoother.fit(beliefs).scaled(factor, shift).scaled(
        share
    )
    words = tuple(replace(each, weights=each.weights * (1 - share)) for each in text.keywords)
    return replace(text, scorer=scorer, keywords=words)
