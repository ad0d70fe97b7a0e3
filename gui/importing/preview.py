"""What a file would add: its rows, where they land, and what was assumed on the way."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...core.project.changes import Assumption, ChangeSet, Document
from ...core.project.previewing import table_of
from ..dialogs.edit_table import EditTable
from ..map.change_map import ChangeMap
from ..records import columns_of
from ..stage import Stage
from ..tables import ResultTable
from ..widgets import button, label, literal, menu_button

_MOST_ASSUMPTIONS, _PASSAGES_SHOWN = 300, 40
_LONGEST_REMEDY = 50
_LARGEST_DOCUMENT_SHOWN = 5_000_000
"""In bytes. It is read a second time to be shown."""


def _opening_of(document: Document) -> str:
    from ...core.library.splitting import passages

    if len(document.content) > _LARGEST_DOCUMENT_SHOWN:
        return ""
    found = passages(document.name, document.content)[:_PASSAGES_SHOWN]
    lines = (line for one in found for line in (one.heading, one.text[:1000]) if line)
    return "\n".join(dict.fromkeys(lines))


class _Snug(QScrollArea):
    """Beside a neighbour, it is never taller than what it holds."""

    def __init__(self, body: QWidget, has_neighbour: bool) -> None:
        super().__init__(widgetResizable=True)
        self._body, self._has_neighbour = body, has_neighbour
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(body)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._has_neighbour:
            self.setMaximumHeight(self._body.heightForWidth(self.width()) + 2)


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
            kept = self.tr("A copy is kept in the project file, so that you can ask what it says.")
            layout.addWidget(label(kept, "muted"))
        if change.documents and not change.assumptions:
            self.opening = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
            self.opening.setAccessibleName(self.tr("How the document begins"))
            layout.addWidget(label(self.opening.accessibleName(), "status"))
            layout.addWidget(self.opening, 1)
            read = partial(_opening_of, change.documents[0])
            stage.finding.run(object(), read, self.opening.setPlainText)
        if change.assumptions:
            told = self.tr("What was assumed and noticed")
            told = self.tr("Check each limit against its passage") if change.limits else told
            layout.addWidget(label(told, "status"))
            # A few lines leave the rest of the room to the rows and the map.
            said = _Snug(self._assumptions(change), has_neighbour=bool(top.count()))
            said.setAccessibleName(told)
            layout.addWidget(said, 2)

    def _add_tab(self, table: QWidget, told: str, layer: str, rows: int) -> None:
        table.setAccessibleName(told.format(layer=layer, rows=f"{rows:,}"))
        self.tabs.addTab(table, literal(told.format(layer=layer[:40], rows=f"{rows:,}")))

    def _assumptions(self, change: ChangeSet) -> QWidget:
        body = QWidget()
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
        return body

    def _changer(self, assumption: Assumption) -> QPushButton:
        if assumption.is_warning and len(assumption.choices) == 1:
            [(words, options)] = assumption.choices
            return button(words[:_LONGEST_REMEDY], lambda: self.changed.emit(options), "chip")
        gives_unit = all(options.keys() == {"units"} for _, options in assumption.choices)
        is_asked = gives_unit and assumption.is_warning
        words = self.tr("Choose the unit ▾") if is_asked else self.tr("Change ▾")
        menu = QMenu(self)
        opener = menu_button(words, menu, "chip" if is_asked else "link")
        opener.setAccessibleDescription(assumption.text)
        for words, options in assumption.choices:
            menu.addAction(literal(words), lambda one=options: self.changed.emit(one))
        return opener
