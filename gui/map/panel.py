"""The map with its tools, and the card of whatever is selected."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

from ...core.library.notes import on_feature
from ...core.project.notes import Note
from ...core.query.selecting import Selection
from ...core.suggesting.features import Card, card_for
from ...core.words.text import sentence
from ..background import Background
from ..widgets import button, label, row, tip
from .backdrops import BackdropMenu
from .furniture import MARGIN
from .layers import LayerList
from .pencil import Pencil
from .strip import Strip
from .view import MapView, Tool

_CARD_WIDTH = 270
_SCALE_HEIGHT = 72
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

    def wanted_height(self) -> int:
        body = self._scroll.widget()
        return 60 + (max(body.heightForWidth(_CARD_WIDTH - 20), 0) if body else 0)


class MapPanel(QWidget):
    def __init__(self, drawing: Background, finding: Background) -> None:
        super().__init__()
        self._finding = finding
        self.view = MapView(drawing, finding)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.strip = Strip(self.view, finding)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.strip)
        self.backdrops = BackdropMenu(self, finding)
        self.backdrops.chosen.connect(self._use_backdrop)
        self.backdrops.refreshed.connect(self.view.show_scene)
        self.layers = LayerList(self, self.view, finding, self.backdrops)
        self.pencil = Pencil(self.view)
        self.card = FeatureCard(self)
        self.card.dismissed.connect(lambda: self.view.picked.emit({}))
        self._metres = QSpinBox(
            suffix=" m", minimum=1, maximum=50_000, value=int(self.view.circle_metres)
        )
        self._metres.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self._metres.setAccessibleName(self.tr("Distance"))
        self._metres.valueChanged.connect(
            lambda metres: setattr(self.view, "circle_metres", metres)
        )
        self._metres.hide()
        self.tools: dict[Tool, QToolButton] = {
            "move": self._tool(
                self.tr("Move"), self.tr("Drag to move. Click to select; Shift-click for more.")
            ),
            "box": self._tool(self.tr("Box"), self.tr("Drag a box to select.")),
            "lasso": self._tool(self.tr("Lasso"), self.tr("Draw around what to select.")),
            "circle": self._tool(
                self.tr("Within"), self.tr("Click to select all within a distance of there.")
            ),
            "measure": self._tool(
                self.tr("Measure"), self.tr("Click corners for a distance or an area.")
            ),
        }
        group = QButtonGroup(self)
        for name, made in self.tools.items():
            made.setCheckable(True)
            made.clicked.connect(partial(self._use, name))
            group.addButton(made)
        closer, farther, whole = (
            self._tool("+", self.tr("Zoom in")),
            self._tool("−", self.tr("Zoom out")),
            self._tool(self.tr("All"), self.tr("Show everything")),
        )
        closer.clicked.connect(lambda: self.view.zoom(2))
        farther.clicked.connect(lambda: self.view.zoom(-2))
        whole.clicked.connect(lambda: self.view.bring_into_view({}))
        self._lister = self._tool(self.tr("Layers"), self.tr("Show, colour and size the layers."))
        self._lister.setCheckable(True)
        self._lister.setAccessibleName(self.tr("Layers"))
        self._lister.toggled.connect(self.layers.setVisible)
        self.layers.dismissed.connect(self._close_layers)
        self.layers.changed.connect(self._place_layers)
        self.view.drawn.connect(self._count_hidden)
        self._bar = QFrame(self)
        self._bar.setObjectName("overlay")
        *selecting, ruler = self.tools.values()
        tools = row(
            self._lister, *selecting, self._metres, ruler, closer, farther, whole, spacing=0
        )
        tools.setContentsMargins(3, 3, 3, 3)
        tools.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        self._bar.setLayout(tools)
        self._bar.move(MARGIN, MARGIN)
        chain = (self.view, self._lister, *selecting, self._metres, ruler, closer, farther, whole)
        for before, after in pairwise((*chain, self.strip.box, self.strip.position)):
            self.setTabOrder(before, after)
        self._use("move")

    def forget(self) -> None:
        """What was chosen for one project's layers says nothing of another's."""
        self.pencil.hide()
        self.view.pin = None
        self.view.show_scene(looks={})
        self._use("move")

    def _use_backdrop(self, backdrop: object) -> None:
        self.view.show_scene(backdrop=backdrop)

    def _close_layers(self) -> None:
        self._lister.setChecked(False)
        self._lister.setFocus()

    def _count_hidden(self) -> None:
        scene = self.view.scene
        hidden = len(scene.hidden & scene.snapshot.tables.keys())
        words = self.tr("Layers ({count} hidden)") if hidden else self.tr("Layers")
        self._lister.setText(words.format(count=hidden))

    def _place_layers(self) -> None:
        top = self._bar.geometry().bottom() + MARGIN // 2
        size = self.layers.wanted_size()
        room = self.view.height() - top - _SCALE_HEIGHT
        self.layers.setGeometry(MARGIN, top, size.width(), min(size.height(), room))

    def _tool(self, text: str, help_text: str) -> QToolButton:
        made = QToolButton()
        made.setText(text)
        made.setToolTip(tip(help_text))
        made.setAccessibleDescription(help_text)
        return made

    def _use(self, tool: Tool, _checked: bool = False) -> None:
        self.view.tool = tool
        self.tools[tool].setChecked(True)
        self._metres.setVisible(tool == "circle")
        self.view.measure([])
        if tool == "measure":
            self.view.setFocus()
        self.view.setCursor(
            Qt.CursorShape.ArrowCursor if tool == "move" else Qt.CursorShape.CrossCursor
        )

    def select(self, selection: Selection) -> None:
        self.view.show_scene(selection=selection)
        snapshot = self.view.scene.snapshot

        def find() -> tuple[Card | None, list[Note]]:
            card = card_for(snapshot, selection)
            return card, on_feature(snapshot, *card.feature) if card and card.feature else []

        self._finding.run("card", find, self._show_card)

    def _show_card(self, found: tuple[Card | None, list[Note]]) -> None:
        card, notes = found
        if card is None:
            self.card.hide()
        else:
            self.card.show_card(card, notes)
            self._place_card()

    def _place_card(self) -> None:
        left, bar = self.width() - _CARD_WIDTH - MARGIN, self._bar.geometry()
        top = MARGIN if bar.right() < left else bar.bottom() + MARGIN // 2
        height = min(self.card.wanted_height(), self.view.height() - top - _SCALE_HEIGHT)
        self.card.setGeometry(left, top, _CARD_WIDTH, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_card()
        self._place_layers()
