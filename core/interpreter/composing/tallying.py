"""Counts the things that some rows are about: “how many ponds were fed”."""

from ...lexicon.vocabulary import (
    is_a_participle,
    phrases,
    sections,
)
from ...query.fields import names_things
from ...query.query import Threshold
from ...words.text import name_words, plural
from ..phrases import Telling, UnreadableError
from .amounts import (
    is_a_flag,
    is_flow,
    is_state,
    mentions,
)
from .counting import count_of_a_kind
from .draft import Draft
from .epithets import genus_of
from .mentioning import Mention, unclear


def count_groups(draft: Draft, focus: Mention) -> None:
    is_done = any(m.noun.tag.text.lower().endswith("ed") for m in draft.of("quantity"))  # weighed
    if draft.figures and (is_flow(draft.figures[0]) or is_done):
        young = sections()["things"]["born"]
        is_said = any(mentions(noun.tag.text, young) for noun in draft.request.nouns)
        if mentions(draft.figures[0].column.name, young) and not is_said:
            raise unclear("what to count")  # A ewe that lost a lamb did not die.
        draft.require(draft.figures.pop(0))
    refuse_both(draft)
    refuse_borrowed_scale(draft, focus)
    says_nothing = not (draft.filter.tests or draft.filter.period or draft.names_subject)
    if draft.only_describes(focus) or (draft.of_creatures and draft.subject.log and says_nothing):
        raise unclear("what to count")
    said = focus.noun.tag.text.lower()
    if focus.is_loose and not (
        focus.is_plural or plural(said) == said or focus.cued("distinct", "kinds")
    ):
        raise unclear("what to count")  # "How many smolt" counts no `smolt_supplier`s.
    if focus.role == "category" and (_names_its_rows(draft, focus) or draft.is_fixed(focus)):
        draft.mentions.remove(focus)
        draft.measures = [count_of_a_kind(draft, focus)]
    elif focus.field and is_a_flag(focus.field):
        raise unclear("what to count")
    elif focus.field and (genus := genus_of(draft, focus.field)):
        if draft.groups:
            raise UnreadableError(
                "I can count those species for one place at a time.", Telling.UNDERSTOOD
            )
        draft.groups = [genus, draft.group(focus)]
        draft.parts |= {"overall": "count", "having": [Threshold(op=">", value=0)]}
    elif focus.role == "category":
        draft.binder.cost += 1.5 * _could_be_its_own(draft, focus)
        draft.mentions.remove(focus)
        draft.measures = [draft.measure("distinct", focus.field)]
        draft.stats = [stat for stat in draft.stats if stat != "sum"]  # "…in total"
        judge_at_latest(draft, focus)
        is_bare = not (draft.filter.tests or draft.filter.period or draft.names_subject)
        # "How many ponds" is for the layer of ponds to say, not for a table that links to it.
        draft.binder.cost += bool(is_bare and focus.field and focus.field.column.link)
    elif focus.role == "time" and not mentions(
        focus.noun.tag.text, sections()["time"]["date_words"]
    ):
        raise unclear("what to count")
    elif draft.groups:
        raise UnreadableError("I can count days for one at a time.", Telling.SPECIFIC)
    else:
        draft.groups = [draft.group(focus)]
        draft.parts["overall"] = "count"


def _names_its_rows(draft: Draft, focus: Mention) -> bool:
    """ "How many calvings were assisted" counts rows, not the sorts of calving."""
    held = focus.field
    if held is None or held.path or held.column.link or held.column.meaning or names_things(held):
        return False
    is_tested = any(test.field and test.field.column == held.column for test in draft.filter.tests)
    is_a_deed = draft.subject.time and mentions(
        f"{held.column.name} {focus.noun.tag.text}", sections()["things"]["deeds_logged"]
    )  # Two drenches are two treatments.
    return bool(is_tested or is_a_deed) and not draft.request.has("distinct", "kinds")


def _could_be_its_own(draft: Draft, focus: Mention) -> bool:
    """In "cows born before 2018", it is not their calves that were born."""
    link = focus.field.column.link if focus.field else None
    named = [one.name for one in (*draft.request.tests, *draft.request.spans) if one.name]
    is_its = link and named and all(any(s.layer == link.layer for s in one.senses) for one in named)
    return bool(is_its) and not (draft.subject.log or draft.of("subject"))


def is_lacked_by_it(draft: Draft, focus: Mention) -> bool:
    """ "Stands with no basal area" lack their own, and not that of some tree."""
    return _could_be_its_own(draft, focus) and any(t.op == "blank" for t in draft.filter.tests)


def refuse_borrowed_scale(draft: Draft, focus: Mention) -> None:
    """Members "are over 60 years old" by their own age, and not by that of their woodlots."""
    home = focus.field.linked().table if focus.field else draft.subject
    is_whose = home is not draft.subject and not draft.subject.log
    is_said = draft.request.has("be") and not draft.request.has("have", "had", "with")
    for one in draft.filter.tests if is_whose and is_said and not draft.names_subject else ():
        if one.test.scale and one.field and one.field.table is not home:
            raise UnreadableError(f"No {one.test.scale} is recorded for the {focus.noun.tag.text}.")


def refuse_both(draft: Draft) -> None:
    is_absence = draft.parts.get("having") == [Threshold(op="=", value=0)]
    if not is_absence and any(test.wants_all for test in draft.filter.tests):
        raise UnreadableError(
            "I cannot tell which have both. Ask about each, or say “or”.", Telling.UNDERSTOOD
        )


def judge_at_latest(draft: Draft, focus: Mention) -> None:
    """ "Which ponds have low oxygen" is about now; "had", "fell" or "ever" is about any time."""
    log = draft.subject.log
    if not (log and focus.field and focus.field.column == log.owner) or draft.names_rows:
        return
    states = [
        test.test
        for test in draft.filter.tests
        if test.field and test.field.path == () and is_state(test.field) and "blank" not in test.op
    ]
    past_verbs = phrases(sections()["time"]["past_verbs"])
    has_moved = any((word,) in past_verbs for one in states for word in name_words(one.text))
    has_moved |= any(is_a_participle(one.noun.tag.text.lower()) for one in draft.of("quantity"))
    has_moved |= draft.binder.says("a_reading") and draft.request.has("any")
    has_moved |= draft.binder.says("of_any_visit") and draft.names_subject  # "where a visit found"
    has_moved |= draft.binder.says("of_any_log")  # "recorded a pH of"
    has_moved |= draft.request.said.get("any", -1) > focus.noun.tag.start  # "with any reading"
    is_past = has_moved or draft.request.has("ever", "never", "was", "had", "lacking")
    if states and not is_past and not draft.filter.period:
        draft.wants_latest = True
