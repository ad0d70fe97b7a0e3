"""One answer: its sentence, its table or chart, what it rests on, and where to go next."""

import re
from html import escape
from itertools import groupby

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout, QWidget

from ...core.agent.conversation import Answer
from ...core.library import citing
from ...core.query.result import Citation, Result
from ...core.suggesting.follow_on import FollowOn
from ...core.suggesting.suggestion import Suggestion
from ..chart import ChartView
from ..tables import ResultTable
from ..widgets import ENTER_KEYS, Flow, button, label, row

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 12
_CHART_HEIGHT = 230
_BAR_HEIGHT = 21
_ROUND = "daily_round"


class AnswerCard(QFrame):
    chosen = Signal(object)
    """This card, when it is clicked: the map goes back to its answer."""
    asked = Signal(object)
    asked_again = Signal(str, str)
    """The question, and the offer that was taken up."""
    picked = Signal(object)
    pinned = Signal(object)
    correction_wanted = Signal(object)
    export_wanted = Signal(object)
    passage_wanted = Signal(object)
    report_wanted = Signal(object)
    """Where on the screen to show the ways to send this answer."""

    def __init__(self) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self.follow_on = FollowOn()
        self.tables: list[ResultTable] = []
        self._last_table: QWidget | None = None
        self._chart_place = 0
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(14, 11, 14, 11)
        self._layout.setSpacing(7)
        self.setAccessibleName(self.tr("Working…"))
        self._status = self._add_text(self.tr("Working…"), "status")
        self.headline = self._add_text("", "headline")
        self.headline.hide()

    def _add_text(self, text: str, kind: str) -> QLabel:
        made = label(text, kind)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.installEventFilter(self)
        self._layout.addWidget(made)
        return made

    def show_progress(self, title: str) -> None:
        self._status.setText(f"{title[:160]}…")

    def show_draft(self, text: str) -> None:
        self._status.setText(self.tr("Writing… not yet checked") if text else self.tr("Working…"))
        self.headline.setText(text)
        self.headline.setVisible(bool(text))

    def _status_of(self, answer: Answer) -> str:
        statuses = {
            "clarify": self.tr("? Which one?"),
            "declined": self.tr("Not answered"),
            "needs_approval": self.tr("! Needs approval"),
            "changed": self.tr("✓ Saved"),
            "stopped": self.tr("■ Stopped"),
            "failed": self.tr("✕ Failed"),
        }
        was_denied = answer.status != "changed" and any(
            step.status == "denied" for step in answer.steps
        )
        status = self.tr("Not changed") if was_denied else statuses.get(answer.status, "")
        return " · ".join(
            filter(None, [status, answer.brain if answer.brain != "Built-in" else ""])
        )

    def show_answer(self, answer: Answer) -> None:
        self.answer = answer
        self._status.setText(self._status_of(answer))
        self._status.setVisible(bool(self._status.text()))
        self.headline.setText(answer.text)
        self.headline.show()
        self.setAccessibleName(answer.text)
        if answer.unsupported:
            self._mark_unsupported(answer)
        for choice in answer.choices:
            self._layout.addWidget(
                button(choice, lambda one=choice: self.asked.emit(Suggestion(one)), "question")
            )
        if answer.results and any(step.call.tool == _ROUND for step in answer.steps):
            self._offer_to_send()
        for result in answer.results:
            self._add_result(result, answer.text)
        if answer.notes:
            self._add_text(" ".join(answer.notes), "muted")
        if offer := answer.offer:
            # Only another program's tools have such names.
            is_outside = any(s.status == "refused" and "__" in s.call.tool for s in answer.steps)
            offers = {
                "allow_changes": self.tr("Allow other programs and changes for this question")
                if is_outside
                else self.tr("Allow changes for this question"),
                "use_builtin": self.tr("Go on with the built-in brain"),
            }
            self._layout.addWidget(
                button(
                    offers[offer], lambda: self.asked_again.emit(answer.question, offer), "question"
                )
            )

    def _offer_to_send(self) -> None:
        def show_ways() -> None:
            self.chosen.emit(self)
            self.report_wanted.emit(send.mapToGlobal(send.rect().bottomLeft()))

        send = button(self.tr("Send or print…"), show_ways, "chip")
        self._layout.addLayout(row(send, None))

    def _mark_unsupported(self, answer: Answer) -> None:
        doubted = "|".join(map(re.escape, sorted(answer.unsupported, key=len, reverse=True)))
        parts = re.split(rf"(?<!\w)({doubted})(?!\w)", answer.text)
        self.headline.setTextFormat(Qt.TextFormat.RichText)
        self.headline.setText(
            "".join(
                f"<s>{escape(part)}</s> ⚠" if place % 2 else escape(part)
                for place, part in enumerate(parts)
            )
        )
        told = self.tr("⚠ Not in your records or any result, so do not rely on: {figures}")
        self._add_text(told.format(figures="; ".join(answer.unsupported)), "error")

    def _add_citations(self, source: str, cited: list[Citation], said: str) -> None:
        for quote in (one.quote for one in cited if one.quote not in said):
            self._add_text(quote, "quote")
        opener = button(f"{source} ↗", lambda: self.passage_wanted.emit(cited[0]), "reading")
        opener.setToolTip(self.tr("Open the document at this passage"))
        self._layout.addWidget(opener)

    def _add_result(self, result: Result, said: str) -> None:
        for caution in result.cautions:
            self._add_text(f"⚠ {caution}", "warning")
        self._chart_place = self._layout.count()
        self._last_table = self._add_table(result) if result.row_count > 1 else None
        for source, cited in groupby(result.citations, citing.source):
            self._add_citations(source, list(cited), said)
        read_as = self.tr("Read as: {reading}").format(reading=result.reading)
        if query := result.query:
            opener = button(f"{read_as} ✎", lambda: self.correction_wanted.emit(query), "reading")
            opener.setToolTip(self.tr("Correct one part of the question"))
            self._layout.addWidget(opener)
        elif result.reading not in said:
            self._add_text(read_as, "muted")
        if result.basis:
            self._add_text(" ".join(result.basis), "muted")

    def _add_table(self, result: Result) -> QWidget:
        whole, table = QWidget(), ResultTable()
        layout = QVBoxLayout(whole)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(table)
        self._layout.addWidget(whole)
        table.show_columns(result.columns[: result.leading or _COLUMNS_SHOWN], result.row_features)
        table.picked.connect(self.picked)
        self.tables.append(table)
        self.fit_tables()
        count = label(
            self.tr("{count} rows").format(count=f"{result.row_count:,}"), "muted", wrap=False
        )
        copy = button(self.tr("Copy table"), lambda: table.copy(whole=True), "link")
        export = button(self.tr("Export…"), lambda: self.export_wanted.emit(result), "link")
        layout.addLayout(row(count, None, copy, export))
        return whole

    def fit_tables(self) -> None:
        for table in self.tables:
            rows = min(table.model().rowCount(), _ROWS_SHOWN)
            heading = table.horizontalHeader().sizeHint().height()
            table.setFixedHeight(rows * table.verticalHeader().defaultSectionSize() + heading + 14)

    def offer(self, follow_on: FollowOn, chart_view: ChartView | None) -> None:
        """`chart_view` is None where there is no chart, or it is shown in the map's place."""
        self.follow_on = follow_on
        if follow_on.instead:
            self._add_text(
                self.tr("You could build the question from drop-downs, or ask:"), "muted"
            )
        for other in follow_on.instead:
            self._layout.addWidget(
                button(other.text, lambda one=other: self.asked.emit(one), "question")
            )
        chips = Flow()
        for step in follow_on.steps:
            chips.add(button(step.text, lambda one=step: self.asked.emit(one), "chip"))
        if chart_view and (chart := follow_on.chart):
            bars = len(chart.series[0].x) * _BAR_HEIGHT + 45
            chart_view.fix_height(max(bars, 120) if chart.kind == "bars" else _CHART_HEIGHT)
            self._layout.insertWidget(self._chart_place, chart_view)
            switch = button("", lambda: show_chart(chart_view.isHidden()), "chip")

            def show_chart(is_shown: bool) -> None:
                chart_view.setVisible(is_shown)
                if is_shown:
                    chart_view.show_chart(chart)
                if self._last_table:
                    self._last_table.setVisible(not is_shown)
                back = self.tr("As a table") if self._last_table else self.tr("Hide the chart")
                switch.setText(back if is_shown else self.tr("As a chart"))

            show_chart(chart.is_the_answer)
            chips.add(switch)
        if pin := follow_on.pin:
            chips.add(button(self.tr("☆ Pin"), lambda: self.pinned.emit(pin), "chip"))
        self._layout.addWidget(chips)
        chips.setVisible(follow_on.pin is not None)

    def set_current(self, is_current: bool) -> None:
        if bool(self.property("current")) != is_current:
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
        if self.hasFocus() and event.key() in (*ENTER_KEYS, Qt.Key.Key_Space):
            self.chosen.emit(self)
        else:
            super().keyPressEvent(event)
