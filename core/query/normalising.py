"""One form for all the ways to write the same `Query`, so that two can be compared."""

from collections.abc import Iterable
from typing import Any

from ..project.snapshot import Snapshot
from ..words import units
from ..words.text import identity
from .conditions import yardstick
from .places import target_field
from .query import DISTANCE, Condition, Group, Measure, Place, Query, Value
from .reading import reading_scope, value_words, with_dates_as_period
from .selecting import Scope, time_field


def normal_form(snapshot: Snapshot, query: Query) -> dict[str, Any]:
    """Equal for queries that differ only in what cannot change their result."""
    query = with_dates_as_period(snapshot, query)
    scope = reading_scope(snapshot, query)
    measures = query.measures or [Measure(stat="count")] * bool(query.group_by)
    form = query.model_dump() | {
        "layer": scope.subject.name,
        "where": {_any_of(scope, any_of) for any_of in query.where},
        "places": {_place(snapshot, place) for place in query.places},
        "group_by": [_group(scope, group) for group in query.group_by],
        "measures": [
            (m.name or m.stat, _column(scope, m.column), _symbol(m.per)) for m in measures
        ],
        "having": set(query.having),
        "show": [_column(scope, name) for name in query.show],
        "order_by": _column(scope, query.order_by),
        "order": query.order or (query.order_by and "lowest"),
        "limit_each": _column(scope, query.limit_each),
        "unit": _symbol(query.unit),
    }
    if query.period:
        form["period"]["column"] = time_field(scope, query.period).address
    if not query.limit and query.order_by == DISTANCE and form["order"] == "lowest":
        form |= {"order_by": None, "order": None}  # A list of distances is nearest first anyway.
    return form


def _symbol(unit: str | None) -> str | None:
    return unit and (units.symbol_for(unit) or unit)


def _column(scope: Scope, name: str | None) -> tuple[str, str] | None:
    return scope.any_field(name).linked().address if name else None


def _values(words: Iterable[Value]) -> frozenset[str]:
    return frozenset(map(identity, words))


def _any_of(scope: Scope, any_of: list[Condition]) -> frozenset[object]:
    """ "A or B" may be one condition with two values, or two conditions."""
    found: set[object] = set()
    for condition in any_of:
        field = scope.any_field(condition.column)
        unit = _symbol(condition.unit) or field.column.unit
        test = field.linked().address, condition.op, unit, condition.share
        values = _values(value_words(field, value) for value in condition.values)
        if other := yardstick(field, condition):
            values = frozenset([other.address])
        found |= {(*test, one) for one in values} if condition.op == "=" else {(*test, values)}
    return frozenset(found)


def _place(snapshot: Snapshot, place: Place) -> object:
    field = target_field(snapshot, place)
    target = field.address if place.values else field.table.name
    return place.relation, target, _values(place.values), place.metres, place.share


def _group(scope: Scope, group: Group) -> object:
    unit = _symbol(group.unit) or scope.field(group.column).column.unit
    return _column(scope, group.column), group.step, unit
