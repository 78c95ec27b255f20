"""The report of a `label` run: one HTML file that needs no network and runs no script."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from tritrain.report import sentences
from tritrain.report.sentences import Summary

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
    sizes = {
        label: given + summary["predicted"][label] for label, given in summary["classes"].items()
    }
    by_size = sorted(sizes, key=lambda label: -sizes[label])
    colors = dict.fromkeys(by_size, _GRAY) | dict(zip(by_size, _COLORS, strict=False))
    worst = sorted(by_size, key=lambda label: -_missed(summary["confusion"][label], label))
    return _render(
        "report.html", summary, points=points, colors=colors, by_size=by_size, worst=worst
    )


def _missed(answers: dict[str, int], label: str) -> float:
    """The share of a class's labels that were missed, shrunk where they are few."""
    total = sum(answers.values())
    return (total - answers.get(label, 0)) / (total + 1)


def render_card(summary: Summary) -> str:
    """The few lines that a notebook shows."""
    return _render("card.html", summary)


def _render(template: str, summary: Summary, **more: object) -> str:
    return _environment().get_template(template).render(summary, summary=summary, **more)


@cache
def _environment() -> jinja2.Environment:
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
