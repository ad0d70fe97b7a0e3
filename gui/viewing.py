"""The View menu: going to each panel by key, the size of text, and light or dark."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QMenu

from .theme import apply_theme

if TYPE_CHECKING:
    from .window import MainWindow

_TEXT_PERCENTS = (100, 120, 140)


class Viewing(QObject):
    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        self._fill_places(menu)
        menu.addSeparator()
        sizes = self.tr("Usual text"), self.tr("Larger text"), self.tr("Largest text")
        self._fill_choices(menu, "text_percent", dict(zip(_TEXT_PERCENTS, sizes, strict=True)))
        menu.addSeparator()
        themes = {
            "system": self.tr("Light or dark as the system"),
            "light": self.tr("Light"),
            "dark": self.tr("Dark"),
        }
        self._fill_choices(menu, "theme", themes)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply_look)

    def _fill_places(self, menu: QMenu) -> None:
        window, tabs = self._window, self._window.tabs
        places: list[tuple[str, str, Callable[[], object]]] = [
            (self.tr("Question box"), "Ctrl+L", window.chat.box.setFocus),
            (self.tr("Map"), "Ctrl+M", window.stage.map.view.setFocus),
            *(
                (tabs.tabText(at), f"Ctrl+{at + 1}", partial(self._go_to_tab, at))
                for at in range(tabs.count())
            ),
        ]
        for text, keys, go in places:
            menu.addAction(text, QKeySequence(keys), lambda go=go: go())
        menu.addSeparator()
        enlarge = self.tr("Enlarge the tabs, or shrink them")
        menu.addAction(enlarge, QKeySequence("Ctrl+E"), window.arrangement.enlarge_tabs)
        menu.addAction(self.tr("Put the panels back"), window.arrangement.reset)

    def _go_to_tab(self, place: int) -> None:
        tabs = self._window.tabs
        tabs.setCurrentIndex(place)
        page = tabs.currentWidget()
        rows = page.findChild(QAbstractItemView, options=Qt.FindChildOption.FindDirectChildrenOnly)
        (page if isinstance(page, QAbstractItemView) else rows or page).setFocus()

    def _fill_choices(self, menu: QMenu, setting: str, choices: dict[Any, str]) -> None:
        group = QActionGroup(self)
        for choice, text in choices.items():
            action = group.addAction(menu.addAction(text, partial(self._choose, setting, choice)))
            action.setCheckable(True)
            action.setChecked(choice == getattr(self._window.settings, setting))

    def _choose(self, setting: str, choice: object) -> None:
        self._window.settings.update(**{setting: choice})
        self.apply_look()

    def apply_look(self) -> None:
        window, settings = self._window, self._window.settings
        colours = apply_theme(window, settings.theme, settings.text_percent)
        window.stage.set_look(colours, settings.text_percent / 100)
        for card in window.chat.cards:
            card.fit_tables()
