"""The bar of commands, and the badge that says who answers."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ..core.settings import Settings
from .projects import Projects
from .widgets import label


class Toolbar(QToolBar):
    theme_chosen = Signal(str)

    def __init__(self, projects: Projects, settings: Settings) -> None:
        super().__init__()
        self.setMovable(False)
        project = self._menu(self.tr("&Project"))
        project.addAction(self.tr("New…"), QKeySequence.StandardKey.New, projects.choose_new)
        project.addAction(self.tr("Open…"), QKeySequence.StandardKey.Open, projects.choose_existing)
        self.recent = project.addMenu(self.tr("Recent"))
        self.recent.aboutToShow.connect(lambda: projects.fill_recent(self.recent))
        project.addAction(self.tr("Open the sample"), projects.open_sample)
        self.addAction(self.tr("Import…"), QKeySequence("Ctrl+I"), projects.choose_files)
        view, looks = self._menu(self.tr("&View")), QActionGroup(self)
        themes = {
            "system": self.tr("As the system"),
            "light": self.tr("Light"),
            "dark": self.tr("Dark"),
        }
        for choice, text in themes.items():
            action = looks.addAction(
                view.addAction(text, lambda one=choice: self.theme_chosen.emit(one))
            )
            action.setCheckable(True)
            action.setChecked(choice == settings.theme)
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)
        self.badge = label(self.tr("Built-in · nothing leaves this computer"), wrap=False)
        self.badge.setObjectName("badge")
        self.addWidget(self.badge)

    def _menu(self, text: str) -> QMenu:
        menu, opener = QMenu(self), QToolButton()
        opener.setText(f"{text} ▾")
        opener.setMenu(menu)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(opener)
        return menu
