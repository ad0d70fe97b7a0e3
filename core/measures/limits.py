"""Sets the latest readings against the project's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column, Limit
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import joins
from ..query.conditions import holds
from ..query.fields import own_field
from ..query.query import Condition, Rows
from ..query.result import Features, Result, ResultColumn
from ..query.selecting import Scope, select
from ..words import dates, meanings, units
from ..words.numbers import exact, with_unit
from ..words.text import counted, identity, listed, sentence

Verdict = Literal["needs action", "unknown", "within limits"]
Side = Literal["low", "high"]

GENERAL_SOURCE = "general ranges for warm-water fish, not this farm's own"
GENERAL = (
    Limit(meaning="ph", low=6.5, high=8.5, source=GENERAL_SOURCE),
    Limit(meaning="oxygen", low=4, unit="mg/L", source=GENERAL_SOURCE),
)
FRESH_DAYS = 2
_MOST_NAMED = 5
# The gravest first.
_STATES: dict[Verdict, str] = {
    "needs action": "needs action",
    "unknown": "cannot be called safe",
    "within limits": "is within limits",
}


@dataclass(frozen=True)
class Finding:
    limit: Limit
    value: float | None = None
    when: date | None = None
    is_old: bool = False
    dissent: str = ""
    """What an undated record says, where it falls on the other side of the limit."""

    @property
    def side(self) -> Side | None:
        if self.value is None:
            return None
        if self.limit.low is not None and self.value < self.limit.low:
            return "low"
        return "high" if self.limit.high is not None and self.value > self.limit.high else None

    @property
    def verdict(self) -> Verdict:
        """A missing or old reading is never "within limits"."""
        if self.side:
            return "needs action"
        return "unknown" if self.value is None or self.is_old else "within limits"

    def words(self) -> str:
        label = _label(self.limit)
        if self.value is None:
            return f"no {label} reading"
        said = f"{label} {with_unit(exact(round(self.value, 4)), self.limit.unit)}"
        if self.side:
            edge = self.limit.low if self.side == "low" else self.limit.high
            said += f" is {'below' if self.side == 'low' else 'above'} {exact(edge or 0)}"
        if self.is_old and self.when:
            said += f" (an old reading, from {dates.spoken(self.when)})"
        return said


def _label(limit: Limit) -> str:
    known = meanings.known().get(limit.meaning)
    return known.label if known else limit.meaning


def limit_words(limit: Limit) -> str:
    if limit.low is not None and limit.high is not None:
        span = f"{exact(limit.low)} to {exact(limit.high)}"
    elif limit.high is not None:
        span = f"at most {exact(limit.high)}"
    else:
        span = f"at least {exact(limit.low or 0)}"
    return f"{_label(limit)} {with_unit(span, limit.unit)}"


def limits_of(snapshot: Snapshot) -> Sequence[Limit]:
    return snapshot.limits or GENERAL


def _column_for(table: Table, limit: Limit) -> Column | None:
    column = table.layer.meaning(limit.meaning)
    return (
        column if column and (not limit.unit or units.comparable(column.unit, limit.unit)) else None
    )


@dataclass(frozen=True)
class Watched:
    """Things that have readings: the rows of a layer, or the subjects of a log."""

    table: Table
    names: Column

    @property
    def noun(self) -> str:
        return self.table.layer.label_of(self.names) if self.table.log else self.table.layer.noun


def watched(snapshot: Snapshot) -> list[Watched]:
    found: dict[tuple[str, str], Watched] = {}
    for table in snapshot.tables.values():
        if not any(_column_for(table, limit) for limit in limits_of(snapshot)):
            continue
        name = table.log.owner.name if table.log and table.log.owner else table.layer.key
        if name:
            field = own_field(snapshot, table, name).linked()
            found[field.table.name, field.column.name] = Watched(field.table, field.column)
    return list(found.values())


def _findings(
    snapshot: Snapshot, things: Watched, limit: Limit, today: date
) -> dict[str, Finding] | None:
    """Each thing's latest value, by its ID; None where nothing records this measure."""
    logs = [
        (table, table.log.owner.name)
        for table in snapshot.tables.values()
        if table.log and table.log.owner
        if table is things.table
        or (
            (hop := joins.link_hop(snapshot, table, table.log.owner)) and hop.target is things.table
        )
    ]
    found: dict[str, Finding] | None = None
    for table, owner in dict([*logs, (things.table, things.names.name)]).items():
        column = _column_for(table, limit)
        if column is None:
            continue
        found = found or {}
        asked = Rows(layer=table.name, latest=table.log is not None)
        values = table.values[column.name]
        latest = select(Scope(snapshot, table, today), asked, [column.name]) & ~values.blank
        times = table.values[table.time.name] if table.time else None
        for row in np.flatnonzero(latest).tolist():
            value = float(values.data[row])
            if column.unit and limit.unit:
                value = units.convert(value, column.unit, limit.unit)
            when = None
            if times is not None and not times.blank[row]:
                when = dates.from_seconds(times.data[row]).date()
            is_old = when is not None and (today - when).days > FRESH_DAYS
            name, new = identity(table.values[owner].cell(row)), Finding(limit, value, when, is_old)
            found[name] = _weightier(found[name], new, table) if name in found else new
    return found


def _weightier(held: Finding, new: Finding, table: Table) -> Finding:
    """The later of two findings. With nothing to tell them apart, the one outside the limits."""
    if held.when and not new.when and held.side != new.side:
        return replace(held, dissent=f"{table.layer.label} has {new.words().split(' is ')[0]}")
    return max(held, new, key=lambda one: (one.when or date.min, one.side is not None))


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
        wanted = listed(map(_label, limits_of(snapshot)), "or")
        raise FieldhandError(
            f"There are limits for {wanted}, and {layer or 'this project'} has no readings of them."
        )
    return options[0]


def check(
    snapshot: Snapshot,
    today: date,
    layer: str | None = None,
    names: Sequence[str] = (),
    measures: Sequence[str] = (),
    only: Literal["failing", "passing", "low", "high"] | None = None,
) -> Result:
    things, limits = _choose(snapshot, layer), limits_of(snapshot)
    for measure in measures:
        if not any(
            measure.casefold() in (limit.meaning, _label(limit).casefold()) for limit in limits
        ):
            raise unknown("limit for", measure, (limit.meaning for limit in limits))
    wanted = {measure.casefold() for measure in measures}
    limits = [one for one in limits if not wanted or wanted & {one.meaning, _label(one).casefold()}]
    read = [
        (one, found)
        for one in limits
        if (found := _findings(snapshot, things, one, today)) is not None
    ]
    if not read:
        raise FieldhandError(
            f"There are no readings of {listed(map(_label, limits), 'or')} to check."
        )
    field = own_field(snapshot, things.table, things.names.name)
    chosen = holds(field, Condition(column="", values=list(names))) if names else ~field.own.blank
    first_rows = np.unique(field.own.classes[0][chosen], return_index=True)[1]
    rows = np.sort(np.flatnonzero(chosen)[first_rows])
    everything = {
        int(row): [
            found.get(identity(field.own.cell(row)), Finding(limit)) for limit, found in read
        ]
        for row in rows
    }
    shown = {row: findings for row, findings in everything.items() if _is_wanted(findings, only)}
    checked = [limit for limit, _ in read]
    result = _result(things, checked, everything, shown, only)
    if skipped := listed(_label(limit) for limit in limits if limit not in checked):
        caution = f"Not checked, for want of readings that can be used: {skipped}."
        return replace(result, cautions=(caution, *result.cautions))
    return result


def _verdict(findings: Sequence[Finding]) -> Verdict:
    verdicts = {finding.verdict for finding in findings}
    return next(verdict for verdict in _STATES if verdict in verdicts)


def _is_wanted(findings: Sequence[Finding], only: str | None) -> bool:
    if only in ("low", "high"):
        return any(finding.side == only for finding in findings)
    return only is None or _verdict(findings) == (
        "needs action" if only == "failing" else "within limits"
    )


def _result(
    things: Watched,
    limits: Sequence[Limit],
    everything: dict[int, list[Finding]],
    shown: dict[int, list[Finding]],
    only: str | None,
) -> Result:
    table, noun = things.table, things.noun
    names = table.values[things.names.name]
    rows = np.array(list(shown), dtype=np.int64)

    def told(row: int) -> str:
        findings, verdict = everything[row], _verdict(everything[row])
        reasons = listed(f.words() for f in findings if f.verdict == verdict)
        return f"{sentence(noun)} {names.cell(row)} {_STATES[verdict]}: {reasons}."

    ordered = sorted(shown, key=lambda row: _verdict(shown[row]) != "needs action")
    said = [told(row) for row in ordered[:_MOST_NAMED]]
    if len(shown) > _MOST_NAMED:
        said.append(f"The table has {len(shown) - _MOST_NAMED} more.")
    if not shown:
        state = {"passing": "known to be within limits", "failing": "outside the limits"}
        said = [f"No {noun} is {state.get(only or '', f'too {only}')} at its latest reading."]
    checked = listed(map(limit_words, limits))
    columns = [ResultColumn(things.names.name, noun, names.take(rows))]
    columns.append(
        ResultColumn("status", "status", Values.of("text", [_verdict(f) for f in shown.values()]))
    )
    for place, limit in enumerate(limits):
        values = Values.of("real", [findings[place].value for findings in shown.values()])
        columns.append(ResultColumn(limit.meaning, _label(limit), values, limit.unit, True))
    days = [max((f.when for f in findings if f.when), default=None) for findings in shown.values()]
    if any(days):
        columns.append(
            ResultColumn(
                "date", "date", Values.of("date", [day and day.isoformat() for day in days])
            )
        )
    unknowns = [
        names.cell(r) for r, f in everything.items() if r not in shown and _verdict(f) == "unknown"
    ]
    sources = listed(dict.fromkeys(limit.source for limit in limits if limit.source))
    actions = dict.fromkeys(
        f.limit.action for fs in shown.values() for f in fs if f.side and f.limit.action
    )
    dissents = [
        f"For {noun} {names.cell(row)} the dated reading was used, but the layer {one.dissent}."
        for row, findings in everything.items()
        for one in findings
        if one.dissent
    ]
    return Result(
        headline=" ".join([*said, f"Checked: {checked}."]),
        reading=f"latest readings of {counted(len(everything), noun)} against limits: {checked}",
        columns=tuple(columns),
        basis=(
            *actions,
            *([f"Limits from {sources}."] if sources and limits[0] not in GENERAL else []),
        ),
        cautions=(
            *([f"These are {GENERAL_SOURCE}."] if limits[0] in GENERAL else []),
            *([f"No recent reading for {noun} {listed(unknowns, most=5)}."] if unknowns else []),
            *dissents[:_MOST_NAMED],
        ),
        highlight={table.name: table.fids[rows]} if table.shapes and len(rows) else {},
        row_features=Features(table.name, table.fids[rows]) if table.shapes else None,
    )
