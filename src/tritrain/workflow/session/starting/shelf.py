"""The tables that the page may open, and where each one's labels are kept."""

import filecmp
import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from tritrain.tables.sources import stem_of
from tritrain.tables.table import plain_suffix
from tritrain.workflow.session.saving.labels_file import SUFFIX, read_head

UPLOADS = "tritrain-uploads"

_TABLE_SUFFIXES = re.compile(
    r"\.(csv|tsv|tab|data?|xls[xm]?|ods|parquet|pq|(nd)?jsonl?|arff|sav|dta|sas7bdat|sqlite3?|db)"
)
_MOST_LISTED = 100


@dataclass(frozen=True)
class Entry:
    """`data` is what the command takes. `name` never holds a database's password."""

    data: str
    name: str
    home: Path  # For its labels and results.

    @classmethod
    def of(cls, data: str | Path, folder: Path) -> Self:
        """Its home is the folder that it is in or, if that cannot be written, this one."""
        if not os.path.exists(data):  # noqa: PTH110  (A URL may be no valid file name.)
            return cls(str(data), stem_of(data), folder)
        path = Path(os.path.abspath(data))  # noqa: PTH100  (A link keeps its own name.)
        return cls(str(path), path.name, path.parent if os.access(path.parent, os.W_OK) else folder)

    def labels_path(self, target: str, sheet: str | None) -> Path:
        parts = filter(None, [self.name, sheet, target])
        return self.home / (".".join(map(_for_a_file_name, parts)) + SUFFIX)

    def labels_files(self) -> dict[Path, str]:
        """Each with its target."""
        start = _for_a_file_name(self.name)
        paths = [p for p in _files_in(self.home, start) if p.name.endswith(SUFFIX)]
        heads = {path: read_head(path) for path in paths}
        return {path: h["target"] for path, h in heads.items() if h and h["table"] == self.name}


class Shelf:
    """The page names a table by its key here, and so reaches no other file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._named: dict[str, Entry] = {}

    def add(self, data: str | Path) -> str:
        """One that the command names, wherever it is. Returns its key."""
        entry = Entry.of(data, self.folder)
        key = entry.name if entry.data == str(self.folder / entry.name) else f":{entry.name}"
        self._named[key] = entry
        return key

    def entries(self) -> dict[str, Entry]:
        """The latest first."""
        here = [p for p in _files_in(self.folder) if _TABLE_SUFFIXES.fullmatch(plain_suffix(p))]
        paths = [p for p in here + _files_in(self.folder / UPLOADS) if not p.name.endswith(SUFFIX)]
        paths.sort(key=lambda path: -path.stat().st_mtime)
        return self._named | {self._key(path): Entry.of(path, self.folder) for path in paths}

    def listing(self) -> dict[str, Any]:
        tables = [
            {
                "file": key,
                "name": entry.name,
                "is_copy": key.startswith(f"{UPLOADS}/"),
                "targets": sorted(set(entry.labels_files().values())),
            }
            for key, entry in list(self.entries().items())[:_MOST_LISTED]
        ]
        return {"folder": str(self.folder), "tables": tables}

    @contextmanager
    def inbox(self) -> Iterator[Path]:
        """A hidden file to write an upload to, for `keep`."""
        path = self.folder / f".{UPLOADS}.{secrets.token_hex(4)}.part"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, upload: Path, name: str) -> str:
        """Under its name, so that a later version finds its labels. Returns its key."""
        name = (
            re.sub(r'[\x00-\x1f\ud800-\udfff<>:"/\\|?*]', "_", name).lstrip(". ")[-100:] or "table"
        )
        here, copy = self.folder / name, self.folder / UPLOADS / name.replace(SUFFIX, ".jsonl")
        for path in (copy, here):
            is_listed = self._key(path) in self.entries()
            if is_listed and filecmp.cmp(path, upload, shallow=False):
                return self._key(path)
        if copy.exists():
            earlier = copy.parent / "earlier" / f"{datetime.now():%Y-%m-%d %H%M%S.%f} {name}"
            earlier.parent.mkdir(exist_ok=True)
            copy.rename(earlier)
        copy.parent.mkdir(exist_ok=True)
        return self._key(upload.rename(copy))

    def _key(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _files_in(folder: Path, start: str = "") -> list[Path]:
    with suppress(OSError):
        paths = (p for p in folder.iterdir() if p.name.startswith(start) and p.name[0] != ".")
        return list(filter(Path.is_file, paths))
    return []


def _for_a_file_name(name: str) -> str:
    """A name that no file system refuses, and that no other name becomes."""
    encoded = name.encode(errors="replace")
    if re.fullmatch(r"\w[\w .()-]*", name) and len(encoded) <= 60:
        return name
    short = re.sub(r"[^\w-]+", "_", name).encode()[:50].decode(errors="ignore")
    return f"{short}-{hashlib.sha256(encoded).hexdigest()[:6]}"
