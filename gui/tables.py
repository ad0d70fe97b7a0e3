"""A result's table: it sorts, copies into a spreadsheet, and selects with the map."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)  # fmt: skip
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QApplication, QTableView

from ..core.query.headline import cell_words
from ..core.query.result import Features, ResultColumn
from ..core.query.selecting import Selection
from ..core.query.sheets import sorted_rows, spreadsheet_text
from ..core.words.text import sentence
from .status_marks import mark_for

Index = QModelIndex | QPersistentModelIndex
AsTyped = Callable[[int, int], str]
"""The text that editing a cell starts from, by row and column."""
_ROOT = QModelIndex()
_MOST_RUNS_SELECTED = 2000


class ResultModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    """The row, column and text. The model itself never changes: an approved edit replaces it."""

    def __init__(self, columns: Sequence[ResultColumn], as_typed: AsTyped | None = None) -> None:
        super().__init__()
        self._as_typed = as_typed
        self.columns = columns
        self.order = np.arange(len(columns[0].values) if columns else 0)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def _alignment(self, section: int) -> Qt.AlignmentFlag:
        side = (
            Qt.AlignmentFlag.AlignRight
            if self.columns[section].is_figure
            else Qt.AlignmentFlag.AlignLeft
        )
        return side | Qt.AlignmentFlag.AlignVCenter

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self._as_typed else flags

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role == Qt.ItemDataRole.EditRole and value != self.data(index, role):
            self.typed.emit(int(self.order[index.row()]), index.column(), value)
        return False

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.EditRole and self._as_typed:
            return self._as_typed(int(self.order[index.row()]), index.column())
        if role == Qt.ItemDataRole.DisplayRole:
            return self._words(index)
        if role == Qt.ItemDataRole.DecorationRole and self.columns[index.column()].name == "status":
            return mark_for(self._words(index))
        return (
            self._alignment(index.column()) if role == Qt.ItemDataRole.TextAlignmentRole else None
        )

    def _words(self, index: Index) -> str:
        return cell_words(self.columns[index.column()], int(self.order[index.row()]), unit=False)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return sentence(self.columns[section].heading)
        return self._alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            self.beginResetModel()
            self.order = sorted_rows(
                self.columns[column].values, order == Qt.SortOrder.DescendingOrder
            )
            self.endResetModel()


class ResultTable(QTableView):
    picked = Signal(object)
    """A Selection, when the person chooses rows."""
    typed = Signal(int, int, str)

    def __init__(self) -> None:
        super().__init__()
        self._model = ResultModel(())
        self._features: Features | None = None
        self._is_echo = self._was_shown = False
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setResizeContentsPrecision(60)
        self.horizontalHeader().setMaximumSectionSize(320)
        self.horizontalHeader().setHighlightSections(False)
        self.setAccessibleName(self.tr("Table"))

    def show_columns(
        self,
        columns: Sequence[ResultColumn],
        features: Features | None,
        as_typed: AsTyped | None = None,
    ) -> None:
        self._model, self._features = ResultModel(columns, as_typed), features
        self._model.typed.connect(self.typed)
        with self._without_echo():
            self.setModel(self._model)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.resizeColumnsToContents()

    def showEvent(self, event: QShowEvent) -> None:
        # Only now has it the window's font.
        if not self._was_shown:
            self._was_shown = True
            self.resizeColumnsToContents()
        super().showEvent(event)

    @contextmanager
    def _without_echo(self) -> Iterator[None]:
        """The map and the table each follow the other, and must not answer back."""
        was_echo, self._is_echo = self._is_echo, True
        try:
            yield
        finally:
            self._is_echo = was_echo

    def chosen_rows(self) -> np.ndarray:
        chosen = self.selectionModel().selection()
        runs = [
            np.arange(chosen.at(i).top(), chosen.at(i).bottom() + 1) for i in range(chosen.count())
        ]
        return self._model.order[np.unique(np.concatenate(runs))] if runs else self._model.order[:0]

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if self._features and not self._is_echo and selected.count() + deselected.count():
            fids = np.unique(self._features.fids[self.chosen_rows()])
            with self._without_echo():
                self.picked.emit(
                    {self._features.layer: fids[fids >= 0]} if (fids >= 0).any() else {}
                )

    def follow(self, selection: Selection) -> None:
        """Select the rows of what is selected on the map."""
        if self._features is None or self._is_echo:
            return
        chosen = np.isin(
            self._features.fids[self._model.order], selection.get(self._features.layer, ())
        )
        edges = np.flatnonzero(np.diff(np.concatenate([[0], chosen, [0]]))).reshape(-1, 2)
        runs = QItemSelection()
        for first, end in edges[:_MOST_RUNS_SELECTED].tolist():
            runs.select(
                self._model.index(first, 0),
                self._model.index(end - 1, len(self._model.columns) - 1),
            )
        with self._without_echo():
            self.selectionModel().select(runs, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(edges):
            self.scrollTo(self._model.index(int(edges[0, 0]), 0))

    def copy(self, whole: bool = False) -> None:
        rows = (
            self._model.order
            if whole or not self.selectionModel().hasSelection()
            else self.chosen_rows()
        )
        QApplication.clipboard().setText(spreadsheet_text(self._model.columns, rows))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
