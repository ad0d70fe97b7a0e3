"""The map widget. It only paints: frames are drawn, and features found, on other threads."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)  # fmt: skip
from PySide6.QtWidgets import QWidget

from ...core.drawing import picking
from ...core.drawing.maps import Frame, MapDrawer, Scene
from ...core.drawing.viewport import Box, Viewport, box_around
from ...core.project.snapshot import Snapshot
from ...core.query.selecting import Selection
from ..background import Background
from .furniture import paint_furniture

Tool = Literal["move", "box", "lasso", "circle"]

_CLICK_SLACK, _REACH, _KEY_STEP = 4, 9, 80
_ZOOM_STEP = 1.3
_KEY_PANS = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class MapView(QWidget):
    drawn = Signal()
    picked = Signal(object)
    has_legend = True

    def __init__(self, drawing: Background, finding: Background) -> None:
        super().__init__()
        self.scene = Scene(Snapshot(0, {}))
        self.viewport = Viewport()
        self.frame: Frame | None = None
        self.tool: Tool = "move"
        self.circle_metres = 20.0
        self._drawing, self._finding = drawing, finding
        self._drawer: MapDrawer | None = None
        self._image = QImage()
        self._fitted: Box | None = None
        self._trail: list[QPointF] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 200)
        self.setAccessibleName(self.tr("Map"))

    def show_scene(self, **changes: object) -> None:
        self.scene = replace(self.scene, **changes)
        self._redraw()

    def bring_into_view(self, features: Selection) -> None:
        """With no features, the whole project."""
        snapshot = self.scene.snapshot
        self._finding.run((id(self), "fit"), lambda: box_around(snapshot, features), self._fit)

    def zoom(self, steps: float, at: QPointF | None = None) -> None:
        at = at or QRectF(self.rect()).center()
        self._move_to(self.viewport.zoomed(_ZOOM_STEP**steps, at.x(), at.y()))

    def _fit(self, box: Box | None) -> None:
        if box:
            self._move_to(self.viewport.fitted(box))
            self._fitted = box

    def _move_to(self, viewport: Viewport) -> None:
        self.viewport, self._fitted = viewport, None
        self._redraw()

    def _redraw(self) -> None:
        scene, viewport = self.scene, self.viewport

        def draw() -> Frame:
            self._drawer = self._drawer or MapDrawer()
            return self._drawer.draw(scene, viewport)

        self._drawing.run(id(self), draw, self._show_frame)
        self.update()

    def _show_frame(self, frame: Frame) -> None:
        height, width = frame.pixels.shape[:2]
        # The image shares the frame's memory, so both are kept.
        self.frame, self._image = (
            frame,
            QImage(frame.pixels.data, width, height, QImage.Format.Format_RGBA8888),
        )
        self.update()
        self.drawn.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport = replace(
            self.viewport,
            width=self.width(),
            height=self.height(),
            pixel_ratio=self.devicePixelRatioF(),
        )
        if self._fitted:
            self._fit(self._fitted)
        else:
            self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self.scene.palette
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.ground))
            if self.frame is None or not self.frame.legend:
                return
            # The last frame follows a drag or a zoom at once, until a fresh one replaces it.
            (left, bottom), (right, top) = self.viewport.pixels(
                np.reshape(self.frame.viewport.box, (2, 2))
            )
            painter.drawImage(QRectF(left, top, right - left, bottom - top), self._image)
            legend = self.frame.legend if self.has_legend else ()
            paint_furniture(painter, legend, self.viewport, colours)
            if self._trail and self.tool != "move":
                painter.setPen(QPen(QColor(colours.picked), 2, Qt.PenStyle.DashLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPolygon(QPolygonF(self._outline()))

    def _outline(self) -> list[QPointF]:
        first, last = self._trail[0], self._trail[-1]
        if self.tool == "box":
            return [first, QPointF(last.x(), first.y()), last, QPointF(first.x(), last.y())]
        if self.tool == "circle":
            radius, turns = (
                self.circle_metres / self.viewport.metres_per_pixel,
                np.linspace(0, math.tau, 60),
            )
            return [last + QPointF(math.cos(turn), math.sin(turn)) * radius for turn in turns]
        return self._trail

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._trail = [event.position()]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._trail:
            return
        step = event.position() - self._trail[-1]
        if len(self._trail) > 1 or step.manhattanLength() > _CLICK_SLACK:
            self._trail.append(event.position())
            if self.tool == "move":
                self._move_to(self.viewport.panned(step.x(), step.y()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._trail or event.button() != Qt.MouseButton.LeftButton:
            return
        snapshot, view = self.scene.snapshot, self.viewport
        x, y = view.ground(event.position().x(), event.position().y())
        adds = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.tool == "circle":
            metres = self.circle_metres
            self._pick(lambda: picking.within(snapshot, x, y, metres), adds)
        elif len(self._trail) == 1:
            self._pick(
                lambda: picking.at_point(snapshot, x, y, _REACH * view.metres_per_pixel),
                adds,
                toggle=True,
            )
        elif self.tool != "move":
            corners = [view.ground(point.x(), point.y()) for point in self._outline()]
            self._pick(lambda: picking.in_outline(snapshot, corners), adds)
        self._trail = []
        self.update()

    def _pick(self, find: Callable[[], Selection], adds: bool, toggle: bool = False) -> None:
        def found(new: Selection) -> None:
            self.picked.emit(picking.combined(self.scene.selection, new, toggle) if adds else new)

        self._finding.run(object(), find, found)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_PANS:
            self._move_to(self.viewport.panned(*(_KEY_STEP * way for way in _KEY_PANS[key])))
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(-1 if key == Qt.Key.Key_Minus else 1)
        elif key == Qt.Key.Key_Home:
            self.bring_into_view({})
        elif key == Qt.Key.Key_Escape:
            self.picked.emit({})
        else:
            super().keyPressEvent(event)
