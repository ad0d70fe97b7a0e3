"""Chooses one of a project's backups to go back to."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QVBoxLayout, QWidget

from ...core.project import backups
from ..widgets import button, label, row


class RestoreDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, project: Path, trouble: str = "") -> None:
        super().__init__(parent)
        self._found = backups.listed(project)
        self.setWindowTitle(self.tr("Restore"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 18)
        layout.addWidget(
            label(self.tr("Put {name} back as it was").format(name=project.name), "title")
        )
        if trouble:
            layout.addWidget(label(trouble, "error"))
        layout.addWidget(label(told, "muted"))
        layout.addWidget(self.backups)
        layout.addLayout(row(None, button(self.tr("Cancel"), self.reject), restore))

    def _restore(self) -> None:
        self.chosen.emit(self._found[self.backups.currentRow()])
        self.accept()
