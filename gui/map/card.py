"""The card of whatever is selected on the map: its record, notes and questions."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from ...core.project.notes import Note
from ...core.suggesting.features import Card
from ...core.words.text import sentence
from ..widgets import button, label, row

_LEAST_WIDTH, _MARGINS = 270, 30
_MOST_NOTES = 3


class FeatureCard(QFrame):
    asked = Signal(object)
    dismissed = Signal()
    acted = Signal(str, str, int)
    """What to do (edit, move, delete, history or note), to which layer and row number."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("overlay")
        self.title = label(kind="title")
        close = button("✕", self.dismissed.emit, "link")
        close.setAccessibleName(self.tr("Clear the selection"))
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = row(self.title, close)
        heading.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 6, 10)
        layout.addLayout(heading)
        layout.addWidget(self._scroll)
        self.hide()

    def show_card(self, card: Card, notes: Sequence[Note] = ()) -> None:
        self.title.setText(card.title)
        self.setAccessibleName(card.title)
        body = QWidget()
        layout, cells = QVBoxLayout(body), QFormLayout()
        layout.setContentsMargins(0, 0, 6, 0)
        layout.setSpacing(5)
        cells.setVerticalSpacing(2)
        for name, value in card.cells:
            cells.addRow(label(sentence(name[:24]), "muted", wrap=False), label(value[:300]))
        if card.feature:
            layout.addLayout(self._actions(*card.feature))
        for note in notes[:_MOST_NOTES]:
            layout.addWidget(label(self.tr("Note, {day}").format(day=note.day), "muted"))
            layout.addWidget(label(note.text))
        if older := len(notes[_MOST_NOTES:]):
            more = self.tr("And {count} older, under Notes.").format(count=older)
            layout.addWidget(label(more, "muted"))
        layout.addLayout(cells)
        if card.feature:
            add = partial(self.acted.emit, "note", *card.feature)
            layout.addLayout(row(button(self.tr("Add a note"), add, "link"), None))
        for suggestion in card.suggestions:
            layout.addWidget(
                button(suggestion.text, lambda one=suggestion: self.asked.emit(one), "question")
            )
        layout.addStretch()
        self._scroll.setWidget(body)
        self.show()

    def _actions(self, layer: str, fid: int) -> QHBoxLayout:
        words = {
            "edit": self.tr("Edit"),
            "move": self.tr("Move to…"),
            "delete": self.tr("Delete"),
            "history": self.tr("History"),
        }
        links = (
            button(text, partial(self.acted.emit, act, layer, fid), "link")
            for act, text in words.items()
        )
        return row(*links, None, spacing=0)

    def wanted_size(self) -> QSize:
        body = self._scroll.widget()
        if body is None:
            return QSize(_LEAST_WIDTH, 0)
        width = max(_LEAST_WIDTH, body.minimumSizeHint().width() + _MARGINS)
        heading = self.title.heightForWidth(width - 2 * _MARGINS) + _MARGINS + 8
        return QSize(width, heading + max(body.heightForWidth(width - _MARGINS), 0))
