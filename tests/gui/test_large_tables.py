import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from driving import LEFT
from fieldhand.core.assistant import Assistant
from support import approve, imported

COUNT = 6000


@pytest.fixture
def app(open_window, tmp_path):
    lines = [
        f"T{n},{10 + n * 37 % 500 / 10},{540_000 + n % 80 * 4},{9_200_000 + n // 80 * 4}"
        for n in range(1, COUNT + 1)
    ]
    (tmp_path / "trees.csv").write_text("\n".join(["tag,dbh_cm,easting,northing", *lines]))
    with Assistant.open(tmp_path / "wood.gpkg", create=True, approver=approve) as assistant:
        imported(assistant, tmp_path / "trees.csv", crs="EPSG:32749")
    app = open_window(tmp_path / "wood.gpkg")
    app.window.tabs.setCurrentWidget(app.window.records)
    return app


def copied_tags(app, table):
    app.qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    app.until(lambda: not table.is_busy)
    return [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()[1:]]


def test_the_last_sorting_wins_and_outlasts_an_edit(app):
    table = app.window.records.table
    table.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    app.until(lambda: not table.is_busy)
    assert copied_tags(app, table) == [f"T{n}" for n in range(COUNT, 0, -1)]
    table.verticalScrollBar().setValue(3000)
    table.model().setData(table.model().index(3000, 1), "77.7")
    app.click("Approve")
    app.settle()
    app.until(lambda: not table.is_busy)
    assert app.cell("trees", "T3000", "dbh_cm") == 77.7
    assert [table.model().index(table.rowAt(0), at).data() for at in (0, 1)] == ["T3000", "77.7"]


def test_a_scattered_selection_is_followed_in_full(app):
    table, fids = app.window.records.table, app.window.stage.snapshot.table("trees").fids
    app.window.select({"trees": fids[1::2]})
    app.settle()
    assert copied_tags(app, table) == [f"T{n}" for n in range(2, COUNT + 1, 2)]
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    app.until(lambda: not table.is_busy)
    table.scrollToBottom()
    is_selected = table.selectionModel().isRowSelected
    assert [is_selected(row) for row in (COUNT - 2, COUNT - 1)] == [True, False]
    last = table.visualRect(table.model().index(COUNT - 1, 0)).center()
    app.qtbot.mouseClick(table.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, last)
    app.settle()
    assert np.array_equal(app.window.stage.selection["trees"], [fids[0], *fids[1::2]])
    app.qtbot.mouseClick(table.viewport(), LEFT, pos=last)
    assert app.names(app.window.stage.selection, "trees") == ["T1"]


def test_a_long_answer_sorts_and_selects(app):
    app.ask("list the trees with dbh over 20")
    table = app.window.chat.cards[-1].tables[0]
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    app.until(lambda: not table.is_busy)
    table.selectAll()
    app.settle()
    expected = [f"T{n}" for n in range(COUNT, 0, -1) if n * 37 % 500 > 100]
    assert copied_tags(app, table) == expected
    assert app.names(app.window.stage.selection, "trees") == expected[::-1]
