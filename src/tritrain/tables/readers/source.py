"""A file, gzipped or not, as numbered lines of text."""

import codecs
import gzip
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tritrain import limits
from tritrain.errors import InputError

_SAMPLE_CHARACTERS = 1 << 19
_ENCODING_SAMPLE = 1 << 16


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def count_line_ends(text: str) -> int:
    if "\r" not in text:
        return text.count("\n")
    return text.count("\n") + text.count("\r") - text.count("\r\n")


class Lines:
    """Text by the line or by the chunk. `number` is that of the last line handed out."""

    def __init__(self, stream: IO[str], encoding: str = "utf-8", gzipped: bool = False) -> None:
        self.encoding = encoding
        self.gzipped = gzipped
        self.number = 0
        self.waiting: deque[str] = deque()  # lines that were looked at and put back
        self._stream = stream

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        line = self.waiting.popleft() if self.waiting else self._rest_of_line()
        if not line:
            raise StopIteration
        self.number += 1
        return line

    def sample(self, most: int) -> list[str]:
        """Look at up to `most` lines (fewer if they are long) without using them up."""
        size = sum(map(len, self.waiting))
        while len(self.waiting) < most and (size < _SAMPLE_CHARACTERS or len(self.waiting) < 10):
            line = self._rest_of_line()
            if not line:
                break
            self.waiting.append(line)
            size += len(line)
        return list(self.waiting)[:most]

    def chunk(self, size: int) -> str:
        """Whole lines, about `size` characters. The caller counts them or puts them back."""
        text = "".join([*self.waiting, self._stream.read(size), self._rest_of_line()])
        self.waiting.clear()
        return text

    def put_back(self, text: str) -> None:
        self.waiting.extend(io.StringIO(text, newline=""))

    def decisions(self) -> list[str]:
        packing = "gzipped " if self.gzipped else ""
        return [f"Decoded as {packing}{self.encoding} text (change with --encoding)."]

    def output_suffix(self, suffix: str) -> str:
        return suffix + ".gz" * self.gzipped

    def _rest_of_line(self) -> str:
        line = self._stream.readline(limits.LINE_LENGTH.most + 1)
        limits.LINE_LENGTH.check(len(line), "A line")
        return line


class _BoundedGzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        return self._within_limit(super().read(-1 if size is None else size))

    def read1(self, size: int = -1) -> bytes:
        return self._within_limit(super().read1(size))

    def _within_limit(self, data: bytes) -> bytes:
        limits.UNPACKED_GZIP.check(self.tell(), "It")
        return data


@contextmanager
def open_lines(path: Path, encoding: str | None) -> Iterator[Lines]:
    gzipped = is_gzip(path)
    with cast(IO[bytes], _BoundedGzip(path) if gzipped else path.open("rb")) as file:
        encoding = codecs.lookup(encoding or _guess_encoding(file)).name
        file.seek(0)
        try:
            with io.TextIOWrapper(file, encoding, newline="") as stream:
                lines = Lines(stream, encoding, gzipped)
                if lines.sample(1):  # a mark that the named encoding leaves in, or a doubled one
                    lines.waiting[0] = lines.waiting[0].lstrip("\ufeff") or "\n"
                yield lines
        except UnicodeError as error:
            raise InputError(
                f"It is not all {encoding} text{_place(error)}. Name the right encoding with "
                "--encoding, such as utf-8, cp1252 or gbk."
            ) from None


def _guess_encoding(file: IO[bytes]) -> str:
    import chardet

    guess = chardet.detect(
        _telling_bytes(file),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7"],
        compat_names=False,
    )["encoding"]
    if guess is None:
        raise InputError(
            "It is neither text nor a known kind of table. Save it as CSV or xlsx, or say what "
            "it is with --input-format and --encoding."
        )
    return "utf-8" if guess == "ascii" else guess  # the same text, with room for any label


def _telling_bytes(file: IO[bytes]) -> bytes:
    """The bytes from the first one that is not ASCII, however late it comes, with some context."""
    first = block = file.read(_ENCODING_SAMPLE)
    while block:
        if not block.isascii() and (found := re.search(rb"[\x80-\xff]", block)):
            start = max(0, found.start() - 256) // 4 * 4  # in step with UTF-16 and UTF-32
            return (block + file.read(_ENCODING_SAMPLE))[start : start + _ENCODING_SAMPLE]
        block = file.read(_ENCODING_SAMPLE)
    return first


def _place(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f": see {repr(error.object[max(0, error.start - 20) : error.end + 20])[1:]}"
