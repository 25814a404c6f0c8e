"""Draws a stability map. Each cell is a stacked bar of its runs' outcomes, so it shows the
stable share and every kind of failure, not just the commonest."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from mbot._scales import Floats, Scale, fit_scale
from mbot._select import show
from mbot._stability import StabilityMap

# The Okabe-Ito palette, which holds up under colour blindness. Hatching extends it.
STABLE_COLOURS = ("#0072B2", "#56B4E9", "#009E73")
FAILURE_COLOURS = ("#CC79A7", "#D55E00", "#F0E442", "#E69F00")
UNDECIDED_COLOURS = ("#DDDDDD", "#999999")
HATCHES = ("", "....", "xxxx", "++++")
PANEL_INCHES = 2.3
MOST_OUTLINED_CELLS = 2500
BOXES_PER_PATH = 5000

Styles = dict[str, dict[str, Any]]


def draw_map(chart: StabilityMap) -> Figure:
    """A panel for each combination of the facets, on shared axes, with one legend."""
    panels = chart.panels()
    columns = _panels_across(chart, len(panels))
    rows = math.ceil(len(panels) / columns)
    side = PANEL_INCHES if len(panels) > 1 else 1.7 * PANEL_INCHES
    size = (max(side * columns + 0.3, 5), 0.95 * side * rows + 0.8)
    figure = Figure(figsize=size, layout="constrained")
    scales, styles = _scales(chart), _styles(chart)
    for place, (setting, counts) in enumerate(panels):
        ax = figure.add_subplot(rows, columns, place + 1)
        _draw_cells(ax, counts, dict(zip(chart.axes, scales, strict=True)), styles)
        _label_axes(ax, chart, scales)
        if place % columns:
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)
        if place + columns < len(panels):
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)
        ax.set_title(
            "\n".join(
                f"{name} = {show(value, 6)}{chart.unit_suffix(name, ' {}')}"
                for name, value in setting.items()
            )
        )
    _add_legend(figure, chart, styles)
    return figure


def _panels_across(chart: StabilityMap, panels: int) -> int:
    """With several facets, a row of panels runs through the last one, if it fits."""
    if len(chart.facets) > 1:
        values = chart.counts.index.get_level_values(chart.facets[-1]).nunique()
        if panels % values == 0 and panels // values <= 4:
            return values if values <= 6 else 4
    return math.ceil(panels / math.ceil(panels / 4))


def _scales(chart: StabilityMap) -> list[Scale]:
    levels = [chart.counts.index.get_level_values(name) for name in chart.axes]
    cells = math.prod(level.nunique() for level in levels)
    scattered = cells > 12 * len(chart.counts)
    return [fit_scale(level, scattered) for level in levels]


def _styles(chart: StabilityMap) -> Styles:
    """Styles follow the outcomes that the model declares, so they agree from map to map."""
    styles: Styles = {"error": {"facecolor": "black", "label": "error"}}
    for names, colours, hatches, note in (
        (chart.stable, STABLE_COLOURS, HATCHES, " (stable)"),
        (chart.failures, FAILURE_COLOURS, HATCHES, ""),
        (chart.undecided, UNDECIDED_COLOURS, ("//////",), " (undecided)"),
    ):
        looks = itertools.cycle(itertools.product(hatches, colours))
        for name, (hatch, colour) in zip(names, looks, strict=False):
            styles[name] = {"facecolor": colour, "hatch": hatch, "label": name + note}
    return {name: {**style, "edgecolor": "0.45", "linewidth": 0} for name, style in styles.items()}


def _draw_cells(ax: Axes, counts: pd.DataFrame, scales: dict[str, Scale], styles: Styles) -> None:
    (x, across), *vertical = scales.items()
    left, right = map(across.to_data, across.stretches(counts.index.get_level_values(x)))
    runs = counts.to_numpy()
    levels = np.c_[np.zeros(len(runs)), runs.cumsum(axis=1)] / runs.sum(axis=1, keepdims=True)
    for y, up in vertical:
        low, high = up.stretches(counts.index.get_level_values(y))
        levels = up.to_data(low[:, None] + levels * (high - low)[:, None])
    fine = len(runs) > MOST_OUTLINED_CELLS or len(across.values) > 100
    for place, outcome in enumerate(counts.columns):
        boxes = _boxes(left, right, levels[:, place], levels[:, place + 1])[runs[:, place] > 0]
        _add_boxes(ax, boxes, antialiased=False, rasterized=fine, **styles[outcome])
    if not fine:
        outlines = _boxes(left, right, levels[:, 0], levels[:, -1])
        _add_boxes(ax, outlines, facecolor="none", edgecolor="white", linewidth=0.4)


def _add_boxes(ax: Axes, boxes: Floats, **style: Any) -> None:
    """A path for each box is slow, hatched above all; one for all can overflow the renderer."""
    batches = [boxes[at : at + BOXES_PER_PATH] for at in range(0, len(boxes), BOXES_PER_PATH)]
    paths = [Path.make_compound_path_from_polys(batch) for batch in batches]
    ax.add_collection(PathCollection(paths, snap=True, **style), autolim=False)


def _boxes(left: Floats, right: Floats, bottom: Floats, top: Floats) -> Floats:
    corners = [left, bottom, right, bottom, right, top, left, top]
    return np.stack(corners, axis=1).reshape(-1, 4, 2)


def _label_axes(ax: Axes, chart: StabilityMap, scales: list[Scale]) -> None:
    ax.set(ylabel="share of runs", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    for letter, name, scale in zip("xy", chart.axes, scales, strict=False):
        ax.set(**{f"{letter}scale": "log" if scale.kind == "log" else "linear"})
        label = name + chart.unit_suffix(name, " ({})")
        ax.set(**{f"{letter}label": label, f"{letter}lim": scale.limits()})
        scale.set_ticks(getattr(ax, f"{letter}axis"))


def _add_legend(figure: Figure, chart: StabilityMap, styles: Styles) -> None:
    present = [name for name in chart.counts.columns if chart.counts[name].any()]
    runs = chart.counts.sum(axis=1)
    amount = str(runs.min()) if runs.min() == runs.max() else f"{runs.min()} to {runs.max()}"
    figure.legend(
        handles=[Patch(**styles[name]) for name in present],
        title=f"Each cell is filled in proportion to its outcomes (runs per cell: {amount})",
        loc="outside lower center",
        ncols=min(len(present), int(figure.get_figwidth() / 1.35)),
        frameon=False,
    )
