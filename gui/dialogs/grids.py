"""The table of an edit: old values beside new ones, or the rows that would be deleted."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QTableView

from ...core.project.changes import LayerEdit, Row
from ...core.words import units
from ...core.words.numbers import exact
from ...core.words.text import identity, sentence
from ..tables import Index

_ROOT = QModelIndex()


class _Grid(QAbstractTableModel):
    def __init__(
        self, headings: Sequence[str], rows: Sequence[Sequence[str]], bold: int = -1
    ) -> None:
        super().__init__()
        self._headings, self._rows, self._bold = headings, rows, bold

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.FontRole and index.column() == self._bold:
            font = QFont()
            font.setBold(True)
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
    words = [word for code, word in column.codes.items() if identity(code) == identity(cell)]
    text = exact(cell) if isinstance(cell, float) else str(cell)
    return f"{words[0]} ({text})" if words else f"{text} {units.shown(column.unit)}".strip()


class EditTable(QTableView):
    def __init__(self, edit: LayerEdit) -> None:
        super().__init__()
        grid = self._grid_of(edit)
        grid.setParent(self)
        self.setModel(grid)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(110 if grid.columnCount() <= 4 else 60)
        header.setStretchLastSection(True)
        self.resizeColumnsToContents()

    def _grid_of(self, edit: LayerEdit) -> _Grid:
        layer = edit.layer
        if all(one.new is None for one in edit.rows):
            headings = [sentence(layer.label_of(column)) for column in layer.columns]
            return _Grid(
                headings,
                [[_cell(edit, one.old, c.name) for c in layer.columns] for one in edit.rows],
            )
        labels = {column.name: layer.label_of(column) for column in layer.columns}
        rows = [
            (
                one.name,
                labels.get(name, name),
                _cell(edit, one.old, name),
                _cell(edit, one.new, name),
            )
            for one in edit.rows
            for name in one.changed_columns()
        ]
        rows += [
            (one.name, self.tr("position"), "", self.tr("moved"))
            for one in edit.rows
            if one.old and one.new and one.old.geometry != one.new.geometry
        ]
        return _Grid(
            [sentence(layer.noun), self.tr("Column"), self.tr("Old value"), self.tr("New value")],
            rows,
            bold=3,
        )
