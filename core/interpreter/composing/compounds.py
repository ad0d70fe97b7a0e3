"""Nouns that name one thing together: "feed brands", "the common names of the species"."""

from dataclasses import replace
from itertools import pairwise, permutations, zip_longest
from typing import TYPE_CHECKING

from ...lexicon.tags import Name, Word
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...query.fields import names_things
from ...words.meanings import TAXA, split_unit
from ...words.text import name_words, singular
from ..phrases import Noun
from .amounts import holds_events, is_a_place_name, is_flow, mentions, repeated_for
from .mentioning import Mention, unclear

if TYPE_CHECKING:
    from .draft import Draft


def join_compounds(draft: "Draft") -> None:
    _drop_the_second_who(draft)
    _drop_whose(draft)
    _drop_whose_total(draft)
    _drop_the_setting(draft)
    _name_by_lookup(draft)
    _drop_the_vaguer(draft)
    _check_adjoining(draft)
    _take_its_own(draft)


def _drop_the_second_who(draft: "Draft") -> None:
    """ "Who was the surveyor" names one column twice."""
    who = draft.mentions[0].field if draft.mentions else None
    if who and who.column.meaning == "person":
        others = draft.mentions[1:]
        draft.mentions[1:] = [m for m in others if not m.field or m.field.address != who.address]


def _only_describes(draft: "Draft", figure: Mention, after: Mention, is_of_layer: bool) -> bool:
    """As in "harvest tickets" and "feed brands"."""
    if not after.cued("adjoining") or not isinstance(figure.noun.tag, Name):
        return False
    if after.role == "subject":
        return after.is_plural and draft.binder.subject_cost(figure.noun.tag) == 0
    is_a_kind = after.role == "category" and after.field and not after.field.column.link
    return is_of_layer and bool(is_a_kind)


def _drop_whose(draft: "Draft") -> None:
    """The ducks of "how old are the ducks", and the feed of "feed brands", are not figures."""
    asks_how = any(isinstance(m.noun.tag, Word) for m in draft.of("quantity"))
    for mention, after in zip_longest(list(draft.mentions), draft.mentions[1:]):
        if mention.role != "quantity" or isinstance(mention.noun.tag, Word) or mention.noun.stats:
            continue
        figures = draft.of("quantity")
        is_whose = mention is not figures[0] and mention.noun.cues - {"have"} <= {"of"}
        is_whose &= "of" in mention.noun.cues or not mention.noun.cues
        first = figures[0].field
        is_its_unit = (
            first and singular(mention.noun.tag.text.lower()) in name_words(first.column.name)[2:3]
        )
        if is_whose and is_its_unit and first and "per" in name_words(first.column.name):
            draft.mentions.remove(mention)  # "The price for a nut"
            continue
        if is_whose and figures[0].noun.stats and mention.field and is_flow(mention.field):
            draft.mentions.remove(mention)  # "The average thickness of the cork"
            continue
        said = mention.noun.tag.text.lower()
        is_done = said.endswith("ed") or (said,) in phrases(sections()["things"]["past_forms"])
        if (
            is_done
            and mention is not figures[0]
            and not mention.cued("joined", "by", "rank", "much")
            and figures[0].noun.stats
            and holds_events(draft.subject)
        ):
            draft.mentions.remove(mention)  # "The average length of the fry that we sold"
            continue
        tested = (s for t in draft.request.tests if t.name for s in t.name.senses)
        is_bounded = mention.field and any(
            (s.layer, s.column) == mention.field.address for s in tested
        )
        if (
            is_done
            and is_bounded
            and mention.noun.cues <= {"adjoining"}
            and not draft.request.stats
        ):
            draft.mentions.remove(mention)  # "Tickets charged over £500"
            continue
        is_stock = asks_how and mention.is_plural and not mention.cued("joined", "each", "by")
        is_of_layer = draft.binder.snapshot.find(mention.noun.tag.text) is draft.subject
        is_of_layer |= bool(mention.field and mention.field.column.meaning == "feed")
        if after and _only_describes(draft, mention, after, is_of_layer):
            draft.mentions[draft.mentions.index(after)] = replace(
                after, noun=replace(after.noun, cues=mention.noun.cues)
            )
            draft.mentions.remove(mention)
        elif is_stock and mention.field and not mention.field.column.unit and not draft.subject.log:
            draft.mentions.remove(mention)


def _drop_whose_total(draft: "Draft") -> None:
    """ "Total operations cost" and "crew hours, total" are not for each operation or crew."""
    for one, after in pairwise(list(draft.mentions)):
        is_own = (
            one.role == "category" and one.field and not (one.field.path or one.field.column.link)
        )
        is_summed = one.noun.stats or (
            draft.request.stats and (not one.noun.cues or _is_a_team(one))
        )
        is_adjoining = after.role == "quantity" and after.cued("adjoining")
        if (
            is_own
            and is_summed
            and is_adjoining
            and (_is_a_team(one) or not one.cued("each", "which", "what"))
        ):
            noun = Noun(after.noun.tag, one.noun.cues - {"which"}, one.noun.stats)
            draft.mentions[draft.mentions.index(after)] = replace(after, noun=noun)
            draft.mentions.remove(one)
            return


def _is_a_team(mention: Mention) -> bool:
    """An opening "crew" has been taken for a "who"."""
    return mention.noun.tag.start == 0 and mentions(
        mention.noun.tag.text, sections()["things"]["teams"]
    )


def _drop_the_setting(draft: "Draft") -> None:
    """ "The transect trees" are the trees, and "which grower's seed" asks for a grower."""
    for one, after in pairwise(list(draft.mentions)):
        if one.role != "category" or one.is_plural or not (one.field and after.cued("adjoining")):
            continue
        is_theirs = after.noun.tag.start - one.noun.tag.end == len("'s ")
        is_of_things = (
            after.role == "category"
            and after.field
            and (after.is_loose or after.field.linked().is_key)
        )
        if is_theirs and one.cued("which") and is_of_things and draft.request.rank:
            draft.mentions.remove(after)
            return
        is_where = not (
            is_theirs
            or one.field.path
            or one.cued("which", "each", "by")
            or (one.cued("what") and not one.cued("share"))
        )
        if is_where and after.role == "subject" and after.is_plural and is_a_place_name(one.field):
            noun = Noun(after.noun.tag, one.noun.cues, one.noun.stats)
            draft.mentions[draft.mentions.index(after)] = replace(after, noun=noun)
            draft.mentions.remove(one)
            return


def _name_by_lookup(draft: "Draft") -> None:
    """In "the common names of the species", the names only say how to call each species."""
    kinds = draft.of("category")
    for kind, name in permutations(kinds, 2):
        is_its_name = (
            kind.field
            and name.field
            and kind.field.column.meaning in TAXA
            and singular(kind.noun.tag.text.lower()) == "species"
            and name.field.column.meaning in ("common_name", "scientific_name")
            and not name.cued("joined", "each", "by")
        )
        if is_its_name:
            first, second = sorted((kind, name), key=draft.mentions.index)
            cues = first.noun.cues | (second.noun.cues - {"of", "in", "adjoining"})
            draft.mentions[draft.mentions.index(first)] = replace(
                name, noun=Noun(first.noun.tag, cues, first.noun.stats)
            )
            draft.mentions.remove(second)
            return


def _drop_the_vaguer(draft: "Draft") -> None:
    """ "What did it weigh on arrival" asks only for `arrival_weight`."""
    figures = draft.of("quantity")
    is_of_a_kind = any(one.is_loose and not one.noun.cues for one in draft.of("category"))
    if draft.request.opening == "scale" and is_of_a_kind:
        raise unclear("whose figure is meant")  # The height of the fence is not a seedling's.
    if len(figures) != 2 or any(one.cued("joined") for one in figures):
        return
    for vague, exact in (figures, figures[::-1]):
        tag = vague.noun.tag
        if (
            isinstance(tag, Word)
            and exact.field
            and tag.value in name_words(exact.field.column.name)
        ):
            draft.mentions.remove(vague)
            return


def _check_adjoining(draft: "Draft") -> None:
    """ "Crown height" is not a crown and a height."""
    for before, after in pairwise(draft.mentions):
        is_a_kind = before.role == "category" and after.role == "creatures"
        is_one_sort = before.role == "creatures" and is_listed(before.noun.tag, "not_just_fish")
        if (
            is_one_sort
            and after.cued("adjoining")
            and after.role in ("subject", "category")
            and after.is_plural
        ):
            raise draft.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")
        is_a_qualifier = (
            before.role == "category"
            and after.role == "subject"
            and after.cued("adjoining")
            and after.is_plural
        )
        if (
            is_a_qualifier
            and before.field
            and before.noun.cues <= {"of", "have"}
            and not (before.is_plural or before.field.path or names_things(before.field.linked()))
        ):
            raise draft.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")
        is_above = after.role == "category" and after.field and after.field.path and after.is_plural
        is_linked = after.role == "category" and after.field and after.field.column.link
        is_asked = before.role == "subject" and before.cued("which") and not before.is_plural
        if is_asked and is_linked and after.is_plural and after.cued("adjoining"):
            raise unclear("what is asked for")  # "Which eucalyptus plots" lists no trees.
        if (
            before.role == "subject"
            and before.cued("in")
            and not before.is_plural
            and is_above
            and after.cued("adjoining")
        ):
            raise draft.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")
        if (
            is_a_kind
            and after.cued("adjoining")
            and not (before.is_plural or before.noun.cues - {"have"})
        ):
            raise draft.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")
        is_compound = before.role == "quantity" and after.cued("adjoining")
        if (
            is_compound
            and before.cued("rank")
            and after.field
            and names_things(after.field.linked())
        ):
            asked = replace(after, noun=Noun(after.noun.tag, frozenset({"which"})))
            draft.mentions[draft.mentions.index(after)] = asked  # "the lowest oxygen tank"
            continue
        if (
            is_compound
            and before.field
            and after.field
            and before.field.column != after.field.column
        ):
            raise draft.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")


def _take_its_own(draft: "Draft") -> None:
    """ "The area of stratum 2" is its `stratum_area`, and not that of its plots."""
    request = draft.request
    said = [one.name.text for one in request.tests if one.name] + [
        m.noun.tag.text for m in draft.of("category")
    ]
    whose = {singular(text.lower()) for text in said}
    for at, mention in enumerate(draft.mentions):
        if mention.role != "quantity" or not mention.field or draft.of("subject"):
            continue
        for held in draft.binder.quantities():
            words = tuple(map(singular, split_unit(held.column.name)[0]))
            is_its = (
                len(words) == 2 and words[0] in whose and words[1] == mention.field.column.meaning
            )
            if is_its and repeated_for(held):
                draft.mentions[at] = replace(mention, field=held)
