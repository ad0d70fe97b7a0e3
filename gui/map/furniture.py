"""The legend, scale bar and north arrow, painted here so that they hold still in a drag."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from ...core.drawing.palette import Palette
from ...core.drawing.styles import LegendEntry
from ...core.drawing.viewport import Viewport

MARGIN = 10
_SCALE_ROOM = 190
_LONGEST_LABEL = 130


def _faint(colour: str, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def paint_furniture(
    painter: QPainter, legend: Sequence[LegendEntry], view: Viewport, colours: Palette
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() - 1)
    painter.setFont(font)
    _paint_legend(painter, legend, view, colours)
    _paint_scale_and_north(painter, view, colours)


def _paint_legend(
    painter: QPainter, entries: Sequence[LegendEntry], view: Viewport, colours: Palette
) -> None:
    """A strip along the bottom, which hides less of the ground than a column would."""
    metrics, room = painter.fontMetrics(), view.width - _SCALE_ROOM - 3 * MARGIN
    line, x, y, widest = metrics.height() + 4, 0, 0, 0
    placed = []
    for entry in entries[:24]:
        text = metrics.elidedText(entry.label, Qt.TextElideMode.ElideRight, _LONGEST_LABEL)
        width = metrics.horizontalAdvance(text) + 30
        if x and x + width > room:
            x, y = 0, y + line
        placed.append((entry, text, x, y))
        x += width
        widest = max(widest, x)
    if not placed:
        return
    box = QRectF(MARGIN, view.height - MARGIN - y - line - 8, widest + 8, y + line + 8)
    painter.setPen(QColor(colours.line))
    painter.setBrush(_faint(colours.card, 0.92))
    painter.drawRoundedRect(box, 7, 7)
    for entry, text, x, y in placed:
        middle = box.topLeft() + QPointF(x + 15, y + 4 + line / 2)
        painter.setPen(QPen(QColor(entry.colour), 2.5 if entry.shape == "line" else 1.2))
        painter.setBrush(_faint(entry.colour, 1 if entry.shape == "point" else 0.25))
        if entry.shape == "point":
            painter.drawEllipse(middle, 4, 4)
        elif entry.shape == "line":
            painter.drawLine(middle - QPointF(6, 0), middle + QPointF(6, 0))
        else:
            painter.drawRect(QRectF(middle.x() - 6, middle.y() - 5, 12, 10))
        painter.setPen(QColor(colours.text))
        painter.drawText(middle + QPointF(11, (metrics.ascent() - metrics.descent()) / 2), text)


def _paint_scale_and_north(painter: QPainter, view: Viewport, colours: Palette) -> None:
    length, text = view.scale_bar()
    right, bottom = view.width - MARGIN - 40, view.height - MARGIN - 8
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_faint(colours.ground, 0.85))
    painter.drawRoundedRect(QRectF(right - length - 8, bottom - 36, length + 48, 44), 7, 7)
    painter.setPen(QPen(QColor(colours.text), 1.5))
    corners = [
        (right - length, bottom - 6),
        (right - length, bottom),
        (right, bottom),
        (right, bottom - 6),
    ]
    painter.drawPolyline(QPolygonF([QPointF(*corner) for corner in corners]))
    centred = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
    painter.drawText(QRectF(right - length, bottom - 24, length, 21), centred, text)
    painter.drawText(QRectF(right + 8, bottom - 38, 28, 18), centred, "N")
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.text))
    arrow = [(22, -20), (29, 1), (22, -4), (15, 1)]
    painter.drawPolygon(QPolygonF([QPointF(right + x, bottom + y) for x, y in arrow]))
