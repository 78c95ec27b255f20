"""Bringing the objects of an older model file into the current format."""

from typing import Any

# A stored object, `{"type": name, "fields": {...}}`, with its values still in their stored form.
Stored = dict[str, Any]

# Version 1 named each type after its class at the time.
_TYPES = {
    "TableModel": "table model",
    "SavedEstimator": "estimator",
    "Calibration": "calibration",
    "Step": "round",
    "Schema": "schema",
    "Profile": "column profile",
    "ArrayEncoder": "array input",
    "FoldingEncoder": "sparse input",
    "FrameEncoder": "frame input",
    "TextSpace": "words",
    "Scaler": "standardization",
    "Trees": "trees",
    "TreeMember": "tree member",
    "SmoothedTree": "smoothed tree",
    "SmoothedTreeMember": "smoothed tree member",
    "GaussianBayes": "naive bayes",
    "BayesMember": "naive bayes member",
    "NeighborVote": "neighbors member",
    "AdaptedMember": "scikit-learn member",
    "ViewMember": "view member",
    "Average": "mean",
    "Vote": "majority vote",
    "Product": "product",
    "GroupVote": "weighted vote",
    "Committee": "trio",
    "Evener": "rank scaling",
    "Projection": "projection",
    "Geometry": "geometry",
    "ForestMember": "forest member",
    "View": "feature map",
    "KernelMember": "kernel member",
    "LinearMember": "linear member",
    "Blend": "weighted mean",
    "DiffusionMap": "diffusion map",
    "Discriminant": "discriminant",
    "KernelRidge": "kernel ridge",
    "RankWarp": "rank transform",
}
_FIELDS = {"evener": "scaling", "favor": "class_weights", "view": "feature_map"}
_COLUMN_FIELDS = {
    "ignored": (),
    "number": ("convention", "unit"),
    "date": ("convention", "parts"),
    "category": ("levels", "ordered"),
    "text": ("words",),
}
_SPACES = {"evened": "rank-scaled", "slanted": "oblique"}


def migrate(objects: list[Stored], version: int) -> list[Stored]:
    """Each object keeps its place, since others refer to it by that."""
    return [_from_version_1(stored, objects) for stored in objects] if version == 1 else objects


def _from_version_1(stored: Stored, objects: list[Stored]) -> Stored:
    fields = {_FIELDS.get(name, name): value for name, value in stored["fields"].items()}
    match stored["type"]:
        case "Column":
            return _column({**fields, "parts": [], "words": None})
        case "Coder":  # It held what a column had learned of its encoding.
            column = objects[fields["column"]["object"]]["fields"]
            return _column({**column, "parts": fields["date_parts"], "words": fields["space"]})
        case "FrameEncoder":
            fields = {"columns": fields["coders"]} | {n: fields[n] for n in ("names", "numbers")}
        case "View":
            fields["space"] = _SPACES.get(fields["space"], fields["space"])
    return {"type": _TYPES[stored["type"]], "fields": fields}


def _column(fields: dict[str, Any]) -> Stored:
    kept = ("name", "reason", "profile", *_COLUMN_FIELDS[fields["kind"]])
    return {"type": f"{fields['kind']} column", "fields": {name: fields[name] for name in kept}}
