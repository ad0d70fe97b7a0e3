"""Finds the noun that a question asks for."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...lexicon.vocabulary import phrases, roles_of, sections
from ...query.fields import names_things
from ..phrases import Noun
from .mentioning import Mention

if TYPE_CHECKING:
    from .draft import Draft

_FOCUS_CUES = {"which", "what", "show", "count", "limit", "rank", "kinds", "distinct"}


def find_focus(draft: "Draft") -> Mention | None:
    """The thing that the question asks for: "which pond", "how many species"."""
    for place, mention in enumerate(draft.mentions):
        if mention.role in ("quantity", "creatures", "below"):
            continue
        if mention.cued("each", "by"):
            _yields_to_own_column(draft, place)
            continue
        if _yields_to_next(draft, place):
            continue
        is_asked_for = mention.cued(*_FOCUS_CUES) and not (mention.cued("in") or mention.noun.stats)
        if is_asked_for or (place == 0 and _leads(draft, mention)):
            return mention
    return None


def _yields_to_own_column(draft: "Draft", place: int) -> None:
    """ "By pond type" makes groups of the types, not of the ponds."""
    mention, after = draft.mentions[place], next(iter(draft.mentions[place + 1 :]), None)
    if (
        after
        and after.role == "category"
        and after.field
        and after.field.table.name in mention.layers
    ):
        _yields_to_next(draft, place)


def _yields_to_next(draft: "Draft", place: int) -> bool:
    """In "most common tree species", "tree" only says whose species, and hands on its cues."""
    mention, after = draft.mentions[place], next(iter(draft.mentions[place + 1 :]), None)
    if after is None or mention.is_plural or not after.cued("adjoining"):
        return False
    if after.role == "category" and after.is_plural and after.field and after.field.linked().is_key:
        return False  # "Which keeper's houses" asks for the keeper.
    if after.role == "creatures" and mention.cued("which") and mention.role == "category":
        return False  # "Which supplier's eels"
    if after.role == "quantity" and "each" in roles_of(after.noun.tag.text.lower().split()[0]):
        return False  # "The cheapest item per bag"
    if mention.role == "subject" and after.role == "time":
        draft.spare.append(mention.noun.tag)  # "Which visit date" asks for no visit.
    is_counted = after.is_plural and not mention.cued("which", "what")  # "plot visits"
    if (after.role == "subject" and not is_counted) or (
        after.role == "quantity" and mention.cued("which")
    ):
        return False
    whose, what = mention.noun, after.noun
    is_own_kind = (
        mention.role == "category"
        and mention.field
        and not (mention.field.path or names_things(mention.field.linked()))
    )
    if is_own_kind and after.role == "quantity" and not whose.makes_groups:
        draft.spare.append(whose.tag)  # "Pasture cover" does not ask which pasture it is.
    draft.mentions[place : place + 2] = [
        replace(mention, noun=Noun(whose.tag, frozenset({"of"}))),
        replace(after, noun=Noun(what.tag, whose.cues, whose.stats + what.stats)),
    ]
    return True


def _leads(draft: "Draft", first: Mention) -> bool:
    # "Of the families with 50 trees, which is tallest?"
    is_choice = draft.request.opening == "of" and draft.request.rank is not None
    if is_choice and not any(
        one.cued("which", "what") for one in draft.of("category", "subject", "step", "time")
    ):
        return True
    if draft.request.opening == "of" and any(
        one.cued("which", "what") for one in draft.of("category")
    ):
        return False
    # "Which Jerseys have had no health event" does not ask for the events.
    is_led_by_a_test = first.cued("have", "lacking", "never") and bool(draft.request.tests)
    if (
        is_led_by_a_test
        and first.role != "subject"
        and draft.request.has("which")
        and draft.request.tests[0].start < first.noun.tag.start
    ):
        return False
    # "The growth rate of the Angus cattle" is one figure, and not one for each.
    ends = [one.end for one in (*draft.request.tests, *draft.request.spans)]
    is_one_figure = draft.request.formulas or draft.request.has("share")
    is_picking = draft.request.rank or draft.request.has("which", "each")
    if is_one_figure and not is_picking and first.noun.tag.start - 1 in ends:
        return False
    if first.cued("much") and first.cued("have") and first.is_plural and not is_picking:
        return False  # "How much went to the north ponds"
    is_a_doer = first.cued("much") and draft.request.has("was") and bool(draft.request.tests)
    if is_a_doer and first.is_plural and not is_picking:
        return False  # "How much fodder did the poor households collect"
    if first.cued("sorted") and first.is_plural:  # "Rank all the ponds by …"
        return True
    is_the_herd = not first.is_plural and (first.noun.tag.text.lower(),) in phrases(
        sections()["things"]["groups"]
    )
    if (
        is_the_herd
        and draft.stats
        and all(one.cost > 1 for one in getattr(first.noun.tag, "senses", ()))
    ):
        draft.spare.append(first.noun.tag)  # "Herd average fat" is not for each cow.
        return False
    is_plain = not (first.noun.cues or draft.request.rank or draft.request.has("sorted", "each"))
    if is_plain and any(one.cued("count") for one in draft.mentions[1:]):
        return False  # "Ann's ponds, how many fish died"
    return not first.cued("in", "of", "all", "setting") and not first.noun.stats
