"""Columns of a result, as Qt's tables read them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from ..core.project.rows import every_row
from ..core.query.headline import cell_words
from ..core.query.result import ResultColumn
from ..core.words.text import sentence
from .status_marks import mark_for
from .widgets import tip

Index = QModelIndex | QPersistentModelIndex
AsTyped = Callable[[int, int], str]
"""The text that editing a cell starts from, by row and column."""
_ROOT = QModelIndex()
_SURE_TO_FIT, _LONGEST_TIP = 24, 600
_ROLES = Qt.ItemDataRole
_DISPLAY, _EDIT, _TIP = _ROLES.DisplayRole, _ROLES.EditRole, _ROLES.ToolTipRole
_DECORATION, _ALIGNMENT = _ROLES.DecorationRole, _ROLES.TextAlignmentRole
_CHOOSABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class ResultModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    """The row, column and text. The model itself never changes: an approved edit replaces it."""

    sort_wanted = Signal(int, bool)
    """The column, and whether descending."""

    def __init__(self, columns: Sequence[ResultColumn], as_typed: AsTyped | None = None) -> None:
        super().__init__()
        self._as_typed = as_typed
        self.columns = columns
        self.order = every_row(len(columns[0].values) if columns else 0)
        self._flags = _CHOOSABLE | Qt.ItemFlag.ItemIsEditable if as_typed else _CHOOSABLE
        sides = Qt.AlignmentFlag
        self._alignments = [
            (sides.AlignRight if column.is_figure else sides.AlignLeft) | sides.AlignVCenter
            for column in columns
        ]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags if index.isValid() else Qt.ItemFlag.NoItemFlags

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role == Qt.ItemDataRole.EditRole and value != self.data(index, role):
            self.typed.emit(int(self.order[index.row()]), index.column(), value)
        return False

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == _DISPLAY:
            return self._words(index)
        if role == _EDIT and self._as_typed:
            return self._as_typed(int(self.order[index.row()]), index.column())
        if role == _DECORATION and self.columns[index.column()].name == "status":
            return mark_for(self._words(index))
        if role == _TIP and len(words := self._words(index)) > _SURE_TO_FIT:
            return tip(words[:_LONGEST_TIP])
        return self._alignments[index.column()] if role == _ALIGNMENT else None

    def _words(self, index: Index) -> str:
        return cell_words(self.columns[index.column()], int(self.order[index.row()]), unit=False)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == _DISPLAY:
            return sentence(self.columns[section].heading)
        return self._alignments[section] if role == _ALIGNMENT else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            self.sort_wanted.emit(column, order == Qt.SortOrder.DescendingOrder)

    def reorder(self, order: np.ndarray) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()
