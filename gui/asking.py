"""Runs the conversation: sends questions to the worker, and shows what comes back."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from datetime import date
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from ..core.agent.conversation import Answer
from ..core.agent.showing import answer_of
from ..core.models.keys import without_keys
from ..core.query.query import Query
from ..core.query.result import Citation
from ..core.settings import Settings
from ..core.suggesting import pins
from ..core.suggesting.choices import choices_of
from ..core.suggesting.follow_on import FollowOn, follow_on
from ..core.suggesting.suggestion import Suggestion
from ..core.tools.calls import ApprovalAwaited, Call, Event, Noted, Step, StepStarted, Wrote
from ..core.tools.context import Cancel, Decision, Proposal
from .chat.card import AnswerCard
from .chat.panel import ChatPanel
from .importing import queue
from .stage import Stage
from .trace import TracePanel
from .widgets import announce, tell
from .worker import Worker

if TYPE_CHECKING:
    from ..core.assistant import Assistant
    from .dialogs.approval import ApprovalDialog


class Asking(QObject):
    waiting = Signal(bool)
    """While an approval is open, nothing else may be used but Stop."""
    export_wanted = Signal(object)
    report_wanted = Signal(object)

    def __init__(
        self,
        window: QWidget,
        worker: Worker,
        settings: Settings,
        chat: ChatPanel,
        trace: TracePanel,
        stage: Stage,
    ) -> None:
        super().__init__(window)
        self._window, self._worker, self._settings = window, worker, settings
        self._chat, self._trace, self._stage = chat, trace, stage
        self._approval: ApprovalDialog | None = None
        self._awaiting: deque[AnswerCard] = deque()
        worker.happened.connect(self._show_event)
        worker.approval_wanted.connect(self._ask_approval)
        worker.failed.connect(lambda message: tell(window, message))
        chat.asked.connect(self.ask)
        chat.stop_wanted.connect(self.stop)
        chat.builder_wanted.connect(self.build)
        chat.unpinned.connect(lambda question: self._set_pinned(question, False))
        stage.map.card.asked.connect(self.ask)

    def ask(self, question: Suggestion, **options: Any) -> None:
        if self._awaiting:
            return
        text, selection, model = (
            without_keys(question.text),
            self._stage.selection,
            self._settings.model,
        )

        def job(assistant: "Assistant", cancel: Cancel) -> Answer:
            assistant.use_model(model)
            assistant.use_servers(Settings.load().servers)  # A call may have withdrawn a trust.
            return assistant.ask(
                text, query=question.query, selection=selection, cancel=cancel, **options
            )

        self.begin_turn(text)
        self._worker.run(job, self._show_answer, self.show_failure)

    def call(
        self,
        caption: str,
        tool: str,
        arguments: dict[str, Any],
        then: Callable[[Step], object] | None = None,
    ) -> None:
        def show(step: Step) -> None:
            self.show_step(step)
            if then:
                then(step)

        def fail(message: str) -> None:
            show(Step(Call(tool, arguments), caption, "error", {"error": message}))

        self.begin_turn(caption)
        self._worker.run(
            lambda assistant, cancel: assistant.call(tool, arguments, cancel=cancel),
            show,
            fail,
        )

    def stop(self) -> None:
        self._worker.stop()
        if self._approval:
            self._approval.answer("aborted")

    def build(self, query: Query | None = None) -> None:
        from .builder.dialog import Builder

        snapshot, stage = self._stage.snapshot, self._stage
        if not snapshot.tables or (query and snapshot.find(query.layer) is None):
            return

        def show(choices: Any) -> None:
            builder = Builder(
                self._window, stage.finding, snapshot, choices, stage.selection, query
            )
            builder.asked.connect(self.ask)
            builder.open()

        stage.finding.run("choices", lambda: choices_of(snapshot), show)

    def begin_turn(self, question: str) -> None:
        self._awaiting.append(self._add_card(question))
        self._trace.begin(question)
        self._chat.set_busy(True)

    def _add_card(self, question: str) -> AnswerCard:
        card = self._chat.add_turn(question)
        card.chosen.connect(self._bring_back)
        card.picked.connect(self._stage.picked)
        card.correction_wanted.connect(self.build)
        card.export_wanted.connect(self.export_wanted)
        card.report_wanted.connect(self.report_wanted)
        card.passage_wanted.connect(self._open_passage)
        card.pinned.connect(lambda question: self._set_pinned(question, True))
        card.asked_again.connect(lambda text, offer: self.ask(Suggestion(text), **{offer: True}))
        return card

    def _open_passage(self, cited: Citation) -> None:
        from .dialogs.reader import open_document

        open_document(self._window, self._worker, cited)

    @Slot(object)
    def _show_event(self, event: Event) -> None:
        self._trace.show_event(event)
        if self._awaiting and isinstance(event, Wrote):
            self._awaiting[0].show_draft(event.text)
        elif self._awaiting and isinstance(event, Noted | StepStarted):
            self._awaiting[0].show_progress(event.title)
        elif self._awaiting and isinstance(event, ApprovalAwaited):
            self._awaiting[0].show_progress(self.tr("Waiting for you"))

    @Slot(object, object)
    def _ask_approval(self, proposal: Proposal, decision: "Future[Decision]") -> None:
        from .dialogs.approval import ApprovalDialog

        if not self._worker.is_stopping and proposal.call.tool != queue.TOOL:
            self._approval = ApprovalDialog(self._window, proposal, decision, self._stage)
            self._approval.finished.connect(self._end_approval)
            # Qt's own modality would also swallow Stop and the window's close button.
            self.waiting.emit(True)
            self._approval.show()
            self._approval.activateWindow()

    def _end_approval(self) -> None:
        self._approval = None
        self.waiting.emit(False)

    def show_step(self, step: Step) -> None:
        self._show_answer(answer_of(step))

    def _show_answer(self, answer: Answer) -> None:
        if self._approval:
            self._approval.answer("aborted")
        self._trace.end(answer)
        self._fill(self._awaiting.popleft(), answer)
        announce(self._chat, answer.text)
        self._chat.set_busy(bool(self._awaiting))

    def _fill(self, card: AnswerCard, answer: Answer) -> None:
        card.show_answer(answer)
        snapshot, selection = self._stage.snapshot, self._stage.selection

        def offer(found: FollowOn) -> None:
            if card in self._chat.cards:
                card.offer(
                    found, self._stage.chart_view() if found.chart and self._stage.has_map else None
                )
                self._stage.show_chart(found.chart)

        if answer.results or answer.change:
            self._bring_back(card)
        self._stage.finding.run(
            card, lambda: follow_on(snapshot, answer, selection, date.today()), offer
        )

    def show_failure(self, message: str) -> None:
        self._show_answer(Answer("", "failed", message))

    def _bring_back(self, card: AnswerCard) -> None:
        if card.answer:
            for one in self._chat.cards:
                one.set_current(one is card)
            self._stage.show_answer(card.answer)
            self._stage.show_chart(card.follow_on.chart)

    def _set_pinned(self, question: Suggestion, is_pinned: bool) -> None:
        self._worker.run(
            lambda assistant, _: pins.set_pinned(assistant.project, question, is_pinned)
        )
        self.load_pins()

    def load_pins(self) -> None:
        self._worker.with_project(pins.pinned, self._chat.show_pins)

    def show_conversation(self, answers: list[Answer]) -> None:
        self._chat.clear_turns(keeping=self._awaiting)
        self._trace.reset_steps()
        self._stage.clear_answer()
        for answer in answers:
            self._fill(self._add_card(answer.question), answer)

    def new_conversation(self) -> None:
        self.stop()
        self._worker.run(
            lambda assistant, _: assistant.new_conversation(), lambda _: self.show_conversation([])
        )

    def choose_conversation(self) -> None:
        from ..core.agent import saving
        from .dialogs.conversations import ConversationsDialog

        def delete(assistant: "Assistant", chosen: str) -> bool:
            was_open = assistant.conversation.id == chosen
            assistant.delete_conversation(chosen)
            return was_open

        def show(saved: list[saving.Saved]) -> None:
            dialog, run = ConversationsDialog(self._window, saved), self._worker.run
            dialog.reopened.connect(
                lambda chosen: run(
                    lambda assistant, _: assistant.reopen_conversation(chosen),
                    self.show_conversation,
                )
            )
            dialog.deleted.connect(
                lambda chosen: run(
                    lambda assistant, _: delete(assistant, chosen),
                    lambda was_open: was_open and self.show_conversation([]),
                )
            )
            dialog.open()

        self._worker.run(lambda assistant, _: saving.listed(assistant.project), show)
