"""How fast stock grows, and when it will be ready, from a log of weight samples."""

from collections.abc import Iterator

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import inputs, joins
from ..query.derived import finite
from ..query.fields import Field, own_field
from ..query.statistics import summarise
from ..query.summaries import Figures, Lot, field_for, summary
from ..words import dates, units
from ..words.numbers import amount
from ..words.text import counted
from .stands import students_t
from .stock_logs import Weighings, weighings_of

Series = tuple[int, str, np.ndarray, np.ndarray]
"""A pond or animal: its group, its name, its days, and its mean weight on each."""

_NEEDS = "weights on at least two dates"
_PROJECTION_NEEDS = (
    "weights on at least three dates that are rising, and a target (say “when will it reach 500 g”)"
)
_RECENT_SAMPLES = 5
"""Growth speeds up as fish grow, so only the latest samples tell today's rate."""
_LONGEST_DAYS = 3 * 365


def _weight(snapshot: Snapshot, table: Table) -> Field | None:
    """A harvest's weight is no animal's."""
    is_takings = any(
        word in table.name.lower()
        for word in ("harvest", "sale", "load", "deliver", "catch", "feed")
    )
    field = field_for(snapshot, table, "average_weight") or (
        None if is_takings else field_for(snapshot, table, "weight")
    )
    return field if table.log and field and units.comparable(field.column.unit, "g") else None


def _rated(snapshot: Snapshot, table: Table) -> Field | None:
    """A log's weights; where there is no such log, a register's first and last will do."""
    weighed = weighings_of(table)
    if weighed is None or weighed.began is None or weighed.ended is None:
        return _weight(snapshot, table)
    logs = (log for log in snapshot.tables.values() if _weight(snapshot, log))
    is_logged = any(table.name in joins.paths_from(snapshot, log) for log in logs)
    return None if is_logged else own_field(snapshot, table, weighed.last.name)


def _pairs(lot: Lot, weighed: Weighings) -> Iterator[Series]:
    table, rows = lot.scope.subject, lot.groups.rows
    weights = units.convert(np.column_stack(weighed.kilograms(table))[rows], "kg", _unit(lot))
    days = (
        np.column_stack([np.asarray(weighed.began), np.asarray(weighed.ended)])[rows] // dates.DAY
    )
    usable = (weights > 0).all(axis=1) & (days[:, 0] < days[:, 1])
    if skipped := int((~usable).sum()):
        lot.scope.note(f"Skipped: {counted(skipped, table.layer.noun)} without both weighings.")
    lot.scope.note(f"From {weighed.first.name} to {weighed.last.name}.")
    for at in np.flatnonzero(usable):
        yield int(lot.groups.member_of[at]), "", days[at], weights[at]


def _series(lot: Lot) -> Iterator[Series]:
    table, groups = lot.scope.subject, lot.groups
    if weighed := weighings_of(table):
        yield from _pairs(lot, weighed)
        return
    field = _weight(lot.scope.snapshot, table)
    assert table.log is not None and field is not None
    weights, days = (
        lot.numbers(field),
        table.values[table.log.time.name].data[groups.rows] // dates.DAY,
    )
    names = table.values[table.log.owner.name] if table.log.owner else None
    owners = names.classes[0][groups.rows] if names else np.zeros(len(days), int)
    usable = np.flatnonzero((weights > 0) & ~np.isnan(days) & (owners >= 0))
    cells = groups.member_of[usable] * (len(table) + 1) + owners[usable]
    order = np.argsort(cells, kind="stable")
    for some in (
        np.split(usable[order], np.flatnonzero(np.diff(cells[order])) + 1) if len(usable) else ()
    ):
        on, day_of = np.unique(days[some], return_inverse=True)
        name = str(names.cell(int(groups.rows[some[0]]))) if names else ""
        yield (
            int(groups.member_of[some[0]]),
            name,
            on,
            summarise("mean", weights[some], day_of, len(on)),
        )


def _unit(lot: Lot) -> str:
    field = _rated(lot.scope.snapshot, lot.scope.subject)
    assert field is not None and field.column.unit is not None
    return field.column.unit


def _mean_rate(lot: Lot, is_relative: bool) -> Values:
    found = [one for one in _series(lot) if len(one[2]) > 1]
    rates = [
        (np.log(w[-1] / w[0]) * 100 if is_relative else w[-1] - w[0]) / (days[-1] - days[0])
        for _, _, days, w in found
    ]
    if len(found) == 1:
        _, _, days, weights = found[0]
        ends = [
            f"{amount(weights[at], _unit(lot))} "
            f"({dates.spoken(dates.from_seconds(days[at] * dates.DAY))})"
            for at in (0, -1)
        ]
        lot.scope.note(f"From {ends[0]} to {ends[1]}.")
    elif len(found) > lot.groups.count:
        lot.scope.note(f"The mean of {len(found):,} such rates.")
    return finite(
        summarise(
            "mean",
            np.array(rates),
            np.array([one[0] for one in found], dtype=int),
            lot.groups.count,
        )
    )


@summary("growth rate", _NEEDS, _rated)
def growth_rate(lot: Lot) -> Figures:
    """(last weight − first weight) ÷ the days between."""
    return _mean_rate(lot, False), f"{_unit(lot)}/days"


@summary("specific growth rate", _NEEDS, _rated)
def specific_growth_rate(lot: Lot) -> Figures:
    """100 × ln(last weight ÷ first weight) ÷ the days between (Ricker 1975)."""
    return _mean_rate(lot, True), "%/days"


def _projected(lot: Lot, spread: int) -> Figures:
    """`spread` moves the rate to the top (1) or bottom (−1) of its 95% interval."""
    target = inputs.given_in(lot.scope.snapshot).get("target_weight")
    if target is None:
        raise FieldhandError("Give the target weight, as in “when will it reach 500 g”.")
    target, found = units.convert(target, "g", _unit(lot)), np.full(lot.groups.count, np.nan)
    series = list(_series(lot))
    if len({one[0] for one in series}) < len(series):
        raise FieldhandError("A harvest date is for one at a time. Name one, or say “each”.")
    for group, name, all_days, all_weights in series:
        days, weights = all_days[-_RECENT_SAMPLES:], all_weights[-_RECENT_SAMPLES:]
        if weights[-1] >= target:
            found[group] = all_days[np.argmax(all_weights >= target)]
            lot.scope.cautions.append(
                f"{name or 'It'} had already reached that weight on the day given."
            )
        elif len(days) > 2:
            (rate, _), variances = np.polyfit(days - days[0], weights, 1, cov=True)
            rate += spread * students_t(len(days) - 2) * np.sqrt(variances[0, 0])
            to_go = (target - weights[-1]) / rate
            found[group] = (
                days[-1] + np.ceil(np.round(to_go, 6)) if 0 < to_go <= _LONGEST_DAYS else np.nan
            )
    lot.scope.cautions.append(
        "This is a projection. It holds only while feeding and temperature stay as they were."
    )
    return Values("date", found * dates.DAY), None


@summary("projected harvest date", _PROJECTION_NEEDS, _weight)
def harvest_date(lot: Lot) -> Figures:
    """the last sample carried on at the rate of a straight line through the last five."""
    return _projected(lot, 0)


@summary("days to harvest", _PROJECTION_NEEDS, _weight)
def days_to_harvest(lot: Lot) -> Figures:
    """from today to the day when the last sample, carried on at the rate of a straight line
    through the last five, reaches the target."""
    days = _projected(lot, 0)[0].data // dates.DAY - dates.to_seconds(lot.scope.today) // dates.DAY
    return Values("integer", np.maximum(days, 0)), "days"


@summary("earliest likely date", _PROJECTION_NEEDS, _weight)
def earliest_harvest(lot: Lot) -> Figures:
    """with that rate at the top of its 95% interval."""
    return _projected(lot, 1)


@summary("latest likely date", _PROJECTION_NEEDS, _weight)
def latest_harvest(lot: Lot) -> Figures:
    """with that rate at the bottom of its 95% interval; none, if that is over three years off."""
    return _projected(lot, -1)
