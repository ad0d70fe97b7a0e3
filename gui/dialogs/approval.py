"""Shows exactly what would change, and asks. Everything in it comes from the ChangeSet."""

from concurrent.futures import Future

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from ...core.project.changes import ChangeSet
from ...core.tools.context import ApprovedWithout, Decision, Proposal
from ..map.change_map import ChangeMap
from ..stage import Stage
from ..widgets import Dialog, button, label, row
from .edit_table import EditTable

_MOST_NOTES = 4
_MAP_HEIGHT, _LOWEST_MAP = 200, 100
_FEWEST_ROWS = 2
_LINES_WIDE = 36


class ApprovalDialog(Dialog):
    def __init__(
        self, parent: QWidget, proposal: Proposal, decision: "Future[Decision]", stage: Stage
    ) -> None:
        super().__init__(parent)
        self._decision = decision
        self._spare = 0
        """The height that it would like but can do without, on a small screen."""
        self.table: EditTable | None = None
        self.map = proposal.change and ChangeMap.of(proposal.change, stage)
        self.sure = QCheckBox()
        change = proposal.change
        self.setWindowTitle(self.tr("Approve this change?") if change else self.tr("Allow this?"))
        self.setMinimumWidth(600)
        self.title = label(f"{proposal.title[:400]}?", "title")
        self.column.addWidget(self.title)
        asked = self.tr("You asked: “{question}”. ").format(question=proposal.question[:300])
        proposer = self.tr("Proposed by: {proposer}.").format(proposer=proposal.proposer)
        self.column.addWidget(label(asked * bool(proposal.question) + proposer, "muted"))
        if proposal.outside_text:
            warning = self.tr(
                "⚠ The model has read other people's text, from {sources}."
                " Be sure that this is what you asked for."
            )
            self.column.addWidget(
                label(warning.format(sources=", ".join(proposal.outside_text)), "warning")
            )
        if change:
            self._show_change(change)
        else:
            self.column.addWidget(label(self.tr("This is what is sent:")))
            self._add_text(
                "\n\n".join(f"{name}:\n{value}" for name, value in proposal.call.arguments.items())
                or self.tr("Nothing but the call itself.")
            )
        deletes = change and (
            change.shelved
            or any(one.tally()["deleted"] for one in change.edits)
            or any(one.new is None for one in change.remembered)
        )
        self.deny = button(self.tr("Deny"), self.reject)
        self.approve = button(self.tr("Approve"), self.accept, "danger" if deletes else "primary")
        self.column.addLayout(row(self.sure, None, self.deny, self.approve))
        self._change = change
        self.sure.toggled.connect(self._count)
        self._count()
        width = max(self.minimumWidth(), self.fontMetrics().height() * _LINES_WIDE)
        self.resize(width, self.column.totalMinimumHeightForWidth(width) + self._spare)
        self.deny.setDefault(True)
        self.deny.setFocus()
        self.finished.connect(lambda code: self.answer(self._approval() if code else "denied"))

    def _approval(self) -> Decision:
        unticked = frozenset(self.table.unticked if self.table else ())
        return ApprovedWithout(unticked) if unticked else "approved"

    def _count(self) -> None:
        """Keeps the second step and the button true to the ticks."""
        change, unticked = self._change, self.table.unticked if self.table else set()
        total = len(change.edits[0].rows) if change and unticked else 0
        kept = change.without(unticked) if change and unticked else change
        if kept:
            self.title.setText(f"{kept.summary[:400]}?")
        many = kept.large_deletion if kept else 0
        self.sure.setText(self.tr("Yes, delete {count} rows").format(count=f"{many:,}"))
        self.sure.setVisible(bool(many))
        some = self.tr("Approve {kept} of {total}").format(kept=total - len(unticked), total=total)
        self.approve.setText(some if unticked else self.tr("Approve"))
        is_empty = bool(unticked) and len(unticked) == total
        self.approve.setEnabled(not is_empty and (self.sure.isChecked() or not many))

    def answer(self, decision: Decision) -> None:
        if not self._decision.done():
            self._decision.set_result(decision)
            if self.isVisible():
                self.reject()

    def _show_change(self, change: ChangeSet) -> None:
        for edit in change.edits:
            if edit.rows and all(one.new is None for one in edit.rows):
                self.column.addWidget(label(self.tr("These will be removed:"), "error"))
            self._add_table(EditTable(edit, change.can_be_split))
        if self.map:
            self.map.setMinimumHeight(_LOWEST_MAP)
            self._spare += _MAP_HEIGHT - _LOWEST_MAP
            self.column.addWidget(self.map, 1)
        if change.reason:
            self.column.addWidget(
                label(self.tr("Reason given: {reason}").format(reason=change.reason[:300]), "muted")
            )
        if len(change.notes) > _MOST_NOTES:
            self._add_text("\n".join(f"⚠ {one}" if change.edits else one for one in change.notes))
        else:
            for note in change.notes:
                self.column.addWidget(
                    label(f"⚠ {note}", "warning") if change.edits else label(note)
                )

    def _add_table(self, table: EditTable) -> None:
        self.table, rows = table, table.model().rowCount()
        table.model().dataChanged.connect(self._count)
        self.column.addWidget(table, 1)
        most = 5 if self.map else 8
        line = table.verticalHeader().defaultSectionSize()
        height, least = ((min(rows, shown) + 1) * line + 14 for shown in (most, _FEWEST_ROWS))
        table.setMinimumHeight(least)
        self._spare += height - least
        if rows <= most:
            table.setMaximumHeight(height)

    def _add_text(self, text: str) -> None:
        box = QPlainTextEdit(text, readOnly=True)
        box.setAccessibleName(self.tr("Details"))
        box.setFixedHeight(110 if self.table else 190)
        self.column.addWidget(box)
