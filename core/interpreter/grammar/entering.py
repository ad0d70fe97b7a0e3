"""A new row of a log, told as news: “Wade gave G133 9 ml of Cydectin today for worms.”

Every figure and value must find a column of its own, and no strange word may stand beside a figure.
"""

from collections.abc import Iterator, Sequence
from datetime import date

from ...lexicon.tags import CREATURES, Clock, Days, Name, Named, Number, Option, Sense, Tag, Unknown
from ...lexicon.vocabulary import is_a_participle
from ...project.catalogue import Column
from ...project.snapshot import Table
from ...words import units
from ..phrases import Request, Span, Test, is_word, item_at, skip
from .editing import Edit
from .sentence import Sentence

_EXACT = 1.1
_LOOSEST_NAME = 2.5
_CORRECTING = ("set", "mistaken", "not")


def entries_told(
    line: Sentence, today: date, home: Table, whose: int, row: Test
) -> Iterator[tuple[Table, Edit]]:
    """For the one log of that row which has room for all of it."""
    items = line.items
    days = [one for one in items if isinstance(one, Days)]
    is_recent = (
        len(days) == 1
        and days[0].has_year
        and days[0].first == days[0].last
        and 0 <= (today - days[0].first).days <= 1
    )
    if not (is_recent and row.options) or any(is_word([one], 0, *_CORRECTING) for one in items):
        return
    if not all(map(_is_understood, items)):
        return
    found = []
    for log in line.snapshot.tables.values():
        links = [c for c in log.layer.columns if c.link and c.link.layer == home.name]
        rest = [at for at in range(len(items)) if at != whose]
        tests = _cells(log, items, rest) if log.time and len(links) == 1 else None
        if tests:
            owner = Test((Option(log.name, links[0].name, row.options[0].values),), text=row.text)
            request = Request(
                tests=[owner, *tests],
                spans=[Span(days[0], days[0])],
                layer=Name((Sense(log.name),)),
            )
            found.append((log, Edit("add", request)))
    yield from found * (len(found) == 1)


def _is_understood(item: Tag) -> bool:
    if isinstance(item, Unknown):
        return is_a_participle(item.text.lower())
    is_lacking = isinstance(item, Name) and not (item.senses or item.sorts)
    return not (
        is_lacking or isinstance(item, Test) or (isinstance(item, Clock) and not item.is_loose)
    )


def _cells(log: Table, items: Sequence[Tag], places: Sequence[int]) -> list[Test] | None:
    tests: dict[str, Test] = {}
    has_figure = False
    for at in places:
        item = items[at]
        if isinstance(item, Named):
            own = [one for one in item.options if one.layer == log.name and one.cost < _EXACT]
            if len(own) != 1 or own[0].column in tests:
                return None
            tests[own[0].column] = Test((own[0],), text=item.text)
        elif isinstance(item, Number):
            column = _column_of(log, items, at, item)
            if column is None or column.name in tests:
                return None
            name, has_figure = Name((Sense(log.name, column.name),)), True
            tests[column.name] = Test(name=name, values=(item.value,), unit=item.unit)
    return list(tests.values()) if has_figure else None


def _column_of(log: Table, items: Sequence[Tag], at: int, figure: Number) -> Column | None:
    """By the name beside it; else by its unit; else as the only figure that the log has."""
    figures = [one for one in log.layer.columns if one.is_quantity]
    fitting = [one for one in figures if not figure.unit or units.comparable(one.unit, figure.unit)]
    before = skip(items, at - 1, -1, "be", "was", "of")
    is_taken = isinstance(item_at(items, before - 1), Number)  # The "alive" of "13 alive 1 dead"
    beside = [
        item_at(items, skip(items, at + 1, 1, "of")),
        None if is_taken else item_at(items, before),
    ]
    names = [one for one in beside if isinstance(one, Name)]
    for name in names:
        costs = {
            s.column: s.cost for s in name.senses if s.layer == log.name and s.cost < _LOOSEST_NAME
        }
        named = sorted(
            (one for one in fitting if one.name in costs), key=lambda one: costs[one.name]
        )
        if len(named) == 1 or (named and costs[named[0].name] < costs[named[1].name]):
            return named[0]
    is_misnamed = any(s.column not in (None, CREATURES) for name in names for s in name.senses)
    if figure.unit:
        return fitting[0] if len(fitting) == 1 and not is_misnamed else None
    return figures[0] if len(figures) == 1 and not is_misnamed else None
