"""What a layer's columns mean: people correct our guesses here."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import FieldhandError
from ...core.importing.options import read_codes
from ...core.project.catalogue import Column, Link
from ...core.project.snapshot import Snapshot
from ...core.words import meanings, units
from ...core.words.text import sentence
from ..widgets import button, label, row


@dataclass
class _Editors:
    column: Column
    meaning: QComboBox
    unit: QComboBox
    codes: QLineEdit
    link: QComboBox
    links: list[Link | None]

    def read(self) -> Column:
        return self.column.model_copy(
            update={
                "meaning": self.meaning.currentData(),
                "unit": self.unit.currentText().strip() or None,
                "codes": read_codes(self.codes.text())
                if self.codes.isModified()
                else self.column.codes,
                "link": self.links[self.link.currentIndex()],
            }
        )


class LayerSettings(QDialog):
    saved = Signal(object)
    """The arguments of `configure_layer`."""

    def __init__(self, parent: QWidget, snapshot: Snapshot, name: str) -> None:
        super().__init__(parent)
        self._layer = layer = snapshot.table(name).layer
        self.setWindowTitle(self.tr("Settings of {layer}").format(layer=layer.label))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 520)
        targets = [
            Link(layer=t.name, column=t.layer.key)
            for t in snapshot.tables.values()
            if t.layer.key and t.name != name
        ]
        self.editors = {column.name: self._editors(column, targets) for column in layer.columns}
        body = QWidget()
        grid = QGridLayout(body)
        headings = (
            self.tr("Column"),
            self.tr("Means"),
            self.tr("Unit"),
            self.tr("Codes"),
            self.tr("Links to"),
        )
        for place, heading in enumerate(headings):
            grid.addWidget(label(heading, "status", wrap=False), 0, place)
        for line, one in enumerate(self.editors.values(), 1):
            parts = (
                label(one.column.name[:30], wrap=False),
                one.meaning,
                one.unit,
                one.codes,
                one.link,
            )
            for place, part in enumerate(parts):
                part.setAccessibleName(f"{one.column.name}: {headings[place]}")
                grid.addWidget(part, line, place)
        grid.setRowStretch(len(self.editors) + 1, 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(body)
        self._key = QComboBox()
        self._key.addItem(self.tr("row numbers"), None)
        for column in layer.columns:
            self._key.addItem(column.name, column.name)
        self._key.setCurrentIndex(max(self._key.findData(layer.key), 0))
        self._problem = label(kind="error")
        self.save = button(self.tr("Save…"), self._save, "primary")
        layout = QVBoxLayout(self)
        layout.addWidget(scroll)
        layout.addWidget(self._problem)
        named = label(self.tr("People call each row by"), wrap=False)
        layout.addLayout(
            row(named, self._key, None, button(self.tr("Cancel"), self.reject), self.save)
        )

    def _editors(self, column: Column, targets: list[Link]) -> _Editors:
        holds = "number" if column.is_number else "time" if column.is_time else "text"
        meaning, unit, link = QComboBox(), QComboBox(editable=True), QComboBox()
        meaning.addItem("—", None)
        for one in sorted(meanings.known().values(), key=lambda one: one.label.casefold()):
            if one.holds in (holds, "any"):
                meaning.addItem(sentence(one.label), one.name)
        meaning.setCurrentIndex(max(meaning.findData(column.meaning), 0))
        unit.addItems(["", *units.known()])
        unit.setCurrentText(column.unit or "")
        unit.setEnabled(column.is_number)
        codes = QLineEdit(", ".join(f"{code}:{word}" for code, word in column.codes.items()))
        names_things = column.kind in ("text", "integer")
        codes.setPlaceholderText(self.tr("code:word, code:word") if names_things else "")
        links = list(dict.fromkeys([None, *targets, column.link]))
        link.addItems([one.layer if one else "—" for one in links])
        link.setCurrentIndex(links.index(column.link))
        for editor in (codes, link):
            editor.setEnabled(names_things)
        return _Editors(column, meaning, unit, codes, link, links)

    def _save(self) -> None:
        try:
            columns = [one.read().model_dump() for one in self.editors.values()]
        except FieldhandError as error:
            self._problem.setText(str(error))
            return
        self.saved.emit(
            {"layer": self._layer.name, "columns": columns, "names": self._key.currentData()}
        )
        self.accept()
