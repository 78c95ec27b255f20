"""The methods by the names that the command knows them by. Importing this loads none of them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import tritrain
from tritrain.errors import InputError

if TYPE_CHECKING:
    from tritrain.methods.core.base import SemiSupervisedClassifier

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


def method_class(name: str) -> "type[SemiSupervisedClassifier]":
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return getattr(tritrain, METHODS[name])


def method_name(estimator: "SemiSupervisedClassifier") -> str:
    """The name of a built-in method. A subclass has none, since it may behave otherwise."""
    kind = type(estimator)
    for name, class_name in METHODS.items():
        if kind.__name__ == class_name and kind is method_class(name):
            return name
    raise InputError(f"{kind.__name__} is not one of tritrain's own estimators.")


def make_method(
    name: str, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> "SemiSupervisedClassifier":
    """A seeded estimator, with any of its parameters set by name."""
    estimator = method_class(name)(random_state=seed)
    known = estimator.get_params()
    for parameter in settings or {}:
        if parameter not in known:
            raise InputError(f"{name} has no parameter {parameter!r}. It has {', '.join(known)}.")
    return estimator.set_params(**(settings or {}))
