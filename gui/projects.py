"""New, Open, Recent, and the sample."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from ..core.project.project import Project
from ..core.settings import Settings, home
from .widgets import literal, tell
from .worker import Worker


def _make_sample(path: Path, today: date) -> None:
    from ..core.sample import make_sample  # It loads GDAL, which only a first run needs.

    make_sample(path, today)


class Projects(QObject):
    opened = Signal(object)

    def __init__(self, window: QWidget, worker: Worker, settings: Settings) -> None:
        super().__init__(window)
        self._window, self._worker, self._settings = window, worker, settings

    def open_first(self, path: Path | None) -> None:
        last = [Path(one) for one in self._settings.recent[:1] if Path(one).is_file()]
        if path or last:
            self._worker.open(path or last[0], self._opened, otherwise=self._fall_back)
        else:
            self.open_sample()

    def _fall_back(self, message: str) -> None:
        tell(self._window, message)
        self.open_sample()

    def open(self, path: Path) -> None:
        self._worker.stop()
        self._worker.open(path, self._opened)

    def open_sample(self) -> None:
        path = home() / "Sample farm.gpkg"
        self._worker.stop()
        self._worker.open(path, self._opened, None if path.exists() else _make_sample)

    def create(self, path: Path) -> None:
        path = path if path.suffix.lower() == ".gpkg" else path.with_name(f"{path.name}.gpkg")
        self._worker.stop()
        self._worker.open(path, self._opened, lambda path, _: Project.create(path).close())

    def _opened(self, path: Path) -> None:
        self._settings.note_opened(path)
        self.opened.emit(path)

    def choose_new(self) -> None:
        # Making a project never replaces a file, so the dialog must not offer to.
        no_replacing = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(
            self._window,
            self.tr("New project"),
            str(Path.home()),
            self._kind(),
            options=no_replacing,
        )
        if name:
            self.create(Path(name))

    def choose_existing(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, self.tr("Open a project"), str(Path.home()), self._kind()
        )
        if name:
            self.open(Path(name))

    def _kind(self) -> str:
        return self.tr("Fieldhand projects (*.gpkg)")

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in map(Path, self._settings.recent):
            menu.addAction(
                literal(f"{path.stem}  ({path.parent})"), lambda one=path: self.open(one)
            )
