"""A strip above the conversation, while other programs' changes wait for approval."""

from PySide6.QtWidgets import QFrame, QVBoxLayout

from ..core.project import waiting
from ..core.project.waiting import Waiting
from ..core.tools.calls import Step
from .asking import Asking
from .widgets import button, label, row
from .worker import Worker


class WaitingStrip(QFrame):
    def __init__(self, worker: Worker, asking: Asking) -> None:
        super().__init__()
        self._worker, self._asking, self._requests = worker, asking, list[Waiting]()
        self.setObjectName("card")
        self.words = label("", "warning")
        self._deny = button(self.tr("Deny all"), self._deny_all, "link")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 9, 8, 4)
        layout.setSpacing(0)
        layout.addWidget(self.words)
        layout.addLayout(row(None, button(self.tr("Look at it"), self._review, "link"), self._deny))
        self.hide()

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
            text += f" {self.tr('{count} more after it.').format(count=more)}" if more else ""
            self.words.setText(text)
            self.setAccessibleName(text)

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
