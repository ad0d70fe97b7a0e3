import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QPushButton

from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.importing.adjusting import Adjusting
from fieldhand.gui.importing.dialog import ImportDialog
from fieldhand.gui.importing.preview import Preview
from fieldhand.gui.importing.question import Question

NESTS = "nest,x,y,eggs\nN1,540010,9200010,3\nN2,540020,9200030,4\nN3,,,5\n"
TRAPS = "trap,day,catch,depth\nA,03/04/2026,3,12\nB,05/04/2026,4,15\n"


@pytest.fixture
def bring(app, tmp_path):
    def bring(name, text):
        (tmp_path / name).write_text(text)
        app.drop(tmp_path / name)

    return bring


def page(app, kind):
    dialog = app.dialog(ImportDialog)
    app.until(lambda: isinstance(dialog.page, kind) and dialog.page.isEnabled())
    return dialog.page


def said(widget):
    return " ".join(one.text() for one in widget.findChildren(QLabel))


def pick(app, starting):
    buttons = page(app, Question).findChildren(QPushButton)
    app.click(next(b.accessibleName() for b in buttons if b.accessibleName().startswith(starting)))


def answer_with(app, option):
    """Takes the choice that asks for day first or month first, whatever its words."""
    first, second = (b for b in page(app, Question).findChildren(QPushButton))
    app.click({"dmy": first, "mdy": second}[option].accessibleName())


def approve(app):
    page(app, Preview)
    app.click("Import", app.dialog(ImportDialog))
    return app.answer()


def cells(app, layer, column):
    return app.window.stage.snapshot.table(layer).values[column].cells()


def test_the_likely_system_is_offered_and_its_result_shown_on_a_map(app, bring):
    bring("nests.csv", NESTS)
    assert "--crs" not in said(page(app, Question))
    pick(app, "WGS 84 / UTM zone 49S")
    preview = page(app, Preview)
    app.until(lambda: preview.map.frame and preview.map.frame.scene.highlight)
    assert set(preview.map.frame.scene.snapshot.tables) >= {"nests", "plots"}
    assert preview.tabs.currentWidget().model().index(1, 0).data() == "N2"
    assert "no position" in said(preview)
    assert app.window.stage.snapshot.find("nests") is None
    assert approve(app).status == "changed"
    assert app.ask("total eggs").results[0].value == 12


def test_a_system_is_searched_for_where_none_is_likely(app, bring, tmp_path):
    app.window.projects.create(tmp_path / "new")
    app.settle()
    bring("nests.csv", NESTS)
    app.qtbot.keyClicks(page(app, Question).system.typed, "utm 49s")
    app.click("Continue")
    approve(app)
    assert app.window.stage.snapshot.table("nests").layer.crs == "EPSG:32749"


def test_back_takes_an_answer_back(app, bring):
    bring("traps.csv", TRAPS)
    answer_with(app, "mdy")
    page(app, Preview)
    app.click("‹ Back")
    answer_with(app, "dmy")
    approve(app)
    assert cells(app, "traps", "day") == ["2026-04-03", "2026-04-05"]
    assert len(app.window.chat.cards) == 1


def test_an_assumption_is_changed_where_it_is_stated(app, bring):
    bring("stock.csv", "pen,head\nA,3\nB,4\nTotal,7\n")
    preview = page(app, Preview)
    assert preview.tabs.currentWidget().model().rowCount() == 2
    changers = preview.findChildren(QPushButton)
    changer = next(one for one in changers if "total" in one.accessibleDescription().casefold())
    changer.menu().actions()[0].trigger()
    approve(app)
    assert cells(app, "stock", "pen") == ["A", "B", "Total"]


def test_name_kind_and_unit_are_corrected_before_anything_is_saved(app, bring):
    bring("traps.csv", TRAPS)
    answer_with(app, "dmy")
    page(app, Preview)
    app.click("Name, positions and columns…")
    adjusting = page(app, Adjusting)
    adjusting.name.setText("pots")
    app.choose(adjusting.grids[0].editors["catch"].kind, "Text")
    adjusting.grids[0].editors["depth"].unit.setCurrentText("cm")
    app.click("Read it this way")
    approve(app)
    assert cells(app, "pots", "catch") == ["3", "4"]
    assert app.window.stage.snapshot.table("pots").layer.find("depth").unit == "cm"


def test_a_correction_that_cannot_be_is_explained_and_can_be_taken_back(app, bring):
    bring("stock.csv", "pen,head\nA,3\nB,4\n")
    page(app, Preview)
    app.click("Name, positions and columns…")
    page(app, Adjusting).name.setText("gpkg_contents")
    app.click("Read it this way")
    assert "cannot be called “gpkg_contents”" in said(page(app, Question))
    app.click("‹ Back")
    assert approve(app).status == "changed"


def test_tomorrows_file_shows_its_new_and_its_changed_rows(app, bring):
    bring("stock.csv", "pen,head\nA,3\nB,4\n")
    approve(app)
    bring("stock.csv", "pen,head\nA,3\nB,6\nC,1\n")
    pick(app, "Add its rows to stock")
    tabs = page(app, Preview).tabs
    assert [tabs.tabText(place) for place in range(2)] == ["stock: 1 new", "stock: 1 changed"]
    approve(app)
    assert cells(app, "stock", "head") == [3, 6, 1]


@pytest.mark.parametrize(("text", "kind"), [(TRAPS, Question), ("pen,head\nA,3\nB,4\n", Preview)])
@pytest.mark.parametrize("way", ["Cancel", "Stop", "Escape"])
def test_giving_up_leaves_nothing_and_frees_the_window(app, bring, text, kind, way):
    bring("more.csv", text)
    page(app, kind)
    assert not app.window.toolbar.isEnabled()
    app.qtbot.keyClick(app.dialog(ImportDialog), Qt.Key.Key_Return)
    if way == "Escape":
        app.qtbot.keyClick(app.dialog(ImportDialog), Qt.Key.Key_Escape)
    else:
        app.click(way)
    assert app.answer().status != "changed"
    assert app.window.stage.snapshot.find("more") is None
    assert app.ask("how many ponds").results[0].value == 3


def test_a_file_that_cannot_be_read_is_named_and_the_next_is_taken(app, tmp_path):
    (tmp_path / "blank.csv").touch()
    (tmp_path / "stock.csv").write_text("pen,head\nA,3\nB,4\n")
    app.drop(tmp_path / "blank.csv", tmp_path / "stock.csv")
    app.until(lambda: len(app.window.chat.cards) == 2)
    approve(app)
    assert app.window.chat.cards[0].answer.text == "blank.csv is empty."
    assert cells(app, "stock", "head") == [3, 4]


def test_pasted_rows_are_imported_and_undone_and_redone(app):
    QApplication.clipboard().setText("pen\tweight (kg)\nA\t3,5\nB\t4,25\n")
    app.window.toolbar.imports.actions()[1].trigger()
    approve(app)
    for action, is_there in (("Undo", False), ("Redo", True)):
        app.click(action)
        app.click("Approve", app.dialog(ApprovalDialog))
        app.settle()
        assert (app.window.stage.snapshot.find("pasted rows") is not None) == is_there
    assert app.ask("total weight of pasted rows").results[0].value == 7.75


def test_pasting_nothing_says_what_to_do(app):
    QApplication.clipboard().clear()
    app.window.toolbar.imports.actions()[1].trigger()
    assert "Copy some rows" in app.dialog(QMessageBox).text()
