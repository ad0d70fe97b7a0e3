"""What a layer's columns mean: people correct our guesses here."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from ...core.errors import FieldhandError
from ...core.project.snapshot import Snapshot
from ..widgets import Dialog, button, label, row
from .columns import ColumnGrid


class LayerSettings(Dialog):
    saved = Signal(object)
    """The arguments of `configure_layer`."""

    def __init__(self, parent: QWidget, snapshot: Snapshot, name: str) -> None:
        super().__init__(parent)
        self._layer = layer = snapshot.table(name).layer
        self.setWindowTitle(self.tr("Settings of {layer}").format(layer=layer.label))
        self.resize(860, 520)
        grid = ColumnGrid(layer, [table.layer for table in snapshot.tables.values()])
        self.editors = grid.editors
        self._key = QComboBox()
        self._key.addItem(self.tr("row numbers"), None)
        for column in layer.columns:
            self._key.addItem(column.name, column.name)
        self._key.setCurrentIndex(max(self._key.findData(layer.key), 0))
        self._problem = label(kind="error")
        self.save = button(self.tr("Save…"), self._save, "primary")
        self.column.addWidget(grid)
        self.column.addWidget(self._problem)
        named = label(self.tr("People call each row by"), wrap=False)
        self._key.setAccessibleName(named.text())
        self.column.addLayout(
            row(named, self._key, None, button(self.tr("Cancel"), self.reject), self.save)
        )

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
