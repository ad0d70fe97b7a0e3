"""A clear sheet over the map, on which a point is placed or an outline is drawn."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.project.catalogue import Shape
from .view import MapView

Corners = list[tuple[float, float]]
_FEWEST = {"point": 1, "line": 2, "polygon": 3}


class Pencil(QWidget):
    """The wheel and the arrow keys pass through it, so the map can be moved while drawing."""

    def __init__(self, view: MapView) -> None:
        super().__init__()
        self._view = view
        self._shape: Shape = "point"
        self._corners: Corners = []
        self._then: Callable[[Corners], object] = lambda corners: None
        layout = QVBoxLayout(view)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self)
        self.setAccessibleName(self.tr("Drawing on the map"))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.hide()

    def take_up(self, shape: Shape, then: Callable[[Corners], object]) -> None:
        self._shape, self._corners, self._then = shape, [], then
        self.show()
        self.setFocus()

    def _finish(self) -> None:
        if len(self._corners) >= _FEWEST[self._shape]:
            self.hide()
            self._then(self._corners)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._corners.append(
                self._view.viewport.ground(event.position().x(), event.position().y())
            )
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._shape == "point":
            self._finish()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._finish()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif event.key() == Qt.Key.Key_Escape:
            self.hide()
        elif event.key() == Qt.Key.Key_Backspace:
            del self._corners[-1:]
            self.update()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = QColor(self._view.scene.palette.picked)
        pixels = self._view.viewport.pixels(np.reshape(self._corners, (-1, 2))).tolist()
        corners = [QPointF(x, y) for x, y in pixels]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 2))
            painter.drawRect(self.rect().adjusted(1, 1, -1, -1))
            closed = corners[:1] if self._shape == "polygon" else []
            painter.drawPolyline(QPolygonF([*corners, *closed]))
            painter.setBrush(colour)
            for corner in corners:
                painter.drawEllipse(corner, 3, 3)
