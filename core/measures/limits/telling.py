"""Puts what a check of the limits found into words and a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...project.catalogue import Limit
from ...project.values import Values
from ...query.query import Period
from ...query.result import Features, Result, ResultColumn
from ...words import dates
from ...words.text import counted, listed, sentence
from .findings import Finding, Verdict, Watched
from .names import all_words, label_of

_MOST_NAMED = 5
# The gravest first: what is said of it now, and of a period.
_STATES: dict[Verdict, tuple[str, str]] = {
    "needs action": ("needs action", "was outside the limits"),
    "unknown": ("cannot be called safe", "cannot be called safe"),
    "within limits": ("is within limits", "was within limits"),
}


@dataclass(frozen=True)
class Checked:
    things: Watched
    limits: list[Limit]
    measures: list[Limit]
    """One limit for each measure, in the order of each thing's findings."""
    found: dict[int, list[Finding]]
    """By the thing's row."""
    period: Period | None

    def name(self, row: int) -> object:
        return self.things.table.values[self.things.names.name].cell(row)


def verdict_of(found: Sequence[Finding]) -> Verdict:
    verdicts = {finding.verdict for finding in found}
    return next(verdict for verdict in _STATES if verdict in verdicts)


def _period_words(period: Period) -> str:
    start, end = (dates.spoken(day) if day else "" for day in (period.start, period.end))
    days = f"on {start}" if start and start == end else f"from {start}" * bool(start)
    days += f" up to {end}" * (bool(end) and start != end)
    hours = [(" from", period.after), (" before", period.before)]
    said = days + "".join(f"{word} {at:%H:%M}" for word, at in hours if at)
    return said.strip() or "at any time"


def _told(checked: Checked, row: int) -> str:
    found = checked.found[row]
    verdict = verdict_of(found)
    reasons = listed(one.words() for one in found if one.verdict == verdict)
    state = _STATES[verdict][checked.period is not None]
    if checked.measures[0].kind == "ideal":
        outside = "is outside the limits" if state == "needs action" else state
        state = outside.replace("the limits", "limits").replace("limits", "the ideal range")
    return f"{sentence(checked.things.noun)} {checked.name(row)} {state}: {reasons}."


def _headline(checked: Checked, shown: Sequence[int], only: str | None) -> str:
    noun, period = checked.things.noun, checked.period
    ordered = sorted(shown, key=lambda row: list(_STATES).index(verdict_of(checked.found[row])))
    said = [_told(checked, row) for row in ordered[:_MOST_NAMED]]
    if len(shown) > _MOST_NAMED:
        said.append(f"The table has {len(shown) - _MOST_NAMED} more, {len(shown):,} in all.")
    if not shown:
        states = {
            "passing": "known to be within limits",
            "failing": "outside the limits",
            "unknown": "in doubt",
        }
        state = states.get(only or "", f"too {only}" if only else "among those asked about")
        is_blind = any(verdict_of(found) == "unknown" for found in checked.found.values())
        state = f"known to be {state}" if is_blind and only in ("failing", "low", "high") else state
        said = [
            f"No {noun} was {state}." if period else f"No {noun} is {state} at its latest reading."
        ]
    when = f" every reading {_period_words(period)} against" if period else ":"
    said.append(f"Checked{when} {all_words(checked.limits)}.")
    days = sorted(
        {one.when for row in shown or checked.found for one in checked.found[row] if one.when}
    )
    if days and not period:
        ends = dict.fromkeys(map(dates.spoken, (days[0], days[-1])))
        said.append(f"Readings of {' to '.join(ends)}.")
    return " ".join(said)


def _columns(checked: Checked, shown: Sequence[int]) -> tuple[ResultColumn, ...]:
    things, found = checked.things, [checked.found[row] for row in shown]
    names = things.table.values[things.names.name].take(np.array(shown, dtype=np.int64))
    statuses: list[str] = [verdict_of(one) for one in found]
    if checked.period or checked.measures[0].kind == "ideal":  # Neither calls for action now.
        statuses = [one.replace("needs action", "outside limits") for one in statuses]
    columns = [
        ResultColumn(things.names.name, things.noun, names),
        ResultColumn("status", "status", Values.of("text", statuses)),
    ]
    for place, limit in enumerate(checked.measures):
        values = [some[place].value_in(limit.unit) for some in found]
        label = label_of(limit.meaning)
        columns.append(
            ResultColumn(limit.meaning, label, Values.of("real", values), limit.unit, True)
        )
    # The date is that of the readings that gave the verdict.
    telling = [[one.moment for one in some if one.verdict == verdict_of(some)] for some in found]
    moments = [max(filter(None, some), default=None) for some in telling]
    if any(moments):
        has_hours = any(one and (one.hour or one.minute) for one in moments)
        cells = [one and (one if has_hours else one.date()).isoformat() for one in moments]
        kind = "datetime" if has_hours else "date"
        columns.append(ResultColumn("date", "date", Values.of(kind, cells)))
    return tuple(columns)


def _cautions(checked: Checked, shown: Sequence[int]) -> tuple[str, ...]:
    noun, left_out = checked.things.noun, checked.found.keys() - set(shown)
    unknown = [
        (checked.name(row), any(one.doubt for one in found))
        for row, found in checked.found.items()
        if row in left_out and verdict_of(found) == "unknown"
    ]
    unread, unjudged = ([n for n, doubt in unknown if doubt == way] for way in (False, True))
    lack = "No reading in that time" if checked.period else "No recent reading"
    dissents = [
        f"For {noun} {checked.name(row)} the dated reading was used, but the layer {one.dissent}."
        for row, found in checked.found.items()
        for one in found
        if one.dissent
    ]
    return (
        *[f"{lack} for {noun} {listed(unread, most=5)}."] * bool(unread),
        *[f"No limit is known to hold for {noun} {listed(unjudged, most=5)}."] * bool(unjudged),
        *dissents[:_MOST_NAMED],
    )


def result_of(checked: Checked, shown: Sequence[int], only: str | None) -> Result:
    table, period = checked.things.table, checked.period
    fids = table.fids[np.array(shown, dtype=np.int64)]
    things = counted(len(checked.found), checked.things.noun)
    which = (
        f"readings of {things} {_period_words(period)}"
        if period
        else f"latest readings of {things}"
    )
    basis = ["Each figure is the worst in that time."] * bool(period and shown)
    if any(one.time_of_day for one in checked.limits):
        basis.append("Readings from a time of day that has no limit are passed over.")
    return Result(
        headline=_headline(checked, shown, only),
        reading=f"{which} against limits: {all_words(checked.limits)}",
        columns=_columns(checked, shown),
        basis=tuple(basis),
        cautions=_cautions(checked, shown),
        highlight={table.name: fids} if table.shapes and len(fids) else {},
        row_features=Features(table.name, fids) if table.shapes else None,
    )
