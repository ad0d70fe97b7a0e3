"""Answers a `Query` from a snapshot. It knows layers, columns and links, but no trade."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column
from ..project.rows import at_rows, kept, rows_where
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import units
from ..words.text import counted, identity, natural_order
from . import headline, inputs, joins, places, summaries
from .conditions import COMPARE, holds
from .fields import Field, own_field
from .grouping import MOST_CLASSES, Groups, group_rows, worded
from .headline_of_rows import of_rows
from .query import DISTANCE, Measure, Query
from .reading import read, rows_words
from .result import Features, Result, ResultColumn
from .selecting import Scope, Selection, select
from .statistics import compute, summarise

_NAME_MEANINGS = ("common_name", "scientific_name")


def run(
    snapshot: Snapshot, query: Query, today: date, selection: Selection | None = None
) -> Result:
    snapshot = inputs.assuming(snapshot, query.given)
    scope = Scope(snapshot, snapshot.table(query.layer), today, selection or {})
    if query.group_by and not query.measures:
        query = query.model_copy(update={"measures": [Measure(stat="count")]})
    # With several columns asked for, the latest row is given whole, blanks and all.
    read_out = [m.column for m in query.measures if m.column] + query.show
    needed = [query.order_by] if query.order_by else read_out if len(set(read_out)) == 1 else []
    rows = rows_where(select(scope, query, needed))
    parts = _summed_up(scope, query, rows) if query.measures else _listed(scope, query, rows)
    used = f"From {len(rows):,} of {counted(len(scope.subject), scope.subject.layer.noun)}."
    return Result(
        reading=read(snapshot, query),
        basis=(used, *scope.basis),
        cautions=tuple(dict.fromkeys(scope.cautions)),
        query=query,
        **parts,
    )


def _in_unit(query: Query, columns: Sequence[ResultColumn]) -> list[ResultColumn]:
    """These columns, in the unit asked for wherever it fits. It must fit one."""
    if query.unit is None:
        return list(columns)
    wanted = units.symbol_for(query.unit) or query.unit
    converted, fits = [], False
    for column in columns:
        above, slash, below = (column.unit or "").rpartition("/")
        target = f"{wanted}/{below}" if slash and units.comparable(above, wanted) else wanted
        if column.is_figure and column.unit and units.comparable(column.unit, target):
            data = units.convert(column.values.data, column.unit, target)
            if column.name.startswith(
                ("std_", "range_", "change_")
            ):  # A spread has no zero point to shift.
                data = data - units.convert(0.0, column.unit, target)
            column, fits = replace(column, values=Values("real", data), unit=target), True
        converted.append(column)
    if not fits:
        label, unit = (columns[0].label, columns[0].unit) if columns else ("answer", None)
        why = f"it is in {units.shown(unit)}" if unit else "its unit is not known"
        raise FieldhandError(f"The {label} cannot be given in {units.shown(wanted)}: {why}.")
    return converted


def _ranked(figures: np.ndarray, query: Query, scope: Scope) -> np.ndarray:
    """Positions in the order asked for. Blanks come last, and never win."""
    order = np.arange(len(figures))
    if query.skip:
        return _at_place(figures, query)
    if query.order or query.order_by:
        keys = np.round(-figures if query.order == "highest" else figures, 9)
        if query.limit and query.limit < np.count_nonzero(~np.isnan(keys)):
            # Only those that can place, and their ties, need sorting.
            order = np.flatnonzero(keys <= np.partition(keys, query.limit - 1)[query.limit - 1])
        order = order[np.argsort(keys[order], kind="stable")]
        if query.limit:
            order = order[~np.isnan(keys[order])]
            if len(order) > query.limit:
                level = int((keys[order[query.limit :]] == keys[order[query.limit - 1]]).sum())
                if query.limit == 1:
                    return order[: 1 + level]
                if level:
                    scope.cautions.append(f"The last place is tied with {level:,} more.")
    return order[: query.limit]


def _at_place(figures: np.ndarray, query: Query) -> np.ndarray:
    """The one after those skipped, with any that are level with it."""
    keys = np.round(-figures if query.order == "highest" else figures, 9)
    known = keys[~np.isnan(keys)]
    if len(known) <= query.skip:
        raise FieldhandError(f"There are only {len(known):,} to rank.")
    return np.flatnonzero(keys == np.partition(known, query.skip)[query.skip])


def _ranked_in_each(figures: np.ndarray, each: Values, query: Query, scope: Scope) -> np.ndarray:
    """As `_ranked`, apart for each value of `each`."""
    classes, names = each.classes
    in_order = sorted(range(len(names)), key=lambda one: natural_order(names.cell(one)))
    if len(in_order) > MOST_CLASSES:
        raise FieldhandError("There are too many groups to rank within each.")
    members = (np.flatnonzero(classes == one) for one in in_order)
    ranked = [some[_ranked(figures[some], query, scope)] for some in members]
    return np.concatenate([np.empty(0, dtype=np.int64), *ranked])


def _column(field: Field, rows: np.ndarray) -> ResultColumn:
    column = field.column
    is_figure = column.is_quantity and not _is_a_year(field)
    return ResultColumn(column.name, field.label, field.at(rows), column.unit, is_figure)


def _is_a_year(field: Field) -> bool:
    """So that 2011 is not shown as 2,011."""
    column = field.column
    is_named_so = column.name.lower().endswith(("year", "yr")) and not column.unit
    return column.kind == "integer" and (is_named_so or column.meaning in ("planted", "birth"))


def _naming(table: Table) -> list[str]:
    """The columns that tell one row from another."""
    of_log = (table.log.owner, table.log.time) if table.log else ()
    return [*filter(None, [table.layer.key]), *(column.name for column in of_log if column)]


def _listed(scope: Scope, query: Query, rows: np.ndarray) -> dict[str, Any]:
    subject = scope.subject
    sort_by = scope.field(query.order_by) if query.order_by else None
    if sort_by and sort_by.column.kind == "text":
        raise FieldhandError(f"{sort_by.column.name} holds text, so it has no highest or lowest.")
    figures = sort_by.at(rows).data if sort_by else np.zeros(len(rows))
    if sort_by and (blanks := int(np.isnan(figures).sum())) and query.limit:
        scope.note(f"Skipped: {counted(blanks, subject.layer.noun)} with no {sort_by.label}.")
    if query.limit_each:
        each = scope.field(query.limit_each).at(rows)
        rows = rows[_ranked_in_each(figures, each, query, scope)]
    elif sort_by or query.limit:
        rows = rows[_ranked(figures, query, scope)]
    if not len(rows) and query.show and (subject.log or query.period):
        raise _nothing(scope, query)
    implied = [query.limit_each, query.order_by, scope.distance and DISTANCE]
    names = [*query.show, *filter(None, implied)]
    fields = list({(f.table.name, f.column.name): f for f in map(scope.field, names)}.values())
    for field in list(fields):
        scope.note_formula(field)
        above = field.linked()
        is_coded = above.path and above.column.name in above.table.values and above.own.is_unique
        if is_coded and not field.column.is_quantity and (full := _name_column(above)):
            fields.append(own_field(scope.snapshot, above.table, full.name, above.path))
    fields = list({field.address: field for field in fields}.values())
    asked = _in_unit(
        query, [replace(c, values=worded(f, c.values)) for f in fields for c in [_column(f, rows)]]
    )
    naming = _naming(subject)
    tested = [c.column for c in query.conditions() if scope.any_field(c.column).path is not None]
    columns = [_column(scope.field(name), rows) for name in naming if name not in names] + asked
    leading = 0
    for batch in (tested, [column.name for column in subject.layer.columns]):
        leading = len(columns)
        for field in map(scope.field, batch):
            if all(column.name != field.column.name for column in columns):
                columns.append(_column(field, rows))
    is_a_tie = len(rows) > 1 and query.limit == 1 and set(query.show) <= {query.order_by}
    is_one = len(rows) == 1 or (is_a_tie and sort_by is not None)
    only = asked[0] if is_one and asked and len(query.show) <= 1 else None
    only = None if query.limit_each else only
    value = only.values.cell(0) if only and only.values.kind in ("integer", "real") else None
    if only and only.values.blank[0] and query.show:
        name = f"{subject.layer.noun} {subject.row_name(rows[0])}"
        raise FieldhandError(f"No {only.label} is recorded for {name}.")
    others = [column for column in columns if column.name not in naming]
    return {
        "headline": of_rows(scope, query, rows, asked, others),
        "columns": tuple(columns),
        "value": value,
        "unit": only.unit if only and value is not None else None,
        "highlight": _highlight(scope, query, rows),
        "row_features": _features(scope, rows),
        "leading": leading if asked else None,
    }


def _nothing(scope: Scope, query: Query) -> FieldhandError:
    rows = rows_words(scope, query.model_copy(update={"latest": False}), brief=True)
    return FieldhandError(" ".join([f"Nothing is recorded for {rows}.", *scope.cautions]))


def _summed_up(scope: Scope, query: Query, rows: np.ndarray) -> dict[str, Any]:
    if query.period and not len(rows) and any(measure.per for measure in query.measures):
        raise _nothing(scope, query)  # Ground that nobody measured then was not bare.
    groups = group_rows(scope, query, rows)
    figures = _in_unit(
        query, [compute(scope, query, measure, groups) for measure in query.measures]
    )
    if query.group_by:
        return _by_group(scope, query, groups, figures)
    first, stat = figures[0], query.measures[0].stat
    # "No feed entered yet" is not "0 kg".
    if first.values.blank[0] and stat == "formula" and len(rows):
        raise FieldhandError(
            " ".join([summaries.named(first.name).lacking(scope.subject), *scope.cautions])
        )
    if first.values.blank[0] or (stat == "sum" and not len(rows)):
        raise _nothing(scope, query)
    holder = None
    if stat in ("min", "max") and len(figures) == 1 and query.measures[0].column:
        data = scope.field(query.measures[0].column).at(rows).data
        rows = rows[data == (np.nanmax if stat == "max" else np.nanmin)(data)]
        holder = int(rows[0]) if len(rows) == 1 else None
    naming = [] if holder is None else _naming(scope.subject)
    single = len(figures) == 1 and first.is_figure
    return {
        "headline": headline.of_figures(scope, query, figures, holder),
        "columns": (*figures, *(_column(scope.field(name), rows) for name in naming)),
        "value": first.values.cell(0) if single else None,
        "unit": first.unit if single else None,
        "highlight": _highlight(scope, query, rows),
    }


def _by_group(
    scope: Scope, query: Query, groups: Groups, figures: list[ResultColumn]
) -> dict[str, Any]:
    first = figures[0]
    passing = np.ones(groups.count, dtype=bool)
    for limit in query.having:
        tested = figures[limit.measure].values
        passing &= COMPARE[limit.op](np.round(tested.data, 9), limit.value) & ~tested.blank
    chosen = np.flatnonzero(passing)
    ranked_by = first.values.data[chosen]
    if query.limit_each:
        each = groups.names[0].values.take(chosen)
        chosen = chosen[_ranked_in_each(ranked_by, each, query, scope)]
    else:
        chosen = chosen[_ranked(ranked_by, query, scope)]
    names = [*groups.names, *_full_names(groups)]
    names, figures = (
        [replace(c, values=c.values.take(chosen)) for c in part] for part in (names, figures)
    )
    in_chosen = np.zeros(groups.count, dtype=bool)
    in_chosen[chosen] = True
    lit = groups.rows if in_chosen.all() else groups.rows[in_chosen[groups.member_of]]
    highlight = _highlight(scope, query, lit)
    features = None
    if (by := groups.field) and groups.classes is not None and by.path and by.table.shapes:
        classes = by.own.classes[0]
        highlight[by.table.name] = by.table.fids[np.isin(classes, groups.classes[chosen])]
        features = Features(by.table.name, by.table.fids[_first_rows(by, groups.classes[chosen])])
    codes = [replace(one, values=one.values.take(chosen)) for one in _codes(groups)]
    parts = {
        "columns": (*names, *figures, *codes),
        "highlight": highlight,
        "row_features": features,
    }
    if query.overall:
        data = figures[0].values.data[~figures[0].values.blank]
        if not len(data) and query.overall != "count":
            raise _nothing(scope, query)
        figure = summarise(query.overall, data, np.zeros(len(data), dtype=np.int64), 1)
        counts = query.overall == "count"
        if not counts and not first.is_figure:
            raise FieldhandError(f"The {first.label} is a date, so it cannot be summed up.")
        values = Values("integer" if counts else "real", figure)
        overall = ResultColumn(query.overall, "", values, None if counts else first.unit, True)
        sentence = headline.of_overall(scope, query, first, overall)
        return parts | {"headline": sentence, "value": values.cell(0), "unit": overall.unit}
    single = len(chosen) == 1 and len(figures) == 1 and first.is_figure and not query.having
    return parts | {
        "headline": headline.of_groups(scope, query, names, figures[0]),
        "value": figures[0].values.cell(0) if single else None,
        "unit": first.unit if single else None,
    }


def _first_rows(field: Field, classes: np.ndarray) -> np.ndarray:
    found, first = np.unique(field.own.classes[0], return_index=True)
    return first[np.searchsorted(found, classes)]


def _codes(groups: Groups) -> list[ResultColumn]:
    """Groups go by the words for their codes. The codes follow, to match the records by."""
    by = groups.field
    if by is None or groups.classes is None or not by.column.codes:
        return []
    codes = by.own.classes[1].take(groups.classes)
    return [ResultColumn(f"{by.column.name}_code", f"{by.label} code", codes)]


def _full_names(groups: Groups) -> list[ResultColumn]:
    """Beside a species code or a bare number, the name that its own table gives it."""
    by = groups.field
    if by is None or groups.classes is None or not by.path or not by.own.is_unique:
        return []
    column = _name_column(by)
    if column is None:
        return []
    values = by.table.values[column.name].take(_first_rows(by, groups.classes))
    return [ResultColumn(column.name, by.table.layer.label_of(column), values)]


def _name_column(by: Field) -> Column | None:
    layer = by.table.layer
    column = next(filter(None, map(layer.meaning, _NAME_MEANINGS)), None)
    if (
        column is None
        and by.is_key
        and all(identity(name).isdecimal() for name in by.own.distinct[:50])
    ):
        names = (
            c
            for c in layer.columns
            if c.kind == "text" and c != by.column and by.table.values[c.name].is_unique
        )
        column = next(
            (
                c
                for c in names
                if " " in str(by.table.values[c.name].cell(0)) and c.meaning != "remarks"
            ),
            None,
        )
    return None if by.column.meaning in _NAME_MEANINGS else column


def _features(scope: Scope, rows: np.ndarray) -> Features | None:
    """Where these rows are on the map: a reading is shown by its pond."""
    for name, path in joins.paths_from(scope.snapshot, scope.subject).items():
        table = scope.snapshot.tables[name]
        if table.shapes:
            if not path:
                return Features(name, at_rows(table.fids, rows))
            there = at_rows(joins.follow(scope.snapshot, path).parent, rows)
            return Features(name, np.append(table.fids, -1)[there])
    return None


def _highlight(scope: Scope, query: Query, rows: np.ndarray) -> dict[str, np.ndarray]:
    lit: dict[str, np.ndarray] = {}
    for condition in query.conditions():
        named = scope.any_field(condition.column).linked()
        if named.path and named.table.shapes and named.is_key and condition.op == "=":
            known = [v for v in condition.values if _is_known(named, v)]
            if known:
                chosen = holds(named, condition.model_copy(update={"values": known}))
                lit[named.table.name] = named.table.fids[chosen]
    for place in query.places:
        table = scope.snapshot.table(place.layer)
        if place.values or len(table) == 1:
            lit[table.name] = table.fids[places.targets(scope.snapshot, place)]
    if found := _features(scope, rows):
        [fids] = kept(found.fids >= 0, found.fids)
        if found.layer != scope.subject.name or found.layer in lit:
            every = scope.snapshot.tables[found.layer].fids
            fids = every[np.isin(every, fids) | np.isin(every, lit.get(found.layer, ()))]
        lit[found.layer] = fids
    return {name: fids for name, fids in lit.items() if len(fids)}


def _is_known(field: Field, value: object) -> bool:
    return identity(value) in field.own.by_identity
