"""Answers a Query whose conditions name a limit where a number would stand."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ...errors import FieldhandError
from ...project.catalogue import Column, Limit
from ...project.snapshot import Snapshot
from ...project.values import Values
from ...query import engine
from ...query.derived import Derived
from ...query.fields import derived_of, find_field
from ...query.query import Condition, Op, Query
from ...query.result import Result
from ...query.selecting import Scope, Selection, select
from ...words.text import counted, listed
from .checking import no_limit
from .gauges import Ends, Gauge, State, gauges_for
from .names import all_words
from .sources import with_sources

LIMIT, IDEAL = "the limit", "the ideal"
"""In place of the numbers in a condition: `ph < LIMIT` is "too low"."""

_STATES = {
    "<": [State.LOW], ">": [State.HIGH],
    ">=": [State.WITHIN, State.HIGH], "<=": [State.LOW, State.WITHIN],
    "between": [State.WITHIN], "not between": [State.LOW, State.HIGH],
}  # fmt: skip
_WORDS = {State.LOW: "too low", State.HIGH: "too high", State.WITHIN: "within limits"}


def names_a_limit(condition: Condition) -> bool:
    return condition.op in _STATES and condition.values[0] in (LIMIT, IDEAL)


def _gauge(snapshot: Snapshot, query: Query, condition: Condition) -> Gauge:
    field = find_field(snapshot, snapshot.table(query.layer), condition.column)
    kind = "ideal" if condition.values[0] == IDEAL else None
    held = gauges_for(snapshot, field.table, field.column.name, kind)
    gauge = next((one for one in held if one.field.column == field.column), None)
    if gauge is None:
        raise no_limit(snapshot, field.column.meaning or field.label, kind)
    if field.path != ():
        raise FieldhandError(f"Ask that about the {field.table.layer.nouns}.")
    return gauge


def _in_numbers(gauge: Gauge, ends: Ends, asked: Condition) -> list[list[Condition]] | None:
    """The same as all-of lists of any-of lists. None if it asks about a side that has no limit."""

    def beyond(limit: Limit | None, is_low: bool, is_breach: bool) -> list[Condition]:
        if limit is None:
            return []
        is_strict = limit.low_is_breach if is_low else limit.high_is_breach
        ops: tuple[Op, Op] = ("<", "<=") if is_low == is_breach else (">", ">=")
        edge = gauge.edge(limit, (limit.low if is_low else limit.high) or 0)
        return [asked.model_copy(update={"op": ops[is_strict == is_breach], "values": [edge]})]

    low, high = ends
    is_breach = asked.op in ("<", ">", "not between")
    tests = beyond(low, True, is_breach) * (asked.op not in (">", "<="))
    tests += beyond(high, False, is_breach) * (asked.op not in ("<", ">="))
    if [one.op for one in tests] in (["<", ">"], [">=", "<="]):
        return [[asked.model_copy(update={"values": [one.values[0] for one in tests]})]]
    return None if not tests else [tests] if is_breach else [[one] for one in tests]


def _status_column(gauge: Gauge) -> Derived:
    """For limits that differ from row to row, which no one number can stand for."""
    field = gauge.field
    name = f"{field.column.name}_{gauge.limits[0].kind}_status".casefold().replace(" ", "_")
    words = np.array([_WORDS.get(state) for state in State], dtype=object)
    column = Column(
        name=name,
        kind="text",
        display_name=field.label,
        codes={word: word for word in _WORDS.values()},
    )
    return Derived(column, "", lambda: Values.of("text", words[gauge.states].tolist()))


def _in_scope(scope: Scope, query: Query) -> np.ndarray:
    where = [any_of for any_of in query.where if not any(map(names_a_limit, any_of))]
    return select(scope, query.model_copy(update={"where": where, "latest": False}))


def run(snapshot: Snapshot, query: Query, today: date, selection: Selection) -> Result:
    table = snapshot.table(query.layer)
    rows = _in_scope(Scope(snapshot, table, today, selection), query)
    asked = [
        (one, _gauge(snapshot, query, one)) for one in query.conditions() if names_a_limit(one)
    ]
    where: list[list[Condition]] = []
    extra: dict[str, Derived] = {}
    for any_of in query.where:
        parts = [
            _resolved(_gauge(snapshot, query, one), one, rows, extra, len(any_of) == 1)
            if names_a_limit(one)
            else [[one]]
            for one in any_of
        ]
        where += parts[0] if len(parts) == 1 else [[one for part in parts for one in part[0]]]
    plain = query.model_copy(update={"where": where})
    own = snapshot
    if extra:
        derived = derived_of(snapshot, table) | extra
        own = replace(snapshot, memo=snapshot.memo | {("derived", table.name): derived})
    result = engine.run(own, plain, today, selection)
    used = [one for _, gauge in asked for one in gauge.limits_among(rows)]
    result = replace(
        result,
        headline=f"{result.headline} Checked: {all_words(used)}.",
        cautions=(*result.cautions, *_unjudged([gauge for _, gauge in asked], rows)),
        query=None if extra else result.query,
    )
    found = select(Scope(own, table, today, selection), plain)
    return with_sources(snapshot, result, used, _broken(asked, found))


def _resolved(
    gauge: Gauge, asked: Condition, rows: np.ndarray, extra: dict[str, Derived], is_alone: bool
) -> list[list[Condition]]:
    cases = gauge.ways_among(rows) or gauge.cases[1]
    every = {ends for ways in cases for ends in ways}
    if not every:
        raise FieldhandError(
            f"No limit holds for those readings. The limits are {all_words(gauge.limits)}."
        )
    numbers = [_in_numbers(gauge, ends, asked) for ends in every]
    if not any(numbers):
        side = "lower" if asked.op in ("<", ">=") else "upper"
        raise FieldhandError(f"No {side} limit is set, only {all_words(gauge.limits)}.")
    first = numbers[0]
    if (
        first
        and all(cases)
        and all(one == first for one in numbers)
        and (is_alone or len(first) == 1)
    ):
        return first
    if np.any(gauge.states[rows] == State.DOUBTFUL):
        raise FieldhandError(
            "The limit depends on a species or a time of day that these records do not give: "
            f"{all_words(gauge.limits)}. Give the figure in the question."
        )
    status = _status_column(gauge)
    extra[status.column.name] = status
    unbounded = {State.LOW: all(o.low is None for o in gauge.limits)}
    unbounded[State.HIGH] = all(one.high is None for one in gauge.limits)
    words = [_WORDS[state] for state in _STATES[asked.op] if not unbounded.get(state)]
    return [[Condition(column=status.column.name, values=[*words], share=asked.share)]]


def _unjudged(gauges: Sequence[Gauge], rows: np.ndarray) -> list[str]:
    notes = [
        f"{counted(count, gauge.field.table.layer.noun)} of {gauge.field.label}"
        for gauge in dict.fromkeys(gauges)
        if (count := int(np.sum(gauge.states[rows] == State.UNCOVERED)))
    ]
    why = "as no limit holds for their stock or time of day"
    return [f"Not judged, {why}: {listed(notes)}."] * bool(notes)


def _broken(asked: Sequence[tuple[Condition, Gauge]], rows: np.ndarray) -> list[tuple[Limit, str]]:
    broken = []
    for condition, gauge in asked:
        for state, side in ((State.LOW, "low"), (State.HIGH, "high")):
            found = np.flatnonzero(rows & (gauge.states == state))
            if len(found) and state in _STATES[condition.op] and "=" not in condition.op:
                broken.append((gauge.limit_at(found[-1]), side))
    return broken
