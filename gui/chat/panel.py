"""The conversation, and the box to ask in."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QScrollArea, QVBoxLayout, QWidget

from ...core.suggesting.suggestion import Suggestion
from ..widgets import button, discard, label, literal, menu_button, row
from .box import QuestionBox
from .card import AnswerCard
from .greeting import Greeting

_WIDEST_BUBBLE = 310


class _Bubble(QLabel):
    """A question, on one line if it is short. Qt would wrap it to look square."""

    def __init__(self, question: str) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setObjectName("question")
        self.setText(question)

    def minimumSizeHint(self) -> QSize:
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + 34, _WIDEST_BUBBLE)
        return QSize(width, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()


class ChatPanel(QWidget):
    asked = Signal(object)
    stop_wanted = Signal()
    import_wanted = Signal()
    builder_wanted = Signal()
    unpinned = Signal(object)
    project_wanted = Signal()
    sample_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("chat")
        self.setMinimumWidth(360)
        self.cards: list[AnswerCard] = []
        self._follows_end = False
        stream = QWidget()
        stream.setObjectName("stream")
        self._greeting = QWidget()
        self._welcome, self._turns = QVBoxLayout(self._greeting), QVBoxLayout()
        self._greeted: Greeting | None = None
        self._welcome.setContentsMargins(0, 0, 0, 0)
        self._welcome.setSpacing(6)
        whole = QVBoxLayout(stream)
        whole.setContentsMargins(14, 14, 14, 14)
        whole.setSpacing(10)
        whole.addWidget(self._greeting)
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
        self._composer = self._make_composer()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._scroll)
        layout.addWidget(self._composer)

    def _make_composer(self) -> QFrame:
        self.box = QuestionBox()
        self.box.returnPressed.connect(self._send)
        self.send = button(self.tr("Ask"), self._send, "primary")
        self.stop = button(self.tr("Stop"), self.stop_wanted.emit, "danger")
        self.stop.hide()
        composer = QFrame()
        composer.setObjectName("composer")
        lines = QVBoxLayout(composer)
        lines.setContentsMargins(12, 10, 12, 12)
        self.pins, self._starters = QMenu(self), QMenu(self)
        self._pinned = menu_button(self.tr("★ Pinned"), self.pins, "chip")
        self._pinned.hide()
        self._ideas = menu_button(self.tr("Ideas"), self._starters, "chip")
        self._build = button(self.tr("Build a question"), self.builder_wanted.emit, "chip")
        lines.addLayout(row(self._build, self._ideas, self._pinned, None, spacing=6))
        lines.addLayout(row(self.box, self.send, self.stop))
        return composer

    @property
    def regions(self) -> list[QWidget]:
        """From top to bottom."""
        return [self._greeting, *self.cards, self._composer]

    @property
    def current(self) -> AnswerCard | None:
        """The card whose answer is on the map."""
        return next((card for card in self.cards if card.property("current")), None)

    def _send(self) -> None:
        if self.box.text().strip() and self.stop.isHidden():
            self.asked.emit(Suggestion(self.box.take()))

    def _keep_latest_in_view(self, least: int = 0, most: int = 0) -> None:
        """Scroll to the end, but never past the top of the last question."""
        last = self.cards[-1].parentWidget() if self.cards else None
        if self._follows_end and last:
            self._scroll.verticalScrollBar().setValue(max(last.geometry().top() - 10, 0) or most)

    def set_busy(self, is_busy: bool) -> None:
        self.send.setVisible(not is_busy)
        self.stop.setVisible(is_busy)

    def hold(self, is_held: bool) -> None:
        for part in (self._scroll, self.box, self._build, self._ideas, self._pinned):
            part.setDisabled(is_held)
        if not is_held:
            self.box.setFocus()

    def clear_turns(self, keeping: Collection[AnswerCard]) -> None:
        """A question asked while the project was opening is still to be answered."""
        for card in [card for card in self.cards if card not in keeping]:
            if turn := card.parentWidget():
                discard([turn])
            self.cards.remove(card)

    def welcome(self, greeting: Greeting) -> None:
        if greeting == self._greeted:
            return  # Most edits change none of it, and the whole chat would be laid out again.
        self._greeted = greeting
        discard(
            self._greeting.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        )
        nothing = self.tr("Nothing here yet. Import a file, or drop one on this window.")
        self._welcome.addWidget(label(greeting.title, "title"))
        self._welcome.addWidget(label(f"{greeting.holds}." if greeting.holds else nothing, "muted"))
        self._starters.clear()
        self._ideas.setVisible(bool(greeting.questions))
        self._build.setVisible(bool(greeting.holds))
        for question in greeting.questions:
            ask = partial(self.asked.emit, question)
            self._starters.addAction(literal(question.text), ask)
            self._welcome.addWidget(button(question.text, ask, "question"))
        if not greeting.questions:
            self._add_button(self.tr("Import a file…"), self.import_wanted.emit, "primary")
        if greeting.is_sample:
            self._tell_of_the_sample(greeting.days_behind)

    def _tell_of_the_sample(self, days_behind: int) -> None:
        told = self.tr("This farm is invented, so try anything. Each change can be undone.")
        self._welcome.addWidget(label(told, "muted"))
        self._add_button(self.tr("Start my own project…"), self.project_wanted.emit, "chip")
        if days_behind > 1:
            told = self.tr("Its records stop {count} days ago.").format(count=days_behind)
            self._welcome.addWidget(label(told, "warning"))
            fresh = self.tr("Start a fresh sample that ends today")
            self._add_button(fresh, self.sample_wanted.emit, "chip")

    def _add_button(self, text: str, act: Callable[[], object], kind: str) -> None:
        self._welcome.addWidget(button(text, act, kind), alignment=Qt.AlignmentFlag.AlignLeft)

    def show_pins(self, pinned: Sequence[Suggestion]) -> None:
        self.pins.clear()
        self._pinned.setVisible(bool(pinned))
        unpin = QMenu(self.tr("Unpin"), self.pins)
        for question in pinned:
            self.pins.addAction(
                literal(question.text[:90]), lambda one=question: self.asked.emit(one)
            )
            unpin.addAction(
                literal(question.text[:90]), lambda one=question: self.unpinned.emit(one)
            )
        self.pins.addSeparator()
        self.pins.addMenu(unpin)

    def add_turn(self, question: str) -> AnswerCard:
        bubble = _Bubble(question)
        card = AnswerCard()
        card.asked.connect(self.asked)
        turn = QWidget()
        layout = QVBoxLayout(turn)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addLayout(row(None, bubble))
        layout.addWidget(card)
        self._turns.addWidget(turn)
        self.cards.append(card)
        self._follows_end = True
        return card
