"""Asks how to reach an MCP server."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from ...core.adopting.entering import server_from
from ...core.errors import FieldhandError
from ..widgets import Dialog, button, label, row


class AddServer(Dialog):
    added = Signal(object, object)
    """The ToolServer, and its secrets by name."""

    def __init__(self, parent: QWidget, taken: Collection[str]) -> None:
        super().__init__(parent)
        self._taken = taken
        self.setWindowTitle(self.tr("Add a program"))
        self.setMinimumWidth(620)
        self.name = QLineEdit(placeholderText=self.tr("What you will call it, such as Weather"))
        self.place = QLineEdit(placeholderText=self.tr("As its instructions give it"))
        self.secrets = QLineEdit(
            placeholderText=self.tr("A token for an address; NAME=value … for a command"),
            echoMode=QLineEdit.EchoMode.Password,
        )
        self.trouble = label(kind="error")
        form = QFormLayout()
        form.addRow(self.tr("&Name"), self.name)
        form.addRow(self.tr("&Command or web address"), self.place)
        form.addRow(self.tr("&Secrets, if any"), self.secrets)
        told = self.tr(
            "A command runs on this computer with all your rights, so add only a program that you"
            " would install. Secrets are kept in the system keyring."
        )
        add = button(self.tr("Show its tools"), self._add, "primary")
        self.column.addLayout(form)
        self.column.addWidget(label(told, "muted"))
        self.column.addWidget(self.trouble)
        self.column.addLayout(row(None, button(self.tr("Cancel"), self.reject), add))
        add.setDefault(True)

    def _add(self) -> None:
        try:
            found = server_from(
                self.name.text(), self.place.text(), self.secrets.text(), self._taken
            )
        except FieldhandError as error:
            self.trouble.setText(str(error))
            return
        self.accept()
        self.added.emit(*found)
