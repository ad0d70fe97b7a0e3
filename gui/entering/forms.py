"""A form for one record, and a grid for a round. What was typed outlasts a refusal."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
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
from ..widgets import button, label, row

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


class _Sheet(QDialog):
    filled = Signal(object)

    def __init__(self, parent: QWidget, title: str, inside: QLayout) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        body, scroll = QWidget(), QScrollArea(widgetResizable=True)
        body.setLayout(inside)
        inside.setContentsMargins(0, 0, 6, 0)
        scroll.setWidget(body)
        self.problem, self._untouched = label(kind="error"), self.read()
        save = button(self.tr("Save…"), self._send, "primary")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 18)
        layout.addWidget(label(title, "title"))
        layout.addWidget(scroll, 1)
        layout.addWidget(self.problem)
        layout.addLayout(row(None, button(self.tr("Cancel"), self.reject), save))
        self.ensurePolished()
        wanted = body.sizeHint()
        self.resize(min(max(wanted.width() + 70, 460), 1100), min(wanted.height() + 190, 640))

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

    def read(self) -> dict[str, str]:
        return {n: line.text() for n, line in self.lines.items() if line.text() != self._was[n]}


class RoundGrid(_Sheet):
    """Gives the values of each row in which anything was entered."""

    def __init__(self, parent: QWidget, title: str, planned: Round) -> None:
        self._round, grid, whole = planned, QGridLayout(), QVBoxLayout()
        self.lines: dict[tuple[str, str], QLineEdit] = {}
        widget, self.time = _editor(planned.time, planned.time.heading)
        whole.addLayout(row(label(planned.time.heading, wrap=False), widget, None))
        for place, blank in enumerate(planned.blanks, 1):
            grid.addWidget(label(blank.heading[:30], "status", wrap=False), 0, place)
        for at, name in enumerate(planned.names, 1):
            grid.addWidget(label(name[:30], "headline", wrap=False), at, 0)
            for place, blank in enumerate(planned.blanks, 1):
                widget, line = _editor(blank, f"{name}: {blank.heading}")
                if last := planned.last.get((name, blank.column)):
                    line.setPlaceholderText(parent.tr("last: {value}").format(value=last))
                line.returnPressed.connect(lambda: self.focusNextChild())
                self.lines[name, blank.column] = line
                grid.addWidget(widget, at, place)
        whole.addLayout(grid)
        whole.addStretch()
        super().__init__(parent, title, whole)

    def read(self) -> list[dict[str, str]]:
        planned, rows = self._round, {}
        for (name, column), line in self.lines.items():
            if line.text().strip():
                first = {planned.owner: name, planned.time.column: self.time.text()}
                rows.setdefault(name, first)[column] = line.text()
        return list(rows.values())
