"""The table of limits."""

from PySide6.QtWidgets import QWidget

from .asking import Asking
from .stage import Stage
from .worker import Worker


def edit_limits(window: QWidget, worker: Worker, asking: Asking, stage: Stage) -> None:
    pass
