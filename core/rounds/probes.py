"""Probes that have stuck, and values that cannot be."""

import math
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Table
from ..words import dates
from ..words.numbers import with_unit
from ..words.text import counted, sentence
from .faults import Finding, figure, moment, owner_of

_NEVER_STILL = ("ph", "oxygen", "temperature")
_MAY_BE_STILL = ("salinity", "turbidity", "ammonia", "unionised_ammonia", "nitrite", "nitrate")
_FEWEST_READINGS, _FEWEST_HOURS = 5, 3
_CHANCE = 0.001
_PLATEAU = 2.5
"""Read every few minutes, water rests at its daily turn for longer than chance would give."""
_SPENT_MG_L = 0.5
_RARE = 0.1


def flat_lines(table: Table) -> Iterator[Finding]:
    if table.log is None or len(table) < _FEWEST_READINGS:
        return
    times = table.values[table.log.time.name].data
    owner = owner_of(table)
    owners = table.values[owner.name].classes[0] if owner else np.zeros(len(table), dtype=int)
    order = np.lexsort((times, owners))
    order = order[~np.isnan(times[order])]
    is_logger = len(order) > 1 and bool(0 < np.median(np.abs(np.diff(times[order]))) <= 3600)
    for column in table.layer.columns:
        is_known = column.meaning in (*_NEVER_STILL, *_MAY_BE_STILL)
        if is_known or (is_logger and column.kind == "real" and not column.meaning):
            rows = order[~table.values[column.name].blank[order]]
            if column.is_quantity and len(rows) >= _FEWEST_READINGS:
                yield from _flat_line(table, column, rows, owners[rows], times[rows], is_logger)


def _flat_line(
    table: Table,
    column: Column,
    rows: np.ndarray,
    owners: np.ndarray,
    times: np.ndarray,
    is_logger: bool,
) -> Iterator[Finding]:
    data = table.values[column.name].data[rows]
    starts = np.flatnonzero(np.append(True, (np.diff(data) != 0) | (np.diff(owners) != 0)))
    lengths = np.diff(np.append(starts, len(rows)))
    may_be_still = column.meaning not in _NEVER_STILL
    if may_be_still and np.mean(lengths == 1) < 0.5:
        return
    # A coarse test kit repeats itself far more often than a probe does. Long runs are cut
    # short here, so that a stuck probe does not pass for the habit.
    repeats = int((np.minimum(lengths, _FEWEST_READINGS) - 1).sum())
    habit = (repeats + 1) / (repeats + len(starts) + 2)
    by_chance = 1 + math.log(_CHANCE / len(starts), habit)
    fewest = max(_FEWEST_READINGS, math.ceil(by_chance * (_PLATEAU if is_logger else 1)))
    ends = starts + lengths - 1
    is_flat = (lengths >= fewest) & (times[ends] - times[starts] >= _FEWEST_HOURS * 3600)
    if column.meaning == "oxygen":
        # A pond can truly run out of oxygen for a night, and that must not be blamed on the probe.
        is_spent = (data[starts] > 0) & (data[starts] < _SPENT_MG_L)
        is_flat &= ~is_spent | (times[ends] - times[starts] > dates.DAY / 2)
    runs = np.flatnonzero(is_flat & ~(may_be_still & (data[starts] == 0)))
    runs = runs[np.argsort(-times[ends[runs]], kind="stable")]
    label = table.layer.label_of(column)

    def tell(place: int) -> tuple[str, str]:
        first, last = starts[runs[place]], ends[runs[place]]
        return subject(table, int(rows[first])), (
            f"{label} stayed at {with_unit(figure(data[first]), column.unit)} for"
            f" {last - first + 1:,} readings, from {moment(times[first])} to {moment(times[last])}"
        )

    yield Finding(
        "flat",
        table,
        f"{label} is exactly the same for {fewest} or more readings over at least {_FEWEST_HOURS}"
        " hours, which is far longer than it usually repeats in this log.",
        rows[starts[runs]],
        f"{counted(len(runs), 'flat line')} of {label}",
        tell,
        ["Take a reading with another meter before you set these aside."],
    )


def subject(table: Table, row: int) -> str:
    """What a log's row is about."""
    owner = owner_of(table)
    cell = table.values[owner.name].cell(row) if owner else None
    if owner is None or cell is None:
        return sentence(table.layer.label)
    return f"{sentence(table.layer.label_of(owner))} {cell}"


def _called(table: Table, row: int) -> str:
    if table.log and not table.layer.key:
        seconds = table.values[table.log.time.name].data[row]
        return subject(table, row) + ("" if np.isnan(seconds) else f", {moment(seconds)}")
    name = table.row_name(row)
    return sentence(f"{table.layer.noun} {name}" if table.layer.key else name)


def impossible(table: Table, today: date) -> Iterator[Finding]:
    for column in table.layer.columns:
        bounds = column.sense.bounds(column.unit) if column.sense and column.is_quantity else None
        if bounds:
            yield _out_of_bounds(table, column, *bounds)
    if table.time:
        times = table.values[table.time.name].data
        rows = np.flatnonzero(times >= dates.to_seconds(today + timedelta(days=1)))
        if len(rows) <= max(_RARE * len(table), 1):  # More would be a plan.
            yield Finding(
                "impossible",
                table,
                "a record is dated after today.",
                rows,
                f"{counted(len(rows), 'date')} in the future",
                lambda at: (_called(table, int(rows[at])), f"dated {moment(times[rows[at]])}"),
            )


def _out_of_bounds(table: Table, column: Column, low: float, high: float) -> Finding:
    data, label = table.values[column.name].data, table.layer.label_of(column)
    wrong = (data < low) | (data > high)
    rule = f"{label} is below {low:g}"
    if math.isfinite(high):
        rule += f" or above {with_unit(f'{high:g}', column.unit)}"
    is_warm = column.meaning == "temperature" and np.mean(data > 15) > 0.8 if len(data) else False
    if column.meaning == "ph" or (is_warm and not ((data != 0) & (data < 5)).any()):
        wrong |= data == 0
        rule += ", or is exactly 0, as a probe gives when it is off"
    rows = np.flatnonzero(wrong)
    return Finding(
        "impossible",
        table,
        f"{rule}.",
        rows,
        f"{counted(len(rows), 'impossible value')} of {label}",
        lambda at: (
            _called(table, int(rows[at])),
            f"{label} is {with_unit(figure(data[rows[at]]), column.unit)}",
        ),
    )
