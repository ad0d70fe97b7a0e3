"""Light and dark looks, and the size of text."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from ..core.drawing.palette import DARK, LIGHT, Palette
from ..resources import FOLDER

_SMALLEST_POINTS = 10


def size_text(percent: int) -> float:
    """Gives the size in points. Widgets measure by this font until they have the window's."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS) * percent / 100)
    if font != QApplication.font():
        QApplication.setFont(font)
    return font.pointSizeF()


def apply_theme(window: QWidget, choice: str, text_percent: int) -> Palette:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = choice == "dark" or (choice == "system" and system_is_dark)
    colours, role = DARK if is_dark else LIGHT, QPalette.ColorRole
    palette = QPalette(QColor(colours.card), QColor(colours.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.Base, role.Button, role.ToolTipBase), colours.card),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.muted))
    QApplication.setPalette(palette)
    line_was = QFontMetrics(QApplication.font()).height()
    size = size_text(text_percent)
    growth = QFontMetrics(QApplication.font()).height() - line_was
    icons = {
        name: (FOLDER / "icons" / f"{name}-{'dark' if is_dark else 'light'}.svg").as_posix()
        for name in ("down", "tick")
    }
    sheet = Template((FOLDER / "window.qss").read_text("utf-8").split("*/", 1)[1])
    window.setStyleSheet(
        sheet.substitute(
            asdict(colours) | icons,
            usual=size,
            small=size - 1,
            medium=size + 1,
            large=size + 3,
        )
    )
    for table in window.findChildren(QTableView) if growth else ():
        rows = table.verticalHeader()
        rows.setDefaultSectionSize(rows.defaultSectionSize() + growth)
        table.resizeColumnsToContents()
    return colours
