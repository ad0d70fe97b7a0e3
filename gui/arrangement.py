"""Where the window and its panels were left, and keeping every window on the screen."""

import logging

from PySide6.QtCore import QEvent, QMargins, QObject, QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QSplitter, QTabWidget, QWidget

from ..core.settings import Layout, Settings

_FRAME = QMargins(2, 32, 2, 6)
"""Room for a title bar and borders, whose sizes are not known until a window is shown."""
_SMALLEST = QSize(760, 540)

log = logging.getLogger(__name__)


def _within(wanted: QRect, room: QRect) -> QRect:
    size = wanted.size().boundedTo(room.size())
    x = max(room.left(), min(wanted.left(), room.right() + 1 - size.width()))
    y = max(room.top(), min(wanted.top(), room.bottom() + 1 - size.height()))
    return QRect(x, y, size.width(), size.height())


class Arrangement(QObject):
    def __init__(
        self, window: QWidget, across: QSplitter, down: QSplitter, tabs: QTabWidget
    ) -> None:
        super().__init__(window)
        self._window, self._across, self._down, self._tabs = window, across, down, tabs
        self._tabs_before: int | None = None
        self.reset()
        window.installEventFilter(self)

    def reset(self) -> None:
        self._divide(Layout())

    def _divide(self, layout: Layout) -> None:
        width, height = self._window.width(), self._down.height()
        if not self._window.isVisible():
            height = self._window.height()
        self._across.setSizes([layout.chat_width, max(width - layout.chat_width, 1)])
        self._down.setSizes([max(height - layout.tabs_height, 1), layout.tabs_height])

    def enlarge_tabs(self) -> None:
        """Or puts them back, if they are as tall as they can be."""
        before = self._down.sizes()
        self._down.setSizes([1, sum(before)])
        if self._down.sizes() != before:
            self._tabs_before = before[1]
        else:
            height = self._tabs_before or Layout().tabs_height
            self._down.setSizes([sum(before) - height, height])

    def show(self, layout: Layout) -> None:
        """Shows the window as it was left, as far as today's screens allow."""
        window, wanted = self._window, QRect(*layout.place) if layout.place else None
        screen = (wanted and QGuiApplication.screenAt(wanted.center())) or window.screen()
        room = screen.availableGeometry()
        if wanted is None or not room.contains(wanted.center()):
            wanted = QRect(room.topLeft(), wanted.size() if wanted else window.size())
            wanted.moveCenter(room.center())
        wanted.setSize(wanted.size().expandedTo(_SMALLEST))
        framed = room.marginsRemoved(_FRAME)
        is_too_large = wanted.size().boundedTo(framed.size()) != wanted.size()
        window.setGeometry(_within(wanted, framed))
        if layout.is_maximised or is_too_large:
            window.setWindowState(Qt.WindowState.WindowMaximized)
        self._tabs.setCurrentIndex(layout.tab)
        window.show()
        self._divide(layout)

    def keep(self, settings: Settings) -> None:
        window = self._window
        place = window.normalGeometry() if window.normalGeometry().isValid() else window.geometry()
        layout = Layout(
            place=(place.x(), place.y(), place.width(), place.height()),
            is_maximised=window.isMaximized(),
            chat_width=self._across.sizes()[0],
            tabs_height=self._down.sizes()[1],
            tab=self._tabs.currentIndex(),
        )
        try:
            settings.update(layout=layout)
        except OSError as error:  # A full disk must not keep the window from closing.
            log.warning("The layout was not saved: %s", error)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """No dialog opens larger than the screen, where its buttons would be out of reach."""
        kind = event.type()
        if kind == QEvent.Type.ChildPolished and isinstance(child := event.child(), QDialog):  # pyright: ignore[reportAttributeAccessIssue]
            child.installEventFilter(self)
        elif kind == QEvent.Type.Show and isinstance(watched, QDialog):
            room = self._window.screen().availableGeometry().marginsRemoved(_FRAME)
            if watched.size().boundedTo(room.size()) != watched.size():
                watched.setGeometry(_within(watched.geometry(), room))
        return False
