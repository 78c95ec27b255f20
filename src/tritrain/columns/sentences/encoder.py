"""A sentence encoder as a model records it, and the choice of one for a column."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.sentences import cache as disk
from tritrain.columns.sentences.files import (
    ENGLISH,
    MULTILINGUAL,
    EncoderFiles,
    find_files,
    full_name,
)
from tritrain.columns.sentences.language import is_english
from tritrain.columns.sentences.network import Network
from tritrain.errors import InputError
from tritrain.tables.cells import spread

_READ_CHARACTERS = 2_000
_TEXTS_AT_ONCE = 500
_MOST_REMEMBERED = 30_000
_JUDGED_TEXTS = 300
_WIDEST = 16_384

_remembered: dict[bytes, bytes] = {}  # Spares the disk, and stands in where it cannot be written.
_lock = Lock()  # One caller already keeps every core busy, and the next finds its work done.


@dataclass(frozen=True)
class SentenceEncoder:
    """`name` is a model on the hub or a folder. `checksum` is that of its files."""

    name: str
    checksum: str
    width: int

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> Self:
        name = full_name(os.fspath(name))
        checksum = _network(name, may_download=True).checksum
        return cls(name, checksum, len(cls(name, checksum, 0)._vectors(["a"])[0]) // 2)

    @classmethod
    def one_of(cls, used: Sequence[Self], name: str) -> Self:
        """The encoder of this name, which must be one of those that a model was made with."""
        if name == "words":
            raise InputError(f"The model reads text with {used[0].name}, and cannot do with words.")
        found = cls.named(name)
        if found.checksum not in [each.checksum for each in used]:
            raise used[0]._mismatch(found.name, found.checksum)
        return found

    def encode(self, texts: pa.Array) -> np.ndarray:
        """A vector of length 1 for each text, or of zeros for a blank. Each is encoded once."""
        distinct = pc.utf8_slice_codeunits(texts, 0, _READ_CHARACTERS).dictionary_encode()
        if len(distinct.dictionary):
            self._open()  # Even if the cache has them all, so that it hides no missing encoder.
        found = self._vectors(distinct.dictionary.to_pylist())
        vectors = np.frombuffer(b"".join([*found, bytes(2 * self.width)]), "<f2")
        vectors = vectors.reshape(len(found) + 1, self.width).astype(np.float32)
        return vectors[distinct.indices.fill_null(-1).to_numpy()]

    def check(self) -> None:
        if not 0 < self.width <= _WIDEST:
            raise ValueError("a sentence encoder's width is out of range")

    def _vectors(self, texts: Sequence[str]) -> list[bytes]:
        """In half precision, whether they come from the cache or from the network."""
        vectors: list[bytes] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[start : start + _TEXTS_AT_ONCE]
            keys = [hashlib.sha256((self.checksum + text).encode()).digest()[:16] for text in part]
            with _lock:
                if len(_remembered) > _MOST_REMEMBERED:
                    _remembered.clear()
                if missing := [key for key in keys if key not in _remembered]:
                    _remembered.update(disk.read(missing))
                if new := {k: t for k, t in zip(keys, part, strict=True) if k not in _remembered}:
                    encoded = self._open().encode(list(new.values())).astype("<f2")
                    fresh = dict(zip(new, map(np.ndarray.tobytes, encoded), strict=True))
                    _remembered.update(fresh)
                    disk.write(fresh)
                vectors += map(_remembered.__getitem__, keys)
        return vectors

    def _open(self) -> Network:
        try:  # A model file from elsewhere cannot make this machine fetch what it likes.
            network = _network(self.name, may_download=self.name in (ENGLISH, MULTILINGUAL))
        except InputError as error:
            raise InputError(
                f"The model reads text with a sentence encoder. {error} "
                "Give its name or its folder with --encoder."
            ) from None
        if network.checksum != self.checksum:
            raise self._mismatch(self.name, network.checksum)
        return network

    def _mismatch(self, name: str, checksum: str) -> InputError:
        return InputError(
            f"The model was made with the sentence encoder {self.name}, whose checksum was "
            f"{self.checksum[:12]}. That of {name} is {checksum[:12]}, so its vectors mean "
            "something else. Give the first one's folder with --encoder, or label again."
        )


def choose_encoder(choice: str, texts: pa.Array) -> tuple[SentenceEncoder | None, str | None]:
    """The encoder that `--encoder` asks for, or None for words, and why if that is a fallback."""
    if choice == "auto":
        choice = os.environ.get("TRITRAIN_ENCODER") or choice
    if choice == "words":
        return None, None
    if choice != "auto":
        return SentenceEncoder.named(choice), None
    texts = texts.drop_null()
    sample = texts.take(spread(len(texts), _JUDGED_TEXTS)).to_pylist()
    return _default(ENGLISH if is_english(sample) else MULTILINGUAL)


@cache  # One that cannot be had is waited for only once.
def _default(name: str) -> tuple[SentenceEncoder | None, str | None]:
    try:
        return SentenceEncoder.named(name), None
    except InputError as error:
        return None, str(error)


def _network(name: str, may_download: bool) -> Network:
    files = find_files(name, may_download)
    return _loaded(files, *(path.stat().st_mtime_ns for path in files.paths))


@lru_cache(4)
def _loaded(files: EncoderFiles, *changed_at: int) -> Network:
    return Network(files)
