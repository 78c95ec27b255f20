"""The methods by the names that the command knows them by. Importing this loads none of them."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import tritrain
from tritrain.errors import InputError

if TYPE_CHECKING:
    from tritrain.methods.core.method import Method

DEFAULT_METHOD = "trio"

METHODS = {
    "trio": "TrioClassifier",
    "tddc": "TDDCClassifier",
    "tri": "TriTrainingClassifier",
    "tri-d": "DisagreementTriTrainingClassifier",
    "tce": "CrossEntropyTriTrainingClassifier",
    "safe-tri": "SafeTriTrainingClassifier",
    "mt-tri": "MultiTaskTriTrainingClassifier",
    "de-tri": "EditedTriTrainingClassifier",
    "co-training": "CoTrainingClassifier",
    "co-forest": "CoForestClassifier",
    "co-bagging": "CoBaggingClassifier",
    "democratic": "DemocraticClassifier",
    "rasco": "RascoClassifier",
    "setred": "SetredClassifier",
    "decorate": "DecorateClassifier",
    "propagation": "LabelPropagationClassifier",
}

# Amounts have methods of their own, under the same names where the idea is the same.
REGRESSORS = {"trio": "TrioRegressor", "coreg": "CoRegRegressor", "tri": "TriTrainingRegressor"}

# The estimators whose method is a class of its own, which loads without scikit-learn.
_PLAIN = {
    "TrioClassifier": "tritrain.methods.trio.method:Trio",
    "TrioRegressor": "tritrain.methods.amounts.trio.method:AmountTrio",
}


def estimator_class(name: str, among: Mapping[str, str] = METHODS) -> Any:
    return getattr(tritrain, _class_name(name, among))


def method_name(method: "Method", among: Mapping[str, str] = METHODS) -> str:
    """The name of a built-in method. A subclass has none, since it may behave otherwise."""
    kind = type(method)
    for name, class_name in among.items():
        if _PLAIN.get(class_name) == f"{kind.__module__}:{kind.__name__}" or (
            kind.__name__ == class_name and kind is estimator_class(name, among)
        ):
            return name
    raise InputError(f"{kind.__name__} is not one of tritrain's own estimators.")


def make_method(
    name: str,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    among: Mapping[str, str] = METHODS,
) -> Any:
    """A seeded estimator, with any of its parameters set by name."""
    return _configured(estimator_class(name, among), name, settings or {}, seed)


def plain_method(
    name: str, settings: Mapping[str, Any], seed: int = 0, among: Mapping[str, str] = METHODS
) -> Any:
    """The same for a caller who needs only `learn`. Where it can, it leaves scikit-learn out."""
    home = _PLAIN.get(_class_name(name, among))
    kind = pkgutil.resolve_name(home) if home else estimator_class(name, among)
    return _configured(kind, name, settings, seed)


def _class_name(name: str, among: Mapping[str, str]) -> str:
    if name not in among:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(among)}.")
    return among[name]


def _configured(kind: Any, name: str, settings: Mapping[str, Any], seed: int) -> Any:
    known = sorted(kind().parameters())
    for parameter in settings:
        if parameter not in known:
            raise InputError(f"{name} has no parameter {parameter!r}. It has {', '.join(known)}.")
    return kind(**{"random_state": seed, **settings})
