"""Draws a snapshot's layers into pixels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from ..project.shapes import Shapes
from ..project.snapshot import Snapshot, Table
from ..query.selecting import Selection
from .palette import LIGHT, Palette
from .styles import LegendEntry, Style, style_of
from .viewport import Viewport

MOST_MARKERS = 25_000
"""More points than this in view are drawn as single pixels."""
_MOST_LABELLED = 300
_MOST_RINGED = 500
_DPI = 72  # So that matplotlib's points are the window's pixels.
_FADED = 0.22


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    palette: Palette = LIGHT
    highlight: Selection = field(default_factory=dict)
    selection: Selection = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    viewport: Viewport
    pixels: np.ndarray
    legend: list[LegendEntry]


@dataclass(frozen=True, eq=False)
class _InView:
    table: Table
    shapes: Shapes
    style: Style
    rows: np.ndarray
    lit: np.ndarray
    picked: np.ndarray


def mapped(snapshot: Snapshot) -> Iterator[tuple[Table, Shapes]]:
    """The layers that have positions, from the bottom of the map to the top."""
    found = [
        (table, shapes)
        for table in snapshot.tables.values()
        if (shapes := snapshot.on_plane(table))
    ]
    order = ("polygon", "line", "point")

    def depth(pair: tuple[Table, Shapes]) -> tuple[int, float]:
        west, south, east, north = (
            pair[1].boxes[pair[1].placed].T if pair[1].kind == "polygon" else np.zeros((4, 0))
        )
        return order.index(pair[1].kind), -float(np.mean((east - west) * (north - south))) if len(
            west
        ) else 0

    return iter(sorted(found, key=depth))


class MapDrawer:
    """Owns a figure, so all its calls must come from one thread."""

    def __init__(self) -> None:
        self._figure = Figure()
        self._canvas = FigureCanvasAgg(self._figure)
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def draw(self, scene: Scene, viewport: Viewport) -> Frame:
        axes, (west, south, east, north) = self._axes, viewport.box
        for artist in (*axes.collections, *axes.texts):
            artist.remove()
        self._figure.set_dpi(_DPI * viewport.pixel_ratio)
        self._figure.set_size_inches(
            (viewport.width + 0.01) / _DPI, (viewport.height + 0.01) / _DPI
        )
        self._figure.set_facecolor(scene.palette.ground)
        axes.set_autoscale_on(False)
        axes.set(xlim=(west, east), ylim=(south, north))
        layers = [
            _in_view(scene, table, shapes, viewport) for table, shapes in mapped(scene.snapshot)
        ]
        crowded = [
            one for one in layers if one.shapes.kind == "point" and len(one.rows) > MOST_MARKERS
        ]
        for layer in layers:
            if layer.shapes.kind != "point":
                self._outlines(layer, scene.palette, viewport)
            elif layer not in crowded:
                self._markers(layer, scene, viewport)
        self._labels(layers, scene.palette, viewport)
        self._canvas.draw()
        pixels = np.array(self._canvas.buffer_rgba())
        for layer in crowded:
            _speckle(pixels, layer, scene, viewport)
        return Frame(
            scene, viewport, pixels, [entry for one in layers[::-1] for entry in one.style.legend]
        )

    def _outlines(self, layer: _InView, palette: Palette, viewport: Viewport) -> None:
        colour, is_area = layer.style.colour, layer.shapes.kind == "polygon"
        thin = 1.3 if len(layer.rows) < 60 else 0.7
        passes = (
            (layer.rows, colour, 0.2 if len(layer.rows) > 1 else 0.1, thin if is_area else 2.2, 1),
            (layer.rows[layer.lit], palette.lit, 0.04, 2.6 if layer.lit.sum() < 30 else 1.0, 2),
            (layer.rows[layer.picked], palette.picked, 0.12, 2.6, 2.5),
        )
        for rows, edge, fill, width, depth in passes:
            simple = shapely.simplify(
                layer.shapes.geometries(rows),
                viewport.metres_per_pixel / 3,
                preserve_topology=False,
            )
            if is_area:
                drawn = PathCollection(
                    _paths(simple), facecolors=[to_rgba(edge, fill)], edgecolors=edge
                )
            else:
                drawn = LineCollection(
                    [shapely.get_coordinates(p) for p in shapely.get_parts(simple)],
                    colors=edge,
                    capstyle="round",
                )
                width += depth - 1
            drawn.set(linewidth=width, zorder=depth, joinstyle="round")
            self._axes.add_collection(drawn, autolim=False)

    def _markers(self, layer: _InView, scene: Scene, viewport: Viewport) -> None:
        style, palette, rows = layer.style, scene.palette, layer.rows
        if not len(rows):
            return
        room = math.sqrt(viewport.width * viewport.height / len(rows))
        across = min(max(room * 0.42, 2.2), 9.5) * style.sizes[rows]
        colours = style.colours[style.kinds[rows]]
        stands_out = layer.table.name in scene.highlight
        colours[:, 3] = np.where(layer.lit | (not stands_out), 0.95, _FADED)
        x, y = layer.shapes.xy[rows].T
        order = np.argsort(layer.lit, kind="stable")
        rim = 0.6 if room > 14 else 0
        self._axes.scatter(
            x[order],
            y[order],
            across[order] ** 2,
            colours[order],
            edgecolors=palette.ground,
            linewidths=rim,
            zorder=3,
        )
        for marked, colour, gap in ((layer.lit, palette.lit, 5), (layer.picked, palette.picked, 9)):
            # A ring around every point of a layer would say nothing.
            if marked is layer.picked or marked.sum() < min(len(layer.table), _MOST_LABELLED):
                sizes = (across[marked] + (gap if marked.sum() < _MOST_LABELLED else 2)) ** 2
                self._axes.scatter(
                    x[marked], y[marked], sizes, "none", edgecolors=colour, linewidths=1.7, zorder=4
                )

    def _labels(self, layers: list[_InView], palette: Palette, viewport: Viewport) -> None:
        taken: list[tuple[float, float, float, float]] = []
        halo = [withStroke(linewidth=3, foreground=palette.ground)]
        wanted = [label for layer in layers for label in _labels_of(layer, viewport)]
        for _, text, column, row, size in sorted(wanted, key=lambda label: label[0]):
            half = len(text) * size * 0.32 + 3
            box = (column - half, row - size * 0.7, column + half, row + size * 0.7)
            clear = all(
                box[2] < t[0] or t[2] < box[0] or box[3] < t[1] or t[3] < box[1] for t in taken
            )
            if clear and box[0] > 0 and box[2] < viewport.width and 0 < row < viewport.height:
                taken.append(box)
                self._axes.text(
                    *viewport.ground(column, row),
                    text,
                    size=size,
                    color=palette.text,
                    ha="center",
                    va="center",
                    weight="bold" if size > 11 else "normal",
                    path_effects=halo,
                    parse_math=False,
                    zorder=5,
                )


def _in_view(scene: Scene, table: Table, shapes: Shapes, viewport: Viewport) -> _InView:
    west, south, east, north = viewport.zoomed(0.97, viewport.width / 2, viewport.height / 2).box
    low, high = (
        (shapes.xy, shapes.xy)
        if shapes.outlines is None
        else (shapes.boxes[:, :2], shapes.boxes[:, 2:])
    )
    rows = np.flatnonzero(
        (high[:, 0] >= west) & (low[:, 0] <= east) & (high[:, 1] >= south) & (low[:, 1] <= north)
    )
    lit, picked = (
        np.isin(table.fids[rows], marks.get(table.name, ()))
        for marks in (scene.highlight, scene.selection)
    )
    return _InView(table, shapes, style_of(scene.snapshot, table, scene.palette), rows, lit, picked)


def _paths(outlines: np.ndarray) -> list[Path]:
    parts = shapely.get_parts(shapely.orient_polygons(outlines))
    return [
        Path.make_compound_path(
            *(Path(shapely.get_coordinates(ring), closed=True) for ring in shapely.get_rings(part))
        )
        for part in parts
        if isinstance(part, shapely.Polygon) and not part.is_empty
    ]


def _labels_of(
    layer: _InView, viewport: Viewport
) -> Iterator[tuple[int, str, float, float, float]]:
    """Each label's rank, text, place in pixels and size."""
    table, kind = layer.table, layer.shapes.kind
    marked = layer.lit | layer.picked
    few = len(layer.rows) <= (_MOST_LABELLED if kind != "point" else 25)
    shown = np.flatnonzero(marked | few) if few or marked.sum() <= 25 else ()
    for place in shown if table.layer.key or len(table) == 1 else ():
        row = int(layer.rows[place])
        text = table.row_name(row)[:28] if table.layer.key else ""
        if len(table) == 1 and len(text) < 3:
            text = table.layer.label.capitalize()
        column, line = viewport.pixels(layer.shapes.xy[row])
        if kind == "point":
            yield 2 - marked[place], text, column, line - 15, 10
            continue
        (left, bottom), (right, top) = viewport.pixels(layer.shapes.boxes[row].reshape(2, 2))
        if kind == "line":
            along = shapely.line_interpolate_point(
                layer.shapes.geometries()[row], 0.7, normalized=True
            )
            for column, line in viewport.pixels(shapely.get_coordinates(along)):
                yield 1, text, column, line - 16, 11
        elif len(table) <= 30 and len(text) <= 4:
            # Above the outline, where it covers no trees.
            yield (
                0,
                f"{table.layer.noun.capitalize()} {text}",
                (left + right) / 2,
                (top - 10 if top > 20 else line),
                12,
            )
        elif right - left > 7 * len(text) + 24 and bottom - top > 14:
            yield 2 - marked[place], text, column, line, 10


def _speckle(pixels: np.ndarray, layer: _InView, scene: Scene, viewport: Viewport) -> None:
    height, width = pixels.shape[:2]
    column, row = (
        (viewport.pixels(layer.shapes.xy[layer.rows]) * viewport.pixel_ratio).astype(np.int32).T
    )
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    colours, kinds = layer.style.colours, layer.style.kinds[layer.rows]
    faded = colours * _FADED + np.array(to_rgba(scene.palette.ground)) * (1 - _FADED)
    picked = np.tile(to_rgba(scene.palette.picked), (len(colours), 1))
    lit = layer.lit | (layer.table.name not in scene.highlight)
    flat = pixels.view(np.uint32).reshape(-1)
    for which, shades in ((~lit, faded), (lit, colours), (layer.picked, picked)):
        packed = (shades * 255).round().astype(np.uint8).view(np.uint32)[:, 0]
        chosen = which & inside
        flat[row[chosen] * width + column[chosen]] = packed[kinds[chosen]]
    if 0 < layer.lit.sum() <= _MOST_RINGED:  # A lit pixel is lost among so many.
        ringed = layer.lit & inside
        _ring(pixels, column[ringed], row[ringed], scene.palette.lit, viewport.pixel_ratio)


def _ring(
    pixels: np.ndarray, columns: np.ndarray, rows: np.ndarray, colour: str, ratio: float
) -> None:
    reach = math.ceil(5 * ratio)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    is_rim = np.abs(np.hypot(down, across) - 4 * ratio) <= 0.9 * ratio
    pixels[
        np.clip(rows[:, None] + down[is_rim], 0, pixels.shape[0] - 1),
        np.clip(columns[:, None] + across[is_rim], 0, pixels.shape[1] - 1),
    ] = np.round(np.array(to_rgba(colour)) * 255)
