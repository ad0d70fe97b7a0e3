"""Which readings are within their limits, as a query."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...lexicon.tags import Name, Sense
from ...measures import limits
from ...measures.limits.gauges import Gauge
from ...measures.limits.queries import IDEAL, LIMIT, names_a_limit
from ...query.query import Condition, Query
from ...words import dates
from ...words.text import name_words
from ..grammar.judging import FLAGS
from ..phrases import Request, Telling, Test, UnreadableError
from .binding import Binder
from .limit_gauges import (
    gauges_named,
    is_limit,
    limit_kind,
    no_limits,
    operator_of,
    with_alternatives,
)
from .mentioning import unclear

Compose = Callable[[Binder, Request], Query]

_OF_ANY_READING = {"water", "pond", "tank", "daily", "sample"}

_NOT_ALL = "One good reading does not make a day or a pond safe. Ask what was outside the limits."


def _of_the_namesake(binder: Binder, found: list[Gauge]) -> list[Gauge]:
    """ "The limit" on lice counts is the one on lice, and no other column's may stand in."""
    own = set(name_words(binder.subject.name)[:1])
    named = [
        column
        for column in binder.subject.layer.columns
        if column.is_quantity and own & set(name_words(column.name)) - _OF_ANY_READING
    ]
    its_own = [gauge for gauge in found if gauge.field.column in named]
    if named and not its_own:
        raise UnreadableError(str(limits.no_limit(binder.snapshot, named[0].name, None)))
    return its_own or found


def _spelt_out(binder: Binder, test: Test) -> list[Test]:
    """A test for each column that it is about, with the words that `query_limits` takes."""
    if not is_limit(test):
        return [replace(test, alternatives=())]
    op, found = operator_of(test), gauges_named(binder, [binder.subject], test)
    if test.name is None and op in ("<", ">"):
        side = "low" if op == "<" else "high"
        found = [g for g in found if any(getattr(one, side) is not None for one in g.limits)]
    if not found:
        raise no_limits(binder)
    found = found if test.name else _of_the_namesake(binder, found)
    values = (IDEAL if limit_kind(test) else LIMIT,) * (1 + ("between" in op))
    plain = replace(test, op=op, values=values, negated=False, stat=None, alternatives=())
    return [
        replace(
            plain, name=Name((Sense(binder.subject.name, g.field.column.name),), text=g.measure)
        )
        for g in found
    ]


def of_readings(binder: Binder, request: Request, compose: Compose) -> Query:
    tests: list[Test] = []
    for test in request.tests:
        first, *rest = (one for way in with_alternatives([test]) for one in _spelt_out(binder, way))
        if first.op in ("between", "<=", ">=") and is_limit(test) and not test.alternatives:
            tests += [first, *rest]
        elif len(rest) > len(test.alternatives) and first.op == "between":
            raise unclear()
        else:
            tests.append(replace(first, alternatives=tuple(rest)))
    said = request.without(*FLAGS.values(), "remedy", "quality", "describe")
    query = compose(binder, replace(request, tests=tests, said=said))
    asked = [one for one in query.conditions() if names_a_limit(one)]
    if not asked:
        raise unclear()
    picks_groups = (
        query.having or query.overall or any(m.stat == "distinct" for m in query.measures)
    )
    is_good = any(one.op in ("between", "<=", ">=") for one in asked)
    if is_good and picks_groups and not (query.latest or _is_one_a_day(binder, query)):
        raise UnreadableError(_NOT_ALL, Telling.UNDERSTOOD)
    if not any(one.share for one in asked):
        return query
    if query.group_by and not request.has("each", "by") and not request.rank:
        raise UnreadableError("Ask what percentage of the readings that is.", Telling.UNDERSTOOD)
    # A reading with no value is neither within a limit nor outside it.
    filled = [
        Condition(column=name, op="not blank") for name in dict.fromkeys(c.column for c in asked)
    ]
    return query.model_copy(update={"where": [*query.where, filled]})


def _is_one_a_day(binder: Binder, query: Query) -> bool:
    """Whether each of the groups is a day on which one pond had one reading."""
    log = binder.subject.log
    if log is None or [group.step for group in query.group_by] != ["day"]:
        return False
    owner = log.owner.name if log.owner else None
    if owner and not any(c.column == owner and len(c.values) == 1 for c in query.conditions()):
        return False
    days = binder.subject.values[log.time.name].data // dates.DAY
    owners = binder.subject.values[owner].classes[0] if owner else days
    return len(np.unique(np.column_stack([owners, days]), axis=0)) == len(days)
