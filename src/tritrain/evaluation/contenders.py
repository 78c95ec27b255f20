"""What a comparison can run: tritrain's methods, the baselines, and any other classifier."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tritrain.errors import InputError
from tritrain.features.encoders import take_rows
from tritrain.features.rows import Rows, blocks
from tritrain.methods.core.method import ClassificationMethod
from tritrain.methods.registry import METHODS, plain_method
from tritrain.targets import UNLABELED

BASELINES = ("forest", "logistic", "self-training")

# By name, since a comparison of Trio alone is over before scikit-learn would have loaded.
_FROM_SCIKIT_LEARN: dict[str, Callable[[], Any]] = {
    "single": lambda: _sklearn("tree:DecisionTreeClassifier"),
    "forest": lambda: _sklearn("ensemble:RandomForestClassifier"),
    "logistic": lambda: _sklearn("linear_model:LogisticRegression", max_iter=1000),
    "self-training": lambda: _sklearn(
        "semi_supervised:SelfTrainingClassifier", estimator=_FROM_SCIKIT_LEARN["logistic"]()
    ),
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
        is_ours = isinstance(self.estimator, ClassificationMethod)
        return self.estimator.categorical_features if is_ours else None

    def predict(self, train: Rows, codes: np.ndarray, test: Rows, seed: int) -> np.ndarray:
        """Fit a copy, and give a code for each test row. `codes` have no gaps."""
        estimator = self._seeded(seed)
        if isinstance(estimator, ClassificationMethod):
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
        unseeded = [
            name
            for name, value in _parameters(self.estimator).items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        return _changed(self.estimator, dict.fromkeys(unseeded, seed))

    @property
    def is_thread_safe(self) -> bool:
        seeded = self._seeded(0)
        return isinstance(seeded, ClassificationMethod) and seeded.most_at_once != 1

    def _prepares_columns(self) -> bool:
        """A Pipeline does, as do tritrain's estimators inside a search. Scaling spoils counts."""
        from sklearn.base import BaseEstimator
        from sklearn.utils import get_tags

        return any(
            hasattr(part, "steps")
            or isinstance(part, ClassificationMethod)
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
        if isinstance(estimator, ClassificationMethod):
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
        return _changed(method, {})
    if method in _FROM_SCIKIT_LEARN:
        return _FROM_SCIKIT_LEARN[method]()
    _require_among(method, [*METHODS, *_FROM_SCIKIT_LEARN])
    return plain_method(method, {"random_state": None})


def _sklearn(name: str, **parameters: Any) -> Any:
    return pkgutil.resolve_name(f"sklearn.{name}")(**parameters)


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else estimator.parameters()


def _changed(estimator: Any, changes: Mapping[str, Any]) -> Any:
    """An unfitted copy of an estimator or of a plain method."""
    if not hasattr(estimator, "get_params"):
        return replace(estimator, **changes)
    from sklearn.base import clone

    return clone(estimator).set_params(**changes)


def _apply(key: str, value: Any, estimators: dict[str, Any]) -> None:
    method, _, parameter = key.rpartition(".")
    if method:
        _require_among(method, estimators)
        takers, known = [method], sorted(_parameters(estimators[method]))
        if parameter not in known:
            raise InputError(f"{method} has no parameter {parameter!r}. It has {', '.join(known)}.")
    else:
        ours = [name for name, e in estimators.items() if isinstance(e, ClassificationMethod)]
        takers = [name for name in ours if parameter in _parameters(estimators[name])]
        if not takers:
            raise InputError(
                f"None of tritrain's methods in this run has a parameter {parameter!r}. "
                "To set a baseline's, name it too, as in forest.n_estimators."
            )
    for name in takers:
        estimators[name] = _changed(estimators[name], {parameter: value})


def _require_among(name: str, names: Iterable[str]) -> None:
    if name not in names:
        raise InputError(f"There is no method {name!r} here. Choose from {', '.join(names)}.")


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *_parameters(estimator).values()]


def _is_semi_supervised(estimator: Any) -> bool:
    return any(
        kind.__module__.startswith(_SEMI_SUPERVISED_PACKAGES)
        for part in _parts(estimator)
        for kind in type(part).__mro__
    )
