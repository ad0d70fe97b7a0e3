"""People's own measures: a formula for a layer, tried on its first rows as it is typed."""

from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.project.catalogue import OwnMeasure
from ...core.tools.calls import Step
from ...core.words.text import sentence
from ..asking import Asking
from ..stage import Stage
from ..widgets import Dialog, button, label, row
from .formula_preview import Preview, preview_of


class FormulaDialog(Dialog):
    def __init__(self, window: QWidget, asking: Asking, stage: Stage) -> None:
        super().__init__(window)
        self._asking, self._stage = asking, stage
        self._arguments: dict[str, Any] | None = None
        self._edition = 0
        self.setWindowTitle(self.tr("Own measures"))
        self.resize(700, 640)
        self.layer, self.measure, self.adds = QComboBox(), QComboBox(), QComboBox()
        self.name = QLineEdit(placeholderText=self.tr("volume"))
        self.formula = QLineEdit(placeholderText="0.00005 * dbh^2 * height")
        self.unit = QLineEdit(placeholderText="m3", maxLength=20)
        self.inputs = QLineEdit(
            placeholderText=self.tr("If not the columns' own: dbh in cm, height in m")
        )
        self.source = QLineEdit(placeholderText=self.tr("Optional"), maxLength=200)
        for text, adds in (
            (self.tr("As its name implies"), None),
            (self.tr("Adds up, like a weight"), True),
            (self.tr("Does not add up, like a ratio"), False),
        ):
            self.adds.addItem(text, adds)
        self._columns, self.words = label(kind="muted"), label(kind="muted")
        self.problem = label(kind="error")
        self.rows = QTreeWidget()
        self.rows.setRootIsDecorated(False)
        self.rows.setAccessibleName(self.tr("The first rows"))
        self.save = button(self.tr("Save…"), self._save, "primary")
        self._deleting = button(self.tr("Delete…"), self._delete)
        self._lay_out()
        tables = list(stage.snapshot.tables.values())
        for table in tables:
            self.layer.addItem(sentence(table.layer.label), table.name)
        likeliest = max(
            tables,
            key=lambda one: (len(one.layer.measures), not one.log, len(one)),
            default=None,
        )
        self.layer.setCurrentIndex(0 if likeliest is None else tables.index(likeliest))
        self.layer.currentIndexChanged.connect(self._list_measures)
        self.measure.currentIndexChanged.connect(self._fill)
        self.adds.currentIndexChanged.connect(self._try)
        for box in (self.name, self.formula, self.unit, self.inputs, self.source):
            box.textChanged.connect(self._try)
        self._list_measures()
        self.name.setFocus()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for text, part in (
            (self.tr("Layer"), self.layer),
            (self.tr("Measure"), self.measure),
            (self.tr("Name"), self.name),
            (self.tr("Formula"), self.formula),
            (self.tr("Unit of the result"), self.unit),
            (self.tr("Units of the inputs"), self.inputs),
            (self.tr("Source"), self.source),
            (self.tr("Totals"), self.adds),
        ):
            part.setAccessibleName(text)
            form.addRow(text, part)
        self.column.addLayout(form)
        self.column.addWidget(self._columns)
        self.column.addWidget(self.rows, 1)
        self.column.addWidget(self.words)
        self.column.addWidget(self.problem)
        close = button(self.tr("Close"), self.reject)
        self.column.addLayout(row(self._deleting, None, close, self.save))

    def _measures(self) -> tuple[OwnMeasure, ...]:
        table = self._stage.snapshot.tables.get(self.layer.currentData())
        return () if table is None else table.layer.measures

    def _list_measures(self) -> None:
        self.measure.clear()
        self.measure.addItem(self.tr("A new one"), None)
        for one in self._measures():
            self.measure.addItem(one.label, one.name)

    def _fill(self) -> None:
        one = next((m for m in self._measures() if m.name == self.measure.currentData()), None)
        # A change of layer keeps what was typed for a new measure.
        if one or self.name.isReadOnly():
            shown = one or OwnMeasure(name="", formula="", inputs=())
            self.name.setText(shown.label)
            self.formula.setText(shown.formula)
            self.unit.setText(shown.unit or "")
            self.inputs.setText(", ".join(f"{i.word} in {i.unit}" for i in shown.inputs if i.unit))
            self.source.setText(shown.source)
            self.adds.setCurrentIndex((None, True, False).index(shown.adds))
        self.name.setReadOnly(one is not None)
        self._deleting.setVisible(one is not None)
        self._try()

    def _try(self) -> None:
        self.save.setEnabled(False)
        snapshot = self._stage.snapshot
        if self.layer.currentData() not in snapshot.tables:
            self.problem.setText(self.tr("There are no records to work from. Import a file first."))
            return
        typed = {
            "layer": self.layer.currentData(),
            "name": self.name.text(),
            "formula": self.formula.text(),
            "unit": self.unit.text(),
            "input_units": self.inputs.text(),
            "source": self.source.text(),
            "adds": self.adds.currentData(),
        }
        self._edition = edition = self._edition + 1
        self._stage.finding.run(
            "formula", lambda: (edition, preview_of(snapshot, typed)), self._show
        )

    def _show(self, found: tuple[int, Preview]) -> None:
        edition, preview = found
        if edition != self._edition:
            return
        self._arguments = preview.arguments
        self.save.setEnabled(preview.arguments is not None)
        self._columns.setText(
            self.tr(
                "Use + - * / ^, brackets, pi, sqrt, ln, log10, exp, abs, min and max."
                " Columns: {names}."
            ).format(names=preview.columns or self.tr("none holds figures"))
        )
        for part, text in ((self.problem, preview.problem), (self.words, preview.words)):
            part.setText(text)
            part.setVisible(bool(text))
        headings, *lines = preview.rows or [[self.tr("The first rows show here")]]
        self.rows.clear()
        self.rows.setColumnCount(len(headings))
        self.rows.setHeaderLabels([sentence(one) for one in headings])
        for line in lines:
            QTreeWidgetItem(self.rows, line)
        for place in range(len(headings)):
            self.rows.resizeColumnToContents(place)
            if place < len(headings) - 1:  # The last one stretches.
                self.rows.setColumnWidth(place, self.rows.columnWidth(place) + 24)

    def _save(self) -> None:
        if self._arguments:
            caption = self.tr("Define {name}").format(name=self.name.text())
            self._call(caption, "define_measure", self._arguments)

    def _delete(self) -> None:
        caption = self.tr("Delete the formula for {name}").format(name=self.name.text())
        named = {"name": self.measure.currentData(), "layer": self.layer.currentData()}
        self._call(caption, "forget_measure", named)

    def _call(self, caption: str, tool: str, arguments: dict[str, Any]) -> None:
        self.hide()
        self._asking.call(caption, tool, arguments, self._ended)

    def _ended(self, step: Step) -> None:
        """It comes back as it was, unless the change was made."""
        if step.status in ("changed", "ok", "stopped"):
            self.deleteLater()
            return
        self.problem.setText(step.message)
        self.problem.setVisible(step.status != "denied")
        self.open()
