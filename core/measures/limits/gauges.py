"""Sets each row of a column against the limits that hold for its stock and its time of day."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from ...project.catalogue import Column, Limit
from ...project.snapshot import Snapshot, Table
from ...query import joins
from ...query.fields import Field, derived_of, own_field
from ...query.plots import expansion_column
from ...words import dates, meanings, units
from .cases import stock_marks, time_marks, time_named
from .names import GENERAL, measure_called, plain, wording

Kind = Literal["required", "ideal"]
Ends = tuple[Limit | None, Limit | None]
"""The limits that give the lowest and the highest value."""
_WHEREABOUTS = {"water", "pond", "tank", "level", "house", "shed", "reading", "value", "content"}
_MOST_PERCENT = 300
_ANGLES = ("deg", "degree", "degrees")
_AMMONIA = {"ammonia", "unionised_ammonia"}


class State(IntEnum):
    """In order of gravity."""

    BLANK = 0
    UNCOVERED = 1
    """No limit holds for its stock or its hour."""
    WITHIN = 2
    DOUBTFUL = 3
    """It depends on a species or a time of day that was not recorded."""
    LOW = 4
    HIGH = 5


def is_low(limit: Limit, value: float | np.ndarray) -> np.ndarray:
    edge = -np.inf if limit.low is None else limit.low
    return np.asarray(value <= edge if limit.low_is_breach else value < edge)


def is_high(limit: Limit, value: float | np.ndarray) -> np.ndarray:
    edge = np.inf if limit.high is None else limit.high
    return np.asarray(value >= edge if limit.high_is_breach else value > edge)


def measure_of(column: Column) -> str:
    """What a column measures: `do_am` holds oxygen, and `co2_ppm` carbon dioxide."""
    if column.meaning:
        return measure_called(column.meaning)
    words = [word for word in plain(column.name) if not time_named([word])]
    words = meanings.split_unit(" ".join(words) if time_named(plain(column.name)) else column.name)[
        0
    ]
    words = words if column.unit else words[: len(plain(column.name.partition(" (")[0]))]
    known = wording()["measures"]
    # A unit that we do not know may trail the name: `ec_ms_cm`.
    starts = [words[:end] for end in range(len(words), 0, -1) if all(map(_is_unit, words[end:]))]
    tries = [words, *([word for word in one if word not in _WHEREABOUTS] for one in starts)]
    names = [measure_called(" ".join(one)) for one in tries]
    bare = [word for word in words if word not in _ANGLES] or words
    return next((name for name in names if name in known), measure_called(" ".join(bare)))


def _is_unit(word: str) -> bool:
    return word in ("ms", "us", "ds", "mv", "caco3", "cells", "per") or bool(units.symbol_for(word))


def unit_of(column: Column) -> str | None:
    """A header such as `ec_ms_cm` is taken on import for a length, which it is not."""
    is_misread = not column.meaning and measure_of(column) == "conductivity"
    return None if is_misread and units.kind_of(column.unit or "") == "length" else column.unit


def _fits(column: Column, limit: Limit) -> bool:
    if not limit.unit or units.comparable(unit_of(column), limit.unit):
        return True
    # Oxygen with no unit may be a saturation, and a temperature either scale.
    is_doubtful = column.meaning in ("oxygen", "temperature") or (
        units.kind_of(limit.unit) in ("length", "mass", "temperature")
    )
    return unit_of(column) is None and not is_doubtful


def _suits_its_values(table: Table, column: Column, limit: Limit) -> bool:
    values = table.values.get(column.name)
    if values is not None and limit.unit == "%" and not column.unit:  # It may be a plain count.
        return not np.any(values.data > _MOST_PERCENT)
    return limit.meaning != "deaths" or not limit.quote or _is_daily(table)


def _is_daily(table: Table) -> bool:
    """Whether a row is one pond's whole day, which is what a document's limit on deaths is for."""
    if not (table.log and table.log.owner):
        return False
    days = table.values[table.log.time.name].data // dates.DAY
    owners = table.values[table.log.owner.name].classes[0]
    order = np.lexsort((days, owners))
    gaps = np.diff(days[order])[np.diff(owners[order]) == 0]
    return bool(len(gaps) and np.all(gaps != 0) and np.nanmedian(gaps) == 1)


def _is_indoors(table: Table) -> bool:
    return any(measure_of(one) in ("humidity", *_AMMONIA) for one in table.layer.columns) and bool(
        table.log and table.log.owner
    )


def _is_on(table: Table, column: Column, limit: Limit) -> bool:
    measure, wanted = measure_of(column), measure_called(limit.meaning)
    if {measure, wanted} == _AMMONIA:  # In the air of a shed there is only one kind.
        return not any(map(table.layer.meaning, ("ph", "oxygen", wanted))) and (limit.high or 0) > 5
    if (measure, wanted) == ("air temperature", "temperature"):  # And only one temperature.
        of_water = ("temperature", "ph", "oxygen", "oxygen_saturation", "salinity")
        return not any(map(table.layer.meaning, of_water)) and _is_indoors(table)
    if wanted == "stocking density" and column.meaning == "stems_per_area":
        return limit.unit == "/ha" and expansion_column(table) is None
    headed = " ".join(meanings.split_unit(column.name)[0])
    return plain(wanted) in (plain(measure), plain(column.name), plain(headed))


@dataclass(frozen=True, eq=False)
class Gauge:
    field: Field
    limits: tuple[Limit, ...]

    @property
    def measure(self) -> str:
        return measure_called(self.limits[0].meaning)

    def in_unit_of(self, limit: Limit, data: np.ndarray) -> np.ndarray:
        unit = unit_of(self.field.column)
        return np.round(units.convert(data, unit, limit.unit) if unit and limit.unit else data, 9)

    def edge(self, limit: Limit, value: float) -> float:
        """One end of a limit, in the column's unit."""
        unit = unit_of(self.field.column)
        return units.convert(float(value), limit.unit, unit) if unit and limit.unit else value

    @cached_property
    def cases(self) -> tuple[np.ndarray, list[list[Ends]]]:
        """Each row's case, and for each case the limits that may hold: several, if in doubt."""
        stocks = list(dict.fromkeys(one.species for one in self.limits if one.species))
        times = list(dict.fromkeys(one.time_of_day for one in self.limits if one.time_of_day))
        if not (stocks or times):
            return np.zeros(len(self.field.table), int), [[self._ends(set(), set())]]
        marks = np.column_stack([*stock_marks(self.field, stocks), *time_marks(self.field, times)])
        case = np.zeros(len(marks), int)
        for mark in marks.T:
            case = np.unique(2 * case + mark, return_inverse=True)[1]
        options = []
        for row in marks[np.unique(case, return_index=True)[1]]:
            of_stock, of_time = row[: len(stocks) + 1], row[len(stocks) + 1 :]
            ways = product(
                _ways(stocks, of_stock, any(not one.species for one in self.limits)),
                _ways(times, of_time, any(not one.time_of_day for one in self.limits)),
            )
            options.append([ends for way in ways if any(ends := self._ends(*way))])
        return case, options

    def _ends(self, stock: set[str], times: set[str]) -> Ends:
        """On each side the most particular limit holds; of equals, the strictest."""
        held = [
            one
            for one in self.limits
            if one.species in (None, *stock) and one.time_of_day in (None, *times)
        ]

        def weight(one: Limit, end: float | None, sign: int) -> tuple[int, bool, float]:
            words = len(plain(one.species or ""))
            return words, bool(one.time_of_day), sign * self.edge(one, end or 0)

        lows = [one for one in held if one.low is not None]
        highs = [one for one in held if one.high is not None]
        return (
            max(lows, key=lambda one: weight(one, one.low, 1), default=None),
            max(highs, key=lambda one: weight(one, one.high, -1), default=None),
        )

    @cached_property
    def states(self) -> np.ndarray:
        values, (case, options) = self.field.own, self.cases
        states = np.full(len(case), State.UNCOVERED, dtype=np.int8)
        for at, ways in enumerate(options):
            rows = np.flatnonzero(case == at)
            if found := [self._states(values.data[rows], ends) for ends in ways]:
                agree = np.all([one == found[0] for one in found], axis=0)
                states[rows] = np.where(agree, found[0], State.DOUBTFUL)
        states[values.blank] = State.BLANK
        return states

    def _states(self, data: np.ndarray, ends: Ends) -> np.ndarray:
        states, (low, high) = np.full(len(data), State.WITHIN), ends
        if high:
            states[is_high(high, self.in_unit_of(high, data))] = State.HIGH
        if low:
            states[is_low(low, self.in_unit_of(low, data))] = State.LOW
        return states

    def limit_at(self, row: int) -> Limit:
        """The limit that a row breaks; failing that, one that holds for it."""
        ways, state = self.cases[1][self.cases[0][row]], self.states[row]
        if state == State.LOW:
            return min(
                (low for low, _ in ways if low), key=lambda one: self.edge(one, one.low or 0)
            )
        if state == State.HIGH:
            return max((up for _, up in ways if up), key=lambda one: self.edge(one, one.high or 0))
        return next((one for ends in ways for one in ends if one), self.limits[0])

    def ways_among(self, rows: np.ndarray) -> list[list[Ends]]:
        """The cases of those of these rows that have a value."""
        case, options = self.cases
        return [options[at] for at in np.unique(case[rows & ~self.field.own.blank])]

    def limits_among(self, rows: np.ndarray) -> list[Limit]:
        held = [one for ways in self.ways_among(rows) for ends in ways for one in ends]
        return [one for one in self.limits if one in held] or list(self.limits)


def _ways(names: Sequence[str], marks: np.ndarray, has_a_common_limit: bool) -> list[set[str]]:
    """`marks` says whether it is known which of the names hold, and then whether each does."""
    if marks[0] or has_a_common_limit or not names:
        return [{name for name, mark in zip(names, marks[1:], strict=True) if mark}]
    return [{name} for name in names]


def _gauges(snapshot: Snapshot, table: Table, limits: Sequence[Limit]) -> list[Gauge]:
    derived = [one.column for one in derived_of(snapshot, table).values()]
    found = []
    for column in (one for one in (*table.layer.columns, *derived) if one.is_quantity):
        held = [one for one in limits if _is_on(table, column, one) and _fits(column, one)]
        if held := [one for one in held if _suits_its_values(table, column, one)]:
            found.append(Gauge(own_field(snapshot, table, column.name), tuple(held)))
    return sorted(found, key=lambda gauge: limits.index(gauge.limits[0]))


def gauges(snapshot: Snapshot, table: Table, kind: Kind | Literal["general"]) -> list[Gauge]:
    """One for each column, stored or worked out, that has limits of this kind."""
    key = ("gauges", table.name, kind, snapshot.limits)
    if key not in snapshot.memo:
        own = [one for one in snapshot.limits if one.kind == kind]
        snapshot.memo[key] = _gauges(snapshot, table, GENERAL if kind == "general" else own)
    return snapshot.memo[key]


def usual_gauges(snapshot: Snapshot, table: Table) -> list[Gauge]:
    """What "safe" goes by: the required ranges; with none the ideal; with neither, general ones."""
    related = [
        other
        for other in snapshot.tables.values()
        if other.name in joins.paths_from(snapshot, table)
        or table.name in joins.paths_from(snapshot, other)
    ]
    for kind in ("required", "ideal"):
        if any(gauges(snapshot, other, kind) for other in related):
            return gauges(snapshot, table, kind)
    return gauges(snapshot, table, "general")


def gauges_for(snapshot: Snapshot, table: Table, name: str, kind: Kind | None) -> list[Gauge]:
    """Those of one measure or column. With no kind, the best that it has."""
    measure = measure_called(name)
    for one in (kind,) if kind else ("required", "ideal", "general"):
        held = gauges(snapshot, table, one)
        by_measure = [gauge for gauge in held if gauge.measure == measure]
        if found := by_measure or [gauge for gauge in held if gauge.field.column.name == name]:
            return found
    return []
