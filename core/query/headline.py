"""The one plain sentence that an answer leads with."""

from collections.abc import Sequence

import numpy as np

from ..project.values import Cell
from ..words import dates
from ..words.numbers import amount, exact, rounded, with_unit
from ..words.text import counted, listed, plural, sentence
from .query import Query
from .reading import OP_WORDS, STAT_WORDS, group_words, part_words, rows_words, target_words
from .result import ResultColumn
from .selecting import Scope

_MOST_NAMED = 6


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
    if len(figures) > 1:
        parts = (f"{column.label} {cell_words(column, 0)}" for column in figures)
        return f"For {_brief(scope, query)}: {listed(parts)}."
    held = f" ({scope.subject.row_name(holder)})" if holder is not None else ""
    if first.stat == "count" and first.per:
        return f"The density of {_brief(scope, query)} is {figure}."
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
    if query.order and query.limit and total:
        tied = total > 1 and figure.values.data[0] == figure.values.data[-1]
        if total == 1:
            return f"{sentence(by)} {called[0]} has the {query.order} {_bare(what)}: {cell_words(figure, 0)}."
        if tied:
            names_said = f"{sentence(plural(by))} {_some(called, total)}"
            return f"{names_said} tie for the {query.order} {_bare(what)}: {cell_words(figure, 0)}."
        return f"The {counted(total, by)} with the {query.order} {_bare(what)}: {_some(with_figures, total)}."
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
    """ "The highest pH", not "the highest highest pH"."""
    return what.removeprefix("highest ").removeprefix("lowest ")


def having_words(query: Query, figure: ResultColumn, rows: str) -> str:
    tests = [(limit.op, limit.value) for limit in query.having]
    if figure.name == "count" and tests in _ANY_OR_NONE:
        return rows if tests == _ANY_OR_NONE[0] else f"no {rows}"
    limits = listed(
        f"{OP_WORDS[op].removeprefix('is').strip() or 'exactly'} {with_unit(exact(value), figure.unit)}"
        for op, value in tests
    )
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


def of_rows(scope: Scope, query: Query, rows: np.ndarray, asked: Sequence[ResultColumn]) -> str:
    """For a listing. `asked` are the columns shown or sorted by."""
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
        if total == 1:
            return f"Of the {_brief(scope, query)}, the one {rank} is {called[0]}: {told}."
        tie = " (a tie)" if total > query.limit else ""
        return f"The {total:,} {which} {rank}{tie}: {_some(pairs, total)}."
    if total == 1 and place and len(asked) == 1:
        return f"{sentence(subject.layer.noun)} {called[0]} is {figures[0]} from {target}."
    if total == 1 and asked:
        if subject.log:
            owner = subject.log.owner
            who = (
                f" for {subject.layer.label_of(owner)} {subject.values[owner.name].cell(rows[0])}"
                if owner
                else ""
            )
            when = dates.spoken(
                dates.from_seconds(subject.values[subject.log.time.name].data[rows[0]])
            )
            lead = f"{'Latest' if query.latest else 'The'} {subject.layer.noun}{who}, {when}"
            return f"{lead}: {told}."
        name = (
            f"the {subject.layer.noun}"
            if len(subject) == 1
            else f"{subject.layer.noun} {called[0]}"
        )
        if len(asked) == 1:
            return f"The {asked[0].label} of {name} is {figures[0]}."
        return f"{sentence(name)}: {told}."
    if asked and query.show:
        what = listed(column.label for column in asked)
        return (
            f"{sentence(what)} of {total:,} {_brief(scope, query, total)}: {_some(pairs, total)}."
        )
    return f"{total:,} {_brief(scope, query, total)}: {_some(pairs, total)}."
