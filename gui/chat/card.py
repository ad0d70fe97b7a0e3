"""One answer: its sentence, its table, what it rests on, and where to go next."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout

from ...core.agent.conversation import Answer
from ...core.query.result import Result
from ...core.suggesting.suggestion import Suggestion
from ..tables import ResultTable
from ..widgets import FlowLayout, button, label, row

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 12


class AnswerCard(QFrame):
    chosen = Signal(object)
    """This card, when it is clicked: the map goes back to its answer."""
    asked = Signal(object)
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self.tables: list[ResultTable] = []
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(14, 11, 14, 11)
        self._layout.setSpacing(7)
        self._status = self._add_text(self.tr("Working…"), "status")
        self.headline = self._add_text("", "headline")
        self.headline.hide()

    def _add_text(self, text: str, kind: str) -> QLabel:
        made = label(text, kind)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.installEventFilter(self)
        self._layout.addWidget(made)
        return made

    def show_answer(self, answer: Answer) -> None:
        self.answer = answer
        statuses = {
            "clarify": self.tr("? Which one?"),
            "declined": self.tr("Not answered"),
            "needs_approval": self.tr("! Needs approval"),
            "changed": self.tr("✓ Saved"),
            "stopped": self.tr("■ Stopped"),
            "failed": self.tr("✕ Failed"),
        }
        was_denied = any(step.status == "denied" for step in answer.steps)
        self._status.setText(
            self.tr("Not changed") if was_denied else statuses.get(answer.status, "")
        )
        self._status.setVisible(bool(self._status.text()))
        self.headline.setText(answer.text)
        self.headline.show()
        self.setAccessibleName(answer.text)
        for choice in answer.choices:
            self._layout.addWidget(
                button(choice, lambda one=choice: self.asked.emit(Suggestion(one)), "question")
            )
        for result in answer.results:
            self._add_result(result)
        if answer.notes:
            self._add_text(" ".join(answer.notes), "muted")
        self.actions_row = FlowLayout()
        self._layout.addLayout(self.actions_row)

    def _add_result(self, result: Result) -> None:
        for caution in result.cautions:
            self._add_text(f"⚠ {caution}", "warning")
        if result.row_count > 1:
            self._add_table(result)
        self._add_text(
            " ".join(
                [self.tr("Read as: {reading}.").format(reading=result.reading), *result.basis]
            ),
            "muted",
        )

    def _add_table(self, result: Result) -> None:
        table = ResultTable()
        self._layout.addWidget(table)
        table.show_columns(result.columns[: result.leading or _COLUMNS_SHOWN], result.row_features)
        table.picked.connect(self.picked)
        rows = min(result.row_count, _ROWS_SHOWN) * table.verticalHeader().defaultSectionSize()
        table.setFixedHeight(rows + table.horizontalHeader().sizeHint().height() + 12)
        self.tables.append(table)
        count = label(
            self.tr("{count} rows").format(count=f"{result.row_count:,}"), "muted", wrap=False
        )
        self._layout.addLayout(
            row(count, None, button(self.tr("Copy table"), lambda: table.copy(whole=True), "link"))
        )

    def set_current(self, is_current: bool) -> None:
        self.setProperty("current", is_current)
        self.style().unpolish(self)
        self.style().polish(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.chosen.emit(self)
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.chosen.emit(self)
        else:
            super().keyPressEvent(event)
