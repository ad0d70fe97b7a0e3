"""The map with its tools, and the card of whatever is selected."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...core.library.notes import on_feature
from ...core.project.notes import Note
from ...core.query.selecting import Selection
from ...core.suggesting.features import Card, card_for
from ..background import Background
from ..widgets import row, tip
from .backdrops import BackdropMenu
from .card import FeatureCard
from .furniture import MARGIN
from .layers import LayerList
from .pencil import Pencil
from .strip import Strip
from .view import MapView, Tool

_SCALE_HEIGHT = 72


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
            suffix=self.tr(" m"), minimum=1, maximum=50_000, value=int(self.view.circle_metres)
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
        for made in (closer, farther, whole):
            made.setAccessibleName(made.accessibleDescription())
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
        width = min(size.width(), self.width() - 2 * MARGIN)
        self.layers.setGeometry(MARGIN, top, width, min(size.height(), room))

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
        size, bar = self.card.wanted_size(), self._bar.geometry()
        left = self.width() - size.width() - MARGIN
        top = MARGIN if bar.right() < left else bar.bottom() + MARGIN // 2
        height = min(size.height(), self.view.height() - top - _SCALE_HEIGHT)
        self.card.setGeometry(left, top, size.width(), height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_card()
        self._place_layers()
