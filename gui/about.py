"""The version, and the licences of other people's work."""

import platform
from importlib.metadata import version

from PySide6.QtWidgets import (
    QHeaderView,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ..core.installed import Library, libraries
from .background import Background
from .widgets import Dialog, button, label, row


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget, finding: Background) -> None:
        super().__init__(parent)
        self._finding, self._libraries = finding, list[Library]()
        self.setWindowTitle(self.tr("About Fieldhand"))
        self.resize(760, 600)
        self.rows = QTreeWidget()
        self.rows.setRootIsDecorated(False)
        self.rows.setHeaderLabels([self.tr("Library"), self.tr("Version"), self.tr("Licence")])
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows.setAccessibleName(self.tr("Libraries"))
        self.rows.currentItemChanged.connect(self._read_notices)
        self.notices = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notices.setAccessibleName(self.tr("Its licence"))
        told = self.tr(
            "It runs on Python {python} (Python Software Foundation License), with OpenSSL"
            " (Apache 2.0), SQLite (public domain), libffi (MIT), bzip2 (BSD) and the libraries"
            " below. Qt and GEOS are used under the GNU LGPL: they are separate files, which you"
            " may replace. A packed llama-server is llama.cpp (MIT)."
        )
        self.column.addWidget(label(f"Fieldhand {version('fieldhand')}", "title"))
        self.column.addWidget(label(told.format(python=platform.python_version()), "muted"))
        self.column.addWidget(self.rows, 3)
        self.column.addWidget(self.notices, 2)
        self.column.addLayout(row(None, button(self.tr("Close"), self.accept)))
        finding.run("libraries", _listed, self._show)

    def _show(self, found: list[tuple[Library, list[str]]]) -> None:
        self._libraries = [library for library, _ in found]
        items = [QTreeWidgetItem(cells) for _, cells in found]
        self.rows.addTopLevelItems(items)
        self.rows.setCurrentItem(items[0])

    def _read_notices(self, item: QTreeWidgetItem) -> None:
        library = self._libraries[self.rows.indexOfTopLevelItem(item)]
        self._finding.run("notices", lambda: library.notices, self._show_notices)

    def _show_notices(self, text: str) -> None:
        self.notices.setPlainText(text)


def _listed() -> list[tuple[Library, list[str]]]:
    return [(one, [one.name, one.distribution.version, one.licence]) for one in libraries()]
