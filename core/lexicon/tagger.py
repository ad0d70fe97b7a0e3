"""Finds every way to read a question's words, likeliest first. No word goes untagged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..project.snapshot import Snapshot
from ..words.numbers import read_number
from ..words.text import listed, plural, singular
from .calendar import find_times, time_step
from .entries import MOST_WORDS, Entries
from .keys import PART, ROOT, STAND_IN, SYNONYM, plain_key, without_marks
from .names import Names
from .shortening import short_form
from .small_words import SMALL_ROLES, Spot
from .tags import CREATURES, Days, Name, Named, Number, Option, Quoted, Sense, Tag, Unknown, Word
from .vocabulary import (
    Key,
    Token,
    every_word,
    grammar_words,
    phrases,
    roles_of,
    sections,
    tokens,
    trade_verb,
    unit_tag,
)

MOST_TAGGINGS = 48
_WITHIN = 4.0
"""Taggings that cost this much more than the best are not tried."""
_UNKNOWN_COST = 30.0
_EACH_TAG = 1.2
"""So that "basal area" is one phrase rather than two."""
_FIRM_ROLES = (*SMALL_ROLES, "count", "stat", "which", "highest", "lowest", "record", "set")
"""Other words of the grammar give way to a column of the same name, such as `bins`."""
_ENDS_A_SENTENCE = re.compile(r"\. [A-Z][a-z]+ [a-z]")
_DECADE = re.compile(r"((?:18|19|20)[0-9]0)['’]?s")
_CODE = re.compile(r"(?<![\w-])[A-Z][A-Za-z0-9]*(?:-[A-Za-z]*[0-9]+[A-Za-z]?)+(?![\w.,]?\w)")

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
                placed = tuple(
                    replace(tag, text=text[start:stop], start=start, end=stop, note=note)
                    for tag in tags
                )
                cost = _EACH_TAG + sum(tag.cost for tag in tags)
                reached[end] += [Tagging(one.tags + placed, one.cost + cost) for one in best]
        return _cheapest(reached[-1])

    def _slips(self, found: Sequence[Token], edges: list[list[Edge]]) -> dict[int, str]:
        """The mended spelling of each word that no tag covers, by its place."""
        covered = {i for at, some in enumerate(edges) for end, _ in some for i in range(at, end)}
        mended = {
            at: self._mend_either(one.word) or short_form(one.word, self.names.header_words)
            for at, one in enumerate(found)
            if at not in covered
        }
        return {at: word for at, word in mended.items() if word}

    def _mend_either(self, word: str) -> str | None:
        """The names are known in the singular, and "heffers" is two slips from "heifer"."""
        if (mended := self._mend(word)) or singular(word) == word or len(word) < 6:
            return mended
        return (one := self._mend(singular(word), len(word))) and plural(one)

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
                tags: list[Tag] = list(self._tags(tuple(words[at:end]), said))
                if end > at + 1 and _ENDS_A_SENTENCE.match(text, found[end - 1].start):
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
            if is_whose and any(isinstance(tags[0], Named) for _, tags in edges[at]):  # "April's"
                edges[at] = [
                    edge
                    for edge in edges[at]
                    if edge[0] > at + 1 or not isinstance(edge[1][0], Days)
                ]
            edges[at] = self._as_an_id(edges[at], words, at)
        return _with_codes_whole(text, found, _with_bounds_whole(words, edges))

    def _as_an_id(self, edges: list[Edge], words: Sequence[str], at: int) -> list[Edge]:
        """In "what does 455 weigh" and "height of 2002", an ear tag or a tree's is no amount."""
        after = tuple(words[at + 1 : at + 2])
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

    def _of_the_project(
        self, key: Key, said: str, by_root: bool
    ) -> tuple[Name | None, tuple[Option, ...]]:
        """The noun and the values that these words name, punctuation inside them aside."""
        plain = without_marks(key)
        is_trimmed = plain[:1] == key[:1] and (plain[-1] == key[-1] or key[-1] in ")].")
        is_trimmed &= key[-1] != "." or not any(map(str.isdigit, said))  # "… pond G8. What …"
        if not is_trimmed or key.count("(") != key.count(")"):
            return None, ()
        by_root = by_root and time_step(plain) is None
        by_root &= plain not in phrases(sections()["shades"]["not_by_root"])
        by_root &= len(plain) == 1 or not roles_of(plain[-1]) & set(SMALL_ROLES)  # "taps on"
        options = self.entries.find(plain, said, by_root)
        if not options and len(plain) == 2 and all(len(word) > 2 for word in plain):
            joined = self.entries.find(("".join(plain),), said, False)  # "grow-out", for `growout`
            options = tuple(option for option in joined if option.cost < 1)
        if "," in key and not any("," in str(value) for one in options for value in one.values):
            return None, ()
        return self.names.find(plain, by_root), options

    def _names_a_figure(self, name: Name) -> bool:
        columns = (self.snapshot.tables[s.layer].layer.find(s.column or "") for s in name.senses)
        return any(column and column.is_quantity for column in columns)

    def _is_a_flag(self, sense: Sense) -> bool:
        held = self.snapshot.tables[sense.layer].values.get(sense.column or "")
        return held is not None and not held.has_more_distinct_than(3)

    def _only_dates(self, name: Name) -> bool:
        columns = (self.snapshot.tables[s.layer].layer.find(s.column or "") for s in name.senses)
        return all(one and one.is_time for one in columns)

    def _tags(self, key: Key, said: str) -> Iterator[Tag]:
        if len(key) == 1 and said[0] in '"“' and len(said) > 1:
            options = self.entries.find(plain_key(said[1:-1]), said[1:-1], False)
            yield from [Named(options)] * bool(options)
            yield Quoted(said[1:-1], cost=0.5)
            return
        unhyphened = tuple(word for word in key if word != "-") if "-" in key[1:-1] else key
        is_one_word = " -" not in said and "-" not in (key[0], key[-1])  # "lowest-lying"
        grammar = grammar_words().get(key) or grammar_words().get(unhyphened, []) * is_one_word
        name, options = self._of_the_project(key, said, by_root=not grammar)
        if Word("times") in grammar:  # "How many times" is never about a `time` column.
            name = None
        if len(said) > 4 and not options and grammar in ([Word("had")], [Word("filler")]):
            # "Assist" is not idle beside a column `assisted`.
            options = tuple(
                one for one in self.entries.find(key, said, True) if one.cost < STAND_IN
            )
            grammar = [replace(grammar[0], cost=2.5 * bool(options))]
        name, options = _without_stand_ins(name, options)
        if (
            name
            and all(one.column == CREATURES for one in name.senses)
            and any(
                self.snapshot.tables[one.layer].layer.column(one.column).meaning == "sex"
                for one in options
            )
        ):
            name = None  # Beside drakes, "hens" are not all the birds.
        is_our_name = name is not None and any(sense.cost < 0.3 for sense in name.senses)
        is_our_noun = name is not None and any(sense.cost <= 0.3 for sense in name.senses)
        is_a_value = any(option.cost < 0.4 for option in options)
        is_ours = is_our_name or is_a_value
        if len(key) > 1 and Word("filler") in grammar and key[-1:] not in grammar_words():
            is_ours |= any(option.cost < 0.4 for option in self.entries.find(key[-1:], "", False))
        if len(key) == 2 and grammar == [Word("filler")] and "article" in roles_of(key[0]):
            last = self.names.find(key[1:], by_root=False)  # "The census", beside `census2018`
            if last and any(one.column is None and one.cost <= SYNONYM for one in last.senses):
                grammar = [replace(grammar[0], cost=2.5)]
        if len(key) == 2 and roles_of(key[0]) & {"highest", "lowest"}:  # "the most high risk trees"
            is_a_value |= any(one.cost < 0.4 for one in self.entries.find(key[1:], "", False))
        if len(key) == 2 and key[0].endswith("ing") and self.entries.find(key[:1], "", False):
            grammar = [tag for tag in grammar if tag != Word("have")]  # "still living in plot A"
        is_part = name is not None and len(key) == 1 and self._names_a_figure(name)
        is_done = len(key) == 1 and key[0].endswith(("ed", "en")) and grammar == [Word("filler")]
        if is_done and name is None and (log := self.names.log_of(key[0])):
            yield log  # "Graded" is not idle beside a log of gradings.
            grammar = [replace(grammar[0], cost=1.5)]
        is_part |= is_done and any(self._is_a_flag(one) for one in (name.senses if name else ()))
        for tag in grammar:
            if tag == Word("by_weight"):  # Sooner a column of weights, where there is one.
                tag = replace(tag, cost=4)
            # A word that names something here is never ignored.
            if not (is_ours and tag == Word("filler") and len(said) > 2):
                gives_way = is_ours and isinstance(tag, Word) and tag.role not in _FIRM_ROLES
                gives_way |= is_part and tag in (Word("filler"), Word("have")) and len(said) > 3
                if (
                    gives_way
                    and tag == Word("blank")
                    and key in phrases(sections()["shades"]["vacant"])
                ):
                    tag, gives_way = (
                        replace(tag, cost=0.3),
                        False,
                    )  # An empty shed has no empty sows.
                if isinstance(tag, Word) and tag.role == "formula":
                    gives_way &= name is None or self._names_a_figure(name)
                if isinstance(tag, Word) and tag.role in ("highest", "lowest") and is_a_value:
                    tag = replace(tag, cost=1.2 * len(key))  # A hall may be called Main.
                yield replace(tag, cost=3) if gives_way else tag
        if verb := trade_verb(key):
            is_named = any(option.cost < ROOT for option in options) or (
                not self._only_dates(name)
                if name and name.meaning == "head_count"
                else bool(options or (name and name.senses))
            )
            yield replace(verb, cost=3 if is_named else 0.5)
        if name:
            lacking = 0 if name.senses or name.sorts else 1
            # "Tilted trees" have a yes under `tilted`, sooner than any value there at all.
            flags = {(option.layer, option.column) for option in options}
            is_flag = any((sense.layer, sense.column) in flags for sense in name.senses)
            lacking += 1.4 * (is_a_value and all(one.column == CREATURES for one in name.senses))
            # Where `feed_type` has a "pellet", that is not just another word for feed.
            valued = {option.layer for option in options if option.cost < 0.4 and not is_our_name}
            stored = [one for one in name.senses if one.column not in (None, CREATURES)]
            lacking += 0.8 * any(one.layer in valued and one.cost == SYNONYM for one in stored)
            yield replace(name, cost=lacking + 0.5 * bool(grammar) + 0.7 * is_flag)
        if options:
            is_far = min(option.cost for option in options) >= ROOT and is_our_noun
            yield Named(options, cost=0.1 * bool(name) + 0.5 * is_far + 0.3 * bool(grammar))
        if unit := unit_tag(key):
            is_a_layer = name and any(not (one.column or one.cost) for one in name.senses)  # yards
            # Foresters' megagram, which folding has made a milligram.
            yield replace(
                unit, cost=1.5 if is_a_layer else 0.2, symbol="t" if said == "Mg" else unit.symbol
            )
        if step := time_step(key):
            yield Word("step", step, cost=2.5 * bool(is_our_name and name and name.is_plural))
        if len(key) == 1 and (tagged := self.entries.numbered(said)):
            yield Named(tagged, cost=3)
        if decade := _DECADE.fullmatch(said):
            yield Word("decade", int(decade[1]))
        if (number := _number(key)) is not None:
            yield Number(number, cost=0.2 * bool(grammar))


def _is_clipped(text: str, token: Token) -> bool:
    """The "s" of "who's" is no code for stallions."""
    before = text[max(token.start - 2, 0) : token.start]
    return before[:1].isalnum() and before[1:] in ("'", "’") and len(token.word) < 3


def _without_stand_ins(
    name: Name | None, options: tuple[Option, ...]
) -> tuple[Name | None, tuple[Option, ...]]:
    """Where some of the cattle are classed as cows, "cows" are those alone."""
    exact = {option.layer for option in options if option.cost < 0.4}
    is_a_header = name and any(sense.cost < 0.15 for sense in name.senses)
    options = tuple(
        one for one in options if one.cost < 2 or not (is_a_header or one.layer in exact)
    )
    if (
        name
        and name.is_plural
        and (own := {s.layer for s in name.senses if not (s.column or s.cost)})
    ):
        # "Farrowings" are that layer's rows, and neither a kind of shed nor part of a header.
        options = tuple(one for one in options if one.layer in own)
        name = replace(name, senses=tuple(s for s in name.senses if s.cost < PART or not s.column))
    if name and any(
        s.layer in exact and s.column is None and s.cost >= STAND_IN for s in name.senses
    ):
        senses = tuple(s for s in name.senses if s.column not in (None, CREATURES))
        name = replace(name, senses=senses) if senses else None
    return name, options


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
    for at in range(len(words) - 2):
        if (words[at], words[at + 1]) in phrases(sections()["shades"]["whole_bounds"]):
            edges[at + 1] = [edge for edge in edges[at + 1] if edge[0] > at + 2]
        if "lacking" in roles_of(words[at]) and "than" in roles_of(words[at + 2]):
            # "Trees no taller than" has no `tree_no` in it.
            edges[:at] = [[edge for edge in some if edge[0] != at + 1] for some in edges[:at]]
    return edges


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


def _number(key: Key) -> float | None:
    spelt = sections()["numbers"]
    if key in phrases(spelt["words"]):
        return phrases(spelt["words"]).index(key)
    return spelt["others"].get(" ".join(key), read_number(key[0]) if len(key) == 1 else None)
