"""Each step in plain words, with its status and time. A step opens to its arguments and result."""

import json
from textwrap import indent

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ..core.agent.conversation import Answer
from ..core.agent.tracing import Trace
from ..core.tools.calls import ApprovalAwaited, Event, Noted, StepEnded, StepStarted
from .widgets import tip

_MOST_QUESTIONS = 100
_MOST_LINES = 20_000


class TracePanel(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self._question: QTreeWidgetItem | None = None
        self._steps: dict[str, QTreeWidgetItem] = {}
        self._talking: str | None = None
        """The step whose messages are on show. They tell its result better than its data does."""
        self._statuses = {
            "ok": self.tr("✓ Done"),
            "changed": self.tr("✓ Saved"),
            "error": self.tr("✕ Could not"),
            "refused": self.tr("✕ Refused"),
            "denied": self.tr("✕ Denied"),
            "needs_approval": self.tr("! Needs approval"),
            "stopped": self.tr("■ Stopped"),
            "outcome_unknown": self.tr("? Outcome unknown"),
        }
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setExpandsOnDoubleClick(False)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setAccessibleName(self.tr("Steps"))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.itemClicked.connect(lambda item: item.setExpanded(not item.isExpanded()))
        self.reset_steps()

    def reset_steps(self) -> None:
        self.clear()
        self.kept = Trace(_MOST_LINES)
        self._question, self._steps = None, {}
        hint = QTreeWidgetItem(
            self, [self.tr("Each step of an answer will show here as it happens.")]
        )
        hint.setDisabled(True)

    def begin(self, question: str) -> None:
        self.kept.asked(question)
        if self._question is None or self.topLevelItemCount() >= _MOST_QUESTIONS:
            self.takeTopLevelItem(0)
        if self._question:
            self._question.setExpanded(False)
        self._question, self._steps = QTreeWidgetItem(self, [" ".join(question.split())]), {}
        font = self._question.font(0)
        font.setBold(True)
        self._question.setFont(0, font)
        self._question.setExpanded(True)

    def end(self, answer: Answer) -> None:
        self.kept.answered(answer)
        if self._question:
            self._set_time(self._question, answer.ms)
            if answer.tokens:
                cost = f", ${answer.dollars:.4f}" if answer.dollars else ""
                self._question.setText(
                    1, self.tr("{count} tokens").format(count=f"{answer.tokens:,}") + cost
                )
            if not self._question.childCount():
                QTreeWidgetItem(self._question, [self.tr("No records were read.")]).setDisabled(
                    True
                )
            self.scrollToBottom()

    @Slot(object)
    def show_event(self, event: Event) -> None:
        self.kept.hear(event)
        parent = self._steps.get(event.parent or "", self._question)
        if parent is None:
            return
        if isinstance(event, StepStarted):
            item = self._steps[event.call.id] = QTreeWidgetItem(
                parent, [event.title, self.tr("… Working")]
            )
            if event.call.arguments:
                title = self.tr("Arguments of {tool}").format(tool=event.call.tool)
                self._detail(item, title, event.call.arguments)
            if parent is not self._question:
                parent.setExpanded(True)
            self.scrollToItem(item)
        elif isinstance(event, Noted):
            item = QTreeWidgetItem(parent, [" ".join(event.title.split())])
            item.setToolTip(0, tip(event.title))
            if event.ms is not None:
                self._set_time(item, event.ms)
            if event.details:
                self._detail(item, self.tr("Details"), event.details)
            if event.is_a_message:
                parent.setExpanded(True)
                self._talking = event.parent
            self.scrollToItem(item)
        elif isinstance(event, ApprovalAwaited) and event.call.id in self._steps:
            self._steps[event.call.id].setText(1, self.tr("… Waiting for you"))
        elif isinstance(event, StepEnded) and (item := self._steps.get(event.step.call.id)):
            step = event.step
            told = step.change.summary if step.change else step.message
            item.setText(0, " ".join(f"{step.title}: {told}".split()))
            item.setToolTip(0, tip(told))
            item.setText(1, self._statuses[step.status])
            self._set_time(item, step.ms)
            if step.call.id != self._talking or step.status != "ok":
                self._detail(item, self.tr("Result"), step.data)

    def _set_time(self, item: QTreeWidgetItem, ms: float) -> None:
        item.setText(2, f"{ms / 1000:.1f} s" if ms >= 1000 else f"{max(ms, 1):.0f} ms")
        item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _detail(self, item: QTreeWidgetItem, title: str, data: dict[str, object]) -> None:
        lines = [
            indent(value, "  ")
            if name == "program" and isinstance(value, str)
            else f"  {name}: {json.dumps(value, ensure_ascii=False, default=str)}"
            for name, value in data.items()
        ]
        detail = QTreeWidgetItem(item, ["\n".join([title, *lines])])
        detail.setFont(0, QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        detail.setToolTip(0, tip("\n".join(lines)))
        detail.setFirstColumnSpanned(True)
