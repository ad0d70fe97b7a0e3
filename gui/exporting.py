"""Saves layers and answers as files, and maps and charts as pictures."""

import logging
import re
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from ..core.agent import tracing
from ..core.errors import FieldhandError
from ..core.exporting import sheet
from ..core.project.journal import AuditEntry
from ..core.project.project import Project
from ..core.query.result import Result
from ..core.words.text import sentence
from . import pictures
from .chat.card import AnswerCard
from .chat.panel import ChatPanel
from .stage import Stage
from .trace import TracePanel
from .widgets import literal, tell
from .worker import Worker

_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|]')

log = logging.getLogger(__name__)


class Exporting(QObject):
    done = Signal(str)

    def __init__(
        self, window: QWidget, worker: Worker, chat: ChatPanel, stage: Stage, trace: TracePanel
    ) -> None:
        super().__init__(window)
        self._window, self._worker, self._chat, self._stage = window, worker, chat, stage
        self._trace, self._folder = trace, Path.home()

    def fill(self, menu: QMenu) -> None:
        """With what is on screen now."""
        menu.clear()
        card = self._chat.current
        results = card.answer.results if card and card.answer else ()
        for place, result in enumerate(results, 1):
            words = self.tr("Part {number} of the answer…").format(number=place)
            menu.addAction(
                words if len(results) > 1 else self.tr("The answer…"),
                partial(self.save_result, result),
            )
        for table in self._stage.snapshot.tables.values():
            menu.addAction(
                literal(f"{sentence(table.layer.label)}…"), partial(self.save_layer, table.name)
            )
        menu.addSeparator()
        if self._stage.has_map:
            view = self._stage.map.view
            draw = partial(pictures.of_map, view.scene, view.viewport)
            menu.addAction(
                self.tr("The map as a picture…"), partial(self._save_picture, draw, self.tr("map"))
            )
            menu.addAction(self.tr("Copy the map"), partial(self._copy_picture, draw))
        if card and (chart := card.follow_on.chart):
            draw = partial(pictures.of_chart, chart)
            menu.addAction(
                self.tr("The chart as a picture…"),
                partial(self._save_picture, draw, self.tr("chart")),
            )
            menu.addAction(self.tr("Copy the chart"), partial(self._copy_picture, draw))
        menu.addSeparator()
        if card and card.answer and card.answer.question:
            menu.addAction(self.tr("The answer as a test case…"), partial(self._save_case, card))
        if self._trace.kept.lines:
            menu.addAction(self.tr("The steps, as JSON Lines…"), self._save_steps)
        if menu.isEmpty():
            menu.addAction(self.tr("Nothing to export yet")).setEnabled(False)

    def save_layer(self, name: str) -> None:
        table = self._stage.snapshot.table(name)
        self._save_table(partial(sheet.of_layer, table), name, table.shapes is not None)

    def save_result(self, result: Result) -> None:
        make = partial(sheet.of_result, self._stage.snapshot, result)
        self._save_table(make, self.tr("answer"), result.row_features is not None)

    def save_audit_log(self) -> None:
        def save(entries: list[AuditEntry]) -> None:
            self._save_table(partial(sheet.of_audit_log, entries), self.tr("audit log"), False)

        self._worker.run(lambda assistant, _: assistant.project.audit_log(), save)

    def _save_steps(self) -> None:
        lines = list(self._trace.kept.lines)
        if chosen := self.choose(self.tr("steps"), {".jsonl": "JSON Lines"}):
            self._worker.run(lambda *_: tracing.save(lines, *chosen), self.done.emit)

    def _save_case(self, card: AnswerCard) -> None:
        from ..core.evals import keeping
        from .dialogs.case import CaseDialog

        cards = self._chat.cards
        answers = [one.answer for one in cards[: cards.index(card) + 1] if one.answer]
        pin, results = card.follow_on.pin, answers[-1].results
        stands_alone = pin and not pin.query and results and results[-1].query

        def prepare(project: Project) -> tuple[keeping.Case, Path]:
            if any(one.answer and one.answer.status == "changed" for one in cards[len(answers) :]):
                raise FieldhandError(self.tr("The records have changed since. Ask it again first."))
            suite = project.path.resolve().with_name(f"{project.path.stem} tests")
            return keeping.case_of(answers[-1:] if stands_alone else answers, date.today()), suite

        def ask(prepared: tuple[keeping.Case, Path]) -> None:
            dialog = CaseDialog(self._window, *prepared)
            dialog.saved.connect(
                lambda case, folder: self._worker.with_project(
                    lambda project: keeping.save(case, project, folder), self.done.emit
                )
            )
            dialog.open()

        self._worker.with_project(prepare, ask)

    def _save_table(self, make: Callable[[], sheet.Sheet], name: str, is_placed: bool) -> None:
        kinds = {".xlsx": "Excel", ".csv": "CSV", ".gpkg": "GeoPackage", ".geojson": "GeoJSON"}
        if is_placed:
            kinds |= {".kml": "Google Earth", ".gpx": "GPS"}

        def write(path: Path, replace: bool) -> str:
            from ..core.exporting.exporter import export  # It loads GDAL.

            return export(make(), path, replace)

        if chosen := self.choose(name, kinds):
            self._worker.run(lambda *_: write(*chosen), self.done.emit)

    def _save_picture(self, draw: Callable[[], QImage], name: str) -> None:
        if chosen := self.choose(name, {".png": "PNG", ".pdf": "PDF"}):
            self.draw_and_save(lambda: pictures.save(draw(), *chosen), self.done.emit)

    def draw_and_save(self, write: Callable[[], str], then: Callable[[str], object]) -> None:
        """On the thread that owns matplotlib. `then` gets what was saved; a failure is told."""

        def attempt() -> str | FieldhandError:
            try:
                return write()
            except FieldhandError as error:
                return error
            except Exception:
                log.exception("A picture or report failed")
                return FieldhandError(
                    self.tr("Fieldhand met a fault of its own. Its log has the details.")
                )

        def report(outcome: str | FieldhandError) -> None:
            if isinstance(outcome, FieldhandError):
                tell(self._window, str(outcome))
            else:
                then(outcome)

        self._stage.drawing.run(object(), attempt, report)

    def _copy_picture(self, draw: Callable[[], QImage]) -> None:
        self._stage.drawing.run(object(), draw, self._put_on_clipboard)

    def _put_on_clipboard(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self.done.emit(self.tr("Copied. Paste it into your report."))

    def choose(self, name: str, kinds: dict[str, str]) -> tuple[Path, bool] | None:
        """The file, and whether the person has agreed to replace it."""
        filters = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
        typed, kind = QFileDialog.getSaveFileName(
            self._window,
            self.tr("Export"),
            str(self._folder / _NOT_IN_FILE_NAMES.sub("_", name)),
            ";;".join(filters),
        )
        if not typed:
            return None
        path = Path(typed)
        self._folder = path.parent
        if path.suffix.lower() in kinds:
            return path, path.exists()
        # The picker has not asked about a name that we complete.
        return path.with_name(path.name + filters.get(kind, next(iter(kinds)))), False
