"""Works the real window, started as the command starts it.

in_window.py launch | import PROJECT ESTATE | work PROJECT
"""

import json
import os
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QPushButton
from work import CRS, EDITED_DBH, HEIGHT, TREES_QUESTION, WIDTH

from fieldhand.gui.launch import main

_TICK_MS = 4
_PATIENCE_SECONDS = 240
_FRAMES = 21


class Session:
    def __init__(self, window: Any) -> None:
        self.window, self.view = window, window.stage.map.view
        self.stalls: dict[str, float] = {}
        self.seconds: dict[str, float] = {}
        self._doing, self._last_tick = "", time.perf_counter()
        self._timer = QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        if self._doing:
            self.stalls[self._doing] = max(self.stalls.get(self._doing, 0), now - self._last_tick)
        self._last_tick = now

    @contextmanager
    def watching(self, doing: str) -> Iterator[None]:
        """Notes the timer's longest gap, until all that the work set going has ended."""
        self._doing, self._last_tick = doing, time.perf_counter()
        began = self._last_tick
        yield
        self.seconds[doing] = time.perf_counter() - began
        self.settle()
        self._tick()
        self._doing = ""

    def until(self, condition: Callable[[], object]) -> None:
        loop, deadline = QEventLoop(), time.monotonic() + _PATIENCE_SECONDS

        def look() -> None:
            if condition() or time.monotonic() > deadline:
                loop.quit()

        signals = self._timer.timeout, self.view.drawn
        for signal in signals:
            signal.connect(look)
        loop.exec()
        for signal in signals:
            signal.disconnect(look)
        if time.monotonic() > deadline:
            raise TimeoutError(f"The window never finished {self._doing or 'opening'}.")

    def settle(self) -> None:
        window = self.window
        self.until(lambda: not window.worker.is_busy and not window.records.table.is_busy)
        for thread in (window.finding, window.finding, window.drawing):
            done: list[None] = []
            thread.run(object(), lambda: None, done.append)
            self.until(done.__len__)

    def button(self, text: str) -> QPushButton | None:
        dialogs = (one for one in QApplication.topLevelWidgets() if isinstance(one, QDialog))
        buttons = (one for dialog in dialogs for one in dialog.findChildren(QPushButton))
        return next((one for one in buttons if one.isVisible() and one.text() == text), None)

    def press(self, text: str) -> None:
        """Once its dialog has been painted. Then waits for the work that it approves."""
        self.until(lambda: self.button(text) or not self.window.worker.is_busy)
        self.until(lambda: True)
        if not (button := self.button(text)):
            raise RuntimeError(f"The window offered no {text} button.")
        button.click()
        self.until(lambda: not self.window.worker.is_busy)

    def ask(self, question: str) -> Any:
        from fieldhand.core.suggesting.suggestion import Suggestion

        self.window.asking.ask(Suggestion(question))
        self.until(lambda: not self.window.worker.is_busy)
        return self.window.chat.cards[-1].answer

    def frame_seconds(self, share: float) -> float:
        """From moving the view to a painted frame. No two frames have one place or scale."""
        snapshot, view = self.view.scene.snapshot, self.view
        west, south, east, north = snapshot.on_plane(snapshot.table("plots")).bounds(None)
        times = []
        for turn in range(_FRAMES):
            step = (north - south) * share / HEIGHT * (1 + turn / 500)
            x, y = (west + east) / 2 + 3 * turn * step, (south + north) / 2
            began = time.perf_counter()
            view.viewport = replace(view.viewport, x=x, y=y, metres_per_pixel=step)
            view.show_scene()
            self.until(lambda: view.frame.viewport == view.viewport)
            view.repaint()
            times.append(time.perf_counter() - began)
        if (view.frame.viewport.width, view.frame.viewport.height) != (WIDTH, HEIGHT):
            raise RuntimeError("The frame is not of the size asked for.")
        if "Teak" not in repr(view.frame.legend):
            raise RuntimeError("The frame is not coloured by species.")
        return statistics.median(times)


def _means(answer: Any) -> dict[str, float]:
    return {row[0]: row[1] for row in answer.report()["table"]["rows"]}


def launch(session: Session) -> dict[str, object]:
    window, view = session.window, session.view
    session.until(
        lambda: not window.worker.is_busy and view.frame and view.frame.scene.snapshot.tables
    )
    window.repaint()
    return {"ready": time.time()}


def import_(session: Session, project: Path, estate: Path) -> dict[str, object]:
    from fieldhand.gui.importing.dialog import ImportDialog

    session.settle()
    session.window.projects.create(project)
    session.settle()
    for name in ("plots.gpkg", "trees.csv"):
        with session.watching("importing"):
            session.window.imports.add_files([estate / name])
            session.until(lambda: session.button("Import") or not session.window.worker.is_busy)
            if not session.button("Import"):  # It asks for the coordinate system.
                session.window.findChildren(ImportDialog)[-1].changed.emit({"crs": CRS})
            session.press("Import")
    with session.watching("first asking"):
        answer = session.ask(TREES_QUESTION)
    return {"answer": _means(answer)}


def work(session: Session, project: Path) -> dict[str, object]:
    window, table = session.window, session.window.records.table
    session.view.setFixedSize(WIDTH, HEIGHT)
    window.resize(WIDTH + 480, HEIGHT + 320)
    session.settle()
    with session.watching("reopening"):
        window.projects.open(project)
        session.until(lambda: not window.worker.is_busy)
        answer = session.ask(TREES_QUESTION)
    with session.watching("asking"):
        session.ask(TREES_QUESTION)
    with session.watching("warming up"):  # As it does by itself, once, in the first lull.
        window.worker.run(lambda assistant, _: assistant.warm_up())
    window.stage.clear_answer()
    session.settle()
    with session.watching("drawing"):
        frames = {"whole": session.frame_seconds(1), "hundredth": session.frame_seconds(0.1)}
    with session.watching("showing the records"):
        window.tabs.setCurrentWidget(window.records)
        window.records.choose("trees")
    with session.watching("editing"):
        fid = int(window.stage.snapshot.table("trees").fids[0])
        window.desk.set_cell("trees", fid, "dbh_cm", str(EDITED_DBH))
        session.press("Approve")
        session.ask(TREES_QUESTION)
    with session.watching("sorting"):
        for column in range(3):
            table.sortByColumn(column, Qt.SortOrder.DescendingOrder)
            session.until(lambda: not table.is_busy)
    with session.watching("scrolling"):
        bar = table.verticalScrollBar()
        for tenth in range(11):
            bar.setValue(bar.maximum() * tenth // 10)
            session.until(lambda: True)
    return frames | {"answer": _means(answer)}


def _drive(trial: str, *paths: str) -> int:
    windows = (one for one in QApplication.topLevelWidgets() if isinstance(one, QMainWindow))
    session = Session(next(windows))

    def give_up(*fault: Any) -> None:
        traceback.print_exception(*fault)
        os._exit(1)

    sys.excepthook = give_up  # The window's own would wait for someone to press OK.
    found = {"launch": launch, "import": import_, "work": work}[trial](session, *map(Path, paths))
    session.window.close()
    print(json.dumps(found | {"stalls": session.stalls, "times": session.seconds}), flush=True)
    return 0


if __name__ == "__main__":
    arguments, sys.argv = sys.argv[1:], ["fieldhand"]
    QApplication.exec = staticmethod(lambda: _drive(*arguments))
    main()
