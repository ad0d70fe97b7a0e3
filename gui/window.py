"""The main window: it lays the panels out and passes messages between them."""

import gc
import sys
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QVBoxLayout, QWidget

from ..core.project.recognising import is_project
from ..core.project.snapshot import Snapshot
from ..core.query.selecting import Selection
from ..core.settings import ModelChoice, Settings
from ..core.suggesting.choices import completions
from .arrangement import Arrangement
from .asking import Asking
from .background import Background
from .chat.greeting import greeting_for
from .chat.panel import ChatPanel
from .chat.strips import BreachStrip, WaitingStrip
from .entering.desk import Desk
from .exporting import Exporting
from .history import HistoryPanel
from .importing.queue import ImportQueue
from .notes import NotesPanel
from .projects import Projects
from .records import RecordsPanel
from .reports import Reports
from .stage import Stage
from .theme import size_text
from .toolbar import Toolbar
from .trace import TracePanel
from .viewing import Viewing
from .widgets import FocusRing, Notice, tell
from .worker import Worker

_CARDS_THAT_FOLLOW = 10
_SECONDS_A_TURN = 0.0001
"""The window waits this long behind a busy thread at each call from Qt. Python's own is 5 ms."""


def _stacked(*parts: QWidget) -> QWidget:
    """One above the other. The last takes the room that is left."""
    whole = QWidget()
    column = QVBoxLayout(whole)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for part in parts:
        column.addWidget(part, part is parts[-1])
    return whole


class MainWindow(QMainWindow):
    def __init__(self, project: Path | None = None) -> None:
        super().__init__()
        self.settings = Settings.load()
        size_text(self.settings.text_percent)
        self._name = ""
        self._was_in_records = False
        self._holders: dict[object, bool] = {}
        self.worker = Worker(self)
        self.drawing, self.finding = Background(self, "drawing"), Background(self, "finding")
        self._table_work = Background(self, "tables")
        self.chat, self.trace, self.records = ChatPanel(), TracePanel(), RecordsPanel()
        self.stage = Stage(self.drawing, self.finding)
        self.projects = Projects(self, self.worker, self.settings)
        self.asking = Asking(self, self.worker, self.settings, self.chat, self.trace, self.stage)
        self.imports = ImportQueue(self, self.worker, self.stage)
        self.exporting = Exporting(self, self.worker, self.chat, self.stage, self.trace)
        self.desk, self.history = Desk(self, self.asking, self.stage), HistoryPanel(self.worker)
        self.reports = Reports(
            self, self.worker, self.asking, self.chat, self.stage, self.exporting
        )
        self.breaches = BreachStrip(self.finding, self.reports.make_round)
        self.waiting = WaitingStrip(self.worker, self.asking)
        self.toolbar = Toolbar(
            self.projects,
            self.imports,
            self.exporting,
            self.reports,
            self.desk,
            self.asking,
            self.settings,
        )
        self.notes = NotesPanel(self.asking, self.stage)
        self.toolbar.project.addSeparator()
        self.toolbar.project.addAction(self.tr("Documents…"), self._show_documents)
        self.toolbar.project.addAction(self.tr("Limits…"), self._edit_limits)
        self.toolbar.project.addAction(self.tr("Own measures…"), self._edit_formulas)
        self.notice = Notice(self)
        FocusRing(self.stage.map.view)
        self._lay_out()
        self._connect()
        Viewing(self, self.toolbar.view).apply_look()
        self.projects.open_first(project)

    def show_as_it_was_left(self) -> None:
        self.arrangement.show(self.settings.layout)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.addTab(self.trace, self.tr("Steps"))
        self.tabs.addTab(self.records, self.tr("Records"))
        self.tabs.addTab(self.history, self.tr("History"))
        self.tabs.addTab(self.notes, self.tr("Notes"))
        self.tabs.tabBar().setAccessibleName(self.tr("Panels"))
        right, across = QSplitter(Qt.Orientation.Vertical), QSplitter()
        for splitter, parts in (
            (right, (self.stage, self.tabs)),
            (across, (_stacked(self.breaches, self.waiting, self.chat), right)),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        right.setStretchFactor(0, 1)
        across.setStretchFactor(1, 1)
        self.setCentralWidget(_stacked(self.toolbar, across))
        self.setWindowTitle("Fieldhand")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1340, 720)
        self.arrangement = Arrangement(self, across, right, self.tabs)
        self.chat.box.setFocus()

    def _connect(self) -> None:
        self.worker.published.connect(self._show_snapshot)
        self.stage.map.view.drawn.connect(self._end_loading, Qt.ConnectionType.SingleShotConnection)
        self.imports.failed.connect(self.asking.show_failure)
        self.projects.opened.connect(self._show_project)
        self.imports.began.connect(self.asking.begin_turn)
        self.imports.ended.connect(self.asking.show_step)
        self.chat.stop_wanted.connect(self.imports.stop)
        for holder in (self.asking, self.imports):
            holder.waiting.connect(partial(self._hold, holder))
        self.asking.export_wanted.connect(self.exporting.save_result)
        self.records.export_wanted.connect(self.exporting.save_layer)
        self.exporting.done.connect(self.notice.say)
        self.reports.round_asked.connect(self.breaches.dismiss)
        self.reports.done.connect(self.notice.say)
        self.asking.report_wanted.connect(self.toolbar.reports.popup)
        self.toolbar.model_wanted.connect(self._edit_model)
        self.toolbar.programs_wanted.connect(self.edit_programs)
        self.toolbar.about_wanted.connect(self._show_about)
        self.chat.import_wanted.connect(self.imports.choose_files)
        self.chat.project_wanted.connect(self.projects.choose_new)
        self.chat.sample_wanted.connect(self.projects.start_fresh_sample)
        self.stage.picked.connect(self.select)
        self.records.table.picked.connect(self.select)
        self.records.settings_wanted.connect(self.edit_layer_settings)
        self.records.add_wanted.connect(self.desk.add)
        self.records.delete_wanted.connect(self.desk.delete)
        # Once the cell's editor has closed.
        self.records.cell_typed.connect(self.desk.set_cell, Qt.ConnectionType.QueuedConnection)
        self.records.acted.connect(self._act)
        self.stage.map.card.acted.connect(self._act)
        self.stage.map.backdrops.troubled.connect(self.notice.say)
        self.desk.hinted.connect(self.notice.say)
        self.history.reversal_wanted.connect(self.asking.call)
        self.history.audit_wanted.connect(self.exporting.save_audit_log)

    def _end_loading(self) -> None:
        """Either would slow the loading of the libraries."""
        sys.setswitchinterval(_SECONDS_A_TURN)
        gc.enable()

    def _act(self, act: str, layer: str, fid: int) -> None:
        if act == "history":
            self.history.show_for(
                (layer, fid), self.desk.title(self.tr("Changes to"), layer, [fid])
            )
            self.tabs.setCurrentWidget(self.history)
        elif act == "note":
            self.tabs.setCurrentWidget(self.notes)
            self.notes.add_for(layer, fid)
        elif act == "delete":
            self.desk.delete(layer, [fid])
        else:
            (self.desk.edit if act == "edit" else self.desk.move)(layer, fid)

    def _hold(self, holder: object, waits: bool) -> None:
        if not any(self._holders.values()):
            self._was_in_records = self.records.table.hasFocus()
        self._holders[holder] = waits
        is_held = any(self._holders.values())
        for part in (self.toolbar, self.breaches, self.waiting, self.stage, self.tabs):
            part.setDisabled(is_held)
        self.chat.hold(is_held)
        if self._was_in_records and not is_held:
            self.records.table.setFocus()
        self.setAcceptDrops(not is_held)

    def select(self, selection: Selection) -> None:
        self.stage.map.select(selection)
        if len(selection) == 1:
            self.records.choose(next(iter(selection)))
        in_cards = (
            table for card in self.chat.cards[-_CARDS_THAT_FOLLOW:] for table in card.tables
        )
        for table in (self.records.table, *in_cards):
            table.follow(selection)

    # Dialogs are loaded when first wanted, so that the window appears sooner.

    def _show_documents(self) -> None:
        from .dialogs.documents import show_documents

        show_documents(self, self.worker)

    def _edit_limits(self) -> None:
        from .dialogs.limits import edit_limits

        edit_limits(self, self.worker, self.asking)

    def _edit_formulas(self) -> None:
        from .dialogs.formulas import FormulaDialog

        FormulaDialog(self, self.asking, self.stage).open()

    def edit_layer_settings(self, layer: str) -> None:
        from .dialogs.layer_settings import LayerSettings

        caption = self.tr("Change the settings of {layer}").format(layer=layer)
        dialog = LayerSettings(self, self.stage.snapshot, layer)
        dialog.saved.connect(
            lambda arguments: self.asking.call(caption, "configure_layer", arguments)
        )
        dialog.open()

    def _edit_model(self) -> None:
        from .dialogs.model_settings import ModelSettings

        dialog = ModelSettings(self, self.settings.model)
        dialog.chosen.connect(self._use_model)
        dialog.open()

    def edit_programs(self) -> None:
        from .programs.dialog import ProgramsDialog

        dialog = ProgramsDialog(self, self.settings, self.projects.path)
        dialog.finished.connect(lambda: self.toolbar.show_brains(self.settings))
        dialog.open()

    def _show_about(self) -> None:
        from .about import AboutDialog

        AboutDialog(self, self.finding).open()

    def _use_model(self, choice: ModelChoice, warning: str) -> None:
        self.settings.update(model=choice)
        self.toolbar.show_brains(self.settings)
        # At once, so that a local model that is no longer wanted gives its memory back.
        self.worker.run(lambda assistant, _: assistant.use_model(ModelChoice()))
        if warning:
            tell(self, warning)

    def _show_project(self, path: Path) -> None:
        self._name = self.reports.project = path.stem
        self.breaches.forget()
        self.records.show_project()
        self.setWindowTitle(f"{path.stem} – Fieldhand")
        self.asking.show_conversation([])
        self.asking.load_pins()
        self.stage.map.forget()
        self.history.show_for(None, "")
        self.stage.map.backdrops.show_project(path)
        self._greet()

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot is self.stage.snapshot:
            return
        self.stage.show_snapshot(snapshot)
        self.records.show_snapshot(snapshot)
        self.notes.show_snapshot(snapshot)
        self.history.load()
        self.waiting.load()
        self._greet()
        self.breaches.show_snapshot(snapshot)
        self.finding.run("completions", lambda: completions(snapshot), self.chat.box.know)

    def _greet(self) -> None:
        about = self.stage.snapshot, self._name, self.projects.is_sample, date.today()
        self.finding.run("greeting", partial(greeting_for, *about), self.chat.welcome)

    def focusNextPrevChild(self, is_next: bool) -> bool:
        from .focus import move_focus

        left = self.breaches, self.waiting, *self.chat.regions
        regions = self.toolbar, *left, self.stage, self.tabs
        return move_focus(self, regions, is_next) or super().focusNextPrevChild(is_next)

    def changeEvent(self, event: QEvent) -> None:
        # QGIS writes to a log beside the file, which the file's watcher does not see.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.projects.look_for_edits()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]

        def take(is_one_project: bool) -> None:
            if is_one_project:
                self.projects.open(paths[0])
            else:
                self.imports.add_files(paths)

        self.finding.run(object(), lambda: len(paths) == 1 and is_project(paths[0]), take)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible():
            self.arrangement.keep(self.settings)
        self.asking.stop()
        self.imports.close()
        self.stage.map.backdrops.put_away()
        for thread in (self.worker, self.drawing, self.finding, self._table_work):
            thread.close()
        event.accept()
