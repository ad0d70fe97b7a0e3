"""Which measure and which limit a question's test is about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...lexicon.vocabulary import is_listed
from ...measures import limits
from ...measures.limits.gauges import Gauge, Kind, gauges, gauges_for, usual_gauges
from ...measures.limits.names import all_words
from ...project.snapshot import Table
from ...query.query import OPPOSITE
from ...words.text import name_words
from ..grammar.judging import Range
from ..phrases import Telling, Test, UnreadableError
from .binding import Binder
from .mentioning import unclear


def is_limit(test: Test) -> bool:
    return bool(test.values) and isinstance(test.values[0], Range)


def with_alternatives(tests: Sequence[Test]) -> Iterator[Test]:
    return (one for test in tests for one in (test, *test.alternatives))


def operator_of(test: Test) -> Any:
    op: Any = test.op
    return OPPOSITE[op] if test.negated else op


def limit_kind(test: Test) -> Kind | None:
    return "ideal" if test.values[0] is Range.IDEAL else None


def no_limits(binder: Binder, things: limits.Watched | None = None) -> UnreadableError:
    if things:
        return unclear("what to set against the limits")
    nouns = binder.subject.layer.nouns
    why = f"There are no limits for anything recorded about the {nouns}."
    return UnreadableError(why, Telling.SPECIFIC)


def gauges_named(binder: Binder, tables: Sequence[Table], test: Test) -> list[Gauge]:
    snapshot, kind, name = binder.snapshot, limit_kind(test), test.name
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


def sided(binder: Binder, tables: Sequence[Table], test: Test) -> Test:
    """Where the only limit is an upper one, "under the limit" is within it."""
    if not (is_limit(test) and test.name and test.op in ("<", ">")):
        return test
    held = [one for gauge in gauges_named(binder, tables, test) for one in gauge.limits]
    if any((one.low if test.op == "<" else one.high) is not None for one in held):
        return test
    if test.op == "<" and not test.alternatives and "low" not in name_words(test.text):
        return replace(test, op="between")
    side = "lower" if test.op == "<" else "upper"
    raise UnreadableError(f"No {side} limit is set, only {all_words(held)}.", Telling.UNDERSTOOD)
