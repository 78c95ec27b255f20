"""Edit XML in place. Expat tells where each element lies, and all other bytes stay as they are."""

import codecs
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import IO, Self
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

_CHUNK_BYTES = 1 << 12  # so few elements live at once that the garbage collector stays idle
_ANCHOR = ("from", "to")  # the corners of a button, whose `row` is no row of the sheet
# These only measure tags that Expat has accepted.
_TAG = re.compile(rb"""(?:[^>"']+|"[^"]*"|'[^']*')*+>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


def new_parser() -> expat.XMLParserType:
    """A parser that refuses a DOCTYPE, and with it every entity. No workbook has one."""

    def refuse(*_: object) -> None:
        raise ValueError("its XML has a DOCTYPE")

    parser = expat.ParserCreate(intern=None)
    parser.StartDoctypeDeclHandler = refuse
    return parser


def parse_all(parser: expat.XMLParserType, source: IO[bytes]) -> None:
    while chunk := source.read(1 << 20):  # `ParseFile` asks for 2 kB at a time
        parser.Parse(chunk, False)
    parser.Parse(b"", True)


@lru_cache(1024)
def local_name(name: str) -> str:
    """Without the namespace's prefix, which differs between producers."""
    return name.rpartition(":")[2]


def new_tag(name: str, attributes: Mapping[str, object], content: str = "") -> str:
    listed = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return f"<{name}{listed}>{content}</{name}>" if content else f"<{name}{listed}/>"


class Element:
    __slots__ = ("attributes", "children", "closing", "name", "start")

    def __init__(self, name: str, attributes: dict[str, str], start: int) -> None:
        self.name = name
        self.attributes = attributes
        self.start = start
        self.closing = -1  # where its end tag starts, once that has been seen
        self.children: list[Element] = []

    @property
    def prefix(self) -> str:
        return self.name.removesuffix(local_name(self.name))

    def all(self, *path: str) -> list["Element"]:
        """The descendants at the end of a path of local names."""
        found = [self]
        for name in path:
            found = [
                child for one in found for child in one.children if local_name(child.name) == name
            ]
        return found


class Document:
    """An XML part, and the edits to it. Edits must not overlap."""

    def __init__(self, row_name: str | None = None) -> None:
        self._data = bytearray()
        self._offset = 0  # of `_data` in the part; what came before has been written
        self._edits: list[tuple[int, int, bytes]] = []
        self._open = [Element("", {}, 0)]
        self._row_name = row_name
        self._rows: list[Element] = []
        self._parser = new_parser()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end

    @classmethod
    def parse(cls, data: bytes) -> Self:
        document = cls()
        document._feed(data, is_last=True)
        return document

    def rows(self, source: IO[bytes], sink: IO[bytes]) -> Iterator[Element]:
        """Parse a large part, yielding and then forgetting each element called `row_name`.

        What comes before the first row can be edited when that row is yielded, and what follows
        the last once they are through. `edited()` then gives the bytes that `sink` still lacks.
        """
        while True:
            chunk = source.read(_CHUNK_BYTES)
            self._feed(chunk, is_last=not chunk)
            rows, self._rows = self._rows, []
            yield from rows
            if rows:
                sink.write(self.edited(self._stop(rows[-1])))
            if not chunk:
                return

    @property
    def root(self) -> Element:
        return self._open[0].children[0]

    def source(self, element: Element) -> bytes:
        return self._between(element.start, self._stop(element))

    def content(self, element: Element) -> bytes:
        return self._between(self._tag_end(element.start), element.closing)

    def start_tag(self, element: Element, **changes: object) -> bytes:
        """The element's start tag with attributes set, or removed where given as None."""

        def changed(match: re.Match[bytes]) -> bytes:
            name = match[1].decode("latin-1")
            return _attribute(name, changes.pop(name)) if name in changes else match[0]

        tag = _ATTRIBUTE.sub(changed, self._between(element.start, self._tag_end(element.start)))
        body = tag.rstrip(b"/>")
        return body + b"".join(_attribute(*pair) for pair in changes.items()) + tag[len(body) :]

    def copy(self, element: Element, **changes: object) -> bytes:
        rest = self._between(self._tag_end(element.start), self._stop(element))
        return self.start_tag(element, **changes) + rest

    def set(self, element: Element, **changes: object) -> None:
        tag = self.start_tag(element, **changes)
        self._edit(element.start, self._tag_end(element.start), tag)

    def replace(self, element: Element, markup: str | bytes) -> None:
        self._edit(element.start, self._stop(element), markup)

    def replace_content(self, element: Element, markup: str | bytes) -> None:
        self._edit(self._tag_end(element.start), element.closing, markup)

    def insert_before(self, element: Element, markup: str | bytes) -> None:
        self._edit(element.start, element.start, markup)

    def insert_after(self, element: Element, markup: str | bytes) -> None:
        stop = self._stop(element)
        self._edit(stop, stop, markup)

    def edited(self, stop: int | None = None) -> bytes:
        """Hand over the bytes up to `stop`, or to the end, with the edits made."""
        if self._edits and self._data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ValueError("its XML is UTF-16")
        stop = self._offset + len(self._data) if stop is None else stop
        pieces, done = [], self._offset
        for start, end, markup in sorted(self._edits, key=itemgetter(0, 1)):
            if start < done or end > stop:
                raise ValueError("its XML is out of order")
            pieces += [self._between(done, start), markup]
            done = end
        pieces.append(self._between(done, stop))
        del self._data[: stop - self._offset]
        self._offset, self._edits = stop, []
        return b"".join(pieces)

    def _feed(self, data: bytes, is_last: bool) -> None:
        self._data += data
        self._parser.Parse(data, is_last)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name != "v":  # a cell's value: half of a sheet's elements, and never looked at
            element = Element(name, attributes, self._parser.CurrentByteIndex)
            self._open[-1].children.append(element)
            self._open.append(element)

    def _end(self, name: str) -> None:
        if name != "v":
            element = self._open.pop()
            element.closing = self._parser.CurrentByteIndex
            if (
                local_name(name) == self._row_name
                and local_name(self._open[-1].name) not in _ANCHOR
            ):
                self._rows.append(self._open[-1].children.pop())

    def _edit(self, start: int, stop: int, markup: str | bytes) -> None:
        self._edits.append((start, stop, _ascii(markup) if isinstance(markup, str) else markup))

    def _between(self, start: int, stop: int) -> bytes:
        return bytes(self._data[start - self._offset : stop - self._offset])

    def _tag_end(self, start: int) -> int:
        tag = _TAG.match(self._data, start - self._offset) if start >= self._offset else None
        if tag is None:
            raise ValueError("its XML is out of order")
        return tag.end() + self._offset

    def _stop(self, element: Element) -> int:
        if not element.children:
            end = self._tag_end(element.start)
            if self._between(end - 2, end) == b"/>":
                return end
        return self._tag_end(element.closing)


def _attribute(name: str, value: object) -> bytes:
    return b"" if value is None else _ascii(f" {name}={quoteattr(str(value))}")


def _ascii(markup: str) -> bytes:
    """Right whichever encoding the part declares."""
    return markup.encode("ascii", "xmlcharrefreplace")
