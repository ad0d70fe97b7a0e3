"""Questions about limits: which ponds are within them, and which readings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...lexicon.tags import Name, Sense
from ...lexicon.vocabulary import is_listed
from ...measures import limits
from ...measures.limits.gauges import Gauge, Kind, gauges, gauges_for, usual_gauges
from ...measures.limits.names import all_words
from ...measures.limits.queries import IDEAL, LIMIT, names_a_limit
from ...project.snapshot import Table
from ...query.fields import Field
from ...query.query import OPPOSITE, Condition, Period, Query, Rows
from ...words import dates
from ...words.text import name_words
from ..grammar.judging import AMENDS, FLAGS, UNRESOLVED, Range
from ..grammar.periods import period_of
from ..phrases import Request, Telling, Test, UnreadableError
from .binding import Binder
from .filtering import Filter, bind_filter
from .mentioning import unclear

Compose = Callable[[Binder, Request], Query]

_ONLY = {"between": "passing", "not between": "failing", "<": "low", ">": "high"}
_ABOUT_READINGS = ("when", "times", "first", "earliest", "lacking", "sorted", "common")
_FOREIGN = ("distance", "density", "classes", "remaining")
_NOT_OF_WATER = ("deaths", "stocking density", "average_weight", "survival")
_OF_ANY_READING = {"water", "pond", "tank", "daily", "sample"}
_BASIC = {"layer", "names", "measures", "only"}
_NOT_ALL = "One good reading does not make a day or a pond safe. Ask what was outside the limits."
_WHOSE = "I cannot tell whose readings these are. Ask which readings were outside the limits."
_ONE_GAP = "To say how far outside a limit it is, I need one place and one measure."
_ADVICE = "I answer from the records. What to do, or why, is a question for your procedures."


def _is_limit(test: Test) -> bool:
    return bool(test.values) and isinstance(test.values[0], Range)


def _each(tests: Sequence[Test]) -> Iterator[Test]:
    return (one for test in tests for one in (test, *test.alternatives))


def _op(test: Test) -> Any:
    op: Any = test.op
    return OPPOSITE[op] if test.negated else op


def _kind(test: Test) -> Kind | None:
    return "ideal" if test.values[0] is Range.IDEAL else None


def settled(request: Request) -> Request:
    """After "and under 7?" has put a number in a limit's place, the question is an ordinary one."""
    if not any(test.stat == UNRESOLVED and not _is_limit(test) for test in request.tests):
        return request
    tests = [
        replace(test, stat=None) if test.stat == UNRESOLVED and not _is_limit(test) else test
        for test in request.tests
    ]
    return replace(request, tests=tests, said=request.without(*FLAGS.values()))


def is_about_limits(request: Request) -> bool:
    is_general = not (request.nouns or request.rank or request.has("had", "much"))
    return (
        request.has(*FLAGS.values(), "remedy")
        or any(map(_is_limit, _each(request.tests)))
        or (request.has("quality") and is_general)
    )


def compose_limits(
    binder: Binder, request: Request, compose: Compose
) -> tuple[str, dict[str, Any]]:
    request = _remeasured(binder, _amended(request))
    if (
        request.frame
        or request.has(*_FOREIGN)
        or request.per
        or (request.unit not in (None, "%", "days") and not request.has("gap"))
    ):
        raise unclear("how the parts fit together")
    if request.formulas and not all(test.name for test in request.tests if _is_limit(test)):
        raise UnreadableError("No limit can be set on that figure.", Telling.UNDERSTOOD)
    if request.has("it") and any(
        _is_limit(t) and t.op in "<>" and not t.name for t in request.tests
    ):
        raise UnreadableError("Say which measure is meant.", Telling.UNDERSTOOD)
    is_of_an_hour = request.spans and not any(span.has_days for span in request.spans)
    if is_of_an_hour and request.has("which") and not request.has("was", "had", "ever", "never"):
        request = replace(request, said=request.said | {"latest": 0})  # "low in the morning"
    things = next((one for one in limits.watched(binder.snapshot) if _is_about(binder, one)), None)
    names_some = request.nouns or any(not _is_limit(test) for test in request.tests)
    if request.has("remedy") and not (things and names_some):
        raise UnreadableError(_ADVICE, Telling.FINAL if things else Telling.SPECIFIC)
    if things:
        tables = list(things.sources(binder.snapshot))
        request = replace(request, tests=[_sided(binder, tables, test) for test in request.tests])
    if request.has("gap"):
        arguments = things and _of_things(binder, request, things)
        if not arguments or [len(arguments.get(one, ())) for one in ("names", "measures")] != [
            1,
            1,
        ]:
            raise UnreadableError(_ONE_GAP, Telling.SPECIFIC)
        return "review_limits", arguments | {"tally": "gap", "unit": request.unit}
    if things and (arguments := _of_things(binder, request, things)):
        return "check_limits" if arguments.keys() <= _BASIC else "review_limits", arguments
    is_ownerless = not things or (things.is_log and not binder.subject.log)
    if is_ownerless and binder.subject.time and not _asks_of_rows(request):
        is_gauged = usual_gauges(binder.snapshot, binder.subject)
        raise UnreadableError(_WHOSE, Telling.UNDERSTOOD) if is_gauged else _no_limits(binder)
    if not any(map(_is_limit, _each(request.tests))):
        raise UnreadableError(_ADVICE) if request.has("remedy") else _no_limits(binder, things)
    if things and not binder.subject.log and len(things.sources(binder.snapshot)) > 1:
        raise unclear()  # The log is to say, and not the register's undated copy of it.
    return "query_limits", _of_readings(binder, request, compose).arguments()


def _no_limits(binder: Binder, things: limits.Watched | None = None) -> UnreadableError:
    if things:
        return unclear("what to set against the limits")
    nouns = binder.subject.layer.nouns
    why = f"There are no limits for anything recorded about the {nouns}."
    return UnreadableError(why, Telling.SPECIFIC)


def _is_about(binder: Binder, things: limits.Watched) -> bool:
    reached = binder.reach(things.table.name, things.names.name)
    return (
        reached is not None
        and not reached[1].path
        and binder.subject in things.sources(binder.snapshot)
    )


def _amended(request: Request) -> Request:
    """A follow-up's test of a limit takes the place of the earlier one on the same measure."""
    asked = [test for test in request.tests if _is_limit(test)]
    if asked and asked[-1].scale == AMENDS:
        if len(asked) != 2 or asked[0].alternatives:
            raise unclear("how that follows")
        new = replace(asked[0], name=asked[1].name or asked[0].name, values=asked[1].values)
    elif len(asked) == 2 and len({(one.name, one.values) for one in asked}) == 1:
        if {one.op for one in asked} != {"<", ">"} or asked[1].start >= 0:
            return request
        new = replace(asked[1], start=asked[0].start)
    else:
        return request
    tests = [new if test is asked[0] else test for test in request.tests if test is not asked[1]]
    return replace(request, tests=tests)


def _remeasured(binder: Binder, request: Request) -> Request:
    """ "And oxygen?" takes the place of the measure that was set against its limit."""
    tests = [test for test in request.tests if _is_limit(test)]
    if len(tests) != 1 or request.stats or not request.has("and", "also_this"):
        return request
    lone = [
        noun
        for noun in request.nouns[-1:]
        if isinstance(noun.tag, Name) and not noun.tag.sorts and not noun.cues
        if request.said.get("also_this") == 0 or request.said.get("and") == 0
        if all(held.column.is_quantity for _, held in binder.candidates(noun.tag, below=True))
        if not any(sense.column is None for sense in noun.tag.senses)
    ]
    if not lone:
        return request
    new = replace(tests[0], name=lone[0].tag, alternatives=())
    swapped = [new if test is tests[0] else test for test in request.tests]
    return replace(request, nouns=request.nouns[:-1], tests=swapped)


def _gauges_named(binder: Binder, tables: Sequence[Table], test: Test) -> list[Gauge]:
    snapshot, kind, name = binder.snapshot, _kind(test), test.name
    if name is None:
        return [
            gauge
            for table in tables
            for gauge in (gauges(snapshot, table, kind) if kind else usual_gauges(snapshot, table))
        ]
    senses = [one for one in name.senses if one.column and snapshot.tables[one.layer] in tables]
    least = min((one.cost for one in senses), default=0)
    wanted = [one.column or "" for one in senses if one.cost <= least + 0.5]
    # The kit reads total ammonia, but the limit may be on the part of it that is toxic.
    for columns in (
        wanted,
        ["ammonia", "unionised_ammonia"] * is_listed(name, "ambiguous_ammonia"),
    ):
        found = [
            gauge
            for table in tables
            for column in dict.fromkeys(columns)
            for gauge in gauges_for(snapshot, table, column, kind)
        ]
        if found:
            binder.cost += least
            return list(dict.fromkeys(found))
    if not senses:
        raise binder.lacks(f"“{name.text}”", name.meaning)
    why = limits.no_limit(snapshot, name.meaning or wanted[0], kind)
    raise UnreadableError(str(why), Telling.UNDERSTOOD)


def _sided(binder: Binder, tables: Sequence[Table], test: Test) -> Test:
    """Where the only limit is an upper one, "under the limit" is within it."""
    if not (_is_limit(test) and test.name and test.op in ("<", ">")):
        return test
    held = [one for gauge in _gauges_named(binder, tables, test) for one in gauge.limits]
    if any((one.low if test.op == "<" else one.high) is not None for one in held):
        return test
    if test.op == "<" and not test.alternatives and "low" not in name_words(test.text):
        return replace(test, op="between")
    side = "lower" if test.op == "<" else "upper"
    raise UnreadableError(f"No {side} limit is set, only {all_words(held)}.", Telling.UNDERSTOOD)


def _asks_of_rows(request: Request) -> bool:
    names = [noun.tag for noun in request.nouns]
    return bool(request.stats or request.has("times", "when")) or any(
        not isinstance(name, Name) or name.sorts for name in names
    )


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
    ops = {_op(one) for one in _each(tests)}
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


def _of_things(binder: Binder, request: Request, things: limits.Watched) -> dict[str, Any] | None:
    """The arguments of `review_limits`, if it can answer."""
    asked = [test for test in request.tests if _is_limit(test)]
    others = [test for test in request.tests if not _is_limit(test)]
    is_mixed = any(
        _is_limit(one) != _is_limit(test) for test in request.tests for one in test.alternatives
    )
    kinds = {_kind(one) for one in _each(asked)}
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
    gauged = [g for t in _each(asked) if t.name for g in _gauges_named(binder, tables, t)]
    is_all_named = is_named and all(one.name for one in _each(asked))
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
    if not _is_limit(test):
        return [replace(test, alternatives=())]
    op, found = _op(test), _gauges_named(binder, [binder.subject], test)
    if test.name is None and op in ("<", ">"):
        side = "low" if op == "<" else "high"
        found = [g for g in found if any(getattr(one, side) is not None for one in g.limits)]
    if not found:
        raise _no_limits(binder)
    found = found if test.name else _of_the_namesake(binder, found)
    values = (IDEAL if _kind(test) else LIMIT,) * (1 + ("between" in op))
    plain = replace(test, op=op, values=values, negated=False, stat=None, alternatives=())
    return [
        replace(
            plain, name=Name((Sense(binder.subject.name, g.field.column.name),), text=g.measure)
        )
        for g in found
    ]


def _of_readings(binder: Binder, request: Request, compose: Compose) -> Query:
    tests: list[Test] = []
    for test in request.tests:
        first, *rest = (one for way in _each([test]) for one in _spelt_out(binder, way))
        if first.op in ("between", "<=", ">=") and _is_limit(test) and not test.alternatives:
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
