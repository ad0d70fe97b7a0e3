"""A strip above the conversation, while any reading is outside its limits."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout

from ..core.project.snapshot import Snapshot
from ..core.rounds.writer import alert
from .background import Background
from .widgets import button, label, row


class BreachStrip(QFrame):
    def __init__(self, finding: Background, make_round: Callable[[], object]) -> None:
        super().__init__()
        self._finding, self._dismissed = finding, ""
        self.setObjectName("card")
        self.words = label("", "error")
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 9, 8, 4)
        layout.setSpacing(0)
        layout.addWidget(self.words)
        more = button(self.tr("See what to do"), make_round, "link")
        layout.addLayout(row(None, more, button(self.tr("Hide"), self.dismiss, "link")))
        self.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._finding.run("breaches", lambda: alert(snapshot, date.today()), self._show)

    def forget(self) -> None:
        """For when another project opens."""
        self._dismissed = ""

    def _show(self, text: str) -> None:
        self.words.setText(text)
        self.setAccessibleName(text)
        self.setVisible(text not in ("", self._dismissed))

    def dismiss(self) -> None:
        """Until the breaches change."""
        self._dismissed = self.words.text()
        self.hide()
