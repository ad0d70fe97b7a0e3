from PySide6.QtCore import Qt

from fieldhand.gui.about import AboutDialog


def test_about_lists_each_library_with_its_licence_but_no_test_tool(app):
    dialog = AboutDialog(app.window, app.window.finding)
    dialog.open()
    app.until(dialog.rows.topLevelItemCount)

    def found(name):
        return dialog.rows.findItems(name, Qt.MatchFlag.MatchFixedString)

    assert "LGPL" in found("PySide6_Essentials")[0].text(2)
    assert found("anthropic") and not found("pytest")
    dialog.rows.setCurrentItem(found("shapely")[0])
    app.until(lambda: "GNU LESSER GENERAL PUBLIC" in dialog.notices.toPlainText())
