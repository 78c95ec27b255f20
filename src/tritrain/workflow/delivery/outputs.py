"""Which files a job may replace. A user's input and a user's edits never are."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock, Timeout

from tritrain.errors import InputError


@contextmanager
def locked(output: Path | None) -> Iterator[None]:
    """Refuse a second run that would write to the same place. The lock ends with the process."""
    with ExitStack() as held:
        if output is not None:
            key = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:24]
            try:
                held.enter_context(FileLock(Path(gettempdir(), f"tritrain-{key}.lock"), 0, 0o666))
            except Timeout:
                raise InputError(
                    f"Another run is writing to {output}. Wait for it, or choose another --out."
                ) from None
        yield


def claim(outputs: Iterable[Path], inputs: Iterable[Path], force: bool) -> None:
    """Before the work starts, refuse outputs that must not or cannot be written."""
    read = {_identity(path) for path in inputs if path.exists()}
    for path in outputs:
        if path.name == "-":
            raise InputError("tritrain writes to files, not to standard output. Name one in --out.")
        if not path.exists():
            _require_writable(next(p for p in path.absolute().parents if p.exists()), path)
        elif _identity(path) in read:
            raise InputError(f"{path} is an input, which is never replaced. Choose another --out.")
        elif not path.is_file() or path.is_symlink():
            raise InputError(f"{path} is not a file that can be replaced. Choose another --out.")
        elif _was_edited(path):
            raise InputError(
                f"{path} was edited after tritrain wrote it, so not even --force replaces it. "
                "Choose another --out, or move the file away."
            )
        elif (
            not _is_never_typed_into(path) and path.stat().st_size and not _record_of(path).exists()
        ):
            raise InputError(
                f"{path} exists already, and nothing shows that it is as tritrain wrote it, so not "
                "even --force replaces it. Choose another --out, or move the file away."
            )
        elif not force:
            raise InputError(
                f"{path} exists already. Pass --force to replace it, or another --out."
            )
        else:
            _require_writable(path.absolute().parent, path)


def claim_folder(folder: Path, inputs: Iterable[Path], force: bool) -> None:
    """The same for a folder of parts, which may hold nothing but parts that tritrain wrote."""
    if not folder.is_dir():
        if folder.exists():
            raise InputError(
                f"{folder} is a file, but parts go into a folder. Choose another --out."
            )
        claim([folder], inputs, force)
        return
    held = set(folder.iterdir())
    parts = {path for path in held if _record_of(path) in held}
    if strangers := held - parts - set(map(_record_of, parts)):
        raise InputError(
            f"{folder} holds {min(strangers).name}, which tritrain did not write. "
            "Choose a new or empty folder for --out."
        )
    claim(sorted(parts), inputs, force)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder beside `folder`, which takes its place only if the block succeeds."""
    folder = folder.resolve()
    made = [parent for parent in folder.parents if not parent.exists()]
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}.part")
    replaced = staging.with_suffix(".old")
    staging.mkdir()
    try:
        if folder.exists():
            shutil.copymode(folder, staging)
        yield staging
        for part in staging.iterdir() if folder.exists() else ():
            with suppress(FileNotFoundError):
                shutil.copymode(folder / part.name, part)
        for leftover in staging.glob(".*.part"):  # From a worker that was killed.
            leftover.unlink()
        if folder.exists():
            folder.rename(replaced)
        staging.rename(folder)
    finally:
        if staging.exists() and not replaced.exists():
            staging.rename(replaced)  # Out of reach of workers that are still writing.
        if not staging.exists():
            shutil.rmtree(replaced, ignore_errors=True)
        with suppress(OSError):  # Only if they are empty, after a failure.
            for parent in made:
                parent.rmdir()


def remember(table: Path) -> None:
    """Leave a hidden checksum beside a table that people may type labels into."""
    _record_of(table).write_text(_checksum(table))


def write_staged(paths: Sequence[Path], contents: Iterable[bytes]) -> None:
    """Small tables, each remembered, into a folder of `whole_folder`."""
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
        _record_of(path).write_bytes(hashlib.sha256(content).hexdigest().encode())
    for path in paths:  # Afterwards, so that the disk can take them together.
        with path.open("r+b") as written:
            os.fsync(written.fileno())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_never_typed_into(path: Path) -> bool:
    return path.name in ("model.tritrain", "report.html") or path.suffix in (".png", ".pdf")


def _was_edited(path: Path) -> bool:
    record = _record_of(path)
    return record.is_file() and record.read_bytes() != _checksum(path).encode()


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _require_writable(folder: Path, output: Path) -> None:
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {output}: {folder} is not a folder that you can write to.")
