"""Work done off the GUI thread, of which only the latest request matters."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from shiboken6 import isValid

log = logging.getLogger(__name__)


class Background(QObject):
    """One thread. A job that has not yet started gives way to a newer one of the same name."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self._waiting: dict[object, tuple[Callable[[], Any], Callable[[Any], object]]] = {}
        self._changed = threading.Condition()
        self._is_closed = False
        self._done: deque[tuple[Callable[[Any], object], object]] = deque()
        # One result in each turn of the event loop, so that a burst of them holds up no click.
        self._turn = QTimer(self, interval=0)
        self._turn.timeout.connect(self._deliver)
        self._finished.connect(self._queue)
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    @classmethod
    def serving(cls, part: QObject, name: str) -> "Background | None":
        """The thread of this name that belongs to the window which `part` is in."""
        while parent := part.parent():
            part = parent
        return part.findChild(cls, name, Qt.FindChildOption.FindDirectChildrenOnly)

    def run(self, name: object, job: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """`then` gets the job's result, on the GUI thread."""
        with self._changed:
            self._waiting[name] = job, then
            self._changed.notify()

    def close(self, wait: float = 5) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join(wait)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                if self._is_closed:
                    return
                job, then = self._waiting.pop(next(iter(self._waiting)))
            try:
                result = job()
            except Exception:
                log.exception("A background job failed")
                continue
            if not self._is_closed:
                self._finished.emit(then, result)

    @Slot(object, object)
    def _queue(self, then: Callable[[Any], object], result: object) -> None:
        self._done.append((then, result))
        self._turn.start()

    def _deliver(self) -> None:
        then, result = self._done.popleft()
        if not self._done:
            self._turn.stop()
        receiver = getattr(then, "__self__", None)
        if not self._is_closed and (not isinstance(receiver, QObject) or isValid(receiver)):
            then(result)
