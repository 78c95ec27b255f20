"""Write a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, which takes that name only if the block succeeds."""
    final = Path(path)
    # The name is cut short so that the additions cannot push it past the file system's limit.
    temporary = final.with_name(f".{final.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        # A private file's successor is private from its first byte.
        mode = stat.S_IMODE(final.stat().st_mode) if final.is_file() else None
        temporary.touch(0o666 if mode is None else 0o600, exist_ok=False)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if mode is not None:
            temporary.chmod(mode)
        temporary.replace(final)
    except OSError as error:
        if error.errno and str(error.filename or temporary) == str(temporary):
            error.filename = str(final)  # the name that the user knows
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()
