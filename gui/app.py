"""Starts Qt and opens the window."""

import gc
import logging
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ..resources import FOLDER
from .widgets import tell
from .window import MainWindow

_MS_TO_LOAD = 5000

log = logging.getLogger(__name__)


def translate(locale: QLocale, folder: Path = FOLDER / "translations") -> list[QTranslator]:
    """Installs `fieldhand_<locale>.qm` if there is one, with Qt's own words in that language."""
    ours, qts = (QTranslator(QCoreApplication.instance()) for _ in range(2))
    if not ours.load(locale, "fieldhand", "_", str(folder)):
        return []
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    found = [ours, qts] if qts.load(QLocale(ours.language()), "qtbase", "_", qt_folder) else [ours]
    for one in found:
        QCoreApplication.installTranslator(one)
    return found


def open_window(project: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Fieldhand")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(FOLDER / "icons" / "fieldhand.svg")))
    translate(QLocale())
    window = MainWindow(project)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        log.error("Unexpected fault in the window", exc_info=(kind, error, trace))
        told = QCoreApplication.translate(
            "MainWindow",
            "Fieldhand met a fault of its own. Your records are safe, and its log has the details.",
        )
        tell(window, told)

    sys.excepthook = report
    window.show_as_it_was_left()
    # What is loaded by now stays. Looking through it at each collection would stall the window.
    gc.freeze()
    QTimer.singleShot(_MS_TO_LOAD, gc.enable)  # If no map is drawn before then.
    return application.exec()
