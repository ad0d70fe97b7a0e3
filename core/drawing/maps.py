"""Draws a snapshot's layers into pixels, in as much detail as there is room for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from ..project.shapes import Shapes
from ..project.snapshot import Table
from ..query.selecting import Selection
from .canvas import Canvas, mixed
from .culling import touching
from .labels import Label, Written, write
from .outlines import LINE, paths_of
from .scene import Scene, mapped
from .styles import LegendEntry, Style, joined
from .viewport import Viewport

MOST_MARKERS = 25_000
"""More points than this in view are drawn as specks."""
_MOST_LABELLED, _MOST_NAMED_POINTS = 300, 25
_MOST_RINGED = 500
_MOST_SMOOTHED, _LONGEST_HAIRLINE = 400, 500
_FADED = 0.22
_LEAST_ROOM_OVER_SHADING = 60
"""Square pixels to a point."""
_USUAL_MARKER = 9.5
_MARGIN_PIXELS = 14
_SMALLEST_OUTLINE = 2.5
"""In pixels. Anything smaller is drawn as a speck."""


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    viewport: Viewport
    pixels: np.ndarray
    legend: list[LegendEntry]
    labels: list[Written] = field(default_factory=list)
    attribution: str = ""
    is_shaded: bool = False
    """By the figures of an answer."""


@dataclass(frozen=True, eq=False)
class _InView:
    table: Table
    shapes: Shapes
    style: Style
    seen: np.ndarray
    """Like `lit` and `picked`, true or false for every row of the layer."""
    lit: np.ndarray | None
    picked: np.ndarray | None

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.seen))

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.seen)

    @property
    def is_crowded(self) -> bool:
        return self.shapes.kind == "point" and self.count > MOST_MARKERS

    @cached_property
    def is_all_lit(self) -> bool:
        return self.lit is not None and bool(self.lit.all())

    def among(self, marked: np.ndarray | None) -> np.ndarray:
        return np.empty(0, np.intp) if marked is None else np.flatnonzero(marked & self.seen)


class MapDrawer:
    """All its calls must come from one thread."""

    def __init__(self) -> None:
        self._marks: dict[tuple[str, str], tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def draw(self, scene: Scene, viewport: Viewport) -> Frame:
        canvas, plane = Canvas(viewport, scene.palette.ground), scene.snapshot.plane
        picture = scene.backdrop.pixels(viewport, plane) if scene.backdrop and plane else None
        if picture is not None:
            canvas.lay(picture)
        layers = [
            _InView(
                table,
                shapes,
                scene.style(table),
                touching(shapes, viewport.box_with(_MARGIN_PIXELS)),
                self._marked("lit", scene.highlight, table),
                self._marked("picked", scene.selection, table),
            )
            for table, shapes in mapped(scene.snapshot, scene.hidden)
        ]
        shading = scene.shading()
        shaded = next((one for one in layers if shading and one.table.name == shading.layer), None)
        painter = _Painter(canvas, scene, picture is not None, shaded)
        legend = painter.paint(layers)
        wanted = (
            label
            for layer in layers
            if scene.look(layer.table.name).has_labels
            for label in _labels_of(layer, viewport)
        )
        labels = write(canvas, wanted, scene.palette)
        credit = scene.backdrop.attribution if scene.backdrop else ""
        return Frame(scene, viewport, canvas.pixels, legend, labels, credit, shaded is not None)

    def _marked(self, name: str, marks: Selection, table: Table) -> np.ndarray | None:
        """Kept from frame to frame, since an answer may light a million rows."""
        key, fids = (name, table.name), marks.get(table.name)
        if fids is None:
            self._marks.pop(key, None)
            return None
        known = self._marks.get(key)
        if known is None or known[0] is not fids or known[1] is not table.fids:
            known = self._marks[key] = fids, table.fids, np.isin(table.fids, fids)
        return known[2]


@dataclass(frozen=True)
class _Painter:
    canvas: Canvas
    scene: Scene
    is_on_picture: bool
    shaded: _InView | None

    def paint(self, layers: list[_InView]) -> list[LegendEntry]:
        outlined = [one for one in layers if one.shapes.kind != "point"]
        points = [one for one in layers if one.shapes.kind == "point"]
        is_choropleth = self.shaded is not None and self.shaded.shapes.kind == "polygon"
        legends = {one: one.style.legend for one in layers}
        left_out = [one for one in points if is_choropleth and self._would_hide_shading(one)]
        has_specks = not is_choropleth and any(one.is_crowded for one in points)
        for layer in outlined:
            self._fill(layer, is_lowest=layer is outlined[0], has_specks=has_specks)
        for layer in points:
            if is_choropleth:
                picked = layer.among(layer.picked if layer.is_crowded else None)
                if len(picked):
                    self._plain_specks(layer.shapes.xy[picked], self.scene.palette.picked, 1)
                legends[layer] = [] if layer in left_out else _muted_legend(layer, self.scene)
            elif layer.is_crowded:
                self._specks(layer)
        for layer in outlined:  # Over the specks, which may leave no ground showing.
            self._edges(layer, has_specks)
        for layer in points:
            if not layer.is_crowded and layer not in left_out:
                legends[layer] = legends[layer] + self._markers(layer, is_choropleth)
            self._rings(layer, is_choropleth)
        first = sorted(layers, key=lambda one: one is self.shaded)[::-1]
        return joined([(layer.table.layer, legends[layer]) for layer in first])

    def _would_hide_shading(self, layer: _InView) -> bool:
        if layer.is_crowded or layer.count <= _MOST_RINGED:
            return layer.is_crowded
        sides = np.ptp(layer.shapes.xy[layer.rows], axis=0) / self.canvas.viewport.metres_per_pixel
        return bool(sides.prod() < layer.count * _LEAST_ROOM_OVER_SHADING)

    def _trace(
        self,
        layer: _InView,
        rows: np.ndarray,
        colour: str,
        alpha: float,
        width: float | None = None,
    ) -> None:
        canvas, (west, south, east, north) = self.canvas, layer.shapes.boxes[rows].T
        pixels = np.maximum(east - west, north - south) / canvas.viewport.metres_per_pixel
        is_tiny = pixels < _SMALLEST_OUTLINE
        is_rough = (pixels < _LONGEST_HAIRLINE) & ~is_tiny
        is_rough &= width is not None and width < 0.6 and len(rows) > _MOST_SMOOTHED
        for xy, codes in paths_of(layer.shapes, rows[is_rough], canvas.viewport):
            canvas.hairlines(xy, codes == LINE, colour, alpha)
        for xy, codes in paths_of(layer.shapes, rows[~is_tiny & ~is_rough], canvas.viewport):
            canvas.trace(xy, codes, colour, alpha, width)
        is_coloured = layer.style.coloured_by is not None and layer.shapes.kind == "polygon"
        # A speck has one colour: its class's if it has one, unless it is marked.
        if is_tiny.any() and alpha > 0.5 and not (is_coloured and width and width < 1.5):
            self._plain_specks(layer.shapes.xy[rows[is_tiny]], colour, 2)

    def _plain_specks(self, xy: np.ndarray, colour: str, side: int) -> None:
        kinds = np.zeros(len(xy), np.uint8)
        self.canvas.specks([(xy, kinds)], [colour], round(side * self.canvas.ratio))

    def _by_kind(self, layer: _InView) -> Iterator[tuple[np.ndarray, str]]:
        kinds = layer.style.kinds[layer.rows]
        for kind in np.flatnonzero(np.bincount(kinds))[::-1].tolist():
            yield layer.rows[kinds == kind], layer.style.colours[kind]

    def _fill(self, layer: _InView, is_lowest: bool, has_specks: bool) -> None:
        style = layer.style
        if layer.shapes.kind != "polygon":
            return
        if style.coloured_by:
            solid = 0.7 if self.is_on_picture else 1
            for rows, colour in self._by_kind(layer):
                self._trace(layer, rows, colour, solid)
        elif not self.is_on_picture and not (has_specks and layer.count > _MOST_SMOOTHED):
            tint, ground = 0.2 if layer.count > 1 else 0.1, self.scene.palette.ground
            if is_lowest:  # The same colour, but Agg need not blend it.
                self._trace(layer, layer.rows, mixed(style.colour, ground, tint), 1)
            else:
                self._trace(layer, layer.rows, style.colour, tint)

    def _edges(self, layer: _InView, is_over_specks: bool) -> None:
        palette, is_area = self.scene.palette, layer.shapes.kind == "polygon"
        width = (1.3 if layer.count < 60 else 0.7) if is_area else 2.2
        if self.is_on_picture and not is_over_specks:
            self._trace(layer, layer.rows, palette.ground, 0.85, width + 2)
        if not is_area:
            for rows, colour in self._by_kind(layer):
                self._trace(layer, rows, colour, 1, width)
        elif is_over_specks or layer.style.coloured_by:
            self._trace(
                layer, layer.rows, palette.text, 0.85 if is_over_specks else 0.55, width * 0.8
            )
        else:
            self._trace(layer, layer.rows, layer.style.colour, 1, width)
        # The shading already shows which features the answer is about.
        lit = layer.among(None if layer is self.shaded else layer.lit)
        for rows, colour, fill, thick in (
            (lit, palette.lit, 0.04, 2.6 if len(lit) < 30 else 1.0),
            (layer.among(layer.picked), palette.picked, 0.12, 2.6),
        ):
            if not len(rows):
                continue
            if is_area and not layer.style.coloured_by:
                self._trace(layer, rows, colour, fill)
            elif not is_area:
                thick += 1.2
            if len(rows) < _MOST_LABELLED and (is_over_specks or self.is_on_picture):
                self._trace(layer, rows, palette.ground, 0.9, thick + 2.4)
            self._trace(layer, rows, colour, 1, thick)

    def _colours(self, layer: _InView) -> list[str]:
        """Each kind's colour, then the same faded, then the colour of what is picked."""
        colours, palette = layer.style.colours, self.scene.palette
        return [*colours, *(mixed(one, palette.ground, _FADED) for one in colours), palette.picked]

    def _across(self, layer: _InView) -> float:
        viewport = self.canvas.viewport
        room = math.sqrt(viewport.width * viewport.height / max(layer.count, 1))
        return min(max(room * 0.42, 2.2), _USUAL_MARKER)

    def _specks(self, layer: _InView) -> None:
        xy, kinds, colours = layer.shapes.xy, layer.style.kinds, self._colours(layer)
        some = layer.rows if 4 * layer.count < len(xy) else slice(None)
        passes = [(xy[some], kinds[some])]
        if layer.lit is not None and not layer.is_all_lit:
            lit = layer.among(layer.lit)
            faded = kinds[some] + np.uint8(len(layer.style.colours))
            passes = [(passes[0][0], faded), (xy.take(lit, axis=0), kinds[lit])]
        if len(picked := layer.among(layer.picked)):
            passes.append(
                (xy.take(picked, axis=0), np.full(len(picked), len(colours) - 1, np.uint8))
            )
        room = math.sqrt(self.canvas.width * self.canvas.height / layer.count)
        side = min(max(round(room * 0.6), 1), round(2 * self.canvas.ratio))
        self.canvas.specks(passes, colours, side)

    def _markers(self, layer: _InView, is_muted: bool) -> list[LegendEntry]:
        """Returns the key to their sizes."""
        style, palette, rows, across = (
            layer.style,
            self.scene.palette,
            layer.rows,
            self._across(layer),
        )
        if is_muted:  # Their own colours would be taken for the shading's.
            small, plain = np.full(len(rows), max(across * 0.4, 1.5)), np.zeros(len(rows), np.uint8)
            rim = palette.ground, 0.6 if across > 6 else 0
            self.canvas.discs(layer.shapes.xy[rows], small, plain, [palette.text], rim)
            return []
        rim = palette.ground, 1.0 if self.is_on_picture else 0.6 if across > 6 else 0
        is_lit = np.ones(len(rows), bool) if layer.lit is None else layer.lit[rows]
        for some, shift in ((rows[~is_lit], len(style.colours)), (rows[is_lit], 0)):
            if len(some):
                xy, sizes = (
                    layer.shapes.xy.take(some, axis=0),
                    np.maximum(across * style.sizes(some), 1.5),
                )
                if shift and self.is_on_picture:  # There, a pale marker is no fainter.
                    sizes = np.maximum(sizes / 2, 1.5)
                self.canvas.discs(xy, sizes, style.kinds[some] + shift, self._colours(layer), rim)
        return style.size_legend(palette.muted, across / _USUAL_MARKER)

    def _rings(self, layer: _InView, is_muted: bool) -> None:
        palette = self.scene.palette
        # A ring around every point of a layer would say nothing.
        lit = layer.among(
            None if layer.is_all_lit or is_muted or layer is self.shaded else layer.lit
        )
        most_picked = _MOST_RINGED if layer.is_crowded else MOST_MARKERS
        for rows, most, colour, gap in (
            (lit, _MOST_RINGED if layer.is_crowded else _MOST_LABELLED, palette.lit, 6.5),
            (layer.among(layer.picked), most_picked, palette.picked, 10.5),
        ):
            if 0 < len(rows) <= most:
                is_few = len(rows) <= _MOST_RINGED
                across = self._across(layer) * layer.style.sizes(rows) + (gap if is_few else 3)
                rim = palette.ground, float(is_few)
                plain = np.zeros(len(rows), np.uint8)
                self.canvas.discs(layer.shapes.xy[rows], across, plain, [colour], rim, ring=1.7)


def _muted_legend(layer: _InView, scene: Scene) -> list[LegendEntry]:
    label = layer.table.layer.label
    return [LegendEntry(label[:1].upper() + label[1:], scene.palette.text, "point", size=0.45)]


def _labels_of(layer: _InView, viewport: Viewport) -> Iterator[Label]:
    table, kind = layer.table, layer.shapes.kind
    if not table.layer.key and len(table) != 1:
        return
    marks = [one for one in (layer.lit, layer.picked) if one is not None]
    is_few = layer.count <= (_MOST_NAMED_POINTS if kind == "point" else _MOST_LABELLED)
    few_marked = [rows for rows in map(layer.among, marks) if len(rows) <= _MOST_NAMED_POINTS]
    rows = layer.rows.tolist() if is_few else sorted({int(r) for m in few_marked for r in m})
    middles = viewport.pixels(layer.shapes.xy[rows]).tolist()
    corners = layer.shapes.xy[:0] if kind == "point" else layer.shapes.boxes[rows].reshape(-1, 2)
    boxes = viewport.pixels(corners).reshape(-1, 4).tolist()
    names = [table.row_name(row)[:28] if table.layer.key else "" for row in rows]
    # Numbered plots are labelled all or none, and not just those with the fewest digits.
    digits = max((len(name) for name in names if name.isdecimal()), default=0)
    for at, (row, text) in enumerate(zip(rows, names, strict=True)):
        rank = 2 - any(one[row] for one in marks)
        if len(table) == 1 and len(text) < 3:
            text = table.layer.label.capitalize()
        column, line = middles[at]
        if kind == "point":
            yield Label(text, column, line - 17, 10, rank)
            continue
        left, bottom, right, top = boxes[at]
        if kind == "line":
            along = shapely.line_interpolate_point(
                layer.shapes.geometries()[row], 0.7, normalized=True
            )
            for column, line in viewport.pixels(shapely.get_coordinates(along)):
                yield Label(text, column, line - 16, 11, 1)
        elif len(table) <= 30 and len(text) <= 4:
            # Above the outline, where it covers no trees.
            named = f"{table.layer.noun.capitalize()} {text}"
            yield Label(named, (left + right) / 2, top - 10 if top > 20 else line, 12, 0)
        elif right - left > 7 * max(len(text), digits) + 12 and bottom - top > 14:
            yield Label(text, column, line, 10, rank)
