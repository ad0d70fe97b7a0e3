"""The builder itself: its lines, and the count of what matches as they change."""

from collections.abc import Iterator
from datetime import date

from pydantic import ValidationError
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QScrollArea, QVBoxLayout, QWidget

from ...core.errors import FieldhandError
from ...core.project.snapshot import Snapshot
from ...core.query import engine
from ...core.query.query import Query
from ...core.query.result import Result
from ...core.query.selecting import Selection
from ...core.suggesting.suggestion import Suggestion
from ...core.words.text import sentence
from ..background import Background
from ..widgets import Dialog, Flow, button, discard, label, menu_button, row
from .clauses import Figure, ForEach, Keeping, Ordered, Simple, Taking, When, Where, Whereabouts
from .parts import Choices, Clause, Drop, Parts

_ORDER = (Figure, Where, Whereabouts, When, ForEach, Keeping, Ordered, Simple, Taking)


def _lines_of(parts: Parts) -> Iterator[tuple[type[Clause], Parts]]:
    for any_of in parts.get("where", []):
        yield from (
            (Where, one | {"joint": "or" if place else "and"}) for place, one in enumerate(any_of)
        )
    for name, kind in (("places", Whereabouts), ("group_by", ForEach), ("having", Keeping)):
        yield from ((kind, one) for one in parts.get(name, []))
    yield from ((Figure, one) for one in parts.get("measures", [])[1:])
    yield from ((Simple, {"part": "show", "value": name}) for name in parts.get("show", []))
    yield from (
        (Taking, {"name": name, "figure": one}) for name, one in parts.get("given", {}).items()
    )
    if "period" in parts:
        yield When, parts["period"]
    if ordering := {
        name: parts[name]
        for name in ("order", "order_by", "limit", "limit_each", "skip")
        if name in parts
    }:
        yield Ordered, ordering
    for name in ("without", "overall", "unit", "latest", "selected"):
        yield from [(Simple, {"part": name, "value": parts[name]})] if name in parts else ()


class Builder(Dialog):
    asked = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        finding: Background,
        snapshot: Snapshot,
        choices: Choices,
        selection: Selection,
        query: Query | None,
    ) -> None:
        super().__init__(parent)
        self._finding, self._snapshot, self._choices, self._selection = (
            finding,
            snapshot,
            choices,
            selection,
        )
        self.lines: list[Clause] = []
        self.preview: Result | None = None
        self._generation = 0
        self.setWindowTitle(self.tr("Build a question"))
        self.resize(820, 470)
        parts = query.arguments() if query else {"measures": [{"stat": "count"}]}
        self.layer = Drop(self.tr("Layer"))
        self.layer.fill(
            [(one.nouns, one.name) for one in choices.values()],
            query and snapshot.table(query.layer).name,
        )
        self.layer.activated.connect(lambda _: self._start({"measures": [{"stat": "count"}]}))
        body, scroll = QWidget(), QScrollArea(widgetResizable=True)
        self._lines, self._adders = QVBoxLayout(), Flow()
        inner = QVBoxLayout(body)
        inner.setContentsMargins(0, 0, 0, 0)
        inner.setSpacing(12)
        inner.addLayout(self._lines)
        inner.addWidget(self._adders)
        inner.addStretch(1)
        scroll.setWidget(body)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.reading, self.count = label(kind="headline"), label(kind="muted")
        self.ask = button(self.tr("Ask"), self._ask, "primary")
        self.ask.setDefault(True)
        bottom = row(self.count, button(self.tr("Cancel"), self.reject), self.ask)
        bottom.setStretch(0, 1)
        self.column.addWidget(scroll, 1)
        self.column.addWidget(self.reading)
        self.column.addLayout(bottom)
        self.finished.connect(self._forget_previews)
        self._start(parts)

    def _start(self, parts: Parts) -> None:
        self.layer.setParent(self)
        discard(self.lines)
        self.lines = []
        opening = self._add(Figure, next(iter(parts.get("measures", [])), {}))
        opening.remove.hide()
        opening.say(self.tr("of"))
        opening.words.add(self.layer)
        for kind, given in _lines_of(parts):
            self._add(kind, given)
        self._offer_lines()

    def _offer_lines(self) -> None:
        layer = self._choices[self.layer.value]
        self._adders.clear()
        has_dates = any(one.holds == "time" for one in layer.columns)
        common: list[tuple[str, type[Clause], bool]] = [
            (self.tr("+ where"), Where, True),
            (self.tr("+ place"), Whereabouts, layer.is_mapped),
            (self.tr("+ period"), When, has_dates),
            (self.tr("+ for each"), ForEach, True),
            (self.tr("+ order"), Ordered, True),
        ]
        for text, kind, _ in (line for line in common if line[2]):
            self._adders.add(button(text, lambda kind=kind: self._add(kind, {}), "chip"))
        menu = QMenu(self._adders)
        menu.addAction(self.tr("Another figure"), lambda: self._add(Figure, {"stat": "mean"}))
        menu.addAction(self.tr("Keep only some groups"), lambda: self._add(Keeping, {}))
        menu.addAction(self.tr("Give a figure to a formula"), lambda: self._add(Taking, {}))
        for text, part, is_possible in (
            (self.tr("Sum up the groups"), "overall", True),
            (self.tr("Show a column"), "show", True),
            (self.tr("In another unit"), "unit", True),
            (self.tr("Only the latest"), "latest", has_dates),
            (self.tr("Only what is selected"), "selected", bool(self._selection)),
            (self.tr("With no rows in…"), "without", bool(layer.below)),
        ):
            menu.addAction(text, lambda part=part: self._add(Simple, {"part": part})).setEnabled(
                is_possible
            )
        more = menu_button(self.tr("+ more"), menu, "chip")
        more.destroyed.connect(menu.deleteLater)
        self._adders.add(more)

    def _add(self, kind: type[Clause], given: Parts) -> Clause:
        for line in self.lines[:] if kind in (When, Ordered) else ():
            if isinstance(line, kind):  # A question has one period and one order.
                return line
        line = kind(self._choices, self.layer.value, given)
        place = sum(_ORDER.index(type(one)) <= _ORDER.index(kind) for one in self.lines)
        self.lines.insert(place, line)
        self._lines.insertWidget(place, line)
        line.changed.connect(self._refresh)
        line.removed.connect(self._remove)
        self._refresh()
        return line

    def _remove(self, line: Clause) -> None:
        self.lines.remove(line)
        discard([line])
        self._refresh()

    def query(self) -> Query:
        parts: Parts = {"layer": self.layer.value}
        for line in self.lines:
            line.add_to(parts)
        return Query.model_validate(parts)

    def _forget_previews(self) -> None:
        self._generation += 1

    def _refresh(self) -> None:
        self._forget_previews()
        self.ask.setEnabled(False)
        is_share = any(
            isinstance(line, Figure) and line.stat.value == "share" for line in self.lines
        )
        for line in self.lines:
            if isinstance(line, Where | Whereabouts):
                line.share.setVisible(is_share or line.share.isChecked())
        try:
            query = self.query()
        except ValidationError as error:
            self._show(self._plainly(error.errors()[0]["msg"].removeprefix("Value error, ")))
            return
        snapshot, selection, generation = self._snapshot, self._selection, self._generation

        def preview() -> Result | str:
            try:
                return engine.run(snapshot, query, date.today(), selection)
            except FieldhandError as error:
                return str(error)

        self._finding.run(
            "preview", preview, lambda found: generation == self._generation and self._show(found)
        )

    def _plainly(self, problem: str) -> str:
        advice = {
            "having and overall": self.tr("Add “for each” first."),
            "show and order_by": self.tr(
                "Groups are ordered by their figure, and only a list shows columns."
            ),
            "order needs": self.tr("Choose a column to order by, or add “for each”."),
            "a limit on": self.tr("To keep the first few, choose “list” or add “for each”."),
            "share marks": self.tr("“As the part” goes with “percentage”."),
            "share needs": self.tr("Add “where”, and tick “as the part”; or add “for each”."),
        }
        return next(
            (text for start, text in advice.items() if problem.startswith(start)),
            f"{sentence(problem)}.",
        )

    def _show(self, found: Result | str) -> None:
        self.preview = found if isinstance(found, Result) else None
        self.ask.setEnabled(self.preview is not None)
        self.reading.setText(found if isinstance(found, str) else sentence(found.reading))
        self.count.setText(found.basis[0] if isinstance(found, Result) else "")

    def _ask(self) -> None:
        if self.preview:
            self.asked.emit(Suggestion(sentence(self.preview.reading), self.query()))
            self.accept()
