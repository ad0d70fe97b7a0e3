"""For those with no mouse, and those who have the screen read to them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollArea,
    QTabBar,
    QWidget,
)

from fieldhand.gui.dialogs.approval import ApprovalDialog

POND_B = (540250, 9199965)
DIALOGS = [
    ("Project", "Restore a backup…"),
    ("Project", "Documents…"),
    ("Project", "Limits…"),
    ("Project", "Own measures…"),
    ("Enter", "Morning round: readings…"),
    ("Enter", "New reading…"),
    ("Conversation", "Build a question…"),
    ("Conversation", "Earlier conversations…"),
    ("Settings", "Language model…"),
    ("Settings", "Other programs…"),
    ("Settings", "About Fieldhand…"),
]


def is_a_control(part):
    """Shown or not, and not a mere piece of another control."""
    holder = part.parentWidget()
    is_a_piece = isinstance(holder, QComboBox | QAbstractSpinBox | QAbstractItemView | QLineEdit)
    takes_keys = part.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    is_passive = isinstance(part, QScrollArea | QHeaderView) or part.focusProxy()
    return (takes_keys or isinstance(part, QAbstractButton)) and not (is_a_piece or is_passive)


def unnamed(window):
    labelled = {one.buddy() for one in window.findChildren(QLabel) if one.text()}

    def is_named(part):
        name = part.accessibleName() or (isinstance(part, QAbstractButton) and part.text()) or ""
        name = part.tabText(0) if isinstance(part, QTabBar) else name
        return part in labelled or any(letter.isalpha() for letter in name)

    parts = [part for part in window.findChildren(QWidget) if part.window() is window]
    return [
        f"{window.windowTitle()}: {type(part).__name__} in {type(part.parentWidget()).__name__}"
        for part in parts
        if is_a_control(part) and not is_named(part)
    ]


def test_every_control_has_a_name(app, tmp_path):
    app.drag(app.pixel(*POND_B))
    app.ask("mean dbh per plot")
    app.click("Layers")
    found = unnamed(app.window)

    def look():
        dialog = app.dialog()
        found.extend(unnamed(dialog))
        dialog.reject()
        app.settle()

    for menu, item in DIALOGS:
        app.pick(menu, item)
        app.settle()
        look()
    app.window.edit_layer_settings("trees")
    look()
    app.type("delete all the trees in plot A")
    look()
    app.ask("how often should the pH meter be calibrated")
    app.click("pond-sop.md · Meter care ↗")
    look()
    (tmp_path / "hives.csv").write_text("hive,frames\nH1,8\nH2,9\n")
    app.drop(tmp_path / "hives.csv")
    app.until(lambda: app.find("Import", app.dialog()))
    look()
    assert not found, "\n".join(found)


def tab_round(app):
    stops = []
    while True:
        app.press("Tab")
        if QApplication.focusWidget() in stops:
            return stops
        stops.append(QApplication.focusWidget())


def test_tab_goes_round_the_window_as_it_is_read(app):
    app.ask("mean dbh per plot")
    window, stops = app.window, tab_round(app)
    read = [app.map, window.trace, app.find("Project"), app.find("Undo"), app.find("Hide")]
    read += [app.find("Which ponds need attention?"), window.chat.cards[0], app.find("Copy table")]
    read += [window.chat.box]
    assert [one for one in stops if one in read] == read


def test_every_stop_shows_that_it_has_the_focus(app):
    app.ask("mean dbh per plot")
    unseen = []
    for part in tab_round(app):
        part.setFocus(Qt.FocusReason.TabFocusReason)
        with_focus = part.grab().toImage()
        part.clearFocus()
        if part.grab().toImage() == with_focus:
            unseen.append(part.accessibleName())
    assert unseen == []


def test_keys_lead_to_each_panel_and_back(app):
    window = app.window
    for keys, part in (
        ("Ctrl+M", app.map),
        ("Ctrl+1", window.trace),
        ("Ctrl+2", window.records.table),
        ("Ctrl+3", window.history.changes),
        ("Ctrl+4", window.notes.notes),
        ("Ctrl+L", window.chat.box),
    ):
        app.press(keys)
        assert part.hasFocus(), keys


def test_enter_presses_the_button_that_has_the_focus(app):
    app.find("Which ponds need attention?").setFocus()
    app.press("Return")
    assert "Pond C needs action" in app.answer().text


def test_up_brings_back_the_last_question(app):
    app.ask("how many ponds")
    app.press("Up")
    assert app.window.chat.box.text() == "how many ponds"


def test_undo_takes_back_typing_before_it_touches_records(app):
    app.qtbot.keyClicks(app.window.chat.box, "zz")
    app.press("Ctrl+Z")
    app.press("Ctrl+Z")
    app.settle()
    assert not (app.window.chat.box.text() or app.window.findChildren(ApprovalDialog))


def test_answers_and_notices_are_announced(app, monkeypatch):
    heard = []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda one: heard.append(one.message()))
    answer = app.ask("mean dbh per plot")
    app.click("Copy table")
    assert heard == [answer.text, "Copied 3 rows. Paste them into your spreadsheet."]
