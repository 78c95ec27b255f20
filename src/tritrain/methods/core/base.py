"""scikit-learn's estimator protocol, written once for every method."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted

from tritrain.errors import InputError
from tritrain.features.encoders import align, as_table, take_rows
from tritrain.features.frame import FrameEncoder
from tritrain.features.rows import Rows, blocks
from tritrain.features.views import with_meaning_in_matrix
from tritrain.methods.core.parameters import ENCODER, JOBS, SEED, Allowed, whole_number
from tritrain.methods.core.reencoded import Reencoded
from tritrain.methods.core.stored_rows import holds_rows
from tritrain.methods.core.task import Result, Task, map_in_threads, predict_rows
from tritrain.targets import UNLABELED
from tritrain.targets.arrays import encode_target, require_classes


@dataclass(eq=False, repr=False, kw_only=True)
class SemiSupervisedClassifier(ClassifierMixin, BaseEstimator, ABC):
    """What every estimator of tritrain has in common.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The marker of unlabeled rows is not among them.
    transduction_ : ndarray
        A label for each row given to `fit`: its own if it had one, otherwise the prediction.
    n_iter_ : int
        The rounds that were run, counting a last one that changed nothing.
    termination_condition_ : {"no_change", "max_iter", "all_labeled"}
        Why the rounds ended. With `"all_labeled"`, no row was unlabeled, or none was left.
    history_ : list of dict
        Per round and member: `round`, `member`, `error`, `offered`, `taken`, `credibility`,
        `diversity`, and `outcome`, which says why no row was taken. None where it has no meaning.
    unlabeled_ : object
        The marker of unlabeled rows that `fit` settled on, or None.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {}  # A subclass's own parameters.
    _reads_views: ClassVar[bool] = False  # Whether it reads the meaning of text by itself.

    max_iter: int = 1
    unlabeled: Any = "auto"
    categorical_features: Any = None
    encoder: Any = "words"
    n_jobs: int | None = None
    random_state: Any = None

    @abstractmethod
    def _learn(self, task: Task) -> Result:
        """The method itself."""

    def learn(
        self, rows: Rows, codes: np.ndarray, n_classes: int, names: np.ndarray | None = None
    ) -> Result:
        """Run the method on encoded rows and leave the estimator as it is, for repeated fits.

        `names` are the user's labels for the codes.
        """
        self.check_parameters()
        seed = self.random_state
        if not isinstance(seed, int | np.integer | np.random.Generator):
            seed = check_random_state(seed).randint(2**31)
        with np.errstate(under="ignore"):
            read = rows if self._reads_views else with_meaning_in_matrix(rows)
            task = Task(read, codes, n_classes, np.random.default_rng(seed), self.n_jobs, names)
            result = self._learn(task)
        if read is not rows and isinstance(read.encoder, FrameEncoder):
            result = replace(result, model=Reencoded(read.encoder, result.model))
        return result if len(task.unlabeled) else replace(result, termination="all_labeled")

    def learns_from_names(self, rows: Rows, names: Sequence[object] | None = None) -> bool:
        """Whether `learn` can do with the name of a class that has no labeled row."""
        return False

    @property
    def stores_rows(self) -> bool:
        """Whether the fitted model holds rows of X, which whoever has its file can read."""
        check_is_fitted(self)
        return holds_rows(self.model_)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labeled and unlabeled rows.

        Parameters
        ----------
        X : array, sparse matrix, or pandas or polars frame
            May hold blanks and, in a frame, categories, dates and free text.
        y : array-like
            A label for each row. None, NaN, `pd.NA` and the `unlabeled` marker mean no label.
        """
        with np.errstate(under="ignore"):
            self.check_parameters()
            rows = X
            if not isinstance(X, Rows):
                rows = Rows.fit(X, self.categorical_features, sentences=self.encoder)
            target = encode_target(y, self.unlabeled)
            if len(rows) != len(target.codes):
                check_consistent_length(rows.matrix, target.codes)
            require_classes(len(target.classes))
            rows = rows.known_on(target.codes != UNLABELED)
            result = self.learn(rows, target.codes, len(target.classes), target.classes)
            codes, votes = target.codes, result.votes
            if np.any(codes == UNLABELED):
                if votes is None:
                    votes = predict_rows(result.model, rows, self.n_jobs).argmax(axis=1)
                codes = np.where(codes == UNLABELED, votes, codes)
        self.adopt(result, rows, target.classes, target.marker)
        self.transduction_ = target.classes[codes]
        return self

    def adopt(self, result: Result, rows: Rows, classes: np.ndarray, marker: Any) -> Self:
        """Become the fitted estimator of what `learn` returned for these rows."""
        self.n_features_in_ = rows.original.shape[1]
        names = list(getattr(rows.original, "columns", []))
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self.encoder_, self.model_ = rows.encoder, result.model
        self.classes_, self.unlabeled_ = classes, marker
        self.n_iter_, self.termination_condition_ = result.n_iter, result.termination
        self.history_ = [vars(step) for step in result.history]
        return self

    def with_encoder_at(self, name: str | os.PathLike[str]) -> Self:
        """A copy of the fitted estimator that finds its sentence encoder in another folder."""
        check_is_fitted(self)
        moved, name = copy(self), os.fspath(name)
        if isinstance(self.encoder_, FrameEncoder):
            moved.encoder_ = self.encoder_.with_encoder_at(name)
        if isinstance(model := self.model_, Reencoded):
            moved.model_ = replace(model, encoder=model.encoder.with_encoder_at(name))
        return moved

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`. A frame's columns are matched by name."""
        check_is_fitted(self)
        table = align(as_table(X), self.encoder_, self.n_features_in_, type(self).__name__)
        probabilities = np.empty((table.shape[0], len(self.classes_)))

        def fill(part: slice) -> None:
            with np.errstate(under="ignore"):
                rows = Rows.encode(take_rows(table, part), self.encoder_)
                probabilities[part] = self.model_.probabilities(rows)

        map_in_threads(fill, blocks(table.shape[0], len(self.encoder_.levels)), self.n_jobs)
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows of `y` that are labeled."""
        predicted = self.predict(X)
        target = encode_target(y, self.unlabeled_)
        check_consistent_length(predicted, target.codes, sample_weight)
        labeled = target.codes != UNLABELED
        if not labeled.any():
            raise InputError(
                "No row of y is labeled, so there is nothing to score. "
                "In cross-validation, pass cv=tritrain.evaluation.LabeledKFold()."
            )
        right = predicted[labeled] == target.classes[target.codes[labeled]]
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(right, weights=weights))

    def check_parameters(self) -> None:
        """Raise `InputError` for a parameter that is out of range, as `fit` would."""
        for name, allowed in {**_SHARED_PARAMETERS, **self._allowed}.items():
            allowed.check(name, getattr(self, name))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


_SHARED_PARAMETERS = {
    "encoder": ENCODER,
    "max_iter": whole_number(0),
    "n_jobs": JOBS,
    "random_state": SEED,
}
