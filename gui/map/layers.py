"""The list of layers: which are shown, and what gives each its colours and sizes."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QMenu,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ...core.drawing.scene import mapped
from ...core.drawing.styles import columns_to_style
from ...core.project.snapshot import Snapshot
from ...core.words.text import sentence
from ..background import Background
from ..wheel import scroll_past_drop_downs
from ..widgets import button, label, literal, menu_button, row
from .view import MapView

_LETTERS_IN_A_DROP = 22
_LONGEST_NAME = 24

Choices = list[tuple[str, str]]
"""What each column is called, and its name."""


@dataclass(frozen=True)
class _Offer:
    layer: str
    label: str
    colours: Choices
    sizes: Choices


@dataclass(frozen=True)
class Controls:
    shown: QCheckBox
    colour: QComboBox
    size: QComboBox
    labels: QCheckBox


def _offers(snapshot: Snapshot) -> list[_Offer]:
    offers = []
    for table, shapes in reversed(list(mapped(snapshot))):
        layer, columns = table.layer, columns_to_style(snapshot, table)
        named = [(sentence(layer.label_of(column)), column.name) for column in columns]
        sizes = [one for one, column in zip(named, columns, strict=True) if column.is_quantity]
        is_point = shapes.kind == "point"
        offers.append(_Offer(layer.name, sentence(layer.label), named, sizes if is_point else []))
    return offers


class LayerList(QFrame):
    dismissed = Signal()
    changed = Signal()

    def __init__(
        self, parent: QWidget, view: MapView, finding: Background, backdrops: QMenu
    ) -> None:
        super().__init__(parent)
        self.setObjectName("overlay")
        self.controls: dict[str, Controls] = {}
        self._view, self._finding = view, finding
        self._snapshot: Snapshot | None = None
        self._offers: list[_Offer] = []
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._backdrop = menu_button(self.tr("Backdrop…"), backdrops, "link")
        self._unshade = button(
            self.tr("Remove the answer's shading"), lambda: view.show_scene(results=()), "link"
        )
        self._close = button(self.tr("Close"), self.dismissed.emit, "link")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 6, 6)
        layout.setSpacing(4)
        layout.addWidget(self._scroll)
        layout.addLayout(row(self._backdrop, self._unshade, None, self._close))
        view.drawn.connect(self._follow)
        self.hide()

    def wanted_size(self) -> QSize:
        body = self._scroll.widget()
        size = body.sizeHint() if body else QSize(0, 0)
        return QSize(
            max(size.width() + 32, 380), size.height() + self._close.sizeHint().height() + 22
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self.changed.emit()
        self._take_focus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _take_focus(self) -> None:
        next((one.shown for one in self.controls.values()), self._close).setFocus()

    def _follow(self) -> None:
        scene, frame = self._view.scene, self._view.frame
        if not self.isVisible():
            return
        if scene.snapshot is not self._snapshot:
            self._snapshot = scene.snapshot
            self._finding.run("layers", partial(_offers, scene.snapshot), self._list)
        self._unshade.setVisible(bool(frame and frame.is_shaded))
        for layer, controls in self.controls.items():
            look = scene.look(layer)
            controls.shown.setChecked(not look.is_hidden)
            controls.labels.setChecked(look.has_labels)
            for drop, column in ((controls.colour, look.colour_by), (controls.size, look.size_by)):
                drop.setCurrentIndex(0 if column is None else max(drop.findData(column), 0))

    def _list(self, offers: list[_Offer]) -> None:
        if offers == self._offers:
            return
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        self._offers, body = offers, QWidget()
        grid = QGridLayout(body)
        grid.setContentsMargins(0, 0, 6, 0)
        grid.setVerticalSpacing(5)
        headings = self.tr("Show"), self.tr("Colour by"), self.tr("Size by"), self.tr("Names")
        for place, heading in enumerate(headings):
            grid.addWidget(label(heading, "muted", wrap=False), 0, place)
        self.controls = {offer.layer: self._controls(offer) for offer in offers}
        chain: list[QWidget] = []
        for line, (offer, made) in enumerate(zip(offers, self.controls.values(), strict=True), 1):
            for place, part in enumerate((made.shown, made.colour, made.size, made.labels)):
                grid.addWidget(part, line, place)
                chain.append(part)
            made.size.setVisible(bool(offer.sizes))
        scroll_past_drop_downs(body)
        self._scroll.setWidget(body)
        for before, after in pairwise((*chain, self._backdrop, self._unshade, self._close)):
            self.setTabOrder(before, after)
        self._follow()
        self.changed.emit()
        if had_focus:
            self._take_focus()

    def _controls(self, offer: _Offer) -> Controls:
        def named(part: QWidget, words: str) -> None:
            part.setAccessibleName(words.format(layer=offer.label.lower()))

        def drop(field: str, same: str, choices: Choices) -> QComboBox:
            made = QComboBox()
            made.setFixedWidth(self.fontMetrics().averageCharWidth() * _LETTERS_IN_A_DROP)
            made.setMaxVisibleItems(16)
            for text, column in ((self.tr("Automatic"), None), (same, ""), *choices):
                made.addItem(text, column)
            made.view().setMinimumWidth(min(made.view().sizeHintForColumn(0) + 30, 400))
            made.activated.connect(lambda: self._choose(offer.layer, field, made.currentData()))
            return made

        made = Controls(
            QCheckBox(literal(offer.label[:_LONGEST_NAME])),
            drop("colour_by", self.tr("One colour"), offer.colours),
            drop("size_by", self.tr("One size"), offer.sizes),
            QCheckBox(),
        )
        named(made.shown, self.tr("Show {layer}"))
        named(made.colour, self.tr("Colour {layer} by"))
        named(made.size, self.tr("Size {layer} by"))
        named(made.labels, self.tr("Names of {layer}"))
        made.shown.clicked.connect(
            lambda: self._choose(offer.layer, "is_hidden", not made.shown.isChecked())
        )
        made.labels.clicked.connect(
            lambda: self._choose(offer.layer, "has_labels", made.labels.isChecked())
        )
        return made

    def _choose(self, layer: str, field: str, choice: object) -> None:
        scene = self._view.scene
        looks = {**scene.looks, layer: replace(scene.look(layer), **{field: choice})}
        # An answer's shading would hide the colours or sizes just chosen.
        results = () if field in ("colour_by", "size_by") else scene.results
        self._view.show_scene(looks=looks, results=results)
