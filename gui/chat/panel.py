"""The conversation, and the box to ask in."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from ...core.suggesting.suggestion import Suggestion
from ..widgets import button, clear, label, row
from .card import AnswerCard


class ChatPanel(QWidget):
    asked = Signal(object)
    stop_wanted = Signal()
    import_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("chat")
        self.setMinimumWidth(360)
        self.cards: list[AnswerCard] = []
        self._follows_end = False
        stream = QWidget()
        stream.setObjectName("stream")
        self._welcome, self._turns = QVBoxLayout(), QVBoxLayout()
        self._welcome.setSpacing(6)
        whole = QVBoxLayout(stream)
        whole.setContentsMargins(14, 14, 14, 14)
        whole.setSpacing(10)
        whole.addLayout(self._welcome)
        whole.addLayout(self._turns)
        whole.addStretch(1)
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(stream)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._keep_latest_in_view)
        self._scroll.verticalScrollBar().actionTriggered.connect(
            lambda _: setattr(self, "_follows_end", False)
        )
        self.box = QLineEdit(placeholderText=self.tr("Ask in your own words…"))
        self.box.setAccessibleName(self.tr("Question"))
        self.box.returnPressed.connect(self._send)
        self.send = button(self.tr("Ask"), self._send, "primary")
        self.stop = button(self.tr("Stop"), self.stop_wanted.emit, "danger")
        self.stop.hide()
        composer = QFrame()
        composer.setObjectName("composer")
        self.composer = QVBoxLayout(composer)
        self.composer.setContentsMargins(12, 10, 12, 12)
        self.composer.addLayout(row(self.box, self.send, self.stop))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._scroll)
        layout.addWidget(composer)

    def _send(self) -> None:
        if (text := self.box.text().strip()) and self.stop.isHidden():
            self.box.clear()
            self.asked.emit(Suggestion(text))

    def _keep_latest_in_view(self, least: int = 0, most: int = 0) -> None:
        """Scroll to the end, but never past the top of the last question."""
        last = self._turns.itemAt(self._turns.count() - 2)
        if self._follows_end and last:
            self._scroll.verticalScrollBar().setValue(max(last.geometry().top() - 10, 0) or most)

    def set_busy(self, is_busy: bool) -> None:
        self.send.setVisible(not is_busy)
        self.stop.setVisible(is_busy)

    def clear_turns(self) -> None:
        clear(self._turns)
        self.cards = []

    def welcome(self, title: str, holds: str, suggestions: Sequence[Suggestion]) -> None:
        clear(self._welcome)
        self._welcome.addWidget(label(title, "title"))
        self._welcome.addWidget(label(holds, "muted"))
        for suggestion in suggestions:
            self._welcome.addWidget(
                button(suggestion.text, lambda one=suggestion: self.asked.emit(one), "question")
            )
        if not suggestions:
            self._welcome.addLayout(
                row(button(self.tr("Import a file…"), self.import_wanted.emit, "primary"), None)
            )

    def add_turn(self, question: str) -> AnswerCard:
        bubble = label(question)
        bubble.setObjectName("question")
        bubble.ensurePolished()
        bubble.setMinimumWidth(min(self.fontMetrics().horizontalAdvance(question) + 34, 310))
        card = AnswerCard()
        card.asked.connect(self.asked)
        self._turns.addLayout(row(None, bubble))
        self._turns.addWidget(card)
        self.cards.append(card)
        self._follows_end = True
        return card
