"""The report of a `label` run: one HTML file that needs no network and runs no script."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from tritrain.report import sentences
from tritrain.report.sentences import Summary
from tritrain.report.wording import wording

# Okabe and Ito's colors, then Tol's: told apart with any common color blindness.
_COLORS = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99"),
]
_GRAY = "#8b949e"


class Point(NamedTuple):
    """A row on the map. `x` and `y` run from 0 to 1."""

    x: float
    y: float
    label: str
    is_given: bool


def render_report(summary: Summary, points: Sequence[Point]) -> str:
    legend = wording(summary).legend()
    colors = dict.fromkeys(legend, _GRAY) | dict(zip(legend, _COLORS, strict=False))
    return _render(f"{summary['task']}.html", summary, points=points, colors=colors, legend=legend)


def render_card(summary: Summary) -> str:
    """The few lines that a notebook shows."""
    return _render("card.html", summary)


def _render(template: str, summary: Summary, **more: object) -> str:
    found = _environment().get_template(template)
    return found.render(summary, summary=summary, said=wording(summary), **more)


@cache
def _environment() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tritrain.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["say"] = sentences
    environment.filters |= {"percent": sentences.percent, "number": "{:,}".format}
    return environment
