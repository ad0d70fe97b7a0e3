from PySide6.QtCore import Qt

from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.dialogs.limits import LimitsDialog
from fieldhand.gui.tables import ResultTable


def open_limits(app):
    next(one for one in app.window.toolbar.project.actions() if one.text() == "Limits…").trigger()
    return app.dialog(LimitsDialog)


def save(app, dialog, decision):
    app.click("Save…", dialog)
    app.click(decision, app.dialog(ApprovalDialog))
    app.settle()


def test_an_edit_is_checked_kept_through_a_denial_and_then_applied(app):
    dialog = open_limits(app)
    lowest = dialog.lines[0].editors[1]
    lowest.setText("six")
    app.click("Save…", dialog)
    assert dialog.isVisible()
    lowest.setText("6")
    save(app, dialog, "Deny")
    assert (dialog.isVisible(), lowest.text()) == (True, "6")
    save(app, dialog, "Approve")
    assert [row[0] for row in app.ask("which ponds need attention").results[0].rows()] == ["C"]


def test_a_removed_limit_is_found_again_in_the_documents(app):
    held = app.window.stage.snapshot.limits
    dialog = open_limits(app)
    app.click("Remove", dialog)
    save(app, dialog, "Approve")
    assert len(app.window.stage.snapshot.limits) == len(held) - 1
    dialog = open_limits(app)
    app.click("Find limits in the documents", dialog)
    app.settle()
    save(app, dialog, "Approve")
    assert set(app.window.stage.snapshot.limits) == set(held)


def test_a_status_has_a_shape_as_well_as_its_word(app):
    app.ask("are all the ponds safe")
    model = app.window.chat.cards[-1].findChild(ResultTable).model()
    good, bad = (model.index(row, 1) for row in (0, 1))
    assert (good.data(), bad.data()) == ("within limits", "needs action")
    shapes = [one.data(Qt.ItemDataRole.DecorationRole).createAlphaMask() for one in (good, bad)]
    assert shapes[0] != shapes[1]
