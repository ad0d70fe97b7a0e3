"""The table of limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)
from shiboken6 import isValid

from ...core.assistant import Assistant
from ...core.errors import FieldhandError
from ...core.measures.limits import forms as limit_forms
from ...core.measures.limits.forms import Form
from ...core.measures.limits.names import GENERAL, GENERAL_SOURCE, all_words
from ...core.project.catalogue import Limit
from ...core.tools.calls import Step
from ...core.tools.context import Cancel
from ..asking import Asking
from ..widgets import Dialog, button, label, row, tip
from ..worker import Worker

_WIDTHS = (165, 80, 80, 65, 105, 110, 105, 165, 165, 110)
_USUAL_LETTER = 18
"""The height of text for which those widths are enough."""


def edit_limits(window: QWidget, worker: Worker, asking: Asking) -> None:
    def held(assistant: Assistant, cancel: Cancel) -> tuple[Sequence[Limit], list[str]]:
        snapshot = assistant.project.refresh()
        return snapshot.limits, limit_forms.measures_in(snapshot)

    worker.run(held, lambda found: LimitsDialog(window, worker, asking, *found).open())


def _proposed(assistant: Assistant, cancel: Cancel) -> list[Limit]:
    from ...core.importing.rules.proposing import proposed_by_documents

    return proposed_by_documents(assistant.project)


@dataclass
class _Line:
    was: Limit | None
    editors: list[QLineEdit | QComboBox]

    def form(self) -> Form:
        return Form(
            *(
                one.text()
                if isinstance(one, QLineEdit)
                else one.currentText()
                if one.isEditable()
                else one.currentData()
                for one in self.editors
            )
        )


class LimitsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        asking: Asking,
        limits: Sequence[Limit],
        measures: Sequence[str],
    ) -> None:
        super().__init__(parent)
        self._worker, self._asking, self._held, self._measures = worker, asking, limits, measures
        self.lines: list[_Line] = []
        self.setWindowTitle(self.tr("Limits"))
        self.resize(1280, 560)
        self._headings = [
            self.tr("Measure"), self.tr("Lowest"), self.tr("Highest"), self.tr("Unit"),
            self.tr("Kind"), self.tr("Species"), self.tr("Time of day"), self.tr("If too low"),
            self.tr("If too high"), self.tr("Source"),
        ]  # fmt: skip
        self.table = QTableWidget(0, len(self._headings) + 1)
        self._shape_table()
        self.said, self._problem = label(kind="muted"), label(kind="error")
        self.said.setText(
            self.tr("Write “< 0.05” or “> 4” where the figure itself is already a breach.")
            if limits
            else self.tr("No limits are set, so {source} apply: {ranges}.").format(
                source=GENERAL_SOURCE.partition(",")[0], ranges=all_words(GENERAL)
            )
        )
        add = button(self.tr("Add a limit"), self._add_blank)
        self._find = button(self.tr("Find limits in the documents"), self._ask_for_proposals)
        self._save_button = button(self.tr("Save…"), self._save, "primary")
        cancel = button(self.tr("Cancel"), self.reject)
        for part in (label(self.tr("Limits"), "title"), self.said, self.table, self._problem):
            self.column.addWidget(part)
        self.column.addLayout(row(add, self._find, None, cancel, self._save_button))
        for limit in limits:
            self._add(limit)

    def _shape_table(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setHorizontalHeaderLabels([*self._headings, ""])
        table.setAccessibleName(self.tr("Limits"))
        table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 24)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        letter = self.fontMetrics().height()
        for at in range(len(self._headings)):
            table.setColumnWidth(at, round(_WIDTHS[at] * max(letter / _USUAL_LETTER, 1)))
        table.setColumnWidth(len(self._headings), letter * 4)
        header.setStretchLastSection(True)
        table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)

    def _editors(self, form: Form) -> list[QLineEdit | QComboBox]:
        measure = QComboBox(editable=True)
        measure.addItems(list(self._measures))
        measure.setCurrentText(form.measure)
        kinds = {"required": self.tr("Required"), "ideal": self.tr("Ideal")}
        times = {
            "": self.tr("Any"), "morning": self.tr("Morning"), "afternoon": self.tr("Afternoon"),
            "evening": self.tr("Evening"), "night": self.tr("Night"),
        }  # fmt: skip
        return [
            measure,
            *map(_text_box, (form.low, form.high, form.unit)),
            _choice(kinds, form.kind),
            _text_box(form.species),
            _choice(times, form.time_of_day),
            *map(_text_box, (form.low_action, form.high_action)),
        ]

    def _add(self, limit: Limit | None) -> _Line:
        line, at = _Line(limit, self._editors(limit_forms.form_of(limit))), len(self.lines)
        self.lines.append(line)
        self.table.insertRow(at)
        for place, editor in enumerate(line.editors):
            editor.setAccessibleName(self._headings[place])
            self.table.setCellWidget(at, place, editor)
        source = QTableWidgetItem(limit_forms.source_words(limit))
        source.setToolTip(tip(source.text()))
        self.table.setItem(at, len(line.editors), source)
        remove = button(self.tr("Remove"), lambda: self._remove(line), "link")
        self.table.setCellWidget(at, len(self._headings), remove)
        return line

    def _add_blank(self) -> None:
        self._add(None).editors[0].setFocus()
        self.table.scrollToBottom()

    def _remove(self, line: _Line) -> None:
        at = next(at for at, one in enumerate(self.lines) if one is line)
        del self.lines[at]
        self.table.removeRow(at)

    def _ask_for_proposals(self) -> None:
        self._find.setEnabled(False)
        self._worker.run(_proposed, self._show_proposals)

    def _show_proposals(self, limits: Sequence[Limit]) -> None:
        if not (isValid(self) and self.isVisible()):
            return
        self._find.setEnabled(True)
        new = [one for one in limits if all(line.was != one for line in self.lines)]
        for limit in new:
            # A limit from before quotations were kept gives way to its fuller self.
            for line in [one for one in self.lines if limit_forms.outdates(limit, one.was)]:
                self._remove(line)
            self._add(limit)
        self.table.scrollToBottom()
        self.said.setText(
            self.tr("Found {count}, added at the end. Check each, then save.").format(
                count=len(new)
            )
            if new
            else self.tr("I found no more limits in the documents.")
        )

    def _save(self) -> None:
        wanted = []
        for number, line in enumerate(self.lines, 1):
            try:
                wanted += filter(None, [limit_forms.limit_of(line.form(), line.was)])
            except FieldhandError as error:
                self._problem.setText(self.tr("Line {n}: {why}").format(n=number, why=error))
                return
        changes = {
            "add": [one.model_dump() for one in wanted if one not in self._held],
            "drop": [one.model_dump() for one in self._held if one not in wanted],
        }
        if not any(changes.values()):
            self.accept()
            return
        self.hide()
        self._asking.call(self.tr("Change the limits"), "set_limits", changes, self._saved)

    def _saved(self, step: Step) -> None:
        """What was typed is kept through a refusal."""
        if step.status in ("changed", "ok"):
            self.accept()
        else:
            self._problem.setText(step.message if step.status == "error" else "")
            self.open()


def _text_box(text: str) -> QLineEdit:
    box = QLineEdit(text)
    box.setCursorPosition(0)
    box.setToolTip(tip(text) if len(text) > 15 else "")
    return box


def _choice(options: dict[str, str], chosen: str) -> QComboBox:
    box = QComboBox()
    for name, words in options.items():
        box.addItem(words, name)
    box.setCurrentIndex(box.findData(chosen))
    return box
