"""Finds a coordinate system by words of its name, or by its number."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from ...core.importing.systems import find_systems, system_names
from ..widgets import row


class SystemSearch(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.typed, self.found = QLineEdit(), QComboBox()
        self.typed.setPlaceholderText(self.tr("Search, as in UTM 49S or 32749"))
        self.typed.setAccessibleName(self.tr("Search for a coordinate system"))
        self.found.setAccessibleName(self.tr("Coordinate system"))
        self.found.setMinimumWidth(280)
        self.typed.textChanged.connect(self._offer)
        self.setLayout(row(self.typed, self.found))

    def _offer(self, text: str) -> None:
        self.found.clear()
        for code in find_systems(text):
            self.found.addItem(system_names()[code], code)
