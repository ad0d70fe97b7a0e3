"""Light and dark looks."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from ..core.drawing.palette import DARK, LIGHT, Palette
from ..resources import FOLDER

_SMALLEST_POINTS = 10


def apply_theme(window: QWidget, choice: str) -> Palette:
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
    size = max(QApplication.font().pointSizeF(), _SMALLEST_POINTS)
    arrow = (FOLDER / "icons" / f"down-{'dark' if is_dark else 'light'}.svg").as_posix()
    sheet = Template((FOLDER / "window.qss").read_text("utf-8").split("*/", 1)[1])
    window.setStyleSheet(
        sheet.substitute(
            asdict(colours),
            arrow=arrow,
            usual=size,
            small=size - 1,
            medium=size + 1,
            large=size + 3,
        )
    )
    return colours
