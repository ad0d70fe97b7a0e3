"""Sorts rows into groups: by a column, a place, a size class or a time bucket."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import FieldhandError
from ..project.rows import at_rows, is_every_row, kept
from ..project.values import Values
from ..words import dates, units
from ..words.numbers import exact
from ..words.text import counted, identity, natural_order
from . import joins, places
from .conditions import COMPARE, holds, number_for
from .fields import Field, names_things, own_field
from .query import Group, Query
from .result import ResultColumn
from .selecting import Scope

MOST_CLASSES = 10_000


@dataclass(frozen=True, eq=False)
class Groups:
    rows: np.ndarray
    """The subject's rows. One that stands in two overlapping plots is here twice."""
    member_of: np.ndarray
    count: int
    names: tuple[ResultColumn, ...] = ()
    field: Field | None = None
    """What the groups go by, where that is one column with no steps."""
    classes: np.ndarray | None = None
    """Each group's class in `field`."""


def group_rows(scope: Scope, query: Query, rows: np.ndarray) -> Groups:
    if not query.group_by:
        return Groups(rows, np.zeros(len(rows), dtype=np.int64), 1)
    fields = [_followed(scope, group, rows) for group in query.group_by]
    (field, *others), (group, *_) = fields, query.group_by
    join, is_plain = field.join, not others and group.step is None
    if (
        join is None
        or len(join.also[0])
        or not is_plain
        or not is_every_row(rows, len(join.parent))
    ):
        return _grouped(scope, query, fields, rows)
    # Every tree by its plot is asked again and again, and takes several passes over the trees.
    wants_empty = _wants_empty_groups(scope, query, field)
    key = field.own, wants_empty and _possible_classes(scope, query, field).tobytes()
    known, groups = join.memo.get(Groups, (None, None))
    if groups is None or known != key:
        groups = _grouped(scope, query, fields, rows)
        join.memo[Groups] = key, replace(groups, field=None)  # A field holds its whole snapshot.
        return groups
    _note_left_out(scope, field, len(rows) - len(groups.rows))
    names = _name_column(group, field, field.own.classes[1].take(groups.classes))
    return replace(groups, names=(names,), field=field)


def _note_left_out(scope: Scope, field: Field, lost: int) -> None:
    if lost:
        how = "in no" if field.path and field.is_key else "with no"
        scope.note(f"Left out: {counted(lost, scope.subject.layer.noun)} {how} {field.label}.")


def _grouped(scope: Scope, query: Query, fields: list[Field], rows: np.ndarray) -> Groups:
    rows, parents = _with_overlaps(scope, fields, rows)
    keys, names = [], []
    for group, field, parent in zip(query.group_by, fields, parents, strict=True):
        classes, distinct = _stepped(field, group).classes
        keys.append(
            at_rows(classes, parent) if field.join is None else np.append(classes, -1)[parent]
        )
        names.append(distinct)
        _note_left_out(scope, field, int(np.count_nonzero(keys[-1] < 0)))
    rows, *keys = kept(np.logical_and.reduce([key >= 0 for key in keys]), rows, *keys)
    sizes = [max(len(distinct), 1) for distinct in names]
    combined = np.ravel_multi_index(keys, sizes) if keys[1:] else keys[0]
    plain = len(fields) == 1 and query.group_by[0].step is None
    if len(fields) == 1:
        present = np.zeros(sizes[0], dtype=bool)
        present[combined] = True
        if plain and _wants_empty_groups(scope, query, fields[0]):
            present[_possible_classes(scope, query, fields[0])] = True
        found = np.flatnonzero(present)
    else:
        found = np.unique(combined)
    parts = np.unravel_index(found, sizes)
    order = np.lexsort([_ranks(n.take(p)) for n, p in zip(names, parts, strict=True)][::-1])
    place_of = np.argsort(order)
    if len(fields) == 1:
        lookup = np.zeros(sizes[0], dtype=np.int64)
        lookup[found] = place_of
        member_of = combined if np.array_equal(lookup, np.arange(sizes[0])) else lookup[combined]
    else:
        member_of = place_of[np.searchsorted(found, combined)]
    columns = tuple(
        _name_column(group, field, distinct.take(part[order]))
        for group, field, distinct, part in zip(query.group_by, fields, names, parts, strict=True)
    )
    if plain:
        return Groups(rows, member_of, len(found), columns, fields[0], found[order])
    return Groups(rows, member_of, len(found), columns)


def _followed(scope: Scope, group: Group, rows: np.ndarray) -> Field:
    """Groups go by the linked layer, which knows the empty ones, unless it lacks some names."""
    field = scope.field(group.column)
    scope.note_formula(field)
    if (
        not field.is_key
        and not field.column.link
        and (merged := _one_spelling(field.own)) is not field.own
    ):
        return replace(field, read=lambda: merged)
    linked = field.linked()
    if linked is field:
        return field
    return field if (linked.at(rows).blank & ~field.at(rows).blank).any() else linked


def _with_overlaps(
    scope: Scope, fields: list[Field], rows: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    parents = [rows if field.join is None else at_rows(field.join.parent, rows) for field in fields]
    for place, field in enumerate(fields):
        if field.join is not None and len(field.join.also[0]):
            position = np.full(len(scope.subject), -1)
            position[rows] = np.arange(len(rows))
            again, other = position[field.join.also[0]], field.join.also[1]
            again, other = again[again >= 0], other[again >= 0]
            classes = field.own.classes[0]
            differs = classes[other] != classes[parents[place][again]]
            again, other = again[differs], other[differs]
            rows = np.append(rows, rows[again])
            parents = [
                np.append(p, other if i == place else p[again]) for i, p in enumerate(parents)
            ]
            if len(again):
                scope.cautions.append(
                    f"Some {field.table.layer.nouns} overlap, so "
                    f"{counted(len(again), scope.subject.layer.noun)} count in more than one."
                )
    return rows, parents


def _stepped(field: Field, group: Group) -> Values:
    values, step = field.own, group.step
    if step is None:
        return values
    if isinstance(step, str) != field.column.is_time or values.kind == "text":
        raise FieldhandError(f"{field.column.name} cannot be grouped in steps of {step}.")
    if not isinstance(step, str):
        width = number_for(field.column, step, group.unit)
        return Values("real", np.floor(np.round(values.data / width, 9)))
    days = np.floor(values.data / dates.DAY)
    if step == "hour":
        return Values("datetime", np.floor(values.data / 3600) * 3600)
    if step in ("day", "week"):
        # Day 0 was a Thursday, and weeks start on Monday.
        return Values("date", (days if step == "day" else days - (days + 3) % 7) * dates.DAY)
    whole = np.nan_to_num(days).astype("int64").astype("datetime64[D]")
    first = whole.astype(f"datetime64[{step[0].upper()}]").astype("datetime64[s]").astype(float)
    return Values("date", np.where(values.blank, np.nan, first))


def _one_spelling(values: Values) -> Values:
    """`Teak` and `teak` are one group, as they are one value in a condition."""
    if values.kind != "text" or len(values.words) > MOST_CLASSES:
        return values
    first: dict[str, int] = {}
    codes = [
        first.setdefault(word.strip().casefold(), code) for code, word in enumerate(values.words)
    ]
    return (
        values
        if len(first) == len(codes)
        else Values("text", np.array([*codes, -1], np.int32)[values.data], values.words)
    )


def _ranks(names: Values) -> np.ndarray:
    if names.kind != "text" or len(names) > MOST_CLASSES:
        return names.data
    cells = names.cells()
    return np.argsort(sorted(range(len(cells)), key=lambda i: natural_order(cells[i])))


def worded(field: Field, values: Values) -> Values:
    """With codes turned into their words."""
    if not field.column.codes:
        return values
    words = {identity(code): word for code, word in field.column.codes.items()}
    classes, distinct = values.classes
    cells = [words.get(identity(cell), str(cell)) for cell in distinct.cells()]
    return Values.of("text", cells).take(classes)


def _name_column(group: Group, field: Field, names: Values) -> ResultColumn:
    step = group.step
    if step is None:
        return ResultColumn(field.column.name, field.label, worded(field, names), field.column.unit)
    if not isinstance(step, str):
        bands = [f"{exact(low * step)}–{exact((low + 1) * step)}" for low in names.data]
        unit = units.symbol_for(group.unit) if group.unit else field.column.unit
        return ResultColumn(
            field.column.name, f"{field.label} class", Values.of("text", bands), unit
        )
    if step in ("month", "year"):
        names = Values.of(
            "text", [str(cell)[: 7 if step == "month" else 4] for cell in names.cells()]
        )
    return ResultColumn(step, "week starting" if step == "week" else step, names)


def _totals_a_measured_amount(scope: Scope, query: Query) -> bool:
    first = query.measures[0]
    is_total = first.stat == "sum" and first.column is not None and scope.subject.log is not None
    if is_total and scope.field(first.column or "").column.unit:
        scope.note(f"Left out: any with no {scope.subject.layer.nouns}.")
        return True
    return False


def _wants_empty_groups(scope: Scope, query: Query, field: Field) -> bool:
    """Every plot gets a row, even with a zero. A species that is absent gets one only if asked."""
    if query.measures and query.measures[0].stat not in ("count", "sum", "distinct", "share"):
        return False
    asks_for_little = any(one.op in ("<", "<=") and one.value > 0 for one in query.having)
    asks_for_least = query.order == "lowest" and query.limit and not query.having
    if (asks_for_little or asks_for_least) and _totals_a_measured_amount(scope, query):
        return False  # A cow that was not milked did not give the least milk.
    if query.having:
        if not all(COMPARE[limit.op](0, limit.value) for limit in query.having):
            return False
        if not any(all(COMPARE[t.op](n, t.value) for t in query.having) for n in (1, 1e9)):
            return True
    log = field.table.log
    is_owner = log is not None and log.owner == field.column
    is_place = bool(field.path and field.table.shapes)
    is_place |= field.column in (field.table.numbering or ())[1:]  # Trees are numbered within it.
    return is_owner or is_place or (names_things(field) and bool(field.path or not field.is_key))


def _possible_classes(scope: Scope, query: Query, field: Field) -> np.ndarray:
    classes = field.own.classes[0][possible_rows(scope, query, field)]
    return classes[classes >= 0]


def possible_rows(scope: Scope, query: Query, field: Field) -> np.ndarray:
    """The rows of the field's layer that the question's conditions on that layer allow."""
    table, snapshot = field.table, scope.snapshot
    allowed = np.ones(len(table), dtype=bool)
    above = joins.paths_from(snapshot, table)
    for any_of in query.where:
        tests = []
        for condition in any_of:
            used = scope.any_field(condition.column)
            used = used if used.table is table else used.linked()
            about_groups = used.table is not scope.subject or used.column == field.column
            if condition.share or not about_groups or used.table.name not in above:
                break
            seen = own_field(snapshot, used.table, used.column.name, above[used.table.name])
            passing = holds(seen, condition)
            tests.append(passing if seen.join is None else seen.join.down(passing))
        else:
            allowed &= np.any(tests, axis=0)
    for place in query.places:
        if place.relation == "inside" and not place.share and snapshot.table(place.layer) is table:
            allowed &= places.targets(snapshot, place)
    if query.selected and len(scope.selection.get(table.name, ())):
        allowed &= np.isin(table.fids, scope.selection[table.name])
    return allowed
