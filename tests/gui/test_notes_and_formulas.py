import numpy as np
from PySide6.QtWidgets import QLabel

from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.dialogs.formulas import FormulaDialog


def decide(app, choice="Approve"):
    dialog = app.dialog(ApprovalDialog)
    said = " ".join(one.text() for one in dialog.findChildren(QLabel))
    app.click(choice, dialog)
    app.settle()
    return said


def cells(tree):
    rows = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [[row.text(place) for place in range(tree.columnCount())] for row in rows]


def on_the_card(app):
    return [one.text() for one in app.window.stage.map.card.findChildren(QLabel)]


def test_a_note_is_added_from_a_card_then_reworded_deleted_and_restored(app):
    pane, words = app.window.notes, "The <b>north</b> bank is slumping"
    app.window.select({"ponds": np.array([2])})
    app.click("Add a note")
    app.qtbot.keyClicks(pane.box, "two words")
    app.click("Save note…")
    assert "3 words" in app.answer().text and pane.box.text() == "two words"

    pane.box.setText(words)
    app.click("Save note…")
    assert "on pond B" in decide(app)
    assert cells(pane.notes)[0][:2] == [words, "Pond B"] and words in on_the_card(app)

    pane.notes.setCurrentItem(pane.notes.topLevelItem(0))
    app.click("Edit note")
    pane.box.setText("The bank was mended")
    app.click("Save note…")
    assert f"Was: “{words}”" in decide(app)
    assert cells(pane.notes)[0][:2] == ["The bank was mended", "Pond B"]

    app.click("Delete note…")
    decide(app)
    assert cells(pane.notes) == [] and "The bank was mended" not in on_the_card(app)
    app.type("undo")
    decide(app)
    assert len(cells(pane.notes)) == 1


def own_measures(app):
    actions = app.window.toolbar.project.actions()
    next(one for one in actions if one.text() == "Own measures…").trigger()
    return app.dialog(FormulaDialog)


def test_a_formula_is_previewed_saved_and_deleted(app):
    dialog = own_measures(app)
    dialog.layer.setCurrentText("Trees")
    dialog.name.setText("volume")
    dialog.unit.setText("m3")
    dialog.formula.setText("0.00005 * dbh^2 * hight")
    app.settle()
    assert "“hight”" in dialog.problem.text() and not dialog.save.isEnabled()
    dialog.formula.setText("0.00005 * dbh^2 * height")
    app.settle()
    assert cells(dialog.rows)[0] == ["T001", "13.7", "12.3", "0.115"]

    app.click("Save…", dialog)
    decide(app, "Deny")
    assert dialog.isVisible() and dialog.name.text() == "volume"
    app.click("Save…", dialog)
    assert "dbh_cm in cm" in decide(app)
    assert "0.115 m³" in app.ask("volume of T001").text

    dialog = own_measures(app)
    dialog.measure.setCurrentText("volume")
    assert dialog.formula.text() == "0.00005 * dbh^2 * height"
    app.click("Delete…", dialog)
    decide(app)
    assert app.window.stage.snapshot.table("trees").layer.measures == ()
