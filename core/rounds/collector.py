"""Gathers the latest figures, and sets them against the limits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from typing import Any

import numpy as np

from ..errors import FieldhandError
from ..measures import limits
from ..measures.limits.names import action_for
from ..project.snapshot import Snapshot
from ..project.values import Cell
from ..query import engine
from ..query.headline import cell_words
from ..query.query import Condition, Period, Query
from ..query.result import Result, ResultColumn
from ..query.sorting import sorted_rows
from ..words import dates
from ..words.text import counted, identity, listed, sentence

NEEDS_ACTION, UNKNOWN = "needs action", "unknown"
_TREND_DAYS, _LOGGER_TREND_DAYS = 30, 7
MOST_LINES = 4
_MOST_FIGURES, _MOST_SUBJECTS = 6, 200
_MOST_TOLD_IN_FULL, _MOST_NAMED = 2, 12
_SIDES: tuple[limits.Side, ...] = ("low", "high")
_POSITIONS = ("easting", "northing", "longitude", "latitude")


@dataclass(frozen=True, eq=False)
class Standing:
    """How one kind of thing, such as the ponds, stands against the limits."""

    things: limits.Watched
    everything: Result
    failing: Result

    @property
    def _statuses(self) -> list[Cell]:
        return next(c for c in self.everything.columns[1:] if c.name == "status").values.cells()

    def named(self, status: str) -> list[str]:
        pairs = zip(self.everything.columns[0].values.cells(), self._statuses, strict=True)
        return [str(name) for name, one in pairs if one == status]

    def gravest_first(self) -> Result:
        ranks = [
            (one != NEEDS_ACTION) + (one not in (NEEDS_ACTION, UNKNOWN)) for one in self._statuses
        ]
        rows = np.argsort(ranks, kind="stable")
        columns = tuple(replace(c, values=c.values.take(rows)) for c in self.everything.columns)
        return replace(self.everything, columns=columns, row_features=None)

    def report(self) -> dict[str, Any]:
        return {
            "layer": self.things.table.name,
            "text": self.failing.headline,
            "table": self.everything.table(),
            "cautions": list(self.everything.cautions),
            "citations": [
                {"document": one.document, "page": one.page, "quote": one.quote}
                for one in self.failing.citations
            ],
        }


@dataclass(frozen=True, eq=False)
class Breach:
    """The things in which one measure is too low, or too high."""

    things: limits.Watched
    measure: str
    side: limits.Side
    result: Result
    actions: tuple[str, ...]
    """What the farm's own limits say to do."""

    @property
    def _figures(self) -> ResultColumn:
        return next(column for column in self.result.columns if column.is_figure)

    @property
    def worst_first(self) -> list[int]:
        return sorted_rows(self._figures.values, self.side == "high").tolist()

    def words(self, today: date) -> str:
        if self.result.row_count <= _MOST_TOLD_IN_FULL:
            return without_the_limits(self.result)
        names, *more = self.result.columns
        times = next((column.values for column in more if column.name == "date"), None)

        def told(row: int) -> str:
            said = cell_words(self._figures, row)
            if times is not None and not times.blank[row]:
                day = dates.from_seconds(times.data[row]).date()
                said += f" on {dates.spoken(day)}" * (day != today)
            return f"{cell_words(names, row)} ({said})"

        things = counted(self.result.row_count, self.things.noun)
        which = listed(map(told, self.worst_first), most=_MOST_NAMED)
        return f"{sentence(self._figures.label)} is too {self.side} in {things}: {which}."


def without_the_limits(result: Result) -> str:
    """A check's headline, less its closing list of all that was checked."""
    return result.headline.rpartition(" Checked")[0] or result.headline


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


def breaches(snapshot: Snapshot, today: date, standing: Standing) -> list[Breach]:
    """Measure by measure and side by side, since each has its own thing to do."""
    found, layer = [], standing.things.table.name
    measures = [column.name for column in standing.failing.columns if column.is_figure]
    for measure, side in product(measures if standing.failing.row_count else (), _SIDES):
        result = limits.check(snapshot, today, layer, measures=[measure], only=side)
        if result.row_count:
            told = " ".join([*(one.quote for one in result.citations), *result.basis])
            actions = [
                action
                for limit in snapshot.limits
                if limit.meaning == measure and (action := action_for(limit, side))
                if action in told
            ]
            found.append(
                Breach(standing.things, measure, side, result, tuple(dict.fromkeys(actions)))
            )
    return found


def trend(snapshot: Snapshot, today: date, breach: Breach) -> Result | None:
    """The recent readings of the things that are furthest out of their limits."""
    names = [breach.result.columns[0].values.cell(row) for row in breach.worst_first[:MOST_LINES]]
    for table, owner in breach.things.sources(snapshot).items():
        owners, column = table.values[owner], table.layer.meaning(breach.measure)
        known = [n for n in names if n is not None and identity(n) in owners.by_identity]
        if table.log is None or not known:
            continue
        classes = [place for name in known for place in owners.by_identity[identity(name)]]
        times = table.values[table.log.time.name].data[np.isin(owners.classes[0], classes)]
        if not np.isfinite(times).any():
            continue
        end = dates.from_seconds(np.nanmax(times)).date()
        is_logger = len(times) > 6 * len(known) * len(np.unique(times // dates.DAY))
        days = _LOGGER_TREND_DAYS if is_logger else _TREND_DAYS
        query = Query(
            layer=table.name,
            where=[[Condition(column=owner, values=[*known])]],
            period=Period(start=end - timedelta(days=days - 1), end=end),
            show=[column.name if column else breach.measure],
        )
        with suppress(FieldhandError):  # Another log has this measure.
            return engine.run(snapshot, query, today, {})
    return None
