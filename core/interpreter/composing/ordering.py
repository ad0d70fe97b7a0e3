"""Questions that put rows in order of distance or of date."""

from ...lexicon.tags import Word
from ...lexicon.vocabulary import is_a_past_form
from ...query.fields import Field, own_field
from ...query.query import DISTANCE, Measure
from .amounts import holds_events, is_flow
from .dating import date_of_the_deed
from .draft import Draft
from .listing import list_rows
from .measuring import sum_up
from .mentioning import unclear
from .ranking import rank_limit
from .unsaid import take_unsaid_figure


def by_distance(draft: Draft) -> None:
    rank = draft.request.rank
    if (
        draft.formulas
        or (rank and rank.scale != "nearness")
        or (draft.groups and (rank or not draft.stats))
    ):
        raise unclear()
    if draft.stats and not rank:
        draft.measures = [
            Measure.model_validate({"stat": stat, "column": DISTANCE}) for stat in draft.stats
        ]
        draft.stats = []
        return
    of_its_kind = rank and all(
        place.layer == draft.subject.name for place, _ in draft.filter.places
    )
    if any(one.is_thing for one in draft.filter.tests if one.field in draft.filter.fields_below()):
        draft.binder.cost += 3  # A plot's own number, sooner than its trees' link to it
    is_own = any(
        one.field and not (one.field.path or one.field.column.link) for one in draft.filter.tests
    )
    if draft.request.has("count") or not (draft.names_subject or is_own or of_its_kind):
        raise unclear("what to measure from")
    draft.parts["show"] = draft.take_shown()
    if rank:
        draft.parts |= {"order_by": DISTANCE, "order": rank.end, "limit": rank_limit(draft)}
    elif draft.names_rows or not draft.filter.pins():
        draft.parts |= {"order_by": DISTANCE, "order": "lowest"}


def is_in_time_order(draft: Draft) -> bool:
    request = draft.request
    if draft.formulas or (request.has("presently") and not draft.subject.log):
        return False
    if request.has("first", "earliest"):
        return True
    picks_rows = bool(request.limit or request.has("when") or not draft.subject.log)
    # "The most recent vaccination" is one row; "the latest readings" are one for each pond.
    is_one = any(not mention.is_plural for mention in draft.of("subject"))
    says_more = draft.figures or draft.groups or draft.filter.tests or draft.focus_groups
    picks_rows |= is_one and not (says_more or draft.stats or request.has("count", "each"))
    picks_rows |= _is_the_last_event(draft)
    is_of_all = not (
        draft.filter.tests
        or draft.groups
        or draft.stats
        or request.has("each", "by")
        or request.rank
    )
    picks_rows |= is_one and is_of_all and (holds_events(draft.subject) or _asks_who(draft))
    is_several = any(mention.is_plural or mention.cued("each") for mention in draft.mentions)
    picks_rows |= (
        request.has("lately")
        and request.has("which")
        and not is_several
        and all(_is_a_deed(draft, one) for one in draft.figures)
    )
    if request.has("last") and not picks_rows:  # "The last pH" is the latest reading.
        draft.wants_latest = True
    return picks_rows and request.has("last", "latest")


def _asks_who(draft: Draft) -> bool:
    return bool(draft.focus and draft.focus.field and draft.focus.field.column.meaning == "person")


def _is_the_last_event(draft: Draft) -> bool:
    """ "The latest load for a buyer" is one row, and not the latest of each batch."""
    log, request = draft.subject.log, draft.request
    if not (log and log.owner) or draft.groups or draft.stats or request.has("each"):
        return False
    tests = draft.filter.tests
    is_of_an_owner = any(t.field and t.field.column == log.owner for t in tests)
    is_picked = bool(tests) and not is_of_an_owner and not any(t.is_figure for t in tests)
    by_someone = any(t.field and t.field.column.meaning == "person" for t in tests)
    is_one = not any(one.is_plural for one in draft.of("subject", "step", "category"))
    return is_picked and is_one and (by_someone or holds_events(draft.subject))


def _is_a_deed(draft: Draft, held: Field) -> bool:
    said = (one.noun.tag.text for one in draft.of("quantity") if one.field is held)
    return any(is_a_past_form(text.lower()) for text in said)


def by_staleness(draft: Draft) -> None:
    """ "Which paddock has gone longest since it was grazed?" """
    dated, focus = next(iter(draft.of("time")), None), draft.focus
    when = dated.field if dated else None
    is_its_own = not when.path if when else draft.subject.time and draft.names_subject
    if (
        focus is None
        or draft.stats
        or draft.groups
        or not (is_its_own or (draft.subject.log and draft.figures))
    ):
        raise unclear("what the time is counted from")
    name = draft.binder.ref(when) if when else draft.subject.time and draft.subject.time.name
    draft.mentions = [one for one in draft.mentions if one is not dated]
    for held in draft.figures:
        draft.require(held)
    draft.figures = []
    draft.parts |= {"order": "lowest", "limit": draft.request.limit or 1}
    if draft.subject.log and focus.role == "category":
        draft.groups, draft.measures = [draft.group(focus)], [Measure(stat="max", column=name)]
    elif focus.role == "subject" and not draft.subject.log:
        draft.parts["order_by"] = name
    else:
        raise unclear("what the time is counted from")


def by_time(draft: Draft) -> None:
    """ "When was it last under 6.5", "the first three readings"."""
    request, recorded = draft.request, draft.subject.time
    dated = next(iter(draft.of("time")), None)
    name = draft.binder.ref(dated.field) if dated and dated.field else recorded and recorded.name
    is_told = request.has("first", "earliest", "last", "lately") and not (dated or request.spans)
    if is_told and (done := date_of_the_deed(draft.binder)):  # "Which pond was stocked first"
        name = draft.binder.ref(done)
        draft.figures = [one for one in draft.figures if not _is_a_deed(draft, one)]
    if [held.column.meaning for held in draft.figures] in (
        ["planted"],
        ["birth"],
    ):  # A column of years.
        name = draft.binder.ref(draft.figures.pop())
    if not name:
        is_of_rows = not (
            draft.figures or draft.shown() or draft.of_creatures or draft.filter.tests
        )
        is_of_rows |= not (
            draft.filter.tests or draft.groups or draft.stats or request.has("count", "each")
        )
        is_dated = any(column.is_time for column in draft.subject.layer.columns)
        is_of_rows |= holds_events(draft.subject) or (is_dated and not request.has("presently"))
        if request.limit or is_of_rows or not request.has("latest"):
            raise draft.binder.lacks("date of recording")
        # A register holds nothing but the current state.
        if not sum_up(draft):
            list_rows(draft)
        return
    if recorded and not dated:
        draft.binder.unnamed_date = own_field(draft.binder.snapshot, draft.subject, recorded.name)
    if request.has("count", "much"):  # "How many were on the last load"
        take_unsaid_figure(draft)
    if (request.has("count") and not any(map(is_flow, draft.figures))) or draft.stats:
        raise unclear()
    if dated and dated.field and dated.field.path and draft.subject.log:
        raise unclear("whose date is meant")
    if any(
        m.noun.tag != Word("step", "day") and not m.cued("which", "what") for m in draft.of("step")
    ):
        raise unclear("which period is meant")  # "The first week" is no first row.
    draft.mentions = [m for m in draft.mentions if m is not dated and m.role != "step"]
    draft.wants_latest = False
    earliest = request.has("first", "earliest") and not request.has("lately")
    for held in draft.figures:
        draft.require(held)
    if draft.groups:
        draft.figures = []
        draft.measures = [Measure(stat="min" if earliest else "max", column=name)]
        return
    if request.opening == "what" and request.has("had") and not (draft.figures or draft.shown()):
        draft.figures = list(filter(is_flow, draft.binder.quantities()))  # "What did it yield last"
    draft.parts |= {
        "show": [name] * request.has("when") + draft.take_shown(),
        "order_by": name,
        "order": "lowest" if earliest else "highest",
        "limit": request.limit or 1,
    }
