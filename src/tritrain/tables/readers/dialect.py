"""Choose the delimiter: the one that makes an even table under a header with the wanted names."""

import re
from contextlib import suppress
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

from tritrain.errors import InputError
from tritrain.tables.readers.header import SAMPLE_ROWS, locate, reach
from tritrain.tables.readers.records import records
from tritrain.tables.readers.source import Lines
from tritrain.tables.table import Dialect, ReadOptions

_NAMES = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", " ": "space"}
_SEP_LINE = re.compile(r'(?i)"?sep=([^"\r\n])"?[,;\t]*\s*')
_SAMPLE_LINES = 200


class _Score(NamedTuple):
    """Compared in this order."""

    is_table: bool = False
    matches: int = 0
    has_columns: bool = False
    evenness: float = 0.0


def find_dialect(lines: Lines, options: ReadOptions, prefer_tab: bool) -> Dialect:
    """Decide from the first lines. Only a `sep=` line is used up."""
    sep_line = _SEP_LINE.fullmatch("".join(lines.sample(1)))
    if sep_line:
        next(lines)
    sample = lines.sample(SAMPLE_ROWS)
    # Comments are prose, and would speak for spaces. The last one may be the header.
    first = next((n for n, line in enumerate(sample) if not line.startswith("# ")), 0)
    text = "".join(sample[max(first - 1, 0) :][:_SAMPLE_LINES])
    if options.delimiter is not None:
        delimiters = [_named_delimiter(options.delimiter)]
    elif sep_line:
        delimiters = [sep_line[1]]
    else:
        delimiters = sorted(_NAMES, key=lambda delimiter: not (prefer_tab and delimiter == "\t"))
    candidates = [dialect for delimiter in delimiters for dialect in _forms(delimiter, text)]
    best = candidates[0] if len(candidates) == 1 else _best(candidates, text, options)
    line_end = re.search(r"\r\n?|\n", _without_quoted(text))
    return replace(best, line_end=line_end[0] if line_end else "\n", sep_line=bool(sep_line))


def describe(dialect: Dialect) -> str:
    name = _NAMES.get(dialect.delimiter)
    between = "runs of spaces" if dialect.runs else f"{name}s" if name else repr(dialect.delimiter)
    return f"Read as text with {between} between cells (--delimiter)."


def sample_rows(text: str, dialect: Dialect) -> tuple[list[list[str]], int]:
    """The rows of a sample, which may end inside quotes, and how many lines were left over."""
    lines = Lines(lambda size: b"")
    lines.put_back(text.encode())
    total, done, rows = len(lines.waiting), 0, []
    with suppress(InputError):  # reading proper reports it
        for _, cells in records(lines, dialect):
            rows.append(cells)
            done = lines.number
    return rows, total - done


def _named_delimiter(typed: str) -> str:
    spelled = {name: delimiter for delimiter, name in _NAMES.items()} | {"\\t": "\t", ", ": ","}
    delimiter = spelled.get(typed.lower(), typed)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            f"--delimiter takes one character, or one of {', '.join(_NAMES.values())}."
        )
    return delimiter


def _without_quoted(text: str) -> str:
    return re.sub(r'(?<![^\s,;|])"(?:[^"]++|"")*+"', "x", text)


def _forms(delimiter: str, text: str) -> list[Dialect]:
    if delimiter == " ":
        return [Dialect(" ", runs=True), Dialect(" ")]
    bare = _without_quoted(text)
    followed = len(re.findall(re.escape(delimiter) + r"[^\r\n]", bare))
    spaced = bare.count(delimiter + " ")
    return [Dialect(delimiter, padded=delimiter != "\t" and spaced > 0.9 * followed)]


def _best(candidates: list[Dialect], text: str, options: ReadOptions) -> Dialect:
    absent = [dialect for dialect in candidates if dialect.delimiter not in text]
    # All the absent delimiters give the same single column, so one of them is enough.
    scores = {
        dialect: _score(dialect, text, options)
        for dialect in candidates
        if dialect not in absent[1:]
    }
    top = max(scores.values())
    tied = [dialect for dialect, score in scores.items() if score == top]
    delimiters = {dialect.delimiter for dialect in tied}
    if len(delimiters) == 1 or not top.has_columns:
        return tied[0]
    # Shape cannot tell `1,5;2,5` from `1;5,2;5`. CleverCSV weighs what the cells look like.
    import clevercsv

    with suppress(clevercsv.Error):
        guess = clevercsv.Detector().detect(text[:8_000], delimiters=sorted(delimiters))
        tied.sort(key=lambda dialect: guess is None or dialect.delimiter != guess.delimiter)
    return tied[0]


def _score(dialect: Dialect, text: str, options: ReadOptions) -> _Score:
    rows, left_over = sample_rows(text, dialect)
    rows = [row for row in rows if reach(row)]
    if not rows:
        return _Score()
    start = locate(rows, options)
    body = rows[start.index :]
    width = len(body[0]) if start.is_header else max(len(body[0]), mode(map(len, body)))
    is_space = dialect.delimiter == " "
    fit = sum(_fit(row, width, is_space) for row in body)
    # Prose has spaces too, so they must prove more and they lose a close contest.
    is_table = fit > (0.7 if is_space else 0.5) * len(body) and (
        (start.is_header is True and len(body) > 1) or len(body) > start.index
    )
    evenness = fit / (len(rows) + min(left_over, 1)) - 0.1 * is_space + 0.15 * bool(start.is_header)
    return _Score(is_table, start.matches, width > 1, evenness)


def _fit(row: list[str], width: int, is_space: bool) -> float:
    if len(row) >= width:
        return float(reach(row) <= width)
    if len(row) == width - 1:  # it omits its empty last cell
        return 0.75 if len(row) > 1 else 0.55
    return 0.0 if is_space or len(row) == 1 else 0.55
