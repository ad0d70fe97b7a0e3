"""A result's table: it sorts, copies into a spreadsheet, and selects with the map."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QByteArray,
    QItemSelection,
    QItemSelectionModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QTableView

from ..core.query.headline import cell_words
from ..core.query.result import Features, ResultColumn
from ..core.query.selecting import Selection
from ..core.query.sheets import MOST_ROWS
from ..core.query.sorting import runs_of, sorted_rows
from . import clipboard
from .background import Background
from .table_model import AsTyped, ResultModel
from .widgets import Notice, tell

_MOST_ROWS_AT_ONCE = 2000
"""Work on more rows than this leaves the GUI thread."""
_MOST_RUNS_SHOWN = 100
"""More than fit on a screen. Qt's time to select grows with the square of their number."""
_ROWS_MEASURED = 60


def _distinct(fids: np.ndarray) -> np.ndarray:
    """Ascending, and without -1. For a million, `np.unique` is many times slower."""
    fids = np.sort(fids)
    return fids[(np.diff(fids, prepend=-1) != 0) & (fids >= 0)]


class ResultTable(QTableView):
    picked = Signal(object)
    """A Selection, when the person chooses rows."""
    typed = Signal(int, int, str)
    choice_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = ResultModel(())
        self._model.setParent(self)
        self._features: Features | None = None
        self._is_echo = self._was_shown = False
        self._chosen = np.zeros(0, bool)
        """For each row, in the order shown. Qt's own selection may hold only those in sight."""
        self._runs = runs_of(self._chosen)
        self._jobs: dict[str, tuple[object, Callable[[Any], object]]] = {}
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setResizeContentsPrecision(_ROWS_MEASURED)
        self.horizontalHeader().setMaximumSectionSize(320)
        self.horizontalHeader().setHighlightSections(False)
        self.setAccessibleName(self.tr("Table"))

    def show_columns(
        self,
        columns: Sequence[ResultColumn],
        features: Features | None,
        as_typed: AsTyped | None = None,
        order: np.ndarray | None = None,
    ) -> None:
        """`order` is that of the sorting which the heading already shows."""
        header = self.horizontalHeader()
        sorting = (-1, Qt.SortOrder.AscendingOrder) if order is None else self.sorting
        model = ResultModel(columns, as_typed)
        model.setParent(self)  # Or the garbage collector could destroy it on another thread.
        model.order = model.order if order is None else order
        self._end_job("sort")
        self._end_job("choice")
        self._chosen, self._features = np.zeros(len(model.order), bool), features
        self._runs = self._runs[:0]
        with self._without_echo():
            self.setModel(model)
        self._model.deleteLater()
        self._model = model
        # To paint itself, a heading would otherwise ask after every selected row.
        header.setSelectionModel(QItemSelectionModel(model, model))
        header.setSortIndicator(*sorting)
        self.setSortingEnabled(True)
        model.typed.connect(self.typed)
        model.sort_wanted.connect(self._sort)
        if self._was_shown:
            self.resizeColumnsToContents()
        self.choice_changed.emit()

    @property
    def sorting(self) -> tuple[int, Qt.SortOrder]:
        header = self.horizontalHeader()
        return header.sortIndicatorSection(), header.sortIndicatorOrder()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def work_out(
        self, name: str, rows: int, job: Callable[[], Any], then: Callable[[Any], object]
    ) -> None:
        """At once for a few rows, else on another thread. The latest job of each name wins."""
        # A choice must not wait behind a long copy.
        which = "finding" if name == "choice" else "tables"
        thread = Background.serving(self, which) if rows > _MOST_ROWS_AT_ONCE else None
        if thread is None:
            self._end_job(name)
            then(job())
            return
        ticket = object()
        self._jobs[name] = ticket, then
        self.setCursor(Qt.CursorShape.BusyCursor)
        thread.run((id(self), name), lambda: (name, ticket, job()), self._take)

    def _take(self, done: tuple[str, object, object]) -> None:
        name, ticket, result = done
        if name in self._jobs and self._jobs[name][0] is ticket:
            then = self._jobs[name][1]
            self._end_job(name)
            then(result)

    def _end_job(self, name: str) -> None:
        if self._jobs.pop(name, None) and not self._jobs:
            self.unsetCursor()

    def _sort(self, column: int, is_descending: bool) -> None:
        values = self._model.columns[column].values
        rows = max(len(values), len(values.words))
        self.work_out("sort", rows, partial(sorted_rows, values, is_descending), self._reorder)

    def _reorder(self, order: np.ndarray) -> None:
        rows = self.chosen_rows()
        with self._without_echo():
            self._model.reorder(order)
        self.choose_rows(rows)

    def sizeHintForColumn(self, column: int) -> int:
        """Qt's own asks the model seven things about each cell that it measures."""
        model, metrics = self._model, self.fontMetrics()
        if column >= len(model.columns) or not len(model.order):
            return 0
        rows = model.order[:_ROWS_MEASURED].tolist()
        texts = [cell_words(model.columns[column], row, unit=False)[:100] for row in rows]
        widest = texts.index(max(set(texts), key=metrics.horizontalAdvance))
        return self.sizeHintForIndex(model.index(widest, column)).width()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Called from here, Qt keeps Python's lock. Otherwise it queues for it behind any busy
        # thread several times for each cell.
        super().paintEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        # Only now has it the window's font.
        if not self._was_shown:
            self._was_shown = True
            self.resizeColumnsToContents()
        super().showEvent(event)
        # Rows chosen while it was hidden were scrolled to at a height that it never had.
        if len(self._runs):
            QTimer.singleShot(0, self, self._scroll_to_chosen)

    def _scroll_to_chosen(self) -> None:
        if len(self._runs):
            column = max(self.columnAt(0), 0)
            self.scrollTo(self._model.index(int(self._runs[0, 0]), column))

    @contextmanager
    def _without_echo(self) -> Iterator[None]:
        """The map and the table each follow the other, and must not answer back."""
        was_echo, self._is_echo = self._is_echo, True
        try:
            yield
        finally:
            self._is_echo = was_echo

    @property
    def chosen_count(self) -> int:
        return int(np.count_nonzero(self._chosen))

    def chosen_rows(self) -> np.ndarray:
        return self._model.order[self._chosen]

    def choose_rows(self, rows: np.ndarray) -> None:
        chosen = np.zeros(len(self._model.order), bool)
        chosen[rows] = True
        self._choose(chosen[self._model.order] if len(rows) else chosen)

    def _mark(self, runs: QItemSelection, is_chosen: bool) -> None:
        for place in range(runs.count()):
            self._chosen[runs.at(place).top() : runs.at(place).bottom() + 1] = is_chosen

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        if len(self._chosen) > _MOST_ROWS_AT_ONCE:
            self.viewport().update()  # Qt's own would list every cell for a screen reader.
        else:
            super().selectionChanged(selected, deselected)
        if self._is_echo or not selected.count() + deselected.count():
            return
        adds = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        if adds and len(self._runs) > _MOST_RUNS_SHOWN:
            self._mark(deselected, False)
        else:
            self._chosen[:] = False
        self._mark(self.selectionModel().selection(), True)
        self._runs = runs_of(self._chosen)
        self.choice_changed.emit()
        if features := self._features:
            order, chosen = self._model.order, self._chosen.copy()
            self.work_out(
                "choice",
                self.chosen_count,
                lambda: _distinct(features.fids[order[chosen]]),
                lambda fids: self._pick({features.layer: fids} if len(fids) else {}),
            )

    def _pick(self, selection: Selection) -> None:
        with self._without_echo():
            self.picked.emit(selection)

    def follow(self, selection: Selection) -> None:
        """Select the rows of what is selected on the map."""
        features, order = self._features, self._model.order
        if features is None or self._is_echo:
            return
        wanted = selection.get(features.layer, ())

        def show(chosen: np.ndarray) -> None:
            if order is not self._model.order:  # It was sorted meanwhile.
                self.follow(selection)
                return
            self._choose(chosen)
            self._scroll_to_chosen()

        if len(wanted):
            self.work_out("choice", len(order), lambda: np.isin(features.fids, wanted)[order], show)
        else:
            self._end_job("choice")
            show(np.zeros_like(self._chosen))

    def _choose(self, chosen: np.ndarray) -> None:
        self._chosen, self._runs = chosen, runs_of(chosen)
        self._show_chosen()
        self.choice_changed.emit()

    def _show_chosen(self) -> None:
        runs, shown, last = self._runs, QItemSelection(), len(self._model.columns) - 1
        if len(runs) > _MOST_RUNS_SHOWN:
            runs = runs[np.searchsorted(runs.ravel(), self.rowAt(0)) // 2 :]
        for first, end in runs[:_MOST_RUNS_SHOWN].tolist():
            shown.select(self._model.index(first, 0), self._model.index(end - 1, last))
        with self._without_echo():
            self.selectionModel().clearSelection()
            self.selectionModel().select(shown, QItemSelectionModel.SelectionFlag.Select)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dy and len(self._runs) > _MOST_RUNS_SHOWN:
            self._show_chosen()

    def copy(self, whole: bool = False) -> None:
        rows = self._model.order if whole or not len(self._runs) else self.chosen_rows()
        if len(rows) > MOST_ROWS:
            too_many = self.tr(
                "A spreadsheet holds {most} rows, and these are {count}."
                " Copy fewer, or export them as CSV."
            )
            tell(self.window(), too_many.format(most=f"{MOST_ROWS:,}", count=f"{len(rows):,}"))
            return
        if len(rows) > _MOST_ROWS_AT_ONCE:
            QApplication.clipboard().clear()  # So that too early a paste brings nothing old.
            self._say(self.tr("Copying {count} rows…"), len(rows))
        encode = partial(clipboard.encoded, self._model.columns, rows)
        self.work_out("copy", len(rows), encode, partial(self._put_on_clipboard, len(rows)))

    def _put_on_clipboard(self, count: int, forms: dict[str, QByteArray]) -> None:
        clipboard.put(forms)
        many = self.tr("Copied {count} rows. Paste them into your spreadsheet.")
        self._say(self.tr("Copied. Paste it into your spreadsheet.") if count == 1 else many, count)

    def _say(self, text: str, count: int) -> None:
        if notice := self.window().findChild(Notice):
            notice.say(text.format(count=f"{count:,}"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
