"""Tables as LaTeX, for the booktabs package."""

from tritrain.evaluation.output.text import TextTable, plain

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # After a row's end, these would be its options.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "²": "$^2$",
    }
)


def to_latex(tables: list[TextTable]) -> str:
    return "\n".join(["% Needs \\usepackage{booktabs}", *map(_table, tables)])


def _table(table: TextTable) -> str:
    body = [
        [
            rf"\textbf{{{_escape(text)}}}" if (row, column) in table.best else _escape(text)
            for column, text in enumerate(cells)
        ]
        for row, cells in enumerate(table.rows)
    ]
    caption = " ".join([f"{table.title}.", *table.remarks])
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{_escape(caption)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"\toprule",
        _row([_escape(text) for text in table.header]),
        r"\midrule",
        *map(_row, body),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escape(text: str) -> str:
    return plain(text).translate(_ESCAPES)
