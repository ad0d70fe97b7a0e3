"""A chart. Like the map, it only paints what the drawing thread has made."""

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ..core.drawing.charts import Chart
from ..core.drawing.palette import Palette
from .background import Background


class ChartView(QWidget):
    def __init__(self, drawing: Background, colours: Palette, magnification: float = 1) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.image = QImage()
        self._drawing, self._colours, self._magnification = drawing, colours, magnification
        self._usual_height = 0

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title)
        self._redraw()

    def fix_height(self, usual: int) -> None:
        """As it is at the usual size of text."""
        self._usual_height = usual
        self.setFixedHeight(round(usual * self._magnification))

    def set_look(self, colours: Palette, magnification: float) -> None:
        self._colours, self._magnification = colours, magnification
        if self._usual_height:
            self.fix_height(self._usual_height)
        self._redraw()

    def _redraw(self) -> None:
        chart, colours, by = self.chart, self._colours, self._magnification
        size = round(self.width() / by), round(self.height() / by), self.devicePixelRatioF() * by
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
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self.image)
