"""For `fieldhand doctor`: starts Qt as the window would, and shows nothing."""

import os
import sys

from PySide6.QtCore import QLibrary, QLibraryInfo, qVersion
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from ..resources import FOLDER


def try_qt() -> None:
    """Exits with a message if it fails."""
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if not has_screen and "QT_QPA_PLATFORM" not in os.environ:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
        if not (for_x11 := QLibrary(f"{plugins}/platforms/libqxcb.so")).load():
            sys.exit(for_x11.errorString())
    application = QApplication(sys.argv[:1])
    if not QFontDatabase.families():
        sys.exit("There are no fonts.")
    if QIcon(str(FOLDER / "icons" / "fieldhand.svg")).pixmap(16).isNull():
        sys.exit("It cannot draw SVG icons.")
    print(f"Version {qVersion()} started on {application.platformName()}.")
