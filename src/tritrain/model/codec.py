"""Fitted state to JSON and arrays, and back. `docs/model-file.md` describes the result."""

import dataclasses
import functools
import io
import json
import math
import pkgutil
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from tritrain.columns.digests import Levels
from tritrain.errors import InputError
from tritrain.methods.core.method import Method
from tritrain.methods.core.task import Member
from tritrain.model import foreign
from tritrain.model.migration import migrate
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.model.stored_types import STORED_TYPES

_STATE = "model.json"
_STORED_NAMES = {f"tritrain.{home}": name for name, home in STORED_TYPES.items()}
_MAX_PARTS = 1_000_000  # Counting repeats: a few shared objects could stand for endless work.


def encode(root: Any) -> dict[str, bytes]:
    """The archive's entries for a stored object and everything that it refers to."""
    encoder = _Encoder()
    encoder.value(root)
    return {_STATE: json.dumps(encoder.objects, allow_nan=False).encode(), **encoder.entries}


def decode(entries: Mapping[str, bytes], version: int) -> Any:
    """Rebuild the last object of the list, checking each field's type on the way."""
    decoder = _Decoder(entries)
    for stored in migrate(json.loads(entries[_STATE]), version):
        decoder.add(stored["type"], stored["fields"])
    return decoder.objects[-1]


class _Encoder:
    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.entries: dict[str, bytes] = {}
        self._seen: dict[int, tuple[Any, Any]] = {}  # Holds each value, so that ids stay unique.

    def value(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self.value(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case bytes():
                return {"bytes": value.hex()}
            case tuple():
                return [self.value(item) for item in value]
            case list() | range() | pd.Index():
                return {"list": [self.value(item) for item in value]}
            case dict():
                return {"dict": {key: self.value(item) for key, item in value.items()}}
            case np.ndarray() if value.dtype == object:
                return {"vector": [self.value(item) for item in value]}
        if id(value) not in self._seen:  # What members share is stored once.
            self._seen[id(value)] = (value, self._reference(value))
        return self._seen[id(value)][1]

    def _reference(self, value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            content = io.BytesIO()
            np.save(content, value, allow_pickle=False)
            return {"array": self._entry("npy", content.getvalue())}
        if isinstance(value, Method):
            return self.value(SavedEstimator.of(value))
        if kind := _STORED_NAMES.get(f"{type(value).__module__}.{type(value).__name__}"):
            fields = {name: self.value(getattr(value, name)) for name in stored_fields(kind)}
            self.objects.append({"type": kind, "fields": fields})
            return {"object": len(self.objects) - 1}
        if hasattr(value, "get_params"):
            return {"skops": self._entry("skops", foreign.dump(value))}
        raise InputError(f"A model file cannot hold a value of the type {type(value).__name__}.")

    def _entry(self, suffix: str, content: bytes) -> str:
        name = f"{len(self.entries)}.{suffix}"
        self.entries[name] = content
        return name


class _Decoder:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.objects: list[Any] = []
        self._entries = entries
        self._parts: list[int] = []
        self._entry = functools.cache(self._read_entry)

    def add(self, kind: str, fields: dict[str, Any]) -> None:
        self._parts.append(1)
        values = {name: self._value(field) for name, field in fields.items()}
        hints = stored_fields(kind)
        if values.keys() != hints.keys() or not all(_fits(values[n], hints[n]) for n in hints):
            raise ValueError(f"a {kind} has the wrong fields")
        arrays = [value for value in values.values() if isinstance(value, np.ndarray)]
        if kind != "estimator" and any(array.dtype.kind not in "fiub" for array in arrays):
            raise ValueError(f"a {kind} has an array of something other than numbers")
        if self._parts[-1] > _MAX_PARTS:
            raise ValueError("it has too many parts")
        built = _stored_type(kind)(**values)
        if hasattr(built, "check"):
            built.check()
        self.objects.append(built)

    def _value(self, stored: Any) -> Any:
        match stored:
            case None | bool() | int() | float() | str() | Levels():  # A migration makes levels.
                return stored
            case list():
                return tuple(map(self._value, stored))
            case {"float": str(text)}:
                return float(text)
            case {"bytes": str(digits)}:
                return bytes.fromhex(digits)
            case {"list": list(items)}:
                return list(map(self._value, items))
            case {"dict": dict(items)}:
                return {key: self._value(item) for key, item in items.items()}
            case {"vector": list(items)}:
                return np.fromiter(map(self._value, items), object)
            case {"array": str(name)} | {"skops": str(name)}:
                return self._entry(name)
            case {"object": int(number)} if 0 <= number < len(self.objects):
                self._parts[-1] += self._parts[number]
                return self.objects[number]
        raise ValueError("it holds a value of no known form")

    def _read_entry(self, name: str) -> Any:
        if name.endswith(".skops"):
            return foreign.load(self._entries[name])
        return np.lib.format.read_array(io.BytesIO(self._entries[name]), allow_pickle=False)


def _stored_type(kind: str) -> type:
    return pkgutil.resolve_name(":".join(f"tritrain.{STORED_TYPES[kind]}".rsplit(".", 1)))


@functools.cache
def stored_fields(kind: str) -> dict[str, Any]:
    """The names and types of a stored type's fields."""
    stored_type = _stored_type(kind)
    hints = typing.get_type_hints(stored_type)
    fields = dataclasses.fields(stored_type)
    return {each.name: hints[each.name] for each in fields if each.metadata.get("stored", True)}


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value is of the type that its field is annotated with."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return isinstance(value, str | int) and value in arguments
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, arguments[1]) for item in value.values())
    if origin is tuple:
        if not isinstance(value, tuple):
            return False
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return len(hints) == len(value) and all(map(_fits, value, hints))
    if hint is Member:
        return hasattr(value, "probabilities")
    return hint is Any or isinstance(value, int | float if hint is float else hint)
