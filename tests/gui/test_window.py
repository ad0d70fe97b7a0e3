from datetime import date

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from driving import LEFT
from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.dialogs.layer_settings import LayerSettings

EDIT = "mark T014 as dead"
POND_B = (540250, 9199965)


def test_ask_watch_deny_approve_and_reopen(app, open_window):
    app.click("Which ponds need attention?")
    assert "Pond C needs action: oxygen 3.6" in app.answer().text
    assert [step.text(1) for step in app.steps()] == ["✓ Done"]
    assert app.lit("ponds") == ["B", "C"]

    app.type(EDIT)
    dialog = app.dialog(ApprovalDialog)
    grid = dialog.table.model()
    assert [grid.index(0, place).data() for place in range(4)] == [
        "T014",
        "health",
        "healthy",
        "dead",
    ]
    assert [step.text(1) for step in app.steps()] == ["… Waiting for you"]
    app.click("Deny", dialog)
    assert "nothing was changed" in app.answer().text
    assert app.cell("trees", "T014", "health") == "healthy"

    app.type(EDIT)
    app.click("Approve", app.dialog(ApprovalDialog))
    assert app.answer().status == "changed"
    assert app.lit("trees") == ["T014"]
    app.window.close()
    assert open_window().cell("trees", "T014", "health") == "dead"


def test_the_sample_ends_today(app):
    assert max(app.window.stage.snapshot.table("readings").values["date"].cells()) == str(
        date.today()
    )


def test_enter_in_the_dialog_denies(app):
    app.type(EDIT)
    app.qtbot.keyClick(app.dialog(ApprovalDialog), Qt.Key.Key_Return)
    assert app.answer().steps[0].status == "denied"


def test_the_dialog_lists_every_row_of_a_large_change(app):
    app.type("delete all the trees in plot A")
    grid = app.dialog(ApprovalDialog).table.model()
    assert (grid.rowCount(), grid.index(29, 0).data()) == (30, "T030")


def test_stop_works_while_a_dialog_waits(app):
    app.type(EDIT)
    app.dialog(ApprovalDialog)
    assert not (app.window.chat.box.isEnabled() or app.window.toolbar.isEnabled())
    app.click("Stop")
    assert app.answer().status == "stopped"
    assert app.ask("how many dead trees").results[0].value == 7


def test_closing_while_a_dialog_waits_changes_nothing(app, open_window):
    app.type(EDIT)
    app.dialog(ApprovalDialog)
    app.window.close()
    assert open_window().cell("trees", "T014", "health") == "healthy"


def test_a_step_opens_to_its_arguments_and_result(app):
    app.ask("area of plot B")
    arguments, result = (app.steps()[0].child(place).text(0) for place in (0, 1))
    assert 'layer: "plots"' in arguments
    assert "value: 0.5" in result


def test_clicking_an_earlier_answer_restores_its_map(app):
    app.ask("area of plot A")
    first_view = app.map.viewport
    app.ask("biomass of pond C")
    app.qtbot.mouseClick(app.window.chat.cards[0].headline, LEFT)
    app.settle()
    assert (app.lit("plots"), app.lit("ponds"), app.map.viewport) == (["A"], [], first_view)


def test_a_feature_shows_its_record_and_questions(app):
    app.drag(app.pixel(*POND_B))
    assert "tilapia" in [one.text() for one in app.window.stage.map.card.findChildren(QLabel)]
    app.click("What is the biomass of pond B?")
    assert app.answer().results[0].value == 372


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(app):
    start = app.pixel(*POND_B)
    app.drag(QPoint(300, 200), QPoint(340, 230))
    moved, scale = app.pixel(*POND_B), app.map.viewport.metres_per_pixel
    assert moved - start == QPoint(40, 30)
    at, none = QPointF(moved), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(
        app.map,
        QWheelEvent(at, at, QPoint(), QPoint(0, 120), *none, Qt.ScrollPhase.NoScrollPhase, False),
    )
    assert app.map.viewport.metres_per_pixel < scale
    assert (app.pixel(*POND_B) - moved).manhattanLength() <= 2


def test_a_dropped_project_opens_and_recent_leads_back(app, farm_file):
    app.drop(farm_file)
    app.until(lambda: app.window.windowTitle().startswith("farm"))
    app.window.toolbar.recent.aboutToShow.emit()
    app.window.toolbar.recent.actions()[1].trigger()
    app.until(lambda: app.window.windowTitle().startswith("Sample farm"))


def test_a_file_that_is_no_project_is_refused_and_the_old_one_stays(app, tmp_path):
    (tmp_path / "notes.gpkg").write_text("not a database, but long enough to look like one" * 9)
    app.window.projects.open(tmp_path / "notes.gpkg")
    box = app.dialog(QMessageBox)
    assert "not a Fieldhand project" in box.text()
    box.accept()
    assert app.ask("how many ponds").results[0].value == 3


def test_a_project_that_is_gone_is_named_and_the_sample_opens(open_window, tmp_path):
    app = open_window(tmp_path / "gone.gpkg")
    assert "gone.gpkg" in app.dialog(QMessageBox).text()
    assert app.window.windowTitle().startswith("Sample farm")


def test_layer_settings_give_codes_their_words(app):
    app.window.edit_layer_settings("pens")
    dialog = app.dialog(LayerSettings)
    app.qtbot.keyClicks(dialog.editors["pen"].codes, "P1:roadside")
    app.click("Save…", dialog)
    app.click("Approve", app.dialog(ApprovalDialog))
    app.settle()
    assert app.ask("head count of the roadside pen").results[0].value == 24


def test_markup_in_a_question_stays_text(app):
    app.ask("a<b>c</b>")
    bubble = app.window.chat.findChildren(QLabel, "question")[-1]
    assert (bubble.text(), bubble.textFormat()) == ("a<b>c</b>", Qt.TextFormat.PlainText)
