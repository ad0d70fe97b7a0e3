"""Feed conversion: over a whole cycle, between two samples, or from each animal's weights."""

from collections.abc import Mapping

import numpy as np

from ..project.snapshot import Snapshot, Table
from ..query import joins
from ..query.derived import Derived, across_layers, finite, in_unit, input_of, number_column
from ..query.statistics import summarise
from ..words import dates, units
from .cycles import own_weight  # It must also register first, to give the number now.
from .stock_logs import Logged, is_harvested, logged, stocked_on, weighings_of

_LATE_START = 7 * dates.DAY
"""A feed log that begins later than this after stocking cannot tell the whole cycle."""


@across_layers(
    feed_conversion=[
        "the feed given, with the number and weight at stocking or else two weight samples"
    ]
)
def _conversion(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived]
) -> dict[str, Derived]:
    if table.log:
        return {}
    feed = logged(snapshot, table, "feed", "kg")
    ratio = None
    if input_of(snapshot, table, "head_count", known):
        ratio = _whole_cycle(snapshot, table, known, feed) or (
            feed and _between_samples(snapshot, table, known, feed)
        )
    ratio = ratio or (feed and _of_animals(snapshot, table, feed))
    if not ratio:
        return {}
    figures = np.where(is_harvested(snapshot, table) | (ratio[1] <= 0), np.nan, ratio[1])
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
    gain, began = np.where(gain > 0, gain, np.nan), stocked_on(table)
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
        logged(snapshot, table, "average_weight", "kg"),
        logged(snapshot, table, "deaths"),
    )
    heads, stocked = (input_of(snapshot, table, one, known) for one in ("head_count", "stocked"))
    if not (samples and heads):
        return None
    start, end, began = samples.moment("min"), samples.moment("max"), stocked_on(table)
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


def _of_animals(snapshot: Snapshot, table: Table, feed: Logged) -> tuple[str, np.ndarray] | None:
    """Where each animal has a row of its own, which names its pen."""
    found = [
        (herd, weighed, path)
        for herd in snapshot.tables.values()
        if (weighed := weighings_of(herd)) and own_weight(herd)
        if (path := joins.paths_from(snapshot, herd).get(table.name))
    ]
    if len(found) != 1 or found[0][1].began is None or found[0][1].ended is None:
        return None
    herd, weighed, path = found[0]
    pen, (first, last) = joins.follow(snapshot, path).parent, weighed.kilograms(herd)
    housed = pen >= 0
    start, end = (
        summarise(which, np.asarray(days)[housed], pen[housed], len(table))
        for which, days in (("min", weighed.began), ("max", weighed.ended))
    )
    gain = np.bincount(pen[housed], (last - first)[housed], len(table))
    is_covered = (feed.moment("min") - start <= _LATE_START) & (
        end - feed.moment("max") <= _LATE_START
    )
    with np.errstate(all="ignore"):
        ratio = feed.total(start, end + dates.DAY) / gain
    return (
        f"{feed.source} ÷ the total of {weighed.last.name} − {weighed.first.name} in {herd.name}, "
        "where the feed log covers those days; animals that died or moved are not allowed for",
        np.where(is_covered, ratio, np.nan),
    )
