"""The table of an edit: old values beside new ones, or the rows that would be deleted."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import QTableView

from ...core.project.changes import LayerEdit, Row
from ...core.suggesting.forms import as_typed
from ...core.words import units
from ...core.words.numbers import exact
from ...core.words.text import identity, sentence
from ..table_model import Index

_ROOT = QModelIndex()
_BETWEEN_COLUMNS = 16


class _Grid(QAbstractTableModel):
    def __init__(
        self, headings: Sequence[str], rows: Sequence[Sequence[str]], bold: int = -1
    ) -> None:
        super().__init__()
        self._headings, self._rows, self._bold = headings, rows, bold
        self.places: Sequence[int] = ()
        """Which of the edit's rows each line is of; empty where none can be unticked."""
        self.unticked: set[int] = set()

    def _has_tick(self, index: Index) -> bool:
        line = index.row()
        is_first = bool(self.places) and (line == 0 or self.places[line] != self.places[line - 1])
        return is_first and index.column() == 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self._has_tick(index) else flags

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role != Qt.ItemDataRole.CheckStateRole or not self._has_tick(index):
            return False
        self.unticked.symmetric_difference_update({self.places[index.row()]})
        self.dataChanged.emit(
            self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1)
        )
        return True

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_out = bool(self.places) and self.places[index.row()] in self.unticked
        if role == Qt.ItemDataRole.CheckStateRole and self._has_tick(index):
            return Qt.CheckState.Unchecked if is_out else Qt.CheckState.Checked
        if role == Qt.ItemDataRole.FontRole and (is_out or index.column() == self._bold):
            font = QFont()
            font.setBold(not is_out)
            font.setStrikeOut(is_out)
            return font
        return (
            self._rows[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        is_heading = (
            orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        )
        return self._headings[section] if is_heading else None


def _cell(edit: LayerEdit, side: Row | None, name: str) -> str:
    cell, column = side.cells.get(name) if side else None, edit.layer.find(name)
    if cell is None or column is None:
        return "—" if cell is None else str(cell)
    if column.kind == "boolean":
        return as_typed(column, cell)
    words = [word for code, word in column.codes.items() if identity(code) == identity(cell)]
    text = exact(cell) if isinstance(cell, float) else str(cell)
    return f"{words[0]} ({text})" if words else f"{text} {units.shown(column.unit)}".strip()


class EditTable(QTableView):
    def __init__(self, edit: LayerEdit, has_ticks: bool = False) -> None:
        super().__init__()
        grid, places = self._grid_of(edit)
        grid.places, self.unticked = places if has_ticks else (), grid.unticked
        grid.setParent(self)
        self.setModel(grid)
        self.setAccessibleName(self.tr("The rows of the change"))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(110 if grid.columnCount() <= 4 else 60)
        header.setResizeContentsPrecision(60)

    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + _BETWEEN_COLUMNS

    def showEvent(self, event: QShowEvent) -> None:
        self.resizeColumnsToContents()  # Only now has it the window's font.
        self.horizontalHeader().setStretchLastSection(True)
        super().showEvent(event)

    def _grid_of(self, edit: LayerEdit) -> tuple[_Grid, Sequence[int]]:
        layer = edit.layer
        labels = {column.name: layer.label_of(column) for column in layer.columns}
        are_alike = len({(one.old is None, one.new is None) for one in edit.rows}) == 1
        if are_alike and not (edit.rows[0].old and edit.rows[0].new):
            whole = [
                [_cell(edit, one.old or one.new, name) for name in labels] for one in edit.rows
            ]
            if len(whole) > 1 or edit.rows[0].old:
                return _Grid([sentence(one) for one in labels.values()], whole), range(len(whole))
        lines, places = [], []
        for place, one in enumerate(edit.rows):
            cells = [
                (labels.get(name, name), _cell(edit, one.old, name), _cell(edit, one.new, name))
                for name in one.changed_columns()
            ]
            if one.has_moved:
                cells.append((self.tr("position"), "", self.tr("as on the map")))
            lines += [(one.name, *three) for three in cells]
            places += [place] * len(cells)
        headings = [
            sentence(layer.noun),
            self.tr("Column"),
            self.tr("Old value"),
            self.tr("New value"),
        ]
        return _Grid(headings, lines, bold=3), places
