"""Finds the rows that a question is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import dates
from ..words.numbers import amount
from ..words.text import counted, listed
from . import joins, places
from .conditions import average_of, holds, in_period, yardstick
from .fields import Field, age_field, find_field, single_field
from .query import AGE, AVERAGE, DISTANCE, Condition, Period, Rows

Selection = Mapping[str, np.ndarray]
"""The row numbers (fids) picked on the map, by layer."""

_FRESH_DAYS = 2


@dataclass
class Scope:
    """One question being answered: its layer, and what has been noticed on the way."""

    snapshot: Snapshot
    subject: Table
    today: date
    selection: Selection = field(default_factory=dict)
    basis: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    distance: Field | None = None

    def _unstored(self, name: str) -> Field | None:
        """A column that depends on this question or on the day that it is asked."""
        if name == AGE:
            return age_field(self.snapshot, self.subject, self.today)
        return self.distance if name == DISTANCE else None

    def field(self, name: str) -> Field:
        return self._unstored(name) or single_field(self.snapshot, self.subject, name)

    def any_field(self, name: str) -> Field:
        return self._unstored(name) or find_field(self.snapshot, self.subject, name)

    def note(self, text: str) -> None:
        if text not in self.basis:
            self.basis.append(text)

    def note_formula(self, used: Field) -> None:
        if used.formula:
            self.note(f"{used.label.capitalize()}: {used.formula}.")


def time_field(scope: Scope, period: Period) -> Field:
    if period.column:
        return scope.any_field(period.column)
    if scope.subject.time is None:
        others = [column.name for column in scope.subject.layer.columns if column.is_time]
        raise FieldhandError(
            f"The {scope.subject.layer.nouns} have no date of recording."
            + (f" Their dates are {listed(others)}: name the one that you mean." if others else "")
        )
    return scope.field(scope.subject.time.name)


def _for_subject(used: Field, passing: np.ndarray) -> np.ndarray:
    return passing if used.join is None else used.join.down(passing)


def passes(scope: Scope, any_of: Sequence[Condition], rows: np.ndarray) -> np.ndarray:
    """Which of these rows meet any of the conditions."""
    passing = np.zeros(len(scope.subject), dtype=bool)
    for condition in any_of:
        used = scope.field(condition.column)
        scope.note_formula(used)
        if used.column.is_quantity and AVERAGE in condition.values:
            mean = amount(average_of(used), used.column.unit)
            scope.note(f"The average {used.label} of all {used.table.layer.nouns} is {mean}.")
        if other := yardstick(used, condition):
            _note_yardstick(scope, used, other, rows)
        passing |= _for_subject(used, holds(used, condition))
    negative = len(any_of) == 1 and any_of[0].op in ("!=", "not between", "not contains")
    if negative:
        used = scope.field(any_of[0].column)
        if unknown := int(used.at(np.flatnonzero(rows)).blank.sum()):
            nouns = counted(unknown, scope.subject.layer.noun)
            scope.note(f"Left out: {nouns} with no {used.label}.")
    return passing & rows


def _note_yardstick(scope: Scope, used: Field, other: Field, rows: np.ndarray) -> None:
    scope.note_formula(other)
    if bool(used.column.unit) != bool(other.column.unit):
        scope.cautions.append(f"Took {used.label} and {other.label} to be in the same unit.")
    blank = used.own.blank | other.at(np.arange(len(used.table))).blank
    if unknown := int((_for_subject(used, blank) & rows).sum()):
        nouns = counted(unknown, scope.subject.layer.noun)
        scope.note(f"Left out: {nouns} with no {used.label} or no {other.label}.")


def select(scope: Scope, asked: Rows, needed: Sequence[str] = ()) -> np.ndarray:
    """The rows that pass. `needed` are the columns that a latest reading must have."""
    subject = scope.subject
    rows = _selected(scope) if asked.selected else np.ones(len(subject), dtype=bool)
    for place in asked.places:
        if place.relation == "distance":
            metres = Values("real", places.distances(scope.snapshot, subject, place, rows))
            column = Column(name=DISTANCE, kind="real", unit="m")
            scope.distance = Field(scope.snapshot, subject, column, lambda m=metres: m)
            rows = rows & ~metres.blank
    where = [any_of for any_of in asked.where if not any_of[0].share]
    own = [any_of for any_of in where if _layer_below(scope, any_of) is None]
    period = time_field(scope, asked.period) if asked.period else None
    if asked.period and period and period.path is not None:
        rows = rows & _for_subject(period, in_period(period, asked.period))
        _note_gap(scope, period, asked.period)
    below = _through_rows_below(
        scope, asked, [any_of for any_of in where if any_of not in own], period
    )
    latest = asked.latest and (below is None or subject.log is not None)
    whose = subject.log.owner.name if subject.log and subject.log.owner else None
    needed = [name for name in needed if name != whose]  # Whose it is was not read at the visit.
    late = _judged_at_latest(scope, own, needed) if latest else []
    for any_of in own:
        if any_of not in late:
            rows = passes(scope, any_of, rows)
    if latest:
        tested = [
            [condition.column for condition in any_of]
            for any_of in late
            if not any("blank" in condition.op for condition in any_of)
        ]
        rows = _latest(scope, rows, [*([name] for name in needed), *tested])
    for any_of in late:
        rows = passes(scope, any_of, rows)
    for place in asked.places:
        if place.relation != "distance" and not place.share:
            rows = rows & places.in_place(scope.snapshot, subject, place, rows)
    _note_places(scope, asked)
    return rows if below is None else rows & below


def _selected(scope: Scope) -> np.ndarray:
    for name, path in joins.paths_from(scope.snapshot, scope.subject).items():
        if len(scope.selection.get(name, ())):
            picked = np.isin(scope.snapshot.tables[name].fids, scope.selection[name])
            return joins.follow(scope.snapshot, path).down(picked) if path else picked
    raise FieldhandError(f"No {scope.subject.layer.nouns} are selected on the map.")


def _layer_below(scope: Scope, any_of: Sequence[Condition]) -> str | None:
    fields = [scope.any_field(condition.column) for condition in any_of]
    layers = {one.table.name if one.path is None else None for one in fields}
    if len(layers) > 1:
        raise FieldhandError("Conditions joined by “or” must be about the same rows.")
    return layers.pop()


def _through_rows_below(
    scope: Scope, asked: Rows, where: list[list[Condition]], period: Field | None
) -> np.ndarray | None:
    """Which rows have (or lack) rows of another layer that meet all the conditions on it."""
    snapshot = scope.snapshot
    dated = period.table.name if period and period.path is None else None
    lacking = snapshot.table(asked.without).name if asked.without else None
    rows = None
    for name in {_layer_below(scope, any_of) for any_of in where} | {dated, lacking}:
        if name is None:
            continue
        table = snapshot.tables[name]
        path = joins.paths_from(snapshot, table).get(scope.subject.name)
        if not path:
            raise FieldhandError(f"The {table.layer.nouns} do not belong to {scope.subject.name}.")
        inner = Rows(
            layer=name,
            where=[any_of for any_of in where if _layer_below(scope, any_of) == name],
            period=asked.period if name == dated else None,
            latest=asked.latest and table.log is not None,
        )
        found = select(Scope(snapshot, table, scope.today, {}, scope.basis, scope.cautions), inner)
        having = joins.follow(snapshot, path).up(found, len(scope.subject)) ^ (name == lacking)
        rows = having if rows is None else rows & having
    return rows


def _judged_at_latest(
    scope: Scope, where: list[list[Condition]], needed: Sequence[str]
) -> list[list[Condition]]:
    """The conditions on what was read, as against those that say which readings are meant."""
    log = scope.subject.log
    about_rows = [
        any_of
        for any_of in where
        for used in [scope.field(any_of[0].column)]
        if not used.path and not (log and used.column in (log.owner, log.time))
    ]
    figures = [one for one in about_rows if scope.field(one[0].column).column.is_quantity]
    return figures if figures or needed else about_rows


def _latest(scope: Scope, rows: np.ndarray, needed: Sequence[Sequence[str]]) -> np.ndarray:
    """Each thing's newest row among those that have a value in one column of each list."""
    subject = scope.subject
    if subject.time is None:
        raise FieldhandError(f"The {subject.layer.nouns} have no dates, so none is the latest.")
    when = subject.values[subject.time.name]
    usable = rows & ~when.blank
    for any_of in needed:
        fields = [scope.field(name) for name in any_of]
        if all(not used.path and used.table is subject for used in fields):
            usable = usable & ~np.all([used.own.blank for used in fields], axis=0)
    owner = subject.log.owner if subject.log else None
    owners = subject.values[owner.name].classes[0] + 1 if owner else np.zeros(len(subject), int)
    newest = np.full(owners.max(initial=0) + 1, -np.inf)
    np.maximum.at(newest, owners[usable], when.data[usable])
    chosen = usable & (when.data == newest[owners])
    if tally := subject.tally:  # A plot's last census may have taken several days.
        chosen = usable & (when.data >= newest[owners] - tally.days * dates.DAY)
        if tally.trees is not None:
            last = np.full(len(subject), -np.inf)
            np.maximum.at(last, tally.trees[chosen], when.data[chosen])
            chosen &= when.data == last[tally.trees]
    if subject.log:
        _note_age(scope, np.flatnonzero(chosen), owners, when)
    return chosen


def _note_age(scope: Scope, chosen: np.ndarray, owners: np.ndarray, when: Values) -> None:
    if not len(chosen):
        return
    subject, moments = scope.subject, when.data[chosen]
    first, last = (dates.spoken(dates.from_seconds(s)) for s in (moments.min(), moments.max()))
    scope.note(f"Latest {subject.layer.noun}: {first if first == last else f'{first} to {last}'}.")
    gaps = np.diff(np.unique(when.data[(owners == owners[chosen[0]]) & ~when.blank]))
    allowed = max(_FRESH_DAYS * dates.DAY, 2 * float(np.median(gaps)) if len(gaps) else 0)
    old = chosen[dates.to_seconds(scope.today) - moments > allowed]
    old = old[np.sort(np.unique(owners[old], return_index=True)[1])]
    if len(old):
        names = listed((f"({subject.row_name(row)})" for row in old), most=3)
        scope.cautions.append(f"Old reading, so things may have changed since: {names}.")


def _note_gap(scope: Scope, when: Field, period: Period) -> None:
    moments = when.own.data[~when.own.blank]
    if not len(moments):
        return
    first, last = (dates.from_seconds(s).date() for s in (moments.min(), moments.max()))
    nouns = when.table.layer.nouns
    if period.start and period.start > last:
        scope.cautions.append(f"The {nouns} end on {dates.spoken(last)}.")
    elif period.end and period.end < first:
        scope.cautions.append(f"The {nouns} start on {dates.spoken(first)}.")
    elif period.start and period.end and (period.start < first or period.end > last):
        scope.note(f"The {nouns} run from {dates.spoken(first)} to {dates.spoken(last)}.")


def _note_places(scope: Scope, asked: Rows) -> None:
    shapes = scope.subject.shapes
    if not asked.places or shapes is None:
        return
    if unplaced := int((~shapes.placed).sum()):
        scope.note(f"Left out: {counted(unplaced, scope.subject.layer.noun)} with no position.")
    for place in asked.places:
        if place.relation in ("within", "beyond", "distance"):
            scope.note("Distances run edge to edge.")
            if scope.snapshot.table(place.layer) is scope.subject:
                scope.note(f"A {scope.subject.layer.noun} is not counted as its own neighbour.")
        elif place.relation in ("inside", "outside") and shapes.kind != "point":
            scope.note("Inside means wholly inside.")
