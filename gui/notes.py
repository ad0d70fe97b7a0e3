"""The pane of notes."""

from PySide6.QtWidgets import QWidget

from ..core.project.snapshot import Snapshot
from .asking import Asking
from .stage import Stage


class NotesPanel(QWidget):
    def __init__(self, asking: Asking, stage: Stage) -> None:
        super().__init__()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        pass

    def add_for(self, layer: str, fid: int) -> None:
        pass
