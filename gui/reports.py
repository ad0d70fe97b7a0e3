"""The daily round's button, and the Report menu: PDFs, phone messages and crew sheets."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ..core.agent.conversation import Answer
from ..core.agent.showing import lists_rows
from ..core.errors import FieldhandError
from ..core.query.result import Result
from ..core.reporting import phone
from ..core.rounds.state import Summary
from ..core.suggesting.suggestion import Suggestion
from .asking import Asking
from .chat.panel import ChatPanel
from .exporting import Exporting
from .stage import Stage
from .widgets import literal, tell
from .worker import Worker

_ROUND = "Daily round"
"""As the built-in brain reads it, whatever the language of the button."""


class Reports(QObject):
    done = Signal(str)
    round_asked = Signal()

    def __init__(
        self,
        window: QWidget,
        worker: Worker,
        asking: Asking,
        chat: ChatPanel,
        stage: Stage,
        exporting: Exporting,
    ) -> None:
        super().__init__(window)
        self._window, self._worker, self._asking = window, worker, asking
        self._chat, self._stage, self._exporting = chat, stage, exporting
        self.project = ""

    def make_round(self) -> None:
        self.round_asked.emit()
        self._asking.ask(Suggestion(_ROUND), use_builtin=True)

    def fill(self, menu: QMenu) -> None:
        """With what is on screen now."""
        menu.clear()
        cards, current = self._chat.cards, self._chat.current
        answers = [card.answer for card in cards if card.answer and card.answer.question]
        one = [current.answer] if current and current.answer else []
        for text, act, is_possible in (
            (self.tr("The daily round as a PDF…"), self._save_round, True),
            (self.tr("Copy the daily round for a phone"), self._copy_round, True),
            (self.tr("This conversation as a PDF…"), partial(self._save_answers, answers), answers),
            (self.tr("Copy this conversation for a phone"), partial(self._copy, answers), answers),
            (self.tr("Copy the answer for a phone"), partial(self._copy, one), one),
        ):
            menu.addAction(text, act).setEnabled(bool(is_possible))
        menu.addSeparator()
        listings = [result for answer in one for result in answer.results if lists_rows(result)]
        for result in listings:
            what = result.reading[:50] if listings[1:] else self.tr("the answer")
            self._offer_sheet(menu, what, result)
        for table in self._stage.snapshot.tables.values():
            self._offer_sheet(menu, table.layer.label, table.name)

    def _offer_sheet(self, menu: QMenu, what: str, rows: Result | str) -> None:
        text = self.tr("Crew sheet of {what}…").format(what=what)
        menu.addAction(literal(text), partial(self._save_sheet, rows))

    def _with_a_fresh_round(self, then: Callable[[Summary], object]) -> None:
        self._worker.run(lambda assistant, cancel: assistant.daily_round(cancel=cancel), then)

    def _copy_round(self) -> None:
        def copy(summary: Summary) -> None:
            if state := summary.round:
                self._write_message(partial(phone.of_round, state, self.project))

        self._with_a_fresh_round(copy)

    def _copy(self, answers: list[Answer]) -> None:
        self._write_message(partial(phone.of_answers, answers))

    def _write_message(self, write: Callable[[], str]) -> None:
        self._stage.finding.run(object(), write, self._put_on_clipboard)

    def _put_on_clipboard(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self.done.emit(self.tr("Copied. Paste it into your message."))

    def _save_round(self) -> None:
        def write(summary: Summary, path: Path, replace: bool) -> str:
            from ..core.reporting.reports import save_round  # It loads ReportLab.

            assert summary.round
            return save_round(summary.round, project, path, replace)

        project = self.project
        if chosen := self._choose(self.tr("daily round")):
            self._with_a_fresh_round(lambda summary: self._save(partial(write, summary), *chosen))

    def _save_answers(self, answers: list[Answer]) -> None:
        def write(path: Path, replace: bool) -> str:
            from ..core.reporting.reports import save_conversation

            return save_conversation(snapshot, answers, project, date.today(), path, replace)

        snapshot, project = self._stage.snapshot, self.project
        if chosen := self._choose(self.tr("answers")):
            self._save(write, *chosen)

    def _save_sheet(self, rows: Result | str) -> None:
        def write(path: Path, replace: bool) -> str:
            from ..core.reporting import crew

            today = date.today()
            result = visiting.of_layer(snapshot, rows, today) if isinstance(rows, str) else rows
            return crew.save_sheet(snapshot, result, project, today, path, replace)

        from ..core.reporting import visiting

        snapshot, project = self._stage.snapshot, self.project
        try:  # Before the person has gone to the trouble of naming a file.
            visiting.check_length(snapshot.table(rows) if isinstance(rows, str) else rows)
        except FieldhandError as error:
            tell(self._window, str(error))
            return
        if chosen := self._choose(self.tr("crew sheet")):
            self._save(write, *chosen, opens=True)

    def _choose(self, kind: str) -> tuple[Path, bool] | None:
        return self._exporting.choose(f"{self.project} {kind} {date.today()}", {".pdf": "PDF"})

    def _save(
        self, write: Callable[[Path, bool], str], path: Path, replace: bool, opens: bool = False
    ) -> None:
        def report(outcome: str) -> None:
            if opens and QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
                self.done.emit(" ".join([outcome, self.tr("It is open, ready to print.")]))
            else:
                self.done.emit(outcome)

        self.done.emit(self.tr("Making {name}…").format(name=path.name))
        self._exporting.draw_and_save(partial(write, path, replace), report)
