"""What a comparison can run: tritrain's methods, the baselines, and any other estimator."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.methods.core.method import Method
from tritrain.methods.registry import METHODS, REGRESSORS, plain_method


class Lineup(NamedTuple):
    """What has a name, for one kind of target. The first of the `peers` runs only when named."""

    methods: Mapping[str, str]
    # Functions, since a comparison of Trio alone is over before scikit-learn would have loaded.
    peers: Mapping[str, Callable[[], Any]]

    @property
    def baselines(self) -> list[str]:
        return list(self.peers)[1:]


_CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "single": lambda: _sklearn("tree:DecisionTreeClassifier"),
    "forest": lambda: _sklearn("ensemble:RandomForestClassifier"),
    "logistic": lambda: _sklearn("linear_model:LogisticRegression", max_iter=1000),
    "self-training": lambda: _sklearn(
        "semi_supervised:SelfTrainingClassifier", estimator=_CLASSIFIERS["logistic"]()
    ),
}
_REGRESSORS: dict[str, Callable[[], Any]] = {
    "single": lambda: _sklearn("tree:DecisionTreeRegressor"),
    "forest": lambda: _sklearn("ensemble:RandomForestRegressor"),
    "ridge": lambda: _sklearn("linear_model:RidgeCV"),
}
LINEUPS = {
    "classes": Lineup(METHODS, _CLASSIFIERS),
    "tags": Lineup(METHODS, _CLASSIFIERS),
    "amounts": Lineup(REGRESSORS, _REGRESSORS),
}
_SEMI_SUPERVISED_PACKAGES = ("tritrain.", "sklearn.semi_supervised.", "sslearn.")


@dataclass(frozen=True)
class Contender:
    """An unfitted estimator. Unless it is semi-supervised, it sees the labeled rows alone."""

    name: str
    estimator: Any
    semi_supervised: bool

    @property
    def is_ours(self) -> bool:
        """Whether it learns from encoded rows."""
        return isinstance(self.estimator, Method)

    @property
    def is_thread_safe(self) -> bool:
        """It is not, until it is `seeded`."""
        return self.is_ours and self.estimator.most_at_once != 1

    @property
    def categorical_features(self) -> Any:
        return self.estimator.categorical_features if self.is_ours else None

    def seeded(self, seed: int) -> Self:
        unseeded = [
            name
            for name, value in _parameters(self.estimator).items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        return replace(self, estimator=_changed(self.estimator, dict.fromkeys(unseeded, seed)))

    def fitted(self, train: Rows, y: np.ndarray, is_labeled: np.ndarray) -> Any:
        """A copy of an outside estimator."""
        seen = np.flatnonzero(self.semi_supervised | is_labeled)
        estimator = _changed(self.estimator, {})
        estimator.fit(self.inputs(train.take(seen), train), y[seen])
        return estimator

    def inputs(self, rows: Rows, train: Rows) -> Any:
        """These rows as an outside estimator takes them."""
        return rows.original if self._prepares_columns() else rows.scaled_by(train.scaler)

    def _prepares_columns(self) -> bool:
        """A Pipeline does, as do tritrain's estimators inside a search. Scaling spoils counts."""
        from sklearn.base import BaseEstimator
        from sklearn.utils import get_tags

        return any(
            hasattr(part, "steps")
            or isinstance(part, Method)
            or (isinstance(part, BaseEstimator) and get_tags(part).input_tags.positive_only)
            for part in _parts(self.estimator)
        )


def choose_contenders(
    methods: Iterable[Any] | Mapping[str, Any],
    settings: Mapping[str, Any],
    extras: Iterable[str] = (),
    semi_supervised: Iterable[str] = (),
    task: str = "classes",
) -> list[Contender]:
    """Contenders from names or estimators, then from the `extras` that are not among them.

    A setting NAME goes to each of tritrain's methods that has it, and METHOD.NAME to that one.
    """
    named = dict(methods) if isinstance(methods, Mapping) else _name_each(methods)
    named |= {name: name for name in extras if name not in named}
    if not named:
        raise InputError("There is no method to compare. Name at least one.")
    estimators = {str(name): _estimator(method, task) for name, method in named.items()}
    for key in sorted(settings, key=lambda key: "." in key):  # The specific ones have the last say.
        _apply(key, settings[key], estimators)
    for estimator in estimators.values():
        if isinstance(estimator, Method):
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


def _estimator(method: Any, task: str) -> Any:
    lineup, kind = LINEUPS[task], "regressor" if task == "amounts" else "classifier"
    if not isinstance(method, str):
        from sklearn.base import ClassifierMixin, RegressorMixin

        is_estimator = all(hasattr(method, name) for name in ("fit", "predict", "get_params"))
        other = ClassifierMixin if task == "amounts" else RegressorMixin
        if not is_estimator or isinstance(method, type | other):
            raise InputError(f"A method is a name or a scikit-learn {kind}, not {method!r}.")
        return _changed(method, {})
    if method in lineup.peers:
        return lineup.peers[method]()
    _require_among(method, [*lineup.methods, *lineup.peers])
    return plain_method(method, {"random_state": None}, among=lineup.methods)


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
        ours = [name for name, e in estimators.items() if isinstance(e, Method)]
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
