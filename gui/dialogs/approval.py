"""Shows exactly what would change, and asks. Everything in it comes from the ChangeSet."""

from concurrent.futures import Future

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTableView, QVBoxLayout, QWidget

from ...core.project.changes import ChangeSet
from ...core.tools.context import Decision, Proposal
from ..widgets import button, label, row
from .grids import EditTable

_MOST_NOTES = 6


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
        deletes = change and (change.shelved or any(one.tally()["deleted"] for one in change.edits))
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
            self._add_table(EditTable(edit))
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

    def _add_table(self, table: EditTable) -> None:
        self.table, rows = table, table.model().rowCount()
        self._layout.addWidget(table, 1)
        height = (min(rows, 8) + 1) * table.verticalHeader().defaultSectionSize() + 14
        table.setMinimumHeight(height)
        if rows <= 8:
            table.setMaximumHeight(height)

    def _add_text(self, text: str) -> None:
        box = QPlainTextEdit(text, readOnly=True)
        box.setFixedHeight(190)
        self._layout.addWidget(box)
