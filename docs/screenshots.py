"""Follows the guide in the real window, and saves its pictures.

python docs/screenshots.py [FOLDER]
"""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from time import monotonic
from typing import TypeVar

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.entering.forms import RoundGrid
from fieldhand.gui.importing.dialog import ImportDialog
from fieldhand.gui.window import MainWindow

DOCS = Path(__file__).parent
ROUND = ("7.1", "2.9", "27", "0.3", "6.2", "5", "27", "0.2", "7.3", "3.4", "27", "0.4")
PATIENCE_SECONDS = 60

Found = TypeVar("Found")
Part = TypeVar("Part", bound=QWidget)


def until(find: Callable[[], Found | None]) -> Found:
    deadline = monotonic() + PATIENCE_SECONDS
    while monotonic() < deadline:
        loop = QEventLoop()
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if found := find():
            return found
    raise TimeoutError("The window no longer does what the guide says.")


class Tour:
    def __init__(self, window: MainWindow, folder: Path) -> None:
        self.window, self._folder = window, folder

    def shown(self, kind: type[Part], text: str | None = None) -> Part:
        def matches() -> list[Part]:
            parts = (one for one in self.window.findChildren(kind) if one.isVisible())
            return [one for one in parts if text in (None, one.accessibleName())]

        return until(matches)[-1]

    def click(self, text: str) -> None:
        self.shown(QPushButton, text).click()

    def type(self, question: str) -> None:
        self.window.chat.box.setText(question)
        self.click("Ask")

    def expect(self, words: str) -> None:
        until(lambda: not self.window.worker.is_busy)
        if words not in (said := self.window.chat.cards[-1].headline.text()):
            sys.exit(f"The guide expects “{words}”, and the window says “{said}”.")

    def paste(self, rows: str, *choices: str) -> None:
        QApplication.clipboard().setText(dedent(rows))
        self.window.imports.paste_rows()
        for choice in choices:
            self.click(choice)
        self.shown(QPushButton, "Import")

    def save(self, name: str, part: QWidget) -> None:
        # What one thread finds is drawn by the other, and may change the layout again.
        for thread in (self.window.finding, self.window.drawing) * 3:
            done: list[None] = []
            thread.run(object(), lambda: None, done.append)
            until(done.copy)
        part.grab().save(str(self._folder / f"{name}.png"))


def at_the_ponds(tour: Tour, logger_rows: str) -> None:
    window = tour.window
    window.desk.round("readings")
    grid = tour.shown(RoundGrid)
    for line, figure in zip(grid.lines.values(), ROUND[:9], strict=False):
        line.setText(figure)
    grid.lines["C", "do_mg_l"].setFocus()
    tour.save("round", grid)
    for line, figure in zip(grid.lines.values(), ROUND, strict=True):
        line.setText(figure)
    tour.click("Save…")
    tour.click("Approve")
    tour.expect("3 readings")
    until(lambda: "A, B and C" in window.breaches.words.text())
    tour.click("See what to do")
    tour.expect("Ponds A, B and C need action")
    tour.save("action", window)
    tour.type("oxygen in pond C over the last 7 days")
    tour.expect("Oxygen")
    tour.paste(logger_rows, "Add its rows to readings")
    tour.click("Import")
    tour.expect("Done")
    window.asking.call("Undo", "undo", {})
    tour.click("Approve")
    tour.expect("Undone: add 2 rows")


def in_the_plots(tour: Tour, tree_rows: str) -> None:
    tour.paste(tree_rows, "WGS 84 / UTM zone 49S, beside the other layers", "Add its rows to trees")
    dialog = tour.shown(ImportDialog)
    dialog.resize(900, 480)
    tour.save("import", dialog)
    tour.click("Import")
    tour.expect("Done")
    tour.type("any data faults?")
    tour.expect("T062")
    tour.type("set the height of T062 to 18.5")
    tour.save("approval", tour.shown(ApprovalDialog))
    tour.click("Approve")
    tour.expect("Done")
    tour.type("trees over 50 cm")
    tour.expect("over 50 cm")
    tour.window.asking.new_conversation()
    until(lambda: not tour.window.chat.cards)
    tour.type("basal area per hectare by plot")
    tour.expect("m²/ha")
    tour.save("window", tour.window)


def main(folder: Path) -> None:
    guide = (DOCS / "guide.md").read_text("utf-8")
    logger_rows, tree_rows = re.findall(r"```\n(.+?) *```", guide, re.DOTALL)
    # No display is needed, and nobody's own settings or projects can get into a picture.
    with TemporaryDirectory() as home:
        screens = Path(home, "screens.json")
        screens.write_text(json.dumps({"screens": [{"width": 1366, "height": 768}]}))
        os.environ["FIELDHAND_HOME"] = home
        application = QApplication(["", "-platform", f"offscreen:configfile={screens}"])
        application.setStyle("Fusion")
        tour = Tour(MainWindow(), folder)
        try:
            tour.window.show()
            tour.shown(QPushButton, "See what to do")
            at_the_ponds(tour, logger_rows)
            in_the_plots(tour, tree_rows)
        finally:
            tour.window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "pictures")
