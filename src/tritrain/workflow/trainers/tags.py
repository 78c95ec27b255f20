"""A target of tags: its fit, its checks, any promise about its errors, and its summary."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tritrain.errors import InputError
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.model.tag_model import TagModel
from tritrain.queries.tags import choose_tag_queries, find_tag
from tritrain.report.sentences import Summary
from tritrain.tables.cells import spell
from tritrain.tables.names import quoted
from tritrain.targets.base import Score
from tritrain.targets.corrections import shown_confidence
from tritrain.targets.tags.reading import TagLabels
from tritrain.targets.tags.target import TagScores
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.insight import column_influence
from tritrain.trust.payoff import gain_from_doubling
from tritrain.trust.tags.assessment import TagAssessment, assess_tags
from tritrain.trust.tags.figures import TagRates
from tritrain.trust.tags.fit import TagFit
from tritrain.workflow.trainers.base import NAMES_ALONE, Locate, Outcome, Steps, Trainer

_USUAL_THRESHOLD = 0.4


@dataclass(frozen=True, eq=False)
class TagOutcome(Outcome):
    labels: TagLabels
    found: TagAssessment

    def summarize(self, about: Summary, score: Score, locate: Locate, seed: int) -> Summary:
        found, target, figures = self.found, self.labels.target, self.found.figures
        influence = column_influence(found.fit.result.model, self.rows, np.random.default_rng(seed))
        per_row = max(float(TagScores.of(self.scores).chances.sum(axis=1).mean()), 1)
        predicted = np.broadcast_to(score.predicted, len(target.tags)).tolist()
        return {
            "predicted": dict(zip(target.names, predicted, strict=True)),
            "sampling": found.sampling,
            "accuracy": figures.accuracy and asdict(figures.accuracy),
            "f1": figures.f1 and asdict(figures.f1),
            **asdict(figures.overall),
            "counts": dict(zip(target.names, map(asdict, figures.counts), strict=False)),
            "per_class": {
                name: {"labels": about["classes"][name], **_flat(rates)}
                for name, rates in zip(target.names, figures.per_tag, strict=True)
            },
            "threshold": found.calibration.threshold,
            "coverage": [asdict(point) for point in figures.coverage],
            "influence": self._by_name({c: moved / per_row for c, moved in influence.items()}),
            "suspects": [
                {
                    **locate(row),
                    "given": target.join(target.having(self.labels.sets[self.labels.codes[row]])),
                    "likelier": target.join(target.having(likelier)),
                    "confidence": confidence,
                }
                for row, likelier, confidence in found.suspects
            ],
            "doubts": list(found.outlook.doubts),
            "notes": list(found.notes),
        }

    def legend(self, places: np.ndarray) -> list[str]:
        """The likeliest of each row's tags."""
        scores, codes = TagScores.of(self.scores[places]), self.labels.codes[places]
        target = self.labels.target
        has = scores.chosen
        has[codes >= 0] = self.labels.sets[codes[codes >= 0]]
        names = [*target.names, target.notation.no_tag]
        return [
            names[i] for i in np.where(has.any(axis=1), (has + scores.chances).argmax(axis=1), -1)
        ]


def _flat(rates: TagRates) -> Summary:
    """Each rate as a number, as for classes, and its interval beside it."""
    flat: Summary = {}
    for name, found in vars(rates).items():
        flat[name] = found and found.estimate
        flat[f"{name}_interval"] = found and {"low": found.low, "high": found.high}
    return flat


@dataclass(frozen=True, eq=False)
class TagTrainer(Trainer):
    labels: TagLabels

    @cached_property
    def fit(self) -> TagFit:
        method, labels, schema = self.recipe.make_method(), self.labels, self.dataset.schema
        tags = labels.target.tags
        return TagFit(
            method, self.rows, labels.codes, tags, schema, self.untested, sets=labels.sets
        )

    def shortage(self, hidden: np.ndarray | None = None) -> str | None:
        fit = self.fit if hidden is None else self.fit.hiding(hidden)
        if fit.is_informed:
            return None
        found = (
            "The labeled rows all have the same tags" if len(fit.labeled) else "No row is labeled"
        )
        names = NAMES_ALONE * (not fit.has.any(axis=0).all())
        return f"{found}. Label at least two rows whose tags differ.{names}"

    def teach(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return choose_tag_queries(self.fit, n, rng)

    def find(
        self, label: Any, n: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Interval | None]:
        fit, target = self.fit, self.labels.target
        tag = target.places([label])[0]
        if tag < 0 and len(tags := target.split(spell(label))) == 1:  # As a hashtag, say.
            tag = target.places(tags)[0]
        if tag < 0 or not (
            fit.has[:, tag].any() or fit.method.learns_from_names(fit.rows, fit.classes)
        ):
            known = f" The tags are {quoted(target.names)}." * bool(target.tags)
            raise InputError(f"--find takes one tag, and needs a row that has {label!r}.{known}")
        return find_tag(fit, tag, n, self.n_rows - len(fit.labeled), rng)

    def check(
        self, groups: np.ndarray | None, max_error: float | None, progress: Steps
    ) -> TagOutcome:
        """A promise is about whole rows: one with a tag too many or too few is wrong."""
        labels, target, promise = self.labels, self.labels.target, None
        audit = np.zeros(0, int) if max_error is None else self._audit()
        is_labeled = labels.is_labeled[audit]
        found = assess_tags(
            self.fit,
            order=self.order,
            withheld=audit[is_labeled],
            groups=groups,
            n_rows=self.n_rows,
            seed=self.recipe.seed,
            progress=progress,
        )
        if max_error is not None:
            scores, is_wrong = TagScores.of(found.scores), ~is_labeled  # As is a skipped row.
            truth = labels.sets[labels.codes[audit[is_labeled]]]
            is_wrong[is_labeled] = (scores.chosen[audit[is_labeled]] != truth).any(axis=1)
            confidence = shown_confidence(scores.confidence)
            promise = self._promise(audit, is_wrong, confidence, max_error)
        fit, places = found.fit, np.arange(len(target.tags))
        model = TagModel(
            target=target.name,
            unlabeled=target.unlabeled,
            schema=self.dataset.schema,
            tags=target.tags,
            notation=target.notation,
            fitted=SavedEstimator.of_result(fit.method, fit.rows, fit.result, places),
            calibration=found.calibration,
            outlook=found.outlook,
        )
        return TagOutcome(model, fit.rows, found.scores, promise, labels, found)

    def gain_from_doubling(self) -> float:
        return gain_from_doubling(self.fit, lambda chances: chances >= _USUAL_THRESHOLD)

    def describe(self) -> Summary:
        labels, target = self.labels, self.labels.target
        has = labels.sets[labels.codes[labels.is_labeled]]
        return {
            "classes": dict(zip(target.names, has.sum(axis=0).tolist(), strict=True)),
            "no_tag": {"word": target.notation.no_tag, "labels": int(np.sum(~has.any(axis=1)))},
        }
