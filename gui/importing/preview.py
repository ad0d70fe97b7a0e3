"""What a file would add: its rows, where they land, and what was assumed on the way."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...core.project.changes import Assumption, ChangeSet
from ...core.project.previewing import table_of
from ..dialogs.grids import EditTable
from ..map.small import ChangeMap
from ..records import columns_of
from ..stage import Stage
from ..tables import ResultTable
from ..widgets import button, label, literal

_MOST_ASSUMPTIONS = 300


class Preview(QWidget):
    changed = Signal(object)

    def __init__(self, change: ChangeSet, stage: Stage) -> None:
        super().__init__()
        self.tabs = QTabWidget()
        for new in change.new_layers:
            table = ResultTable()
            table.show_columns(columns_of(table_of(new)), None)
            self._add_tab(table, self.tr("{layer}: {rows} new"), new.layer.name, new.rows)
        for edit in change.edits:
            told = self.tr("{layer}: {rows} changed")
            self._add_tab(EditTable(edit), told, edit.layer.name, len(edit.rows))
        self.map = ChangeMap.of(change, stage, shows_all=True)
        top, layout = QHBoxLayout(), QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        if self.tabs.count():
            top.addWidget(self.tabs, 3)
        if self.map:
            top.addWidget(self.map, 2)
        layout.addLayout(top, 3 * bool(top.count()))
        if change.documents:
            layout.addWidget(label(self.tr("A copy is kept in the project file."), "muted"))
            layout.addStretch(0 if change.assumptions else 1)
        if change.assumptions:
            told = self.tr("What was assumed and noticed")
            told = self.tr("Check each limit against its passage") if change.limits else told
            layout.addWidget(label(told, "status"))
            layout.addWidget(self._assumptions(change), 2)

    def _add_tab(self, table: QWidget, told: str, layer: str, rows: int) -> None:
        self.tabs.addTab(table, literal(told.format(layer=layer[:40], rows=f"{rows:,}")))

    def _assumptions(self, change: ChangeSet) -> QScrollArea:
        body, scroll = QWidget(), QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        lines = QVBoxLayout(body)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.setSpacing(14 if change.documents else 4)
        for one in change.assumptions[:_MOST_ASSUMPTIONS]:
            line = QHBoxLayout()
            text = label(f"⚠ {one.text}", "warning") if one.is_warning else label(one.text)
            line.addWidget(text, 1)
            if one.choices:
                line.addWidget(self._changer(one))
            lines.addLayout(line)
        if rest := change.assumptions[_MOST_ASSUMPTIONS:]:
            lines.addWidget(label("\n".join(one.text for one in rest)))
        lines.addStretch()
        scroll.setWidget(body)
        return scroll

    def _changer(self, assumption: Assumption) -> QPushButton:
        opener = button(self.tr("Change ▾"), lambda: None, "link")
        opener.setAccessibleDescription(assumption.text)
        menu = QMenu(opener)
        for words, options in assumption.choices:
            menu.addAction(literal(words), lambda one=options: self.changed.emit(one))
        opener.setMenu(menu)
        return opener
