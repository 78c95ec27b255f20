"""For each kind of target: how a contender answers the test rows, and how that is scored."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from tritrain.evaluation.contenders import Contender
from tritrain.features.rows import Rows
from tritrain.features.views import fixed_sample
from tritrain.methods.core.task import predict_rows
from tritrain.methods.tags.learning import learn_tags
from tritrain.targets import UNLABELED
from tritrain.targets.tags.calibration import best_threshold


class Fold(NamedTuple):
    """`truth` is about the training rows, and a method may see it only where `is_shown`."""

    train: Rows
    truth: np.ndarray
    is_shown: np.ndarray
    test: Rows


@dataclass(frozen=True)
class Contest(ABC):
    task: ClassVar[str]
    metrics: ClassVar[tuple[str, str]]  # Higher is better, and 1 is perfect.

    @abstractmethod
    def answer(self, contender: Contender, fold: Fold) -> np.ndarray:
        """Fit the contender, and answer the test rows in the form that the truth has."""

    @abstractmethod
    def score(self, truth: np.ndarray, answers: np.ndarray) -> list[float]:
        """The `metrics`, as scikit-learn gives them but without its overhead."""


@dataclass(frozen=True)
class ClassContest(Contest):
    task, metrics = "classes", ("accuracy", "macro_f1")

    def answer(self, contender: Contender, fold: Fold) -> np.ndarray:
        # A fold can hold a rare class's only label, and methods expect codes without gaps.
        classes = np.unique(fold.truth[fold.is_shown])
        if len(classes) == 1:
            return classes.repeat(len(fold.test))
        codes = np.where(fold.is_shown, np.searchsorted(classes, fold.truth), UNLABELED)
        if contender.is_ours:
            model = contender.estimator.learn(fold.train, codes, len(classes)).model
            return classes[predict_rows(model, fold.test).argmax(axis=1)]
        fitted = contender.fitted(fold.train, codes, fold.is_shown)
        found = np.asarray(fitted.predict(contender.inputs(fold.test, fold.train))).astype(int)
        return np.where(found == UNLABELED, UNLABELED, classes[found])

    def score(self, truth: np.ndarray, answers: np.ndarray) -> list[float]:
        classes, codes = np.unique(np.concatenate([truth, answers]), return_inverse=True)
        right = truth == answers
        hits = np.bincount(codes[: len(truth)], right, len(classes))
        return [float(right.mean()), float(np.mean(2 * hits / np.bincount(codes)))]


@dataclass(frozen=True)
class TagContest(Contest):
    """Every contender gives the tags whose chance passes the cut that suits its training rows.

    The truth has one more column than there are `tags`, for those that only test rows have.
    """

    task, metrics = "tags", ("micro_f1", "macro_f1")

    tags: tuple[object, ...]

    def answer(self, contender: Contender, fold: Fold) -> np.ndarray:
        labeled = np.flatnonzero(fold.is_shown)
        sample = fold.train.take(fixed_sample(len(fold.train)))
        has = fold.truth[labeled, :-1]
        if contender.is_ours:
            found = learn_tags(contender.estimator, fold.train, labeled, has, self.tags)
            usual, chances = (predict_rows(found.model, rows) for rows in (sample, fold.test))
        else:
            usual, chances = _one_against_the_rest(
                contender, fold._replace(truth=fold.truth[:, :-1]), [sample, fold.test]
            )
        return np.pad(chances >= best_threshold(usual + 1e-9), ((0, 0), (0, 1)))

    def score(self, truth: np.ndarray, answers: np.ndarray) -> list[float]:
        hits, sizes = (truth & answers).sum(axis=0), truth.sum(axis=0) + answers.sum(axis=0)
        if not sizes.any():
            return [1.0, 1.0]
        each = 2 * hits[sizes > 0] / sizes[sizes > 0]
        return [float(2 * hits.sum() / sizes.sum()), float(each.mean())]


def _one_against_the_rest(contender: Contender, fold: Fold, asked: list[Rows]) -> list[np.ndarray]:
    shares = fold.truth[fold.is_shown].mean(axis=0)
    inputs = [contender.inputs(rows, fold.train) for rows in asked]
    chances = [np.tile(shares, (len(rows), 1)) for rows in asked]
    for tag in np.flatnonzero((shares > 0) & (shares < 1)):
        codes = np.where(fold.is_shown, fold.truth[:, tag], UNLABELED)
        fitted = contender.fitted(fold.train, codes, fold.is_shown)
        for X, found in zip(inputs, chances, strict=True):
            is_graded = hasattr(fitted, "predict_proba")
            found[:, tag] = fitted.predict_proba(X)[:, 1] if is_graded else fitted.predict(X) == 1
    return chances


@dataclass(frozen=True)
class AmountContest(Contest):
    """D² is to the absolute error what R² is to the squared one."""

    task, metrics = "amounts", ("r2", "d2")

    def answer(self, contender: Contender, fold: Fold) -> np.ndarray:
        amounts = np.where(fold.is_shown, fold.truth, np.nan)
        if contender.is_ours:
            model = contender.estimator.learn(fold.train, amounts).model
            return predict_rows(model, fold.test)[:, 0]
        fitted = contender.fitted(fold.train, amounts, fold.is_shown)
        return np.ravel(fitted.predict(contender.inputs(fold.test, fold.train)))

    def score(self, truth: np.ndarray, answers: np.ndarray) -> list[float]:
        def saved(power: int, center: float) -> float:
            error, usual = (np.sum(np.abs(truth - each) ** power) for each in (answers, center))
            return float(1 - error / usual) if usual else float(error == 0)

        return [saved(2, truth.mean()), saved(1, float(np.median(truth)))]
