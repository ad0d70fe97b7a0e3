"""Decides what a question counts, adds up or averages."""

from dataclasses import replace

import numpy as np

from ...lexicon.tags import Word
from ...lexicon.vocabulary import (
    grammar_words,
    is_a_past_form,
    is_listed,
    sections,
)
from ...query.fields import Field, names_things
from ...query.query import Threshold
from ...words import units
from ...words.text import name_words
from ..phrases import Telling, UnreadableError
from .amounts import (
    adds_up,
    fits_unit,
    holds_events,
    is_a_grade,
    is_flow,
    is_liveweight,
    mentions,
)
from .counting import counted_measure
from .draft import Draft
from .filtering import words_for_none
from .mentioning import unclear
from .ratios import ratio_measure
from .tallying import count_groups
from .unsaid import take_unsaid_figure


def sum_up(draft: Draft) -> bool:
    """Sets the draft's measures. False if the question asks for rows instead."""
    _take_the_takings(draft)
    _drop_the_stuff(draft)
    if _totals_an_amount(draft):
        draft.request = replace(draft.request, said=draft.request.said | {"much": 0})
    if _names_heads_handled(draft):
        draft.request = replace(draft.request, said=draft.request.said | {"count": 0})
    take_unsaid_figure(draft)
    if _averages_averages(draft):
        draft.stats = ["mean"]
    request = draft.request
    is_of_both = draft.of_creatures and any(
        one.cued("joined") and (one.is_loose or request.has("count"))
        for one in draft.of("quantity")
    )
    if is_of_both and len(draft.figures) == 1:
        raise unclear("which figures to add")  # "Hens and males together"
    if not request.has("count", "share"):
        draft.refuse_unjoined(draft.figures)
    _take_the_figure_tested(draft)
    only_counts = bool(draft.stats or draft.groups) and not (draft.figures or draft.shown())
    is_what_they_did = request.opening == "what" and request.has("had")
    if (
        only_counts
        and is_what_they_did
        and not (request.has("count", "share", "times") or draft.formulas)
    ):
        raise unclear("which measure is meant")  # "What have the sales brought in" is no count.
    if ratio := ratio_measure(draft):
        if draft.stats == ["mean"] and not draft.groups:
            draft.stats = []
        draft.measures = draft.formulas or [ratio]
    elif request.has("count") and draft.focus and draft.focus_groups:
        count_groups(draft, draft.focus)
        return True
    elif request.has("count") or only_counts:
        if _count(draft):
            return True
    elif draft.stats and draft.figures:
        _statistics(draft)
    elif draft.figures and _asks_for_states(draft):
        draft.groups = []
        return False
    elif draft.groups and _only_says_which(draft):
        draft.require(draft.figures.pop())  # "The pits that have a height"
        draft.measures, draft.parts["having"] = (
            [draft.measure("count")],
            [Threshold(op=">", value=0)],
        )
    elif draft.figures and (draft.groups or _means_total(draft)):
        draft.measures = [draft.measure(_unsaid_stat(draft, held), held) for held in draft.figures]
        draft.figures = []
    elif _could_be_summed_either_way(draft):
        stat = draft.binder.pick([(0, "sum"), (0, "mean")])
        draft.measures = [draft.measure(stat, draft.figures.pop())]
    else:
        return False
    _settle_groups(draft)
    return True


def _take_the_figure_tested(draft: Draft) -> None:
    """After "lots over 900 kg", "what do they add up to" is their weight."""
    tested = [one.field for one in draft.filter.tests if one.field and one.field.column.is_quantity]
    is_open = not (draft.figures or draft.request.has("count", "share") or draft.of_creatures)
    is_asked = draft.stats == ["sum"] and {"add", "up"} <= draft.binder.words
    if is_open and is_asked and len(tested) == 1 and adds_up(tested[0]):
        draft.figures = tested


def _drop_the_stuff(draft: Draft) -> None:
    """ "Tonnes of forage" are one figure, though a column says which forage."""
    for one in (
        draft.of("category")
        if draft.request.has("of_a_stuff")
        and draft.request.opening in ("", "count", "much", "stat")
        else ()
    ):
        is_own = one.field and not (one.field.path or names_things(one.field.linked()))
        if is_own and one.noun.cues == {"of"} and not (one.is_plural or draft.figures):
            draft.mentions.remove(one)
            draft.names_subject = True


def _names_heads_handled(draft: Draft) -> bool:
    """ "Plants dispatched in March" asks how many, and not for the dispatches."""
    only_says_where = draft.request.opening == "" and not (
        draft.of("subject") or draft.filter.pins()
    )
    is_stock = (
        draft.of_creatures and draft.binder.by_meaning("head_count") and not draft.subject.log
    )
    if (
        is_stock
        and only_says_where
        and not (draft.figures or draft.stats or draft.shown() or draft.unit)
    ):
        return not draft.request.has(
            "which", "what", "show", "much", "share", "each"
        )  # "Eels in hall 2?"
    deeds = [is_a_past_form(mention.noun.tag.text.lower()) for mention in draft.of("subject")]
    deeds += [is_a_past_form(span.name.text.lower()) for span in draft.request.spans if span.name]
    asks_more = draft.request.has("which", "what", "show", "when", "much", "share") or draft.unit
    is_bare = not (asks_more or draft.figures or draft.stats or draft.shown())
    return draft.of_creatures and deeds == [True] and is_bare and holds_events(draft.subject)


def _only_says_which(draft: Draft) -> bool:
    figures = draft.of("quantity")
    is_had = len(figures) == len(draft.figures) == 1 and figures[0].noun.cues == {"have"}
    is_plain = not (
        draft.stats or draft.unit or draft.request.has("each", "by", "much", "them", "it", "and")
    )
    return is_had and is_plain and not (figures[0].is_plural or adds_up(draft.figures[0]))


def _take_the_takings(draft: Draft) -> None:
    """ "Total sales" are money, where the sales have a sum of it."""
    is_open = not (
        draft.figures or draft.unit or draft.of_creatures or draft.request.has("count", "times")
    )
    is_of_sales = any(is_listed(mention.noun.tag, "turnover") for mention in draft.of("subject"))
    if is_open and is_of_sales and draft.stats == ["sum"]:
        draft.figures = list(
            filter(None, [draft.binder.pick_field(draft.binder.by_meaning("cost"))])
        )


def _averages_averages(draft: Draft) -> bool:
    """ "Mean weight at 21 days" is one figure, though each row has a mean weight of its own."""
    said = [name_words(mention.noun.tag.text)[:1] for mention in draft.of("quantity")]
    says_mean = len(said) == 1 and Word("stat", "mean") in grammar_words().get(tuple(said[0]), ())
    tests = draft.filter.tests
    is_of_many = bool(tests) and not any(test.is_thing for test in tests)
    wants_rows = draft.request.has("which", "show", "when", "each", "count") or draft.wants_latest
    return says_mean and is_of_many and not (wants_rows or draft.stats or draft.groups)


def _could_be_summed_either_way(draft: Draft) -> bool:
    """ "Volume in June" wants one figure. Where it may or may not add up, both are offered."""
    if len(draft.figures) != 1 or draft.figures[0].adds_up is False or draft.figures[0].path:
        return False
    wants_rows = draft.names_rows or draft.each_row or draft.wants_latest or draft.shown()
    is_told = draft.request.has(
        "which", "show", "when", "all", "be", "was", "have", "it", "them", "selection"
    )
    period, tests = draft.filter.period, draft.filter.tests
    is_many = (period and period.start != period.end) or (tests and not draft.subject.log)
    is_state = draft.subject.log and (
        draft.figures[0].column.meaning == "weight"
        or not (draft.figures[0].adds_up or holds_events(draft.subject))
    )
    return bool(is_many) and not (
        wants_rows or is_told or is_state or any(one.is_thing or one.is_figure for one in tests)
    )


def _totals_an_amount(draft: Draft) -> bool:
    """ "What has line 6 yielded altogether" is never the number of its entries."""
    names_rows = any(mention.is_plural for mention in draft.of("subject"))
    is_summed = draft.stats == ["sum"] or (bool(draft.stats) and holds_events(draft.subject))
    # "Eggs collected yesterday" names the log by what was done, and so asks how many.
    named = [mention.noun.tag.text.split() for mention in draft.of("subject")]
    is_done = any(len(words) > 1 and words[-1].endswith("ed") for words in named)
    if is_done and not (draft.stats or draft.request.has("which", "show", "when", "times")):
        return any(map(is_flow, draft.binder.quantities()))
    is_used = draft.request.opening == "" and draft.request.has("had") and _is_of_a_stuff(draft)
    is_summed |= is_used and not draft.names_rows  # "Sow rolls used in September"
    if not is_summed or names_rows or draft.of_creatures or draft.request.has("count", "times"):
        return False
    return not draft.shown() and any(map(is_flow, draft.binder.quantities()))


def _is_of_a_stuff(draft: Draft) -> bool:
    """Whether it opens with a product: "diesel issued this month"."""
    first = draft.filter.tests[0] if draft.filter.tests else None
    is_a_product = (
        first
        and first.field
        and first.test.start == 0
        and not first.is_thing
        and first.test.options
    )
    return bool(is_a_product) and (
        draft.request.has("using")
        or mentions(first.test.text if first else "", sections()["things"]["produce"])
    )


def _count(draft: Draft) -> bool:
    """True for a statistic of head counts: "the average number of fish in a pond"."""
    has_statistic = any(mention.noun.stats for mention in draft.of("quantity"))
    if has_statistic and draft.request.has("count") and draft.request.has("and"):
        raise UnreadableError("Ask for the number and the other figure one at a time.")
    if draft.request.opening == "scale" and draft.figures:
        raise unclear("what to count")
    draft.stats = [stat for stat in draft.stats if stat != "sum"]
    is_a_tally = any(adds_up(held) or held.adds_up is None for held in draft.figures[:1])
    is_for_one = any(
        not m.is_plural and m.field and m.field.linked().is_key for m in draft.of("category")
    )
    if draft.stats and not (draft.groups or draft.of_creatures or is_a_tally or is_for_one):
        raise unclear("which measure is meant")
    _require_kinds(draft)
    measure = counted_measure(draft)
    places = [m for m in draft.of("category") if not m.is_plural and not m.cued("all")]
    if draft.stats and len(places) == 1 and not draft.groups:  # "…does a plot have, on average"
        draft.groups = [draft.group(places[0])]
        draft.request = replace(draft.request, said=draft.request.said | {"each": 0})
    is_statistic = bool(draft.stats and measure.column and (draft.each_row or not draft.groups))
    if is_statistic:
        draft.each_row = False
        measure = measure.model_copy(update={"stat": draft.stats.pop()})
    draft.measures = [measure]
    return is_statistic


def _require_kinds(draft: Draft) -> None:
    """ "How many readings have a remark" counts those where it is filled in."""
    for mention in draft.of("category", "time"):
        held = mention.field
        is_had = mention.noun.cues == {"have"} and not mention.is_plural and draft.names_rows
        is_had = is_had or (
            draft.names_rows
            and not mention.noun.cues
            and not mention.is_plural
            and held
            and held.column.kind == "text"
            and bool(words_for_none(held))
            and not draft.is_fixed(mention)
        )
        if (
            is_had
            and held
            and held.path == ()
            and (held.own.blank.any() or (held.column.kind == "text" and words_for_none(held)))
        ):
            draft.require(held)
            draft.mentions.remove(mention)


def _settle_groups(draft: Draft) -> None:
    stat = draft.measures[0].stat
    if draft.each_row and not draft.groups:
        if stat in ("sum", "share", "formula"):
            draft.groups = [draft.key_group()]
        elif stat == "count":
            raise unclear("what to count")
    if len(draft.stats) == 1 and draft.groups:  # "The average number of trees per plot"
        by_time = any(isinstance(group.step, str) for group in draft.groups)
        is_even = stat == "share" and not (draft.part or draft.part_places)
        if is_even or len(draft.groups) > 1 or not (by_time or draft.request.has("each", "by")):
            raise unclear("which measure is meant")
        draft.parts["overall"] = draft.stats.pop()


def _unsaid_stat(draft: Draft, held: Field) -> str | None:
    is_laid_out = _is_a_run(held) and draft.unit and draft.request.opening in ("", "much", "count")
    is_laid_out = is_laid_out and not any(
        is_listed(one.noun.tag, "a_length") for one in draft.of("quantity")
    )
    if _is_an_amount(draft, held) or is_laid_out or (is_liveweight(held) and not draft.groups):
        return "sum"
    # Whole numbers of no known meaning may be tallies or scores, so both ways are offered.
    column = held.column
    is_bare = not (column.unit or column.meaning or is_a_grade(held))
    is_a_bulk = units.kind_of(column.unit or "") in ("mass", "volume") and not held.table.log
    is_unknown = held.adds_up is None and (is_bare or (is_a_bulk and column.meaning is None))
    return draft.binder.pick([(0, "mean"), (0, "sum")]) if is_unknown else "mean"


def _is_an_amount(draft: Draft, held: Field) -> bool:
    return adds_up(held) or (draft.request.has("much", "of_a_stuff") and held.adds_up is None)


def _asks_for_states(draft: Draft) -> bool:
    """ "The pH of each pond" is each pond's latest reading, not its mean."""
    is_timeless = not (draft.filter.period or draft.request.has("much"))
    is_state = not (is_flow(draft.figures[0]) or draft.subject.tally)
    return draft.groups_are_owner() and is_timeless and is_state


def _is_extent(held: Field) -> bool:
    return fits_unit(held, "L") or fits_unit(held, "ha")


def _is_a_run(held: Field) -> bool:
    """A length of line, fence or road."""
    is_along = held.table.layer.shape == "line" and held.column.meaning in (None, "length")
    is_along |= mentions(held.column.name, sections()["things"]["runs"]) and not held.table.log
    return is_along and fits_unit(held, "m")


def _means_total(draft: Draft) -> bool:
    """Whether a bare "feed in June" asks for the total, rather than for each row."""
    request, subject = draft.request, draft.subject
    adds = all(
        _is_an_amount(draft, held)
        if held.table.log or _is_extent(held) or request.has("of_a_stuff")
        else adds_up(held)
        for held in draft.figures
    )
    is_in_units = bool(request.unit) and request.has("much", "count") and request.opening != "scale"
    adds = adds or (
        is_in_units and all(is_liveweight(one) or _is_a_run(one) for one in draft.figures)
    )
    is_of_the_herd = request.has("all") and not draft.names_rows  # "the weight of the whole herd"
    adds = adds or (is_of_the_herd and all(map(is_liveweight, draft.figures)))
    picks_rows = draft.filter.pins() or draft.each_row or (draft.wants_latest and subject.log)
    is_one_stretch = draft.figures[0].column.meaning == "area" and not (
        draft.names_subject or request.has("it")
    )
    picks_rows = picks_rows or (
        request.opening == "scale" and not (request.has("all") or is_one_stretch)
    )
    if not adds or picks_rows or request.has("when") or draft.figures[0].path or draft.shown():
        return False
    is_whose = any(mention.cued("adjoining") for mention in draft.of("quantity"))  # "sales amount"
    # "Sales in dollars" is one sum, said in that currency.
    is_whose |= any(
        m.cued("in") and m.field and m.field.column.meaning == "cost" for m in draft.of("quantity")
    )
    lists = (
        draft.names_subject
        and not (is_whose and (draft.subject.log or holds_events(subject)))
        and (
            request.has("which", "show")
            or subject.layer.shape == "polygon"
            or (
                draft.names_rows and draft.mentions[0].role == "subject" and not request.has("what")
            )
        )
    )
    return request.has("much", "all") or not lists


def _statistics(draft: Draft) -> None:
    if (
        draft.of_creatures
        and "mean" in draft.stats
        and any(held.column.meaning == "weight" and is_flow(held) for held in draft.figures)
    ):
        raise draft.binder.lacks("average weight")  # A load's weight is not a bird's.
    if (draft.subject.log or not draft.names_subject) and any(held.path for held in draft.figures):
        # A sheep that was treated twice would weigh twice in the mean.
        raise unclear("whose figure is meant")
    steps = [group for group in draft.groups if isinstance(group.step, str)]
    is_rate = (
        draft.stats in (["mean"], ["median"])
        and is_flow(draft.figures[0])
        and draft.figures[0].column.meaning != "price"
        and not (steps and steps[0].step == "year" and draft.binder.says("a_weighing"))
        and (len(draft.groups) > 1 or not draft.request.has("by", "for_each"))
        and not (len(draft.groups) > 1 and _asks_for_each_step(draft))
        and any(isinstance(noun.tag, Word) and noun.makes_groups for noun in draft.request.nouns)
    )
    if steps and is_rate:  # "Average daily feed" is the mean of the days' totals.
        if len(draft.groups) == 1 and draft.describes_rows and is_daily(draft):
            raise unclear("which average is meant")  # Of those rows, or of their days' totals
        if len(draft.groups) == 1:
            draft.measures = [draft.measure("sum", draft.figures.pop(0))]
            return
        draft.groups.remove(steps[0])
        if not (draft.groups_are_owner() and steps[0].step == "day" and is_daily(draft)):
            raise UnreadableError("Ask for that average for one at a time.", Telling.SPECIFIC)
    # "Average height and total volume" pairs them; "min and max height and girth" does not.
    own = {m.field.column.name: m.noun.stats for m in draft.of("quantity") if m.field}
    paired = len(draft.figures) > 1 and all(own.get(held.column.name) for held in draft.figures)
    draft.measures = [
        draft.measure(stat, held)
        for held in draft.figures
        for stat in (own[held.column.name] if paired else draft.stats)
    ]
    draft.figures, draft.stats = [], []


def _asks_for_each_step(draft: Draft) -> bool:
    """ "By month and pond" does, and "daily, for each pond" does not."""
    steps = [noun.tag for noun in draft.request.nouns if isinstance(noun.tag, Word)]
    return draft.request.has("by", "for_each") and Word("every", "day") not in steps


def is_daily(draft: Draft) -> bool:
    """Whether the log has at most one row a day for each thing."""
    log = draft.subject.log
    if log is None or log.owner is None:
        return False
    owners, days = (draft.subject.values[column.name] for column in (log.owner, log.time))
    visits = np.unique(np.column_stack([owners.data, days.data]), axis=0)
    return days.kind == "date" and len(visits) == len(days)
