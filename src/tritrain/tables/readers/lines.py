"""A file, gzipped or not, as numbered lines of text."""

import codecs
import gzip
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, cast

from tritrain import limits
from tritrain.errors import InputError

_SAMPLE_CHARACTERS = 1 << 19
_OPENING_BYTES = 1_024
_READ_AHEAD = 1 << 16
_SCAN_BYTES = 1 << 16
_BETWEEN_WORDS = re.compile(rb"[\x00-\x1f!-/:-?]")  # in no encoding part of another character


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


class Lines:
    """Text by the line or by the chunk. `number` is that of the last line handed out."""

    def __init__(
        self, read: Callable[[int], bytes], encoding: str = "utf-8", gzipped: bool = False
    ) -> None:
        self.encoding = encoding  # the file's; `read` gives UTF-8, which is what Arrow parses
        self.gzipped = gzipped
        self.number = 0
        self.waiting: deque[str] = deque()  # lines that were read ahead or put back
        self._read = read
        # A byte order mark that the named encoding leaves in, or a doubled one, is no text.
        self._unfinished = re.sub(rb"^(\xef\xbb\xbf)+", b"", read(_OPENING_BYTES))
        self.opening = self._unfinished.decode(errors="ignore")  # however long the first line is

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        if not self.waiting and not self._read_ahead():
            raise StopIteration
        self.number += 1
        return self.waiting.popleft()

    def sample(self, most: int) -> list[str]:
        """Look at up to `most` lines (fewer if they are long) without using them up."""
        while len(self.waiting) < most:
            is_plenty = len(self.waiting) >= 10 and sum(map(len, self.waiting)) > _SAMPLE_CHARACTERS
            if is_plenty or not self._read_ahead():
                break
        return list(islice(self.waiting, most))

    def chunk(self, size: int) -> bytes:
        """Whole lines as UTF-8, about `size` bytes. The caller counts them or puts them back."""
        waiting = "".join(self.waiting).encode()
        self.waiting.clear()
        return self._whole_lines(size, waiting)

    def rest(self, limit: limits.Limit) -> str:
        """All the text, if no line has been asked for."""
        data = bytearray(self._unfinished)
        while more := self._read(_SCAN_BYTES):
            data += more
            limit.check(len(data), "It")
        return data.decode()

    def put_back(self, data: bytes) -> None:
        self.waiting.extend(line.decode() for line in data.splitlines(keepends=True))

    def decisions(self) -> list[str]:
        packing = "gzipped " if self.gzipped else ""
        return [f"Decoded as {packing}{self.encoding} text (--encoding)."]

    def output_suffix(self, suffix: str) -> str:
        return suffix + ".gz" * self.gzipped

    def _read_ahead(self) -> bool:
        data = self._whole_lines(_READ_AHEAD)
        self.put_back(data)
        return bool(data)

    def _whole_lines(self, size: int, before: bytes = b"") -> bytes:
        start, self._unfinished = self._unfinished, b""
        while data := self._read(max(size, len(start))):
            # A CR at the very end may be half of a CRLF.
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
            if end:
                self._unfinished = data[end:]
                return b"".join([before, start, memoryview(data)[:end]])
            start += data
            limits.LINE_LENGTH.check(len(start), "A line")
        return before + start


class _BoundedGzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        data = super().read(-1 if size is None else size)
        limits.UNPACKED_GZIP.check(self.tell(), "It")
        return data


@contextmanager
def open_lines(path: Path, encoding: str | None, likely: str | None = None) -> Iterator[Lines]:
    gzipped = is_gzip(path)
    with cast(IO[bytes], _BoundedGzip(path) if gzipped else path.open("rb")) as file:
        encoding = encoding or _guess_encoding(file, likely)
        try:
            "a".encode(encoding := codecs.lookup(encoding).name)  # rot13 is a codec too
        except (LookupError, ValueError):
            raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or cp1252.") from None
        file.seek(0)
        decoder = codecs.getincrementaldecoder(encoding)()

        def recoded(size: int) -> bytes:
            while data := file.read(size):
                if text := decoder.decode(data):
                    return text.encode()
            return decoder.decode(b"", final=True).encode()

        try:
            yield Lines(file.read if encoding == "utf-8" else recoded, encoding, gzipped)
        except UnicodeError as error:
            raise InputError(
                f"It is not all {encoding} text ({error}). Name the right encoding with "
                "--encoding, such as utf-8, cp1252 or gbk."
            ) from None


def _guess_encoding(file: IO[bytes], likely: str | None) -> str:
    import chardet

    guess = chardet.detect(
        _telling_bytes(file),
        max_bytes=2_048,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=[likely, "utf-8", "utf-8-sig", "utf-16"] if likely else None,
        exclude_encodings=["utf-7"],
        compat_names=False,
    )["encoding"]
    if guess is None:
        raise InputError(
            "It is neither text nor a known kind of table. Save it as CSV or xlsx, or say what "
            "it is with --input-format and --encoding."
        )
    return guess


def _telling_bytes(file: IO[bytes]) -> bytes:
    """The first words that are not ASCII. chardet expects prose, and goes wrong among numbers."""
    while (block := file.read(_SCAN_BYTES)) and b"\0" not in block:
        if not block.isascii():
            words = _BETWEEN_WORDS.split(block + file.readline(_SCAN_BYTES))
            return b" ".join(dict.fromkeys(word for word in words if not word.isascii()))
    return block  # UTF-16 or binary; or nothing, which chardet calls UTF-8
