import csv
import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QLineEdit, QMessageBox

from driving import LEFT
from fieldhand.core.settings import home
from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.dialogs.restore import RestoreDialog
from fieldhand.gui.entering.forms import RecordForm, RoundGrid

POND_B = (540250, 9199965)


def enter(app, item):
    menu = app.window.toolbar.entries
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == item).trigger()


def approve(app):
    dialog = app.dialog(ApprovalDialog)
    said = " ".join(one.text() for one in dialog.findChildren(QLabel))
    app.click("Approve", dialog)
    assert app.answer().status == "changed"
    return said


def fill(app, kind, **values):
    form = app.dialog(kind)
    for name, text in values.items():
        form.lines[name].setText(text)
    app.click("Save…", form)
    return form


def click_map(app, *places):
    for place in places:
        app.qtbot.mouseClick(app.window.stage.map.pencil, LEFT, pos=app.pixel(*place))


def test_a_card_opens_a_form_that_keeps_what_was_typed_when_it_is_refused(app):
    app.drag(app.pixel(*POND_B))
    app.click("Edit")
    fill(app, RecordForm, ph="68", count="1150")
    app.settle()
    form = app.dialog(RecordForm)
    assert "14" in form.problem.text()
    assert form.lines["count"].text() == "1150"
    fill(app, RecordForm, ph="6,8")
    assert "Proposed by: You" in approve(app)
    assert (app.cell("ponds", "B", "ph"), app.cell("ponds", "B", "count")) == (6.8, 1150)


def test_a_morning_round_is_one_grid_and_one_approval(app):
    before = len(app.window.stage.snapshot.table("readings"))
    enter(app, "Morning round: readings…")
    grid = app.dialog(RoundGrid)
    assert grid.lines["B", "ph"].placeholderText() == "last: 6.2"
    assert all(line.visibleRegion().boundingRect() == line.rect() for line in grid.lines.values())
    app.qtbot.keyClicks(grid.lines["A", "ph"], "7,3")
    app.qtbot.keyClicks(grid.lines["C", "do_mg_l"], "0.4")
    app.qtbot.keyClick(grid, Qt.Key.Key_Escape)
    assert "not saved" in grid.problem.text()
    app.click("Save…", grid)
    assert "far from the last one, 3.6 mg/L" in approve(app)
    readings = app.window.stage.snapshot.table("readings")
    added = [readings.values[name].cells()[before:] for name in ("pond", "ph", "do_mg_l")]
    assert added == [["A", "C"], [7.3, None], [None, 0.4]]


def test_a_cell_is_edited_in_a_sorted_table(app):
    app.window.tabs.setCurrentWidget(app.window.records)
    app.window.records.choose("trees")
    table = app.window.records.table
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    table.setCurrentIndex(table.model().index(0, 2))
    app.qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.findChild(QLineEdit)
    editor.setText("215 mm")
    app.qtbot.keyClick(editor, Qt.Key.Key_Return)
    approve(app)
    assert app.cell("trees", "T060", "dbh_cm") == 21.5
    assert [table.model().index(0, place).data() for place in (0, 2)] == ["T060", "21.5"]
    assert table.currentIndex().data() == "21.5"


def test_a_tree_is_placed_and_moved(app):
    enter(app, "New tree, on the map…")
    click_map(app, (540150, 9200080))
    assert "easting" not in app.dialog(RecordForm).lines
    fill(app, RecordForm, tag="T900")
    assert "outside every plot" in approve(app)
    assert app.cell("trees", "T900", "easting") == pytest.approx(540150, abs=1)
    app.map.bring_into_view({})
    app.settle()
    app.drag(app.pixel(540150, 9200080))
    app.click("Move to…")
    click_map(app, (540250, 9200025))
    shown = app.dialog(ApprovalDialog).map
    app.until(lambda: shown.frame and "trees" in shown.frame.scene.highlight)
    approve(app)
    assert app.ask("how many trees in plot B").results[0].value == 19


@pytest.mark.parametrize(
    ("item", "values", "question"),
    [
        ("New pond, on the map…", {"pond": "D"}, "area of pond D"),
        ("New layer of outlines…", {"layer": "beds", "called": "Top"}, "area of bed Top"),
    ],
)
def test_an_outline_is_drawn(app, item, values, question):
    enter(app, item)
    pencil = app.window.stage.map.pencil
    click_map(app, (540110, 9200000), (540190, 9200000), (540300, 9200090))
    app.qtbot.keyClick(pencil, Qt.Key.Key_Backspace)
    click_map(app, (540190, 9200050), (540110, 9200050))
    app.qtbot.keyClick(pencil, Qt.Key.Key_Return)
    fill(app, RecordForm, **values)
    approve(app)
    assert app.ask(question).results[0].value == pytest.approx(0.4, rel=0.05)


def test_rows_are_unticked_and_a_large_deletion_needs_a_second_step(app):
    app.type("delete the trees in plot A")
    dialog = app.dialog(ApprovalDialog)
    assert not dialog.approve.isEnabled()
    first = dialog.table.model().index(0, 0)
    spared, box = first.data(), dialog.table.visualRect(first)
    app.qtbot.mouseClick(
        dialog.table.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y())
    )
    assert (dialog.sure.text(), dialog.approve.text()) == (
        "Yes, delete 29 rows",
        "Approve 29 of 30",
    )
    dialog.sure.click()
    app.click("Approve", dialog)
    app.settle()
    assert app.ask("which trees are in plot A").results[0].columns[0].values.cells() == [spared]


def test_history_lists_one_features_changes_and_undoes_an_older_one(app, monkeypatch, tmp_path):
    for question in ("set the count of pond B to 1100", "mark T014 as dead"):
        app.type(question)
        approve(app)
    app.map.bring_into_view({})
    app.settle()
    app.drag(app.pixel(*POND_B))
    app.click("History", app.window.stage.map.card)
    app.settle()
    changes = app.window.history.changes
    asked = [changes.topLevelItem(place).text(4) for place in range(changes.topLevelItemCount())]
    assert asked == ["set the count of pond B to 1100", ""]
    changes.setCurrentItem(changes.topLevelItem(0))
    app.click("Undo this…")
    approve(app)
    assert (app.cell("ponds", "B", "count"), app.cell("trees", "T014", "health")) == (1200, "dead")
    app.until(lambda: "undone by" in changes.topLevelItem(0).text(3))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "log.csv"), ""))
    app.click("Export the audit log…")
    app.until(lambda: "log.csv" in app.window.notice.text())
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [call["tool"] for call in csv.DictReader(file)][-1] == "undo"


def test_another_programs_edit_shows_unasked(app):
    with closing(sqlite3.connect(home() / "Sample farm.gpkg")) as other, other:
        other.execute("UPDATE ponds SET count = 7 WHERE pond = 'B'")
    app.until(lambda: app.cell("ponds", "B", "count") == 7)


def test_an_unexpected_fault_is_told_briefly_and_logged_and_the_window_goes_on(app, caplog):
    app.window.worker.run(lambda *_: 1 / 0)
    box = app.dialog(QMessageBox)
    assert "fault of its own" in box.text()
    assert "ZeroDivisionError" in caplog.text
    box.accept()
    assert app.ask("how many ponds").results[0].value == 3


def test_a_project_that_will_not_open_offers_the_backup_made_on_closing(app, open_window):
    app.type("mark T014 as dead")
    approve(app)
    app.window.close()
    (home() / "Sample farm.gpkg").write_bytes(b"ruined" * 999)
    app = open_window(None)
    dialog = app.dialog(RestoreDialog)
    dialog.backups.setCurrentRow(0)
    app.click("Restore", dialog)
    assert "before restore" in app.dialog(QMessageBox).text()
    app.settle()
    assert app.cell("trees", "T014", "health") == "dead"
