"""Split lines of delimited text into cells, forgiving what is harmless and nothing else."""

import re
from collections.abc import Iterator

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers.lines import Lines
from tritrain.tables.table import Dialect

QUOTE_ADVICE = 'Put the whole cell in quotes, and double the quotes inside it ("").'
_INSIDE_QUOTES = r'(?:[^"]++|"")*+'
# Inner quotes after a backslash, as R and MySQL write them, or in pairs around some words.
_PAIR = r'"[^"\s][^"]*+"'
_UNDOUBLED = rf'(?:{_PAIR})?(?:\\"|(?<=[\s(\[:]){_PAIR}|[^"])*+'
_STAYS_OPEN = re.compile(_INSIDE_QUOTES + r"\Z")
_UNQUOTED_TSV_CELL = re.compile(r"(?P<bare>[^\t\r\n]*)(?P<more>\t)?")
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
    """A quoted cell, an open one, one with undoubled quotes or a bare one; then what follows it.

    Quotes that do not enclose the whole cell, as in `"Big" Joe`, are part of its text.
    """
    stops = r" \t" if dialect.runs else re.escape(dialect.delimiter)
    spaces = {" ": "", "\t": " *+"}.get(dialect.delimiter, r"[ \t]*+")
    between = r"[ \t]++(?![\r\n]|\Z)" if dialect.runs else stops + " ?" * dialect.padded
    end = (r"[ \t]*+" if dialect.runs else "") + r"[\r\n]*+\Z"
    return re.compile(
        rf'(?:{spaces}"(?P<quoted>{_INSIDE_QUOTES})(?:"{spaces}|(?P<open>\Z))'
        rf'|{spaces}"(?P<loose>{_UNDOUBLED})"{spaces}'
        rf"|(?P<bare>[^{stops}\r\n]*+))(?:(?P<more>{between})|{end})"
    )


def _split_quoted(text: str, lines: Lines, pattern: re.Pattern[str], dialect: Dialect) -> list[str]:
    cells: list[str] = []
    has_stray_opening = False
    position = len(text) - len(text.lstrip(" \t")) if dialect.runs else 0
    while True:
        match = pattern.match(text, position)
        assert match  # within one line, the bare form matches anything
        if match["open"] is not None:
            match = _finish_cell(text[position:], lines, pattern, dialect)
        if (cell := match["bare"]) is None:
            loose = match["quoted"] is None
            cell = (
                match["loose"].replace('\\"', '"') if loose else match["quoted"].replace('""', '"')
            )
        elif dialect.delimiter != "\t" and '"' in cell:
            # These are the two ends of a quoted cell that a delimiter or a line break has split.
            opens, is_odd = cell.lstrip().startswith('"'), cell.count('"') % 2
            if is_odd and (opens or (has_stray_opening and cell.rstrip().endswith('"'))):
                raise InputError(
                    f"The quotes on line {lines.number} do not show where a cell ends. "
                    + QUOTE_ADVICE
                )
            has_stray_opening |= opens
        cells.append(cell)
        if match["more"] is None:
            return cells
        text, position = match.string, match.end()


def _finish_cell(
    start: str, lines: Lines, pattern: re.Pattern[str], dialect: Dialect
) -> re.Match[str]:
    """Match a cell whose quote is still open at the end of its line."""
    opened, size, taken = lines.number, 0, []
    for line in lines:
        taken.append(line)
        size += len(line)
        if not _STAYS_OPEN.match(line) or size > limits.CELL_SIZE.most:
            break
    match = pattern.match(start + "".join(taken))
    if match and match["quoted"] is not None and match["open"] is None:
        return match
    # Tab-separated text is often saved with no quoting at all, so there the quote is just text.
    if dialect.delimiter == "\t" and (match := _UNQUOTED_TSV_CELL.match(start)):
        lines.waiting.extendleft(reversed(taken))
        lines.number = opened
        return match
    limits.CELL_SIZE.check(size, f"The quote that opens on line {opened} is unclosed, or its cell")
    raise InputError(
        f"The quote that opens on line {opened} is not closed at the end of a cell. {QUOTE_ADVICE}"
    )
