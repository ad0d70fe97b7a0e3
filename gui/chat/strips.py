"""Strips above the conversation, each shown while something needs the person's attention."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from ...core.project import waiting
from ...core.project.snapshot import Snapshot
from ...core.project.waiting import Waiting
from ...core.rounds.writer import alert
from ...core.tools.calls import Step
from ..asking import Asking
from ..background import Background
from ..widgets import button, label, row
from ..worker import Worker


class _Strip(QFrame):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.setObjectName("alert")
        self.words = label("", kind)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(14, 10, 10, 4)
        self._layout.setSpacing(0)
        self._layout.addWidget(self.words)
        self.hide()

    def _offer(self, *links: QWidget) -> None:
        self._layout.addLayout(row(None, *links))

    def _say(self, text: str) -> None:
        self.words.setText(text)
        self.setAccessibleName(text)


class BreachStrip(_Strip):
    """While any reading is outside its limits."""

    def __init__(self, finding: Background, make_round: Callable[[], object]) -> None:
        super().__init__("error")
        self._finding, self._dismissed = finding, ""
        self._offer(
            button(self.tr("See what to do"), make_round, "link"),
            button(self.tr("Hide"), self.dismiss, "link"),
        )

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._finding.run("breaches", lambda: alert(snapshot, date.today()), self._show)

    def forget(self) -> None:
        """For when another project opens."""
        self._dismissed = ""

    def _show(self, text: str) -> None:
        self._say(text)
        self.setVisible(text not in ("", self._dismissed))

    def dismiss(self) -> None:
        """Until the breaches change."""
        self._dismissed = self.words.text()
        self.hide()


class WaitingStrip(_Strip):
    """While other programs' changes wait for approval."""

    def __init__(self, worker: Worker, asking: Asking) -> None:
        super().__init__("warning")
        self._worker, self._asking, self._requests = worker, asking, list[Waiting]()
        look = button(self.tr("Look at it"), self._review, "link")
        self._deny = button(self.tr("Deny all"), self._deny_all, "link")
        self._offer(look, self._deny)

    def load(self) -> None:
        # A project that is locked just now is looked at again when its file changes.
        self._worker.with_project(waiting.listed, self._show, lambda _: None)

    def _show(self, requests: list[Waiting]) -> None:
        self._requests = requests
        self.setVisible(bool(requests))
        self._deny.setVisible(len(requests) > 1)
        if requests:
            first, more = requests[0], len(requests) - 1
            text = self.tr("Waiting for your approval, from {program}: {change}.").format(
                program=first.proposer[:60], change=first.summary[:160]
            )
            after = self.tr("{count} more after it.").format(count=more)
            self._say(f"{text} {after}" if more else text)

    def _review(self) -> None:
        def show(step: Step) -> None:
            self._asking.show_step(step)
            self.load()

        if self._requests:
            request, self._requests = self._requests[0], []
            self._asking.begin_turn(self.tr("From {program}").format(program=request.proposer[:60]))
            self._worker.run(
                lambda assistant, cancel: assistant.review(request, cancel=cancel),
                show,
                self._asking.show_failure,
            )

    def _deny_all(self) -> None:
        seen = self._requests
        self._worker.with_project(lambda one: waiting.remove(one, *seen), lambda _: self.load())
