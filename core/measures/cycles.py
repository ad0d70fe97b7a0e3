"""Survival and feed conversion of each pond or pen, from the logs that link to it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..query.derived import Derived, across_layers, finite, in_unit, input_of, number_column
from ..query.statistics import summarise
from ..words import dates, units

_LATE_START = 7 * dates.DAY
"""A feed log that begins later than this after stocking cannot tell the whole cycle."""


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


def _logged(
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


def _stocked_on(table: Table) -> np.ndarray | None:
    dated = [
        one
        for one in table.layer.columns
        if one.is_time and any(word in one.name.lower() for word in ("stock", "place"))
    ]
    return table.values[dated[0].name].data if len(dated) == 1 else None


def _is_harvested(snapshot: Snapshot, table: Table) -> np.ndarray:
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


@across_layers(
    survival=["the number stocked, with the number now or a log of deaths"],
    feed_conversion=[
        "a log of feed, with the number and weight at stocking or else two weight samples "
        "and a head count"
    ],
)
def _cycle(snapshot: Snapshot, table: Table, known: Mapping[str, Derived]) -> dict[str, Derived]:
    stocked, heads = (input_of(snapshot, table, one, known) for one in ("stocked", "head_count"))
    if table.log or not (stocked or heads):
        return {}
    found: dict[str, Derived] = {}
    deaths = _logged(snapshot, table, "deaths")
    if stocked and deaths and not heads:
        began = in_unit(stocked, None)
        formula = (
            f"100 × (number stocked − deaths) ÷ number stocked, from {stocked.column.name} and "
            f"{deaths.source}. Deaths that were not logged count as alive"
        )
        found["survival"] = Derived(
            number_column("survival", "%"),
            formula,
            lambda: finite(100 * (1 - deaths.total() / began)),
        )
    if (feed := _logged(snapshot, table, "feed", "kg")) and (
        ratio := _whole_cycle(snapshot, table, known, feed)
        or _between_samples(snapshot, table, known, feed, deaths)
    ):
        formula, figures = ratio
        figures = np.where(_is_harvested(snapshot, table) | (figures <= 0), np.nan, figures)
        found["feed_conversion"] = Derived(
            number_column("feed_conversion", None),
            f"{formula}. Blank once any stock is taken out",
            lambda: finite(figures),
        )
    return found


def _whole_cycle(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived], feed: Logged
) -> tuple[str, np.ndarray] | None:
    stocked, first, now = (
        input_of(snapshot, table, one, known) for one in ("stocked", "stocked_weight", "biomass")
    )
    if not (
        stocked
        and first
        and now
        and all(units.comparable(one.column.unit, "kg") for one in (first, now))
    ):
        return None
    began = _stocked_on(table)
    with np.errstate(all="ignore"):
        ratio = feed.total(began) / (
            in_unit(now, "kg") - in_unit(stocked, None) * in_unit(first, "kg")
        )
    formula = f"all of {feed.source} ÷ (biomass now − {stocked.column.name} × {first.column.name})"
    if began is None:
        return f"{formula}, which is too low if the log began after stocking", ratio
    return f"{formula}, where the log began within a week of stocking", np.where(
        feed.moment("min") - began <= _LATE_START, ratio, np.nan
    )


def _between_samples(
    snapshot: Snapshot,
    table: Table,
    known: Mapping[str, Derived],
    feed: Logged,
    deaths: Logged | None,
) -> tuple[str, np.ndarray] | None:
    samples = _logged(snapshot, table, "average_weight", "kg")
    heads = input_of(snapshot, table, "head_count", known)
    count = heads or (deaths and input_of(snapshot, table, "stocked", known))
    if not (samples and count):
        return None
    start, end = samples.moment("min"), samples.moment("max")

    def standing(moment: np.ndarray) -> np.ndarray:
        died = (
            0 if deaths is None else deaths.total(moment) if heads else -deaths.total(None, moment)
        )
        return (in_unit(count, None) + died) * samples.at(moment)

    is_covered = (feed.moment("min") <= start + dates.DAY) & (feed.moment("max") >= end - dates.DAY)
    with np.errstate(all="ignore"):
        ratio = np.where(
            is_covered, feed.total(start, end) / (standing(end) - standing(start)), np.nan
        )
    numbers = count.column.name + (f" and {deaths.source}" if deaths else "")
    return (
        f"{feed.source} ÷ the biomass gained, between the first and last of "
        f"{samples.source}, with numbers from {numbers}, where the feed log covers those days",
        ratio,
    )
