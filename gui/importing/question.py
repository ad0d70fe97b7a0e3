"""Asks the one thing that a file does not say."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QScrollArea, QVBoxLayout, QWidget

from ...core.tools.calls import Step
from ..widgets import button, label, row
from .system_search import SystemSearch


class Question(QScrollArea):
    answered = Signal(object)
    """The import options that settle it."""

    def __init__(self, step: Step, name: str) -> None:
        super().__init__(widgetResizable=True)
        body, needs = QWidget(), step.data.get("needs")
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        asked = step.data.get("question", step.message)
        if needs == "crs":
            asked = " ".join([asked, self.tr("Which coordinate system are they in?")])
        layout.addWidget(label(asked, "headline" if needs else "error"))
        for words, options in step.data.get("choices", ()):
            layout.addWidget(button(words, lambda one=options: self.answered.emit(one), "question"))
        go = button(self.tr("Continue"), lambda: self._go(needs), "primary")
        self.system, self.name = SystemSearch(), QLineEdit(f"{Path(name).stem} 2")
        if needs == "crs":
            told = self.tr(
                "The GPS receiver's settings, or whoever made the file, can tell you."
                " You will see the result on a map before anything is saved."
            )
            layout.addWidget(label(told, "muted"))
            layout.addLayout(row(self.system, go))
            go.setEnabled(False)
            self.system.found.currentIndexChanged.connect(lambda place: go.setEnabled(place >= 0))
        elif needs == "layer":
            self.name.setAccessibleName(self.tr("Name of the new layer"))
            layout.addLayout(row(label(self.name.accessibleName(), wrap=False), self.name, go))
        layout.addStretch()
        self.setWidget(body)

    def _go(self, needs: str | None) -> None:
        self.answered.emit(
            {"crs": self.system.found.currentData()}
            if needs == "crs"
            else {"layer": self.name.text(), "append": False}
        )
