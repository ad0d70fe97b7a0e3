"""A shape for each status, so that it can be told without its colour."""

from functools import cache

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygon

_SIDE = 48
_SHOWN = 14
# These stand out on light and on dark, and from each other to colour-blind eyes.
_BAD, _UNKNOWN, _GOOD = "#d55e00", "#8a8f98", "#009e73"
_COLOURS = {
    "needs action": _BAD, "outside limits": _BAD, "unknown": _UNKNOWN, "within limits": _GOOD,
}  # fmt: skip


def mark_for(status: str) -> QImage | None:
    """A triangle for a breach, an open diamond for unknown and a disc for within limits."""
    return next((_mark(one) for words, one in _COLOURS.items() if status.startswith(words)), None)


@cache
def _mark(colour: str) -> QImage:
    image = QImage(_SIDE, _SIDE, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colour), 6))
    near, middle, far = 6, _SIDE // 2, _SIDE - 6
    if colour != _UNKNOWN:
        painter.setBrush(QColor(colour))
    if colour == _GOOD:
        painter.drawEllipse(QRect(QPoint(near, near), QPoint(far, far)))
    else:
        diamond = [(far, middle), (middle, far), (near, middle)]
        corners = [(middle, near), *([(far, far), (near, far)] if colour == _BAD else diamond)]
        painter.drawPolygon(QPolygon([QPoint(*corner) for corner in corners]))
    painter.end()
    image.setDevicePixelRatio(_SIDE / _SHOWN)
    return image
