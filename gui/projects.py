"""New, Open, Recent, Restore and the sample."""

import logging
from functools import partial
from itertools import count, takewhile
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from ..core.project import backups
from ..core.project.project import Project
from ..core.sample import make_sample
from ..core.settings import Settings, home
from .widgets import literal, tell
from .worker import Worker

_MS_BETWEEN_LOOKS = 1000

log = logging.getLogger(__name__)


def _sample_path(number: int) -> Path:
    return home() / ("Sample farm.gpkg" if number == 1 else f"Sample farm {number}.gpkg")


def _samples() -> list[Path]:
    """The copies that there are, oldest first."""
    return list(takewhile(Path.exists, map(_sample_path, count(1))))


class Projects(QObject):
    opened = Signal(object)

    def __init__(self, window: QWidget, worker: Worker, settings: Settings) -> None:
        super().__init__(window)
        self._window, self._worker, self._settings = window, worker, settings
        self._path: Path | None = None
        self._will_look = False
        self._look_again = QTimer(self, singleShot=True, interval=_MS_BETWEEN_LOOKS)
        self._look_again.timeout.connect(self.look_for_edits)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self.look_for_edits)

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def is_sample(self) -> bool:
        return self._path is not None and self._path.resolve() in map(Path.resolve, _samples())

    def open_first(self, path: Path | None) -> None:
        last = [Path(one) for one in self._settings.recent[:1] if Path(one).is_file()]
        if path or last:
            first = path or last[0]
            self._worker.open(first, self._opened, otherwise=partial(self._fall_back, first))
        else:
            self.open_sample()

    def _fall_back(self, path: Path, message: str) -> None:
        if path not in _samples()[-1:]:
            self.open_sample()
        self._could_not_open(path, message)

    def _could_not_open(self, path: Path, message: str) -> None:
        if backups.listed(path):
            self._offer_backups(path, message)
        else:
            tell(self._window, message)

    def choose_backup(self) -> None:
        if self._path:
            self._offer_backups(self._path)

    def _offer_backups(self, path: Path, trouble: str = "") -> None:
        from .dialogs.restore import RestoreDialog

        def restored(message: str) -> None:
            self.open(path)
            tell(self._window, message)

        def refused(message: str) -> None:
            if self._path:
                self.open(self._path)
            tell(self._window, message)

        dialog = RestoreDialog(self._window, path, trouble)
        dialog.chosen.connect(lambda backup: self._worker.restore(path, backup, restored, refused))
        dialog.open()

    def look_for_edits(self) -> None:
        """Another program's."""

        def look(project: Project) -> str:
            self._will_look = False
            project.refresh()
            return project.doubt

        def again_if(doubt: str) -> None:
            # The file changes before its writer lets go of it.
            if doubt:
                self._look_again.start()

        if self._path and not self._watcher.files() and self._path.exists():
            self._watcher.addPath(str(self._path))  # It was replaced.
        if self._path and not self._will_look:
            self._will_look = True
            self._worker.with_project(look, again_if, log.warning)

    def open(self, path: Path) -> None:
        self._worker.stop()
        self._worker.open(path, self._opened, otherwise=partial(self._could_not_open, path))

    def open_sample(self) -> None:
        if samples := _samples():
            self.open(samples[-1])
        else:
            self.start_fresh_sample()

    def start_fresh_sample(self) -> None:
        """One that ends today. The earlier copy is kept, with whatever was entered in it."""
        path = _sample_path(len(_samples()) + 1)
        self._worker.stop()
        self._worker.open(path, self._opened, make_sample, partial(self._could_not_open, path))

    def create(self, path: Path) -> None:
        path = path if path.suffix.lower() == ".gpkg" else path.with_name(f"{path.name}.gpkg")
        self._worker.stop()
        self._worker.open(path, self._opened, lambda path, _: Project.create(path).close())

    def _opened(self, path: Path) -> None:
        self._path, self._will_look = path, False
        for watched in self._watcher.files():
            self._watcher.removePath(watched)
        self._watcher.addPath(str(path))
        self._settings.note_opened(path)
        self.opened.emit(path)

    def choose_new(self) -> None:
        # Making a project never replaces a file, so the dialog must not offer to.
        no_replacing = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(
            self._window,
            self.tr("New project"),
            str(Path.home() / self.tr("My records")),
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
