"""Gathers the latest figures, and sets them against the limits."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from ..errors import FieldhandError
from ..measures import limits
from ..project.snapshot import Snapshot, Table
from ..query import engine, joins
from ..query.query import Condition, Period, Query
from ..query.result import Result
from ..words import dates
from ..words.text import identity

NEEDS_ACTION, UNKNOWN = "needs action", "unknown"
TREND_DAYS = 30
_MOST_FIGURES, _MOST_SUBJECTS, _MOST_TRENDS, _MOST_LINES = 6, 200, 4, 7
_POSITIONS = ("easting", "northing", "longitude", "latitude")


@dataclass(frozen=True, eq=False)
class Standing:
    """How one kind of thing, such as the ponds, stands against the limits."""

    things: limits.Watched
    everything: Result
    failing: Result

    def named(self, status: str) -> list[str]:
        columns = self.everything.columns
        statuses = next(column for column in columns if column.name == "status").values.cells()
        pairs = zip(columns[0].values.cells(), statuses, strict=True)
        return [str(name) for name, one in pairs if one == status]


def standings(snapshot: Snapshot, today: date) -> tuple[list[Standing], list[str]]:
    """Also gives the reason for any that could not be checked."""
    found, troubles = [], []
    for things in limits.watched(snapshot):
        layer = things.table.name
        try:
            everything = limits.check(snapshot, today, layer)
            failing = limits.check(snapshot, today, layer, only="failing")
        except FieldhandError as error:
            troubles.append(f"The limits were not checked for {things.table.layer.label}. {error}")
        else:
            found.append(Standing(things, everything, failing))
    return found, troubles


def latest_figures(snapshot: Snapshot, today: date) -> list[Result]:
    found = []
    for table in snapshot.tables.values():
        columns = [c for c in table.layer.columns if c.is_quantity and c.meaning not in _POSITIONS]
        if table.log is None or not columns or not len(table):
            continue
        owner = table.log.owner
        if owner is None or len(table.values[owner.name].classes[1]) <= _MOST_SUBJECTS:
            columns.sort(key=lambda column: column.meaning is None)
            shown = [column.name for column in columns[:_MOST_FIGURES]]
            with suppress(FieldhandError):  # Such as a log whose every figure is blank.
                query = Query(layer=table.name, latest=True, show=shown)
                found.append(engine.run(snapshot, query, today, {}))
    return found


def trends(snapshot: Snapshot, today: date, standing: Standing) -> list[Result]:
    """The last weeks' readings of each measure that is out of its limits, where it is."""
    found = []
    for meaning in dict.fromkeys(limit.meaning for limit in limits.limits_of(snapshot)):
        with suppress(FieldhandError):  # Nothing records this measure.
            layer = standing.things.table.name
            failing = limits.check(snapshot, today, layer, measures=[meaning], only="failing")
            names = failing.columns[0].values.cells() if failing.row_count else []
            for table in snapshot.tables.values() if names else ():
                found += _trend(snapshot, today, table, standing, meaning, names[:_MOST_LINES])
    return found[:_MOST_TRENDS]


def _trend(
    snapshot: Snapshot, today: date, table: Table, standing: Standing, meaning: str, names: list
) -> list[Result]:
    column, owner = table.layer.meaning(meaning), table.log and table.log.owner
    if not (table.log and column and owner):
        return []
    hop = joins.link_hop(snapshot, table, owner)
    if standing.things.table not in (table, hop and hop.target):
        return []
    owners, times = table.values[owner.name], table.values[table.log.time.name].data
    known = [name for name in names if identity(name) in owners.by_identity]
    theirs = np.isin(owners.classes[0], [p for n in known for p in owners.by_identity[identity(n)]])
    if not np.isfinite(times[theirs]).any():
        return []
    end = min(dates.from_seconds(np.nanmax(times[theirs])).date(), today)
    query = Query(
        layer=table.name,
        where=[[Condition(column=owner.name, values=known)]],
        period=Period(start=end - timedelta(days=TREND_DAYS - 1), end=end),
        show=[column.name],
    )
    return [engine.run(snapshot, query, today, {})]
