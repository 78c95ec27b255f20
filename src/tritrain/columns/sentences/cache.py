"""Vectors kept between runs, under a hash of their encoder and text. No text is kept."""

import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_dir

MOST_BYTES = 256_000_000

_PATIENCE = 5  # Seconds to wait for another run's write.


def read(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """The vectors that are there. A cache that cannot be used is as good as an empty one."""
    try:
        with _database() as database:
            marks = ",".join("?" * len(keys))
            return dict(database.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", keys))
    except (OSError, sqlite3.Error) as error:
        logging.getLogger("tritrain").debug("The cache of vectors cannot be read: %s", error)
        return {}


def write(vectors: Mapping[bytes, bytes]) -> None:
    """Add vectors of one size, and drop the oldest of those past the bound."""
    most = MOST_BYTES // (100 + max(map(len, vectors.values())))
    try:
        with _database() as database, database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
            database.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [most]
            )
    except (OSError, sqlite3.Error) as error:
        logging.getLogger("tritrain").debug("The cache of vectors cannot be written: %s", error)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = Path(os.environ.get("TRITRAIN_CACHE") or user_cache_dir("tritrain"))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / "vectors.sqlite"
    if not path.exists():
        path.touch(0o600)  # SQLite gives its journal the same mode.
    try:
        with closing(sqlite3.connect(path, _PATIENCE)) as database:
            database.execute("PRAGMA page_size = 16384")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            path.unlink(missing_ok=True)
        raise
