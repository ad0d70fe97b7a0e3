"""Finds every way to read a question's words, likeliest first. No word goes untagged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..project.snapshot import Snapshot
from ..words import units
from ..words.text import listed, plural, singular
from .calendar import find_times
from .entries import MOST_WORDS, Entries
from .glossing import Gloss
from .keys import plain_key
from .names import Names
from .shortening import relative_of, short_form
from .small_words import Spot
from .tags import CREATURES, Days, Name, Named, Number, Tag, Unknown, Word
from .vocabulary import (
    Token,
    every_word,
    phrases,
    roles_of,
    sections,
    tokens,
    unit_tag,
)

MOST_TAGGINGS = 48
_WITHIN = 4.0
"""Taggings that cost this much more than the best are not tried."""
_UNKNOWN_COST = 30.0
_EACH_TAG = 1.2
"""So that "basal area" is one phrase rather than two."""
_ENDS_A_SENTENCE = re.compile(r"\. [A-Z][a-z]+ [a-z]")
_CODE = re.compile(r"(?<![\w-])[A-Z][A-Za-z0-9]*(?:-[A-Za-z]*[0-9]+[A-Za-z]?)+(?![\w.,]?\w)")

_AFTER_A_RANK = ("common", "first")

Edge = tuple[int, tuple[Tag, ...]]


@dataclass(frozen=True)
class Tagging:
    tags: tuple[Tag, ...]
    cost: float


class Lexicon:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.names = Names(snapshot)
        self.entries = Entries(snapshot)
        self._taggings = lru_cache(maxsize=16)(self._find_taggings)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Lexicon":
        if cls not in snapshot.memo:
            snapshot.memo[cls] = cls(snapshot)
        return snapshot.memo[cls]

    @cached_property
    def _spellings(self) -> list[str]:
        return sorted(
            word for word in self.names.words | self.entries.words() | every_word() if len(word) > 3
        )

    def in_plain_words(self, text: str) -> str:
        """The text with the project's own phrases replaced by what they stand for."""
        for phrase, means in sorted(
            self.snapshot.own_words.items(), key=lambda pair: -len(pair[0])
        ):
            key, found = plain_key(phrase), tokens(text)
            for at in range(len(found) - len(key), -1, -1):
                if tuple(token.word for token in found[at : at + len(key)]) == key:
                    text = text[: found[at].start] + means + text[found[at + len(key) - 1].end :]
        return text

    def taggings(self, text: str, today: date) -> list[Tagging]:
        return list(self._taggings(text, today))

    def _find_taggings(self, text: str, today: date) -> list[Tagging]:
        found = tokens(text)
        edges = self._edges(text, found, today)
        if mended := self._slips(found, edges):
            respelt = [replace(one, word=mended.get(at, one.word)) for at, one in enumerate(found)]
            edges = self._edges(text, respelt, today)
        reached: list[list[Tagging]] = [[Tagging((), 0)], *([] for _ in found)]
        for at, token in enumerate(found):
            best = _cheapest(reached[at])
            for end, tags in [*edges[at], (at + 1, (Unknown(cost=_UNKNOWN_COST),))]:
                start, stop = token.start, found[end - 1].end
                slips = [
                    f"“{text[found[i].start : found[i].end]}” as “{word}”"
                    for i, word in mended.items()
                    if at <= i < end
                ]
                note = f"Read {listed(slips)}." if slips else ""
                said = text[start:stop]
                # Rules go by a noun's spelling, so a slip must not change the reading.
                meant = " ".join(mended.get(i, found[i].word) for i in range(at, end))
                placed = tuple(
                    replace(
                        tag,
                        text=meant if slips and isinstance(tag, Name) else said,
                        start=start,
                        end=stop,
                        note=note,
                    )
                    for tag in tags
                )
                cost = _EACH_TAG + sum(tag.cost for tag in tags)
                reached[end] += [Tagging(one.tags + placed, one.cost + cost) for one in best]
        return _cheapest(reached[-1])

    def _slips(self, found: Sequence[Token], edges: list[list[Edge]]) -> dict[int, str]:
        """The mended spelling of each word that no tag covers, by its place."""
        covered = {i for at, some in enumerate(edges) for end, _ in some for i in range(at, end)}
        mended = {
            at: self._mend_either(one.word)
            or short_form(one.word, self.names.header_words)
            or relative_of(one.word, self.names.header_words)
            for at, one in enumerate(found)
            if at not in covered
        }
        return {at: word for at, word in mended.items() if word}

    def _mend_either(self, word: str) -> str | None:
        """The names are known in the singular, and "heffers" is two slips from "heifer"."""
        mended = self._mend(word)
        if singular(word) == word or len(word) < 6:
            return mended
        one = self._mend(singular(word), len(word))
        is_plural = one and mended in (None, one) and singular(one) == one
        return plural(one) if one and is_plural else mended or one

    def _mend(self, word: str, typed: int = 0) -> str | None:
        """The one known word that this is a slip for. Short words have too many neighbours."""
        if len(word) < 4 or not word.isalpha() or word in every_word():
            return None
        near = process.extract(
            word, self._spellings, scorer=OSA.distance, score_cutoff=1 + (len(word) >= 9), limit=8
        )
        close = [(edits, known) for known, edits, _ in near if _is_slip(word, known, typed)]
        fewest = {known for edits, known in close if edits == min(close)[0]}
        fewest = {known for known in fewest if sorted(known) == sorted(word)} or fewest
        return min(fewest, key=len) if len({known.rstrip("s") for known in fewest}) == 1 else None

    def _edges(self, text: str, found: Sequence[Token], today: date) -> list[list[Edge]]:
        words = [token.word for token in found]
        edges: list[list[Edge]] = [list(find_times(words, at, today)) for at in range(len(found))]
        for at in range(len(found)):
            for end in range(at + 1, min(at + MOST_WORDS + 4, len(found)) + 1):
                said = text[found[at].start : found[end - 1].end]
                gloss = Gloss(self.snapshot, self.names, self.entries, tuple(words[at:end]), said)
                tags: list[Tag] = list(gloss.tags())
                if end > at + 1 and _ENDS_A_SENTENCE.match(text, found[end - 1].start):
                    tags = [tag for tag in tags if isinstance(tag, Word)]
                if end == len(found) > at + 1 and words[-1] == "?":  # It is no header's mark.
                    tags = [tag for tag in tags if isinstance(tag, Word)]
                if end == at + 1 and _is_clipped(text, found[at]):
                    tags = [tag for tag in tags if isinstance(tag, Word)]
                elif end == at + 1 and tags:
                    before = [
                        tag for starting in edges[:at] for stop, (*_, tag) in starting if stop == at
                    ]
                    next_word = words[end] if end < len(words) else None
                    last_word = words[at - 1] if at else None
                    spot = Spot(said, before, last_word, next_word, at == 0, text.isupper())
                    tags = spot.settle(tags)
                edges[at] += [(end, (tag,)) for tag in tags]
            edges[at] = _without_false_friends(edges[at], at)
            is_whose = at + 1 < len(found) and _is_clipped(text, found[at + 1])
            is_whose |= at > 0 and bool(roles_of(words[at - 1]) & {"be", "was", "by"})
            # Jun, who keeps the ponds, is no month unless something leads up to one.
            is_whose |= at > 0 and not (roles_of(words[at - 1]) or words[at - 1].isdecimal())
            if is_whose and any(isinstance(tags[0], Named) for _, tags in edges[at]):  # "April's"
                edges[at] = [
                    edge
                    for edge in edges[at]
                    if edge[0] > at + 1 or not isinstance(edge[1][0], Days)
                ]
            edges[at] = self._as_an_id(edges[at], words, at)
        edges = _with_names_whole(
            text,
            found,
            _with_terms_whole(_with_ranks_whole(words, _with_bounds_whole(words, edges))),
        )
        return _with_codes_whole(text, found, _with_sorts_kept(edges))

    def _as_an_id(self, edges: list[Edge], words: Sequence[str], at: int) -> list[Edge]:
        """In "what does 455 weigh" and "height of 2002", an ear tag or a tree's is no amount."""
        after = tuple(words[at + 1 : at + 2])
        unit = unit_tag(after)
        if (
            words[at].isdecimal()
            and unit
            and units.kind_of(unit.symbol) != "duration"
            and len(after[0]) < 3
            and not roles_of(*after)
        ):
            return [
                edge for edge in edges if not isinstance(edge[1][0], Days)
            ]  # 1800 mm is no year.
        if not (at and words[at].isdecimal()) or (unit_tag(after) and after != ("in",)):
            return edges
        is_subject = (words[at - 1],) in phrases(sections()["shades"]["before_a_subject"])
        if is_subject and (tagged := self.entries.numbered(words[at], fewest_digits=2)):
            return [(at + 1, (Named(tagged),))]
        picks_rows = any(roles_of(one) & {"have", "with", "count", "which"} for one in words[:at])
        is_whose = words[at - 1] == sections()["time"]["of"] and not picks_rows
        goes_on = roles_of(*after) & {"to", "and", "or", "or_more"}
        if is_whose and self.entries.numbered(words[at], 4 if goes_on or at > 4 else 2):
            if tagged := self.entries.numbered(words[at], 2) * (len(words[at]) < 4):
                return [(at + 1, (Named(tagged),))]
            return [edge for edge in edges if not isinstance(edge[1][0], Number)]
        return edges


def _is_clipped(text: str, token: Token) -> bool:
    """The "s" of "who's" is no code for stallions."""
    before = text[max(token.start - 2, 0) : token.start]
    return before[:1].isalnum() and before[1:] in ("'", "’") and len(token.word) < 3


def _cheapest(taggings: list[Tagging]) -> list[Tagging]:
    ranked = sorted(taggings, key=lambda tagging: tagging.cost)[:MOST_TAGGINGS]
    return [tagging for tagging in ranked if tagging.cost <= ranked[0].cost + _WITHIN]


def _with_bounds_whole(words: Sequence[str], edges: list[list[Edge]]) -> list[list[Edge]]:
    """ "At least one" is never "at", "least" and "one"."""
    for at, starting in enumerate(edges):  # Nor is "last month" the last of anything.
        if any(end == at + 2 and isinstance(tags[0], Days) for end, tags in starting) and roles_of(
            words[at]
        ) & {"last", "these"}:
            edges[at] = [edge for edge in starting if edge[0] > at + 1]
    for at in range(1, len(words) - 1):  # Nor is "on 18 May" an 18 in May.
        is_led = words[at].isdecimal() and roles_of(words[at - 1]) & {"for", "in"}
        if is_led and any(end > at + 1 and isinstance(tags[0], Days) for end, tags in edges[at]):
            edges[at] = [edge for edge in edges[at] if edge[0] > at + 1]
    for at in range(len(words) - 1):
        if (words[at], words[at + 1]) in phrases(sections()["shades"]["whole_bounds"]):
            edges[at + 1] = [edge for edge in edges[at + 1] if edge[0] > at + 2]
        if "lacking" in roles_of(words[at]) and "than" in roles_of(*words[at + 2 : at + 3]):
            # "Trees no taller than" has no `tree_no` in it.
            edges[:at] = [[edge for edge in some if edge[0] != at + 1] for some in edges[:at]]
    return edges


def _with_ranks_whole(words: Sequence[str], edges: list[list[Edge]]) -> list[list[Edge]]:
    """The "common" of "most common" is no common name, and the "first" of "best first" no grade."""
    for at in range(1, len(words)):
        if roles_of(words[at - 1]) & {"highest", "lowest"}:
            alone = [edge for edge in edges[at] if edge[0] == at + 1]
            own = [e for e in alone if isinstance(e[1][0], Word) and e[1][0].role in _AFTER_A_RANK]
            is_last = all(
                roles_of(word) & {"stop", "comma", "filler"} for word in words[at + 1 : at + 2]
            )
            if own and (is_last or own[0][1] == (Word("common"),)):
                edges[at] = own + [e for e in edges[at] if e[0] > at + 1 + is_last]
    return edges


def _with_terms_whole(edges: list[list[Edge]]) -> list[list[Edge]]:
    """ "The wood density" is not "the wood", which is idle, and a density."""
    cuts = {
        cut
        for at, starting in enumerate(edges)
        for end, (tag, *_) in starting
        if _is_a_term(tag)
        for cut in range(at + 1, end)
    }
    return [
        [edge for edge in starting if not (edge[0] in cuts and edge[1] == (Word("filler"),))]
        for starting in edges
    ]


def _is_a_term(tag: Tag) -> bool:
    if isinstance(tag, Named):  # "written off"
        return any(option.cost < 1.1 for option in tag.options)
    return isinstance(tag, Name) and bool((tag.meaning and not tag.senses) or _layers_of(tag))


def _layers_of(tag: Tag) -> set[str]:
    senses = tag.senses if isinstance(tag, Name) else ()
    return {sense.layer for sense in senses if not (sense.column or sense.cost)}


def _with_sorts_kept(edges: list[list[Edge]]) -> list[list[Edge]]:
    """Where some ponds are for fry, "the fry ponds" are those, and not all that hold fish."""

    def sorts_the_next(end: int, tag: Tag) -> bool:
        later = (tags[0] for starting in edges[end : end + 1] for _, tags in starting)
        layers = {layer for one in later for layer in _layers_of(one)}
        options = tag.options if isinstance(tag, Named) else ()
        return any(one.layer in layers and one.cost < 0.4 for one in options)

    def is_idle(tag: Tag) -> bool:
        """Whether a reading could pass it over, as it could the "log" of "log culverts"."""
        if isinstance(tag, Name):
            return bool(tag.sorts) or any(sense.column == CREATURES for sense in tag.senses)
        return isinstance(tag, Word) and tag.role in ("record", "had", "filler")

    kept = []
    for starting in edges:
        ends = {end for end, tags in starting if sorts_the_next(end, tags[0])}
        kept.append([one for one in starting if not (one[0] in ends and is_idle(one[1][0]))])
    return kept


def _with_names_whole(
    text: str, found: Sequence[Token], edges: list[list[Edge]]
) -> list[list[Edge]]:
    """A place called Top Run, and written so, is never "top" and "run"."""
    cuts = {
        cut
        for at, starting in enumerate(edges)
        for end, (tag, *_) in starting
        if isinstance(tag, Named) and any(option.cost < 0.4 for option in tag.options)
        if all(one.word.isalpha() and text[one.start : one.end].istitle() for one in found[at:end])
        for cut in range(at + 1, end)
    }
    whole = [
        [edge for edge in starting if at not in cuts and edge[0] not in cuts]
        for at, starting in enumerate(edges)
    ]
    return whole if cuts else edges


def _with_codes_whole(
    text: str, found: Sequence[Token], edges: list[list[Edge]]
) -> list[list[Edge]]:
    """`North-12-1` is an ID, known or not, and never a word and a range of numbers."""
    for code in _CODE.finditer(text):
        inside = [at for at, token in enumerate(found) if code.start() <= token.start < code.end()]
        if not inside:
            continue
        cuts = inside[1:]
        edges = [
            [edge for edge in starting if at not in cuts and edge[0] not in cuts]
            for at, starting in enumerate(edges)
        ]
        edges[inside[0]].append((inside[-1] + 1, (Unknown(cost=_UNKNOWN_COST),)))
    return edges


def _without_false_friends(edges: list[Edge], at: int) -> list[Edge]:
    """ "May I" is not a month, and "Morning!" is not a time of day."""
    greetings = [(end, (Word("filler"),)) for end, tags in edges if tags == (Word("greeting"),)]
    if greetings and at == 0:
        return [*greetings]
    is_polite = any(end > at + 1 and tags == (Word("filler"),) for end, tags in edges)
    return [
        (end, tags)
        for end, tags in edges
        if tags != (Word("greeting"),) and not (is_polite and isinstance(tags[0], Days))
    ]


def _is_slip(word: str, known: str, typed: int) -> bool:
    """A changed letter in a short word makes another word (burnt, burst) as often as a slip."""
    if word[0] != known[0]:
        return False
    swapped = sorted(word) == sorted(known)
    if len(known) < len(word) < 6 and set(word) != set(known):
        return False  # So does one more letter: band, brand.
    return (
        swapped
        or (len(word) >= 6 and word.replace("y", "i") == known.replace("y", "i"))
        or max(len(word), typed) >= 7
        or (len(word) >= 5 and len(word) != len(known) and word[-1] == known[-1])
        or (len(word) >= 5 and known[:-1] == word)
    )
