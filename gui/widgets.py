"""Small widgets that the panels share. All of them show people's text as plain text."""

from collections.abc import Callable, Iterable
from html import escape

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

_GAP = 6
_NOTICE_MS, _NOTICE_TOP = 6000, 112
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def label(text: str = "", kind: str = "", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("kind", kind)
    if wrap:
        made.setMinimumWidth(1)  # One long word must not widen the panel.
    return made


def literal(text: str) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """For tooltips, which guess at rich text."""
    return f"<span>{escape(text)}</span>"


def button(text: str, on_click: Callable[[], object], kind: str = "") -> QPushButton:
    made = (
        _WrappingButton(text, kind) if kind in ("question", "reading") else _Button(literal(text))
    )
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setAccessibleName(text)
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, menu: QMenu, kind: str) -> QPushButton:
    made = button(text, lambda: None, kind)
    made.setMenu(menu)
    return made


def row(*parts: QWidget | None, spacing: int = 8) -> QHBoxLayout:
    """Widgets side by side; None is stretchy space."""
    layout = QHBoxLayout()
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part)
    return layout


def discard(widgets: Iterable[QWidget]) -> None:
    for widget in list(widgets):
        widget.hide()
        widget.deleteLater()


def tell(parent: QWidget, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Fieldhand", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def announce(source: QWidget, text: str) -> None:
    """For a screen reader, which would otherwise say only what has the focus."""
    from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent

    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


def hint_over(view: QAbstractItemView, text: str) -> QLabel:
    """For the middle of a list, while it has no rows. Its owner shows and hides it."""
    hint = label(text, "muted")
    hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
    QVBoxLayout(view.viewport()).addWidget(hint)
    return hint


class Dialog(QDialog):
    """It has the usual margins, and is deleted when it closes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(20, 18, 20, 18)
        self.column.setSpacing(10)


class FocusRing(QFrame):
    """Shows the keyboard's focus on a widget that paints itself, where no style can."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        around.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            self.setVisible(event.gotFocus() and event.reason() != Qt.FocusReason.MouseFocusReason)
        if isinstance(event, QFocusEvent | QResizeEvent) and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False


class Notice(QLabel):
    """A line over the window that says what was done or is wanted, and goes away."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("question")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setWordWrap(False)
        self.adjustSize()
        if self.width() > (most := self.window().width() * 3 // 4):
            self.setWordWrap(True)
            self.resize(most, self.heightForWidth(most))
        self.move((self.window().width() - self.width()) // 2, _NOTICE_TOP)
        self.show()
        self.raise_()
        self._timer.start()
        announce(self, text)


class _Button(QPushButton):
    """Enter presses it when it has the focus, and at no other time."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()


class _WrappingButton(_Button):
    def __init__(self, text: str, kind: str) -> None:
        super().__init__()
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(*((11, 7, 11, 7) if kind == "question" else (0, 1, 0, 1)))
        self._layout.addWidget(label(text))
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def heightForWidth(self, width: int) -> int:
        return self._layout.heightForWidth(width)


class Flow(QWidget):
    """Lays widgets out like words in a paragraph."""

    def __init__(self, gap: int = _GAP) -> None:
        super().__init__()
        self._gap = gap
        self._parts: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def add(self, part: QWidget) -> None:
        self._parts.append(part)
        part.setParent(self)
        part.show()
        self.updateGeometry()

    def clear(self) -> None:
        discard(self._parts)
        self._parts = []

    def _places(self, width: int) -> list[tuple[QWidget, QRect]]:
        shown = [part for part in self._parts if not part.isHidden()]
        line, x, y = max((part.sizeHint().height() for part in shown), default=0), 0, 0
        places = []
        for part in shown:
            across = min(part.sizeHint().width(), part.maximumWidth(), width)
            if x and x + across > width:
                x, y = 0, y + line + self._gap
            places.append((part, QRect(x, y, across, line)))
            x += across + self._gap
        return places

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(100, self.heightForWidth(self.width()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            for part, place in self._places(self.width()):
                part.setGeometry(place)
            if event.type() == QEvent.Type.LayoutRequest:
                self.updateGeometry()
        return super().event(event)
