"""The main window: it lays the panels out and passes messages between them."""

from collections import deque
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabWidget

from ..core.agent.conversation import Answer
from ..core.agent.showing import answer_of, highlight_of
from ..core.project.recognising import is_project
from ..core.project.snapshot import Snapshot
from ..core.query.selecting import Selection
from ..core.settings import Settings
from ..core.suggesting.starting import starters
from ..core.suggesting.suggestion import Suggestion
from ..core.tools.calls import Event, Step
from ..core.tools.context import Decision, Proposal
from ..core.words.text import counted, listed
from .background import Background
from .chat.card import AnswerCard
from .chat.panel import ChatPanel
from .dialogs.approval import ApprovalDialog
from .dialogs.layer_settings import LayerSettings
from .map.panel import MapPanel
from .projects import Projects
from .records import RecordsPanel
from .theme import apply_theme
from .toolbar import Toolbar
from .trace.panel import TracePanel
from .widgets import label, tell
from .worker import Worker


class MainWindow(QMainWindow):
    def __init__(self, project: Path | None = None) -> None:
        super().__init__()
        self.settings = Settings.load()
        self.snapshot = Snapshot(0, {})
        self.approval: ApprovalDialog | None = None
        self._name = ""
        self._awaiting: deque[AnswerCard] = deque()
        self.worker = Worker(self)
        self.drawing, self.finding = Background(self, "drawing"), Background(self, "finding")
        self.projects = Projects(self, self.worker, self.settings)
        self.chat, self.trace, self.records = ChatPanel(), TracePanel(), RecordsPanel()
        self.map = MapPanel(self.drawing, self.finding)
        self.toolbar = Toolbar(self.projects, self.settings)
        self._lay_out()
        self._connect()
        self.set_theme(self.settings.theme)
        self.projects.open_first(project)

    def _lay_out(self) -> None:
        self.addToolBar(self.toolbar)
        self._no_map = label(
            self.tr("Records that have positions will show here as a map."), "muted"
        )
        self._no_map.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stage = QStackedWidget()
        self.stage.addWidget(self.map)
        self.stage.addWidget(self._no_map)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.trace, self.tr("Steps"))
        self.tabs.addTab(self.records, self.tr("Records"))
        right, whole = QSplitter(Qt.Orientation.Vertical), QSplitter()
        for splitter, parts, sizes in (
            (right, (self.stage, self.tabs), [520, 180]),
            (whole, (self.chat, right), [460, 880]),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        right.setStretchFactor(0, 1)
        whole.setStretchFactor(1, 1)
        self.setCentralWidget(whole)
        self.setWindowTitle("Fieldhand")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1340, 720)
        self.chat.box.setFocus()

    def _connect(self) -> None:
        self.worker.happened.connect(self._show_event)
        self.worker.approval_wanted.connect(self._ask_approval)
        self.worker.published.connect(self._show_snapshot)
        self.worker.failed.connect(self._show_failure)
        self.worker.busy.connect(self.chat.set_busy)
        self.projects.opened.connect(self._show_project)
        self.projects.import_began.connect(self._begin_turn)
        self.projects.import_ended.connect(self._show_step)
        self.toolbar.theme_chosen.connect(self.set_theme)
        self.chat.asked.connect(self.ask)
        self.chat.stop_wanted.connect(self.stop)
        self.chat.import_wanted.connect(self.projects.choose_files)
        self.map.card.asked.connect(self.ask)
        self.map.view.picked.connect(self.select)
        self.records.table.picked.connect(self.select)
        self.records.settings_wanted.connect(self.edit_layer_settings)

    def set_theme(self, choice: Any) -> None:
        if choice != self.settings.theme:
            self.settings.theme = choice
            self.settings.save()
        self.map.view.show_scene(palette=apply_theme(self, choice))

    def ask(self, suggestion: Suggestion) -> None:
        if self.worker.is_busy:
            return
        selection = self.map.view.scene.selection
        self._begin_turn(suggestion.text)
        self.worker.run(
            lambda assistant, cancel: assistant.ask(
                suggestion.text, query=suggestion.query, selection=selection, cancel=cancel
            ),
            self._show_answer,
        )

    def stop(self) -> None:
        self.worker.stop()
        if self.approval:
            self.approval.answer("aborted")

    def select(self, selection: Selection) -> None:
        self.map.select(selection)
        if len(selection) == 1 and not self.records.table.hasFocus():
            self.records.choose(next(iter(selection)))
        for table in (
            self.records.table,
            *(t for card in self.chat.cards[-10:] for t in card.tables),
        ):
            table.follow(selection)

    def edit_layer_settings(self, layer: str) -> None:
        def save(arguments: dict[str, Any]) -> None:
            self._begin_turn(self.tr("Change the settings of {layer}").format(layer=layer))
            self.worker.run(
                lambda assistant, cancel: assistant.call(
                    "configure_layer", arguments, cancel=cancel
                ),
                self._show_step,
            )

        dialog = LayerSettings(self, self.snapshot, layer)
        dialog.saved.connect(save)
        dialog.open()

    def _begin_turn(self, question: str) -> None:
        card = self.chat.add_turn(question)
        card.chosen.connect(self._show_on_map)
        card.picked.connect(self.select)
        self._awaiting.append(card)
        self.trace.begin(question)

    @Slot(object)
    def _show_event(self, event: Event) -> None:
        self.trace.show_event(event)

    @Slot(object, object)
    def _ask_approval(self, proposal: Proposal, decision: "Future[Decision]") -> None:
        if self.worker.is_stopping:
            return
        self.approval = ApprovalDialog(self, proposal, decision)
        self.approval.finished.connect(lambda _: setattr(self, "approval", None))
        self.approval.open()

    def _show_step(self, step: Step) -> None:
        self._show_answer(answer_of(step))

    def _show_answer(self, answer: Answer) -> None:
        if self.approval:
            self.approval.answer("aborted")
        card = self._awaiting.popleft()
        card.show_answer(answer)
        self.trace.end(answer.ms)
        if answer.results or answer.change:
            self._show_on_map(card)

    def _show_failure(self, message: str) -> None:
        self.projects.forget_imports()
        if self._awaiting:
            self._show_answer(Answer("", "failed", message))
        else:
            tell(self, message)

    def _show_on_map(self, card: AnswerCard) -> None:
        if card.answer is None:
            return
        lit = highlight_of(card.answer)
        for one in self.chat.cards:
            if bool(one.property("current")) != (one is card):
                one.set_current(one is card)
        self.map.view.show_scene(highlight=lit)
        if lit or (card.answer.change and card.answer.change.new_layers):
            self.map.view.bring_into_view(lit)

    def _show_project(self, path: Path) -> None:
        self._name = path.stem
        self.setWindowTitle(f"{path.stem} – Fieldhand")
        self.chat.clear_turns()
        self.trace.reset_steps()
        self.map.view.show_scene(highlight={})
        self.select({})
        self.map.view.bring_into_view({})

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot is self.snapshot:
            return
        self.snapshot = snapshot
        self.map.view.show_scene(snapshot=snapshot)
        self.map.select(self.map.view.scene.selection)
        self.records.show_snapshot(snapshot)
        has_map = any(table.shapes for table in snapshot.tables.values())
        self.stage.setCurrentWidget(self.map if has_map else self._no_map)
        held = listed(
            (counted(len(table), table.layer.noun) for table in snapshot.tables.values()), most=8
        )
        holds = (
            f"{held}."
            if held
            else self.tr("Nothing here yet. Import a file, or drop one on this window.")
        )
        self.finding.run(
            "starters",
            lambda: starters(snapshot),
            lambda found: self.chat.welcome(self._name, holds, found),
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]

        def take(projects: list[Path]) -> None:
            if projects:
                self.projects.open(projects[0])
            else:
                self.projects.import_files(paths)

        self.finding.run(
            object(), lambda: [path for path in paths if len(paths) == 1 and is_project(path)], take
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.stop()
        for thread in (self.worker, self.drawing, self.finding):
            thread.close()
        event.accept()
