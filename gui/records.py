"""Every record of one layer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from ..core.project.snapshot import Snapshot, Table
from ..core.query.result import Features, ResultColumn
from ..core.words.text import counted, sentence
from .tables import ResultTable
from .widgets import button, label, row


def columns_of(table: Table) -> list[ResultColumn]:
    """Stored values are shown digit for digit."""
    return [
        ResultColumn(c.name, table.layer.label_of(c), table.values[c.name], c.unit)
        for c in table.layer.columns
    ]


class RecordsPanel(QWidget):
    settings_wanted = Signal(str)
    export_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._snapshot = Snapshot(0, {})
        self._shown: Table | None = None
        self.layers = QComboBox()
        self.layers.setAccessibleName(self.tr("Layer"))
        self.layers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.layers.activated.connect(self._show_layer)
        self.table = ResultTable()
        self._count = label(kind="muted", wrap=False)
        self._settings = button(
            self.tr("Layer settings…"),
            lambda: self.settings_wanted.emit(self.layers.currentData()),
            "link",
        )
        self._export = button(
            self.tr("Export…"), lambda: self.export_wanted.emit(self.layers.currentData()), "link"
        )
        top = row(self.layers, self._count, None, self._export, self._settings)
        top.setContentsMargins(8, 4, 8, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.table)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, chosen = snapshot, self.layers.currentData()
        self.layers.clear()
        for table in snapshot.tables.values():
            self.layers.addItem(sentence(table.layer.label), table.name)
        self.layers.setCurrentIndex(max(self.layers.findData(chosen), 0))
        self._show_layer()

    def choose(self, layer: str) -> None:
        self.layers.setCurrentIndex(max(self.layers.findData(layer), 0))
        self._show_layer()

    def _show_layer(self) -> None:
        table = self._snapshot.tables.get(self.layers.currentData())
        for link in (self._export, self._settings):
            link.setEnabled(table is not None)
        self._count.setText(
            counted(len(table), table.layer.noun)
            if table is not None
            else self.tr("No records yet")
        )
        if table is self._shown:
            return
        self._shown = table
        if table is None:
            self.table.show_columns((), None)
            return
        self.table.show_columns(
            columns_of(table), Features(table.name, table.fids) if table.shapes else None
        )
