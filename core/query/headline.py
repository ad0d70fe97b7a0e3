"""The one plain sentence that an answer leads with."""

from collections.abc import Sequence

from ..project.values import Cell
from ..words import dates
from ..words.numbers import amount, exact, rounded, with_unit
from ..words.text import counted, listed, plural, sentence, singular
from .query import Query
from .reading import OP_WORDS, STAT_WORDS, group_words, part_words, rows_words
from .result import ResultColumn
from .selecting import Scope

MOST_NAMED = 6
_PLACES = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ANY, _NONE = [(">", 0)], [("=", 0)]
_SAID_BETTER = {
    "average average ": "average ",
    "total total ": "total ",
    "highest highest ": "highest ",
    "lowest lowest ": "lowest ",
    "highest height": "greatest height",
    "highest number of ": "most ",
    "lowest number of ": "fewest ",
    "highest total ": "most ",
    "lowest most recent ": "oldest last ",
}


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


def brief(scope: Scope, query: Query, number: int | None = None) -> str:
    plain = [place for place in query.places if place.relation != "distance"]
    return rows_words(scope, query.model_copy(update={"places": plain}), number, brief=True)


def of_what(scope: Scope, query: Query, label: str) -> str:
    """`average diameter of Teak trees`; but `total feed for pond A`, not "of feed log entries"."""
    rows, nouns = brief(scope, query), scope.subject.layer.nouns
    is_of_rows = label.startswith(("number", "percentage")) and not label.startswith("number of")
    if scope.subject.log and not is_of_rows:
        if rows.startswith(nouns):
            return label + rows.removeprefix(nouns)
        if rows.startswith(f"latest {nouns}"):
            rest = rows.removeprefix(f"latest {nouns}")
            is_a_tree = any(map(scope.subject.layer.meaning, ("diameter", "girth")))
            visit = "census" if is_a_tree else scope.subject.layer.noun
            return f"{label}{rest} at the latest {visit}"
    return f"{label} {'among' if ' of ' in label else 'of'} {rows}"


def place_words(query: Query) -> str:
    """The "second " of "the second highest"."""
    return f"{_PLACES[query.skip - 1]} " if query.skip else ""


def smoothed(words: str) -> str:
    for clumsy, better in _SAID_BETTER.items():
        words = words.replace(clumsy, better)
    return words


def some(names: Sequence[str], total: int) -> str:
    shown = list(names[:MOST_NAMED])
    return listed(shown if total <= len(shown) else [*shown, f"{total - len(shown):,} more"])


def log_row_words(scope: Scope, row: int) -> tuple[str, str]:
    """What a row of a log is about (`pond B`), if anything, and when it was."""
    subject, log = scope.subject, scope.subject.log
    assert log is not None
    owner = subject.values[log.owner.name].cell(row) if log.owner else None
    when = subject.values[log.time.name]
    who = f"{scope.field(log.owner.name).label} {owner}" if log.owner and owner is not None else ""
    return who, "undated" if when.blank[row] else dates.spoken(dates.from_seconds(when.data[row]))


def row_words(scope: Scope, row: int) -> str:
    if scope.subject.log and not scope.subject.layer.key:
        return ", ".join(filter(None, log_row_words(scope, row)))
    return scope.subject.row_name(row)


def of_figures(
    scope: Scope, query: Query, figures: Sequence[ResultColumn], holder: int | None
) -> str:
    """For measures with no groups. `holder` is the row that has the highest or lowest value."""
    first, figure, rows = query.measures[0], cell_words(figures[0], 0), brief(scope, query)
    if len(figures) > 1:
        return f"For {rows}: {listed(smoothed(f'{c.label} {cell_words(c, 0)}') for c in figures)}."
    if first.stat == "count" and first.per:
        return f"The density of {rows} is {figure}."
    if first.stat == "count" and not first.column:
        number = int(figures[0].values.data[0])
        how_many = f"{number:,}" if number else "no"
        return f"There {'is' if number == 1 else 'are'} {how_many} {brief(scope, query, number)}."
    if first.stat == "share" and not first.column:
        return f"{figure} of {rows} are those {part_words(scope, query)}."
    if first.stat == "share":
        whole = of_what(scope, query, f"total {scope.field(first.column or '').label}")
        return f"{figure} of the {whole} is from those {part_words(scope, query)}."
    if first.stat == "days since":
        days = counted(int(figures[0].values.data[0]), "day")
        return f"It is {days} since the last of the {rows}."
    label = figures[0].label.split(" per ")[0] if first.per else figures[0].label
    if (
        first.stat == "sum"
        and first.column
        and scope.field(first.column).column.meaning == "head_count"
    ):
        is_a_tally = scope.subject.log and not query.latest  # of those sold, or released
        label = "stocking density" if first.per else label if is_a_tally else "head count"
    elif first.per and first.column and scope.field(first.column).column.meaning == "biomass":
        label = "stocking density"
    last = label.split()[-1]
    verb = "come to" if first.stat == "sum" and last.islower() and singular(last) != last else "is"
    held = f" ({row_words(scope, holder)})" if holder is not None else ""
    return f"The {smoothed(of_what(scope, query, label))} {verb} {figure}{held}."


def _by_words(scope: Scope, query: Query) -> str:
    return listed(group_words(scope, group) for group in query.group_by)


def _group_noun(scope: Scope, query: Query) -> str:
    """What one group is called, in a form that can be counted."""
    if len(query.group_by) > 1:
        meanings = [scope.field(group.column).column.meaning for group in query.group_by]
        return "species" if meanings == ["genus", "species"] else "group"
    return "class" if isinstance(query.group_by[0].step, int | float) else _by_words(scope, query)


def of_groups(
    scope: Scope, query: Query, names: Sequence[ResultColumn], figure: ResultColumn
) -> str:
    total, noun, what = (
        len(figure.values),
        _group_noun(scope, query),
        of_what(scope, query, figure.label),
    )
    called = [
        " ".join(cell_words(column, row) for column in names[: len(query.group_by)])
        + "".join(f" ({cell_words(c, row)})" for c in names[len(query.group_by) :])
        for row in range(min(total, MOST_NAMED))
    ]
    with_figures = some(
        [f"{name} ({cell_words(figure, row)})" for row, name in enumerate(called)], total
    )
    extreme = smoothed(f"the {place_words(query)}{query.order} {what}")
    if query.limit_each and total:
        return (
            f"{sentence(extreme)} in each {group_words(scope, query.group_by[0])}: {with_figures}."
        )
    if query.order and query.limit and total:
        best = cell_words(figure, 0)
        if total == 1:
            winner = (
                called[0] if query.group_by[0].step == "day" else f"{sentence(noun)} {called[0]}"
            )
            return f"{winner} has {extreme}: {best}."
        if figure.values.data[0] == figure.values.data[-1]:
            return f"{sentence(plural(noun))} {some(called, total)} tie for {extreme}: {best}."
        return f"The {counted(total, noun)} with {extreme}: {with_figures}."
    if query.having:
        named = some(called, total) if _asks_only_whether(query, figure) else with_figures
        passing = f"{_have(total, noun)} {_having_words(scope, query, figure)}"
        return f"{passing}: {named}." if total else f"{passing}."
    if not total:
        return f"There are no {brief(scope, query)}."
    filled = figure.values.data[~figure.values.blank]
    lead = f"{sentence(smoothed(what))} by {_by_words(scope, query)}"
    if total <= MOST_NAMED:
        return f"{lead}: {with_figures}."
    if not len(filled) or not figure.is_figure:
        return f"{lead}: {counted(total, noun)}."
    span = f"from {rounded(filled.min())} to {amount(filled.max(), figure.unit)}"
    return f"{lead}: {span} across {counted(total, noun)}."


def _have(number: int, noun: str) -> str:
    return (
        f"{counted(number, noun)} {'has' if number == 1 else 'have'}"
        if number
        else f"No {noun} has"
    )


def _asks_only_whether(query: Query, figure: ResultColumn) -> bool:
    return figure.name == "count" and [(one.op, one.value) for one in query.having] in (_ANY, _NONE)


def _having_words(scope: Scope, query: Query, figure: ResultColumn) -> str:
    rows = brief(scope, query)
    if not query.having or _asks_only_whether(query, figure):
        return f"no {rows}" if query.having and query.having[0].op == "=" else rows
    if any(one.measure for one in query.having):
        return f"{rows} that pass the test"
    measure, tests = query.measures[0], [(one.op, one.value) for one in query.having]
    wanted = [c.values for c in query.conditions() if c.column == measure.column and c.op == "="]
    if measure.stat == "distinct" and len(wanted) == 1 and tests == [("=", len(wanted[0]))]:
        return f"each kind of {rows}"
    words = {op: said.removeprefix("is ") for op, said in OP_WORDS.items()} | {"=": "exactly"}
    limits = listed(
        f"{words[one.op]} {with_unit(exact(one.value), figure.unit)}" for one in query.having
    )
    return (
        f"{limits} {rows}"
        if figure.name == "count"
        else f"{smoothed(of_what(scope, query, figure.label))} {limits}"
    )


def of_overall(scope: Scope, query: Query, figure: ResultColumn, overall: ResultColumn) -> str:
    noun = _group_noun(scope, query)
    if query.overall == "count":
        return f"{_have(int(overall.values.data[0]), noun)} {_having_words(scope, query, figure)}."
    stat, value = STAT_WORDS[query.overall or "mean"], cell_words(overall, 0)
    if query.order and query.limit:
        is_of_rows = query.group_by[0].column == scope.subject.layer.key
        label = figure.label.removeprefix("highest ") if is_of_rows else figure.label
        some_of = brief(scope, query) if is_of_rows else plural(noun)
        best = smoothed(f"{query.order} {label if is_of_rows else of_what(scope, query, label)}")
        return f"For the {query.limit:,} {some_of} with the {best}, the {stat} is {value}."
    what = of_what(scope, query, figure.label.removeprefix("total "))
    return f"The {stat} {what} is {value} per {noun}."
