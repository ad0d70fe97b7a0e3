"""A question's tags while the grammar joins them, and what its rules ask of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from ...lexicon.tagger import Lexicon
from ...lexicon.tags import CREATURES, Name, Number, Tag, Unknown, Word
from ...lexicon.vocabulary import Key, is_listed
from ...project.catalogue import Column
from ...project.snapshot import Snapshot
from ...query.fields import own_field
from ...query.inputs import YEAR
from ...words import dates
from ..phrases import Test, covering, is_word, item_at

_BEFORE_A_PRONOUN = ("be", "was", "of", "in", "for")


def about(test: Test, noun: Any) -> Test:
    return replace(test, scale=noun.value) if isinstance(noun, Word) else replace(test, name=noun)


def _is_about_nearness(tag: Tag) -> bool:
    near = ("inside", "distance", "away", "touching", "from")
    return isinstance(tag, Word) and (tag.role in near or tag.value == "nearness")


class Sentence:
    """Each rule looks at one place, and replaces a run of items there if it fits."""

    def __init__(self, snapshot: Snapshot, tags: Sequence[Tag], is_literal: bool = False) -> None:
        self.snapshot = snapshot
        self.is_literal = is_literal
        """The words are a Query's own, in which "inside" is always a place on the map."""
        # No tree is its own neighbour, so in "other trees within 5 m" the "other" adds nothing.
        idle = ("filler", "article", *["other"] * any(map(_is_about_nearness, tags)))
        self.items = [tag for tag in tags if not is_word([tag], 0, *idle)]
        for at, item in enumerate(self.items):  # "Which plot is that in?"
            if (
                self.says(at, "with")
                and is_listed(item, "also_a_pronoun")
                and self.says(at - 1, *_BEFORE_A_PRONOUN)
                and not is_literal
            ):
                self.items[at] = Word("it", **covering([item]))
            elif self.says(at - 1, "of") and is_listed(item, "pronoun_and_verb") and not is_literal:
                self.items[at : at + 1] = [Word(role, **covering([item])) for role in ("it", "be")]
        for at in range(len(self.items) - 2, 0, -1) if not is_literal else ():
            name = self.items[at + 1]  # "How many visits has that pond had?"
            is_that = is_listed(self.items[at], "also_a_pronoun")
            is_led = self.says(at - 1, *_BEFORE_A_PRONOUN, "have", "had")
            if is_that and is_led and isinstance(name, Name) and self._is_one_thing(name):
                layer = min(name.senses, key=lambda one: (bool(one.column), one.cost)).layer
                self.items[at : at + 2] = [Word("it", layer, **covering(self.items[at : at + 2]))]
        self._tags = tags
        self.speaks_of_entries = any(is_listed(tag, "of_entries") for tag in tags)
        self.is_edit = any(self.says(at, "set") for at in range(len(self.items)))

    def _is_one_thing(self, name: Name) -> bool:
        tables = [self.snapshot.tables[s.layer] for s in name.senses if not (s.column or s.cost)]
        return not name.is_plural and any(table.layer.key and not table.log for table in tables)

    def apply(self, *rules: Callable[["Sentence", int], int | None]) -> None:
        for rule in rules:
            at = 0
            while at < len(self.items):
                again = rule(self, at)
                at = at + 1 if again is None else again

    def put(self, first: int, end: int, phrase: Tag) -> int:
        self.items[first:end] = [replace(phrase, **covering(self.items[first:end]))]
        return first

    def says(self, at: int, *roles: str) -> bool:
        return is_word(self.items, at, *roles)

    def is_spare(self, at: int, shade: str) -> bool:
        """Whether it is one of these words, and names nothing in this project."""
        item = self.at(at)
        is_free = isinstance(item, Unknown) or (
            isinstance(item, Name) and all(sense.cost > 2 for sense in item.senses)
        )
        is_free |= isinstance(item, Word) and item.role == "had" and item.value is not None
        return is_free and is_listed(item, shade)

    def has_idle_after(self, at: int) -> bool:
        """Whether words that were ignored came straight after this one."""
        later = [tag for tag in self._tags if tag.start >= self.items[at].end]
        return is_word(later, 0, "filler", "article")

    def is_one_of_many(self, at: int) -> bool:
        """Whether it came after "a": "had a count over 400" is not about their total."""
        earlier = [tag for tag in self._tags if tag.end <= self.items[at].start]
        return bool(earlier) and is_listed(earlier[-1], "indefinite")

    def name_for(self, key: Key) -> Name | None:
        return Lexicon.of(self.snapshot).names.find(key, by_root=False)

    def follows_an_article(self, at: int) -> bool:
        earlier = [tag for tag in self._tags if tag.end <= self.items[at].start]
        return is_word(earlier, len(earlier) - 1, "article")

    def at(self, at: int) -> Any:
        return item_at(self.items, at)

    def names_column(self, name: Any, fits: Callable[[Column], bool]) -> bool:
        return isinstance(name, Name) and any(
            fits(own_field(self.snapshot, self.snapshot.tables[sense.layer], sense.column).column)
            for sense in name.senses
            if sense.column and sense.column != CREATURES
        )

    def names_a_date(self, name: Name) -> bool:
        """ "Dispatched" does, by `dispatch_date`, but "dispatches" are the rows."""
        are_rows = name.is_plural and any(not (one.column or one.cost) for one in name.senses)
        tables = self.snapshot.tables
        are_rows |= (
            name.is_plural
            and name.meaning != "date"
            and all(  # "surveys", by `survey_date`
                tables[one.layer].log
                and tables[one.layer].time == tables[one.layer].layer.find(one.column or "")
                for one in name.senses
            )
        )
        own = replace(name, senses=tuple(one for one in name.senses if one.cost < 0.3))
        is_a_figure = self.names_column(own, lambda column: column.is_quantity)
        return not (are_rows or is_a_figure) and self.names_column(
            name, lambda column: column.is_time
        )

    def is_in_a_register(self, name: Name) -> bool:
        return not any(self.snapshot.tables[sense.layer].log for sense in name.senses)

    def holds_years(self, name: Any) -> bool:
        senses = name.senses if isinstance(name, Name) else ()
        held = (
            self.snapshot.tables[sense.layer].values.get(sense.column or "") for sense in senses
        )
        return any(
            one is not None and ((one.data > 1500) & (one.data < 2200) | one.blank).all()
            for one in held
        )

    def is_a_year_on_record(self, number: Number) -> bool:
        if number.unit or not YEAR.fullmatch(number.text):
            return False
        start, end = (dates.to_seconds(date(int(number.value) + more, 1, 1)) for more in (0, 1))
        times = (t.values[t.time.name].data for t in self.snapshot.tables.values() if t.time)
        return any(((when >= start) & (when < end)).any() for when in times)

    def is_quantity(self, item: Any) -> bool:
        is_scale = isinstance(item, Word) and item.role == "scale"
        lacking = isinstance(item, Name) and not item.senses and not item.sorts
        return is_scale or lacking or self.names_column(item, lambda column: column.is_quantity)

    def is_layer(self, name: Any) -> bool:
        if not isinstance(name, Name) or not name.senses:
            return False
        least = min(sense.cost for sense in name.senses)
        return any(sense.column is None and sense.cost <= least + 1.5 for sense in name.senses)
