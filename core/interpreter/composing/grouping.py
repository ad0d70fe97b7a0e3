"""Decides a question's groups, and the tests on whole groups."""

import math
from dataclasses import replace
from datetime import timedelta

import numpy as np

from ...lexicon.tagger import Lexicon
from ...lexicon.tags import Name
from ...lexicon.vocabulary import is_a_past_form
from ...measures.limits.queries import IDEAL, LIMIT
from ...query.fields import Field, names_things
from ...query.joins import paths_from
from ...query.query import AVERAGE, Group, Period, Threshold
from ...words.text import name_words
from ..phrases import NEGATIVES, Telling, Test, UnreadableError, stray
from .amounts import adds_up, is_flow, mentions
from .bounds import Bound
from .draft import Draft
from .measuring import is_daily
from .mentioning import Mention, unclear

_WORST = {">": "max", ">=": "max", "<": "min", "<=": "min"}


def take_groups(draft: Draft) -> None:
    request = draft.request
    is_a_part = request.has("share") and bool(request.tests)  # "What share is held by big trees"
    # "According to the daily sheet" says where to look.
    draft.each_row = any(
        mention.cued("each")
        or (mention.cued("by") and not (draft.subject.log or is_a_part or mention.cued("all")))
        for mention in draft.of("subject")
        if not (is_a_past_form(mention.noun.tag.text.lower()) and (draft.figures or draft.unit))
    )
    # "The plots, and how many trees in each"
    each_trails = request.has("each") and not any(m.cued("each") for m in draft.mentions)
    for mention in draft.of("category", "step", "time"):
        is_meant = each_trails and not draft.groups and mention is not draft.focus
        is_counted = any(
            one.cued("count")
            and one is not mention
            and one.field
            and mention.field
            and one.field.address == mention.field.address
            for one in draft.mentions
        )
        if is_counted and mention.noun.makes_groups:
            draft.mentions.remove(mention)  # "How many trees, by treeID"
        elif mention.noun.makes_groups or is_meant:
            _refuse_one_group(draft, mention)
            draft.groups.append(draft.group(mention))
    if request.has("classes"):
        _group_by_class(draft)
    several = [t.field for t in draft.filter.tests if t.field and t.op == "=" and len(t.values) > 1]
    if request.has("versus") or any(test.joined_by == "versus" for test in request.tests):
        if len(several) != 1 and (several or not draft.groups):
            raise unclear("what to compare")
        for held in several:
            group = Group(column=draft.binder.ref(held))
            if not (held.is_key and held.path == ()) and group not in draft.groups:
                draft.groups.append(group)
    if request.has("each") and not draft.groups and not draft.each_row:
        if len(several) == 1:
            draft.groups.append(Group(column=draft.binder.ref(several[0])))
        elif draft.subject.layer.shape == "polygon" or draft.subject.log:
            draft.each_row = True
        else:
            raise unclear("what “each” refers to")


def _refuse_one_group(draft: Draft, mention: Mention) -> None:
    """ "For each subplot of plot 7" cannot be for each plot."""
    if mention.role == "category" and (held := mention.field):
        for test in draft.filter.tests:
            is_one = test.field and test.op == "=" and len(test.values) == 1 and test.is_thing
            if is_one and test.field and test.field.linked().address == held.linked().address:
                raise draft.binder.lacks(f"“{mention.noun.tag.text}” within {test.test.text}")


def _group_by_class(draft: Draft) -> None:
    width = draft.request.class_width
    bands = [one for one in draft.filter.tests if one.op == "between" and one.is_figure]
    if (
        len(bands) == 1
        and width is None
        and not (draft.of("quantity") or draft.request.has("each", "by"))
    ):
        ops = (">=", "<=" if draft.request.has("inclusive") else "<")
        low, high = (
            replace(bands[0], op=op, values=(end,))
            for op, end in zip(ops, bands[0].values, strict=True)
        )
        draft.filter.tests = [one for one in draft.filter.tests if one is not bands[0]] + [
            low,
            high,
        ]
        return  # "The 30 to 40 cm class" is one class, and 40 begins the next.
    named = [m for m in draft.of("quantity") if not m.noun.stats or m.cued("by", "each")][-1:]
    categories = draft.of("category")
    if not named and categories:  # "species distribution"
        draft.groups.append(draft.group(categories[0]))
        draft.focus = None
        return
    held = named[0].field if named and named[0].field else draft.binder.on_scale("size")
    said = [m for m in draft.of("quantity") if m.field and m.field.column == held.column]
    if named and len(said) < 2:
        draft.figures = [one for one in draft.figures if one.column != held.column]
    step = width.value if width else _round_step(held.own.data)
    draft.groups.append(Group(column=draft.binder.ref(held), step=step, unit=width and width.unit))


def _round_step(data: np.ndarray) -> float:
    """A class width of 1, 2 or 5 times a power of ten that gives about ten classes."""
    filled = data[~np.isnan(data)]
    rough = (float(np.ptp(filled)) if len(filled) else 0) / 10 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


def take_having(draft: Draft) -> None:
    """Tests on whole groups: "more than 10 trees", "average pH under 7"."""
    if draft.focus_groups and any(t.is_figure and AVERAGE in t.values for t in draft.filter.tests):
        raise unclear("which average is meant")
    on_rows_below = any(
        t.is_figure and t.field and t.field.path is None for t in draft.filter.tests
    )
    if on_rows_below and draft.stats and not draft.figures:
        raise unclear("what the total is of")
    bounded = [at for at, test in enumerate(draft.filter.tests) if test.is_figure]
    tested = [draft.filter.tests[at].field for at in bounded]
    is_summed_up = draft.stats in (["mean"], ["sum"]) and _is_unspent(draft, tested)
    if draft.focus_groups and is_summed_up and len(bounded) == 1:
        test = draft.filter.tests[bounded[0]]  # "Ponds where the average crab is under 480 g"
        draft.figures = []
        draft.filter.tests[bounded[0]] = replace(
            test, test=replace(test.test, stat=test.test.stat or draft.stats[0])
        )
    for at, test in enumerate(draft.filter.tests):
        is_mean = test.field and test.field.column.meaning == "average_weight"
        if is_mean and test.test.stat == "mean" and not (draft.focus_groups or draft.groups):
            draft.filter.tests[at] = replace(test, test=replace(test.test, stat=None))
    for test in [t for t in draft.filter.tests if t.is_on_groups or _is_on_total(draft, t)]:
        if not (draft.focus_groups or draft.groups or draft.per):
            raise UnreadableError(f"Say what “{test.test.text}” is for: each plot, for instance.")
        if test.test.stat == "mean" and draft.focus_groups and draft.groups:
            if [group.step for group in draft.groups] != ["day"] or not is_daily(draft):
                raise unclear("which average is meant")
            draft.groups = []  # "Goats that average over 3 litres a day"
        is_unnamed = test.is_figure and not (test.test.name or test.test.scale or test.test.stat)
        if (
            is_unnamed
            and draft.request.has("be")
            and not (
                draft.request.has("have", "had") or draft.stats or draft.per or draft.subject.shapes
            )
        ):
            draft.binder.cost += (
                2  # Hives that "are under 25 kg" weigh that; they did not yield it.
            )
        is_of_heads = test.field and test.field.column.meaning == "head_count"
        if (
            is_of_heads
            and draft.subject.log
            and not (draft.names_subject or draft.request.has("had"))
        ):
            draft.binder.cost += 2  # A batch with under 400 plants has not sent that many away.
        is_a_choice = test.op != "between" and len(test.values) != 1
        if test.op == "not between" or test.test.against or is_a_choice:
            raise stray(test.test)
        if test.field is None and test.test.name is None:  # "harvested at least 3 times"
            draft.figures = []
        if test.test.stat != "":
            _measure_to_test(draft, test)
        draft.filter.tests.remove(test)
        draft.unit = test.unit or draft.unit
        ops = (">=", "<=") if test.op == "between" else (test.op,)
        limits = [Threshold(op=op, value=float(v)) for op, v in zip(ops, test.values, strict=True)]
        draft.parts["having"] = [*draft.parts.get("having", []), *limits]


def _is_unspent(draft: Draft, tested: list[Field | None]) -> bool:
    """Whether nothing else is there for the statistic to be of."""
    request = draft.request
    asks_more = request.rank or request.unit or request.has("count", "each", "by", "much", "share")
    addresses = {one.address for one in tested if one}
    others = [one for one in draft.figures if one.address not in addresses]
    return not (others or draft.formulas or asks_more)


def _is_on_total(draft: Draft, test: Bound) -> bool:
    """ "Which ponds got over 200 kg of feed" tests each pond's total, not each entry."""
    held = test.field
    if not (held and test.is_figure and held.path == () and adds_up(held)) or test.alternatives:
        return False
    if {LIMIT, IDEAL} & set(test.values):  # A limit holds for each row.
        return False
    names_rows = any(
        one is not draft.focus
        and not (
            one.is_plural
            and not one.noun.cues
            and one.noun.tag.start > test.test.end
            and draft.request.has("comma")
        )  # "…, going by the lots"
        and (one.is_plural or not one.cued("all"))
        and not (
            one.cued("all") and one.cued("in") and draft.request.has("them")
        )  # "across all their"
        for one in draft.of("subject")
    )
    is_of_one_event = (
        draft.request.has("and")
        and draft.describes_rows
        and any(
            one is not test
            and one.field
            and one.field.path == ()
            and one.test.options
            and not one.is_thing
            for one in draft.filter.tests
        )
    )  # "Were assisted and had under 12 born"
    is_at_some_time = draft.request.has("ever") and not draft.request.has("so_far")
    is_now = draft.request.has("latest", "now") and not (
        draft.request.has("presently") and not draft.subject.log
    )
    picks_rows = (
        names_rows
        or is_of_one_event
        or is_at_some_time
        or is_now
        or draft.request.has("never", "lacking")
    )
    return bool(draft.focus_groups or (draft.per and draft.focus)) and not picks_rows


def _measure_to_test(draft: Draft, test: Bound) -> None:
    if AVERAGE in test.values:
        raise unclear("which average is meant")
    unless_said = "count" if test.field is None else "sum" if test.is_figure else "distinct"
    measure = draft.measure(test.test.stat or unless_said, test.field)
    if draft.measures not in ([], [measure]):
        raise UnreadableError("I can test groups on one measure at a time.", Telling.SPECIFIC)
    draft.measures = [measure]
    if not draft.figures:  # "Over 150 deaths in total" has said its statistic.
        draft.stats = [
            stat
            for stat in draft.stats
            if stat != measure.stat and (stat, measure.stat) != ("sum", "count")
        ]
    period = draft.filter.period
    if not test.is_on_groups and not (period and period.start == period.end):
        draft.binder.notes.append(f"Took “{test.test.text}” to be about the total.")


def take_both(draft: Draft) -> None:
    """ "Which plots have both teak and mahogany": those with two of those two species."""
    says_both = draft.request.has("both")  # "In both plot 1 and plot 2"
    wanted = [
        t for t in draft.filter.tests if t.wants_all or (says_both and t.test.joined_by == "and")
    ]
    is_listing = not (draft.request.rank or draft.stats or draft.figures or draft.groups)
    if len(wanted) == 1 and draft.focus_groups and is_listing and "having" not in draft.parts:
        test = wanted[0]
        if (
            test.is_thing or len(test.values) == test.test.listed
        ):  # Not so where "oak" names several species.
            draft.filter.tests.remove(test)
            draft.filter.tests.append(replace(test, test=replace(test.test, joined_by="or")))
            draft.measures = [draft.measure("distinct", test.field)]
            draft.parts["having"] = [Threshold(op="=", value=len(test.values))]


def take_absence(draft: Draft) -> None:
    """ "No", "never" and "not", where they did not attach to any one test."""
    request, tests = draft.request, draft.filter.tests
    if request.has("vacant"):
        _keep_vacant(draft)
        return
    unrecorded = [
        test
        for test in tests
        if test.op == "blank"
        and (test.test.op == "none" or (test.field and is_flow(test.field) and draft.filter.period))
    ]
    is_in_any = request.has("any") and not draft.names_rows  # "no reading on any visit"
    is_of_groups = draft.focus_groups and not (
        (draft.names_subject and not is_in_any) or request.has(*NEGATIVES)
    )
    if len(unrecorded) == 1 and is_of_groups and (held := unrecorded[0].field) and held.path == ():
        # "Ponds with no oxygen reading" have none at all, not just one that is blank.
        tests.remove(unrecorded[0])
        draft.figures.insert(0, held)
        _keep_empty_groups(draft, [])
        return
    at = next((request.said[role] for role in NEGATIVES if role in request.said), None)
    if at is None and not _asks_what_is_not_there(draft):
        return
    verb_at = request.said.get("have", -1)
    if at and request.has("never") and 0 <= verb_at < at and draft.focus_groups:
        at = verb_at  # "Which plots has Mutai never visited"
    later = [test for test in tests if test.test.start > (at or 0)]
    if request.has("paying") and not later:
        raise draft.binder.lacks("payment")
    lacked = [mention for mention in draft.mentions if mention.cued("lacking", "never")]
    below = [test.field.table.name for test in later if test.field and test.field.path is None]
    heads = draft.binder.by_meaning("head_count")
    if [one.role for one in lacked] == ["creatures"] and heads and not (later or draft.subject.log):
        tests.append(Bound(Test(), heads[0][1], "=", (0,)))  # "Tanks with no fish"
    elif not (later or draft.focus_groups) and (earlier := _not_since(draft, at or 0)):
        draft.filter.period = earlier
    elif draft.focus_groups and _is_one_bound(draft, later):
        _keep_within(draft, later[0])
    elif draft.focus_groups:
        _keep_empty_groups(draft, [test for test in tests if test not in later])
    elif below and (later[0].field in draft.filter.fields_below() or draft.of("below")):
        draft.parts["without"] = below[0]
    elif len(lacked) == 1 and (request.frame or not later) and (layer := _layer_below(lacked[0])):
        draft.parts["without"] = layer
    elif later and not request.has("never") and all(one.role == "subject" for one in lacked):
        if later[0].op == "blank" and request.has("lacking"):
            raise unclear("what is lacking")  # "Nobody named them (no name)" says it twice.
        tests[tests.index(later[0])] = later[0].negated()
        # "Females that have not had tetanus" are goats, not doses of something else.
        draft.binder.cost += draft.subject.log is not None and not draft.names_subject
    else:
        raise unclear("what is to be left out")


def _not_since(draft: Draft, denied_at: int) -> Period | None:
    """ "Not checked since May" is "checked before May", where every row has its one date."""
    period, spans = draft.filter.period, draft.request.spans
    if not (period and period.start) or draft.subject.log or len(spans) != 1 or not spans[0].name:
        return None
    main = draft.subject.time.name if draft.subject.time else ""
    dated = draft.subject.values.get(period.column or main)
    is_open = period.end in (None, draft.binder.today) and not (period.after or period.before)
    if dated is None or dated.blank.any() or not is_open or spans[0].start < denied_at:
        return None
    return Period(column=period.column, end=period.start - timedelta(days=1))


def _is_one_bound(draft: Draft, tests: list[Bound]) -> bool:
    if len(tests) != 1 or not (draft.subject.log and draft.request.has("never")):
        return False
    test = tests[0]
    is_plain = test.op in _WORST and not (test.alternatives or isinstance(test.values[0], str))
    is_alone = all(one is test or one.is_thing for one in draft.filter.tests) and not (
        draft.figures
        or draft.groups
        or draft.request.rank
        or draft.parts.get("having")
        or draft.unit
    )
    return bool(
        is_plain and is_alone and test.field and not (test.field.path or is_flow(test.field))
    )


def _keep_within(draft: Draft, test: Bound) -> None:
    """ "Never over 0.4" goes by each one's highest, so that one never measured does not pass."""
    draft.filter.tests.remove(test)
    draft.measures, draft.unit = [draft.measure(_WORST[test.op], test.field)], test.unit
    limit = {"op": test.negated().op, "value": float(test.values[0])}
    draft.parts["having"] = [Threshold.model_validate(limit)]


def _keep_vacant(draft: Draft) -> None:
    """ "Empty paddocks" have no animals in them, and "empty ponds" a head count of nought."""
    heads, focus = draft.binder.by_meaning("head_count"), draft.focus
    if focus is None or draft.subject.log or draft.request.has(*NEGATIVES) or draft.figures:
        raise unclear("what “empty” means")
    if focus.role == "subject" and heads:
        if heads[0][1].own.blank.any():
            raise unclear("what “empty” means")
        draft.filter.tests.append(Bound(Test(), heads[0][1], "=", (0,)))
    elif (
        focus.field
        and (focus.field.column.link or focus.field.path)
        and names_things(focus.field.linked())
    ):
        _keep_empty_groups(draft, draft.filter.tests)
    else:
        raise unclear("what “empty” means")


def _layer_below(mention: Mention) -> str | None:
    tag = mention.noun.tag
    senses = tag.senses if isinstance(tag, Name) and mention.role == "below" else ()
    layers = [sense for sense in senses if sense.column is None]
    return min(layers, key=lambda sense: sense.cost).layer if layers else None


def _asks_what_is_not_there(draft: Draft) -> bool:
    """ "Which species are not in plot A" asks for those with no tree there: it turns the test."""
    tests, places, focus = draft.filter.tests, draft.filter.places, draft.focus
    asks_more = draft.names_subject or draft.request.rank or draft.figures or draft.stats
    if asks_more or not (focus and focus.field and draft.focus_groups):
        return False
    elsewhere = [
        at
        for at, test in enumerate(tests)
        if test.op == "!=" and test.field and names_things(test.field.linked())
        if test.field.column != focus.field.column
    ]
    outside = [at for at, (place, _) in enumerate(places) if place.relation == "outside"]
    if len(elsewhere) + len(outside) != 1:
        return False
    for at in elsewhere:
        tests[at] = tests[at].negated()
    for at in outside:
        places[at] = places[at][0].model_copy(update={"relation": "inside"}), places[at][1]
    return True


def _keep_empty_groups(draft: Draft, earlier: list[Bound]) -> None:
    has_too = any(t.field and t.field.path == () and not t.is_thing for t in earlier)
    if has_too or draft.parts.get("having") or draft.request.rank:
        raise UnreadableError(
            "That asks what they have and what they lack at once. Ask in two steps.",
            Telling.SPECIFIC,
        )
    if draft.focus and not (
        draft.focus.is_plural or draft.focus.noun.cues or draft.request.has("any", "with")
    ):
        raise unclear("what is asked for")
    if draft.of_creatures and draft.subject.log and not (draft.figures or draft.names_subject):
        raise draft.binder.lacks("head count")
    is_unnamed = not (draft.figures or draft.names_subject or draft.filter.tests)
    if is_unnamed and any(
        one.cued("lacking") and one.field and one.field.path for one in draft.mentions
    ):
        raise unclear("what is lacking")  # A horse with no paddock may have had treatments.
    home = draft.focus.field.linked().table.name if draft.focus and draft.focus.field else ""
    snapshot = draft.binder.snapshot
    below = [one for one in snapshot.tables.values() if paths_from(snapshot, one).get(home)]
    is_passed_over = draft.binder.says("a_sampling") and not mentions(draft.subject.name, "sample")
    if is_unnamed and is_passed_over and len(below) > 1:
        raise unclear("what is lacking")
    flow = next(filter(is_flow, draft.figures), None)
    counted = next(iter(draft.figures), None)
    if counted and counted.path:
        raise unclear("whose figure is meant")
    _keep_to_its_sort(draft)
    draft.measures = [draft.measure("sum", flow) if flow else draft.measure("count", counted)]
    draft.parts["having"] = [Threshold(op="=", value=0)]
    draft.figures = []


def _keep_to_its_sort(draft: Draft) -> None:
    """A litter's `doe` links to all the rabbits, but a buck is no doe without a litter."""
    column = draft.focus.field.column if draft.focus and draft.focus.field else None
    if not (column and column.link):
        return
    words = tuple(name_words(column.name))
    for option in Lexicon.of(draft.binder.snapshot).entries.find(words, column.name, False):
        reached = draft.binder.reach(option.layer, option.column)
        if reached and option.layer == column.link.layer and option.cost < 1.1:
            draft.filter.tests.append(Bound(Test(), reached[1], "=", option.values))
            return
