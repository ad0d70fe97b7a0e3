"""Asks the one thing that a file does not say."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from ...core.importing.systems import find_systems, system_names
from ..widgets import button, label, row

# The command line's advice has no place in the window.
_FLAG_ADVICE = re.compile(r"\s[^.]*--\w.*")


class ImportQuestion(QDialog):
    answered = Signal(object)
    """The import options that settle it."""

    def __init__(self, parent: QWidget, path: Path, message: str, needs: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Importing {name}").format(name=path.name))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self._needs = needs
        self.choice, self.typed = QComboBox(), QLineEdit()
        form = QFormLayout()
        if needs == "date_order":
            self.choice.addItem(self.tr("Day first: 03/04 is 3 April"), "dmy")
            self.choice.addItem(self.tr("Month first: 03/04 is March 4"), "mdy")
            self.choice.setCurrentIndex(-1)
            form.addRow(self.tr("Dates"), self.choice)
        elif needs == "crs":
            self.typed.setPlaceholderText(self.tr("A name or number, such as UTM 49S or 32749"))
            self.typed.textChanged.connect(self._offer_systems)
            form.addRow(self.tr("Search"), self.typed)
            form.addRow(self.tr("Coordinate system"), self.choice)
        else:
            self.typed.setText(f"{path.stem} 2")
            form.addRow(self.tr("Name of the new layer"), self.typed)
        self.go = button(self.tr("Continue"), self._go, "primary")
        self.go.setDefault(True)
        self.go.setEnabled(needs == "layer")
        self.choice.currentIndexChanged.connect(lambda index: self.go.setEnabled(index >= 0))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 18)
        layout.setSpacing(12)
        layout.addWidget(label(_FLAG_ADVICE.sub("", message), "headline"))
        layout.addLayout(form)
        layout.addLayout(row(None, button(self.tr("Cancel"), self.reject), self.go))

    def _offer_systems(self, text: str) -> None:
        self.choice.clear()
        for code in find_systems(text):
            self.choice.addItem(system_names()[code], code)

    def _go(self) -> None:
        value: Any = self.typed.text() if self._needs == "layer" else self.choice.currentData()
        self.answered.emit({self._needs: value})
        self.accept()
