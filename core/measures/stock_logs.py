"""What the logs and registers that link to a pond or pen say of its stock."""

from dataclasses import dataclass

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..query.statistics import summarise
from ..words import units
from ..words.stages import staged
from ..words.text import name_words

_LATEST = {
    "last",
    "latest",
    "current",
    "weigh",
    "weighed",
    "weighing",
    "weight",
    "sample",
    "sampled",
}


@dataclass(frozen=True, eq=False)
class Logged:
    """One column of a log, with the pond and the moment of each entry."""

    source: str
    pond: np.ndarray
    when: np.ndarray
    amount: np.ndarray
    ponds: int

    def total(self, start: np.ndarray | None = None, end: np.ndarray | None = None) -> np.ndarray:
        """For each pond, from its `start` up to but not including its `end`."""
        kept = np.ones(len(self.pond), bool) if start is None else self.when >= start[self.pond]
        kept &= True if end is None else self.when < end[self.pond]
        return np.bincount(self.pond[kept], self.amount[kept], self.ponds)

    def moment(self, end: str) -> np.ndarray:
        return summarise(end, self.when, self.pond, self.ponds)

    def at(self, moments: np.ndarray) -> np.ndarray:
        then = self.when == moments[self.pond]
        return summarise("mean", self.amount[then], self.pond[then], self.ponds)


def _logs(snapshot: Snapshot, table: Table, meaning: str) -> list[tuple[Table, Column, joins.Hop]]:
    return [
        (log, column, hop)
        for log in snapshot.tables.values()
        if log.time and log is not table and (column := inputs.column_for(log.layer, meaning))
        for link in log.layer.columns
        if (hop := joins.link_hop(snapshot, log, link)) and hop.target is table
    ]


def logged(
    snapshot: Snapshot, table: Table, meaning: str, unit: str | None = None
) -> Logged | None:
    found = _logs(snapshot, table, meaning)
    if len(found) != 1 or (unit and not units.comparable(found[0][1].unit, unit)):
        return None
    log, column, hop = found[0]
    assert log.time is not None
    amount, when = log.values[column.name].data, log.values[log.time.name].data
    amount = units.convert(amount, column.unit, unit) if unit and column.unit else amount
    pond = joins.follow(snapshot, (hop,)).parent
    kept = (pond >= 0) & ~np.isnan(amount + when)
    return Logged(f"{log.name}.{column.name}", pond[kept], when[kept], amount[kept], len(table))


def _undated(header: str) -> list[str]:
    words = ["stocked" if word == "stock" else word for word in name_words(header)]
    return [word for word in words if word not in ("date", "day", "on", "fecha", "data", "tanggal")]


def stocked_on(table: Table) -> np.ndarray | None:
    dated = [
        one
        for one in table.layer.columns
        if one.is_time and staged(["number", *_undated(one.name)]) == "stocked"
    ]
    return table.values[dated[0].name].data if len(dated) == 1 else None


def is_harvested(snapshot: Snapshot, table: Table) -> np.ndarray:
    """Which ponds have had stock taken out, which the formulas here would count as lost."""
    taken = np.zeros(len(table), bool)
    for log in snapshot.tables.values():
        path = joins.paths_from(snapshot, log).get(table.name)
        if (
            path
            and path[0].link
            and any(word in log.name.lower() for word in ("harvest", "sale", "transfer"))
        ):
            taken |= joins.follow(snapshot, path).up(np.ones(len(log), bool), len(table))
    return taken


@dataclass(frozen=True, eq=False)
class Weighings:
    """A register's two weights for each row, on arrival and at the last weighing."""

    first: Column
    last: Column
    began: np.ndarray | None
    ended: np.ndarray | None

    def kilograms(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        first, last = (
            units.convert(table.values[one.name].data, one.unit or "", "kg")
            for one in (self.first, self.last)
        )
        return first, last


def weighings_of(table: Table) -> Weighings | None:
    layer = table.layer
    first = inputs.column_for(layer, "stocked_weight")
    last = inputs.column_for(layer, "average_weight") or inputs.column_for(layer, "weight")
    if table.log or not (first and last):
        return None
    if not all(units.comparable(one.unit, "kg") for one in (first, last)):
        return None
    dated = [one for one in layer.columns if one.is_time and {*_undated(one.name)} <= _LATEST]
    ended = table.values[dated[0].name].data if len(dated) == 1 else None
    return Weighings(first, last, stocked_on(table), ended)
