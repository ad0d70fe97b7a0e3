"""The stock in each pond or pen, and its feed conversion, from the logs that link to it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..query.derived import Derived, across_layers, finite, in_unit, input_of, number_column
from ..query.fields import derived_of
from ..query.statistics import summarise
from ..query.summaries import Figures, Lot, summary
from ..words import dates, units
from ..words.stages import staged
from ..words.text import name_words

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


def _undated(header: str) -> list[str]:
    words = ["stocked" if word == "stock" else word for word in name_words(header)]
    return [word for word in words if word not in ("date", "day", "on")]


def _stocked_on(table: Table) -> np.ndarray | None:
    dated = [
        one
        for one in table.layer.columns
        if one.is_time and staged(["number", *_undated(one.name)]) == "stocked"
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


def _weight_now(snapshot: Snapshot, table: Table) -> Derived | None:
    """Beside a head count, a weight in grams is one animal's. Else it is the latest sample's."""
    own = inputs.column_for(table.layer, "average_weight") or inputs.column_for(
        table.layer, "weight"
    )
    if (
        own
        and (own.unit == "g" or own.meaning == "average_weight")
        and units.comparable(own.unit, "kg")
    ):
        return Derived(own, "", lambda: table.values[own.name])
    if own is None and (samples := _logged(snapshot, table, "average_weight", "kg")):
        last = samples.moment("max")
        days = [
            dates.spoken(dates.from_seconds(end(last)))
            for end in (np.nanmin, np.nanmax)
            if len(samples.when)
        ]
        column = Column(
            name=f"the latest of {samples.source} ({' to '.join(dict.fromkeys(days))})",
            kind="real",
            unit="kg",
        )
        return Derived(column, "", lambda: finite(samples.at(last)))
    return None


@across_layers(survival=["the number stocked, with the number now or a log of deaths"])
def _standing(snapshot: Snapshot, table: Table, known: Mapping[str, Derived]) -> dict[str, Derived]:
    stocked, heads = (input_of(snapshot, table, one, known) for one in ("stocked", "head_count"))
    found: dict[str, Derived] = {}
    if stocked and not heads and not table.log and (deaths := _logged(snapshot, table, "deaths")):
        left = np.where(
            _is_harvested(snapshot, table), np.nan, in_unit(stocked, None) - deaths.total()
        )
        formula = (
            f"{stocked.column.name} − all of {deaths.source}, so deaths that were not logged "
            "count as alive; blank once any stock is taken out"
        )
        column = number_column("head_count", None).model_copy(update={"display_name": "number now"})
        heads = found["head_count"] = Derived(column, formula, lambda: finite(left))
    if heads and not table.log and (weight := _weight_now(snapshot, table)):
        number = f"number now ({heads.formula})" if heads.formula else heads.column.name
        found["biomass"] = Derived(
            number_column("biomass", "kg"),
            f"{number} × {weight.column.name}",
            lambda: finite(in_unit(heads, None) * in_unit(weight, "kg")),
        )
    return found


@across_layers(
    feed_conversion=[
        "the feed given, with the number and weight at stocking or else two weight samples"
    ]
)
def _conversion(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived]
) -> dict[str, Derived]:
    if table.log or not input_of(snapshot, table, "head_count", known):
        return {}
    feed = _logged(snapshot, table, "feed", "kg")
    ratio = _whole_cycle(snapshot, table, known, feed) or (
        feed and _between_samples(snapshot, table, known, feed)
    )
    if not ratio:
        return {}
    figures = np.where(_is_harvested(snapshot, table) | (ratio[1] <= 0), np.nan, ratio[1])
    formula = f"{ratio[0]}. Blank once any stock is taken out"
    return {
        "feed_conversion": Derived(
            number_column("feed_conversion", None), formula, lambda: finite(figures)
        )
    }


def _whole_cycle(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived], feed: Logged | None
) -> tuple[str, np.ndarray] | None:
    stocked, first, now, total = (
        input_of(snapshot, table, one, known)
        for one in ("stocked", "stocked_weight", "biomass", "total_feed")
    )
    if not (
        stocked
        and first
        and now
        and all(units.comparable(one.column.unit, "kg") for one in (first, now))
    ):
        return None
    gain = in_unit(now, "kg") - in_unit(stocked, None) * in_unit(first, "kg")
    gain, began = np.where(gain > 0, gain, np.nan), _stocked_on(table)
    gained = f"(biomass now − {stocked.column.name} × {first.column.name})"
    if total and units.comparable(total.column.unit, "kg"):
        return f"{total.column.name} ÷ {gained}", in_unit(total, "kg") / gain
    if feed is None:
        return None
    formula, ratio = f"all of {feed.source} ÷ {gained}", feed.total(began) / gain
    if began is None:
        return f"{formula}, which is too low if the log began after stocking", ratio
    return f"{formula}, where the log began within a week of stocking", np.where(
        feed.moment("min") - began <= _LATE_START, ratio, np.nan
    )


def _between_samples(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived], feed: Logged
) -> tuple[str, np.ndarray] | None:
    samples, deaths = (
        _logged(snapshot, table, "average_weight", "kg"),
        _logged(snapshot, table, "deaths"),
    )
    heads, stocked = (input_of(snapshot, table, one, known) for one in ("head_count", "stocked"))
    if not (samples and heads):
        return None
    start, end, began = samples.moment("min"), samples.moment("max"), _stocked_on(table)
    first, last = (
        in_unit(heads, None) + (deaths.total(day) if deaths else 0) for day in (start, end)
    )
    if stocked and began is not None and not deaths:
        first = np.where(abs(start - began) <= dates.DAY, in_unit(stocked, None), first)
    is_covered = (feed.moment("min") <= start + dates.DAY) & (feed.moment("max") >= end - dates.DAY)
    with np.errstate(all="ignore"):
        ratio = feed.total(start, end) / (last * samples.at(end) - first * samples.at(start))
    numbers = f"allowing for {deaths.source}" if deaths else "with no log of deaths"
    return (
        f"{feed.source} ÷ the biomass gained between the first and last of {samples.source}, "
        f"{numbers}, where the feed log covers those days",
        np.where(is_covered, ratio, np.nan),
    )


def _has_survival(snapshot: Snapshot, table: Table) -> bool:
    return (
        "survival" in derived_of(snapshot, table)
        and inputs.column_for(table.layer, "stocked") is not None
    )


@summary("survival", "the number stocked, with the number now or a log of deaths", _has_survival)
def overall_survival(lot: Lot) -> Figures:
    """100 × all that are there now ÷ all that were stocked."""
    column = inputs.column_for(lot.scope.subject.layer, "stocked")
    assert column is not None
    shares = lot.numbers(lot.column("survival"))
    stocked = lot.scope.field(column.name).at(lot.groups.rows).data * ~np.isnan(shares)
    return finite(lot.total(shares * stocked) / lot.total(stocked)), "%"


@summary(
    "mortality rate", "the number stocked, with the number now or a log of deaths", _has_survival
)
def overall_mortality(lot: Lot) -> Figures:
    """100 − survival, over all that were stocked."""
    return finite(100 - overall_survival(lot)[0].data), "%"
