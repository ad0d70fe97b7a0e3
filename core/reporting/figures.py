"""Maps and charts on paper."""

import io
from itertools import groupby

import numpy as np
from matplotlib.image import imsave
from reportlab.lib.colors import HexColor, white
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from ..drawing.charts import Chart
from ..drawing.maps import MapDrawer
from ..drawing.palette import LIGHT
from ..drawing.plotting import draw_chart
from ..drawing.scene import Scene
from ..drawing.styles import Look
from ..drawing.viewport import Viewport, box_around, smallest_view
from ..project.snapshot import Snapshot
from ..query.result import Result
from ..query.selecting import Selection
from .paper import BOLD, PLAIN, WIDTH, Paper, shortened

_SCALE = 0.75
"""Points of paper to a pixel of the screen, so that labels come out the size of small print."""
_SHARPNESS = 2.5
_MOST_LANDMARKS = 500
_NUMBER_WIDTH, _NUMBER_HEIGHT = 14, 7
_LEGEND_LINE, _LEGEND_SIZE, _MOST_IN_LEGEND = 12, 7.3, 16


def _image(pixels: np.ndarray) -> ImageReader:
    packed = io.BytesIO()
    imsave(packed, pixels, format="png", pil_kwargs={"compress_level": 1})
    return ImageReader(io.BytesIO(packed.getvalue()))


class Charts(Flowable):
    """One chart across the page, or two side by side."""

    def __init__(self, charts: list[Chart]) -> None:
        super().__init__()
        bars = [len(chart.series[0].x) * 15 + 32 for chart in charts if chart.kind == "bars"]
        self.width, self.height = WIDTH, max([*bars, 75 if len(bars) == len(charts) else 160])
        self._across = WIDTH / len(charts)
        size = round(self._across / _SCALE), round(self.height / _SCALE)
        self._images = [_image(draw_chart(chart, LIGHT, *size, _SHARPNESS)) for chart in charts]

    def draw(self) -> None:
        for place, image in enumerate(self._images):
            self.canv.drawImage(
                image, place * self._across, 0, self._across, self.height, preserveAspectRatio=True
            )


class Map(Flowable):
    """With its legend, scale and north, and any route to walk."""

    def __init__(
        self,
        paper: Paper,
        snapshot: Snapshot,
        lit: Selection,
        caption: str,
        height: int = 235,
        route: np.ndarray | None = None,
        is_close: bool = False,
        results: tuple[Result, ...] = (),
    ) -> None:
        super().__init__()
        # Other layers' points would only hide a route.
        looks = {
            name: Look(is_hidden=True)
            for name, table in snapshot.tables.items()
            if route is not None and table.layer.shape == "point" and name not in lit
            if len(table) > _MOST_LANDMARKS
        }
        if route is not None and len(route) > 1:  # Names would collide with the stops' numbers.
            points = (name for name in lit if snapshot.table(name).layer.shape == "point")
            looks |= dict.fromkeys(points, Look(has_labels=False))
        scene = Scene(snapshot, LIGHT, lit, results=results, looks=looks)
        subject = scene.subject() if is_close or scene.shading() else {}
        box = box_around(snapshot, subject)
        assert box is not None
        size = {"width": round(WIDTH / _SCALE), "height": round(height / _SCALE)}
        view = Viewport(**size, pixel_ratio=_SHARPNESS, furniture_pixels=30)
        self._view = view.fitted(box, smallest_view(subject))
        frame = MapDrawer().draw(scene, self._view)
        self._image, self._route, self._tall = _image(frame.pixels), route, height
        entries = [(caption, LIGHT.lit, "lit")] * (bool(lit) and not frame.is_shaded)
        for heading, group in groupby(frame.legend[:_MOST_IN_LEGEND], lambda e: e.heading):
            entries += [(heading, LIGHT.text, "heading")] * bool(heading)
            for entry in group:
                is_solid = heading and entry.shape == "polygon"
                entries.append((entry.label, entry.colour, "class" if is_solid else entry.shape))
        self._legend, x, line = [], 0.0, 0
        for label, colour, shape in entries:
            text = shortened(paper.clean(label), 90 if shape == "heading" else 40)
            across = 24 + stringWidth(text, PLAIN, _LEGEND_SIZE)
            if x + across > WIDTH:
                x, line = 0, line + 1
            self._legend.append((x, line, text, HexColor(colour), shape))
            x += across
        self._foot = (line + 1) * _LEGEND_LINE + 4
        self.width, self.height = WIDTH, height + self._foot

    @staticmethod
    def can_show(snapshot: Snapshot) -> bool:
        return box_around(snapshot, {}) is not None

    def draw(self) -> None:
        pen = self.canv
        pen.drawImage(self._image, 0, self._foot, WIDTH, self._tall)
        if self._route is not None and len(self._route) > 1:
            self._draw_route(self._route)
        self._draw_scale_and_north()
        pen.setFont(PLAIN, _LEGEND_SIZE)
        for x, line, text, colour, shape in self._legend:
            y = self._foot - (line + 1) * _LEGEND_LINE
            pen.setStrokeColor(colour)
            pen.setFillColor(colour)
            pen.setLineWidth(1.5 if shape in ("lit", "line") else 0.8)
            if shape == "line":
                pen.line(x, y + 2.5, x + 9, y + 2.5)
            elif shape in ("polygon", "class"):
                pen.rect(x, y - 1, 9, 7, fill=shape == "class")
            elif shape != "heading":
                pen.circle(x + 4.5, y + 2.5, 3, fill=shape == "point")
            pen.setFillColor(HexColor(LIGHT.text))
            pen.drawString(x if shape == "heading" else x + 13, y, text)

    def _draw_route(self, route: np.ndarray) -> None:
        pen, (x, y) = self.canv, self._view.pixels(route).T * _SCALE
        y = self.height - y
        pen.setStrokeColor(HexColor(LIGHT.text))
        pen.setLineWidth(0.5)
        pen.lines(np.column_stack([x[:-1], y[:-1], x[1:], y[1:]]).tolist())
        pen.setFont(BOLD, 7.5)
        pen.setFillColor(HexColor(LIGHT.text))
        pen.drawRightString(x[0] - 7, y[0] - 3, "Start")
        pen.setFont(PLAIN, 6.5)
        # Of many stops, about forty are numbered; and no number is written over another.
        step, written = 1 if len(x) <= 60 else 10 * (len(x) // 400 + 1), []
        for stop in range(max(step - 1, 1), len(x), step):
            is_near = (abs(x[written] - x[stop]) < _NUMBER_WIDTH) & (
                abs(y[written] - y[stop]) < _NUMBER_HEIGHT
            )
            if not is_near.any():
                written.append(stop)
                self._write_on_white(x[stop] + 6, y[stop] - 5, str(stop + 1))

    def _write_on_white(self, x: float, y: float, text: str) -> None:
        pen = self.canv
        pen.setFillColor(white, 0.85)
        pen.rect(x - 0.5, y - 1, stringWidth(text, PLAIN, 6.5) + 1, 7, stroke=0, fill=1)
        pen.setFillColor(HexColor(LIGHT.text), 1)
        pen.drawString(x, y, text)

    def _draw_scale_and_north(self) -> None:
        pen, (pixels, words) = self.canv, self._view.scale_bar(100)
        length, right, low = pixels * _SCALE, WIDTH - 28, self._foot + 10
        pen.setFillColor(white, 0.85)
        pen.roundRect(right - length - 7, low - 5, length + 30, 27, 3, stroke=0, fill=1)
        pen.setFillColor(HexColor(LIGHT.text), 1)
        pen.setStrokeColor(HexColor(LIGHT.text))
        pen.setLineWidth(0.9)
        left = right - length
        pen.lines(
            [(left, low, right, low), (left, low, left, low + 4), (right, low, right, low + 4)]
        )
        pen.setFont(PLAIN, _LEGEND_SIZE)
        pen.drawCentredString(right - length / 2, low + 5, words)
        pen.drawCentredString(right + 13, low + 13, "N")
        pen.setFont(PLAIN, 11)
        pen.drawCentredString(right + 13, low + 1, "▲")
