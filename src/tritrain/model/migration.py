"""Bringing the objects of an older model file into the current format."""

import re
from typing import Any

from tritrain.columns.digests import Levels, digest, make_key

# A stored object, `{"type": name, "fields": {...}}`, with its values still in their stored form.
Stored = dict[str, Any]

# Version 1 named each type after its class at the time. Any other is now that name in words.
_TYPES = {
    "TableModel": "class model",
    "SavedEstimator": "estimator",
    "Step": "round",
    "Profile": "column profile",
    "ArrayEncoder": "array input",
    "FoldingEncoder": "sparse input",
    "FrameEncoder": "frame input",
    "TextSpace": "words",
    "Scaler": "standardization",
    "GaussianBayes": "naive bayes",
    "BayesMember": "naive bayes member",
    "NeighborVote": "neighbors member",
    "AdaptedMember": "scikit-learn member",
    "Average": "mean",
    "Vote": "majority vote",
    "GroupVote": "weighted vote",
    "Committee": "trio",
    "Evener": "rank scaling",
    "View": "feature map",
    "Blend": "weighted mean",
    "RankWarp": "rank transform",
}
_FIELDS = {"evener": "scaling", "favor": "class_weights", "view": "feature_map"}
_COLUMN_FIELDS = {
    "ignored": (),
    "number": ("convention", "unit"),
    "date": ("convention", "parts"),
    "category": ("levels", "ordered"),
    "text": ("words", "sentences", "meaning_axes"),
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
        case "TableModel":
            fields |= {"outlook": None, "fitted": fields["estimator"]}
            del fields["estimator"]
        case "Calibration":
            fields |= {"class_weights": [], "ceilings": []}
        case "Schema":
            fields["personal"] = []
        case "TextSpace":
            key = make_key(fields["terms"])
            terms = [digest(key, term) for term in fields["terms"]]
            fields |= {"key": key, "terms": terms, "cut": "stems"}
        case "Evener":
            fields["codes"] = None
        case "Committee":
            fields |= {"stores_rows": True, "quorum": None}
        case "View":
            fields["space"] = _SPACES.get(fields["space"], fields["space"])
    in_words = re.sub("(?<=.)(?=[A-Z])", " ", stored["type"]).lower()
    return {"type": _TYPES.get(stored["type"], in_words), "fields": fields}


def _column(fields: dict[str, Any]) -> Stored:
    fields |= {"sentences": None, "meaning_axes": None}
    fields["levels"] = Levels.of(fields["levels"])
    kept = ("name", "reason", "profile", *_COLUMN_FIELDS[fields["kind"]])
    return {"type": f"{fields['kind']} column", "fields": {name: fields[name] for name in kept}}
