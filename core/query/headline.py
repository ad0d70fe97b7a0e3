"""The one plain sentence that an answer leads with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..project.snapshot import Log
from ..project.values import Cell
from ..words import dates
from ..words.numbers import amount, exact, rounded, with_unit
from ..words.text import counted, listed, plural, sentence
from .fields import area_field
from .grouping import worded
from .query import Query
from .reading import OP_WORDS, STAT_WORDS, group_words, part_words, rows_words, target_words
from .result import ResultColumn
from .selecting import Scope

_MOST_NAMED = 6
_MOST_TOLD = 4


def cell_words(column: ResultColumn, row: int, unit: bool = True) -> str:
    cell: Cell = column.values.cell(row)
    if cell is None:
        return "not recorded" if unit else ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, str):
        moment = dates.read_iso(cell) if column.values.kind != "text" else None
        return dates.spoken(moment) if moment else cell
    figure = exact(cell)
    # A recorded 540.55 is shown as it is; a worked-out 34.158823 is rounded.
    if column.is_figure and (len(figure.replace(".", "").strip("-0")) > 5 or abs(cell) >= 1000):
        figure = rounded(cell)
    return with_unit(figure, column.unit) if unit else figure


def _brief(scope: Scope, query: Query, number: int | None = None) -> str:
    plain = [place for place in query.places if place.relation != "distance"]
    return rows_words(scope, query.model_copy(update={"places": plain}), number, brief=True)


def _some(names: Sequence[str], total: int) -> str:
    shown = list(names[:_MOST_NAMED])
    return listed(shown if total <= len(shown) else [*shown, f"{total - len(shown):,} more"])


def of_figures(
    scope: Scope, query: Query, figures: Sequence[ResultColumn], holder: int | None
) -> str:
    """For measures with no groups. `holder` is the row that has the highest or lowest value."""
    first, figure = query.measures[0], cell_words(figures[0], 0)
    if len(figures) == 1 and first.stat == "count" and not first.column and not first.per:
        number = int(figures[0].values.data[0])
        rows = _brief(scope, query, number)
        return f"There {'is' if number == 1 else 'are'} {f'{number:,}' if number else 'no'} {rows}."
    if len(figures) == 1 and first.stat == "share" and not first.column:
        return f"{figure} of {_brief(scope, query)} are those {part_words(scope, query)}."
    if len(figures) == 1 and first.stat == "share":
        whole = f"the total {scope.field(first.column or '').label} of {_brief(scope, query)}"
        return f"{figure} of {whole} is from those {part_words(scope, query)}."
    if len(figures) > 1:
        parts = (f"{column.label} {cell_words(column, 0)}" for column in figures)
        return f"For {_brief(scope, query)}: {listed(parts)}."
    held = f" ({scope.subject.row_name(holder)})" if holder is not None else ""
    if first.stat == "count" and first.per:
        return f"The density of {_brief(scope, query)} is {figure}."
    if first.stat == "days since":
        days = counted(int(figures[0].values.data[0]), "day")
        return f"It is {days} since the last of the {_brief(scope, query)}."
    label = figures[0].label.split(" per ")[0] if first.per else figures[0].label
    return f"The {label} of {_brief(scope, query)} is {figure}{held}."


def of_groups(
    scope: Scope, query: Query, names: Sequence[ResultColumn], figure: ResultColumn
) -> str:
    total = len(figure.values)
    by = listed(group_words(scope, group) for group in query.group_by)
    called = [
        " ".join(cell_words(column, row) for column in names[: len(query.group_by)])
        + "".join(f" ({cell_words(c, row)})" for c in names[len(query.group_by) :])
        for row in range(min(total, _MOST_NAMED))
    ]
    with_figures = [f"{name} ({cell_words(figure, row)})" for row, name in enumerate(called)]
    rows = _brief(scope, query)
    what = f"{figure.label} of {rows}"
    if query.limit_each and total:
        each = group_words(scope, query.group_by[0])
        return f"The {query.order} {_bare(what)} in each {each}: {_some(with_figures, total)}."
    if query.order and query.limit and total:
        tied = total > 1 and figure.values.data[0] == figure.values.data[-1]
        extreme, best = f"the {query.order} {_bare(what)}", cell_words(figure, 0)
        if total == 1:
            return f"{sentence(by)} {called[0]} has {extreme}: {best}."
        if tied:
            return f"{sentence(plural(by))} {_some(called, total)} tie for {extreme}: {best}."
        return f"The {counted(total, by)} with {extreme}: {_some(with_figures, total)}."
    if query.having:
        how_many = (
            f"{counted(total, by)} {'has' if total == 1 else 'have'}" if total else f"No {by} has"
        )
        test = having_words(query, figure, rows)
        shows_figures = (
            figure.name != "count" or [(t.op, t.value) for t in query.having] not in _ANY_OR_NONE
        )
        named = _some(with_figures if shows_figures else called, total)
        return f"{how_many} {test}{f': {named}' if total else ''}."
    if not total:
        return f"There are no {rows}."
    if total > _MOST_NAMED:
        filled = figure.values.data[~figure.values.blank]
        if not len(filled) or not figure.is_figure:
            return f"{sentence(what)}, for {counted(total, by)}."
        span = f"from {rounded(filled.min())} to {amount(filled.max(), figure.unit)}"
        return f"The {what} runs {span} across {counted(total, by)}."
    return f"{sentence(what)} by {by}: {listed(with_figures)}."


_ANY_OR_NONE = ([(">", 0)], [("=", 0)])


def _bare(what: str) -> str:
    """So as not to say "the highest highest pH"."""
    return what.removeprefix("highest ").removeprefix("lowest ")


def having_words(query: Query, figure: ResultColumn, rows: str) -> str:
    tests = [(limit.op, limit.value) for limit in query.having]
    if figure.name == "count" and tests in _ANY_OR_NONE:
        return rows if tests == _ANY_OR_NONE[0] else f"no {rows}"
    measure = query.measures[0]
    wanted = [c.values for c in query.conditions() if c.column == measure.column and c.op == "="]
    if measure.stat == "distinct" and len(wanted) == 1 and tests == [("=", len(wanted[0]))]:
        return f"each kind of {rows}"
    words = {op: said.removeprefix("is ") for op, said in OP_WORDS.items()} | {"=": "exactly"}
    limits = listed(f"{words[op]} {with_unit(exact(value), figure.unit)}" for op, value in tests)
    return f"{limits} {rows}" if figure.name == "count" else f"{figure.label} {limits} among {rows}"


def of_overall(scope: Scope, query: Query, figure: ResultColumn, overall: ResultColumn) -> str:
    by = listed(group_words(scope, group) for group in query.group_by)
    rows, said = _brief(scope, query), cell_words(overall, 0)
    if query.overall == "count":
        number = int(overall.values.data[0])
        test = having_words(query, figure, rows) if query.having else rows
        return f"{counted(number, by)} {'has' if number == 1 else 'have'} {test}."
    what = f"{figure.label.removeprefix('total ')} of {rows}"
    return f"The {STAT_WORDS[query.overall or 'mean']} {what} per {by} is {said}."


def _is_named(scope: Scope, query: Query) -> bool:
    """Whether the question did no more than name its rows."""
    key = scope.subject.layer.key
    fields = [scope.any_field(c.column) if c.op == "=" else None for c in query.conditions()]
    by_key = all(one and one.path == () and one.column.name == key for one in fields)
    return bool(fields) and by_key and not (query.places or query.period or query.without)


def _of_record(scope: Scope, row: int, columns: Sequence[ResultColumn]) -> str:
    """One row by its name and its first few values."""
    layer = scope.subject.layer
    filled = [
        replace(column, values=worded(scope.field(column.name), column.values))
        for column in columns
        if not column.values.blank[0] and column.name not in (layer.position or ())
    ]
    told = [f"{column.label} {cell_words(column, 0)}" for column in filled[:_MOST_TOLD]]
    if not told and (area := area_field(scope.snapshot, scope.subject)) and not area.own.blank[row]:
        told = [f"{area.label} {amount(area.own.data[row], area.column.unit)}"]
    name = f"{sentence(layer.noun)} {scope.subject.row_name(row)}"
    return f"{name}: {listed(told)}." if told else f"{name} has nothing else recorded."


def _of_reading(scope: Scope, query: Query, log: Log, row: int) -> str:
    """One row of a log, by what it is about and when."""
    subject = scope.subject
    words = f"{'Latest' if query.latest else 'The'} {subject.layer.noun}"
    if log.owner and (owner := subject.values[log.owner.name].cell(row)) is not None:
        words += f" for {subject.layer.label_of(log.owner)} {owner}"
    when = subject.values[log.time.name]
    day = "undated" if when.blank[row] else dates.spoken(dates.from_seconds(when.data[row]))
    return f"{words}, {day}"


def of_rows(
    scope: Scope,
    query: Query,
    rows: np.ndarray,
    asked: Sequence[ResultColumn],
    record: Sequence[ResultColumn],
) -> str:
    """For a listing. `asked` are the columns shown or sorted by; `record`, all but the names."""
    subject, total = scope.subject, len(rows)
    if not total:
        return f"There are no {_brief(scope, query)}."
    called = [subject.row_name(row) for row in rows[:_MOST_NAMED]]
    figures = [", ".join(cell_words(c, row) for c in asked) for row in range(len(called))]
    pairs = [
        f"{name} ({said})" if said else name for name, said in zip(called, figures, strict=True)
    ]
    if subject.log:
        pairs = [
            f"{said} ({name})" if said else f"({name})"
            for name, said in zip(called, figures, strict=True)
        ]
    place = next((place for place in query.places if place.relation == "distance"), None)
    target = target_words(scope.snapshot, place) if place else ""
    told = listed(f"{column.label} {cell_words(column, 0)}" for column in asked)
    if query.order_by and query.limit:
        by = scope.field(query.order_by)
        end = query.order or "lowest"
        rank = f"with the {end} {by.label}"
        if by is scope.distance:
            rank = f"{'nearest to' if end == 'lowest' else 'farthest from'} {target}"
        elif by.column.is_time:
            rank = f"with the {'earliest' if end == 'lowest' else 'most recent'} {by.label}"
        which = _brief(scope, query, total)
        if query.limit_each:
            each = scope.field(query.limit_each).label
            return f"The {which} {rank} in each {each}: {_some(pairs, total)}."
        if total == 1:
            return f"Of the {_brief(scope, query)}, the one {rank} is {called[0]}: {told}."
        tie = " (a tie)" if total > query.limit else ""
        return f"The {total:,} {which} {rank}{tie}: {_some(pairs, total)}."
    if total == 1 and place and len(asked) == 1:
        return f"{sentence(subject.layer.noun)} {called[0]} is {figures[0]} from {target}."
    if total == 1 and not asked and _is_named(scope, query):
        return _of_record(scope, rows[0], record)
    if total == 1 and subject.log and (asked or (query.latest and record)):
        first_few = (f"{c.label} {cell_words(c, 0)}" for c in record[:_MOST_TOLD])
        return f"{_of_reading(scope, query, subject.log, rows[0])}: {told or listed(first_few)}."
    if total == 1 and asked:
        name = (
            f"the {subject.layer.noun}"
            if len(subject) == 1
            else f"{subject.layer.noun} {called[0]}"
        )
        if len(asked) == 1:
            return f"The {asked[0].label} of {name} is {figures[0]}."
        return f"{sentence(name)}: {told}."
    # A limit that was reached says nothing of how many there are.
    which = f"{'the first ' * (total == query.limit)}{total:,} {_brief(scope, query, total)}"
    if asked and query.show:
        which = f"{listed(column.label for column in asked)} of {which}"
    return f"{sentence(which)}: {_some(pairs, total)}."
