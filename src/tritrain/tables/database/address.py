"""Where a database is, and transactions on it. The password goes nowhere but to the driver."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn, Self

import sqlalchemy as sa

from tritrain.errors import InputError

_SECRET_PARAMETER = re.compile(r"(?i)pass|pwd|secret|token|key|odbc_connect")
_CONNECT_SECONDS = 10


@dataclass(frozen=True, repr=False)
class Address:
    url: sa.URL

    @classmethod
    def parse(cls, data: str | Path) -> Self:
        text = str(data)
        if "://" not in text and Path(text).is_file():
            return cls(sa.URL.create("sqlite", database=text))
        try:
            url = sa.make_url(text.strip())
            # Past a bare @, the rest of a password would be taken for the host, and shown.
            if url.password is not None and text.count("@") > 1 + (url.username or "").count("@"):
                raise ValueError
        except (sa.exc.ArgumentError, ValueError):
            _refuse(
                "The database is neither a SQLite file nor a URL such as "
                "postgresql://user:password@host/name. In a password, write @ as %40."
            )
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        return cls(url)

    @property
    def path(self) -> Path | None:
        is_sqlite = self.url.get_backend_name() == "sqlite"
        return Path((self.url.database or "").removeprefix("file:")) if is_sqlite else None

    @property
    def name(self) -> str:
        url = self.url
        shown = sa.URL.create(
            url.get_backend_name(), url.username, None, url.host, url.port, url.database
        )
        return str(self.path or shown)

    @contextmanager
    def transaction(self, writes: bool) -> Iterator[sa.Connection]:
        """Commits only if it `writes` and the `with` block succeeds."""
        try:
            with self._connect(writes) as connection:
                yield connection
                if writes:
                    connection.commit()
        except sa.exc.SQLAlchemyError as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            _refuse(f"Cannot {'write to' if writes else 'read'} {self.name}: {self._masked(cause)}")

    def _connect(self, writes: bool) -> sa.Connection:
        if self.path:
            return _connect_to_sqlite(self.path, writes)
        url, backend = self.url, self.url.get_backend_name()
        if backend == "postgresql" and url.get_driver_name().startswith("psycopg"):
            url = url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **url.query})
        try:
            engine = sa.create_engine(url, poolclass=sa.NullPool)
        except sa.exc.NoSuchModuleError:
            _refuse(
                f"SQLAlchemy knows no database called {url.drivername!r}. If the URL leads to a "
                "file, download it first."
            )
        except ImportError as error:
            package = "'tritrain[postgres]'" if url.get_driver_name() == "psycopg" else error.name
            _refuse(f"{self.name} needs a driver that is not installed: pip install {package}")
        connection = engine.connect()
        if backend == "postgresql" and not writes:
            connection.execution_options(postgresql_readonly=True)
            # Otherwise a second pass over a table with no key may start in its middle.
            connection.exec_driver_sql("SELECT set_config('synchronize_seqscans', 'off', true)")
        return connection

    def _masked(self, message: str) -> str:
        secrets = [self.url.password or ""]
        for name, values in self.url.normalized_query.items():
            secrets += values if _SECRET_PARAMETER.search(name) else ()
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***")
        return message


def _connect_to_sqlite(path: Path, writes: bool) -> sa.Connection:
    """In neither mode is a missing file created."""
    uri = f"{path.absolute().as_uri()}?mode={'rw' if writes else 'ro'}"
    connect = partial(sqlite3.connect, uri, uri=True, isolation_level=None, check_same_thread=False)
    connection = sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool).connect()
    try:
        # Answers are written while rows are still being read, which locks the file until the end.
        connection.exec_driver_sql("PRAGMA cache_spill = OFF")
        connection.exec_driver_sql("BEGIN")  # sqlite3 would leave CREATE TABLE outside
    except sa.exc.SQLAlchemyError:
        connection.close()
        raise
    return connection


def _refuse(message: str) -> NoReturn:
    """Raise with no other error attached, since that one may quote the URL."""
    error = InputError(message)
    try:
        raise error
    finally:
        error.__context__ = None
