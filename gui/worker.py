"""The agent's thread. It owns the assistant, and speaks to the window only through signals."""

import gc
import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot

from ..core.errors import FieldhandError, StoppedError
from ..core.project.backups import Backup, restore
from ..core.project.project import Project
from ..core.tools.context import Cancel, Decision, Proposal

if TYPE_CHECKING:
    from ..core.assistant import Assistant

log = logging.getLogger(__name__)

_LULL_SECONDS = 1
_LARGE_BYTES = 10_000_000
_SECONDS_TO_CLOSE = 30
"""Enough to back up a large project."""

Job = Callable[["Assistant", Cancel], Any]
Then = Callable[[Any], object]
Waiting = tuple[Callable[[], Any], Cancel, Then]


@cache
def _assistant_class() -> "type[Assistant]":
    """Loaded late, since the map need not wait for it, but before any large project."""
    from ..core.assistant import Assistant

    gc.freeze()  # Looking through all this at each collection would stall the window.
    return Assistant


class Worker(QObject):
    happened = Signal(object)
    approval_wanted = Signal(object, object)
    """A Proposal, and the Future that takes the decision."""
    published = Signal(object)
    failed = Signal(str)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._project: Project | None = None
        self._assistant: Assistant | None = None
        self._jobs: queue.SimpleQueue[Waiting | None] = queue.SimpleQueue()
        self._unfinished: list[Cancel] = []
        self._running = Cancel()
        self._is_closed = False
        self._finished.connect(self._deliver)
        self._thread = threading.Thread(target=self._work, name="agent", daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    @property
    def is_stopping(self) -> bool:
        return self._running.is_set

    def open(
        self,
        path: Path,
        then: Then,
        make: Callable[[Path, date], object] | None = None,
        otherwise: Then | None = None,
    ) -> None:
        """Open a project, after `make` has made it. A failure keeps the old one open."""

        def job() -> Path:
            if make:
                make(path, date.today())
            if path.is_file() and path.stat().st_size > _LARGE_BYTES:
                _assistant_class()  # What is frozen is never freed.
            opened = Project(path)
            self._put_away()
            self._project = opened
            return path

        self._submit(job, then, otherwise)

    def restore(self, path: Path, backup: Backup, then: Then, otherwise: Then) -> None:
        """Closes the open project if it is that one. The caller opens one again."""

        def job() -> str:
            if self._project and self._project.path.resolve() == path.resolve():
                self._let_go()  # With no new backup, which could push the chosen one out.
            return restore(path, backup)

        self._submit(job, then, otherwise)

    def run(
        self, job: Job, then: Then = lambda result: None, otherwise: Then | None = None
    ) -> None:
        """`then` gets the job's result on the GUI thread, after any new snapshot is published.

        If it fails, the message goes to `otherwise`, or else out by `failed`.
        """
        self._submit(lambda: job(self._assisting(), self._running), then, otherwise)

    def with_project(
        self, job: Callable[[Project], Any], then: Then, otherwise: Then | None = None
    ) -> None:
        """As `run`, for work that need not wait for the assistant to load."""
        self._submit(lambda: job(self._opened()), then, otherwise)

    def _opened(self) -> Project:
        if self._project is None:
            raise FieldhandError(self.tr("Open a project first."))
        return self._project

    def _assisting(self) -> "Assistant":
        self._assistant = self._assistant or _assistant_class()(
            self._opened(),
            approver=self._approve,
            on_event=self.happened.emit,
            keeps_conversations=True,
        )
        return self._assistant

    def stop(self) -> None:
        for cancel in self._unfinished:
            cancel.set()

    def close(self) -> None:
        self._is_closed = True
        self.stop()
        self._jobs.put(None)
        self._thread.join(_SECONDS_TO_CLOSE)

    def _submit(self, job: Callable[[], Any], then: Then, otherwise: Then | None = None) -> None:
        def end(result: object) -> None:
            if isinstance(result, FieldhandError):
                (otherwise or self.failed.emit)(str(result))
            else:
                then(result)

        self._unfinished.append(Cancel())
        self._jobs.put((job, self._unfinished[-1], end))

    def _approve(self, proposal: Proposal) -> Decision:
        decision: Future[Decision] = Future()
        self.approval_wanted.emit(proposal, decision)
        try:
            return self._running.wait_for(decision)
        except StoppedError:
            return "aborted"

    def _next_job(self) -> Waiting | None:
        """In a lull, once the map has had its turn, gets ready for the next question."""
        with suppress(queue.Empty):
            return self._jobs.get(timeout=_LULL_SECONDS)
        if self._project:
            with suppress(Exception):  # The next question meets any fault, and reports it.
                self._assisting().warm_up()
        return self._jobs.get()

    def _work(self) -> None:
        while (item := self._next_job()) and not self._is_closed:
            job, self._running, then = item
            try:
                result = job()
            except FieldhandError as error:
                result = error
            except Exception:
                log.exception("A job failed")
                result = FieldhandError(
                    self.tr("Fieldhand met a fault of its own. Its log has the details.")
                )
            if not self._is_closed:
                self._finished.emit(then, result)
        self._put_away()

    def _put_away(self) -> None:
        if self._project and (trouble := self._project.back_up_if_due(is_closing=True)):
            log.warning(trouble)
        self._let_go()

    def _let_go(self) -> None:
        owner, self._assistant, self._project = self._assistant or self._project, None, None
        if owner:
            owner.close()

    @Slot(object, object)
    def _deliver(self, then: Then, result: object) -> None:
        if self._is_closed:
            return
        self._unfinished.pop(0)
        if project := self._project:
            self.published.emit(project.snapshot)
        then(result)
