"""What a worker is asked before the work starts. Each check raises `InputError` on the worker."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import pyarrow as pa

import tritrain
from tritrain.columns import Schema
from tritrain.columns.kinds.text import Worded
from tritrain.columns.sentences.encoder import SentenceEncoder
from tritrain.errors import InputError
from tritrain.tables.cells import spread
from tritrain.workflow.workers import Workers

_CHECKED_FILES = 200
_SHARED = "Every machine must see the input and output folders under the same paths."


@cache
def fingerprint() -> str:
    """Of this tritrain's code, which can change while its version number stays."""
    sources = sorted(Path(tritrain.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(path.read_text("utf-8") for path in sources).encode()).hexdigest()


def require_inputs(workers: Workers, paths: Sequence[Path]) -> None:
    if workers.are_remote:
        checked = [paths[place] for place in spread(len(paths), _CHECKED_FILES)]
        workers.require(partial(_can_read, {str(path): path.stat().st_size for path in checked}))


def require_output(workers: Workers, folder: Path) -> None:
    """A folder of the same name is not enough: the workers must find a file that is put there."""
    if workers.are_remote:
        nearest = next(p for p in (folder.resolve(), *folder.resolve().parents) if p.is_dir())
        with NamedTemporaryFile(dir=nearest, prefix=".tritrain-") as marker:
            workers.require(partial(_can_write_beside, marker.name))


def require_encoders(workers: Workers, schema: Schema) -> None:
    for encoder in {column.sentences for column in schema.used if isinstance(column, Worded)}:
        if encoder:
            workers.require(partial(_can_encode, encoder))


def _can_read(sizes: dict[str, int]) -> None:
    for path, size in sizes.items():
        if not os.access(path, os.R_OK):
            raise InputError(f"It cannot read {path}. {_SHARED}")
        if Path(path).stat().st_size != size:
            raise InputError(f"It sees another file as {path}. {_SHARED}")


def _can_write_beside(marker: str) -> None:
    folder = Path(marker).parent
    if not os.path.lexists(marker):
        raise InputError(f"It does not see this machine's folder {folder}. {_SHARED}")
    if not os.access(folder, os.W_OK):
        raise InputError(f"It may not write to {folder}.")


def _can_encode(encoder: SentenceEncoder) -> None:
    encoder.encode(pa.array(["a"]))
