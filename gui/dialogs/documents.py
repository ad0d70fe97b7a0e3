"""The project's documents."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QProgressBar, QWidget

from ...core.errors import FieldhandError
from ...core.library import meaning
from ...core.library.index import library_of
from ...core.library.splitting import Passage
from ...core.project.project import Project
from ...core.query.result import Citation
from ...core.words.text import counted
from ..widgets import button, label, row
from ..worker import Worker
from .reader import Reader
from .working import WorkingDialog


def show_documents(window: QWidget, worker: Worker) -> None:
    worker.with_project(lambda one: one, lambda project: DocumentsDialog(window, project).open())


class DocumentsDialog(WorkingDialog):
    _progressed = Signal(int, int)

    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "documents")
        self._project = project
        self._names: list[str] = []
        self.setWindowTitle(self.tr("Documents"))
        self.resize(640, 440)
        self._hint = label(self.tr("Reading the documents…"), "muted")
        self.titles = QListWidget()
        self.titles.setAccessibleName(self.tr("Documents"))
        self.titles.setSpacing(3)
        self.titles.itemActivated.connect(lambda _: self._open())
        self.outcome = label(kind="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.hide()
        self._progressed.connect(self._show_progress)
        self._get = button(self.tr("Add search by meaning (24 MB)"), self._download)
        self._get.hide()
        self._opener = button(self.tr("Open"), self._open, "primary")
        self._opener.setEnabled(False)
        for part in (self._hint, self.titles, self.outcome, self._bar):
            self.column.addWidget(part)
        self.column.addLayout(
            row(self._get, None, button(self.tr("Close"), self.reject), self._opener)
        )
        self._work.run("list", library_of(project).documents, self._show_documents)
        self._check_model()

    def _show_documents(self, documents: dict[str, list[Passage]]) -> None:
        self._names = list(documents)
        scanned = self.tr("⚠ No text to search. It may be scanned, locked or damaged.")
        self.titles.addItems(
            [
                f"{name}\n{counted(len(found), 'passage') if found else scanned}"
                for name, found in documents.items()
            ]
        )
        self.titles.setCurrentRow(0)
        self._opener.setEnabled(bool(documents))
        self._hint.setText(
            self.tr("Ask what to do, or what the rule is, and the answer quotes these.")
            if documents
            else self.tr("None yet. Import a PDF, Word, Markdown or text file.")
        )

    def _open(self) -> None:
        if (place := self.titles.currentRow()) >= 0:
            Reader(self, self._project, Citation(self._names[place], "")).open()

    def _check_model(self) -> None:
        self._work.run("model", lambda: meaning.embedder() is not None, self._show_model)

    def _show_model(self, is_ready: bool) -> None:
        self._get.setVisible(not is_ready)
        self.outcome.setText(
            self.tr("✓ Search by meaning is on. It runs on this computer.")
            if is_ready
            else self.tr(
                "Documents are searched by their words. A small model from huggingface.co adds"
                " search by meaning. Nothing of yours is sent."
            )
        )

    def _download(self) -> None:
        def fetch() -> str:
            from ...core.models import downloading

            try:
                downloading.download_sentence_model(self._progressed.emit, self._cancel)
            except FieldhandError as error:
                return str(error)
            return ""

        self._get.setEnabled(False)
        self._show_progress(0, 0)
        self._work.run("download", fetch, self._downloaded)

    def _show_progress(self, done: int, size: int) -> None:
        self._bar.setVisible(not self._get.isEnabled())
        self._bar.setRange(0, size)
        self._bar.setValue(done)

    def _downloaded(self, trouble: str) -> None:
        self._bar.hide()
        self._get.setEnabled(True)
        if trouble:
            self.outcome.setText(f"✕ {trouble}")
        else:
            self._check_model()
