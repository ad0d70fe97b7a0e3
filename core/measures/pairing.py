"""Sets each tree beside itself at the census before: in its own row, its log, or another layer."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from ...resources import FOLDER
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..words import dates, meanings, units
from ..words.text import fold, identity, name_words

_A_YEAR = 365.25 * dates.DAY
_LEAST_SHARED = 0.5
_LEAST_APART = 0.25
"""Years. Two layers closer in time than this are parts of one census."""


@dataclass(frozen=True, eq=False)
class Visit:
    """One census, row for row with the subject."""

    diameter: np.ndarray
    state: np.ndarray
    """1 where a column says that it lives, −1 where one says that it is dead or gone, else 0."""
    moment: np.ndarray
    """In years; NaN where it is not known."""
    source: str

    @cached_property
    def is_alive(self) -> np.ndarray:
        return ((self.diameter > 0) | (self.state > 0)) & ~self.is_dead

    @cached_property
    def is_dead(self) -> np.ndarray:
        return self.state < 0

    @property
    def year(self) -> int | None:
        known = self.moment[~np.isnan(self.moment)]
        if not len(known) or not (known % 1).any():
            return int(np.median(known)) if len(known) else None
        return dates.from_seconds(round((np.median(known) - 1970) * _A_YEAR)).year

    def at(self, rows: np.ndarray) -> "Visit":
        """With -1 for a tree that it lacks."""
        return Visit(
            np.append(self.diameter, np.nan)[rows],
            np.append(self.state, 0)[rows],
            np.append(self.moment, np.nan)[rows],
            self.source,
        )


@dataclass(frozen=True, eq=False)
class Pair:
    before: Visit
    after: Visit
    unit: str | None
    tells_the_dead: bool
    lost: int = 0
    """Living trees of the first census that have no row in the second."""

    @property
    def words(self) -> str:
        ends = [
            f"{one.source} ({one.year})"
            if one.year and str(one.year) not in one.source
            else one.source
            for one in (self.before, self.after)
        ]
        return f"{ends[0]} to {ends[1]}"


@cache
def _words(name: str) -> frozenset[str]:
    words = tomllib.loads((FOLDER / "vocabulary" / "en.toml").read_text("utf-8"))["values"]
    return frozenset(words[name].split("|"))


def _states_of(table: Table, columns: list[Column]) -> np.ndarray | None:
    """None where no column tells the living from the dead."""
    found = None
    for column in columns:
        values, words = (
            table.values[column.name],
            {identity(code): word for code, word in column.codes.items()},
        )
        said = [fold(words.get(identity(one), str(one))) for one in values.distinct]
        if {"a", "d"} <= set(said) or {"l", "d"} <= set(said):
            said = [
                {"a": "alive", "l": "alive", "d": "dead", "g": "gone"}.get(one, one) for one in said
            ]
        is_dead = [one in _words("not_living") or "dead" in one.split() for one in said]
        is_alive = [one in _words("living") | _words("states_of_life") for one in said]
        if any(is_dead) or any(is_alive):
            rows = np.append(np.where(is_dead, -1, np.array(is_alive, int)), 0)[values.classes[0]]
            found = rows if found is None else np.where(found * rows < 0, -1, np.sign(found + rows))
    return found


def _states(table: Table) -> list[Column]:
    return [one for one in table.layer.columns if one.meaning in ("status", "health")]


def not_living(table: Table, columns: list[Column] | None = None) -> dict[str, list[Any]]:
    """For each column that tells, the values that mark a row as dead or gone."""
    found = {}
    for column in columns or _states(table):
        states = _states_of(table, [column])
        if states is not None and (states < 0).any():
            dead = table.values[column.name].take(np.flatnonzero(states < 0))
            found[column.name] = list(dict.fromkeys(dead.cells()))
    return found


def _year_column(table: Table) -> Column | None:
    headers = (["year"], ["census", "year"], ["survey", "year"], ["measyear"], ["census"], ["yr"])
    for column in table.layer.columns:
        data = table.values[column.name].data
        if (
            column.kind == "integer"
            and name_words(column.name) in headers
            and np.nanmin(data, initial=3000) > 1800
        ):
            return column
    return None


def _moments(table: Table) -> np.ndarray:
    if table.time:
        return 1970 + table.values[table.time.name].data / _A_YEAR
    if column := _year_column(table):
        return table.values[column.name].data
    named = inputs.YEAR.search(table.name)
    return np.full(len(table), float(named[0]) if named else np.nan)


def _trunk(table: Table) -> Column | None:
    found = [one for one in table.layer.columns if one.meaning == "diameter"]
    return found[0] if len(found) == 1 else None


def _visit(table: Table, trunk: Column, source: str, unit: str | None) -> tuple[Visit, bool]:
    data, states = table.values[trunk.name].data, _states_of(table, _states(table))
    data = units.convert(data, trunk.unit, unit) if unit and trunk.unit else data
    return Visit(
        data, np.zeros(len(table)) if states is None else states, _moments(table), source
    ), states is not None


def _in_columns(snapshot: Snapshot, table: Table) -> Pair | None:
    until = inputs.given_in(snapshot).get("census_year", np.inf)
    trunks = [one for one in inputs.by_year(table.layer, "diameter") if one[0] <= until][-2:]
    if len(trunks) < 2 or trunks[0][0] == trunks[1][0] or trunks[0][1].unit != trunks[1][1].unit:
        return None
    dated = dict(inputs.by_year(table.layer, "status") + inputs.by_year(table.layer, "health"))
    visits, states = [], None
    for year, trunk in trunks:
        states = _states_of(
            table, [dated[year]] if year in dated else _states(table) * (year == trunks[1][0])
        )
        state = np.zeros(len(table)) if states is None else states
        visits.append(
            Visit(
                table.values[trunk.name].data, state, np.full(len(table), float(year)), trunk.name
            )
        )
    return Pair(visits[0], visits[1], trunks[1][1].unit, states is not None)


def _ids(table: Table) -> list[Column]:
    is_id = (
        one
        for one in table.layer.columns
        if one.meaning == "identifier" or meanings.is_identifier(one.name) or one.link
    )
    return sorted(
        is_id,
        key=lambda one: ("stem" not in one.name.lower(), -len(table.values[one.name].distinct)),
    )


def _in_log(table: Table, trunk: Column) -> Pair | None:
    if not (table.time or _year_column(table)):
        return None
    whole, tells = _visit(table, trunk, trunk.name, trunk.unit)
    if np.isnan(whole.moment).any() or not len(table) or np.ptp(whole.moment) < _LEAST_APART:
        return None
    # A gap in time ends one census and begins the next.
    moments = np.unique(whole.moment)
    census = np.searchsorted(moments[1:][np.diff(moments) >= _LEAST_APART], whole.moment, "right")
    last = int(census.max())
    for column in _ids(table) if last else ():
        owners = table.values[column.name].classes[0].astype(np.int64)
        rows = [np.flatnonzero((census == one) & (owners >= 0)) for one in (last - 1, last)]
        if any(len(np.unique(owners[some])) < len(some) for some in rows):
            continue
        earlier = np.full(len(table) + 1, -1)
        earlier[owners[rows[0]]] = rows[0]
        if len(rows[0]) and np.isin(owners[rows[0]], owners[rows[1]]).mean() >= _LEAST_SHARED:
            is_last = census == last
            lost = whole.is_alive[rows[0]] & ~np.isin(owners[rows[0]], owners[rows[1]])
            after = whole.at(np.where(is_last, np.arange(len(table)), -1))
            return Pair(
                whole.at(np.where(is_last, earlier[owners], -1)),
                after,
                trunk.unit,
                tells,
                int(lost.sum()),
            )
    return None


def _in_another_layer(snapshot: Snapshot, table: Table, trunk: Column) -> Pair | None:
    found: list[Pair] = []
    for other in snapshot.tables.values():
        theirs = _trunk(other)
        if (
            other is table
            or theirs is None
            or not (theirs.unit == trunk.unit or units.comparable(theirs.unit, trunk.unit))
        ):
            continue
        (after, tells), (before, _) = (
            _visit(one, column, one.name, trunk.unit)
            for one, column in ((table, trunk), (other, theirs))
        )
        if (
            not (after.year and before.year)
            or np.nanmedian(after.moment) - np.nanmedian(before.moment) < _LEAST_APART
        ):
            continue
        for column in _ids(table):
            mine, there = table.values[column.name], other.values.get(column.name)
            if there is None or not (mine.is_unique and there.is_unique):
                continue
            join = joins.by_link(mine, there)
            seen = join.up(np.ones(len(table), bool), len(other))
            if len(other) and seen.mean() >= _LEAST_SHARED:
                found.append(
                    Pair(
                        before.at(join.parent),
                        after,
                        trunk.unit,
                        tells,
                        int((before.is_alive & ~seen).sum()),
                    )
                )
                break
    return max(found, key=lambda pair: pair.before.year or 0, default=None)


def pair_of(snapshot: Snapshot, table: Table) -> Pair | None:
    """The last two censuses, where this layer holds the later."""
    key = (Pair, table.name)
    if key not in snapshot.memo:
        trunk = _trunk(table)
        snapshot.memo[key] = _in_columns(snapshot, table) or (
            trunk and (_in_log(table, trunk) or _in_another_layer(snapshot, table, trunk))
        )
    return snapshot.memo[key]
