"""Every record of one layer."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from ..core.project.snapshot import Snapshot, Table
from ..core.query.result import Features, ResultColumn
from ..core.query.sorting import sorted_rows
from ..core.suggesting.forms import as_typed
from ..core.words.text import sentence
from .tables import ResultTable
from .widgets import Flow, button, label, row

_LONGEST_NAME = 34
_MOST_KEPT_CHOSEN = 2000


def columns_of(table: Table) -> list[ResultColumn]:
    """Stored values are shown digit for digit."""
    return [
        ResultColumn(c.name, table.layer.label_of(c), table.values[c.name], c.unit)
        for c in table.layer.columns
    ]


class RecordsPanel(QWidget):
    settings_wanted = Signal(str)
    export_wanted = Signal(str)
    add_wanted = Signal(str)
    acted = Signal(str, str, int)
    """What to do (edit, note or history), to which layer and row number."""
    delete_wanted = Signal(str, object)
    cell_typed = Signal(str, int, str, str)
    """The layer, row number, column and text."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot = Snapshot(0, {})
        self._shown: Table | None = None
        self._wanted: Table | None = None
        self.layers = QComboBox()
        self.layers.setAccessibleName(self.tr("Layer"))
        self.layers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.layers.activated.connect(self._show_layer)
        self.layers.setMaximumWidth(self.fontMetrics().averageCharWidth() * _LONGEST_NAME)
        self.table = ResultTable()
        self.table.setAccessibleName(self.tr("Records"))
        self._count = label(kind="muted", wrap=False)
        self._settings = button(
            self.tr("Layer settings…"),
            lambda: self.settings_wanted.emit(self.layers.currentData()),
            "link",
        )
        self._export = button(
            self.tr("Export…"), lambda: self.export_wanted.emit(self.layers.currentData()), "link"
        )
        self._add = button(
            self.tr("Add…"), lambda: self.add_wanted.emit(self.layers.currentData()), "link"
        )
        self._for_one = [
            button(self.tr("Edit…"), lambda: self._act("edit"), "link"),
            button(self.tr("Note…"), lambda: self._act("note"), "link"),
            button(self.tr("History of this"), lambda: self._act("history"), "link"),
        ]
        self._delete = button(self.tr("Delete…"), self._delete_chosen, "link")
        self.table.typed.connect(self._send_cell)
        self.table.choice_changed.connect(self._offer)
        self.table.setEditTriggers(
            ResultTable.EditTrigger.DoubleClicked | ResultTable.EditTrigger.EditKeyPressed
        )
        # They wrap, so that choosing a row never pushes the other panels aside.
        tools = Flow()
        for part in (self.layers, self._count, self._add, self._export, self._settings):
            tools.add(part)
        for part in (*self._for_one, self._delete):
            tools.add(part)
        top = row(tools)
        top.setContentsMargins(8, 4, 8, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        self._offer()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, chosen = snapshot, self.layers.currentData()
        self.layers.clear()
        for table in snapshot.tables.values():
            self.layers.addItem(sentence(table.layer.label), table.name)
        self.layers.setCurrentIndex(max(self.layers.findData(chosen), 0))
        self._show_layer()

    def show_project(self) -> None:
        """Another project's rows must not stay while this one's are sorted."""
        if self._wanted is not None and self._wanted is not self._shown:
            self._show_table(self._wanted)
        if self.table.chosen_count:
            self.table.choose_rows(np.zeros(0, int))

    def choose(self, layer: str) -> None:
        self.layers.setCurrentIndex(max(self.layers.findData(layer), 0))
        self._show_layer()

    def _show_layer(self) -> None:
        table = self._snapshot.tables.get(self.layers.currentData())
        for part in (self.layers, self._add, self._export, self._settings):
            part.setVisible(table is not None)
        if table is None:
            self._count.setText(self.tr("No records yet. Import a file, or paste some rows."))
        else:
            rows = self.tr("1 row") if len(table) == 1 else self.tr("{count} rows")
            self._count.setText(rows.format(count=f"{len(table):,}"))
        if table is self._wanted:
            return
        self._wanted = table
        if table is None:
            self._shown = None
            self.table.show_columns((), None)
        elif self._shown is not None and table.name == self._shown.name:
            self._sort_afresh(table)
        else:
            self._show_table(table)

    def _sort_afresh(self, table: Table) -> None:
        """The old rows stay until the new are in order, so that none jumps under the pointer."""
        section, way = sorting = self.table.sorting
        then = partial(self._replace, table, sorting)
        if 0 <= section < len(table.layer.columns):
            values = table.values[table.layer.columns[section].name]
            job = partial(sorted_rows, values, way == Qt.SortOrder.DescendingOrder)
            self.table.work_out("replace", len(table), job, then)
        else:  # For a large layer, in a turn of its own, apart from the answer's.
            self.table.work_out("replace", len(table), lambda: None, then)

    def _replace(
        self, table: Table, sorting: tuple[int, Qt.SortOrder], order: np.ndarray | None
    ) -> None:
        """After an edit, the person is still where they were."""
        if table is not self._wanted or table is self._shown:
            return
        if sorting != self.table.sorting:
            self._sort_afresh(table)
            return
        bar, current = self.table.verticalScrollBar(), self.table.currentIndex()
        scrolled, place, section = bar.value(), current.row(), current.column()
        chosen = self._chosen() if self.table.chosen_count <= _MOST_KEPT_CHOSEN else []
        self._show_table(table, order)
        if chosen:
            self.table.choose_rows(table.rows_of(np.array(chosen)))
        self.table.doItemsLayout()
        self.table.selectionModel().setCurrentIndex(
            self.table.model().index(place, section), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        bar.setValue(scrolled)

    def _show_table(self, table: Table, order: np.ndarray | None = None) -> None:
        def typed(place: int, section: int) -> str:
            column = table.layer.columns[section]
            return as_typed(column, table.values[column.name].cell(place))

        self._shown = table
        features = Features(table.name, table.fids) if table.shapes else None
        self.table.show_columns(columns_of(table), features, typed, order)

    def _chosen(self) -> list[int]:
        return [] if self._shown is None else self._shown.fids[self.table.chosen_rows()].tolist()

    def _offer(self) -> None:
        count = self.table.chosen_count
        self._delete.setVisible(count > 0)
        for link in self._for_one:
            link.setVisible(count == 1)

    def _act(self, act: str) -> None:
        self.acted.emit(act, self.layers.currentData(), self._chosen()[0])

    def _delete_chosen(self) -> None:
        self.delete_wanted.emit(self.layers.currentData(), self._chosen())

    def _send_cell(self, place: int, section: int, text: str) -> None:
        if (table := self._shown) is not None:
            column = table.layer.columns[section].name
            self.cell_typed.emit(table.name, int(table.fids[place]), column, text)
