"""Turns a request's tests, places and periods into the rows that it is about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...lexicon.tags import Name
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...query.fields import Field
from ...query.inputs import YEAR, columns_for
from ...query.query import AGE, AVERAGE, OPPOSITE, ROW_NUMBER, Place, Value
from ...words import units
from ...words.text import name_words
from ..phrases import Request, Telling, Test, UnreadableError, stray
from .amounts import fits_unit, is_flow, is_headed_in, lists_the_dead, mentions
from .binding import Binder
from .bounds import Bound, Filter
from .dating import bind_spans, year_fields
from .identifying import identified
from .pairing import both_columns
from .placing import bind_place

_OLDEST = 100
_LOFTY_M = 200
_SPREAD_OVER = {"mass/volume": "biomass", "mass/area": "biomass", "area/area": "basal_area"}


def bind_filter(
    binder: Binder, request: Request, spare: list[Field], in_use: Sequence[Field]
) -> Filter:
    """`spare` are quantities with no job yet: "did oxygen in pond A drop below 3" takes one."""
    found = Filter()
    previous: list[Field] = []
    for test in request.tests:
        bound = [
            _bind_columns(binder, one, request)
            if one.against
            else _bind(binder, one, spare, previous, in_use)
            for one in (test, *test.alternatives)
        ]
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
        bind_place(binder, where, found)
    found.tests = _each_once(found.tests)
    _refuse_contradictions(found.tests)
    bind_spans(binder, request, found)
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


def _bind_columns(binder: Binder, test: Test, request: Request) -> Bound:
    held, other = both_columns(binder, test, is_literal=request.frame is not None)
    op: Any = test.op
    return Bound(test, held, OPPOSITE[op] if test.negated else op, (".".join(other.address),))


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
            has_zeros = held.column.unit not in ("°C", "°F") and bool((held.own.data == 0).any())
            only_zeros = has_zeros and not held.own.blank.any()
            is_amount = is_flow(held) or held.column.meaning == "head_count" or only_zeros
            is_amount = is_amount and (bool((held.own.data == 0).any()) or not held.own.blank.any())
            op, values = ("=", (0,)) if held.column.is_quantity and is_amount else ("blank", ())
            if op == "=" and held.own.blank.any():
                binder.notes.append(
                    f"Took none to be 0. For an unfilled {held.label}, say “blank”."
                )
            if held.column.kind == "text" and (nothing := words_for_none(held)):
                op, values = "=", nothing
            elif denials := _noes(held):
                op, values = "=", denials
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
    if held is None and not lists_the_dead(binder.subject):
        raise binder.lacks("head count")
    return held


def _checked_unit(test: Test, held: Field) -> str | None:
    if held.column.name == AGE and held.formula and test.op == "=":
        raise UnreadableError(
            "Give the age as a range, such as “between 2 and 3 years”.", Telling.UNDERSTOOD
        )
    unit = None if test.unit == "°" else test.unit
    if (unit == "years" and _is_in_years(held)) or is_headed_in(held, unit):
        return None
    if unit and units.kind_of(unit).endswith(("/area", "/volume")) and not fits_unit(held, unit):
        unit = unit.split("/")[0]
    if held.column.unit and not fits_unit(held, unit):
        raise UnreadableError(
            f"{held.label} is not measured in {units.shown(unit)}.", Telling.SPECIFIC
        )
    return unit


def _is_in_years(held: Field) -> bool:
    """The age of a stand, or of a person, is given in nothing else."""
    things = sections()["things"]
    is_of_woods = mentions(held.table.name, f"{things['woods']}|{things['people']}")
    return held.column.meaning == AGE and not held.column.unit and is_of_woods


def _named_field(binder: Binder, test: Test, any_kind: bool = False) -> Field:
    if test.name is None:
        kind = test.scale, units.kind_of(test.unit or "")
        is_told_by_unit = kind in (
            ("size", "area"),
            ("size", "volume"),
            ("size", "mass"),
            ("length", "duration"),
        )
        if is_told_by_unit and (held := binder.by_unit(str(test.unit), None)):
            return held
        return binder.on_scale_above(test.scale or "size") or binder.on_scale(test.scale or "size")
    options = binder.candidates(test.name, below=True)
    fitting = [(cost, f) for cost, f in options if any_kind or f.column.is_number]
    fitting = [(cost, f) for cost, f in fitting if f.column.name != ROW_NUMBER or test.name.sorts]
    if (as_heads := binder.creature_cost(test.name)) is not None and not (any_kind or test.unit):
        fitting += [(as_heads, f) for _, f in binder.by_meaning("head_count") if not f.formula]
        if mentions(binder.subject.name, sections()["things"]["losses"]):
            fitting += [(as_heads, f) for _, f in binder.by_meaning("deaths")]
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
    are_years = not test.unit and all(
        YEAR.fullmatch(f"{float(one):g}") for one in test.values if not isinstance(one, str)
    )
    if are_years and not isinstance(test.values[0], str):
        years = year_fields(binder)
        is_held = any(_holds(one, test) for one in (*spare, *previous[-1:], *in_use))
        if not is_held and len(years) == 1:
            return years[0]
        if not is_held and (spare or previous):
            raise UnreadableError(f"Say which year “{test.text}” is about.", Telling.SPECIFIC)
    for held in spare:
        if fits_unit(held, test.unit):
            spare.remove(held)
            return held
    if previous and (test.unit is None or test.unit == previous[-1].column.unit):
        return previous[-1]
    is_lofty = (
        test.unit in ("m", "ft")
        and units.convert(float(test.values[-1]), test.unit, "m") >= _LOFTY_M
    )
    held = (
        binder.of_the_ground("elevation")
        if is_lofty and not binder.by_meaning("depth") + binder.by_meaning("length")
        else None
    )
    held = held or (binder.by_unit(test.unit, float(test.values[-1])) if test.unit else None)
    if held is None and test.unit == "years":
        held = binder.pick_field(one for one in binder.by_meaning(AGE) if _is_in_years(one[1]))
    if held is None and (meaning := _SPREAD_OVER.get(units.kind_of(test.unit or ""))):
        held = binder.pick_field(binder.by_meaning(meaning))
    if (
        held is None
        and test.unit is None
        and binder.words & set(sections()["things"]["bills"].split("|"))
    ):
        held = binder.pick_field(binder.by_meaning("cost"))  # "Invoices over 300"
    if (
        held is None
        and not (test.unit or in_use)
        and mentions(binder.subject.name, sections()["things"]["people"])
    ):
        is_bare = (
            test.op != "=" and AVERAGE not in test.values and max(map(float, test.values)) < _OLDEST
        )
        held = binder.pick_field(binder.by_meaning(AGE) * is_bare)  # "Pluckers who are over 40"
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


def _holds(held: Field, test: Test) -> bool:
    """Whether the column's figures are anywhere near as large as the test's."""
    recorded = held.own.data[~held.own.blank]
    return bool(len(recorded)) and float(test.values[0]) < 5 * recorded.max()


def words_for_none(held: Field) -> tuple[str, ...]:
    """Where a column says "none", that is what "no defect" means, and a blank is unknown."""
    said = phrases(sections()["values"]["nothing"])
    said += tuple((*one, *name_words(held.column.name)) for one in said)
    return tuple(one for one in map(str, held.own.distinct) if tuple(name_words(one)) in said)


def _noes(held: Field) -> tuple[Value, ...]:
    """What a column of yes and no holds for no."""
    if held.column.kind == "boolean":
        return (False,)
    if held.own.has_more_distinct_than(6 if held.column.codes else 2) or held.column.link:
        return ()
    said = {one: held.column.codes.get(str(one), str(one)).lower() for one in held.own.distinct}
    noes = phrases(sections()["values"]["noes"])
    return tuple(one for one in said if one is not None and (said[one],) in noes)
