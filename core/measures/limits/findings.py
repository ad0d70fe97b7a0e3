"""For each pond or pen, the reading that speaks for it: its latest, or its worst in a period."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal

import numpy as np

from ...project.catalogue import Column, Limit
from ...project.snapshot import Snapshot, Table
from ...query import joins
from ...query.conditions import in_period
from ...query.fields import own_field
from ...query.query import Period
from ...words import dates, units
from ...words.numbers import exact, rounded, with_unit
from ...words.text import identity
from ..crowding import OF_GROUND
from .gauges import Gauge, State, is_high, is_low
from .names import label_of, scope_words

Verdict = Literal["needs action", "unknown", "within limits"]
Side = Literal["low", "high"]

FRESH_DAYS = 2
_LONGEST_FRESH_DAYS = 45
_QUICK_TO_CHANGE = ("oxygen", "oxygen_saturation", "ph", "temperature")
_DOUBTS = {
    State.UNCOVERED: "no limit is set for its stock or time of day",
    State.DOUBTFUL: "its limit depends on a species or time of day that is not recorded",
}


@dataclass(frozen=True)
class Watched:
    """Things that have readings: the rows of a layer, or the subjects of a log."""

    table: Table
    names: Column

    @property
    def is_log(self) -> bool:
        """Whether a row of the table is a reading, and not one of the things."""
        return self.table.log is not None or self.names.name != self.table.layer.key

    @property
    def noun(self) -> str:
        return self.table.layer.label_of(self.names) if self.is_log else self.table.layer.noun

    def sources(self, snapshot: Snapshot) -> dict[Table, str]:
        """The tables that hold their readings, logs first, each with the column that names them."""
        logs = {
            table: table.log.owner.name
            for table in snapshot.tables.values()
            if table.log and table.log.owner
            if (hop := joins.link_hop(snapshot, table, table.log.owner))
            and hop.target is self.table
        }
        return logs | {self.table: self.names.name}


@dataclass(frozen=True)
class Finding:
    limit: Limit
    value: float | None = None
    when: date | None = None
    is_old: bool = False
    dissent: str = ""
    """What an undated record says, where it falls on the other side of the limit."""
    state: State = State.BLANK
    moment: datetime | None = None

    @property
    def doubt(self) -> str:
        """Why the value could not be judged."""
        return _DOUBTS.get(self.state, "")

    @property
    def side(self) -> Side | None:
        if self.value is None or self.doubt:
            return None
        if is_low(self.limit, self.value):
            return "low"
        return "high" if is_high(self.limit, self.value) else None

    @property
    def verdict(self) -> Verdict:
        """A missing or old reading is never "within limits"."""
        if self.side:
            return "needs action"
        return "unknown" if self.value is None or self.is_old or self.doubt else "within limits"

    @property
    def edge(self) -> float | None:
        return {"low": self.limit.low, "high": self.limit.high, None: None}[self.side]

    def value_in(self, unit: str | None) -> float | None:
        if self.value is None or not (self.limit.unit and unit):
            return self.value
        return units.convert(self.value, self.limit.unit, unit)

    def figure(self) -> str:
        value = self.value or 0
        # Rounding must not carry a value onto its limit.
        is_close = rounded(value) in (
            rounded(end or 0) for end in (self.limit.low, self.limit.high)
        )
        shown = exact(value) if is_close or round(value, 4) == value else rounded(value)
        return f"{label_of(self.limit.meaning)} {with_unit(shown, self.limit.unit)}"

    def words(self) -> str:
        if self.value is None:
            return f"no {label_of(self.limit.meaning)} reading"
        said = self.figure() + (f" ({self.doubt})" if self.doubt else "")
        if self.edge is not None:
            beyond, inside = ("below", "over") if self.side == "low" else ("above", "under")
            way = f"not {inside}" if self.value == self.edge else beyond
            said += f" is {way} {exact(self.edge)}{scope_words(self.limit)}"
        if self.is_old and self.when:
            said += f" (an old reading, from {dates.spoken(self.when)})"
        return said


def _fresh_days(gauge: Gauge, moments: np.ndarray, owners: np.ndarray) -> float:
    """What is tested weekly is not out of date on the third day, unless it changes by the hour."""
    if gauge.measure in _QUICK_TO_CHANGE:
        return FRESH_DAYS
    is_of_trees = any(map(gauge.field.table.layer.meaning, ("diameter", "girth")))
    if is_of_trees or gauge.measure in OF_GROUND:
        return np.inf  # These are as they were last measured or counted.
    order = np.lexsort((moments, owners))
    gaps = np.diff(moments[order] // dates.DAY)[np.diff(owners[order]) == 0]
    usual = float(np.median(gaps[gaps > 0])) if np.any(gaps > 0) else 0
    return min(max(FRESH_DAYS, usual + 1), _LONGEST_FRESH_DAYS)


def rows_in(gauge: Gauge, period: Period | None) -> np.ndarray:
    """The rows with a value, in the period if there is one."""
    field, table = gauge.field, gauge.field.table
    rows = ~field.own.blank
    if period is not None and table.time:
        return rows & in_period(own_field(field.snapshot, table, table.time.name), period)
    if period is not None:
        return np.zeros(len(table), bool)
    return rows & ~table.values[table.log.time.name].blank if table.log else rows


def _gravity(states: np.ndarray | State, side: str | None) -> np.ndarray:
    """Too low comes before too high, unless it is the high that are asked about."""
    return np.where((states == State.LOW) & (side != "high"), State.HIGH + 1, states)


def findings(
    gauge: Gauge, owner: str, today: date, period: Period | None, side: str | None
) -> Iterator[tuple[str, Finding]]:
    """Each with its thing's ID. Of two breaches that weigh alike, the one on `side` is given."""
    table = gauge.field.table
    rows = np.flatnonzero(rows_in(gauge, period) & ~table.values[owner].blank)
    if not len(rows):
        return
    owners, states = table.values[owner].classes[0][rows], gauge.states[rows]
    data = gauge.field.own.data[rows]
    moments = table.values[table.time.name].data[rows] if table.time else np.full(len(rows), np.nan)
    gravity = _gravity(states, side)
    excess = np.select([states == State.LOW, states == State.HIGH], [-data, data], 0)
    times = np.nan_to_num(moments, nan=-np.inf)
    keys = (
        (times, excess, gravity) if period else (excess, gravity, times, states > State.UNCOVERED)
    )
    order = np.lexsort((*keys, owners))
    fresh = np.inf if period else _fresh_days(gauge, moments, owners)
    for at in map(int, order[np.append(np.diff(owners[order]) != 0, True)]):
        limit = gauge.limit_at(rows[at])
        moment = None if np.isnan(moments[at]) else dates.from_seconds(moments[at])
        yield (
            identity(table.values[owner].cell(rows[at])),
            Finding(
                limit,
                float(gauge.in_unit_of(limit, data[at : at + 1])[0]),
                moment.date() if moment else None,
                is_old=moment is not None and (today - moment.date()).days > fresh,
                state=State(states[at]),
                moment=moment,
            ),
        )


def weightier(held: Finding, new: Finding, table: Table, is_now: bool, side: str | None) -> Finding:
    """Of two columns' findings on one measure, the later; in a period or one day, the worse."""
    if held.when and not new.when and held.side != new.side:
        return replace(held, dissent=f"{table.layer.label} has {new.figure()}")

    def weight(one: Finding) -> tuple[bool, bool, date, int, float]:
        when, value = one.when if is_now else None, one.value_in(held.limit.unit) or 0
        excess = {"low": -value, "high": value, None: 0}[one.side]
        is_judged, gravity = one.state > State.UNCOVERED, int(_gravity(one.state, side))
        return when is not None, is_judged, when or date.min, gravity, excess

    return max(held, new, key=weight)
