"""The project's saved conversations."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QWidget

from ...core.agent.saving import Saved
from ..widgets import Dialog, button, label, row


class ConversationsDialog(Dialog):
    reopened = Signal(str)
    deleted = Signal(str)

    def __init__(self, parent: QWidget, saved: Sequence[Saved]) -> None:
        super().__init__(parent)
        self._saved = list(saved)
        self.setWindowTitle(self.tr("Earlier conversations"))
        self.resize(620, 400)
        self.titles = QListWidget()
        self.titles.setAccessibleName(self.windowTitle())
        self.titles.setSpacing(3)
        self.titles.addItems(
            [f"{one.time[:16].replace('T', ' ')}    {' '.join(one.title.split())}" for one in saved]
        )
        self.titles.setCurrentRow(0)
        self.titles.itemActivated.connect(lambda _: self._reopen())
        hint = (
            self.tr("Answers are kept as they were given.")
            if saved
            else self.tr("None yet. Ask a question, and it is kept here.")
        )
        delete, reopen = (
            button(self.tr("Delete"), self._delete, "danger"),
            button(self.tr("Open"), self._reopen, "primary"),
        )
        for one in (delete, reopen):
            one.setEnabled(bool(saved))
        self.column.addWidget(label(hint, "muted"))
        self.column.addWidget(self.titles)
        self.column.addLayout(row(delete, None, button(self.tr("Close"), self.reject), reopen))

    def _reopen(self) -> None:
        if self.titles.currentRow() >= 0:
            self.reopened.emit(self._saved[self.titles.currentRow()].id)
            self.accept()

    def _delete(self) -> None:
        if (place := self.titles.currentRow()) >= 0:
            self.titles.takeItem(place)
            self.deleted.emit(self._saved.pop(place).id)
