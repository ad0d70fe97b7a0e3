"""Sets each pond's or pen's readings against the project's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from ...errors import FieldhandError
from ...project.catalogue import Column, Limit
from ...project.snapshot import Snapshot, Table
from ...project.values import Values
from ...query import joins
from ...query.conditions import holds
from ...query.fields import own_field
from ...query.query import Condition, Period
from ...query.result import Features, Result, ResultColumn
from ...words import dates, meanings, units
from ...words.text import counted, identity, listed, sentence
from .findings import (
    Finding,
    Verdict,
    Watched,
    findings,
    rows_in,
    weightier,
)
from .gauges import Gauge, Kind, gauges, gauges_for, unit_of, usual_gauges
from .names import (
    GENERAL,
    all_words,
    label_of,
    measure_called,
    plain,
)
from .sources import with_sources

Only = Literal["failing", "passing", "low", "high", "unknown"]

_MOST_NAMED = 5
# The gravest first: what is said of it now, and of a period.
_STATES: dict[Verdict, tuple[str, str]] = {
    "needs action": ("needs action", "was outside the limits"),
    "unknown": ("cannot be called safe", "cannot be called safe"),
    "within limits": ("is within limits", "was within limits"),
}
_VERDICTS: dict[str, Verdict] = {
    "failing": "needs action", "passing": "within limits", "unknown": "unknown",
}  # fmt: skip


def limits_of(snapshot: Snapshot) -> Sequence[Limit]:
    return snapshot.limits or GENERAL


def _whose(table: Table) -> str | None:
    if table.log and table.log.owner:
        return table.log.owner.name
    if table.layer.key or table.log or not table.time:
        return table.layer.key
    # Morning and evening rounds share a date, so the table was not taken for a log.
    ids = [c.name for c in table.layer.columns if c.meaning == "identifier" or _is_a_holder(c)]
    return ids[0] if len(ids) == 1 and not table.values[ids[0]].is_unique else None


def _is_a_holder(column: Column) -> bool:
    return " ".join(plain(column.name)) in (meanings.known()["identifier"].hints or ())


def watched(snapshot: Snapshot) -> list[Watched]:
    found: dict[tuple[str, str], Watched] = {}
    for table in snapshot.tables.values():
        if usual_gauges(snapshot, table) and (name := _whose(table)):
            field = own_field(snapshot, table, name).linked()
            found[field.table.name, field.column.name] = Watched(field.table, field.column)
    return list(found.values())


def _choose(snapshot: Snapshot, layer: str | None) -> Watched:
    options = watched(snapshot)
    if layer:
        table = snapshot.table(layer)
        above = joins.paths_from(snapshot, table)
        options = [o for o in options if o.table is table] or [
            o for o in options if table.log and o.table.name in above
        ]
    if len(options) > 1:
        raise FieldhandError(
            f"Say which to check: {listed((o.table.name for o in options), 'or')}."
        )
    if not options:
        wanted = listed(_labels(limits_of(snapshot)), "or")
        raise FieldhandError(
            f"There are limits for {wanted}, and {layer or 'this project'} has no readings of them."
        )
    return options[0]


def _labels(limits: Sequence[Limit]) -> list[str]:
    return list(dict.fromkeys(label_of(limit.meaning) for limit in limits))


def no_limit(snapshot: Snapshot, measure: str, kind: Kind | None) -> FieldhandError:
    name, held = measure_called(measure), [o for o in limits_of(snapshot) if kind in (None, o.kind)]
    if any(measure_called(one.meaning) == name for one in held):
        return FieldhandError(
            f"There are no readings of {label_of(name)} to check, in a unit that suits its limit."
        )
    others = f" There are some for {listed(_labels(held))}." if held else ""
    return FieldhandError(
        f"No {'ideal range' if kind == 'ideal' else 'limit'} is set for {label_of(name)}.{others}"
        " Set one in the table of limits, or give the figure in the question."
    )


def _gauges(
    snapshot: Snapshot, tables: Sequence[Table], measures: Sequence[str], kind: Kind | None
) -> list[Gauge]:
    found = []
    for measure in measures:
        some = [one for table in tables for one in gauges_for(snapshot, table, measure, kind)]
        if not some:
            raise no_limit(snapshot, measure, kind)
        found += some
    for table in () if measures else tables:
        found += gauges(snapshot, table, kind) if kind else usual_gauges(snapshot, table)
    if not found:
        raise FieldhandError(f"No {kind} ranges are set for these readings.")
    return found


@dataclass(frozen=True)
class _Checked:
    things: Watched
    limits: list[Limit]
    measures: list[Limit]
    """One limit for each measure, in the order of each thing's findings."""
    found: dict[int, list[Finding]]
    """By the thing's row."""
    period: Period | None

    def name(self, row: int) -> object:
        return self.things.table.values[self.things.names.name].cell(row)


def check(
    snapshot: Snapshot,
    today: date,
    layer: str | None = None,
    names: Sequence[str] = (),
    measures: Sequence[str] = (),
    only: Only | None = None,
    *,
    kind: Kind | None = None,
    period: Period | None = None,
    among: np.ndarray | None = None,
) -> Result:
    """By each thing's latest readings or, with a `period`, by its worst in that period."""
    things = _choose(snapshot, layer)
    sources = things.sources(snapshot)
    used = _gauges(snapshot, list(sources), measures, kind)
    field = own_field(snapshot, things.table, things.names.name)
    chosen = holds(field, Condition(column="", values=list(names))) if names else ~field.own.blank
    chosen = chosen if among is None else chosen & among
    rows = np.sort(np.flatnonzero(chosen)[np.unique(field.own.classes[0][chosen], True)[1]])
    ids = {int(row): identity(field.own.cell(row)) for row in rows}
    wanted, limits, is_now = set(ids.values()), [], period is None
    read: dict[str, tuple[Limit, dict[str, Finding]]] = {}
    for gauge in used:
        table, held = gauge.field.table, read.setdefault(gauge.measure, (gauge.limits[0], {}))[1]
        owners = table.values[sources[table]]
        is_wanted = np.array([*(identity(one) in wanted for one in owners.distinct), False])
        limits += gauge.limits_among(rows_in(gauge, period) & is_wanted[owners.classes[0]])
        for name, new in findings(gauge, sources[table], today, period, only):
            held[name] = weightier(held[name], new, table, is_now, only) if name in held else new
    found = {
        row: [held.get(name, Finding(limit)) for limit, held in read.values()]
        for row, name in ids.items()
    }
    firsts = [limit for limit, _ in read.values()]
    checked = _Checked(things, list(dict.fromkeys(limits)), firsts, found, period)
    shown = [row for row in found if _is_wanted(found[row], only)]
    broken = [(one.limit, one.side) for row in shown for one in found[row] if one.side]
    result = with_sources(snapshot, _result(checked, shown, only), checked.limits, broken)
    return replace(
        result,
        basis=(*result.basis, *_formulas(used)),
        cautions=(*([] if measures else _skipped(snapshot, checked)), *result.cautions),
    )


def _formulas(used: Sequence[Gauge]) -> list[str]:
    notes = []
    for gauge in used:
        field, unit = gauge.field, gauge.limits[0].unit
        if field.formula:
            notes.append(f"{sentence(field.label)}: {field.formula}.")
        if unit and not unit_of(field.column):
            notes.append(f"Took {field.column.name} to be in {units.shown(unit)}.")
    return list(dict.fromkeys(notes))


def _skipped(snapshot: Snapshot, checked: _Checked) -> list[str]:
    first = checked.measures[0]
    alike = GENERAL if first in GENERAL else [o for o in snapshot.limits if o.kind == first.kind]
    missed = [label for label in _labels(alike) if label not in _labels(checked.measures)]
    return [f"Not checked, for want of readings that can be used: {listed(missed)}."] * bool(missed)


def _verdict(found: Sequence[Finding]) -> Verdict:
    verdicts = {finding.verdict for finding in found}
    return next(verdict for verdict in _STATES if verdict in verdicts)


def _is_wanted(found: Sequence[Finding], only: str | None) -> bool:
    if only in ("low", "high"):
        return any(finding.side == only for finding in found)
    return only is None or _verdict(found) == _VERDICTS[only]


def _period_words(period: Period) -> str:
    start, end = (dates.spoken(day) if day else "" for day in (period.start, period.end))
    days = f"on {start}" if start and start == end else f"from {start}" * bool(start)
    days += f" up to {end}" * (bool(end) and start != end)
    hours = [(" from", period.after), (" before", period.before)]
    said = days + "".join(f"{word} {at:%H:%M}" for word, at in hours if at)
    return said.strip() or "at any time"


def _told(checked: _Checked, row: int) -> str:
    found = checked.found[row]
    verdict = _verdict(found)
    reasons = listed(one.words() for one in found if one.verdict == verdict)
    state = _STATES[verdict][checked.period is not None]
    if checked.measures[0].kind == "ideal":
        outside = "is outside the limits" if state == "needs action" else state
        state = outside.replace("the limits", "limits").replace("limits", "the ideal range")
    return f"{sentence(checked.things.noun)} {checked.name(row)} {state}: {reasons}."


def _headline(checked: _Checked, shown: Sequence[int], only: str | None) -> str:
    noun, period = checked.things.noun, checked.period
    ordered = sorted(shown, key=lambda row: list(_STATES).index(_verdict(checked.found[row])))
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
        is_blind = any(_verdict(found) == "unknown" for found in checked.found.values())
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


def _columns(checked: _Checked, shown: Sequence[int]) -> tuple[ResultColumn, ...]:
    things, found = checked.things, [checked.found[row] for row in shown]
    names = things.table.values[things.names.name].take(np.array(shown, dtype=np.int64))
    statuses: list[str] = [_verdict(one) for one in found]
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
    telling = [[one.moment for one in some if one.verdict == _verdict(some)] for some in found]
    moments = [max(filter(None, some), default=None) for some in telling]
    if any(moments):
        has_hours = any(one and (one.hour or one.minute) for one in moments)
        cells = [one and (one if has_hours else one.date()).isoformat() for one in moments]
        kind = "datetime" if has_hours else "date"
        columns.append(ResultColumn("date", "date", Values.of(kind, cells)))
    return tuple(columns)


def _cautions(checked: _Checked, shown: Sequence[int]) -> tuple[str, ...]:
    noun, left_out = checked.things.noun, checked.found.keys() - set(shown)
    unknown = [
        (checked.name(row), any(one.doubt for one in found))
        for row, found in checked.found.items()
        if row in left_out and _verdict(found) == "unknown"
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


def _result(checked: _Checked, shown: Sequence[int], only: str | None) -> Result:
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
