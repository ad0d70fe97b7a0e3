import json

import pytest
from PySide6.QtWidgets import QAbstractButton, QSplitter

from fieldhand.core.settings import Layout, Settings
from fieldhand.gui.chart import ChartView


def test_the_layout_outlasts_a_restart(open_window):
    Settings().update(layout=Layout(place=(10, 40, 780, 700)))
    window = open_window(as_it_was_left=True).window
    across, down = window.findChildren(QSplitter)
    window.setGeometry(6, 50, 790, 680)
    across.moveSplitter(370, 1)
    down.moveSplitter(330, 1)
    window.tabs.setCurrentWidget(window.history)
    left = window.geometry(), across.sizes(), down.sizes()
    window.close()

    window = open_window(as_it_was_left=True).window
    assert (window.geometry(), *(one.sizes() for one in window.findChildren(QSplitter))) == left
    assert window.tabs.currentWidget() is window.history


@pytest.mark.parametrize("place", [(5000, -3000, 780, 600), (0, 0, 3800, 2100), (9, 90, -5, 0)])
def test_a_layout_from_another_screen_does_not_strand_the_window(open_window, place):
    Settings().update(layout=Layout(place=place, chat_width=3000, tabs_height=2000, tab=9))
    window = open_window(as_it_was_left=True).window
    assert window.screen().availableGeometry().contains(window.geometry())
    assert window.stage.width() >= 300 and window.stage.height() >= 200


def test_a_damaged_layout_costs_no_other_setting(home):
    saved = {"theme": "dark", "text_percent": 0, "layout": {"place": [1, 2, 10**12]}}
    (home / "settings.json").write_text(json.dumps(saved))
    assert Settings.load() == Settings(theme="dark")


def test_a_dialog_is_no_larger_than_the_screen(app):
    app.pick("Project", "Limits…")
    dialog = app.dialog()
    assert dialog.width() <= dialog.screen().availableGeometry().width()


def test_larger_text_is_remembered_and_hides_no_command(app, open_window):
    usual = app.window.chat.box.fontMetrics().height()
    app.pick("View", "Largest text")
    larger = app.window.chat.box.fontMetrics().height()
    assert larger > 1.25 * usual
    app.window.close()

    window = open_window().window
    assert window.chat.box.fontMetrics().height() == larger
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
    for command in window.toolbar.findChildren(QAbstractButton):
        assert command.visibleRegion().boundingRect() == command.rect()


def test_dark_is_remembered(app, open_window):
    app.pick("View", "Dark")
    app.window.close()
    assert open_window().window.chat.grab().toImage().pixelColor(3, 3).lightness() < 60


def test_the_tabs_are_enlarged_and_shrunk_by_key(app):
    before = app.window.tabs.height()
    app.press("Ctrl+E")
    assert app.window.tabs.height() > before + 100
    app.press("Ctrl+E")
    assert app.window.tabs.height() == before


def test_names_on_the_map_and_charts_grow_with_the_text(app):
    app.ask("oxygen in pond C over the last 7 days")
    chart = app.window.chat.cards[-1].findChild(ChartView)
    usual = chart.height()
    app.pick("View", "Largest text")
    app.until(lambda: app.map.frame.viewport.pixel_ratio == 1.4 * app.map.devicePixelRatioF())
    app.settle()
    assert app.map.frame.viewport.box == pytest.approx(app.map.viewport.box, abs=1)
    assert chart.height() == round(1.4 * usual)
