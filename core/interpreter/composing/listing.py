"""Questions that ask for rows or groups to be listed."""

from dataclasses import replace

from ...lexicon.vocabulary import phrases, sections
from ...query.fields import Field, own_field
from ...query.joins import paths_from
from ...query.query import Threshold
from ...words.meanings import TAXA, split_unit
from ..phrases import Telling, UnreadableError
from .amounts import holds_events, is_a_flag, is_flow
from .counting import names_readings
from .draft import Draft
from .measuring import sum_up
from .mentioning import Mention, unclear
from .ratios import spread_kind
from .tallying import is_lacked_by_it, judge_at_latest, refuse_borrowed_scale, refuse_both

_ANY = Threshold(op=">", value=0)


def list_groups(draft: Draft) -> None:
    """ "Which plots have teak": the groups that have any rows, or pass a test."""
    focus = draft.focus
    if spread_kind(draft) and "having" not in draft.parts:
        sum_up(draft)
        return
    if focus and draft.focus_groups and _is_a_cell(draft, focus):
        list_rows(draft)
        return
    if (
        focus
        and draft.stats == ["sum"]
        and not focus.cued("which", "what", "show")
        and draft.request.has("much")
    ):
        draft.focus = None  # "How much have the ponds caught altogether" is one total.
        sum_up(draft)
        return
    request = draft.request
    is_what_they_did = (
        request.opening == "what"
        and bool(focus and focus.is_plural)
        and bool(draft.figures)
        and request.has("have", "was")
        and not request.has("be")
    )
    opens_with_a_figure = is_what_they_did or (
        request.opening in ("much", "count", "share") and (request.unit or request.has("share"))
    )
    is_uncued = focus and not focus.cued("which", "show", "count", "distinct")
    is_uncued = is_uncued and not (
        focus and focus.cued("what") and focus.noun.tag.start <= len("what ")
    )
    if (
        focus
        and opens_with_a_figure
        and is_uncued
        and not (draft.groups or draft.parts.get("having"))
    ):
        if not (focus.is_plural and focus.field and (focus.field.column.link or draft.stats)):
            raise unclear("what to group by")
        draft.focus = None  # "How many kilos came off Ann's beds" is one total.
        sum_up(draft)
        return
    if focus and focus.field and is_a_flag(focus.field) and (focus.cued("have") or focus.is_plural):
        raise unclear("what is asked for")
    is_a_stuff = focus and focus.role == "category" and not (focus.is_plural or focus.noun.cues)
    if (
        focus
        and is_a_stuff
        and draft.stats == ["sum"]
        and request.unit
        and not request.has("each", "by")
        and not draft.parts.get("having")
    ):
        draft.mentions.remove(focus)  # "Fertiliser applied, total kg"
        draft.focus = None
        sum_up(draft)
        return
    is_one_figure = (
        request.opening == "what" and request.has("was") and not request.has("each", "by")
    )
    if focus and focus.is_plural and draft.stats and is_one_figure and "having" not in draft.parts:
        draft.focus = None  # "What did the bulls average" is not a figure for each bull.
        focus_alone = replace(focus, noun=replace(focus.noun, cues=frozenset({"of"})))
        draft.mentions[draft.mentions.index(focus)] = focus_alone
        sum_up(draft)
        return
    refuse_both(draft)
    if focus and draft.focus_groups:
        draft.binder.cost += 1.5 * is_lacked_by_it(draft, focus)
        refuse_borrowed_scale(draft, focus)
        judge_at_latest(draft, focus)
        draft.groups.insert(0, draft.group(focus))
    elif not draft.groups:
        draft.groups = [draft.key_group()]
    if not draft.measures:
        _measure_groups(draft, focus)
    # "Ponds with no readings, how many?" ends with its question.
    trails = request.has("count") and all(
        noun.tag.start < request.said["count"] for noun in request.nouns
    )
    if focus and (focus.cued("count") or (trails and "having" in draft.parts)):
        draft.parts["overall"] = "count"


def _is_a_cell(draft: Draft, focus: Mention) -> bool:
    """ "What species is X014" asks what some rows hold, not for groups."""
    if draft.parts.get("having"):
        return False
    reads_rows = (
        len([one for one in draft.shown() if not one.cued("have")]) > 1 or focus.role == "time"
    )
    asked = [one for one in draft.shown() if not one.cued("have", "joined", "which", "what")]
    if any(one is not focus for one in asked) and not draft.request.has("and", "with", "comma"):
        raise unclear("which column is meant")
    return draft.filter.pins() or (reads_rows and not draft.stats)


def _measure_groups(draft: Draft, focus: Mention | None) -> None:
    request, found = draft.request, draft.filter
    if (
        draft.stats == ["sum"]
        and not (draft.figures or draft.unit or request.has("count", "much", "each"))
        and sum(t.is_figure for t in found.tests) > 1
    ):
        draft.stats = []  # "Low oxygen and high ammonia together"
    counts_within = request.has("count") and not (focus and focus.cued("count"))
    asks_amount = (
        draft.stats
        or draft.per
        or draft.formulas
        or counts_within
        or request.has("share", "much", "density")
    )
    asks_which = request.has("which") or any(
        m.cued("have") or m.noun.tag.text.endswith("ed") for m in draft.of("quantity")
    )
    if (
        len(draft.figures) == 1
        and names_readings(draft)
        and request.has("which")
        and request.has("any", "have")
        and not asks_amount
    ):
        draft.require(draft.figures.pop())  # "Which ponds have any oxygen readings?"
        draft.parts["having"] = [_ANY]
    elif draft.figures and is_flow(draft.figures[0]) and asks_which and not asks_amount:
        draft.measures = [draft.measure("sum", draft.figures.pop(0))]  # "Which ponds were fed?"
        draft.parts["having"] = [_ANY]
    elif asks_amount or draft.figures:
        draft.focus = None
        if not sum_up(draft):
            list_rows(draft)
    elif draft.wants_latest and draft.groups_are_owner() and not request.has("count"):
        draft.groups = []
    elif found.tests or found.places or found.period or draft.names_subject:
        draft.parts["having"] = [_ANY]


def list_rows(draft: Draft) -> None:
    tests = draft.filter.tests
    is_of_kinds = bool(tests) and not (draft.names_subject or any(one.is_thing for one in tests))
    if (
        draft.request.opening == "scale"
        and (holds_events(draft.subject) or draft.filter.fields_below())
        and is_of_kinds
        and not draft.filter.period
    ):
        raise unclear("whose figure is meant")  # A buck's weight is not that of his litters.
    is_picked = draft.filter.pins() or draft.wants_latest or draft.each_row
    if draft.request.has("much") and any(map(is_flow, draft.figures)) and not is_picked:
        raise unclear("what to add up")
    if draft.request.has("much") and not draft.figures:
        raise unclear("which measure is meant")
    if draft.request.has("when") and not (tests or draft.mentions or draft.filter.period):
        raise unclear("what is asked for")
    draft.refuse_unjoined(draft.figures)
    is_borrowed = draft.figures and all(held.path for held in draft.figures)
    is_of_its_rows = draft.names_rows or (draft.describes_rows and not draft.subject.log)
    if is_borrowed and not (is_of_its_rows or is_picked):
        raise unclear("whose figure is meant")  # A truck's odometer, once for each of its loads
    by_a_child = any(t.field and t.field.path is None and t.field.is_key for t in tests)
    if by_a_child and draft.figures and not draft.names_subject:
        raise unclear("whose figure is meant")  # A lamb's weight is not its dam's.
    is_of_many = not (is_picked or draft.subject.log or any(one.is_thing for one in tests))
    if draft.request.opening in ("much", "count") and draft.figures and is_of_many:
        raise unclear("what to add up")
    _show_instead_of_testing(draft)
    _refuse_a_statement(draft)
    _require_what_they_have(draft)
    _require_it_there(draft)
    draft.wants_latest |= _is_about_now(draft)
    if (
        draft.names_subject
        and any(m.cued("show", "which") for m in draft.of("creatures")[:1])
        and draft.asked[0].role == "creatures"
        and not draft.binder.by_meaning("head_count")
        and not draft.binder.by_meaning("species")
    ):
        raise unclear("what is asked for")  # "The animals in Ann's shed" is no shed.
    if draft.of_creatures and draft.each_row and not (draft.figures or draft.shown()):
        if not draft.binder.by_meaning("head_count"):
            raise draft.binder.lacks("head count")
        _show_creatures(draft)
    elif draft.of_creatures and not (draft.figures or draft.shown() or draft.names_subject):
        _show_creatures(draft)
    _show_the_only_figure(draft)
    draft.binder.cost += 3 * _asks_for_its_contents(draft)
    show = draft.take_shown()
    if draft.request.has("when") and not any(
        held.column.is_time or held.column.meaning in ("planted", "birth")
        for held in draft.binder.used
    ):
        if draft.subject.time is None:
            raise draft.binder.lacks("date of recording")
        show.insert(0, draft.subject.time.name)
    homes = [column.name for column in draft.subject.layer.columns if column.link]
    if (
        draft.request.has("locating")
        and draft.subject.shapes is None
        and not (show or draft.subject.log)
    ):
        show = homes
    if not (show or draft.names_subject):
        if not draft.filter.tests:
            raise unclear("what is asked for")
        draft.binder.cost += not draft.describes_rows
    draft.parts |= {"show": show, "limit": draft.request.limit}


def _asks_for_its_contents(draft: Draft) -> bool:
    """ "What is on rack B2" is not the rack, and "where have spoonbills been seen" no species."""
    request, snapshot = draft.request, draft.binder.snapshot
    if draft.figures or draft.shown() or draft.names_subject:
        return False
    below = [t for t in snapshot.tables.values() if paths_from(snapshot, t).get(draft.subject.name)]
    is_within = request.opening == "what" and request.has("in") and draft.filter.pins()
    is_seen = request.has("where") and draft.subject.layer.noun == "species"
    return (is_within and any(not one.time for one in below)) or (is_seen and bool(below))


def _refuse_a_statement(draft: Draft) -> None:
    """ "We sold Y605" names one row and says what it is. Whether it passes that is no answer."""
    said = [
        t
        for t in draft.filter.tests
        if t.field and t.op == "=" and not t.is_thing and not t.field.path
    ]
    is_one = draft.filter.pins() and all(len(t.values) == 1 for t in draft.filter.tests)
    is_asked = draft.figures or draft.shown() or draft.request.has("which", "what", "show", "when")
    tested = [one.field.column for one in said if one.field]
    says_it_again = bool(draft.shown()) and all(
        m.field and m.field.column in tested for m in draft.shown()
    )
    if (
        is_one
        and says_it_again
        and not (draft.figures or draft.request.has("which", "what", "when"))
    ):
        is_asked = False  # "Give F2 to Ann as keeper"
    is_alone = len(draft.request.tests) == len(said) == 1 and not (
        draft.request.nouns or draft.request.spans
    )
    if is_alone and said[0].is_figure and not said[0].unit and draft.binder.says("whose"):
        why = f"There is no {draft.subject.layer.noun} {said[0].test.text.split()[-1]}."
        raise UnreadableError(why, Telling.SPECIFIC)  # "The birth weight of 6999"
    if is_one and any(one.is_figure for one in said) and not draft.request.opening:
        is_asked = False  # "Lab came back on C25: oil 77.4" asks for no lab.
    period = draft.filter.period
    is_news = period and period.start == period.end and any(t.is_thing for t in draft.filter.tests)
    is_an_entry = draft.subject.log and sum(one.is_figure for one in said) > (not is_news)
    is_placed = (
        is_one
        and len(draft.filter.tests) == 2
        and draft.request.has("to")
        and not (is_asked or draft.request.opening in ("be", "was"))
    )
    if is_placed:  # "We took GF6 across to Far Acre"
        raise UnreadableError("To change that, say “set … to …”.", Telling.UNDERSTOOD)
    is_told = (
        draft.request.has("now")
        and draft.request.has("be", "have")
        and draft.request.opening in ("", "all")
    )
    is_done = (
        is_news
        and not (draft.request.opening or draft.names_rows)
        and ((draft.filter.pins() and not draft.subject.log) or bool(period and period.column))
    )
    if ((is_told and said) or is_done) and not is_asked:
        raise UnreadableError("To change that, say “set … to …”.", Telling.UNDERSTOOD)
    who = (
        said[0].field.column.meaning == "person" and said[0].test.start == 0
        if said and said[0].field
        else False
    )
    is_an_entry = is_an_entry or (draft.subject.log and is_news and who and len(said) > 1)
    if is_an_entry and not (is_asked or draft.names_rows or draft.request.has("any", "with")):
        raise UnreadableError("To record that, begin with “add”.", Telling.UNDERSTOOD)
    is_about_a_deed = draft.request.opening == "what" and not (
        draft.figures or draft.shown() or draft.names_subject
    )
    is_about_a_deed &= not (draft.subject.log or holds_events(draft.subject))
    if (
        draft.filter.pins()
        and draft.request.has("had")
        and (is_about_a_deed or not (is_asked or said))
    ):
        raise UnreadableError("I could not tell what to do with it.", Telling.SPECIFIC)
    if (
        is_one
        and said
        and said[0].field
        and not is_asked
        and said[0].field.column.meaning not in TAXA
    ):
        raise UnreadableError(
            f"To change its {said[0].field.label}, say “set … to …”. To see it, ask for it "
            "by name.",
            Telling.UNDERSTOOD,
        )


def _show_the_only_figure(draft: Draft) -> None:
    """ "What was the latest catch", where a catch has nothing else to tell."""
    figures = draft.binder.quantities()
    is_bare = not (draft.figures or draft.shown() or draft.names_rows or draft.request.has("when"))
    is_bare &= draft.request.opening != "with"
    if draft.request.opening == "what" and draft.request.has("had") and len(figures) > 1:
        figures = [one for one in figures if _is_a_yield(one)]  # "What did she give"
        is_one = is_bare and len(figures) == 1 and any(t.is_thing for t in draft.filter.tests)
        draft.figures += figures * is_one
        draft.binder.cost -= 0.5 * is_one
        return
    is_one = draft.wants_latest or (draft.names_subject and bool(draft.filter.tests))
    if is_bare and is_one and draft.subject.log and len(figures) == 1:
        draft.figures = figures


def _is_a_yield(held: Field) -> bool:
    is_produce = tuple(split_unit(held.column.name)[0]) in phrases(sections()["things"]["yields"])
    return is_produce or held.column.meaning == "harvest"


def _show_instead_of_testing(draft: Draft) -> None:
    """ "Is X014 dead?" is answered with its health, which cannot mislead as "no" might."""
    request, tests = draft.request, draft.filter.tests
    asks_whether = request.opening in ("be", "was", "have") and not request.has(
        "any", "them", "ever"
    )
    is_of_one = any(test.is_thing for test in tests) and (draft.filter.pins() or draft.subject.log)
    if asks_whether and is_of_one and not draft.names_rows:
        asked = [t for t in tests if t.field and not (t.is_thing and t.field.path == ())]
        draft.figures += [test.field for test in asked if test.field]
        draft.filter.tests = [test for test in tests if test not in asked]


def _require_what_they_have(draft: Draft) -> None:
    """ "Which trees have a height?" """
    asks_which = (
        draft.focus and draft.focus.role == "subject" and draft.request.has("which", "with")
    )
    if not asks_which or draft.filter.pins():
        return
    tested = [test.field.column for test in draft.filter.tests if test.field]
    for mention in draft.of("quantity", "time", "category"):
        is_had = mention.cued("have") and not mention.cued("joined")
        is_had |= mention.cued("joined") and draft.request.has("both")
        # "Which sheds leak?"
        is_had |= (
            mention.noun.cues <= {"adjoining"}
            and mention.field is not None
            and is_a_flag(mention.field)
        )
        if is_had and mention.field and mention.field.column not in tested:
            draft.require(mention.field)


def _require_it_there(draft: Draft) -> None:
    """ "Where was it found", of a species that has a column of tallies."""
    is_where = draft.request.has("where") or (
        draft.request.has("which")
        and draft.focus is not None
        and not draft.request.has("and", "with")
    )
    if is_where and len(draft.figures) == 1 and not draft.filter.tests and not draft.subject.log:
        held = draft.figures[0]
        if held.column.kind == "integer" and not (held.column.unit or held.column.meaning):
            draft.require(held)


def _is_about_now(draft: Draft) -> bool:
    """ "The pH of pond B", with no time said or only "today", is its latest reading."""
    if not draft.subject.log or not any(held.path == () for held in draft.figures):
        return False
    wants_history = draft.names_rows or draft.request.has("ever", "when", "all")
    if (wants_history and not draft.each_row) or any(t.is_figure for t in draft.filter.tests):
        return False
    period = draft.filter.period
    return period is None or (period.start == period.end == draft.binder.today and not period.after)


def _show_creatures(draft: Draft) -> None:
    """ "Fish in pond A" is their number; "what fish", their species."""
    layer = draft.subject.layer
    asks_kind = draft.request.opening in ("what", "which", "show")
    column = (None if asks_kind else layer.meaning("head_count")) or layer.meaning("species")
    if column:
        draft.figures = [own_field(draft.binder.snapshot, draft.subject, column.name)]
