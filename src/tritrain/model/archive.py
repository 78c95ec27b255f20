"""The model file's container: a versioned zip whose entries are checksummed."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from tritrain.errors import InputError
from tritrain.limits import UNPACKED_MODEL

FORMAT_VERSION = 2
_MANIFEST = "manifest.json"
_FORMAT = "tritrain model"
_TRIED_BYTES = 8_192


def write_archive(path: Path, entries: Mapping[str, bytes]) -> None:
    UNPACKED_MODEL.check(sum(map(len, entries.values())), "The model")
    manifest = {"format": _FORMAT, "version": FORMAT_VERSION, "sha256": _checksums(entries)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {
            _MANIFEST: json.dumps(manifest, indent=1).encode(),
            **entries,
        }.items():
            # A ZipInfo of our own has no date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, _compression(content), compresslevel=1)


def _compression(content: bytes) -> int:
    """Fitted weights shrink little, and packing them would take a tenth of a small run."""
    start = len(content) // 2
    middle = content[start : start + _TRIED_BYTES]
    is_dense = len(middle) == _TRIED_BYTES and len(zlib.compress(middle, 1)) > 0.7 * len(middle)
    return zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED


def read_archive(file: BinaryIO, name: str) -> tuple[dict[str, bytes], int]:
    """The entries and their version. Anything wrong raises, and `load` words the error."""
    with open_bounded(file, name) as archive:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] != _FORMAT or manifest["version"] < 1:
            raise ValueError("it is another kind of file")
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(
                f"{name} was written by a newer tritrain, in format version {manifest['version']}. "
                f"This one reads up to version {FORMAT_VERSION}: upgrade tritrain."
            )
        entries = {entry: archive.read(entry) for entry in archive.namelist() if entry != _MANIFEST}
    if _checksums(entries) != manifest["sha256"]:
        raise ValueError("it was altered after it was saved")
    return entries, manifest["version"]


def open_bounded(file: BinaryIO, name: str) -> zipfile.ZipFile:
    """Open a zip, unless it would unpack past the limit."""
    archive = zipfile.ZipFile(file)
    UNPACKED_MODEL.check(sum(entry.file_size for entry in archive.infolist()), name)
    return archive


def _checksums(entries: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in entries.items()}
