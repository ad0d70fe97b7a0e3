"""Whether a "who" asks for one of the staff, or for an animal."""

from collections.abc import Sequence
from dataclasses import replace

from ...lexicon.keys import STAND_IN
from ...lexicon.tags import Name, Tag
from ...lexicon.vocabulary import is_a_participle, is_listed
from ..phrases import STAT_OF_END, Test, is_word, item_at, skip


def only_asks_which(items: Sequence[Tag], at: int) -> bool:
    """ "Who are they?" and "show me who" want the last answer's rows."""
    are_they = at == 0 and is_word(items, 1, "be") and is_word(items, 2, "them")
    are_they &= skip(items, 3, 1, "stop") == len(items)
    is_shown = at == 1 and is_word(items, 0, "show", "had") and len(items) < 4
    return (are_they or is_shown) and is_listed(items[at], "relative")


def whom(items: Sequence[Tag], who: Name) -> Name | None:
    """What an opening "who" names. None where the rest says it: "who is the oldest"."""
    after = skip(items, 1, 1, "all", "be")
    is_ranked = is_word(items, after, *STAT_OF_END)
    if is_ranked and getattr(items[after], "value", None) in ("age", "weight", "height"):
        return None
    animals = tuple(sense for sense in who.senses if sense.column is None)
    if is_word(items, after, "in"):  # "Who is in the top paddock"
        senses = tuple(replace(sense, cost=0) for sense in animals)
        return replace(who, senses=senses, is_plural=True) if animals else None
    is_of_stock = any(sense.cost > STAND_IN for sense in animals)  # And not a list of people
    return replace(who, senses=animals) if is_of_stock and _is_suffered(items) else who


def _is_suffered(items: Sequence[Tag]) -> bool:
    """ "Who has had a drench", "who's been treated", "who has no weight"."""
    verb = item_at(items, skip(items, 1, 1, "have"))
    if verb is None:
        return False
    # The "s" of "who's had" is gone, but has left its room.
    has_had = verb.start > len("who ") and is_word([verb], 0, "had") and is_listed(verb, "befell")
    lacked = item_at(items, skip(items, 1, 1, "have", "be"))
    is_lacking = isinstance(lacked, Test) and lacked.op in ("none", "blank")
    deed = item_at(items, 2)
    is_done_to = is_listed(items[1], "befalls") and deed and is_a_participle(deed.text.lower())
    is_lacking |= is_word(items, 1, "lacking") and isinstance(
        item_at(items, 2), Name
    )  # "Who missed shearing"
    return has_had or is_lacking or bool(is_done_to) or is_listed(verb, "passive")
