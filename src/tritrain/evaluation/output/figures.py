"""A comparison's summary as figures: learning curves, and critical-difference plots."""

import io
import warnings
from math import ceil
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from tritrain.evaluation.output.text import METRIC_NAMES, describe_size, distinct, plain

Cells = list[dict[str, Any]]

_MARKERS = "osD^vPX"
_BASELINE_DASHES = {
    "single": ":",
    "forest": "--",
    "logistic": "-.",
    "self-training": ":",
    "ridge": "-.",
}
_LONGEST_NAME = 36


def score_figure(cells: Cells, metric: str, scale: float) -> Figure:
    """A panel for each table: learning curves, or a dot a method where there is one size."""
    tables, methods = distinct(cells, "table"), distinct(cells, "method")
    styles = _styles(methods)
    n_columns = min(len(tables), 3 if len(tables) != 4 else 2)
    n_rows = ceil(len(tables) / n_columns)
    width, height = (6, 4.5) if len(tables) == 1 else (4, max(3.2, 0.22 * len(methods)))
    figure = Figure(figsize=(width * n_columns + 1.6, height * n_rows), layout="constrained")
    has_curves, label = False, f"{METRIC_NAMES[metric]} (%)"
    for place, table in enumerate(tables, 1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        own = [cell for cell in cells if cell["table"] == table]
        scores = {
            method: scale
            * np.array(
                [[c[metric], c[f"{metric}_se"]] for c in own if c["method"] == method], float
            )
            for method in methods
        }
        sizes = distinct(own, "size")
        if len(sizes) > 1:
            _draw_curves(axes, sizes, scores, styles)
            axes.set(title=_short(table), ylabel=label)
            has_curves = True
        else:
            _draw_dots(axes, scores, styles)
            axes.set(title=f"{_short(table)}, {describe_size(sizes[0])}", xlabel=label)
        axes.grid(color="0.92")
        axes.spines[["top", "right"]].set_visible(False)
    if has_curves:
        lines = [Line2D([], [], **styles[method]) for method in methods]
        names = [_short(method) for method in methods]
        figure.legend(lines, names, loc="outside right upper", frameon=False, handlelength=3)
    return figure


def rank_figure(rankings: list[dict[str, Any]]) -> Figure:
    """For each size, the methods on an axis of mean rank. A bar joins those not told apart."""
    heights = [ceil(len(r["mean_ranks"]) / 2) + 0.5 * len(r["groups"]) + 4 for r in rankings]
    figure = Figure(figsize=(8, 0.25 * sum(heights) + 0.3), layout="constrained")
    panels = figure.subplots(len(rankings), squeeze=False, height_ratios=heights)
    for axes, ranking in zip(panels[:, 0], rankings, strict=True):
        _draw_ranks(axes, ranking)
    figure.supxlabel("A bar joins methods that the tests do not tell apart (5% level).", size=9)
    return figure


def render(figure: Figure, file_format: str) -> bytes:
    """A PNG or PDF that is the same every time."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # A dollar sign in a name starts no formula.
    buffer = io.BytesIO()
    undated = {"CreationDate": None} if file_format == "pdf" else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(buffer, format=file_format, dpi=150, metadata=undated)
    return buffer.getvalue()


def _short(name: str) -> str:
    return plain(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")


def _styles(methods: list[str]) -> dict[str, dict[str, Any]]:
    """Baselines are gray and dashed. Markers set the others apart in print too."""
    styles = {}
    for place, method in enumerate(m for m in methods if m not in _BASELINE_DASHES):
        color = colormaps["tab10"]([0, 1, 2, 3, 4, 5, 6, 8, 9][place % 9])  # 7 is gray.
        styles[method] = {"color": color, "marker": _MARKERS[place % len(_MARKERS)]}
    for place, (method, dashes) in enumerate(_BASELINE_DASHES.items()):
        styles[method] = {"color": "0.25", "marker": "+x.*."[place], "linestyle": dashes}
    return {method: {"markersize": 4.5, "linewidth": 1.3, **styles[method]} for method in methods}


def _draw_curves(
    axes: Axes, sizes: list[str], scores: dict[str, np.ndarray], styles: dict[str, dict[str, Any]]
) -> None:
    x = [float(size.rstrip("%")) for size in sizes]
    for method, (mean, error) in ((method, each.T) for method, each in scores.items()):
        axes.plot(x, mean, **styles[method])
        axes.fill_between(
            x, mean - error, mean + error, color=styles[method]["color"], alpha=0.08, lw=0
        )
    if max(x) > 5 * min(x):
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(x, sizes)
    axes.set_xlabel("Training rows labeled" if sizes[0].endswith("%") else "Labels")


def _draw_dots(
    axes: Axes, scores: dict[str, np.ndarray], styles: dict[str, dict[str, Any]]
) -> None:
    order = sorted(scores, key=lambda method: np.nan_to_num(scores[method][0, 0]))
    for place, method in enumerate(order):
        mean, error = scores[method][0]
        axes.errorbar(
            mean, place, xerr=np.nan_to_num(error), fmt="o", color=styles[method]["color"]
        )
    axes.set_yticks(range(len(order)), [_short(method) for method in order])
    axes.set_ylim(-0.6, len(order) - 0.4)


def _draw_ranks(axes: Axes, ranking: dict[str, Any]) -> None:
    ranks, groups = ranking["mean_ranks"], ranking["groups"]
    n, top = len(ranks), 0.5 * len(groups) + 1
    n_left, margin = ceil(n / 2), 0.04 * (n - 1)
    for place, (method, rank) in enumerate(ranks.items()):
        is_left = place < n_left
        edge, depth = (1 - margin, top + place) if is_left else (n + margin, top + n - 1 - place)
        axes.plot([rank, rank, edge], [0, depth, depth], color="0.4", linewidth=0.9)
        text = f" {_short(method)} ({rank:.2f}) "
        axes.text(edge, depth, text, ha="right" if is_left else "left", va="center")
    for place, group in enumerate(groups, 1):
        ends = [ranks[group[0]] - margin / 5, ranks[group[-1]] + margin / 5]
        axes.plot(ends, [0.5 * place] * 2, color="black", linewidth=3.5)
    axes.set(xlim=(1 - margin, n + margin), ylim=(top + n_left - 0.4, 0), yticks=[])
    axes.set_xticks(range(1, n + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set_bounds(1, n)
    test = f", Friedman p = {ranking['friedman']['p']:.2g}" if ranking["friedman"] else ""
    tables = len(ranking["tables"])
    axes.set_title(f"Mean rank on {tables} tables, {describe_size(ranking['size'])}{test}", size=11)
