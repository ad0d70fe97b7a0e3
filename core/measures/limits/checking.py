"""Sets each pond's or pen's readings against the project's limits."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

import numpy as np

from ...errors import FieldhandError
from ...project.catalogue import Column, Limit
from ...project.snapshot import Snapshot, Table
from ...query import joins
from ...query.conditions import holds
from ...query.fields import own_field
from ...query.query import Condition, Period
from ...query.result import Result
from ...words import meanings, units
from ...words.numbers import amount
from ...words.text import identity, listed, sentence
from .findings import Finding, Verdict, Watched, findings, rows_in, weightier
from .gauges import Gauge, Kind, State, gauges, gauges_for, unit_of, usual_gauges
from .names import GENERAL, all_words, label_of, measure_called, plain
from .sources import with_sources
from .telling import Checked, result_of, verdict_of

Only = Literal["failing", "passing", "low", "high", "unknown"]
_VERDICTS: dict[str, Verdict] = {
    "failing": "needs action", "passing": "within limits", "unknown": "unknown",
}  # fmt: skip


def _limits_of(snapshot: Snapshot) -> Sequence[Limit]:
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
        wanted = listed(_labels(_limits_of(snapshot)), "or")
        raise FieldhandError(
            f"There are limits for {wanted}, and {layer or 'this project'} has no readings of them."
        )
    return options[0]


def _labels(limits: Sequence[Limit]) -> list[str]:
    return list(dict.fromkeys(label_of(limit.meaning) for limit in limits))


def no_limit(snapshot: Snapshot, measure: str, kind: Kind | None) -> FieldhandError:
    name, held = (
        measure_called(measure),
        [o for o in _limits_of(snapshot) if kind in (None, o.kind)],
    )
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
    with_gap: bool = False,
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
    states = [one.state for some in found.values() for one in some if one.value is not None]
    if measures and states and all(state == State.UNCOVERED for state in states):
        held = all_words(one for gauge in used for one in gauge.limits)
        raise FieldhandError(f"No limit holds for those readings. The limits are {held}.")
    firsts = [limit for limit, _ in read.values()]
    checked = Checked(things, list(dict.fromkeys(limits)), firsts, found, period)
    shown = [row for row in found if _is_wanted(found[row], only)]
    broken = [(one.limit, one.side) for row in shown for one in found[row] if one.side]
    result = with_sources(snapshot, result_of(checked, shown, only), checked.limits, broken)
    if with_gap and len(shown) == 1 and len(found[shown[0]]) == 1:
        result = _with_gap(result, found[shown[0]][0])
    return replace(
        result,
        basis=(*result.basis, *_formulas(used)),
        cautions=(*([] if measures else _skipped(snapshot, checked)), *result.cautions),
    )


def _with_gap(result: Result, finding: Finding) -> Result:
    if finding.value is None or finding.edge is None:
        return result
    gap, unit = round(abs(finding.value - finding.edge), 9), finding.limit.unit
    size = f"{amount(gap, None)} percentage points" if unit == "%" else amount(gap, unit)
    said = f"It is {size} {'under' if finding.side == 'low' else 'over'} the limit."
    return replace(result, value=gap, unit=unit, headline=f"{said} {result.headline}")


def _formulas(used: Sequence[Gauge]) -> list[str]:
    notes = []
    for gauge in used:
        field, unit = gauge.field, gauge.limits[0].unit
        if field.formula:
            notes.append(f"{sentence(field.label)}: {field.formula}.")
        if unit and not unit_of(field.column):
            notes.append(f"Took {field.column.name} to be in {units.shown(unit)}.")
    return list(dict.fromkeys(notes))


def _skipped(snapshot: Snapshot, checked: Checked) -> list[str]:
    first = checked.measures[0]
    alike = GENERAL if first in GENERAL else [o for o in snapshot.limits if o.kind == first.kind]
    missed = [label for label in _labels(alike) if label not in _labels(checked.measures)]
    return [f"Not checked, for want of readings that can be used: {listed(missed)}."] * bool(missed)


def _is_wanted(found: Sequence[Finding], only: str | None) -> bool:
    if only in ("low", "high"):
        return any(finding.side == only for finding in found)
    return only is None or verdict_of(found) == _VERDICTS[only]
