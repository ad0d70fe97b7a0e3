"""For dialogs whose slow work must not hold up the window's own threads."""

from PySide6.QtWidgets import QWidget

from ...core.tools.context import Cancel
from ..background import Background
from ..widgets import Dialog


class WorkingDialog(Dialog):
    """It has a thread of its own, whose work is cancelled when it closes."""

    def __init__(self, parent: QWidget, thread_name: str) -> None:
        super().__init__(parent)
        self._work, self._cancel = Background(self, thread_name), Cancel()
        self.finished.connect(self._end_work)

    def _end_work(self) -> None:
        self._cancel.set()
        self._work.close(wait=0)
