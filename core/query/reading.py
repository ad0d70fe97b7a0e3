"""A `Query` in plain words. Every answer shows this, so that a misreading can be seen."""

from collections.abc import Sequence
from datetime import date, timedelta

from ..project.catalogue import Column
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..words import dates, units
from ..words.numbers import exact, with_unit
from ..words.text import identity, listed, plural
from . import inputs, summaries
from .conditions import yardstick
from .fields import Field, names_things, reference
from .places import target_field
from .query import AVERAGE, DISTANCE, Condition, Group, Measure, Period, Place, Query, Rows, Value
from .selecting import Scope

OP_WORDS = {
    "=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over",
    ">=": "is at least", "between": "is between", "not between": "is not between",
    "contains": "contains", "not contains": "does not contain",
    "blank": "is blank", "not blank": "is not blank",
}  # fmt: skip
STAT_WORDS = {
    "count": "number", "sum": "total", "mean": "average", "median": "median", "min": "lowest",
    "max": "highest", "std": "standard deviation of", "range": "range of",
    "distinct": "number of different", "share": "percentage", "change": "change in",
    "days since": "days since the last", "formula": "worked-out",
}  # fmt: skip
_TIME_OP_WORDS = {
    "<": "is before",
    "<=": "is on or before",
    ">": "is after",
    ">=": "is on or after",
}
_PLACE_WORDS = {
    "inside": "inside", "outside": "outside", "touching": "touching",
    "not touching": "not touching", "within": "within {} of", "beyond": "more than {} from",
    "distance": "with the distance to",
}  # fmt: skip
_PERIOD_ENDS = {
    "=": {"start": 0, "end": 0}, ">=": {"start": 0}, ">": {"start": 1},
    "<=": {"end": 0}, "<": {"end": -1},
}  # fmt: skip
CLAUSES = {
    "part": "counting those", "groups": "for each", "having": "keeping those where",
    "listing": "one by one", "order": "sorted", "skip": "passing over", "limit": "the first",
    "overall": "then the", "unit": "in", "given": "taking",
}  # fmt: skip
"""The words that open each clause after the rows, in the order in which they come."""
_ADJECTIVES = ("health", "status", "sex", "species", "common_name", "scientific_name")


def with_dates_as_period(snapshot: Snapshot, query: Query) -> Query:
    """ "Date is before 1 June" said as "up to 31 May", so that a period has just one wording."""
    dated = snapshot.table(query.layer).time
    if query.period or dated is None or dated.kind != "date":
        return query
    for any_of in query.where:
        test = any_of[0]
        is_plain = len(any_of) == len(test.values) == 1 and not test.share
        moment = dates.read_iso(str(test.values[0])) if is_plain else None
        if moment and test.column == dated.name and test.op in _PERIOD_ENDS:
            ends = _PERIOD_ENDS[test.op].items()
            period = Period.model_validate(
                {end: moment.date() + timedelta(days) for end, days in ends}
            )
            where = [other for other in query.where if other is not any_of]
            return query.model_copy(update={"where": where, "period": period})
    return query


def read(snapshot: Snapshot, query: Query) -> str:
    query = with_dates_as_period(snapshot, query)
    scope = reading_scope(snapshot, query)
    measures = query.measures or [Measure(stat="count")] * bool(query.group_by)
    asked = [measure_words(scope, measure) for measure in measures]
    shown = [label(scope, scope.field(name)) for name in query.show]
    rows = rows_words(scope, query)
    by = query.order_by and f"by {label(scope, scope.field(query.order_by))} "
    each = query.limit_each and f" in each {label(scope, scope.field(query.limit_each))}"
    clauses = {
        "part": part_words(scope, query),
        "groups": listed(group_words(scope, group) for group in query.group_by),
        "having": " and ".join(
            f"{asked[one.measure] if asked[1:] else 'that'} {OP_WORDS[one.op]} {exact(one.value)}"
            for one in query.having
        ),
        "listing": " " * _might_be_a_total(scope, query),
        "order": (query.order or by) and f"{by or ''}{query.order or 'lowest'} first",
        "skip": query.skip and str(query.skip),
        "limit": query.limit and f"{query.limit}{each or ''}",
        "overall": query.overall and f"{STAT_WORDS[query.overall]} of those",
        "unit": query.unit and units.shown(units.symbol_for(query.unit) or query.unit),
        "given": listed(inputs.given_words(*pair) for pair in query.given.items()),
    }
    head = f"{listed(asked or shown)} of {rows}" if asked or shown else rows
    said = (f"{CLAUSES[name]} {words}".strip() for name, words in clauses.items() if words)
    return ", ".join([head, *said])


def _might_be_a_total(scope: Scope, query: Query) -> bool:
    """ "Feed of entries in June" sounds like one figure, but is a list."""
    is_named = any(
        condition.op == "=" and condition.column == scope.subject.layer.key
        for condition in query.conditions()
    )
    fields = map(scope.field, query.show)
    adds = any(field.column.is_quantity and field.adds_up is not False for field in fields)
    return adds and not (is_named or query.order_by or query.limit)


def reading_scope(snapshot: Snapshot, rows: Rows) -> Scope:
    snapshot = inputs.assuming(snapshot, rows.given)
    scope = Scope(snapshot, snapshot.table(rows.layer), date.min)
    if any(place.relation == "distance" for place in rows.places):
        column = Column(name=DISTANCE, kind="real", unit="m")
        scope.distance = Field(snapshot, scope.subject, column, lambda: Values.of("real", []))
    return scope


def label(scope: Scope, field: Field) -> str:
    """A field's name, with its layer's where the subject has a column of the same name."""
    layer = scope.subject.layer
    if field.path is None:
        return f"{field.table.layer.noun} {field.table.layer.label_of(field.column)}"
    own_labels = (layer.label_of(column).casefold() for column in layer.columns)
    if field.path and not field.is_key and (field.formula or field.label.casefold() in own_labels):
        return f"{field.table.layer.noun} {field.label}"
    return field.label


def measure_words(scope: Scope, measure: Measure) -> str:
    words = STAT_WORDS[measure.stat]
    if measure.name:
        of = f" in {label(scope, scope.field(measure.column))}" if measure.column else ""
        return summaries.named(measure.name).label + of
    if measure.column:
        field = scope.field(measure.column)
        name = label(scope, field)
        if field.column.is_time and measure.stat in ("min", "max"):
            words = "earliest" if measure.stat == "min" else "most recent"
        words = {"count": "number of recorded", "share": "percentage of total"}.get(
            measure.stat, words
        )
        words += f" {plural(name) if measure.stat == 'distinct' else name}"
    if measure.per:
        words += f" per {units.shown(units.symbol_for(measure.per) or measure.per)}"
    return words


def group_words(scope: Scope, group: Group) -> str:
    field = scope.field(group.column)
    if isinstance(group.step, str):
        is_main = field.column == scope.subject.time
        return group.step if is_main else f"{group.step} of {label(scope, field)}"
    if group.step:
        width = with_unit(exact(group.step), group.unit or field.column.unit)
        return f"{width} {label(scope, field)} class"
    return label(scope, field)


def value_words(field: Field, value: Value) -> str:
    if field.column.kind == "boolean":
        return "yes" if identity(value) in ("true", "yes", "1") else "no"
    if field.column.is_time and (moment := dates.read_iso(str(value))):
        return dates.spoken(moment)
    for code, word in field.column.codes.items():
        if identity(code) == identity(value):
            return word
    return value if isinstance(value, str) else exact(value)


def _condition_words(scope: Scope, condition: Condition) -> str:
    field = scope.any_field(condition.column)
    op = (field.column.is_time and _TIME_OP_WORDS.get(condition.op)) or OP_WORDS[condition.op]
    if other := yardstick(field, condition):
        seen = scope.any_field(reference(scope.subject, other.table, other.column.name))
        return f"{label(scope, field)} {op} {label(scope, seen)}"
    values = [value_words(field, value) for value in condition.values]
    if "contains" in condition.op:
        values = [f"“{values[0]}”"]
    said = listed(values, "and" if "between" in condition.op else "or")
    if values and field.column.is_quantity and AVERAGE not in condition.values:
        unit = condition.unit and (units.symbol_for(condition.unit) or condition.unit)
        said = with_unit(said, unit or field.column.unit)
    return f"{label(scope, field)} {op} {said}".strip()


def _where_words(scope: Scope, where: Sequence[Sequence[Condition]]) -> str:
    """Conditions in words. "Either" opens each choice, to keep "and" and "or" apart."""
    return " and ".join(
        "either " * (len(any_of) > 1) + " or ".join(_condition_words(scope, c) for c in any_of)
        for any_of in where
    )


def _named(field: Field, values: Sequence[Value]) -> str:
    names = listed((value_words(field, value) for value in values), "or")
    noun = field.table.layer.noun if field.is_key else field.label
    return f"{noun} {names}"


def target_words(snapshot: Snapshot, place: Place) -> str:
    field = target_field(snapshot, place)
    layer = field.table.layer
    if not place.values:
        return f"the {layer.noun}" if len(field.table) == 1 else f"any {layer.noun}"
    if field.is_key:
        return _named(field, place.values)
    return f"any {layer.noun} with {_named(field, place.values)}"


def _place_words(scope: Scope, place: Place) -> str:
    relation = _PLACE_WORDS[place.relation].format(f"{exact(place.metres or 0)} m")
    return f"{relation} {target_words(scope.snapshot, place)}"


def period_words(scope: Scope, period: Period) -> str:
    start, end = (dates.spoken(day) if day else "" for day in (period.start, period.end))
    if start and end:
        parts = [f"on {start}" if start == end else f"from {start} to {end}"]
    else:
        parts = [f"since {start}" if start else f"up to {end}" if end else ""]
    after, before = (f"{clock:%H:%M}" if clock else "" for clock in (period.after, period.before))
    if after and period.before and period.before.second == 1:
        parts.append(f"between {after} and {before}")
    else:
        parts += [after and f"from {after}", before and f"before {before}"]
    field = scope.any_field(period.column) if period.column else None
    if field and (field.column != field.table.time or field.path != ()):
        parts.insert(0, f"with {label(scope, field)}")
    return " ".join(part for part in parts if part)


def part_words(scope: Scope, query: Rows) -> str:
    """The part that a share counts."""
    where = _where_words(scope, [any_of for any_of in query.where if any_of[0].share])
    places = [_place_words(scope, place) for place in query.places if place.share]
    return " ".join([*places, *([f"where {where}"] if where else [])])


def rows_words(scope: Scope, asked: Rows, number: int | None = None, brief: bool = False) -> str:
    """`trees in plot A where species is Teak`; or briefly, `Teak trees in plot A`."""
    layer = scope.subject.layer
    noun = layer.noun if number == 1 else layer.nouns
    before, after, rest = ["selected"] * asked.selected, [], []
    for any_of in (any_of for any_of in asked.where if not any_of[0].share):
        first = any_of[0]
        field = scope.any_field(first.column)
        plain = len(any_of) == 1 and first.op == "=" and field.path is not None
        names = listed((value_words(field, value) for value in first.values), "or")
        if plain and field.is_key and not field.path and noun in (layer.noun, layer.nouns):
            noun = f"{layer.noun if len(first.values) == 1 else layer.nouns} {names}"
        elif plain and names_things(field.linked()) and (field.linked().path or not field.is_key):
            inside = field.linked().table.layer.shape == "polygon" and not scope.subject.log
            after.append(f"{'in' if inside else 'for'} {_named(field, first.values)}")
        elif plain and brief and field.column.meaning in _ADJECTIVES:
            before.insert(len(before) if field.column.meaning in _ADJECTIVES[3:] else 0, names)
        else:
            rest.append(any_of)
    after += [_place_words(scope, place) for place in asked.places if not place.share]
    if asked.without:
        after.append(f"with no {scope.snapshot.table(asked.without).layer.nouns}")
    if rest:
        after.append(f"where {_where_words(scope, rest)}")
    if asked.period:
        after.append(period_words(scope, asked.period))
    if asked.latest:
        if scope.subject.time:
            before.insert(0, "latest")
        else:
            after.append("at the latest reading")
    return " ".join([*before, noun, *after])
