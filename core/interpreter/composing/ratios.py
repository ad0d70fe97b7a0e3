"""Decides what a density or a percentage is of."""

from ...lexicon.tagger import Lexicon
from ...lexicon.vocabulary import is_a_past_form, sections
from ...measures.limits.queries import IDEAL, LIMIT
from ...query.query import Measure
from ...words import units
from ...words.meanings import TAXA
from ..phrases import Telling, UnreadableError
from .amounts import adds_up, holds_events, is_flow, is_liveweight, mentions
from .counting import counted_measure, names_readings
from .draft import Draft
from .mentioning import Mention, unclear


def ratio_measure(draft: Draft) -> Measure | None:
    request = draft.request
    if draft.formulas:
        return draft.formulas[0]
    if request.has("share"):
        return _share(draft)
    if draft.per or request.has("density") or (request.rank and request.rank.scale == "crowding"):
        return _density(draft)
    return None


def _density(draft: Draft) -> Measure:
    draft.per = draft.per or ("m2" if _holds_fish(draft) else "ha")
    draft.stats = [stat for stat in draft.stats if stat != "sum"]
    if draft.stats and draft.request.has("density") and not (draft.groups or draft.names_subject):
        raise unclear()
    is_crowding = draft.request.rank and draft.request.rank.scale == "crowding"
    if (
        is_crowding
        and draft.focus
        and draft.focus.role == "subject"
        and draft.subject.layer.shape == "point"
    ):
        raise draft.binder.lacks("area")
    is_by_weight = units.comparable(draft.unit, "kg") and not draft.figures
    if is_by_weight and (biomass := draft.binder.by_meaning("biomass")):
        return draft.measure("sum", biomass[0][1])  # "The most heavily stocked, in kg/m³"
    if draft.figures and not (adds_up(draft.figures[0]) or is_liveweight(draft.figures[0])):
        raise UnreadableError(
            f"{draft.figures[0].label} cannot be given for each {draft.per}.", Telling.SPECIFIC
        )
    if (kind := spread_kind(draft)) and kind in draft.mentions:
        draft.mentions.remove(kind)
        return draft.measure("distinct", kind.field)
    measure = counted_measure(draft)
    is_of_events = holds_events(draft.subject) and not draft.names_rows
    if measure.stat == "count" and (draft.subject.layer.shape == "polygon" or is_of_events):
        raise unclear("what to count")
    return measure


def spread_kind(draft: Draft) -> Mention | None:
    """The trees of "trees per hectare", where the rows are stems and a column names their tree."""
    focus = draft.focus
    is_own = (
        focus
        and focus.role == "category"
        and focus.field
        and not (focus.field.path or focus.field.column.link)
    )
    is_counted = focus and not (
        focus.cued("which", "what", "show", "limit") or draft.figures or draft.names_subject
    )
    return focus if draft.per and is_own and is_counted and not draft.request.rank else None


def _holds_fish(draft: Draft) -> bool:
    fish = Lexicon.of(draft.binder.snapshot).names.find(("fish",), by_root=False)
    is_stocked = draft.subject.layer.meaning("head_count") is not None
    return is_stocked and fish is not None and draft.binder.creature_cost(fish) is not None


def _share(draft: Draft) -> Measure:
    for had in [m.field for m in draft.of("quantity") if m.noun.cues == {"have"} and m.field]:
        if had in draft.figures and not adds_up(had):  # "What share have a height"
            draft.figures.remove(had)
            draft.require(had)
            draft.part.append(draft.filter.tests[-1])
    if not draft.part:
        _mark_part(draft)
    draft.stats = [stat for stat in draft.stats if stat != "sum"]  # "What share of the total feed"
    deeds = [m.field for m in draft.of("quantity") if is_a_past_form(m.noun.tag.text.lower())]
    if draft.names_rows and not draft.unit:  # "What share of the beds were seeded" is of beds.
        draft.figures = [one for one in draft.figures if one not in deeds]
    clipped = sections()["things"]["clipped"]
    whole = [m for m in draft.of("quantity") if m.is_plural and mentions(m.noun.tag.text, clipped)]
    if whole and not draft.unit:  # "What share of the fleeces" is of their number.
        draft.figures = [one for one in draft.figures if one != whole[0].field]
    held = draft.figures.pop(0) if draft.figures and not names_readings(draft) else None
    tested = [test.field.column for test in draft.part if test.field]
    draft.figures = [one for one in draft.figures if one.column not in tested]
    is_of_taxa = any(t.field and t.field.column.meaning in TAXA for t in draft.filter.tests)
    is_of_heads = draft.of_creatures or is_of_taxa or not holds_events(draft.subject)
    if held is None and is_of_heads and not draft.names_rows:
        held = draft.binder.pick_field(draft.binder.by_meaning("head_count"))
    if held is None:
        is_stuff = draft.of("subject") and not any(one.is_plural for one in draft.of("subject"))
        if (
            is_stuff
            and holds_events(draft.subject)
            and any(map(is_flow, draft.binder.quantities()))
        ):
            raise unclear("what the percentage is of")  # "Of the cork" is not of its tickets.
        if draft.of_creatures and not draft.names_subject:
            raise draft.binder.lacks("head count")
        return Measure(stat="share")
    if not adds_up(held) or (held.table.log and not (draft.part or draft.groups)):
        raise unclear("what the percentage is of")
    return Measure(stat="share", column=draft.binder.ref(held))


def _mark_part(draft: Draft) -> None:
    """In "what percentage of teak is dead", the part is what follows the verb."""
    verb_at = draft.request.said.get("part", -1)
    judged = [one.test.start for one in draft.filter.tests if {LIMIT, IDEAL} & set(one.values)]
    done = [one.test.start for one in draft.filter.tests[-1:] if one.test.text.endswith("ed")]
    if verb_at < 0 and done and not judged:  # "What percentage of the teak died"
        verb_at = done[0] - 1
    if verb_at < 0 and judged:  # "What percentage of the pine meet the limit"
        verb_at = min(judged) - 1
    tests = [test for test in draft.filter.tests if test.test.start > verb_at]
    places = [i for i, (_, start) in enumerate(draft.filter.places) if start > verb_at]
    if draft.request.has("counting"):
        draft.part, draft.part_places = tests, places
        return
    draft.part = [test for test in tests if not test.is_thing]
    homes = [m.field.linked().table for m in draft.of("category") if m.field and m.is_plural]
    own = [
        test
        for test in draft.part
        if not (test.field and test.field.path and test.field.table in homes)
    ]
    if verb_at >= 0 and own and draft.request.said.get("in", -1) > own[0].test.start:
        draft.part = own  # "…are alive in fenced plots"
    if verb_at < 0 and len(draft.part) + len(places) > 1:
        raise UnreadableError(
            "Say which is the part and which the whole: “what percentage of teak is dead”.",
            Telling.UNDERSTOOD,
        )
    sets_the_whole = any(place.relation == "inside" for place, _ in draft.filter.places)
    if not draft.part or (verb_at >= 0 and not sets_the_whole):
        draft.part_places = places
    if not (draft.part or draft.part_places or draft.groups or draft.focus_groups):
        draft.part = tests
