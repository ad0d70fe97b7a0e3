"""Every change, or those to one feature: when, by whom and why, and the way to undo it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ..core.project.project import Project
from ..core.project.undoing import Standing, standings, when
from .widgets import button, hint_over, label, row, tip
from .worker import Worker


class HistoryPanel(QWidget):
    reversal_wanted = Signal(str, str, object)
    """A caption, the tool and its arguments."""
    audit_wanted = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._feature: tuple[str, int] | None = None
        self._shown: list[Standing] = []
        self.changes = QTreeWidget()
        self.changes.setRootIsDecorated(False)
        self.changes.setUniformRowHeights(True)
        self.changes.setAccessibleName(self.tr("History"))
        self.changes.setHeaderLabels(
            [self.tr("No."), self.tr("When"), self.tr("Who"), self.tr("Change"), self.tr("Asked")]
        )
        self.changes.currentItemChanged.connect(self._offer)
        self._empty = hint_over(
            self.changes, self.tr("No changes yet. Each one is listed here, and can be undone.")
        )
        self._about = label(kind="muted", wrap=False)
        self._about.setMinimumWidth(1)  # A long name must not widen the window.
        self._all = button(self.tr("Show all"), lambda: self.show_for(None, ""), "link")
        self._undo = button(self.tr("Undo this…"), lambda: self._reverse("undo"), "link")
        self._redo = button(self.tr("Redo this…"), lambda: self._reverse("redo"), "link")
        audit = button(self.tr("Export the audit log…"), self.audit_wanted.emit, "link")
        top = row(self._about, self._all, None, self._undo, self._redo, audit)
        top.setContentsMargins(8, 4, 8, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.changes)
        self.show_for(None, "")

    def show_for(self, feature: tuple[str, int] | None, called: str) -> None:
        self._feature = feature
        self._about.setText(called or self.tr("Every change, newest first"))
        self._all.setVisible(feature is not None)
        self._show([])
        self.load()

    def showEvent(self, event: QShowEvent) -> None:
        self.load()

    def load(self) -> None:
        feature = self._feature

        def read(project: Project) -> list[Standing]:
            every = standings(project.history())
            if feature is None:
                return every
            touching = {entry.id for entry in project.history(*feature)}
            return [one for one in every if one.entries & touching]

        if self.isVisible():
            self._worker.with_project(read, self._show)

    def _show(self, found: list[Standing]) -> None:
        self.changes.clear()
        self._shown = found[::-1]
        for one in self._shown:
            change, undone = one.change, self.tr(" (undone by {person}, {time})")
            state = undone.format(person=one.last.person, time=when(one.last)) * one.is_undone
            through = "" if change.proposer == "You" else f", {change.proposer}"
            cells = [
                str(change.id),
                when(change),
                change.person + through,
                change.summary + state,
                change.question or change.reason,
            ]
            item = QTreeWidgetItem(self.changes, [" ".join(cell.split()) for cell in cells])
            for place, cell in enumerate(cells):
                item.setToolTip(place, tip(cell))
        for place in range(4):
            self.changes.resizeColumnToContents(place)
        self.changes.setColumnWidth(3, min(self.changes.columnWidth(3), 380))
        self._empty.setVisible(not found)
        if newest := self.changes.topLevelItem(0):
            self.changes.setCurrentItem(newest)
        self._offer()

    def _chosen(self) -> Standing | None:
        place = self.changes.currentIndex().row()
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def _offer(self) -> None:
        chosen = self._chosen()
        self._undo.setVisible(chosen is not None and not chosen.is_undone)
        self._redo.setVisible(chosen is not None and chosen.is_undone)

    def _reverse(self, tool: str) -> None:
        if chosen := self._chosen():
            verb = self.tr("Undo") if tool == "undo" else self.tr("Redo")
            caption = f"{verb}: {chosen.change.summary}"
            self.reversal_wanted.emit(caption, tool, {"change": chosen.change.id})
