"""Takes files one at a time through the import dialog, which is also their approval."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from ...core.importing.options import SHAPEFILE_PARTS, SUFFIXES, merged
from ...core.tools.calls import Event, Progressed, Step
from ...core.tools.context import Decision, Proposal
from ..stage import Stage
from ..widgets import tell
from ..worker import Worker

if TYPE_CHECKING:
    from .dialog import ImportDialog

TOOL = "import_file"
Options = dict[str, Any]


class ImportQueue(QObject):
    began = Signal(str)
    ended = Signal(object)
    failed = Signal(str)
    waiting = Signal(bool)

    def __init__(self, window: QWidget, worker: Worker, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._worker, self._stage = window, worker, stage
        self._files: list[Options] = []
        self._tried: list[Options] = []
        self._dialog: ImportDialog | None = None
        self._decision: Future[Decision] | None = None
        self._unsettled: Step | None = None
        self._reads_again = False
        self._folder = Path.home()
        worker.approval_wanted.connect(self._preview)
        worker.happened.connect(self._show_progress)

    def choose_files(self) -> None:
        kinds = self.tr("Records and documents ({patterns});;All files (*)").format(
            patterns=" ".join(f"*{suffix}" for suffix in SUFFIXES)
        )
        names, _ = QFileDialog.getOpenFileNames(
            self._window, self.tr("Import"), str(self._folder), kinds
        )
        self.add_files([Path(name) for name in names])

    def add_files(self, paths: Sequence[Path]) -> None:
        self._folder = paths[0].parent if paths else self._folder
        shapefiles = {path.with_suffix("") for path in paths if path.suffix.lower() == ".shp"}
        self._files += [
            {"path": str(path)}
            for path in paths
            if not (path.suffix.lower() in SHAPEFILE_PARTS and path.with_suffix("") in shapefiles)
        ]
        self._take_next()

    def paste_rows(self) -> None:
        if not (text := QApplication.clipboard().text()).strip():
            tell(self._window, self.tr("Copy some rows, with their headers, and then paste."))
            return
        self._files.append({"path": self.tr("pasted rows"), "text": text})
        self._take_next()

    def stop(self) -> None:
        self._files.clear()
        self._cancel()

    def _take_next(self) -> None:
        if self._dialog or not self._files:
            return
        from .dialog import ImportDialog

        self._tried = [self._files.pop(0)]
        name = Path(self._tried[0]["path"]).name
        dialog = self._dialog = ImportDialog(self._window, name, self._stage)
        dialog.changed.connect(
            lambda more: self._try([*self._tried, merged(self._tried[-1], more)])
        )
        dialog.went_back.connect(lambda: self._try(self._tried[:-1]))
        dialog.approved.connect(lambda: self._decide("approved"))
        dialog.cancelled.connect(self._cancel)
        self.began.emit(self.tr("Import {name}").format(name=name))
        self.waiting.emit(True)
        dialog.show()
        dialog.activateWindow()
        self._read()

    def _try(self, tried: list[Options]) -> None:
        self._tried = tried
        # The step that waits for its approval has to end first.
        self._reads_again = self._decide("aborted")
        if not self._reads_again:
            self._read()

    def _read(self) -> None:
        options, self._unsettled = self._tried[-1], None
        if self._dialog:
            self._dialog.show_work(can_go_back=len(self._tried) > 1)
        self._worker.run(
            lambda assistant, cancel: assistant.import_file(cancel=cancel, **options),
            self._step_ended,
            self._fail,
        )

    def _decide(self, answer: Decision) -> bool:
        decision, self._decision = self._decision, None
        if decision and self._dialog:
            self._dialog.show_work(can_go_back=False)
            decision.set_result(answer)
        return decision is not None

    def _cancel(self) -> None:
        self._reads_again = False
        if self._unsettled:
            self._finish(self._unsettled)
        elif self._dialog and not self._decide("denied"):
            self._worker.stop()

    @Slot(object)
    def _show_progress(self, event: Event) -> None:
        if self._dialog and isinstance(event, Progressed):
            self._dialog.show_progress(event.doing, event.share)

    @Slot(object, object)
    def _preview(self, proposal: Proposal, decision: "Future[Decision]") -> None:
        is_ours = proposal.call.tool == TOOL and not self._worker.is_stopping
        if is_ours and self._dialog and proposal.change:
            self._decision = decision
            self._dialog.show_preview(proposal.change)

    def _step_ended(self, step: Step) -> None:
        self._decision, has_question = None, "needs" in step.data
        if self._reads_again:
            self._reads_again = False
            self._read()
        elif self._dialog and step.status == "error" and (has_question or len(self._tried) > 1):
            self._unsettled = step
            self._dialog.show_question(step)
        else:
            self._finish(step)

    def _finish(self, step: Step) -> None:
        if step.status == "stopped":
            self._files.clear()
        self.close()
        self.ended.emit(step)
        self._take_next()

    def _fail(self, message: str) -> None:
        self._files.clear()
        self.close()
        self.failed.emit(message)

    def close(self) -> None:
        if self._dialog:
            self._dialog.accept()
        self._dialog = self._unsettled = None
        self.waiting.emit(False)
