"""Starts Qt and opens the window."""

import gc
import logging
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ..resources import FOLDER
from .widgets import tell
from .window import MainWindow

_MS_TO_LOAD = 5000

log = logging.getLogger(__name__)


def open_window(project: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Fieldhand")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(FOLDER / "icons" / "fieldhand.svg")))
    window = MainWindow(project)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        log.error("Unexpected fault in the window", exc_info=(kind, error, trace))
        tell(
            window,
            window.tr(
                "Fieldhand met a fault of its own. Your records are safe, and its log has the"
                " details."
            ),
        )

    sys.excepthook = report
    window.show()
    # What is loaded by now stays. Looking through it at each collection would stall the window.
    gc.freeze()
    QTimer.singleShot(_MS_TO_LOAD, gc.enable)  # If no map is drawn before then.
    return application.exec()
