"""Turns a request's tests, places and periods into the rows that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...lexicon.tags import Name
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...query.conditions import in_period
from ...query.fields import Field, names_things, own_field
from ...query.inputs import columns_for
from ...query.joins import paths_from
from ...query.query import AGE, AVERAGE, OPPOSITE, ROW_NUMBER, Condition, Period, Place, Value
from ...words import dates, units
from ...words.text import name_words
from ..grammar.periods import period_of
from ..phrases import Request, Span, Telling, Test, UnreadableError, Whereabouts, stray
from .amounts import fits_unit, is_flow, mentions
from .binding import Binder
from .identifying import identified
from .numbering import numbered_row

_SPREAD_OVER = {"mass/volume": "biomass", "mass/area": "biomass", "area/area": "basal_area"}


@dataclass(frozen=True)
class Bound:
    """A test, with the column that it is about. With no column, it is on a count of rows."""

    test: Test
    field: Field | None
    op: Any
    values: tuple[Value, ...]
    unit: str | None = None
    alternatives: tuple["Bound", ...] = ()

    @property
    def is_thing(self) -> bool:
        """It picks out particular things (plot A), rather than describing them (dead)."""
        return self.field is not None and self.op == "=" and names_things(self.field.linked())

    @property
    def wants_all(self) -> bool:
        """ "Teak and mahogany", which no one row can be."""
        return self.test.joined_by == "and" and not self.is_thing and self.op == "="

    @property
    def is_figure(self) -> bool:
        return self.field is not None and self.field.column.is_quantity and "blank" not in self.op

    @property
    def is_on_groups(self) -> bool:
        return (
            self.field is None
            or self.test.stat is not None
            or (self.test.counts and not self.is_figure)
        )

    def negated(self) -> "Bound":
        if self.alternatives:
            raise stray(self.test)
        return replace(self, op=OPPOSITE[self.op])


@dataclass
class Filter:
    tests: list[Bound] = field(default_factory=list)
    places: list[tuple[Place, int]] = field(default_factory=list)
    """Each with where it stood in the text."""
    period: Period | None = None

    def fields_below(self) -> list[Field]:
        """The tested columns of layers whose rows belong to the subject's."""
        return [test.field for test in self.tests if test.field and test.field.path is None]

    def pins(self) -> bool:
        """Whether the rows are picked out by their own IDs."""
        own = [
            one.field for one in self.tests if one.op == "=" and one.field and one.field.path == ()
        ]
        numbering = own[0].table.numbering if own and not own[0].table.log else None
        by_number = numbering and all(one in [held.column for held in own] for one in numbering)
        return bool(by_number) or any(
            one.is_thing and one.field and one.field.is_key and one.field.path == ()
            for one in self.tests
        )

    def conditions(self, binder: Binder, part: Sequence[Bound] = ()) -> list[list[Condition]]:
        return [
            [
                Condition(
                    column=binder.ref(one.field),
                    op=one.op,
                    values=list(one.values),
                    unit=one.unit,
                    share=test in part,
                )
                for one in (test, *test.alternatives)
                if one.field
            ]
            for test in self.tests
        ]


def bind_filter(
    binder: Binder, request: Request, spare: list[Field], in_use: Sequence[Field]
) -> Filter:
    """`spare` are quantities with no job yet: "did oxygen in pond A drop below 3" takes one."""
    found = Filter()
    previous: list[Field] = []
    for test in request.tests:
        bound = [_bind(binder, one, spare, previous, in_use) for one in (test, *test.alternatives)]
        if test.alternatives and any(one.is_on_groups for one in bound):
            raise stray(test)
        first = replace(bound[0], alternatives=tuple(bound[1:]))
        held = first.field
        by_place = held and held.path and held.path[-1].link is None and held.is_key
        is_elsewhere = by_place and first.op == "!=" and not first.alternatives
        if held and is_elsewhere and not request.frame:
            # A tree that stands in no plot at all is also "not in plot A".
            outside = Place(relation="outside", layer=held.table.name, values=list(first.values))
            found.places.append((outside, test.start))
        else:
            found.tests.append(first)
    for where in request.places:
        _bind_place(binder, where, found)
    found.tests = _each_once(found.tests)
    _refuse_contradictions(found.tests)
    _bind_spans(binder, [_of_the_young(binder, request, span) for span in request.spans], found)
    if not request.frame:
        _refuse_unclear_average(found)
    return found


def _each_once(tests: Sequence[Bound]) -> list[Bound]:
    """ "Change elm to ash for all the elm stems" names the elms twice."""
    said = [(one.field and one.field.address, one.op, one.values, one.unit) for one in tests]
    return [
        one
        for at, one in enumerate(tests)
        if one.alternatives or one.op != "=" or said[at] not in said[:at]
    ]


def _refuse_unclear_average(found: Filter) -> None:
    """ "Teak above average height" may mean the average of teak, or of all trees."""
    by_average = [one for one in found.tests if one.is_figure and AVERAGE in one.values]
    if by_average and (len(found.tests) > 1 or found.places or found.period):
        raise UnreadableError(
            "I cannot tell which average is meant. Ask for it, and then use the number.",
            Telling.UNDERSTOOD,
        )


def _refuse_contradictions(tests: Sequence[Bound]) -> None:
    seen = set()
    for one in tests:
        if one.field and one.op == "=" and not one.alternatives:
            slot = one.field.address
            if slot in seen:
                raise UnreadableError(f"That gives {one.field.label} two different values.")
            seen.add(slot)
            # No row is in two plots, so "in A but not in B" is about something other than rows.
            denied = [t for t in tests if t.field and t.field.address == slot and t.op == "!="]
            if any(not set(test.values) & set(one.values) for test in denied):
                why = "I cannot yet tell what one has and another lacks. Ask about each."
                raise UnreadableError(why, Telling.SPECIFIC)


def _bind(
    binder: Binder, test: Test, spare: list[Field], previous: list[Field], in_use: Sequence[Field]
) -> Bound:
    op: Any = test.op
    values, unit, held = test.values, None, None
    if test.options:
        held, option = binder.valued(test.options, test.text)
        op, values = "!=" if option.negated else "=", option.values
    elif op == "=" and isinstance(values[0], str):
        held, values = identified(binder, test)
    elif op in ("blank", "none", "contains"):
        held = _named_field(binder, test, any_kind=True)
        is_unpaid = test.name and is_listed(test.name, "paying") and held.column.is_quantity
        if is_unpaid and not mentions(held.column.name, sections()["shades"]["paying"]):
            raise binder.lacks("payment")  # An invoice's amount does not say whether it was paid.
        if op == "none":
            # Where a tally has zeros and no blanks, "none" can only be a zero.
            has_zeros = held.column.unit is None and bool((held.own.data == 0).any())
            only_zeros = has_zeros and not held.own.blank.any()
            is_amount = is_flow(held) or held.column.meaning == "head_count" or only_zeros
            is_amount = is_amount and (bool((held.own.data == 0).any()) or not held.own.blank.any())
            op, values = ("=", (0,)) if held.column.is_quantity and is_amount else ("blank", ())
            if held.column.kind == "text" and (nothing := words_for_none(held)):
                op, values = "=", nothing
    elif test.counts and test.name:
        held = _counted_field(binder, test.name, spare)
    elif test.stat != "" and not test.counts:
        if test.name or test.scale:
            held = _named_field(binder, test)
        else:
            held = _implied_field(binder, test, spare, previous, in_use)
        unit = _checked_unit(test, held)
        if test.name and test.name.meaning == "deaths":  # "lost over 5 dead fish" says it twice.
            spare[:] = [one for one in spare if one.column != held.column]
        previous.append(held)
    return Bound(test, held, OPPOSITE[op] if test.negated else op, values, unit)


def _counted_field(binder: Binder, name: Name, spare: list[Field]) -> Field | None:
    """What "more than 10 fish" counts; None for the subject's own rows."""
    role, held = binder.role(name)
    if role != "creatures":
        return held
    lost = [one for one in spare if one.column.meaning == "deaths"]
    spare[:] = [one for one in spare if one not in lost]
    held = lost[0] if lost else binder.pick_field(binder.by_meaning("head_count"))
    if held is None:
        raise binder.lacks("head count")
    return held


def _checked_unit(test: Test, held: Field) -> str | None:
    if held.column.name == AGE and held.formula and test.op == "=":
        raise UnreadableError(
            "Give the age as a range, such as “between 2 and 3 years”.", Telling.UNDERSTOOD
        )
    unit = None if test.unit == "°" else test.unit
    if unit and units.kind_of(unit).endswith(("/area", "/volume")) and not fits_unit(held, unit):
        unit = unit.split("/")[0]
    if held.column.unit and not fits_unit(held, unit):
        raise UnreadableError(
            f"{held.label} is not measured in {units.shown(unit)}.", Telling.SPECIFIC
        )
    return unit


def _named_field(binder: Binder, test: Test, any_kind: bool = False) -> Field:
    if test.name is None:
        kind = test.scale, units.kind_of(test.unit or "")
        is_told_by_unit = kind in (("size", "area"), ("size", "volume"), ("length", "duration"))
        if is_told_by_unit and (held := binder.by_unit(str(test.unit), None)):
            return held
        return binder.on_scale_above(test.scale or "size") or binder.on_scale(test.scale or "size")
    options = binder.candidates(test.name, below=True)
    fitting = [(cost, f) for cost, f in options if any_kind or f.column.is_number]
    fitting = [(cost, f) for cost, f in fitting if f.column.name != ROW_NUMBER or test.name.sorts]
    # Of two weights, "over 300 g" may tell which.
    held = binder.pick_field(
        (cost + (not fits_unit(f, test.unit)) - _log_first(f), f) for cost, f in fitting
    )
    if held is None:
        raise binder.lacks(f"“{test.name.text}”", test.name.meaning)
    is_heads = held.column.meaning == "head_count" or held.column in columns_for(
        held.table.layer, "stocked"
    )
    if is_heads and units.comparable(test.unit, "kg"):  # "fish of 1 kg"
        return binder.on_scale("weight", of_creatures=True)
    return held


def _log_first(held: Field) -> float:
    return 0.5 if held.table.log and held.path == () and not is_flow(held) else 0


def _implied_field(
    binder: Binder, test: Test, spare: list[Field], previous: list[Field], in_use: Sequence[Field]
) -> Field:
    for held in spare:
        if fits_unit(held, test.unit):
            spare.remove(held)
            return held
    if previous and (test.unit is None or test.unit == previous[-1].column.unit):
        return previous[-1]
    held = binder.by_unit(test.unit, float(test.values[-1])) if test.unit else None
    if held is None and (meaning := _SPREAD_OVER.get(units.kind_of(test.unit or ""))):
        held = binder.pick_field(binder.by_meaning(meaning))
    if held is None and test.unit is None and len(in_use) == 1 and binder.subject.log:
        held = in_use[0]
    if held is None and test.unit is None and not (in_use or binder.subject.log):
        heads = binder.by_meaning("head_count")
        tallies = [one for one in binder.quantities() if not one.column.unit]
        held = binder.pick_field(heads) if len(tallies) == 1 else None  # "holding over 4000"
    if held is None and test.unit is None and binder.subject.log and len(binder.quantities()) == 1:
        held = binder.quantities()[0]
    if held is None:
        raise UnreadableError(f"Say which measure “{test.text}” is about.", Telling.SPECIFIC)
    binder.notes.append(f"Took “{test.text}” to be about {held.label}.")
    return held


def _target_options(
    binder: Binder, where: Whereabouts
) -> list[tuple[float, tuple[str, str | None, tuple[Value, ...]]]]:
    snapshot, test = binder.snapshot, where.test
    layers = (
        {sense.layer: sense.cost for sense in where.name.senses if sense.column is None}
        if where.name
        else None
    )
    if test is None:
        return [(cost, (layer, None, ())) for layer, cost in (layers or {}).items()]
    if test.negated or test.op != "=" or test.alternatives:
        raise stray(test)
    found = [
        (
            o.cost + bool(snapshot.tables[o.layer].layer.column(o.column).link),
            (o.layer, o.column, o.values),
        )
        for o in test.options
        if not o.negated
    ]
    for table in snapshot.tables.values() if not test.options else ():
        there = Binder(snapshot, table, binder.today)
        try:
            held, values = identified(there, test)
        except UnreadableError:
            continue
        if held.path == () and not held.column.link:
            found.append((there.cost, (table.name, held.column.name, values)))
    return [(cost, target) for cost, target in found if layers is None or target[0] in layers]


def _bind_place(binder: Binder, where: Whereabouts, found: Filter) -> None:
    tables = binder.snapshot.tables
    needs_outline = where.relation in ("inside", "outside")
    options = _target_options(binder, where)
    target = binder.pick(
        (cost, one) for cost, one in options
        if tables[one[0]].shapes and (tables[one[0]].layer.shape == "polygon" or not needs_outline)
    )  # fmt: skip
    if target is None:
        raise UnreadableError(f"The map has nothing to place “{where.text}” by.", Telling.SPECIFIC)
    if binder.subject.shapes is None:
        is_linked = target[0] in paths_from(binder.snapshot, binder.subject)
        if is_linked and where.relation == "inside" and not target[2] and binder.subject.log:
            return  # Every reading is "in a pond".
        raise UnreadableError(f"The {binder.subject.layer.nouns} have no positions on the map.")
    layer, column, values = target
    if layer == binder.subject.name and not values and needs_outline:
        raise stray(where)
    names = [one.name for one in tables[layer].numbering or ()]
    if (
        column
        and column in names
        and (row := numbered_row(tables[layer], column, values, where, found.tests))
    ):
        column, values = ROW_NUMBER, (row,)
    column = None if column == tables[layer].layer.key else column
    place = Place(
        relation=where.relation,
        layer=layer,
        column=column,
        values=list(values),
        metres=where.metres,
    )
    found.places.append((place, where.start))


def _of_the_young(binder: Binder, request: Request, span: Span) -> Span:
    """Calves are born on the day of their calving, and not on their dam's birthday."""
    is_of_births = binder.subject.time and mentions(
        binder.subject.name, sections()["things"]["births"]
    )
    if not (is_of_births and span.name and span.name.meaning == "birth"):
        return span
    mothers = {sense.layer for sense in span.name.senses} - {binder.subject.name}
    senses = (sense for noun in request.nouns for sense in getattr(noun.tag, "senses", ()))
    is_theirs = any(sense.layer in mothers and sense.column is None for sense in senses)
    return span if is_theirs else replace(span, name=None)


def _time_field(binder: Binder, name: Name | None, found: Filter) -> Field | None:
    subject = binder.subject
    if name:
        held = binder.pick_field(
            (c, f) for c, f in binder.candidates(name, below=True) if f.column.is_time
        )
        if held is None:
            raise binder.lacks(f"“{name.text}”")
        return held
    below = [one.field.table for one in found.tests if one.field and one.field.path is None]
    for table in [*below, subject]:
        if table.time:
            return own_field(
                binder.snapshot, table, table.time.name, () if table is subject else None
            )
    is_tallied = binder.by_meaning("diameter") and not any(c.is_time for c in subject.layer.columns)
    # Trees were measured on the day that their plot was.
    for layer, path in paths_from(binder.snapshot, subject).items() if is_tallied else ():
        if len(path) == 1 and (dated := binder.snapshot.tables[layer].time):
            return own_field(binder.snapshot, binder.snapshot.tables[layer], dated.name, path)
    return None


def _bind_spans(binder: Binder, spans: Sequence[Span], found: Filter) -> None:
    if not spans:
        return
    names = {span.name for span in spans if span.name}
    if len(names) > 1:
        raise UnreadableError(
            "That sets two different dates at once. Ask about one at a time.", Telling.SPECIFIC
        )
    held = _time_field(binder, next(iter(names), None), found)
    if held is None:
        _bind_years(binder, spans, found)
        return
    spans = _without_sessions(binder, held, spans, found)
    period = period_of(spans, held.own, binder.today)
    binder.unnamed_date = None if names else held
    if period and _is_another_census(binder, held, period):
        binder.cost += 1
    is_main = held.path == () and held.column == binder.subject.time
    found.period = period and period.model_copy(
        update={"column": None if is_main else binder.ref(held)}
    )


def _without_sessions(
    binder: Binder, dated: Field, spans: Sequence[Span], found: Filter
) -> Sequence[Span]:
    """Where rows have no times, "morning" is the AM of a column of sessions."""
    parts = [span for span in spans if span.is_a_part]
    if len(parts) != 1 or dated.path or np.any(dated.own.data[~dated.own.blank] % dates.DAY):
        return spans
    halves = [phrases(said) for said in sections()["time"]["sessions"]]
    for column in (one for one in binder.subject.layer.columns if one.kind == "text"):
        held = own_field(binder.snapshot, binder.subject, column.name)
        said = {(str(one).lower(),): str(one) for one in held.own.distinct[:3]}
        morning, later = ([said[key] for key in half if key in said] for half in halves)
        if len(morning) == len(later) == 1 and len(said) == 2:
            values = later if parts[0].after else morning
            found.tests.append(Bound(Test(text=parts[0].text), held, "=", tuple(values)))
            return [span for span in spans if span is not parts[0]]
    return spans


def _is_another_census(binder: Binder, dated: Field, period: Period) -> bool:
    """Of two layers of trees, a year names the one that was measured in it."""
    days = period.model_copy(update={"after": None, "before": None})
    return bool(binder.by_meaning("diameter")) and not in_period(dated, days).any()


def year_fields(binder: Binder) -> list[Field]:
    """The columns that say in which year the subject's rows were recorded."""
    headers = phrases(sections()["time"]["year_headers"])
    return [
        own_field(binder.snapshot, table, column.name, path)
        for name, path in paths_from(binder.snapshot, binder.subject).items()
        for table in [binder.snapshot.tables[name]]
        for column in table.layer.columns
        if column.is_number and ("".join(name_words(column.name)),) in headers
    ]


def _bind_years(binder: Binder, spans: Sequence[Span], found: Filter) -> None:
    """ "In 2018", for a layer that has a column of years but no dates."""
    layer, span = binder.subject.layer, spans[0]
    years = year_fields(binder)
    ends = [days for days in (span.first, span.last) if days]
    if len(spans) > 1 or not years or not ends or any((d.last - d.first).days < 364 for d in ends):
        others = [column.name for column in layer.columns if column.is_time]
        hint = f" Name the date that you mean: {', '.join(others)}." if others else ""
        raise UnreadableError(
            f"The {layer.nouns} have no date of recording, so I cannot tell “{span.text}”.{hint}",
            Telling.SPECIFIC,
        )
    low = span.first.first.year + span.after_first if span.first else 0
    high = span.last.last.year - span.before_last if span.last else 9999
    found.tests.append(Bound(Test(text=span.text), years[0], "between", (low, high)))


def words_for_none(held: Field) -> tuple[str, ...]:
    """Where a column says "none", that is what "no defect" means, and a blank is unknown."""
    said = phrases(sections()["values"]["nothing"])
    said += tuple((*one, *name_words(held.column.name)) for one in said)
    return tuple(one for one in map(str, held.own.distinct) if tuple(name_words(one)) in said)
