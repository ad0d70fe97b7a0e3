"""Chooses one of a project's backups to go back to."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QWidget

from ...core.project import backups
from ..widgets import Dialog, button, label, row


class RestoreDialog(Dialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, project: Path, trouble: str = "") -> None:
        super().__init__(parent)
        self._found = backups.listed(project)
        self.setWindowTitle(self.tr("Restore"))
        self.resize(560, 420)
        self.backups = QListWidget()
        self.backups.setAccessibleName(self.tr("Backups"))
        self.backups.addItems([one.words for one in self._found])
        restore = button(self.tr("Restore"), self._restore, "primary")
        restore.setEnabled(False)
        self.backups.itemSelectionChanged.connect(
            lambda: restore.setEnabled(bool(self.backups.selectedItems()))
        )
        told = (
            self.tr(
                "Changes made since then will be missing. The file as it is now is kept beside"
                " it, under another name."
            )
            if self._found
            else self.tr("It has no backups yet. The first is made when it is changed.")
        )
        self.column.addWidget(
            label(self.tr("Put {name} back as it was").format(name=project.name), "title")
        )
        if trouble:
            self.column.addWidget(label(trouble, "error"))
        self.column.addWidget(label(told, "muted"))
        self.column.addWidget(self.backups)
        self.column.addLayout(row(None, button(self.tr("Cancel"), self.reject), restore))

    def _restore(self) -> None:
        self.chosen.emit(self._found[self.backups.currentRow()])
        self.accept()
