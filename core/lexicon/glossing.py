"""Everything that one run of words may be in this project, and what each reading costs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..project.catalogue import Column
from ..project.snapshot import Snapshot
from ..words.numbers import read_number
from .calendar import time_step
from .entries import Entries
from .keys import PART, ROOT, STAND_IN, SYNONYM, plain_key, without_marks
from .names import Names
from .small_words import SMALL_ROLES
from .tags import CREATURES, Name, Named, Number, Option, Quoted, Sense, Tag, Word
from .vocabulary import (
    Key,
    grammar_words,
    is_a_participle,
    phrases,
    roles_of,
    sections,
    trade_verb,
    unit_tag,
)

_FIRM_ROLES = (*SMALL_ROLES, "count", "stat", "which", "highest", "lowest", "record", "set")
"""Other words of the grammar give way to a column of the same name, such as `bins`."""
_DECADE = re.compile(r"((?:18|19|20)[0-9]0)['’]?s")
_EXACT = 0.4
"""A value that costs less than this is spelt as it was said."""
_FILLER = Word("filler")
_DEEDS_TOO = ([Word("moves")], [Word("required")])


class Gloss:
    def __init__(
        self, snapshot: Snapshot, names: Names, entries: Entries, key: Key, said: str
    ) -> None:
        self.snapshot, self.names, self.entries = snapshot, names, entries
        self.key, self.said = key, said
        self.grammar: list[Tag] = []
        self.name: Name | None = None
        self.options: tuple[Option, ...] = ()

    def tags(self) -> Iterator[Tag]:
        key, said = self.key, self.said
        if len(key) == 1 and said[0] in '"“' and len(said) > 1:
            options = self.entries.find(plain_key(said[1:-1]), said[1:-1], False)
            yield from [Named(options)] * bool(options)
            yield Quoted(said[1:-1], cost=0.5)
            return
        unhyphened = tuple(word for word in key if word != "-") if "-" in key[1:-1] else key
        is_one_word = " -" not in said and "-" not in (key[0], key[-1])  # "lowest-lying"
        self.grammar = grammar_words().get(key) or grammar_words().get(unhyphened, []) * is_one_word
        self._look_up()
        if self.grammar:
            yield from self._as_grammar()
        if verb := trade_verb(key):
            is_weak = not self.options and self._nearest() > PART
            yield replace(verb, cost=(2 if is_weak else 3) if self._outranks_a_verb() else 0.5)
        if self.name:
            yield replace(self.name, cost=self._cost_as_a_noun(self.name))
        if self.options:
            is_far = min(one.cost for one in self.options) >= ROOT and self._nearest() <= 0.3
            cost = 0.1 * bool(self.name) + 0.5 * is_far + 0.3 * bool(self.grammar)
            yield Named(self.options, cost=cost)
        yield from self._as_a_figure()

    def _look_up(self) -> None:
        """Finds the noun and the values that these words name, punctuation inside them aside."""
        key, said, plain = self.key, self.said, without_marks(self.key)
        is_trimmed = plain[:1] == key[:1] and (plain[-1] == key[-1] or key[-1] in ")].")
        is_trimmed &= key[-1] != "." or not any(map(str.isdigit, said))  # "… pond G8. What …"
        if not is_trimmed or key.count("(") != key.count(")"):
            return
        is_a_verdict = plain in phrases(sections()["shades"]["verdicts"])  # `Fail`, for "failed"
        by_root = (is_a_verdict or not self.grammar) and time_step(plain) is None
        by_root &= plain not in phrases(sections()["shades"]["not_by_root"])
        by_root &= len(plain) == 1 or not roles_of(plain[-1]) & set(SMALL_ROLES)  # "taps on"
        options = self.entries.find(plain, said, by_root)
        if not options and len(plain) == 2 and all(len(word) > 2 for word in plain):
            joined = self.entries.find(("".join(plain),), said, False)  # "grow-out", for `growout`
            options = tuple(option for option in joined if option.cost < 1)
        if "," in key and not any("," in str(value) for one in options for value in one.values):
            return
        if " - " in said and not any("-" in str(value) for one in options for value in one.values):
            return  # The dash is a pause.
        if (
            trade_verb(key) and is_a_participle(key[0]) and said.islower()
        ):  # "Cut" is not only the final cut.
            options = tuple(one for one in options if one.cost < 2)
        if self.grammar and said.islower():
            options = tuple(one for one in options if not self._is_a_code(one))
        if len(said) > 3 and self.grammar in ([Word("had")], [_FILLER]):
            # "Assist" is not idle beside a column `assisted`, nor "received" beside a "receipt".
            near = tuple(o for o in self.entries.find(key, said, True) if o.cost < STAND_IN)
            near *= key not in phrases(sections()["shades"]["not_by_root"])
            options = options or near * (len(said) > 4)
            self.grammar = [replace(self.grammar[0], cost=2.5 * bool(near and options))]
        # "How many times" is never about a `time` column.
        name = None if "times" in roles_of(*plain) else self.names.find(plain, by_root)
        self.name, self.options = _without_stand_ins(
            self._by_number(_as_headed(name, said)), options
        )
        if self._is_only_creatures() and any(
            self.snapshot.tables[one.layer].layer.column(one.column).meaning == "sex"
            for one in self.options
        ):
            self.name = None  # Beside drakes, "hens" are not all the birds.

    def _by_number(self, name: Name | None) -> Name | None:
        """ "Burns" are that layer's rows and no `burn_hours`; a "weight" is no weighing."""
        if name is None:
            return None
        tables = self.snapshot.tables
        rows = {one.layer: one.cost for one in name.senses if one.column is None}
        keyed = {
            one.layer
            for one in name.senses
            if not one.cost and one.column in (None, tables[one.layer].layer.key)
        }
        figures = {
            one
            for one in name.senses
            if one.layer in {*rows, *keyed} and one.cost <= 0.3
            if (column := tables[one.layer].layer.find(one.column or "")) and column.unit
        }
        if name.is_plural:
            idle = {one for one in figures if one.layer in keyed and tables[one.layer].layer.key}
        else:
            idle = {
                Sense(one.layer, None, rows[one.layer])
                for one in figures
                if rows.get(one.layer, 0) >= STAND_IN and not one.cost
            }
        return replace(name, senses=tuple(one for one in name.senses if one not in idle))

    def _is_a_code(self, option: Option) -> bool:
        """The verb "go" is not the `GO` that stands for grow-out."""
        codes = self.snapshot.tables[option.layer].layer.column(option.column).codes
        return any(
            value in (self.said.upper(), self.said.upper().removesuffix("S"))
            and codes.get(str(value), self.said).lower() != self.said
            for value in option.values
        )

    def _nearest(self) -> float:
        return min((one.cost for one in self.name.senses), default=9) if self.name else 9

    def _columns(self) -> list[Column | None]:
        senses = self.name.senses if self.name else ()
        return [self.snapshot.tables[one.layer].layer.find(one.column or "") for one in senses]

    def _is_only_creatures(self) -> bool:
        return self.name is not None and all(one.column == CREATURES for one in self.name.senses)

    def _is_a_figure(self) -> bool:
        return any(column and column.is_quantity for column in self._columns())

    def _is_a_flag(self) -> bool:
        senses = self.name.senses if self.name else ()
        held = (self.snapshot.tables[one.layer].values.get(one.column or "") for one in senses)
        return any(one is not None and not one.has_more_distinct_than(3) for one in held)

    def _is_a_value(self, key: Key | None = None) -> bool:
        options = self.options if key is None else self.entries.find(key, "", False)
        return any(option.cost < _EXACT for option in options)

    def _as_grammar(self) -> Iterator[Tag]:
        key, words = self.key, self.grammar
        is_done = len(key) == 1 and key[0].endswith(("ed", "en")) and words == [_FILLER]
        if len(key) == 2:
            words = self._of_two_words()
        elif is_done and self.name is None and (log := self.names.log_of(self.key[0])):
            yield log  # "Graded" is not idle beside a log of gradings.
            words = [replace(_FILLER, cost=1.5)]
        elif words in _DEEDS_TOO and key[0].endswith("ed") and (log := self.names.log_of(key[0])):
            yield log  # Boreholes are "dipped", where there is a log of dips.
        is_ours = self._nearest() < 0.3 or self._is_a_value()
        if key[1:] and _FILLER in words and key[-1:] not in grammar_words():
            is_ours |= self._is_a_value(key[-1:])
        is_loose = len(key) == 1 or self._nearest() <= PART + 0.2  # "on hand"
        is_loose &= key not in phrases(sections()["shades"]["of_any_visit"])
        is_part = (is_loose and self._is_a_figure()) or (is_done and self._is_a_flag())
        is_ours |= (
            is_part and len(key) == 2 and key in phrases(sections()["things"]["stock_endings"])
        )
        for tag in words:
            # A word that names something here is never ignored.
            if not (is_ours and tag == _FILLER and (len(self.said) > 2 or self._is_a_heading())):
                yield self._weighed(tag, is_ours, is_part)

    def _is_a_heading(self) -> bool:
        """`ME`, in capitals, is the metabolisable energy."""
        return len(self.said) == 2 and self.said.isupper() and self._is_a_figure()

    def _of_two_words(self) -> list[Tag]:
        first, last = self.key
        if self.grammar == [_FILLER] and "article" in roles_of(first):
            noun = self.names.find((last,), by_root=False)  # "The census", beside `census2018`
            if noun and any(
                one.cost <= SYNONYM and (not one.column or (noun.is_plural and not one.cost))
                for one in noun.senses
            ):
                return [replace(_FILLER, cost=2.5)]
        if (first,) in phrases(sections()["shades"]["a_column_too"]):
            noun = self.names.find((first,), by_root=False)  # "Qty of", beside a `qty`
            if noun and any(one.column and one.cost < PART for one in noun.senses):
                return []
        if self.grammar == [Word("had")] and self._is_a_value((first,)):  # "dead or gone in plot 4"
            return [replace(self.grammar[0], cost=2)]
        if first.endswith("ing") and self.entries.find((first,), "", False):
            return [tag for tag in self.grammar if tag != Word("have")]  # "still living in plot A"
        return self.grammar

    def _weighed(self, tag: Tag, is_ours: bool, is_part: bool) -> Tag:
        role = tag.role if isinstance(tag, Word) else None
        gives_way = is_ours and role is not None and role not in _FIRM_ROLES
        gives_way |= is_part and role in ("filler", "have", "density") and len(self.said) > 3
        gives_way |= is_ours and tag == Word("stat", "range")  # A forest range
        if role == "formula":
            gives_way &= self.name is None or self._is_a_figure()
        if gives_way:  # But an empty shed is not one that has empty sows.
            is_vacant = self.key in phrases(sections()["shades"]["vacant"])
            return replace(tag, cost=0.3 if is_vacant and role == "blank" else 3)
        if role in ("highest", "lowest"):  # A hall may be called Main, and a risk may be high.
            is_led = len(self.key) == 2 and roles_of(*self.key[:1]) & {"highest", "lowest"}
            if self._is_a_value() or (is_led and self._is_a_value(self.key[1:])):
                return replace(tag, cost=1.2 * len(self.key))
        # Sooner a column of weights, where there is one.
        return replace(tag, cost=4) if role == "by_weight" else tag

    def _outranks_a_verb(self) -> bool:
        if self.name and self.name.meaning == "head_count":  # "did we stock"
            is_a_date = all(column and column.is_time for column in self._columns())
            return not is_a_date or any(option.cost < ROOT for option in self.options)
        return bool(self.options or (self.name and self.name.senses))

    def _cost_as_a_noun(self, name: Name) -> float:
        cost = 0.5 * bool(self.grammar) + (not (name.senses or name.sorts))
        # "Tilted trees" have a yes under `tilted`, sooner than any value there at all.
        flags = {(option.layer, option.column) for option in self.options}
        cost += 0.7 * any((sense.layer, sense.column) in flags for sense in name.senses)
        cost += 1.4 * (self._is_a_value() and self._is_only_creatures())
        # Where `feed_type` has a "pellet", that is not just another word for feed.
        valued = {one.layer for one in self.options if one.cost < _EXACT and self._nearest() >= 0.3}
        stored = [one for one in name.senses if one.column not in (None, CREATURES)]
        return cost + 0.8 * any(one.layer in valued and one.cost == SYNONYM for one in stored)

    def _as_a_figure(self) -> Iterator[Tag]:
        key, said, name = self.key, self.said, self.name
        if unit := unit_tag(key):
            is_a_layer = name and any(not (one.column or one.cost) for one in name.senses)  # yards
            # Foresters' megagram, which folding has made a milligram.
            symbol = "t" if said == "Mg" else unit.symbol
            yield replace(unit, cost=1.5 if is_a_layer else 0.2, symbol=symbol)
        if step := time_step(key):
            yield Word(
                "step", step, cost=2.5 * bool(name and name.is_plural and self._nearest() < 0.3)
            )
        if len(key) == 1 and (tagged := self.entries.numbered(said)):
            yield Named(tagged, cost=3)
        if decade := _DECADE.fullmatch(said):
            yield Word("decade", int(decade[1]))
        if (number := _number(key)) is not None:
            yield Number(number, cost=0.2 * bool(self.grammar))


def _as_headed(name: Name | None, said: str) -> Name | None:
    """Someone who types `PLOT_ID` means that column, and not `PLOT`."""
    if name is None or "_" not in said:
        return name
    spelt = (said.casefold(), said.casefold().removesuffix("s"))
    exact = tuple(one for one in name.senses if (one.column or one.layer).casefold() in spelt)
    return replace(name, senses=exact) if exact else name


def _without_stand_ins(
    name: Name | None, options: tuple[Option, ...]
) -> tuple[Name | None, tuple[Option, ...]]:
    """Where some of the cattle are classed as cows, "cows" are those alone."""
    exact = {option.layer for option in options if option.cost < _EXACT}
    held = {(one.layer, one.column) for one in options if one.cost < _EXACT}
    if (
        name
        and name.senses
        and all((s.layer, s.column) in held and s.cost >= PART for s in name.senses)
    ):
        name = None  # "Released" is a value of `Kept or released`, and not its name.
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


def _number(key: Key) -> float | None:
    spelt = sections()["numbers"]
    if key in phrases(spelt["words"]):
        return phrases(spelt["words"]).index(key)
    return spelt["others"].get(" ".join(key), read_number(key[0]) if len(key) == 1 else None)
