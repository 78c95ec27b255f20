"""The methods by the names that the command knows them by. Importing this loads none of them."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tritrain.errors import InputError

if TYPE_CHECKING:
    from tritrain.methods.core.base import SemiSupervisedClassifier

DEFAULT_METHOD = "trio"

# Name: (module, class).
METHODS = {
    "trio": ("trio.classifier", "TrioClassifier"),
    "tddc": ("tri_training.tddc", "TDDCClassifier"),
    "tri": ("tri_training.classic", "TriTrainingClassifier"),
    "tri-d": ("tri_training.disagreement", "DisagreementTriTrainingClassifier"),
    "tce": ("tri_training.cross_entropy", "CrossEntropyTriTrainingClassifier"),
    "de-tri": ("tri_training.edited", "EditedTriTrainingClassifier"),
    "co-training": ("co_training.classic", "CoTrainingClassifier"),
    "co-forest": ("co_training.co_forest", "CoForestClassifier"),
    "co-bagging": ("co_training.co_bagging", "CoBaggingClassifier"),
    "democratic": ("co_training.democratic", "DemocraticClassifier"),
    "rasco": ("co_training.rasco", "RascoClassifier"),
    "setred": ("setred", "SetredClassifier"),
    "decorate": ("decorate", "DecorateClassifier"),
    "propagation": ("propagation", "LabelPropagationClassifier"),
}


def method_class(name: str) -> "type[SemiSupervisedClassifier]":
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    module, class_name = METHODS[name]
    return getattr(import_module(f"tritrain.methods.{module}"), class_name)


def method_name(estimator: "SemiSupervisedClassifier") -> str:
    """The name of a built-in method. A subclass has none, since it may behave otherwise."""
    kind = type(estimator)
    for name, (module, class_name) in METHODS.items():
        if (kind.__module__, kind.__name__) == (f"tritrain.methods.{module}", class_name):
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
