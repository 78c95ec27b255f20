"""A target of classes: its fit, its checks, any promise about its errors, and its summary."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.model.class_model import ClassModel
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.queries.finding import find_class
from tritrain.queries.informative import choose_queries
from tritrain.report.sentences import Summary
from tritrain.tables.names import quoted
from tritrain.targets import UNLABELED
from tritrain.targets.arrays import require_classes
from tritrain.targets.base import Score
from tritrain.targets.classes import ClassLabels
from tritrain.targets.corrections import shown_confidence
from tritrain.trust.assessment import Assessment, assess
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.fit import Fit
from tritrain.trust.insight import column_influence
from tritrain.trust.payoff import gain_from_doubling
from tritrain.workflow.trainers.base import NAMES_ALONE, Locate, Outcome, Steps, Trainer

_RARE, _RARER = 0.1, 4  # Under this share, and under an even share by this factor.


@dataclass(frozen=True, eq=False)
class ClassOutcome(Outcome):
    labels: ClassLabels
    found: Assessment

    def summarize(self, about: Summary, score: Score, locate: Locate, seed: int) -> Summary:
        found, names, verdict = self.found, self.labels.target.names, self.found.verdict
        rng = np.random.default_rng(seed)
        influence = column_influence(found.fit.result.model, found.rows, rng)
        counts = dict(zip(names, map(asdict, found.figures.counts), strict=False))
        shares = {name: count["estimate"] / about["rows"] for name, count in counts.items()}
        least = min(_RARE, 1 / (_RARER * len(names)))
        predicted = np.broadcast_to(score.predicted, len(names)).tolist()
        return {
            "predicted": dict(zip(names, predicted, strict=True)),
            "sampling": found.sampling,
            "accuracy": found.figures.accuracy and asdict(found.figures.accuracy),
            "counts": counts,
            "baseline": max(shares.values(), default=None),
            "rare": sorted(
                (name for name in shares if shares[name] < least), key=shares.__getitem__
            ),
            "verdict": verdict.word,
            "gain": None
            if verdict.gap is None
            else {"estimate": verdict.gap, "low": verdict.low, "high": verdict.high},
            "per_class": dict(zip(names, map(asdict, found.figures.per_class), strict=True)),
            "confusion": {
                name: {names[answer]: int(counts[answer]) for answer in np.flatnonzero(counts)}
                for name, counts in zip(names, found.figures.confusion, strict=True)
            },
            "coverage": [asdict(point) for point in found.figures.coverage],
            "influence": self._by_name(influence),
            "suspects": [
                {
                    **locate(suspect.row),
                    "given": names[suspect.given],
                    "likelier": names[suspect.likelier],
                    "confidence": suspect.confidence,
                }
                for suspect in found.suspects
            ],
            "rounds": [vars(step) for step in found.fit.result.history],
            "doubts": list(found.outlook.doubts),
            "notes": list(found.notes),
        }

    def legend(self, places: np.ndarray) -> list[str]:
        codes, names = self.labels.codes[places], self.labels.target.names
        return [names[code] for code in np.where(codes >= 0, codes, self.scores[places].argmax(1))]


@dataclass(frozen=True, eq=False)
class ClassTrainer(Trainer):
    labels: ClassLabels

    @cached_property
    def fit(self) -> Fit:
        method, labels, schema = self.recipe.make_method(), self.labels, self.dataset.schema
        return Fit(method, self.rows, labels.codes, labels.target.classes, schema, self.untested)

    def shortage(self, hidden: np.ndarray | None = None) -> str | None:
        fit = self.fit if hidden is None else self.fit.hiding(hidden)
        n_seen = len(np.unique(fit.codes[fit.codes != UNLABELED]))
        try:
            if not fit.can_learn:
                require_classes(n_seen)
        except InputError as error:
            return str(error) + NAMES_ALONE * (len(fit.classes) > n_seen)
        return None

    def teach(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return choose_queries(self.fit, n, rng)

    def find(
        self, label: Any, n: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Interval | None]:
        codes, target = self.labels.codes, self.labels.target
        code = target.codes(pd.Series([label], dtype=object))[0]
        if code < 0 or not (np.any(codes == code) or self.fit.can_learn):
            known = f" The classes are {quoted(target.names)}." * bool(target.classes)
            raise InputError(f"--find needs a row that is labeled {label!r}.{known}")
        return find_class(self.fit, code, n, self.n_rows - int(np.sum(codes >= 0)), rng)

    def check(
        self, groups: np.ndarray | None, max_error: float | None, progress: Steps
    ) -> ClassOutcome:
        """For a promise, the labels at the head of the random order test and do not teach."""
        run = partial(
            assess,
            self.fit,
            order=self.order,
            groups=groups,
            n_rows=self.n_rows,
            seed=self.recipe.seed,
            fall_back=self.recipe.method == DEFAULT_METHOD,
            progress=progress,
        )
        if max_error is None:
            found, promise = run(), None
        else:
            audit = self._audit()
            found = run(withheld=audit[self.labels.is_labeled[audit]])
            # A row that was skipped may have been skipped for being hard, so it counts as wrong.
            is_wrong = found.probabilities[audit].argmax(axis=1) != self.labels.codes[audit]
            confidence = shown_confidence(found.probabilities.max(axis=1))
            promise = self._promise(audit, is_wrong, confidence, max_error)
        target, codes = self.labels.target, self.labels.codes
        transduction = np.where(codes >= 0, codes, found.probabilities.argmax(axis=1))
        model = ClassModel(
            target=target.name,
            unlabeled=target.unlabeled,
            schema=self.dataset.schema,
            classes=target.classes,
            fitted=SavedEstimator.of_fit(found.fit, transduction),
            calibration=found.calibration,
            outlook=found.outlook,
        )
        return ClassOutcome(model, found.rows, found.probabilities, promise, self.labels, found)

    def gain_from_doubling(self) -> float:
        return gain_from_doubling(self.fit)

    def describe(self) -> Summary:
        codes, names = self.labels.codes, self.labels.target.names
        given = np.bincount(codes[codes >= 0], minlength=len(names))
        return {"classes": dict(zip(names, given.tolist(), strict=True))}
