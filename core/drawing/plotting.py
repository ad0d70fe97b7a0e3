"""Draws a chart into pixels."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from ..words.numbers import rounded
from .charts import Chart
from .palette import KINDS, Palette

_DPI = 72
_DASHES = ("-", "--", "-.")
_GAP = 5
"""A pause of this many usual intervals breaks a line, rather than being drawn across."""


def draw_chart(
    chart: Chart, palette: Palette, width: int, height: int, pixel_ratio: float
) -> np.ndarray:
    style: dict[Any, Any] = {
        "font.size": 11, "text.parse_math": False, "text.color": palette.text,
        "axes.edgecolor": palette.line, "axes.facecolor": palette.card, "axes.axisbelow": True,
        "axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False,
        "xtick.color": palette.muted, "ytick.color": palette.muted, "grid.color": palette.line,
    }  # fmt: skip
    with matplotlib.rc_context(style):
        size = (max(width, 200) / _DPI, max(height, 120) / _DPI)
        figure = Figure(size, _DPI * pixel_ratio, facecolor=palette.card, layout="constrained")
        canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
        axes.set_title(chart.title, loc="left", size=11.5, weight="bold")
        {"bars": _bars, "classes": _classes, "histogram": _histogram, "lines": _lines}[chart.kind](
            axes, chart, palette
        )
        _limits(axes, chart, palette)
        canvas.draw()
        return np.array(canvas.buffer_rgba())


def _bars(axes: Axes, chart: Chart, palette: Palette) -> None:
    names, values = chart.series[0].x, chart.series[0].y
    bars = axes.barh(np.arange(len(names)), np.nan_to_num(values), 0.68, color=palette.accent)
    axes.bar_label(bars, ["" if np.isnan(value) else rounded(value) for value in values], padding=3)
    axes.set_yticks(np.arange(len(names)), names, color=palette.text)
    axes.set_xticks([])
    axes.invert_yaxis()
    axes.margins(x=0.16)
    axes.spines.bottom.set_visible(False)


def _classes(axes: Axes, chart: Chart, palette: Palette) -> None:
    names, values = chart.series[0].x, chart.series[0].y
    axes.bar(np.arange(len(names)), values, 0.85, color=palette.accent)
    every = len(names) // 14 + 1
    axes.set_xticks(
        np.arange(len(names))[::every],
        names[::every],
        rotation=40,
        ha="right",
        rotation_mode="anchor",
    )
    axes.grid(axis="y")


def _histogram(axes: Axes, chart: Chart, palette: Palette) -> None:
    data = chart.series[0].x
    bins = int(np.clip(np.sqrt(len(data)), 5, 30))
    axes.hist(data, bins, color=palette.accent, edgecolor=palette.card)
    axes.set_ylabel("Number", color=palette.muted)
    axes.grid(axis="y")


def _lines(axes: Axes, chart: Chart, palette: Palette) -> None:
    for place, series in enumerate(chart.series):
        steps = np.diff(series.x)
        breaks = np.flatnonzero(steps > _GAP * np.median(steps)) + 1 if len(steps) else []
        x, y = np.insert(series.x, breaks, series.x[breaks]), np.insert(series.y, breaks, np.nan)
        colour = KINDS[place] if len(chart.series) > 1 else palette.accent
        marker = "o" if len(x) <= 40 else ""
        width = 1.6 if len(x) < 500 else 0.7
        axes.plot(
            x.astype("datetime64[s]"),
            y,
            _DASHES[place % 3] if len(x) < 500 else "-",
            color=colour,
            linewidth=width,
            marker=marker,
            markersize=3,
            label=series.name,
        )
    locator = dates.AutoDateLocator(minticks=3, maxticks=6)
    axes.margins(y=0.12)  # Room for a limit's label.
    axes.xaxis.set_major_locator(locator)
    # The usual corner label names the last tick's month, which may be one that has no readings.
    days = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"]
    firsts = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
    corners = ["", "", "%Y", "%Y", "%d %b %Y", "%d %b %Y %H:%M"]
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, None, days, corners, firsts))
    axes.grid(axis="y")
    if any(series.name for series in chart.series) and axes.figure:
        axes.figure.legend(
            loc="outside lower center",
            ncols=4,
            frameon=False,
            fontsize=10,
            columnspacing=1,
            handlelength=1.6,
        )


def _limits(axes: Axes, chart: Chart, palette: Palette) -> None:
    runs_across = chart.kind in ("bars", "histogram")
    for value, text in chart.limits:
        (axes.axvline if runs_across else axes.axhline)(
            value, color=palette.danger, linestyle=":", linewidth=1.4
        )
        at, system = (
            ((value, 1), ("data", "axes fraction"))
            if runs_across
            else ((0, value), ("axes fraction", "data"))
        )
        offset = (3, -9) if runs_across else (3, 3)
        label = axes.annotate(text, at, offset, system, "offset points", color=palette.danger)
        label.set(size=9.5, path_effects=[withStroke(linewidth=3, foreground=palette.card)])
