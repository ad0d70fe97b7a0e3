"""The bar of commands, and the badge that says who answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from ..core.models import places
from ..core.settings import Settings
from ..core.words.text import listed
from .asking import Asking
from .entering.desk import Desk
from .exporting import Exporting
from .importing.queue import ImportQueue
from .projects import Projects
from .reports import Reports
from .widgets import ENTER_KEYS, Flow, button, literal, row

_NARROWEST_BADGE = 300


class _Command(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.menu() and event.key() in (*ENTER_KEYS, Qt.Key.Key_Down):
            self.showMenu()
        elif event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def lose_hover(self) -> None:
        """A dialog that opens from the menu keeps the pointer's leaving from being seen."""
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        self.update()


class Toolbar(QFrame):
    """It wraps onto a second line, where Qt's own would hide commands and the badge."""

    model_wanted = Signal()
    programs_wanted = Signal()
    about_wanted = Signal()

    def __init__(
        self,
        projects: Projects,
        imports: ImportQueue,
        exporting: Exporting,
        reports: Reports,
        desk: Desk,
        asking: Asking,
        settings: Settings,
    ) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._commands = Flow(gap=2)
        self.project = project = self._menu(self.tr("&Project"))
        project.addAction(self.tr("New…"), QKeySequence.StandardKey.New, projects.choose_new)
        project.addAction(self.tr("Open…"), QKeySequence.StandardKey.Open, projects.choose_existing)
        self.recent = project.addMenu(self.tr("Recent"))
        self.recent.aboutToShow.connect(lambda: projects.fill_recent(self.recent))
        project.addAction(self.tr("Open the sample"), projects.open_sample)
        project.addAction(self.tr("Start a fresh sample"), projects.start_fresh_sample)
        project.addAction(self.tr("Restore a backup…"), projects.choose_backup)
        self.entries = self._menu(self.tr("E&nter"))
        self.entries.aboutToShow.connect(lambda: desk.fill(self.entries))
        self.imports = self._menu(self.tr("&Import"))
        self.imports.addAction(self.tr("Files…"), QKeySequence("Ctrl+I"), imports.choose_files)
        self.imports.addAction(
            self.tr("Paste rows from a spreadsheet"),
            QKeySequence("Ctrl+Shift+V"),
            imports.paste_rows,
        )
        self.exports = self._menu(self.tr("&Export"))
        self.exports.aboutToShow.connect(lambda: exporting.fill(self.exports))
        for text, keys, tool in (
            (self.tr("Undo"), QKeySequence.StandardKey.Undo, "undo"),
            (self.tr("Redo"), QKeySequence.StandardKey.Redo, "redo"),
        ):
            self._command(text, keys, partial(asking.call, text, tool, {}))
        self._command(self.tr("Daily round"), "Ctrl+R", reports.make_round)
        self.reports = self._menu(self.tr("&Report"))
        self.reports.aboutToShow.connect(lambda: reports.fill(self.reports))
        conversation = self._menu(self.tr("&Conversation"))
        conversation.addAction(
            self.tr("New conversation"), QKeySequence("Ctrl+T"), asking.new_conversation
        )
        conversation.addAction(
            self.tr("Build a question…"), QKeySequence("Ctrl+B"), lambda: asking.build()
        )
        conversation.addAction(self.tr("Earlier conversations…"), asking.choose_conversation)
        self.view = self._menu(self.tr("&View"))
        others = self._menu(self.tr("&Settings"))
        others.addAction(self.tr("Language model…"), self.model_wanted.emit)
        others.addAction(self.tr("Other programs…"), self.programs_wanted.emit)
        others.addSeparator()
        others.addAction(self.tr("About Fieldhand…"), self.about_wanted.emit)
        self.badge = button("", self.model_wanted.emit)
        self.badge.setObjectName("badge")
        # A long model's name must shorten the badge, and not push it off the bar.
        self.badge.setMinimumWidth(_NARROWEST_BADGE)
        line = row(self._commands, self.badge)
        line.setStretch(0, 1)
        line.setContentsMargins(8, 5, 10, 6)
        self.setLayout(line)
        self.show_brains(settings)

    def show_brains(self, settings: Settings) -> None:
        choice = settings.model
        model, place = places.name_of(choice)[:30], places.destination(choice)
        if place is None and choice.provider != "builtin":
            place = listed((one.name for one in settings.servers if one.trusted), most=2) or None
        brains = (
            model
            if choice.takes_everything
            else self.tr("Built-in, then {model}").format(model=model)
        )
        where = (
            self.tr("data goes to {place}").format(place=place)
            if place
            else self.tr("no records leave this computer")
        )
        brains = self.tr("Built-in") if choice.provider == "builtin" else brains
        self.badge.setText(literal(f"{brains} · {where}"))
        self.badge.setProperty("leaves", place is not None)
        self.badge.style().polish(self.badge)

    def _command(
        self, text: str, keys: QKeySequence.StandardKey | str, act: Callable[[], object]
    ) -> None:
        action, made = QAction(text, self), _Command()
        is_standard = isinstance(keys, QKeySequence.StandardKey)
        action.setShortcuts(QKeySequence.keyBindings(keys) if is_standard else [QKeySequence(keys)])
        action.setToolTip(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        action.triggered.connect(lambda: act())
        made.setDefaultAction(action)
        self._commands.add(made)

    def _menu(self, text: str) -> QMenu:
        menu, opener = QMenu(self), _Command()
        opener.setText(f"{text} ▾")
        opener.setAccessibleName(text.replace("&", ""))
        opener.setMenu(menu)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.aboutToHide.connect(opener.lose_hover)
        self._commands.add(opener)
        return menu
