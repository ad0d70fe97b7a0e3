"""Questions that rank by size or number: "the tallest tree", "which plot has most"."""

from dataclasses import replace
from typing import Any

from ...lexicon.tags import Word
from ...lexicon.vocabulary import grammar_words, is_listed, phrases, sections
from ...query.fields import Field
from ...query.plots import expansion_column
from ...query.query import Group, Measure
from ...words.meanings import TAXA
from ...words.text import name_words
from ..phrases import STAT_OF_END, End, Rank, Telling, UnreadableError
from .amounts import adds_up, fits_unit, holds_events, is_a_time, is_flow, mentions
from .counting import counted_measure
from .criteria import PLAIN_SCALES, ranked_by
from .draft import Draft
from .epithets import genus_of
from .measuring import is_daily
from .mentioning import unclear
from .ratios import ratio_measure
from .unsaid import take_unsaid_figure

_NO_TOTALS = ("%", "°C", "°F")
_PLURAL_LIMIT = 5
"""How many "the tallest trees" are."""


def rank_limit(draft: Draft) -> int | None:
    request, focus = draft.request, draft.focus
    if request.rank is None or _is_a_list(draft):
        return request.limit
    if request.has("classes") or request.skip:
        return 1
    return _PLURAL_LIMIT if focus and focus.is_plural else 1


def _is_a_list(draft: Draft) -> bool:
    request = draft.request
    return bool(
        request.limit or request.has("sorted") or (request.rank and request.rank.only_sorts)
    )


def by_rank(draft: Draft) -> None:
    _take_the_stocking(draft)
    request = draft.request
    rank = request.rank or Rank("lowest" if request.has("earliest") else "highest", "amount")
    # "The biggest buyer by kilos" is who took the most.
    if (
        rank.scale in ("size", "merit")
        and draft.unit
        and draft.focus_groups
        and request.has("by", "sorted")
        and not draft.figures
    ):
        rank = Rank(rank.end, "amount", rank.only_sorts)
    if request.rank and rank.scale in ("amount", "number") and not request.has("count", "share"):
        if _asks_who_did_most(draft) or _asks_most_of_a_stuff(draft):
            draft.request = replace(request, said=request.said | {"much": 0})
        take_unsaid_figure(draft)
    if request.has("often") and len(draft.figures) == 1 and is_flow(draft.figures[0]):
        draft.require(draft.figures.pop())  # "Who feeds most often"
        draft.names_subject = True
    _weigh_the_whole(draft)
    held, end = ranked_by(draft, rank)
    if held and held.column.is_time and request.rank and request.rank.scale == "merit":
        raise unclear("what to rank")  # The "poorest hatch" is not the earliest.
    if held and _is_the_other_end(draft, held, end):
        draft.binder.cost += 3
    tested, draft.measures = draft.measures, []
    given = ratio_measure(draft)
    if given is None and tested and held is None and rank.scale != "number":
        given = tested[0]
    if held is None and given is None and draft.of_creatures and not draft.focus_groups:
        held = draft.binder.pick_field(draft.binder.by_meaning("head_count"))
    draft.figures = [one for one in draft.figures if held is None or one.column != held.column]
    if held and not given and rank.scale not in PLAIN_SCALES and _sums_up_the_top(draft, held):
        draft.groups, draft.measures = [draft.key_group()], [draft.measure("max", held)]
        draft.parts |= {"order": end, "limit": request.limit, "overall": draft.stats.pop()}
    elif held and not given and _ranks_rows(draft, rank, held):
        _rank_rows(draft, rank, held, end)
    else:
        _rank_groups(draft, rank, given or held, end)
    if tested and tested != draft.measures:  # "Of those with 50 trees, which has the highest mean?"
        draft.measures += tested
        having = draft.parts["having"]
        draft.parts["having"] = [one.model_copy(update={"measure": 1}) for one in having]


def _weigh_the_whole(draft: Draft) -> None:
    """The biggest buyer "by weight" took the most, whatever each prawn weighed."""
    whole = draft.binder.by_meaning("harvest")
    for at, one in enumerate(draft.mentions) if whole and not draft.request.stats else ():
        is_of_one = one.field and one.field.column.meaning == "average_weight"
        if is_of_one and one.cued("by") and is_listed(one.noun.tag, "a_weighing"):
            draft.mentions[at], draft.figures = replace(one, field=whole[0][1]), [whole[0][1]]


def _take_the_stocking(draft: Draft) -> None:
    """ "The densest plot" goes by its `stems_per_ha`, where that is recorded."""
    rank = draft.request.rank
    stored = [held for _, held in draft.binder.by_meaning("stems_per_area")]
    if rank and rank.scale == "crowding" and stored and not expansion_column(draft.subject):
        draft.figures = draft.figures or stored[:1]
        if [held.column for held in draft.figures] == [stored[0].column]:
            draft.request = replace(draft.request, rank=replace(rank, scale="amount"))


def _is_the_other_end(draft: Draft, held: Field, end: End) -> bool:
    """ "The lowest temperature" is not among the days' `max_temp`."""
    other = STAT_OF_END["lowest" if end == "highest" else "highest"]
    said = [word for one in draft.of("quantity") for word in name_words(one.noun.tag.text)]
    return other in name_words(held.column.name) and not any(w.startswith(other) for w in said)


def _asks_who_did_most(draft: Draft) -> bool:
    """ "Who picked the most" is about the amounts, where there are any, not the pickings."""
    named = [mention.noun.tag.text.lower() for mention in draft.of("subject")]
    named += [one.name.text for one in draft.request.spans if one.name and one.name.text[-1] == "s"]
    past = phrases(sections()["things"]["past_forms"])
    unused = ("cost", "weight") if draft.request.has("using") else ()
    has_amounts = any(
        is_flow(one)
        and one.column.meaning not in unused
        and (one.column.meaning or not is_a_time(one))
        for one in draft.binder.quantities()
    )
    is_a_verb = all(text.endswith("ed") or (text,) in past for text in named) and (
        named or draft.request.has("had")
    )
    is_a_verb = is_a_verb or any(  # "the most harvest"
        one.cued("rank") and not one.is_plural and draft.request.has("had")
        for one in draft.of("subject")
    )
    is_a_verb = is_a_verb or any(
        one.noun.stats == ("sum",) and not one.is_plural for one in draft.of("subject")
    )
    is_counted = (
        draft.of_creatures or draft.request.has("times", "common") or len(draft.of("category")) > 1
    )
    is_counted |= any(
        one.is_plural and one.noun.tag.text.lower().endswith("s") for one in draft.of("subject")
    )
    return bool(
        is_a_verb
        and has_amounts
        and (draft.subject.log or holds_events(draft.subject))
        and not (is_counted or draft.binder.says("noting"))
        and not draft.describes_rows
    )


def _asks_most_of_a_stuff(draft: Draft) -> bool:
    """ "The most firewood" is an amount, where that is one of the products in a log."""
    if (
        draft.figures
        or draft.names_rows
        or draft.of_creatures
        or draft.request.has("times", "common")
    ):
        return False
    kinds = [one for one in draft.filter.tests if one.test.options and not one.is_thing]
    goods = sections()["things"]["goods"]
    is_stuff = any(
        one.field and one.test.text[-1] != "s" and mentions(one.field.column.name, goods)
        for one in kinds
    )
    is_stuff |= any(mentions(one.test.text, sections()["things"]["produce"]) for one in kinds)
    has_amounts = any(is_flow(one) and one.column.unit for one in draft.binder.quantities())
    is_dosed = mentions(draft.subject.name, sections()["things"]["deeds_logged"])
    return has_amounts and bool(kinds) and ((is_stuff and not is_dosed) or draft.stats == ["sum"])


def _sums_up_the_top(draft: Draft, held: Field) -> bool:
    """ "The average diameter of the 10 thickest trees" """
    named = draft.of("quantity")
    is_summed = len(named) == 1 and named[0].noun.stats and not named[0].cued("rank", "by", "limit")
    is_same = all(one.field and one.field.column == held.column for one in named)
    picks_rows = (
        draft.request.limit
        and (draft.names_rows or draft.describes_rows)
        and not (draft.groups or draft.focus_groups)
    )
    is_possible = draft.stats in (["mean"], ["median"]) or (
        draft.stats == ["sum"] and adds_up(held)
    )
    return bool(is_summed and is_same and picks_rows and is_possible and not draft.subject.log)


def _ranks_rows(draft: Draft, rank: Rank, held: Field) -> bool:
    request, focus = draft.request, draft.focus
    if draft.groups:  # "The 3 tallest trees in each plot"
        if draft.stats or request.has("sorted") or len(draft.groups) > 1 or draft.groups[0].step:
            return False
        if focus is None:  # "The 3 thickest teak per plot"
            return bool(request.limit) and rank.scale not in PLAIN_SCALES
        is_named = bool(request.limit or request.has("which") or draft.subject.layer.key)
        return focus.role == "subject" and is_named
    if (
        focus is None
        and _named_rivals(draft)
        and draft.subject.log
        and (draft.stats or is_flow(held))
    ):
        return False
    asked = [one for one in draft.of("category") if one.cued("which") or one.noun.cues == {"of"}]
    if not draft.focus_groups and draft.of_creatures and asked and not draft.names_subject:
        raise unclear("what to rank")  # "Which supplier's eels" is no one tank.
    if not draft.focus_groups:
        return not (draft.subject.log and draft.stats and request.limit and focus is None)
    # "Which plot has the tallest tree" asks where one tree is.
    is_one_row = any(m.cued("rank") and not m.is_plural for m in draft.of("subject"))
    # In "the most salvage volume", the salvage only says whose volume.
    is_one_row &= not (
        adds_up(held)
        and (rank.scale == "number" or any(m.cued("adjoining") for m in draft.of("quantity")))
    )
    asks_when = focus is not None and focus.role == "time" and not (is_flow(held) or draft.stats)
    return asks_when or (is_one_row and not request.limit and not draft.stats)


def _rank_rows(draft: Draft, rank: Rank, held: Field, end: End) -> None:
    focus = draft.focus
    # "Which pond has the highest total biomass": a pond's own figure is its total and its mean.
    # "The total biomass of the top 3 ponds" is something else.
    is_ranked_by = any(mention.cued("rank", "by") for mention in draft.of("quantity"))
    is_ranked_by |= rank_limit(draft) == 1
    is_own_figure = focus and focus.role == "subject" and is_ranked_by and not draft.subject.log
    if draft.stats and not (is_own_figure and draft.stats in (["sum"], ["mean"])):
        raise unclear("what to rank")
    if draft.request.has("using") and draft.names_subject and draft.subject.log:
        raise unclear("what to rank")  # "Which drench do we use most" is no one drenching.
    draft.stats = []
    names_figure = any(mention.cued("rank") for mention in draft.of("quantity"))
    describes_a_row = rank.scale not in PLAIN_SCALES and not names_figure
    # "The teak with the smallest girth" is a tree, though no tree is named.
    describes_a_row |= any(m.cued("have") and m.cued("rank") for m in draft.of("quantity"))
    describes_a_row |= rank.scale == "price" and any(
        m.cued("rank") for m in draft.of("subject", "category")
    )
    is_a_day = (
        draft.request.has("when")
        and (draft.binder.says("summing") or _is_of_the_whole_day(draft, rank))
        and is_flow(held)
        and draft.subject.time
    )
    if is_a_day and draft.subject.time:  # "Which date had the highest total"
        draft.groups = [Group(column=draft.subject.time.name, step="day")]
        draft.measures = [draft.measure("sum", held)]
        draft.parts |= {"order": end, "limit": 1}
        return
    asks_more = focus or draft.figures or draft.shown() or draft.request.has("which", "when")
    if not (describes_a_row or asks_more or _is_a_list(draft) or draft.request.skip):
        draft.measures = [draft.measure(STAT_OF_END[end], held)]
        log = draft.subject.log
        is_of_days = log and is_flow(held) and draft.request.has("in_a_day")
        if (
            log
            and is_of_days
            and not (is_daily(draft) and any(t.is_thing for t in draft.filter.tests))
        ):
            draft.groups, draft.measures = (
                [Group(column=log.time.name, step="day")],
                [draft.measure("sum", held)],
            )
            draft.parts |= {"order": end, "limit": 1}
        return
    draft.parts |= {
        "show": draft.take_shown(),
        "order_by": draft.binder.ref(held),
        "order": end,
        "limit": rank_limit(draft),
    }
    if draft.groups:
        draft.parts["limit_each"] = draft.groups.pop().column
        draft.parts["limit"] = draft.request.limit or 1


def _is_of_the_whole_day(draft: Draft, rank: Rank) -> bool:
    """ "On what date were the most eggs collected" is about all the sheds together."""
    is_one_row = draft.names_subject or draft.request.has("ever", "single") or _is_a_list(draft)
    return rank.scale == "number" and not is_one_row


def _rank_groups(draft: Draft, rank: Rank, by: Measure | Field | None, end: End) -> None:
    is_by_day = [group.step for group in draft.groups] == ["day"] and draft.stats == ["mean"]
    if is_by_day and draft.focus_groups and is_daily(draft):  # "the lowest average daily feed"
        draft.groups = []
    # In "which diameter class has most", the classes are what is ranked.
    picks_a_class = (
        draft.request.has("classes")
        and draft.request.has("which", "what")
        and len(draft.groups) == 1
        and not draft.focus_groups
    )
    within = [] if picks_a_class else list(draft.groups)
    if draft.focus and draft.focus_groups:
        if draft.is_fixed(draft.focus):
            raise unclear("what to rank")
        if by is None and end == "highest" and draft.focus.field and rank_limit(draft) == 1:
            draft.leave_out_none(draft.focus.field)
        genus = draft.focus.field and not within and genus_of(draft, draft.focus.field)
        draft.groups += [*filter(None, [genus]), draft.group(draft.focus)]
    elif (
        not within
        and draft.request.limit
        and draft.stats
        and (log := draft.subject.log)
        and log.owner
    ):
        draft.groups = [Group(column=log.owner.name)]  # "The bottom 3 by average milk"
    elif not (within or draft.focus) and (named := _named_rivals(draft)):
        draft.groups = [Group(column=draft.binder.ref(named))]  # "Of A, B and C, which has most"
    elif not (within or picks_a_class):
        if not (isinstance(by, Measure) and draft.focus):
            raise unclear("what to rank")
        draft.groups = [draft.key_group()]
    is_for_each = bool(within) and len(draft.groups) == len(within) and not _is_a_list(draft)
    by_time = bool(within) and isinstance(within[0].step, str)
    if isinstance(by, Field):
        totals = _is_totalled(draft, rank, by)
        if is_for_each and not draft.stats and not (totals and by_time):
            draft.measures = [draft.measure(STAT_OF_END[end], by)]  # "the highest pH for each pond"
            return
        by = _group_figure(draft, rank, by, "sum" if totals else STAT_OF_END[end])
    elif by is None:
        says_what = (
            draft.names_subject or draft.of_creatures or draft.request.has("count", "common")
        )
        # "Which division produced the most" is not about how many blocks it has.
        is_of_amounts = rank.scale == "amount" or (
            draft.request.has("had")
            and not (
                draft.subject.log
                or holds_events(draft.subject)
                or draft.binder.by_meaning("diameter")
            )
        )
        says_what = says_what or bool(
            draft.request.limit
            and draft.focus
            and draft.focus.field
            and draft.focus.field.column.meaning in TAXA
            and draft.binder.by_meaning("diameter")
        )
        if is_of_amounts and not (says_what or draft.filter.tests or draft.of("category")):
            raise unclear("what to rank")
        by = counted_measure(draft)
        draft.stats = [stat for stat in draft.stats if stat != "sum"]
    draft.measures = [by]
    draft.parts |= {"order": end, "limit": rank_limit(draft)}
    if len(draft.groups) > len(within) == 1 and not by_time:  # "the commonest species in each plot"
        is_a_rate = by.stat == "mean" and not draft.request.has("for_each", "by")
        if is_a_rate and draft.request.has("which"):
            raise unclear("what to rank")  # "The best average yield per plot" is one winner.
        draft.parts["limit_each"] = within[0].column if draft.parts["limit"] else None
        draft.parts["limit"] = draft.parts["limit"] and (draft.request.limit or 1)
    elif within and len(draft.groups) > len(within):
        raise UnreadableError(
            "I cannot rank within each of those. Ask about one at a time.", Telling.UNDERSTOOD
        )
    elif is_for_each and (len(within) > 1 or not (by_time or draft.request.has("by"))):
        raise unclear("what to rank")


def _named_rivals(draft: Draft) -> Field | None:
    several = [t.field for t in draft.filter.tests if t.op == "=" and t.test.listed > 1]
    is_asked = draft.request.has("which", "with") and not draft.request.has("classes")
    return several[0] if len(several) == 1 and is_asked else None


def _is_totalled(draft: Draft, rank: Rank, held: Field) -> bool:
    """ "Most feed" is a total; "heaviest" and "most ever" are single rows."""
    is_of_people = (
        rank.scale == "size"
        and any(  # "the biggest customer"
            draft.subject.layer.find(group.column) == draft.subject.layer.meaning("person")
            for group in draft.groups
        )
        and draft.subject.layer.meaning("person") is not None
    )
    is_of_one_time = draft.request.has("ever") and not draft.request.has("so_far")
    is_of_people |= (
        rank.scale == "size" and held.column.meaning == "cost" and draft.request.has("had")
    )
    amounts = sections()["things"]["quantities"]  # "the largest quantity of parts"
    is_of_people |= any(mentions(noun.tag.text, amounts) for noun in draft.request.nouns) and (
        rank.scale == "size" and not draft.names_rows
    )
    is_of_people |= (
        rank.scale == "size" and any(m.cued("by") for m in draft.of("quantity")) and is_flow(held)
    )
    is_of_people |= (
        rank.scale == "size" and bool(draft.focus and draft.focus.role == "step") and is_flow(held)
    )
    is_of_people |= (  # "the largest felled volume"
        rank.scale == "size"
        and not draft.names_subject
        and any(m.cued("rank") for m in draft.of("quantity"))
        and held.column.meaning in ("volume", "biomass", "basal_area")
    )
    is_of_people |= (  # "Which block cropped heaviest"
        rank.scale == "weight"
        and draft.request.has("had")
        and not (draft.names_subject or draft.of_creatures)
        and held.column.meaning != "weight"
    )
    is_of_people |= (  # "The best beds by harvest weight"
        rank.scale == "merit" and holds_events(draft.subject) and is_flow(held)
    )
    is_of_people |= rank.scale == "size" and rank.only_sorts and draft.request.has("count")
    is_of_land = rank.scale == "size" and held.column.meaning == "area" and not draft.names_subject
    senses = getattr(draft.focus.noun.tag, "senses", ()) if draft.focus else ()
    is_a_layer = any(not (one.column or one.cost) for one in senses)
    if (
        rank.scale == "size"
        and is_a_layer
        and not draft.of("quantity", "subject")
        and fits_unit(held, "ha")
        and holds_events(draft.subject)
    ):
        raise unclear("what to rank")  # The smallest crew is not the one with the smallest fires.
    is_plain = (rank.scale in PLAIN_SCALES or is_of_people or is_of_land) and not is_of_one_time
    return (is_plain and adds_up(held)) or (
        rank.scale == "number" and held.adds_up is None and held.column.unit not in _NO_TOTALS
    )


def _group_figure(draft: Draft, rank: Rank, held: Field, unless_said: Any) -> Measure:
    if draft.stats:
        return draft.measure(draft.stats.pop(), held)
    said = [
        name_words(one.noun.tag.text)[0]
        for one in draft.of("quantity")
        if name_words(one.noun.tag.text)
    ]
    if any(Word("stat", "mean") in grammar_words().get((word,), ()) for word in said):
        return draft.measure("mean", held)  # "The pen with the poorest average daily gain"
    names_rows = draft.names_subject or draft.of_creatures or draft.subject.log
    if rank.scale not in PLAIN_SCALES and not names_rows:
        if (
            draft.focus
            and draft.focus.cued("rank")
            and draft.focus.field
            and draft.focus.field.column.link
        ):
            raise draft.binder.lacks(f"“{rank.scale}” of a {draft.focus.noun.tag.text}")
        draft.binder.cost += 1  # "The biggest plot" is more likely about the plot's own size.
        draft.binder.notes.append(
            f"Ranked by the single {rank.end} {held.label}; say “on average” for the mean."
        )
    if unless_said == "sum" and expansion_column(draft.subject):
        draft.per = draft.per or "ha"  # Bare totals would favour the trees of the larger plots.
    return draft.measure(unless_said, held)
