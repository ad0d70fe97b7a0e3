"""Which ponds, pens or plots are within their limits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...lexicon.tags import Name
from ...measures import limits
from ...measures.limits.gauges import Gauge, gauges_for, usual_gauges
from ...project.snapshot import Table
from ...query.fields import Field
from ...query.query import OPPOSITE, Period, Rows
from ..grammar.periods import period_of
from ..phrases import Request, Test
from .binding import Binder
from .bounds import Filter
from .filtering import bind_filter
from .limit_gauges import gauges_named, is_limit, limit_kind, operator_of, with_alternatives

_ONLY = {"between": "passing", "not between": "failing", "<": "low", ">": "high"}

_ABOUT_READINGS = ("when", "times", "first", "earliest", "lacking", "sorted", "common")

_NOT_OF_WATER = ("deaths", "stocking density", "average_weight", "survival")


def _asks_of_things(binder: Binder, request: Request, things: limits.Watched) -> bool:
    """Whether the answer is some ponds, as against some readings or days."""
    if request.has(*_ABOUT_READINGS) or request.rank or request.stats or request.limit:
        return False
    names_them = False
    for noun in request.nouns:
        if not isinstance(noun.tag, Name):
            return False
        role, held = binder.role(noun.tag)
        if role == "subject" and (binder.subject.log or things.is_log):
            is_whether = request.opening in ("be", "was") and not request.has("any")
            if request.has("count", "share") or not (is_whether or request.has("latest", "last")):
                return False
        elif held and held.linked().column != things.names:
            return False
        else:
            names_them |= role != "creatures" and not noun.cues & {"in"}
    return not request.has("count", "share") or (names_them and not request.has("each", "by"))


def _period(
    binder: Binder, request: Request, tables: Sequence[Table], is_named: bool
) -> Period | None:
    """None for "now"."""
    dated = next((table for table in tables if table.time), None)
    is_now = request.has("latest", "last", "now")
    is_past = request.has("ever", "never", "was", "had") and not is_now
    if not (request.spans or is_past):
        return None
    if dated is None and not request.spans and is_named:
        return None  # "Were any overstocked": a register has only the present to go by.
    if dated is None or dated.time is None:
        raise binder.lacks("date of recording")
    period = period_of(request.spans, dated.values[dated.time.name], binder.today) or Period()
    is_today = period == Period(start=binder.today, end=binder.today)
    return None if is_today and not (is_past or is_named) else period


def _verdict_asked(request: Request, tests: Sequence[Test], is_whether: bool) -> str | None:
    """One that all the tests share. "" if there is none to ask, and None if they differ."""
    ops = {operator_of(one) for one in with_alternatives(tests)}
    if request.has("not", "never"):
        ops = {OPPOSITE[op] for op in ops}
    if not ops or is_whether:
        return ""
    op, is_either = next(iter(ops)), any(test.alternatives for test in tests)
    is_alike = len(ops) == 1 and (not is_either if op == "between" else len(tests) == 1)
    if op == "between" and request.has("ever") and not request.has("never"):
        is_alike = all("stay" in test.text.lower() for test in tests)
    elif request.has("never") and op != "between":
        is_alike = False
    return _ONLY.get(op) if is_alike else None


def _picks_things(binder: Binder, found: Filter, things: limits.Watched) -> bool:
    """Whether the other tests say which ponds are meant, and not which readings."""
    tests = [one for test in found.tests for one in (test, *test.alternatives)]
    return binder.subject is things.table and all(
        one.field
        and one.field.path is not None
        and not one.is_on_groups
        and (not things.is_log or _is_fixed(binder.subject, one.field, things))
        for one in tests
    )


def _is_fixed(log: Table, held: Field, things: limits.Watched) -> bool:
    """A pond's species is the same in every row of its log; its pH is not."""
    owners = log.values[things.names.name].classes[0]
    values = held.at(np.arange(len(log))).classes[0]
    return len(np.unique(np.column_stack([owners, values]), axis=0)) == len(np.unique(owners))


def _asked_as(binder: Binder, gauge: Gauge, asked: Sequence[Gauge]) -> str:
    """By its column, where "morning oxygen" picks one of two that hold the measure."""
    alike = gauges_for(binder.snapshot, gauge.field.table, gauge.measure, None)
    is_apart = {one.field.address for one in alike} - {one.field.address for one in asked}
    return gauge.field.column.name if is_apart and len(alike) > 1 else gauge.measure


def of_things(binder: Binder, request: Request, things: limits.Watched) -> dict[str, Any] | None:
    """The arguments of `review_limits`, if it can answer."""
    asked = [test for test in request.tests if is_limit(test)]
    others = [test for test in request.tests if not is_limit(test)]
    is_mixed = any(
        is_limit(one) != is_limit(test) for test in request.tests for one in test.alternatives
    )
    kinds = {limit_kind(one) for one in with_alternatives(asked)}
    if is_mixed or len(kinds) > 1 or not _asks_of_things(binder, request, things):
        return None
    found = bind_filter(binder, Request(tests=others, places=request.places), [], [])
    named = [
        one
        for one in found.tests
        if one.is_thing and one.field and one.field.linked().column == things.names
    ]
    is_plain = len(named) == len(found.tests) <= 1 and not any(one.alternatives for one in named)
    is_plain &= not (found.places or request.has("selection"))
    if not (is_plain or _picks_things(binder, found, things)):
        return None
    picks = request.has("which", "any", "show", "what", "count", "share")
    is_whether = bool(is_plain and named and not request.has("count", "share"))
    is_whether &= not (request.has("which") and sum(len(one.values) for one in named) > 1)
    only = _verdict_asked(request, asked, is_whether)
    tables = list(things.sources(binder.snapshot))
    is_named = any(test.name for test in asked)
    gauged = [
        g for t in with_alternatives(asked) if t.name for g in gauges_named(binder, tables, t)
    ]
    is_all_named = is_named and all(one.name for one in with_alternatives(asked))
    timed = [gauge.field.table for gauge in gauged] if is_all_named else tables
    period = _period(binder, request, timed, is_named)
    if only is None or (period and request.has("latest", "last", "now")):
        return None
    if (not asked and request.has("unsafe")) or (request.has("remedy") and not asked and not named):
        only = "failing"
    if request.has("each") or (
        only == "passing" and not picks and request.opening in ("be", "was")
    ):
        only = ""
    measures = [_asked_as(binder, gauge, gauged) for gauge in gauged] * is_all_named
    if request.has("quality") and not is_named:
        every = [g.measure for table in tables for g in usual_gauges(binder.snapshot, table)]
        of_water = [one for one in every if one not in _NOT_OF_WATER]
        measures = of_water * (of_water != every)
    places = [place for place, _ in found.places]
    among = Rows(
        layer=things.table.name,
        where=[] if is_plain else found.conditions(binder),
        places=places,
        selected=request.has("selection"),
    )
    arguments = {
        "layer": things.table.name,
        "names": [str(value) for test in named * is_plain for value in test.values],
        "measures": list(dict.fromkeys(measures)),
        "only": only,
        "ideal": kinds == {"ideal"},
        "among": not is_plain and among.model_dump(mode="json", exclude_defaults=True),
        "tally": next((role for role in ("share", "count") if request.has(role)), None),
    }
    when = {"period": period.model_dump(mode="json", exclude_defaults=True)} if period else {}
    return {name: value for name, value in arguments.items() if value} | when
