"""A chart. Like the map, it only paints what the drawing thread has made."""

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ..core.drawing.charts import Chart
from ..core.drawing.palette import Palette
from .background import Background


class ChartView(QWidget):
    def __init__(self, drawing: Background, colours: Palette) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.image = QImage()
        self._drawing, self._colours = drawing, colours

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title)
        self._redraw()

    def set_colours(self, colours: Palette) -> None:
        self._colours = colours
        self._redraw()

    def _redraw(self) -> None:
        chart, colours, size = (
            self.chart,
            self._colours,
            (self.width(), self.height(), self.devicePixelRatioF()),
        )
        if chart is None:
            return

        def draw() -> np.ndarray:
            from ..core.drawing.plotting import draw_chart

            return draw_chart(chart, colours, *size)

        self._drawing.run(id(self), draw, self._show_pixels)

    def _show_pixels(self, pixels: np.ndarray) -> None:
        self.image = QImage(
            pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888
        ).copy()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._colours.card))
            painter.drawImage(self.rect(), self.image)
