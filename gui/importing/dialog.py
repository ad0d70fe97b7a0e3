"""One file on its way in: progress, then a question or the preview that is approved."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QVBoxLayout, QWidget

from ...core.project.changes import ChangeSet
from ...core.tools.calls import Step
from ..stage import Stage
from ..widgets import button, discard, label, row
from .adjusting import Adjusting
from .preview import Preview
from .question import Question


class ImportDialog(QDialog):
    changed = Signal(object)
    """More import options, with which the file is to be read again."""
    went_back = Signal()
    approved = Signal()
    cancelled = Signal()

    def __init__(self, parent: QWidget, name: str, stage: Stage) -> None:
        super().__init__(parent)
        self._stage, self._name = stage, name
        self._change: ChangeSet | None = None
        self._can_go_back = False
        self.setWindowTitle(self.tr("Import {name}").format(name=name))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1020, 640)
        self.title, self.page = label(kind="title"), QWidget()
        self._doing, self._bar = label(kind="muted", wrap=False), QProgressBar(textVisible=False)
        self._back = button(self.tr("‹ Back"), self._go_back)
        self._adjust = button(self.tr("Name, positions and columns…"), self._show_adjusting)
        cancel = button(self.tr("Cancel"), self.reject)
        self._import = button(self.tr("Import"), self.approved.emit, "primary")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(20, 18, 20, 18)
        self._layout.setSpacing(10)
        self._layout.addWidget(self.title)
        self._layout.addWidget(self.page, 1)
        self._layout.addWidget(self._bar)
        self._layout.addLayout(
            row(self._back, self._adjust, self._doing, None, cancel, self._import)
        )
        self.title.setText(self.windowTitle())

    def reject(self) -> None:
        """It stays open until the step has ended, which is what closes it."""
        self.cancelled.emit()

    def show_work(self, can_go_back: bool) -> None:
        self._can_go_back = can_go_back
        self.page.setEnabled(False)
        self._show_only(self._doing, self._bar)
        self.show_progress(self.tr("Working"), None)

    def show_progress(self, doing: str, share: float | None) -> None:
        self._doing.setText(f"{doing[:70]}…")
        self._bar.setRange(0, 0 if share is None else 100)
        self._bar.setValue(round(100 * (share or 0)))

    def show_question(self, step: Step) -> None:
        question = Question(step, self._name)
        question.answered.connect(self.changed)
        self._turn_to(question, self.windowTitle())
        self._show_only(self._back if self._can_go_back else None)

    def show_preview(self, change: ChangeSet) -> None:
        self._change = change
        preview = Preview(change, self._stage)
        preview.changed.connect(self.changed)
        self._turn_to(preview, f"{change.summary[:300]}?")
        self._show_only(
            self._back if self._can_go_back else None,
            self._adjust if change.new_layers else None,
            self._import,
        )

    def _show_adjusting(self) -> None:
        if self._change:
            adjusting = Adjusting(self._change.new_layers, self._stage.snapshot)
            adjusting.changed.connect(self.changed)
            self._turn_to(adjusting, self.tr("How should {name} be read?").format(name=self._name))
            self._show_only(self._back)

    def _go_back(self) -> None:
        if isinstance(self.page, Adjusting) and self._change:
            self.show_preview(self._change)
        else:
            self.went_back.emit()

    def _turn_to(self, page: QWidget, title: str) -> None:
        self.title.setText(title)
        self._layout.replaceWidget(self.page, page)
        discard([self.page])
        self.page = page
        page.show()
        # No button has the focus, so Enter cannot approve by accident.
        self.setFocus()

    def _show_only(self, *shown: QWidget | None) -> None:
        for part in (self._back, self._adjust, self._doing, self._bar, self._import):
            part.setVisible(part in shown)
