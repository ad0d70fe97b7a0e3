"""Saves an answer as a case for `fieldhand eval`."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from ...core.evals.suites import Case, Expected
from ...core.words.numbers import read_number
from ...core.words.text import listed
from ..widgets import Dialog, button, label, row


class CaseDialog(Dialog):
    saved = Signal(object, object)
    """The Case, and its suite's folder."""

    def __init__(self, parent: QWidget, case: Case, folder: Path) -> None:
        super().__init__(parent)
        self._case = case
        self.setWindowTitle(self.tr("Save as a test case"))
        self.setMinimumWidth(620)
        self.figure, self.folder = (
            QLineEdit(f"{case.expect.value or 0:.12g}"),
            QLineEdit(str(folder)),
        )
        self.folder.setAccessibleName(self.tr("Folder"))
        self.figure.setAccessibleName(self.tr("Right answer"))
        self.trouble = label(kind="error")
        form = QFormLayout()
        form.addRow(self.tr("Question"), label(" → ".join(case.ask)[-600:]))
        is_a_figure = case.expect.value is not None
        form.addRow(self.tr("Right answer"), self.figure if is_a_figure else label(self._words()))
        form.addRow(self.tr("Folder"), row(self.folder, button(self.tr("Choose…"), self._choose)))
        told = self.tr(
            "Save only an answer that you have checked. The folder also gets a copy of the whole"
            " project as it is now. Test a model on your cases with: fieldhand eval FOLDER"
        )
        save = button(self.tr("Save"), self._save, "primary")
        self.column.addLayout(form)
        self.column.addWidget(label(told, "muted"))
        self.column.addWidget(self.trouble)
        self.column.addLayout(row(None, button(self.tr("Cancel"), self.reject), save))
        save.setDefault(True)

    def _words(self) -> str:
        expect = self._case.expect
        if expect.refuse:
            return self.tr("None: it should decline, or ask back.")
        groups = [f"{name}: {figure:.6g}" for name, figure in (expect.groups or {}).items()]
        names = groups or expect.top or expect.ranked or expect.set or [self.tr("No rows")]
        return f"“{expect.quote}…”" if expect.quote else listed(names, most=12)

    def _choose(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, self.tr("Folder"), self.folder.text()):
            self.folder.setText(name)

    def _save(self) -> None:
        case, typed = self._case, self.figure.text().strip()
        if not Path(self.folder.text().strip()).is_absolute():
            self.trouble.setText(self.tr("Choose a folder."))
        elif self.figure.isModified() and read_number(typed) is None:
            self.trouble.setText(self.tr("“{text}” is not a number.").format(text=typed[:40]))
        else:
            if self.figure.isModified():
                figure = int(typed) if typed.isdecimal() else read_number(typed)
                case = case.model_copy(update={"expect": Expected(value=figure)})
            self.accept()
            self.saved.emit(case, Path(self.folder.text().strip()))
