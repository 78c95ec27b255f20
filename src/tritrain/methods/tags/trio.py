"""Trio for tags. Every member answers for all tags, and the tags settle its weight together."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from tritrain.features.rows import Rows
from tritrain.features.views import plain_columns, viewed_columns
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.linear.pooled import Spread, fit_pooled
from tritrain.methods.tags.plain import PlainOpinions, PlainScores
from tritrain.methods.tags.task import TagTask
from tritrain.methods.tags.text import TextOpinions, TextScores, self_trained
from tritrain.methods.trio.text.pool import Pool

_TEXT, _PLAIN, _INTERCEPT = Spread(0.8, 0.3), Spread(1.0, 0.5), Spread(1.5, 0.9)
_USUAL_TAGS, _WORTH = 1.3, 8  # The tags of a row before any label, and that guess in labels.
_SPREAD_OUT = 0.5  # Scores that vary raise a rare tag's share, which its intercept must undo.
_PSEUDO_SHARE, _ENOUGH_LABELS, _PASSES = 0.35, 1000, 2
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class TagSum:
    """Each tag's log-odds are a sum over the plain columns and each text or vector."""

    parts: tuple[PlainScores | TextScores, ...]
    bias: np.ndarray

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        odds = np.tile(self.bias, (len(rows), 1))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows.take(slice(start, start + _ROWS_AT_ONCE))
            for part in self.parts:
                odds[start : start + _ROWS_AT_ONCE] += part.scores(block)
        return expit(odds)


@one_blas_thread()
def learn_together(task: TagTask, takes_pseudo_labels: bool) -> TagSum:
    texts = [TextOpinions(task, column) for column in viewed_columns(task.rows)]
    groups: list[TextOpinions | PlainOpinions] = [each for each in texts if each.guesses]
    spreads = [_TEXT for each in groups for _ in each.guesses]
    columns = plain_columns(task.rows)
    is_covered = viewed_columns(task.rows).keys() >= set(columns)
    is_covered &= bool(task.rows.embedded[task.rows.places_of(columns)].all())
    if len(task.labeled) and not is_covered:  # The kernels add nothing to a lone embedding.
        groups.append(PlainOpinions(task, columns if texts else None))
        spreads += [_PLAIN] * len(groups[-1].guesses)
    usual = min(_USUAL_TAGS / task.n_tags, 0.5)
    shares = (task.has.sum(axis=0) + _WORTH * usual) / (len(task.has) + _WORTH)
    if not groups:
        return TagSum((), logit(shares))
    weights, bias = fit_pooled(
        np.array([each for group in groups for each in group.held_out]),
        task.has[: task.n_tested],
        np.concatenate([group.guesses for group in groups]) / len(groups) ** 0.5,
        logit(shares) - _SPREAD_OUT,
        [*spreads, _INTERCEPT],
    )
    by_group = np.split(weights, np.cumsum([len(group.guesses) for group in groups])[:-1])
    model = TagSum(tuple(g.weighted(w) for g, w in zip(groups, by_group, strict=True)), bias)
    if any(isinstance(part, TextScores) for part in model.parts):
        is_useful = takes_pseudo_labels and len(task.labeled) < min(len(task.rows), _ENOUGH_LABELS)
        model = _fitted_to_pool(model, task, shares, _PASSES * is_useful)
    return replace(model, parts=tuple(_stored(part, task.rows) for part in model.parts))


def _fitted_to_pool(model: TagSum, task: TagTask, shares: np.ndarray, n_passes: int) -> TagSum:
    """Each text learns from the model's beliefs about the pool, and each tag keeps its share.

    Before any label, the tags together get the guessed `shares`.
    """
    texts = [part for part in model.parts if isinstance(part, TextScores)]
    plain = [part for part in model.parts if isinstance(part, PlainScores)]
    pools = [Pool.of(task.rows, text.column) for text in texts]
    index, weight = pools[0].index, _PSEUDO_SHARE * (1 - len(task.labeled) / _ENOUGH_LABELS)
    rest = model.bias + sum(part.scores(task.rows.take(index)) for part in plain)
    _, in_pool, in_labels = np.intersect1d(index, task.labeled, return_indices=True)

    def odds_with(texts: list[TextScores]) -> np.ndarray:
        return rest + sum(t.of_views(pool.views) for t, pool in zip(texts, pools, strict=True))

    odds, trained = odds_with(texts), texts
    overall = 0 if len(task.labeled) else _shift(odds.reshape(-1, 1), shares[:1])
    goal = expit(odds + overall).mean(axis=0)
    for _ in range(n_passes):
        beliefs = expit(odds + _shift(odds, goal))
        beliefs[in_pool] = task.has[in_labels]
        trained = [self_trained(t, p, beliefs, weight) for t, p in zip(texts, pools, strict=True)]
        odds = odds_with(trained)
    return TagSum((*trained, *plain), model.bias + _shift(odds, goal))


def _shift(odds: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """What to add to each tag's log-odds for its mean chance to be the goal."""
    shift = np.zeros(len(goal))
    for _ in range(8):
        chances = expit(odds + shift)
        slope = np.mean(chances * (1 - chances), axis=0) + 1e-9
        shift += (step := np.clip((goal - chances.mean(axis=0)) / slope, -1, 1))
        if np.abs(step).max() < 0.03:
            break
    return shift


def _stored(part: PlainScores | TextScores, rows: Rows) -> PlainScores | TextScores:
    if isinstance(part, PlainScores):
        return part
    return replace(part, scorer=Pool.of(rows, part.column).stored(part.scorer))
