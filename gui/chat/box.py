"""The box to type in. It completes the project's own names and values."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit

from ..widgets import ENTER_KEYS

_FEWEST_LETTERS = 2
_LONGEST_NAME_WORDS = 3


class QuestionBox(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText(self.tr("Ask in your own words…"))
        self.setAccessibleName(self.tr("Question"))
        self._last = ""
        self._words = QStringListModel(self)
        self.hints = QCompleter(self._words, self)
        self.hints.setWidget(self)
        self.hints.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.hints.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def know(self, words: Sequence[str]) -> None:
        self._words.setStringList(list(words))

    def take(self) -> str:
        """Empties the box, and keeps its question for the Up key."""
        self._last = self.text().strip()
        self.setText("")
        return self._last

    def event(self, event: QEvent) -> bool:
        # The cursor is nearly always here, so with no typing to undo, the keys are the window's.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            is_idle = not (self.text() or self.isUndoAvailable() or self.isRedoAvailable())
            if is_idle and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False
        return super().event(event)

    def _offer(self) -> None:
        typed, popup = self.text()[: self.cursorPosition()].split(" "), self.hints.popup()
        for count in range(min(_LONGEST_NAME_WORDS, len(typed)), 0, -1):
            begun = " ".join(typed[-count:])
            self.hints.setCompletionPrefix(begun)
            is_whole = self.hints.currentCompletion().casefold() == begun.casefold()
            if len(begun) >= _FEWEST_LETTERS and self.hints.completionCount() and not is_whole:
                self.hints.complete()
                return
        if popup:
            popup.hide()

    def _complete(self, word: str) -> None:
        begun = len(self.hints.completionPrefix())
        self.setSelection(self.cursorPosition() - begun, begun)
        self.insert(f"{word} ")

    def focusNextPrevChild(self, is_next: bool) -> bool:
        popup = self.hints.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(is_next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.hints.popup()
        if popup and popup.isVisible() and event.key() in (Qt.Key.Key_Tab, *ENTER_KEYS):
            # Enter asks what was typed, unless a completion was chosen first.
            chosen = popup.currentIndex().data()
            popup.hide()
            if chosen or event.key() == Qt.Key.Key_Tab:
                self._complete(chosen or self.hints.currentCompletion())
                return
        if event.key() == Qt.Key.Key_Up and not self.text():
            self.setText(self._last)
        else:
            super().keyPressEvent(event)
