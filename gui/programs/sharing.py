"""The lines that make another program start this project's MCP server."""

from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit, QVBoxLayout, QWidget

from ...core.mcp.snippet import snippet
from ..widgets import button, label, row


class Sharing(QWidget):
    def __init__(self, project: Path) -> None:
        super().__init__()
        self._project = project
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setAccessibleName(self.tr("Settings to paste"))
        self.writes = QCheckBox(self.tr("Let it ask for changes, which wait here for approval"))
        self.writes.toggled.connect(self._show)
        self._copied = label(kind="muted", wrap=False)
        told = self.tr(
            "Paste this into the MCP settings of another assistant. It can then read all of this"
            " project, and may send what it reads to its own maker."
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 12, 0, 0)
        for part in (label(told), self.text, self.writes):
            layout.addWidget(part)
        layout.addLayout(row(button(self.tr("Copy"), self._copy), self._copied, None))
        self._show()

    def _show(self) -> None:
        self.text.setPlainText(snippet(self._project, self.writes.isChecked()))
        self._copied.clear()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self._copied.setText(self.tr("Copied."))
