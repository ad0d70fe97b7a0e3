"""One file on its way in: progress, then a question or the preview that is approved."""

from itertools import pairwise

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from ...core.project.changes import ChangeSet
from ...core.tools.calls import Step
from ..stage import Stage
from ..widgets import Dialog, button, discard, label, row
from .adjusting import Adjusting
from .preview import Preview
from .question import Question


class ImportDialog(Dialog):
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
        self.resize(QSize(1020, 640).boundedTo(self.screen().availableSize() * 0.92))
        self.title, self.page = label(kind="title"), QWidget()
        self._doing, self._bar = label(kind="muted", wrap=False), QProgressBar(textVisible=False)
        self._back = button(self.tr("‹ Back"), self._go_back)
        self._adjust = button(self.tr("Name, positions and columns…"), self._show_adjusting)
        self._cancel = button(self.tr("Cancel"), self.reject)
        self._import = button(self.tr("Import"), self.approved.emit, "primary")
        self._rename = button(self.tr("Use this name"), self._send_name, "primary")
        self._layer, self.name, self._naming = "", QLineEdit(maxLength=200), QWidget()
        self.name.setAccessibleName(self.tr("Call these"))
        self.name.textEdited.connect(self._offer_to_go_on)
        self.name.returnPressed.connect(self._send_name)
        hint = label(self.tr("The word that you will ask by, such as trees or ponds."), "muted")
        naming = row(label(self.name.accessibleName(), wrap=False), self.name, hint)
        naming.setStretch(1, 2)
        naming.setStretch(2, 3)
        self._naming.setLayout(naming)
        self.column.addWidget(self.title)
        self.column.addWidget(self._naming)
        self.column.addWidget(self.page, 1)
        self.column.addWidget(self._bar)
        self.column.addLayout(
            row(
                self._back,
                self._adjust,
                self._doing,
                None,
                self._cancel,
                self._rename,
                self._import,
            )
        )
        self.title.setText(self.windowTitle())

    def reject(self) -> None:
        """It stays open until the step has ended, which is what closes it."""
        self.cancelled.emit()

    def show_work(self, can_go_back: bool) -> None:
        self._can_go_back = can_go_back
        self.page.setEnabled(False)
        self._naming.setEnabled(False)
        self._show_only(self._doing, self._bar, self._naming if self._naming.isVisible() else None)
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
        preview.changed.connect(self._pass_on)
        self._turn_to(preview, f"{change.summary[:300]}?")
        is_one_new_layer = len(change.new_layers) == 1 and not change.new_layers[0].appends
        self._layer = change.new_layers[0].layer.name if is_one_new_layer else ""
        self.name.setText(self._layer)
        self._naming.setEnabled(True)
        self._show_only(
            self._naming if is_one_new_layer else None,
            self._back if self._can_go_back else None,
            self._adjust if change.new_layers else None,
            self._import,
        )

    def _new_name(self) -> str:
        typed = " ".join(self.name.text().split())
        return "" if typed == self._layer else typed

    def _offer_to_go_on(self) -> None:
        """What is approved must be what was shown, so a new name is previewed first."""
        self._import.setVisible(not self._new_name())
        self._rename.setVisible(bool(self._new_name()))

    def _send_name(self) -> None:
        if self._new_name():
            self.changed.emit({"layer": self._new_name()})

    def _pass_on(self, options: dict[str, object]) -> None:
        """A name that was just typed is not lost by changing something else."""
        self.changed.emit(({"layer": self._new_name()} if self._new_name() else {}) | options)

    def _show_adjusting(self) -> None:
        if self._change:
            adjusting = Adjusting(self._change.new_layers, self._stage.snapshot)
            if self._new_name():
                adjusting.name.setText(self._new_name())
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
        self.column.replaceWidget(self.page, page)
        discard([self.page])
        self.page = page
        page.show()
        self._order_tabs()
        # No button has the focus, so Enter cannot approve by accident.
        self.setFocus()

    def _order_tabs(self) -> None:
        """As they are read: the page is made after the buttons, but stands above them."""
        within, part = [], self.nextInFocusChain()
        while part is not None and part is not self:
            if self.page.isAncestorOf(part) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
                within.append(part)
            part = part.nextInFocusChain()
        buttons = self._back, self._adjust, self._cancel, self._rename, self._import
        for before, after in pairwise((self.name, *within, *buttons)):
            self.setTabOrder(before, after)

    def _show_only(self, *shown: QWidget | None) -> None:
        buttons = self._back, self._adjust, self._rename, self._import
        for part in (*buttons, self._naming, self._doing, self._bar):
            part.setVisible(part in shown)
