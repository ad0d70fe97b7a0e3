"""The project's documents."""

from PySide6.QtWidgets import QWidget

from .asking import Asking
from .stage import Stage
from .worker import Worker


def show_documents(window: QWidget, worker: Worker, asking: Asking, stage: Stage) -> None:
    pass
