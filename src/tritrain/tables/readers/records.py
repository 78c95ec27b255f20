"""Split lines of delimited text into cells, forgiving what is harmless and nothing else."""

import re
from collections.abc import Iterator

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers.source import Lines
from tritrain.tables.table import Dialect

_INSIDE_QUOTES = r'(?:[^"]++|"")*+'
_STAYS_OPEN = re.compile(_INSIDE_QUOTES + r"\Z")
_WORD = re.compile(r"[^ \t\r\n]+")


def records(lines: Lines, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and cells, reading no further than that row."""
    cell_pattern = _cell_pattern(dialect)
    delimiter, separator = dialect.delimiter, dialect.separator
    for line in lines:
        number = lines.number
        if '"' in line:
            yield number, _split_quoted(line, lines, cell_pattern, dialect)
        elif dialect.runs:
            yield number, _WORD.findall(line)
        elif dialect.padded:
            yield number, line.rstrip("\r\n").replace(separator, delimiter).split(delimiter)
        else:
            yield number, line.rstrip("\r\n").split(delimiter)


def _cell_pattern(dialect: Dialect) -> re.Pattern[str]:
    """A quoted cell, one whose quote stays open, or a bare one; then what follows it.

    Quotes that do not enclose the whole cell, as in `"Big" Joe`, are part of its text.
    """
    stops = r" \t" if dialect.runs else re.escape(dialect.delimiter)
    spaces = "" if dialect.delimiter == " " else " *+"
    between = r"[ \t]++(?![\r\n]|\Z)" if dialect.runs else stops + " ?" * dialect.padded
    end = (r"[ \t]*+" if dialect.runs else "") + r"[\r\n]*+\Z"
    return re.compile(
        rf'(?:{spaces}"(?P<quoted>{_INSIDE_QUOTES})(?:"{spaces}|(?P<open>\Z))'
        rf"|(?P<bare>[^{stops}\r\n]*+))(?:(?P<more>{between})|{end})"
    )


def _split_quoted(text: str, lines: Lines, pattern: re.Pattern[str], dialect: Dialect) -> list[str]:
    cells = []
    position = len(text) - len(text.lstrip(" \t")) if dialect.runs else 0
    while True:
        match = pattern.match(text, position)
        if match and match["open"] is not None:
            opened = lines.number
            text = text[position:] + _until_closed(lines)
            match = pattern.match(text)
            if not match or match["quoted"] is None:
                raise _unclosed(opened)
        assert match  # within one line, the bare form matches anything
        quoted = match["quoted"]
        cells.append(match["bare"] if quoted is None else quoted.replace('""', '"'))
        if match["more"] is None:
            return cells
        position = match.end()


def _until_closed(lines: Lines) -> str:
    opened, size, parts = lines.number, 0, []
    for line in lines:
        parts.append(line)
        if not _STAYS_OPEN.match(line):
            return "".join(parts)
        size += len(line)
        limits.CELL_SIZE.check(
            size, f"The quote that opens on line {opened} is unclosed, or its cell"
        )
    raise _unclosed(opened)


def _unclosed(line: int) -> InputError:
    return InputError(
        f"The quote that opens on line {line} is not closed at the end of a cell. Close it, or "
        'put the cell in quotes and double the quotes inside it ("").'
    )
