"""What a message's tags show at a glance, before any grammar is tried."""

from collections.abc import Sequence
from itertools import pairwise

from ..lexicon.tags import Days, Named, Tag, Unknown, Word
from ..lexicon.vocabulary import is_a_participle, is_listed
from .grammar.editing import VERBS
from .phrases import ASKING, is_word, skip
from .readings import Reading


def is_a_command(tags: Sequence[Tag]) -> bool:
    """ "Record a harvest" is, though "record" and "log" are nouns too."""
    at = skip(tags, 0, 1, "filler", "comma")
    is_told = at < len(tags) and not isinstance(tags[at], Word) and tags[-1].text != "?"
    if is_told and any(tag == Word("set") and "now" in tag.text.lower().split() for tag in tags):
        return True  # "Ann is now the keeper"
    last = skip(tags, len(tags) - 1, -1, "filler", "stop")
    is_closed = is_word(tags, last, "record") and " " in tags[last].text  # "…, put it in"
    is_closed = is_closed and is_word(tags, skip(tags, last - 1, -1, "filler"), "comma", "stop")
    return is_closed or (is_word(tags, at, *VERBS) and is_word(tags, at + 1, "article"))


def has_a_strange_kind(tags: Sequence[Tag]) -> bool:
    """ "Rice hulls" are not the oat hulls on record."""
    return any(
        isinstance(before, Unknown) and isinstance(tag, Named) and before.end + 1 == tag.start
        and all(len(str(one.values[0])) > len(tag.text) + 1 for one in tag.options if one.values)
        for before, tag in pairwise(tags)
    )  # fmt: skip


def may_be_news(reading: Reading, tags: Sequence[Tag]) -> bool:
    """ "PS5 has broken down" can be read as a search, but is none."""
    request = reading.request
    if reading.tool != "query" or request is None or not tags:
        return False
    is_asked = request.has(*ASKING) or request.stats or request.rank or request.formulas
    is_led = is_listed(tags[0], "subjects") or (
        isinstance(tags[0], Named) and is_word(tags, 1, "have", "be")
    )
    is_led = is_led or (is_a_participle(tags[0].text.lower()) and Days in map(type, tags))
    is_led = is_led or (is_word(tags, 0, "have", "there") and Word("now") in tags[-2:])
    return bool(is_led) and not is_asked


def runs_of(text: str, tags: Sequence[Tag]) -> list[str]:
    """The tags' words, with neighbours joined."""
    runs: list[list[int]] = []
    for tag in tags:
        if runs and not text[runs[-1][1] : tag.start].strip():
            runs[-1][1] = tag.end
        else:
            runs.append([tag.start, tag.end])
    return [text[start:end] for start, end in runs]
