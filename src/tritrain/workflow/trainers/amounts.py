"""A target of amounts: its fit, its checks and its summary."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tritrain.model.amount_model import AmountModel
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.queries.amounts import choose_amount_queries
from tritrain.report.sentences import Summary, count
from tritrain.targets.amounts.target import AmountLabels, only_for_classes
from tritrain.targets.base import Score
from tritrain.trust.amounts.assessment import AmountAssessment, assess_amounts
from tritrain.trust.amounts.fit import AmountFit
from tritrain.trust.amounts.payoff import error_saved_by_doubling
from tritrain.trust.estimates.accuracy import Interval
from tritrain.workflow.trainers.base import Locate, Outcome, Steps, Trainer

_FEWEST_LABELS = 3
_QUANTILES = {
    "lowest": 0,
    "lower quartile": 0.25,
    "median": 0.5,
    "upper quartile": 0.75,
    "highest": 1,
}
_MOST_PLOTTED = 500


@dataclass(frozen=True, eq=False)
class AmountOutcome(Outcome):
    model: AmountModel
    labels: AmountLabels
    found: AmountAssessment

    def summarize(self, about: Summary, score: Score, locate: Locate, seed: int) -> Summary:
        found, target, given = self.found, self.model.as_target(), self.labels.amounts
        filled, error = self.scores[np.isnan(given)], found.outlook.error
        tested = np.random.default_rng(seed).permutation(found.tested)[:_MOST_PLOTTED]
        return {
            "notation": vars(target.notation) | {"decimals": target.decimals},
            "predicted": _quantiles(filled[:, 0]),
            "sampling": found.sampling,
            "error": error and vars(error),
            "baseline": found.baseline,
            "range_width": float(np.median(filled[:, 2] - filled[:, 1])) if len(filled) else None,
            "held_out": [{"given": a, "predicted": b} for a, b in tested.tolist()] if error else [],
            "bands": list(dict.fromkeys(self._bands[1])),
            "influence": self._by_name(found.influence),
            "suspects": [
                {
                    **locate(suspect.row),
                    "given": target.shown(given[suspect.row]),
                    "likelier": target.shown(suspect.likelier),
                }
                for suspect in found.suspects
            ],
            "rounds": [vars(step) for step in found.fit.result.history],
            "doubts": list(found.outlook.shift.doubts),
            "notes": list(found.notes),
        }

    def legend(self, places: np.ndarray) -> list[str]:
        edges, names = self._bands
        return [names[band] for band in edges.searchsorted(self._amounts[places])]

    @cached_property
    def _amounts(self) -> np.ndarray:
        return np.where(self.labels.is_labeled, self.labels.amounts, self.scores[:, 0])

    @cached_property
    def _bands(self) -> tuple[np.ndarray, list[str]]:
        """The edges between the quarters of the rows, and a name for each quarter."""
        edges = np.unique(np.quantile(self._amounts, [0.25, 0.5, 0.75], method="lower"))
        shown = list(map(self.model.as_target().shown, edges))
        return edges, [*(f"up to {edge}" for edge in shown), f"over {shown[-1]}"]


@dataclass(frozen=True, eq=False)
class AmountTrainer(Trainer):
    labels: AmountLabels

    @cached_property
    def fit(self) -> AmountFit:
        method = self.recipe.make_regressor()
        return AmountFit.of(method, self.rows, self.labels.amounts, self.untested)

    def shortage(self, hidden: np.ndarray | None = None) -> str | None:
        n_labels = np.delete(self.labels.is_labeled, [] if hidden is None else hidden).sum()
        if n_labels >= _FEWEST_LABELS:
            return None
        found = f"The model would learn from only {count(n_labels, 'amount')}"
        found = found if n_labels else "No row is labeled"
        return f"{found}. Give the amounts of at least {_FEWEST_LABELS} rows, and better 20."

    def teach(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return choose_amount_queries(self.fit, n, rng)

    def find(
        self, label: Any, n: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Interval | None]:
        raise only_for_classes(
            "--find", "To find the largest, sort the answers of tritrain label. "
        )

    def check(
        self, groups: np.ndarray | None, max_error: float | None, progress: Steps
    ) -> AmountOutcome:
        if max_error is not None:
            raise only_for_classes(
                "--max-error", "Each amount gets a range in place of a promise. "
            )
        target, given = self.labels.target, self.labels.amounts
        found = assess_amounts(
            self.fit,
            target.notation,
            order=self.order,
            groups=groups,
            seed=self.recipe.seed,
            progress=progress,
        )
        fitted = SavedEstimator.of_result(found.fit.method, self.rows, found.fit.result)
        model = AmountModel(
            target=target.name,
            unlabeled=target.unlabeled,
            schema=self.dataset.schema,
            notation=target.notation,
            fitted=replace(
                fitted, transduction=np.where(np.isnan(given), found.scores[:, 0], given)
            ),
            ranges=found.ranges,
            outlook=found.outlook,
        )
        return AmountOutcome(model, self.rows, found.scores, None, self.labels, found)

    def gain_from_doubling(self) -> float:
        return error_saved_by_doubling(self.fit)

    def describe(self) -> Summary:
        return {
            "notation": vars(self.labels.target.notation),
            "given": _quantiles(self.labels.amounts[self.labels.is_labeled]),
        }


def _quantiles(amounts: np.ndarray) -> dict[str, float]:
    if not len(amounts):
        return {}
    return dict(
        zip(_QUANTILES, np.quantile(amounts, list(_QUANTILES.values())).tolist(), strict=True)
    )
