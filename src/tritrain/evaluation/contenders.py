"""What a comparison can run: tritrain's methods, the baselines, and any other classifier."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags

from tritrain.errors import InputError
from tritrain.features.encoders import take_rows
from tritrain.features.rows import Rows, blocks
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.registry import METHODS, estimator_class
from tritrain.targets import UNLABELED

BASELINES = ("forest", "logistic", "self-training")

_FROM_SCIKIT_LEARN = {
    "single": DecisionTreeClassifier(),
    "forest": RandomForestClassifier(),
    "logistic": LogisticRegression(max_iter=1000),
    "self-training": SelfTrainingClassifier(LogisticRegression(max_iter=1000)),
}
_SEMI_SUPERVISED_PACKAGES = ("tritrain.", "sklearn.semi_supervised.", "sslearn.")


@dataclass(frozen=True)
class Contender:
    """An unfitted classifier. Unless it is semi-supervised, it sees the labeled rows alone."""

    name: str
    estimator: Any
    semi_supervised: bool

    @property
    def categorical_features(self) -> Any:
        is_ours = isinstance(self.estimator, SemiSupervisedClassifier)
        return self.estimator.categorical_features if is_ours else None

    def predict(self, train: Rows, codes: np.ndarray, test: Rows, seed: int) -> np.ndarray:
        """Fit a copy, and give a code for each test row. `codes` have no gaps."""
        estimator = self._seeded(seed)
        if isinstance(estimator, SemiSupervisedClassifier):
            model = estimator.learn(train, codes, int(codes.max()) + 1).model
            parts = (test.take(part) for part in blocks(*test.matrix.shape))
            return np.concatenate([model.probabilities(part).argmax(axis=1) for part in parts])
        seen = np.flatnonzero(self.semi_supervised | (codes != UNLABELED))
        if self._prepares_columns():
            X, X_test = take_rows(train.original, seen), test.original
        else:
            X, X_test = train.scaler.transform(train.matrix[seen]), test.scaled_by(train.scaler)
        estimator.fit(X, codes[seen])
        return np.asarray(estimator.predict(X_test))

    def _seeded(self, seed: int) -> Any:
        estimator = clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))

    def _prepares_columns(self) -> bool:
        """A Pipeline does, as do tritrain's estimators inside a search. Scaling spoils counts."""
        return any(
            hasattr(part, "steps")
            or isinstance(part, SemiSupervisedClassifier)
            or (isinstance(part, BaseEstimator) and get_tags(part).input_tags.positive_only)
            for part in _parts(self.estimator)
        )


def choose_contenders(
    methods: Iterable[Any] | Mapping[str, Any],
    settings: Mapping[str, Any],
    extras: Iterable[str] = (),
    semi_supervised: Iterable[str] = (),
) -> list[Contender]:
    """Contenders from names or estimators, then from the `extras` that are not among them.

    A setting NAME goes to each of tritrain's methods that has it, and METHOD.NAME to that one.
    """
    named = dict(methods) if isinstance(methods, Mapping) else _name_each(methods)
    named |= {name: name for name in extras if name not in named}
    if not named:
        raise InputError("There is no method to compare. Name at least one.")
    estimators = {str(name): _estimator(method) for name, method in named.items()}
    for key in sorted(settings, key=lambda key: "." in key):  # The specific ones have the last say.
        _apply(key, settings[key], estimators)
    for estimator in estimators.values():
        if isinstance(estimator, SemiSupervisedClassifier):
            estimator.check_parameters()
    declared = list(semi_supervised)
    for name in declared:
        _require_among(name, estimators)
    return [
        Contender(name, estimator, name in declared or _is_semi_supervised(estimator))
        for name, estimator in estimators.items()
    ]


def _name_each(methods: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for method in methods:
        name = method if isinstance(method, str) else type(method).__name__
        if named.setdefault(name, method) != method:
            raise InputError(f"Two methods are called {name}. Pass a dict that names each one.")
    return named


def _estimator(method: Any) -> Any:
    if not isinstance(method, str):
        is_classifier = all(hasattr(method, name) for name in ("fit", "predict", "get_params"))
        if not is_classifier or isinstance(method, type):
            raise InputError(f"A method is a name or a scikit-learn classifier, not {method!r}.")
        return clone(method)
    if method in _FROM_SCIKIT_LEARN:
        return clone(_FROM_SCIKIT_LEARN[method])
    _require_among(method, [*METHODS, *_FROM_SCIKIT_LEARN])
    return estimator_class(method)()


def _apply(key: str, value: Any, estimators: dict[str, Any]) -> None:
    method, _, parameter = key.rpartition(".")
    if method:
        _require_among(method, estimators)
        takers = [estimators[method]]
        known = takers[0].get_params()
        if parameter not in known:
            raise InputError(f"{method} has no parameter {parameter!r}. It has {', '.join(known)}.")
    else:
        ours = [e for e in estimators.values() if isinstance(e, SemiSupervisedClassifier)]
        takers = [estimator for estimator in ours if parameter in estimator.get_params()]
        if not takers:
            raise InputError(
                f"None of tritrain's methods in this run has a parameter {parameter!r}. "
                "To set a baseline's, name it too, as in forest.n_estimators."
            )
    for estimator in takers:
        estimator.set_params(**{parameter: value})


def _require_among(name: str, names: Iterable[str]) -> None:
    if name not in names:
        raise InputError(f"There is no method {name!r} here. Choose from {', '.join(names)}.")


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def _is_semi_supervised(estimator: Any) -> bool:
    return any(
        kind.__module__.startswith(_SEMI_SUPERVISED_PACKAGES)
        for part in _parts(estimator)
        for kind in type(part).__mro__
    )
