"""The legend, scale bar and north arrow, painted here so that they hold still in a drag."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from ...core.drawing.palette import Palette
from ...core.drawing.styles import LegendEntry
from ...core.drawing.viewport import Viewport

MARGIN = 10
_SCALE_ROOM, _CARD_ROOM = 190, 270
_LONGEST_LABEL, _LONGEST_HEADING = 230, 320
_MOST_LINES = 6
_MARKER_RADIUS = 4.5


def _faint(colour: str, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def paint_furniture(
    painter: QPainter,
    legend: Sequence[LegendEntry],
    view: Viewport,
    colours: Palette,
    attribution: str = "",
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() - 1)
    painter.setFont(font)
    if attribution:
        view = replace(
            view, height=view.height - _paint_credit(painter, attribution, view, colours)
        )
    if legend and isinstance(painter.device(), QWidget):
        strip = _legend_strip(tuple(legend), view.width, view.pixel_ratio, colours, font.toString())
        painter.drawImage(QPointF(0, view.height - strip.deviceIndependentSize().height()), strip)
    else:
        _paint_legend(painter, legend, view, colours)
    _paint_scale_and_north(painter, view, colours)


@lru_cache(2)
def _legend_strip(
    legend: tuple[LegendEntry, ...], width: int, ratio: float, colours: Palette, font_name: str
) -> QImage:
    """Kept, since it is the same from frame to frame and took a third of each painting."""
    font = QFont()
    font.fromString(font_name)
    height = (QFontMetrics(font).height() + 4) * (_MOST_LINES + 3) + 2 * MARGIN
    strip = QImage(
        round(width * ratio), round(height * ratio), QImage.Format.Format_ARGB32_Premultiplied
    )
    strip.setDevicePixelRatio(ratio)
    strip.fill(Qt.GlobalColor.transparent)
    with QPainter(strip) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font)
        _paint_legend(painter, legend, Viewport(width=width, height=height), colours)
    return strip


def _paint_credit(painter: QPainter, text: str, view: Viewport, colours: Palette) -> int:
    """Along the bottom edge. Returns how far the rest must move up."""
    flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
    text = " ".join(text.split())[:300]
    box = painter.boundingRect(QRectF(6, 0, view.width - 12, view.height - 1), flags, text)
    painter.fillRect(box.adjusted(-6, -1, 6, 1), _faint(colours.card, 0.88))
    painter.setPen(QColor(colours.text))
    painter.drawText(box, flags, text)
    return round(box.height()) - MARGIN // 2


def _paint_legend(
    painter: QPainter, entries: Sequence[LegendEntry], view: Viewport, colours: Palette
) -> None:
    """A strip along the bottom, which hides less of the ground than a column would."""
    plain, bold = painter.font(), painter.font()
    bold.setBold(True)
    # One with headings stands high enough to reach the selection's card.
    beside = _CARD_ROOM if any(entry.heading for entry in entries) else _SCALE_ROOM
    metrics, room = painter.fontMetrics(), view.width - beside - 3 * MARGIN
    line, x, y, widest = metrics.height() + 4, 0, 0, 0
    placed: list[tuple[LegendEntry | None, str, int, int]] = []
    for heading, group in groupby(entries, lambda entry: entry.heading):
        if x:
            x, y = 0, y + line
        if y >= _MOST_LINES * line:
            break
        for entry in (*[None] * bool(heading), *group):
            ruler = metrics if entry else QFontMetrics(bold, painter.device())
            words, longest = (entry.label, _LONGEST_LABEL) if entry else (heading, _LONGEST_HEADING)
            text = ruler.elidedText(" ".join(words.split()), Qt.TextElideMode.ElideRight, longest)
            width = ruler.horizontalAdvance(text) + (30 if entry else 14)
            if x and x + width > room:
                x, y = 0, y + line
            if y < _MOST_LINES * line or heading:
                placed.append((entry, text, x, y))
                widest = max(widest, x + width)
            x += width
    if not placed:
        return
    height = placed[-1][3] + line + 8
    box = QRectF(MARGIN, view.height - MARGIN - height, widest + 8, height)
    painter.setPen(QColor(colours.line))
    painter.setBrush(_faint(colours.card, 0.94))
    painter.drawRoundedRect(box, 7, 7)
    for entry, text, x, y in placed:
        middle = box.topLeft() + QPointF(x + 15, y + 4 + line / 2)
        if entry:
            _paint_swatch(painter, entry, middle)
        painter.setPen(QColor(colours.text))
        painter.setFont(plain if entry else bold)
        lift = (metrics.ascent() - metrics.descent()) / 2
        painter.drawText(middle + QPointF(11 if entry else -6, lift), text)
    painter.setFont(plain)


def _paint_swatch(painter: QPainter, entry: LegendEntry, middle: QPointF) -> None:
    painter.setPen(QPen(QColor(entry.colour), 2.5 if entry.shape == "line" else 1.2))
    painter.setBrush(_faint(entry.colour, 1 if entry.shape == "point" or entry.heading else 0.25))
    if entry.shape == "point":
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawEllipse(middle, _MARKER_RADIUS * entry.size, _MARKER_RADIUS * entry.size)
    elif entry.shape == "line":
        painter.drawLine(middle - QPointF(6, 0), middle + QPointF(6, 0))
    else:
        painter.drawRect(QRectF(middle.x() - 6, middle.y() - 5, 12, 10))


def paint_marks(
    painter: QPainter, corners: Sequence[QPointF], crosses: Sequence[QPointF], colours: Palette
) -> None:
    """A measured line, and crosses. Each is cased, so that it shows on any ground."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(QColor(colours.card))
    for colour, width in ((colours.card, 5), (colours.picked, 2)):
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        if len(corners) > 2:
            painter.setPen(pen if width > 2 else QPen(QColor(colour), width, Qt.PenStyle.DotLine))
            painter.drawLine(corners[-1], corners[0])
        painter.setPen(pen)
        painter.drawPolyline(QPolygonF(list(corners)))
        for corner in corners:
            painter.drawEllipse(corner, 3.5, 3.5)
        for cross in crosses:
            for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(cross + way * 5, cross + way * 13)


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
