"""Shows exactly what would change, and asks. Everything in it comes from the ChangeSet."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTableView, QVBoxLayout, QWidget

from ...core.project.changes import ChangeSet, LayerEdit, NewLayer, Row
from ...core.tools.context import Decision, Proposal
from ...core.words import units
from ...core.words.numbers import exact
from ...core.words.text import identity, sentence
from ..tables import Index
from ..widgets import button, label, row

_ROOT = QModelIndex()
_ROWS_PREVIEWED = 50
_MOST_NOTES = 6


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


class ApprovalDialog(QDialog):
    def __init__(self, parent: QWidget, proposal: Proposal, decision: "Future[Decision]") -> None:
        super().__init__(parent)
        self._decision = decision
        self.table: QTableView | None = None
        change = proposal.change
        self.setWindowTitle(self.tr("Approve this change?") if change else self.tr("Allow this?"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(600)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(20, 18, 20, 18)
        self._layout.setSpacing(10)
        self._layout.addWidget(
            label(f"{(change.summary if change else proposal.title)[:400]}?", "title")
        )
        if proposal.question:
            asked = self.tr("You asked: “{question}”. Proposed by: {proposer}.")
            self._layout.addWidget(
                label(
                    asked.format(question=proposal.question[:300], proposer=proposal.proposer),
                    "muted",
                )
            )
        if proposal.outside_text:
            warning = self.tr(
                "⚠ The model has read other people's text, from {sources}."
                " Be sure that this is what you asked for."
            )
            self._layout.addWidget(
                label(warning.format(sources=", ".join(proposal.outside_text)), "warning")
            )
        if change:
            self._show_change(change)
        else:
            self._layout.addWidget(label(self.tr("This is what is sent:")))
            self._add_text(
                "\n\n".join(f"{name}:\n{value}" for name, value in proposal.call.arguments.items())
            )
        deletes = bool(change and any(edit.tally()["deleted"] for edit in change.edits))
        self.deny = button(self.tr("Deny"), self.reject)
        self.approve = button(self.tr("Approve"), self.accept, "danger" if deletes else "primary")
        self._layout.addLayout(row(None, self.deny, self.approve))
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        self.deny.setDefault(True)
        self.deny.setFocus()
        self.finished.connect(lambda code: self.answer("approved" if code else "denied"))

    def answer(self, decision: Decision) -> None:
        if not self._decision.done():
            self._decision.set_result(decision)
            if self.isVisible():
                self.reject()

    def _show_change(self, change: ChangeSet) -> None:
        for edit in change.edits:
            self._add_grid(self._edit_grid(edit))
        for new in change.new_layers[:1]:
            self._add_grid(_first_rows(new))
        if change.reason:
            self._layout.addWidget(
                label(self.tr("Reason given: {reason}").format(reason=change.reason[:300]), "muted")
            )
        if len(change.notes) > _MOST_NOTES:
            self._add_text("\n".join(change.notes))
        else:
            for note in change.notes:
                self._layout.addWidget(
                    label(f"⚠ {note}", "warning") if change.edits else label(note)
                )

    def _edit_grid(self, edit: LayerEdit) -> _Grid:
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
        return _Grid(
            [sentence(layer.noun), self.tr("Column"), self.tr("Old value"), self.tr("New value")],
            rows,
            bold=3,
        )

    def _add_grid(self, grid: _Grid) -> None:
        table = self.table = QTableView()
        grid.setParent(table)
        self._layout.addWidget(table, 1)
        table.setModel(grid)
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(110 if grid.columnCount() <= 4 else 60)
        header.setStretchLastSection(True)
        table.resizeColumnsToContents()
        height = (min(grid.rowCount(), 8) + 1) * table.verticalHeader().defaultSectionSize() + 14
        table.setMinimumHeight(height)
        if grid.rowCount() <= 8:
            table.setMaximumHeight(height)

    def _add_text(self, text: str) -> None:
        box = QPlainTextEdit(text, readOnly=True)
        box.setFixedHeight(190)
        self._layout.addWidget(box)


def _first_rows(new: NewLayer) -> _Grid:
    columns = [cells[:_ROWS_PREVIEWED] for cells in new.cells.values()]
    rows = [
        ["" if cell is None else str(cell) for cell in cells]
        for cells in zip(*columns, strict=True)
    ]
    return _Grid(list(new.cells), rows)
