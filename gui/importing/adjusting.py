"""Corrects how a file is read: its layer's name, its positions, and what its columns are."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTabWidget, QVBoxLayout, QWidget

from ...core.errors import FieldhandError
from ...core.importing.options import NONE, merged
from ...core.project.catalogue import Column
from ...core.project.changes import NewLayer
from ...core.project.snapshot import Snapshot
from ..dialogs.columns import ColumnGrid
from ..wheel import scroll_past_drop_downs
from ..widgets import button, label, literal, row
from .system_search import SystemSearch


def _options_for(old: Column, new: Column) -> dict[str, Any]:
    link = new.link and f"{new.link.layer}.{new.link.column}"
    said = {
        "meanings": (old.meaning != new.meaning, new.meaning or NONE),
        "units": (old.unit != new.unit, new.unit or NONE),
        "codes": (old.codes != new.codes, new.codes),
        "links": (old.link != new.link, link or NONE),
    }
    return {option: {old.name: value} for option, (differs, value) in said.items() if differs}


class Adjusting(QWidget):
    changed = Signal(object)

    def __init__(self, layers: Sequence[NewLayer], snapshot: Snapshot) -> None:
        super().__init__()
        fresh = [new.layer for new in layers if not new.appends]
        self.name = QLineEdit(fresh[0].name if len(layers) == len(fresh) == 1 else "")
        self.name.setAccessibleName(self.tr("Layer"))
        self._name = self.name.text()
        self.east, self.north, self.system = QComboBox(), QComboBox(), SystemSearch()
        headers = dict.fromkeys(column.name for new in layers for column in new.layer.columns)
        for axis, words in ((self.east, self.tr("East")), (self.north, self.tr("North"))):
            axis.setAccessibleName(words)
            axis.addItem(self.tr("{axis}: as found").format(axis=words), None)
            for header in headers:
                axis.addItem(header, header)
        form, tabs = QFormLayout(), QTabWidget()
        if self._name:
            form.addRow(self.tr("Layer"), self.name)
        form.addRow(self.tr("Positions"), row(self.east, self.north))
        form.addRow(self.tr("Coordinate system"), self.system)
        known = [*(table.layer for table in snapshot.tables.values()), *fresh]
        self.grids = [ColumnGrid(layer, known, with_kinds=True) for layer in fresh]
        for layer, grid in zip(fresh, self.grids, strict=True):
            tabs.addTab(grid, literal(layer.name[:40]))
        tabs.setTabBarAutoHide(True)
        self._problem = label(kind="error")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(form)
        layout.addWidget(tabs, 1)
        again = button(self.tr("Read it this way"), self._apply, "primary")
        last = row(self._problem, again)
        last.setStretch(0, 1)
        layout.addLayout(last)
        scroll_past_drop_downs(self)

    def _apply(self) -> None:
        chosen = {
            "layer": self.name.text() if self.name.text() != self._name else None,
            "x": self.east.currentData(),
            "y": self.north.currentData(),
            "crs": self.system.found.currentData(),
        }
        options: dict[str, Any] = {name: value for name, value in chosen.items() if value}
        if ("x" in options) != ("y" in options):
            self._problem.setText(self.tr("Choose both an east and a north column."))
            return
        if "x" in options:
            options |= {"position": None, "swap": None, "within": None}
        try:
            for editors in (one for grid in self.grids for one in grid.editors.values()):
                options = merged(options, _options_for(editors.column, editors.read()))
                if editors.kind.currentIndex():
                    kinds = {editors.column.name: editors.kind.currentData()}
                    options = merged(options, {"kinds": kinds})
        except FieldhandError as error:
            self._problem.setText(str(error))
            return
        self.changed.emit(options)
