"""Makes a Query of a request, for one choice of subject layer."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from ...lexicon.vocabulary import (
    is_a_past_form,
    phrases,
    roles_of,
    sections,
)
from ...project.catalogue import Column
from ...query.fields import Field
from ...query.query import Measure, Place, Query, Rows, Threshold
from ...words.text import name_words, stem
from ..levels import is_stock_held
from ..phrases import Request, Telling, UnreadableError, stray
from .amounts import adds_up, is_a_place_name, is_headed_in, is_state, mentions
from .binding import Binder
from .checking import compose_limits, is_about_limits
from .describing import compose_description
from .draft import Draft
from .elapsing import by_days_since, check_change
from .grouping import take_absence, take_both, take_groups, take_having
from .limit_follow_ups import settled
from .listing import list_groups, list_rows
from .measuring import sum_up
from .mentioning import Mention, unclear
from .ordering import by_distance, by_staleness, by_time, is_in_time_order
from .ranking import by_rank
from .vetting import vet


def compose_question(binder: Binder, request: Request) -> tuple[str, dict[str, Any]]:
    """The tool that answers it, and its arguments."""
    request = settled(request)
    if is_about_limits(request):
        return compose_limits(binder, request, compose_query)
    if request.has("describe") and not request.tests:
        return "describe", compose_description(binder, request)
    plain = replace(request, said=request.without("describe", "quality"))
    query = compose_query(binder, plain)
    if request.has("quality") and not _is_about_water(binder):
        raise binder.lacks("“water”")
    return "query", query.arguments()


def _is_about_water(binder: Binder) -> bool:
    meant = sections()["things"]["of_water"].split("|")
    figures = [held.column for held in binder.used if held.column.is_quantity]
    if binder.says("receiving") and binder.says("asks_how_much"):
        return False  # The water that a block has had is not its area.
    meant += ["volume"] * (binder.subject.time is None)
    return any(column.meaning in meant for column in figures or binder.subject.layer.columns)


def compose_query(binder: Binder, request: Request) -> Query:
    if request.frame:
        return _in_frame(binder, request, request.frame)
    draft = Draft(binder, request)
    if request.layer:
        if (doubt := binder.subject_cost(request.layer)) is None:
            raise UnreadableError(f"That is not in the {request.layer.text} table.", Telling.VAGUE)
        binder.cost += doubt
    if request.has("safe", "unsafe", "too_low", "too_high", "quality", "describe", "remedy", "gap"):
        raise unclear()
    take_groups(draft)
    take_having(draft)
    take_absence(draft)
    take_both(draft)
    if any(
        test.wants_all and test.field and test.field.path is None for test in draft.filter.tests
    ):
        raise unclear("which have both")
    check_change(draft)
    _take_what_is_asked(draft)
    _take_settings(draft)
    _leave_out_empty_groups(draft)
    _refuse_leftovers(draft)
    _weigh_log(draft)
    _weigh_deed(draft)
    _weigh_unit(draft)
    vet(draft)
    try:
        return _query(draft)
    except ValidationError:
        raise unclear("how the parts fit together") from None


def _in_frame(binder: Binder, request: Request, frame: Query) -> Query:
    """The frame, about the rows that the request picks. The request may ask nothing more."""
    if binder.subject.name != frame.layer:
        raise unclear()
    draft = Draft(binder, request)
    take_absence(draft)
    _take_settings(draft)
    asks_more = request.rank or request.limit or request.has("each", "by", "count", "classes")
    if asks_more or draft.figures or draft.stats or draft.measures or draft.per:
        raise UnreadableError("I could not tell how that follows. Ask it in full.")
    if any(test.is_on_groups for test in draft.filter.tests):
        raise unclear()
    rows = _query(draft)
    merged = {name: getattr(rows, name) for name in Rows.model_fields} | {
        "where": rows.where + frame.where,
        "places": rows.places + frame.places,
        "unit": rows.unit or frame.unit,
    }
    try:
        return Query.model_validate(dict(frame) | merged)
    except ValidationError:
        raise unclear("how the parts fit together") from None


def _measures_distance(draft: Draft) -> bool:
    return any(place.relation == "distance" for place, _ in draft.filter.places)


def _take_what_is_asked(draft: Draft) -> None:
    request = draft.request
    if "days since" in draft.stats:
        by_days_since(draft)
    elif request.has("stalest"):
        by_staleness(draft)
    elif _measures_distance(draft):
        by_distance(draft)
    elif request.rank or (request.has("sorted") and (draft.figures or _sorts_by_number(draft))):
        by_rank(draft)
    elif is_in_time_order(draft):
        by_time(draft)
    elif draft.parts.get("having") or (draft.focus_groups and not request.has("count")):
        list_groups(draft)
    elif not sum_up(draft):
        list_rows(draft)


def _sorts_by_number(draft: Draft) -> bool:
    """ "Rank the riders by number of treatments" """
    return draft.focus_groups and draft.request.has("count") and draft.request.has("by")


def _take_settings(draft: Draft) -> None:
    """ "In the plots" keeps the rows that stand in one. Any other noun left over has no job."""
    used = [*draft.binder.used, *(test.field for test in draft.filter.tests if test.field)]
    for mention in draft.of("category", "time", "step"):
        held = mention.field
        if held and _is_spent(draft, mention, held):
            continue
        if held is None or not draft.is_setting(mention):
            raise stray(mention.noun.tag)
        by_place = held.path and held.path[-1].link is None
        if by_place and not any(one.table is held.table for one in used):
            draft.filter.places.append((Place(relation="inside", layer=held.table.name), 0))


def _leave_out_empty_groups(draft: Draft) -> None:
    if draft.request.has("non_empty"):
        if not draft.groups or [one.stat for one in draft.measures] not in (["count"], ["sum"]):
            raise unclear("which are to be left out")
        draft.parts["having"] = [*draft.parts.get("having", []), Threshold(op=">", value=0)]


def _is_spent(draft: Draft, mention: Mention, held: Field) -> bool:
    """ "…, going by treeID" is said twice, and every tree is "on the transects"."""
    is_counted = any(
        one.stat == "distinct" and one.column == held.column.name for one in draft.measures
    )
    is_own = mention.role == "category" and not held.path
    is_everywhere = mention.cued("in") and mention.is_plural and is_a_place_name(held)
    if (
        is_own
        and mention.noun.cues == {"have"}
        and draft.names_subject
        and held.own.blank.any()
        and draft.groups
    ):
        draft.require(held)  # "Ponds that have a visit with a flag"
        return True
    return is_own and (is_counted or is_everywhere)


def _refuse_leftovers(draft: Draft) -> None:
    """Every word that asks for something must have had its effect."""
    request, measures, parts = draft.request, draft.measures, draft.parts
    had_effect = {
        "distance": _measures_distance(draft),
        "difference": any(test.joined_by == "versus" for test in request.tests),
        "common": request.rank and draft.groups,
        "times": (parts.get("having") and any(test.counts for test in request.tests))
        or (
            measures
            and _counts_occasions(draft)
            and not (request.has("count") and parts.get("having"))
        ),
        "remaining": request.has("leaving_out")
        or any(_is_left(held.column) for held in draft.binder.used),
        "share": any(measure.stat == "share" for measure in measures),
        "much": not ([one.stat for one in measures] == ["count"] and _has_a_stuff(draft)),
        "count": measures or draft.groups or parts.get("order_by"),
        "sorted": (request.opening != "what" and not measures)
        or parts.get("order")
        or draft.groups,
        "when": not (measures or draft.groups)
        or any(isinstance(one.step, str) for one in draft.groups)
        or any(held.column.is_time for held in draft.binder.used),
        "last": draft.wants_latest or _goes_by_a_date(draft) or not draft.subject.log,
        "lately": (draft.wants_latest and draft.subject.log) or _goes_by_a_date(draft),
        "first": _goes_by_a_date(draft) or request.rank,
        "earliest": _goes_by_a_date(draft),
        "distinct": not measures or any(one.stat in ("distinct", "count") for one in measures),
    }
    is_left_over = (
        draft.figures
        or draft.stats
        or (draft.per and not any(measure.per for measure in measures))
        or (request.limit and not parts.get("limit"))
        or (
            draft.unit
            and draft.unit != "%"
            and [one.stat for one in measures] == ["count"]
            and not parts.get("having")
            and not draft.filter.places
        )
        or (request.skip and parts.get("limit") != 1)
        or any(request.has(role) and not effect for role, effect in had_effect.items())
    )
    if is_left_over:
        raise unclear("how the parts fit together")
    is_one_figure = measures and not draft.groups and not request.rank
    if is_one_figure and any(one.cued("by") and not one.is_plural for one in draft.of("subject")):
        raise unclear("what to group by")
    is_per_head = any(mention.cued("each") for mention in draft.of("creatures"))
    if is_per_head and (whole := next(filter(adds_up, draft.binder.used), None)):
        why = f"I cannot share the {whole.label} out by head. Ask for it, and for the number."
        raise UnreadableError(why, Telling.UNDERSTOOD)
    below = {held.table.name for held in draft.filter.fields_below()} | {parts.get("without")}
    if any(not mention.layers & below for mention in draft.of("below")):
        raise unclear()


def _is_left(column: Column) -> bool:
    return (
        column.meaning == "head_count"
        or is_stock_held(column)
        or mentions(column.name, sections()["things"]["running_down"])
    )


def _has_a_stuff(draft: Draft) -> bool:
    """ "How much fodder" is never a number of households."""
    at = draft.request.said.get("much", 0)
    tests = draft.filter.tests
    return any(
        0 < one.test.start - at <= len("how much ") and one.test.text[-1] != "s" for one in tests
    )


def _counts_occasions(draft: Draft) -> bool:
    is_dated = draft.subject.time is not None or bool(draft.groups)
    return is_dated and not any(one.stat == "distinct" for one in draft.measures)


def _goes_by_a_date(draft: Draft) -> bool:
    named = [draft.parts.get("order_by"), *(measure.column for measure in draft.measures)]
    dated = {column.name for column in draft.subject.layer.columns if column.is_time}
    used = (held.column for held in draft.binder.used)
    dated |= {c.name for c in used if c.is_time or c.meaning in ("planted", "birth")}
    return any(name.rpartition(".")[2] in dated or name in dated for name in named if name)


def _weigh_log(draft: Draft) -> None:
    """Settles whether a log or a register is the likelier subject."""
    binder, found = draft.binder, draft.filter
    if not draft.subject.log:
        # A subsample of the trees is not what a bare "how many oaks" is about.
        is_a_part = mentions(draft.subject.name, sections()["things"]["subsets"])
        binder.cost += 0.3 * (is_a_part and not draft.names_subject)
        return
    read_out = [held.column for held in binder.used if held.path == () and held.column.is_quantity]
    figures = [held for held in binder.used if held.column.is_quantity or held.column.is_time]
    figures += [test.field for test in found.tests if test.field and test.field.column.is_quantity]
    is_borrowed = figures and all(held.path for held in figures)
    if is_borrowed and not (draft.names_subject or draft.describes_rows):
        raise unclear()  # A log's dates say nothing of when its ponds were stocked.
    first = found.tests[0].field if found.tests else None
    if first and first.path and draft.request.has("which") and found.tests[0].test.start < 10:
        binder.cost += 0.3  # "Which Jerseys were treated" asks for the cows.
    is_tested = found.period or any(test.is_figure for test in found.tests)
    if any(_is_copied(binder, column) for column in read_out):
        binder.cost -= 0.5  # A dated reading comes before a register's undated copy of it.
    elif not (read_out or is_tested or draft.names_subject):
        binder.cost += 0.6  # "Which varieties are in the block" is of its trees, not its pickings.


def _weigh_deed(draft: Draft) -> None:
    """ "Kilos issued" are those of the issues, and what was received has a `date_received`."""
    subject, nouns = draft.subject, {noun.tag.text.lower() for noun in draft.request.nouns}
    nouns = {word for word in nouns if not (subject.log and is_a_past_form(word))}
    deeds = (w for w in draft.binder.words - nouns if is_a_past_form(w) or "had" in roles_of(w))
    named = name_words(f"{subject.name} {subject.time.name}") if subject.time else []
    idle = {stem(key[0]) for key in phrases(sections()["shades"]["of_any_log"])}
    if set(map(stem, deeds)) & set(map(stem, named)) - idle:
        draft.binder.cost -= 0.7


def _weigh_unit(draft: Draft) -> None:
    """ "Kilos harvested" are of a column that has a weight, if any could serve."""
    figures = [held for held in draft.binder.used if held.column.is_quantity]
    if draft.unit and figures and not any(held.column.unit for held in figures):
        draft.binder.cost += 2
    elif draft.unit and not draft.names_subject and not draft.describes_rows:
        # "Litres" are sooner of milk that is kept in litres than of doses in millilitres.
        draft.binder.cost += 0.3 * all(held.column.unit != draft.unit for held in figures)


def _is_copied(binder: Binder, column: Column) -> bool:
    """Whether a register has a column that means the same."""
    registers = [table.layer for table in binder.snapshot.tables.values() if not table.log]
    return any(
        layer.find(column.name) or (column.meaning and layer.meaning(column.meaning))
        for layer in registers
    )


def _is_latest(draft: Draft) -> bool:
    tests_a_state = any(held.table.log and is_state(held) for held in draft.filter.fields_below())
    if not tests_a_state:
        return draft.wants_latest and draft.subject.log is not None
    is_past = draft.filter.period or draft.request.has("ever", "never", "was", "had")
    return draft.wants_latest or not is_past


def _unit(draft: Draft) -> str | None:
    """A share of the tonnes is not in tonnes, and `haul_mi` needs no converting to miles."""
    is_a_share = bool(draft.measures) and all(one.stat == "share" for one in draft.measures)
    figures = [held for held in draft.binder.used if held.column.is_quantity]
    is_as_headed = bool(figures) and all(is_headed_in(held, draft.unit) for held in figures)
    is_idle = is_a_share or is_as_headed or (draft.unit == "%" and draft.request.has("share"))
    return None if is_idle else draft.unit


def _query(draft: Draft) -> Query:
    request = draft.request
    places = [
        place.model_copy(update={"share": at in draft.part_places})
        for at, (place, _) in enumerate(draft.filter.places)
    ]
    return Query(
        layer=draft.subject.name,
        where=draft.filter.conditions(draft.binder, draft.part),
        places=places,
        period=draft.filter.period,
        latest=_is_latest(draft),
        selected=request.has("selection"),
        group_by=draft.groups,
        measures=draft.measures or [Measure(stat="count")] * bool(draft.groups),
        unit=_unit(draft),
        skip=request.skip,
        **draft.parts,
    )
