"""The map widget. It only paints: frames are drawn, and features found, on other threads."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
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
)
from PySide6.QtWidgets import QWidget

from ...core.drawing import picking
from ...core.drawing.maps import Frame, MapDrawer
from ...core.drawing.pointing import tip_at
from ...core.drawing.positions import Place
from ...core.drawing.scene import Scene
from ...core.drawing.viewport import Box, Viewport, box_around, smallest_view
from ...core.project.snapshot import Snapshot
from ...core.query.selecting import Selection
from ..background import Background
from ..widgets import label
from .furniture import paint_furniture, paint_marks

Tool = Literal["move", "box", "lasso", "circle", "measure"]

_CLICK_SLACK, _REACH, _KEY_STEP = 4, 9, 80
_ZOOM_STEP = 1.3
_FINE_KEY_STEP = 5
_TIP_AFTER_MS, _TIP_GAP = 150, 16
_KEY_PANS = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class MapView(QWidget):
    drawn = Signal()
    picked = Signal(object)
    pointed = Signal(object)
    """The place under the pointer; or under the cross, when the keys move the map."""
    measured = Signal(object)
    has_legend = True

    def __init__(self, drawing: Background, finding: Background) -> None:
        super().__init__()
        self.scene = Scene(Snapshot(0, {}))
        self.viewport = Viewport()
        self.frame: Frame | None = None
        self.tool: Tool = "move"
        self.circle_metres = 20.0
        self.magnification = 1.0
        """Of names and markers, to go with larger text."""
        self._drawing, self._finding = drawing, finding
        self._drawer: MapDrawer | None = None
        self._image = QImage()
        self._fitted: tuple[Box, float] | None = None
        self._trail: list[QPointF] = []
        self.corners: list[Place] = []
        """Of the line being measured."""
        self.pin: Place | None = None
        self._pointer: QPointF | None = None
        self._is_keyed = False
        self.tip = label(wrap=False)
        self.tip.setParent(self)
        self.tip.setObjectName("tip")
        self.tip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tip.hide()
        self._resting = QTimer(self, singleShot=True, interval=_TIP_AFTER_MS)
        self._resting.timeout.connect(self._find_tip)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 200)
        self.setAccessibleName(self.tr("Map"))
        self.setAccessibleDescription(
            self.tr("Arrows move it, plus and minus zoom, and Enter selects what is in the middle.")
        )

    def show_scene(self, **changes: object) -> None:
        self.scene = replace(self.scene, **changes)
        self._point_at(None)
        self._redraw()

    def bring_into_view(self, features: Selection) -> None:
        """With no features, the whole project."""
        self._find_and_fit(lambda: features)

    def bring_answer_into_view(self) -> None:
        self._find_and_fit(self.scene.subject)

    def _find_and_fit(self, find: Callable[[], Selection]) -> None:
        def measure() -> tuple[Box | None, float]:
            features = find()
            return box_around(snapshot, features), smallest_view(features)

        snapshot = self.scene.snapshot
        self._finding.run((id(self), "fit"), measure, self._fit)

    def zoom(self, steps: float, at: QPointF | None = None) -> None:
        at = at or self._middle()
        self._move_to(self.viewport.zoomed(_ZOOM_STEP**steps, at.x(), at.y()))

    def fit(self, box: Box | None) -> None:
        self._fit((box, smallest_view({})))

    def _fit(self, wanted: tuple[Box | None, float]) -> None:
        box, smallest = wanted
        if box:
            self._move_to(self.viewport.fitted(box, smallest))
            self._fitted = box, smallest

    def measure(self, corners: list[Place]) -> None:
        self.corners = corners
        self.measured.emit(corners)
        self.update()

    def _move_to(self, viewport: Viewport) -> None:
        self._point_at(None)
        self.viewport, self._fitted = viewport, None
        self._redraw()

    def _redraw(self) -> None:
        scene, viewport = self.scene, self.viewport.magnified(self.magnification)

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
            QImage(frame.pixels.data, width, height, QImage.Format.Format_RGBX8888),
        )
        self.update()
        self.drawn.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:  # It moved to another screen.
            self._take_size()
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self._is_keyed = False
            self._point_at(None)
            self.update()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._take_size()

    def _take_size(self) -> None:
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
        colours, frame = self.scene.palette, self.frame
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.ground))
            if frame is None or not any(t.shapes for t in frame.scene.snapshot.tables.values()):
                return
            # The last frame follows a drag or a zoom at once, until a fresh one replaces it.
            west, _, _, north = frame.viewport.box
            scale = frame.viewport.metres_per_pixel / self.viewport.metres_per_pixel
            size = self._image.size().toSizeF() * (scale / frame.viewport.pixel_ratio)
            painter.drawImage(QRectF(self._on_screen([(west, north)])[0], size), self._image)
            crosses = self._on_screen([self.pin] if self.pin else [])
            crosses += [self._middle()] * self._is_keyed
            paint_marks(painter, self._on_screen(self.corners), crosses, colours)
            legend = frame.legend if self.has_legend else ()
            paint_furniture(painter, legend, self.viewport, colours, frame.attribution)
            if self._trail and not self._drags:
                painter.setPen(QPen(QColor(colours.picked), 2, Qt.PenStyle.DashLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPolygon(QPolygonF(self._outline()))

    @property
    def _drags(self) -> bool:
        return self.tool in ("move", "measure")

    def _middle(self) -> QPointF:
        return QRectF(self.rect()).center()

    def _on_screen(self, places: list[Place]) -> list[QPointF]:
        return [QPointF(*xy) for xy in self.viewport.pixels(np.reshape(places, (-1, 2))).tolist()]

    def _point_at(self, at: QPointF | None) -> None:
        self._pointer = at
        self.tip.hide()
        if at is not None:
            self.pointed.emit(self.viewport.ground(at.x(), at.y()))
            self._resting.start()

    def _find_tip(self) -> None:
        at, scene, view = self._pointer, self.scene, self.viewport
        if at is not None:
            x, y = view.ground(at.x(), at.y())
            self._finding.run(
                (id(self), "tip"),
                lambda: (at, tip_at(scene, x, y, _REACH * view.metres_per_pixel)),
                self._show_tip,
            )

    def _show_tip(self, found: tuple[QPointF, str]) -> None:
        at, text = found
        if text and at is self._pointer:
            self.tip.setText(text)
            self.tip.adjustSize()
            left, top = round(at.x()) + _TIP_GAP, round(at.y()) + _TIP_GAP
            if top + self.tip.height() > self.height():
                top -= self.tip.height() + 2 * _TIP_GAP
            self.tip.move(min(left, self.width() - self.tip.width()), top)
            self.tip.show()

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
            self._trail, self._is_keyed = [event.position()], False
            self._point_at(None)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool != "measure":  # Its first click has placed the corner.
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._trail:
            self._point_at(event.position())
            return
        step = event.position() - self._trail[-1]
        if len(self._trail) > 1 or step.manhattanLength() > _CLICK_SLACK:
            self._trail.append(event.position())
            if self._drags:
                self._move_to(self.viewport.panned(step.x(), step.y()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._trail or event.button() != Qt.MouseButton.LeftButton:
            return
        adds = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.tool == "circle" or len(self._trail) == 1:
            self._click(event.position(), adds)
        elif not self._drags:
            corners = [self.viewport.ground(point.x(), point.y()) for point in self._outline()]
            self._pick(lambda s: picking.in_outline(s.snapshot, corners, s.hidden), adds)
        self._trail = []
        self.update()

    def _click(self, at: QPointF, adds: bool) -> None:
        x, y = self.viewport.ground(at.x(), at.y())
        metres, reach = self.circle_metres, _REACH * self.viewport.metres_per_pixel
        if self.tool == "measure":
            self.measure([*self.corners, (x, y)])
        elif self.tool == "circle":
            self._pick(lambda s: picking.within(s.snapshot, x, y, metres, s.hidden), adds)
        else:
            self._pick(lambda s: picking.at_point(s.snapshot, x, y, reach, s.hidden), adds, True)

    def _pick(self, find: Callable[[Scene], Selection], adds: bool, toggle: bool = False) -> None:
        def found(new: Selection) -> None:
            self.picked.emit(picking.combined(self.scene.selection, new, toggle) if adds else new)

        self._finding.run(object(), partial(find, self.scene), found)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if key in _KEY_PANS:
            step = _FINE_KEY_STEP if is_shifted else _KEY_STEP
            self._move_to(self.viewport.panned(*(step * way for way in _KEY_PANS[key])))
            self._is_keyed = True
            self._point_at(self._middle())
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(-1 if key == Qt.Key.Key_Minus else 1)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._is_keyed:
            self._click(self._middle(), is_shifted)
        elif key == Qt.Key.Key_Home:
            self.bring_into_view({})
        elif key in (Qt.Key.Key_Backspace, Qt.Key.Key_Escape) and self.corners:
            self.measure(self.corners[:-1] if key == Qt.Key.Key_Backspace else [])
        elif key == Qt.Key.Key_Escape:
            self.pin = None
            self.picked.emit({})
        else:
            super().keyPressEvent(event)
