"""Keeps the mouse wheel for scrolling, where it passes over drop-downs."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QComboBox, QWidget


class _Guard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()  # So it goes on to the page that holds the drop-down.
        return True


def scroll_past_drop_downs(part: QWidget) -> None:
    """Or scrolling down a page would change, unseen, whichever came under the pointer."""
    guard = _Guard(part)
    for drop in [part] if isinstance(part, QComboBox) else part.findChildren(QComboBox):
        drop.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        drop.installEventFilter(guard)
