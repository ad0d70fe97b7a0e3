"""Asks before any map tiles are fetched, and says who will learn what."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from ...core.drawing.backdrops import providers
from ...core.errors import FieldhandError
from ...core.settings import BackdropChoice
from ..widgets import Dialog, button, label, row


class OnlineDialog(Dialog):
    agreed = Signal(object)

    def __init__(self, parent: QWidget, current: BackdropChoice) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Online map"))
        self.resize(600, 240)
        self.address = QLineEdit(current.address or providers.OPENSTREETMAP)
        self.credit = QLineEdit(current.attribution)
        self.credit.setMaxLength(200)
        self.statement = label()
        self._agree = button(self.tr("Fetch tiles"), self._send, "primary")
        fields = QFormLayout()
        fields.addRow(self.tr("Tile address"), self.address)
        fields.addRow(self.tr("Credit on the map"), self.credit)
        self.column.addLayout(fields)
        self.column.addWidget(self.statement)
        terms = self.tr("Use a provider whose terms allow it, with the credit that it asks for.")
        self.column.addWidget(label(terms, "muted"))
        self.column.addStretch()
        self.column.addLayout(row(None, button(self.tr("Cancel"), self.reject), self._agree))
        self.address.textChanged.connect(self._explain)
        self._explain()

    def _explain(self) -> None:
        address = self.address.text().strip()
        try:
            self.statement.setText(providers.disclosure(address))
            self.credit.setPlaceholderText(providers.credit_for(address))
            self._agree.setEnabled(True)
        except FieldhandError as error:
            self.statement.setText(str(error))
            self._agree.setEnabled(False)

    def _send(self) -> None:
        self.agreed.emit(
            BackdropChoice(address=self.address.text().strip(), attribution=self.credit.text())
        )
        self.accept()
