"""scikit-learn's estimator protocol, written once for every method."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from tritrain.errors import InputError
from tritrain.features.encoders import align, as_table, feature_names, take_rows
from tritrain.features.rows import Rows, blocks
from tritrain.methods.core.method import ClassificationMethod, Method
from tritrain.methods.core.reencoded import with_encoder_at
from tritrain.methods.core.stored_rows import holds_rows
from tritrain.methods.core.task import Result, map_in_threads, predict_rows
from tritrain.targets import UNLABELED
from tritrain.targets.arrays import encode_target, require_classes


class SemiSupervisedEstimator(BaseEstimator, Method):
    """What classifiers and regressors share: reading X, and the account of the fit."""

    @property
    def stores_rows(self) -> bool:
        """Whether the fitted model holds rows of X, which whoever has its file can read."""
        check_is_fitted(self)
        return holds_rows(self.model_)

    def with_encoder_at(self, name: str | os.PathLike[str]) -> Self:
        """A copy of the fitted estimator that finds its sentence encoder in another folder."""
        check_is_fitted(self)
        moved = copy(self)
        moved.encoder_, moved.model_ = with_encoder_at(self.encoder_, self.model_, os.fspath(name))
        return moved

    def _training_rows(self, X: Any) -> Rows:
        self.check_parameters()
        if isinstance(X, Rows):
            return X
        return Rows.fit(X, self.categorical_features, sentences=self.encoder)

    def _adopt(self, result: Result, rows: Rows) -> None:
        """Become the fitted estimator of what the method learned from these rows."""
        self.n_features_in_ = rows.original.shape[1]
        if (names := feature_names(rows.original)) is not None:
            self.feature_names_in_ = names
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self.encoder_, self.model_ = rows.encoder, result.model
        self.n_iter_, self.termination_condition_ = result.n_iter, result.termination
        self.history_ = [vars(step) for step in result.history]

    def _answer(self, X: Any, answer: Callable[[Rows], np.ndarray], n_columns: int) -> np.ndarray:
        """`answer` for new rows, a block at a time. A frame's columns are matched by name."""
        table = align(as_table(X), self.encoder_, self.n_features_in_, type(self).__name__)
        answers = np.empty((table.shape[0], n_columns))

        def fill(part: slice) -> None:
            with np.errstate(under="ignore"):
                answers[part] = answer(Rows.encode(take_rows(table, part), self.encoder_))

        map_in_threads(fill, blocks(table.shape[0], len(self.encoder_.levels)), self.n_jobs)
        return answers

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class SemiSupervisedClassifier(ClassifierMixin, SemiSupervisedEstimator, ClassificationMethod):
    """What every classifier of tritrain has in common.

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
            rows = self._training_rows(X)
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
        self._adopt(result, rows)
        self.classes_, self.unlabeled_ = target.classes, target.marker
        self.transduction_ = target.classes[codes]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`. A frame's columns are matched by name."""
        check_is_fitted(self)
        return self._answer(X, self.model_.probabilities, len(self.classes_))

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
