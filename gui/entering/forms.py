"""A form for one record, and a grid for a round. What was typed outlasts a refusal."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ...core.suggesting.forms import Blank, Round
from ...core.tools.calls import Step
from ..widgets import Dialog, button, label, row

_LONGEST = 1_000_000


def _editor(blank: Blank, name: str) -> tuple[QWidget, QLineEdit]:
    """The widget, and the line in it that holds the text."""
    line = widget = QLineEdit(maxLength=_LONGEST)
    if blank.choices:
        widget = QComboBox(editable=True)
        widget.setLineEdit(line)
        widget.setCompleter(None)  # pyright: ignore[reportArgumentType]
        widget.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        widget.addItems(["", *blank.choices])
    line.setText(blank.text)
    line.setPlaceholderText(blank.hint)
    widget.setAccessibleName(name)
    return widget, line


class _Rows(QScrollArea):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # The arrow keys move the cursor, and the view follows it.


class _Sheet(Dialog):
    filled = Signal(object)

    def __init__(self, parent: QWidget, title: str, inside: QLayout) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        body, scroll = QWidget(), _Rows(widgetResizable=True)
        body.setLayout(inside)
        inside.setContentsMargins(0, 0, 6, 0)
        scroll.setWidget(body)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll = scroll
        self.problem, self._untouched = label(kind="error"), self.read()
        self._save = button(self.tr("Save…"), self._send, "primary")
        self.column.addWidget(label(title, "title"))
        self.column.addWidget(scroll, 1)
        self.column.addWidget(self.problem)
        self.column.addLayout(row(None, button(self.tr("Cancel"), self.reject), self._save))
        self.ensurePolished()
        inside.activate()  # Its rows were measured before the style sheet padded them.
        wanted = body.sizeHint()
        spare_line = self.fontMetrics().height()  # For a problem that takes two.
        around = self.sizeHint().height() - scroll.sizeHint().height() + spare_line
        self.resize(min(max(wanted.width() + 70, 460), 1100), min(wanted.height() + around, 640))

    def _fill_in_turn(self, lines: Sequence[QLineEdit]) -> None:
        """The cursor starts in the first, and Enter goes on from each, ending at Save."""
        for line, after in zip(lines, [*lines[1:], self._save], strict=False):
            line.returnPressed.connect(partial(self._go_to, after))
        for line in lines[:1]:
            line.setFocus()

    def _go_to(self, part: QWidget) -> None:
        part.setFocus(Qt.FocusReason.TabFocusReason)
        self._scroll.ensureWidgetVisible(part)

    def read(self) -> Any:
        raise NotImplementedError

    def reject(self) -> None:
        """Esc also denies the approval that follows, and is easily pressed twice."""
        warning = self.tr("What you entered is not saved. Cancel again to discard it.")
        if self.read() == self._untouched or self.problem.text() == warning:
            super().reject()
        else:
            self.problem.setText(warning)

    def _send(self) -> None:
        if not (typed := self.read()):
            self.problem.setText(self.tr("Nothing has been entered or changed."))
            return
        self.hide()
        self.filled.emit(typed)

    def hear(self, step: Step) -> None:
        if step.status in ("changed", "ok"):
            self.deleteLater()
        else:
            self.problem.setText(step.message)
            self.show()


class RecordForm(_Sheet):
    """Gives the values by column: for a record that is there, only those that were changed."""

    def __init__(self, parent: QWidget, title: str, blanks: Sequence[Blank], is_new: bool) -> None:
        form = QFormLayout()
        self.lines: dict[str, QLineEdit] = {}
        for blank in blanks:
            widget, self.lines[blank.column] = _editor(blank, blank.heading)
            form.addRow(label(blank.heading[:40], wrap=False), widget)
        self._was = {name: "" if is_new else line.text() for name, line in self.lines.items()}
        super().__init__(parent, title, form)
        self._fill_in_turn(list(self.lines.values()))

    def read(self) -> dict[str, str]:
        return {n: line.text() for n, line in self.lines.items() if line.text() != self._was[n]}


class RoundGrid(_Sheet):
    """Gives the values of each row in which anything was entered."""

    def __init__(self, parent: QWidget, title: str, planned: Round, owner: str) -> None:
        """`owner` heads the names: Pond, Pen or Hive."""
        self._round, grid, whole = planned, QGridLayout(), QVBoxLayout()
        grid.setHorizontalSpacing(10)
        self.lines: dict[tuple[str, str], QLineEdit] = {}
        widget, self.time = _editor(planned.time, planned.time.heading)
        whole.addLayout(row(label(planned.time.heading, wrap=False), widget, None))
        grid.addWidget(label(owner[:30], "status", wrap=False), 0, 0)
        for place, blank in enumerate(planned.blanks, 1):
            grid.addWidget(label(blank.heading[:30], "status", wrap=False), 0, place)
        for at, name in enumerate(planned.names, 1):
            grid.addWidget(label(name[:30], "headline", wrap=False), at, 0)
            for place, blank in enumerate(planned.blanks, 1):
                widget, line = _editor(blank, f"{name}: {blank.heading}")
                self.lines[name, blank.column] = line
                grid.addWidget(widget, at, place)
        whole.addLayout(grid)
        whole.addStretch()
        super().__init__(parent, title, whole)
        for cell, line in self.lines.items():
            if last := planned.last.get(cell):
                line.setPlaceholderText(self.tr("last: {value}").format(value=last))
        self._fill_in_turn(list(self.lines.values()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down stay in the column, for those who take one meter round every pond."""
        lines, across = list[QWidget](self.lines.values()), len(self._round.blanks)
        step = {Qt.Key.Key_Up: -across, Qt.Key.Key_Down: across}.get(Qt.Key(event.key()))
        if not step or (now := self.focusWidget()) not in lines:
            super().keyPressEvent(event)
        elif 0 <= (place := lines.index(now) + step) < len(lines):
            self._go_to(lines[place])

    def read(self) -> list[dict[str, str]]:
        planned, rows = self._round, {}
        for (name, column), line in self.lines.items():
            if line.text().strip():
                first = {planned.owner: name, planned.time.column: self.time.text()}
                rows.setdefault(name, first)[column] = line.text()
        return list(rows.values())
