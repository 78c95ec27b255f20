"""How a text file separates its cells. Where several delimiters could, CleverCSV chooses."""

import re
from collections import Counter

from tritrain.errors import InputError
from tritrain.tables.names import name_key
from tritrain.tables.readers.header import SAMPLE_ROWS, wanted_names
from tritrain.tables.readers.lines import Lines
from tritrain.tables.table import Dialect, ReadOptions

_NAMES = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", " ": "space"}
_SEP_LINE = re.compile(r'(?i)"?sep=([^"\r\n])"?[,;\t]*\s*')
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]++|"")*+"')
_LINE = re.compile(r"[^\r\n]+")
_SAMPLE_LINES = 100


def find_dialect(lines: Lines, options: ReadOptions, prefer_tab: bool) -> Dialect:
    """Decide from the first lines."""
    sep_line = _SEP_LINE.fullmatch("".join(lines.sample(1)))
    sample = lines.sample(SAMPLE_ROWS)[bool(sep_line) :]
    # Comments are prose, and would speak for spaces. The last one may be the header.
    first = next((n for n, line in enumerate(sample) if not line.startswith("# ")), 0)
    text = "".join(sample[max(first - 1, 0) :][:_SAMPLE_LINES])
    bare = _QUOTED.sub("x", text)
    rows = [line for line in _LINE.findall(bare) if not line.isspace()]
    if options.delimiter is not None:
        delimiter = _named_delimiter(options.delimiter)
    else:
        delimiter = sep_line[1] if sep_line else _detect(text, rows, options, prefer_tab)
    followed = len(re.findall(re.escape(delimiter) + r"[^\r\n]", bare))
    line_end = re.search(r"\r\n?|\n", bare)
    return Dialect(
        delimiter,
        padded=delimiter not in " \t" and bare.count(delimiter + " ") > 0.9 * followed,
        runs=delimiter == " " and _evenness(rows, None) >= _evenness(rows, " "),
        line_end=line_end[0] if line_end else "\n",
        sep_line=bool(sep_line),
    )


def describe(dialect: Dialect) -> str:
    name = _NAMES.get(dialect.delimiter)
    between = "runs of spaces" if dialect.runs else f"{name}s" if name else repr(dialect.delimiter)
    return f"Read as text with {between} between cells (--delimiter)."


def _named_delimiter(typed: str) -> str:
    spelled = {name: delimiter for delimiter, name in _NAMES.items()} | {"\\t": "\t", ", ": ","}
    delimiter = spelled.get(typed.lower(), typed)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            f"--delimiter takes one character, or one of {', '.join(_NAMES.values())}."
        )
    return delimiter


def _detect(text: str, bare: list[str], options: ReadOptions, prefer_tab: bool) -> str:
    """`bare` has the lines of the text, with each quoted cell as one letter."""
    candidates = _candidates(text, bare, wanted_names(options))
    if not candidates:  # one column
        marks = "\t" * prefer_tab + ",\t;|"
        return next((mark for mark in marks if not any(mark in line for line in bare)), ",")
    if "\t" in candidates and (prefer_tab or " " not in candidates):  # cells seldom hold tabs
        return "\t"
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv

    # It knows no runs of spaces, and would try other quotes and escapes.
    sample = re.sub(r"(?m)^ +| +(?= )|['~\\\0]", "", "\n".join(bare)[:10_000])
    guess = clevercsv.Detector().detect(sample, delimiters=candidates)
    return guess.delimiter if guess and guess.delimiter in candidates else candidates[0]


def _candidates(text: str, bare: list[str], wanted: set[str]) -> list[str]:
    """The delimiters that set a wanted name apart, or else those that split the most lines.

    Offered them all, CleverCSV splits sentences into words and lists into their items.
    """
    n_lines = {mark: sum(mark in line for line in bare) for mark in _NAMES}
    if max(_evenness(bare, None), _evenness(bare, " ")) < 0.75:
        n_lines[" "] = 0
    marks = [mark for mark in _NAMES if n_lines[mark]]
    lines = _LINE.findall(text.replace('"', ""))
    for line in lines if wanted else []:
        if named := [m for m in marks if m in line and wanted & set(map(name_key, line.split(m)))]:
            return [mark for mark in named if mark != " "] or named
    if not marks or name_key(lines[0]) in wanted:
        return []
    marks = [mark for mark in marks if mark in bare[0] or 2 * n_lines[mark] > len(bare)]
    # A title may add a few lines to a mark's count.
    return [mark for mark in marks if n_lines[mark] >= 0.8 * max(n_lines[m] for m in marks)]


def _evenness(lines: list[str], delimiter: str | None) -> float:
    """The share of lines with the usual number of cells. One that omits its last counts less."""
    widths = Counter(len(line.split(delimiter)) for line in lines)
    fitting = (n + 0.75 * widths[width - 1] for width, n in widths.items() if width > 1)
    return max(fitting, default=0) / max(len(lines), 1)
