"""Works the real window with the mouse and keyboard."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 20_000


def said_in(part):
    return " ".join(one.text() for one in part.findChildren(QLabel) if one.isVisible())


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.map = qtbot, window, window.stage.map.view

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Until the agent has finished, and the map shows all that it was asked to."""
        self.until(lambda: not self.window.worker.is_busy)
        for thread in (self.window.finding, self.window.finding, self.window.drawing):
            done = []
            thread.run(object(), lambda: None, done.append)
            self.until(lambda done=done: done)

    def find(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        shown = [b for b in buttons if b.isVisible() and text in (b.accessibleName(), b.text())]
        return shown[-1] if shown else None

    def click(self, text, within=None):
        self.until(lambda: self.find(text, within))
        self.qtbot.mouseClick(self.find(text, within), LEFT)

    def pick(self, menu, item):
        """Clicks an item in one of the toolbar's menus."""
        opener = self.find(menu, self.window.toolbar)
        shown = opener.menu()
        shown.popup(opener.mapToGlobal(opener.rect().bottomLeft()))
        self.pick_from(shown, item)

    def pick_from(self, menu, item):
        [action] = [one for one in menu.actions() if one.text() == item]
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def press(self, keys, within=None):
        """Keys such as "Ctrl+L", to whatever has the focus in the window or a dialog."""
        within = within or self.window
        within.activateWindow()
        self.until(lambda: QApplication.activeWindow() is within)
        self.qtbot.keySequence(within.focusWidget() or within, QKeySequence(keys))

    def type(self, question):
        self.qtbot.keyClicks(self.window.chat.box, question)
        self.qtbot.keyClick(self.window.chat.box, Qt.Key.Key_Return)

    def ask(self, question):
        self.type(question)
        return self.answer()

    def answer(self):
        self.settle()
        return self.window.chat.cards[-1].answer

    def dialog(self, kind=QDialog):
        def shown():
            return [one for one in self.window.findChildren(kind) if one.isVisible()]

        self.until(shown)
        return shown()[-1]

    def drop(self, *paths):
        data, keys = QMimeData(), Qt.KeyboardModifier.NoModifier
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, keys))

    def pixel(self, x, y):
        return QPoint(*self.map.viewport.pixels(np.array([x, y])).round().astype(int).tolist())

    def drag(self, *pixels):
        self.qtbot.mousePress(self.map, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(self.map, pixel)
        self.qtbot.mouseRelease(self.map, LEFT, pos=pixels[-1])
        self.settle()

    def names(self, marks, layer):
        table = self.window.stage.snapshot.table(layer)
        return [table.row_name(row) for row in table.rows_of(marks.get(layer, []))]

    def lit(self, layer):
        """As the frame on screen has them."""
        return self.names(self.map.frame.scene.highlight, layer)

    def selected(self, layer):
        return self.names(self.map.frame.scene.selection, layer)

    def cell(self, layer, name, column):
        table = self.window.stage.snapshot.table(layer)
        return table.values[column].cell(table.values[table.layer.key].cells().index(name))

    def steps(self):
        trace = self.window.trace
        last = trace.topLevelItem(trace.topLevelItemCount() - 1)
        return [last.child(place) for place in range(last.childCount())]

    def choose(self, drop, text):
        """Picks from a drop-down with the mouse."""
        place = drop.findText(text)
        assert place >= 0, [drop.itemText(i) for i in range(drop.count())]
        drop.showPopup()
        view = drop.view()
        index = view.model().index(place, 0)
        view.scrollTo(index)
        self.qtbot.mouseMove(view.viewport(), view.visualRect(index).center())
        self.qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        assert drop.currentText() == text
