"""The line under the map: where to go, what was measured, and where the pointer is."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit

from ...core.drawing.pointing import Destination, destination
from ...core.drawing.positions import Notation, Place, measured, said
from ..background import Background
from ..widgets import button, label, row, tip
from .view import MapView


class Strip(QFrame):
    def __init__(self, view: MapView, finding: Background) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._view, self._finding = view, finding
        self._notation: Notation = "degrees"
        self._place: Place | None = None
        self.box = QLineEdit(placeholderText=self.tr("Go to an ID or position"), maxLength=200)
        self.box.setAccessibleName(self.box.placeholderText())
        examples = self.tr("Ctrl+G. An ID; latitude, longitude; or UTM zone, easting and northing.")
        self.box.setToolTip(tip(examples))
        self.box.returnPressed.connect(self._go)
        self.words = label(wrap=False)
        self.words.setMinimumWidth(1)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.position = button("", self._switch, "link")
        self.position.setAccessibleName(self.tr("Switch between degrees and UTM"))
        self.position.setToolTip(tip(self.position.accessibleName()))
        layout = row(self.box, self.words, self.position)
        layout.setStretch(1, 1)
        layout.setContentsMargins(10, 3, 6, 3)
        self.setLayout(layout)
        QShortcut(QKeySequence("Ctrl+G"), self).activated.connect(self._take_focus)
        view.pointed.connect(self._point_at)
        view.measured.connect(self._measure)
        view.drawn.connect(self._show_middle)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            room = self.fontMetrics().horizontalAdvance(self.box.placeholderText())
            self.box.setFixedWidth(room + 50)
        super().changeEvent(event)

    def _take_focus(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def _say(self, words: str) -> None:
        self.words.setText(words)
        self.words.setToolTip(tip(words) if words else "")

    def _switch(self) -> None:
        self._notation = "utm" if self._notation == "degrees" else "degrees"
        if self._place:
            self._point_at(self._place)

    def _show_middle(self) -> None:
        if not self._view.underMouse():
            self._point_at((self._view.viewport.x, self._view.viewport.y))

    def _point_at(self, place: Place) -> None:
        self._place, snapshot = place, self._view.scene.snapshot
        notation: Notation = self._notation
        self._finding.run(
            "position",
            lambda: said(place, snapshot.plane, notation) if snapshot.plane else "",
            self.position.setText,
        )

    def _measure(self, corners: list[Place]) -> None:
        snapshot, is_measuring = self._view.scene.snapshot, self._view.tool == "measure"
        hint = self.tr("Click each corner. Esc starts again.") if is_measuring else ""
        self._finding.run(
            "measure",
            lambda: (snapshot.plane and measured(corners, snapshot.plane)) or hint,
            self._say,
        )

    def _go(self) -> None:
        snapshot, text = self._view.scene.snapshot, self.box.text()
        if text.strip():
            self._finding.run("go to", lambda: destination(snapshot, text), self._arrive)

    def _arrive(self, found: Destination) -> None:
        view, scene = self._view, self._view.scene
        self._say(found.words)
        view.pin = found.pin
        if found.features:
            shown = {name: replace(scene.look(name), is_hidden=False) for name in found.features}
            view.show_scene(looks={**scene.looks, **shown})
            view.picked.emit(found.features)
        view.fit(found.box)
        view.update()
