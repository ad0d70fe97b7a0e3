"""The bar of commands, and the badge that says who answers."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ..core.models import places
from ..core.settings import Settings
from ..core.words.text import listed
from .asking import Asking
from .entering.desk import Desk
from .exporting import Exporting
from .importing.queue import ImportQueue
from .projects import Projects
from .reports import Reports
from .widgets import button, literal

_NARROWEST_BADGE = 300


class Toolbar(QToolBar):
    theme_chosen = Signal(str)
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
        self.setMovable(False)
        self.project = project = self._menu(self.tr("&Project"))
        project.addAction(self.tr("New…"), QKeySequence.StandardKey.New, projects.choose_new)
        project.addAction(self.tr("Open…"), QKeySequence.StandardKey.Open, projects.choose_existing)
        self.recent = project.addMenu(self.tr("Recent"))
        self.recent.aboutToShow.connect(lambda: projects.fill_recent(self.recent))
        project.addAction(self.tr("Open the sample"), projects.open_sample)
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
            self.addAction(text, keys, partial(asking.call, text, tool, {}))
        self.addAction(self.tr("Daily round"), QKeySequence("Ctrl+R"), reports.make_round)
        self.reports = self._menu(self.tr("&Report"))
        self.reports.aboutToShow.connect(lambda: reports.fill(self.reports))
        conversation = self._menu(self.tr("&Conversation"))
        conversation.addAction(
            self.tr("New conversation"), QKeySequence("Ctrl+T"), asking.new_conversation
        )
        conversation.addAction(self.tr("Earlier conversations…"), asking.choose_conversation)
        view, looks = self._menu(self.tr("&Settings")), QActionGroup(self)
        view.addAction(self.tr("Language model…"), self.model_wanted.emit)
        view.addAction(self.tr("Other programs…"), self.programs_wanted.emit)
        view.addSeparator()
        themes = {
            "system": self.tr("Light or dark as the system"),
            "light": self.tr("Light"),
            "dark": self.tr("Dark"),
        }
        for choice, text in themes.items():
            action = looks.addAction(
                view.addAction(text, lambda one=choice: self.theme_chosen.emit(one))
            )
            action.setCheckable(True)
            action.setChecked(choice == settings.theme)
        view.addSeparator()
        view.addAction(self.tr("About Fieldhand…"), self.about_wanted.emit)
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)
        self.badge = button("", self.model_wanted.emit)
        self.badge.setObjectName("badge")
        # A long model's name must shorten the badge, and not push it off the bar.
        self.badge.setMinimumWidth(_NARROWEST_BADGE)
        self.addWidget(self.badge)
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
        self.badge.setText(
            literal(f"{self.tr('Built-in') if choice.provider == 'builtin' else brains} · {where}")
        )
        self.badge.setProperty("leaves", place is not None)
        self.badge.style().polish(self.badge)

    def _menu(self, text: str) -> QMenu:
        menu, opener = QMenu(self), QToolButton()
        opener.setText(f"{text} ▾")
        opener.setMenu(menu)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(opener)
        return menu
