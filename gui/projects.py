"""New, Open, Recent, the sample, and importing files."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from ..core.importing.options import SUFFIXES
from ..core.project.project import Project
from ..core.settings import Settings, home
from ..core.tools.calls import Step
from .dialogs.import_question import ImportQuestion
from .widgets import literal, tell
from .worker import Worker

_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")


def _make_sample(path: Path, today: date) -> None:
    from ..core.sample import make_sample  # It loads GDAL, which only a first run needs.

    make_sample(path, today)


class Projects(QObject):
    opened = Signal(object)
    import_began = Signal(str)
    import_ended = Signal(object)
    import_failed = Signal(str)

    def __init__(self, window: QWidget, worker: Worker, settings: Settings) -> None:
        super().__init__(window)
        self._window, self._worker, self._settings = window, worker, settings
        self._to_import: list[Path] = []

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

    def choose_files(self) -> None:
        patterns = " ".join(
            f"*{suffix}" for suffix in SUFFIXES
        )
        kinds = self.tr("Records and documents ({patterns});;All files (*)").format(
            patterns=patterns
        )
        names, _ = QFileDialog.getOpenFileNames(
            self._window, self.tr("Import"), str(Path.home()), kinds
        )
        self.import_files([Path(name) for name in names])

    def import_files(self, paths: Sequence[Path]) -> None:
        """One at a time, each with its own approval."""
        shapefiles = {path.with_suffix("") for path in paths if path.suffix.lower() == ".shp"}
        is_idle = not self._to_import
        self._to_import += [
            p
            for p in paths
            if not (p.suffix.lower() in _SHAPEFILE_PARTS and p.with_suffix("") in shapefiles)
        ]
        if is_idle and self._to_import:
            self._import({})

    def _import(self, options: dict[str, Any]) -> None:
        path = self._to_import[0]
        self.import_began.emit(self.tr("Import {name}").format(name=path.name))
        self._worker.run(
            lambda assistant, cancel: assistant.import_file(path, cancel=cancel, **options),
            lambda step: self._imported(step, options),
            self._failed,
        )

    def _imported(self, step: Step, options: dict[str, Any]) -> None:
        self.import_ended.emit(step)
        needs = step.data.get("needs")
        if needs in ("crs", "date_order", "layer"):
            dialog = ImportQuestion(self._window, self._to_import[0], step.message, needs)
            dialog.answered.connect(lambda more: self._import(options | more))
            dialog.rejected.connect(self._next_file)
            dialog.open()
        elif step.status == "stopped":
            self._to_import.clear()
        else:
            self._next_file()

    def _next_file(self) -> None:
        del self._to_import[:1]
        if self._to_import:
            self._import({})

    def _failed(self, message: str) -> None:
        self._to_import.clear()
        self.import_failed.emit(message)
