"""Finds what a question's nouns and tests refer to, once its subject layer is chosen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default
from datetime import date
from typing import Literal, TypeVar

from ...errors import FieldhandError
from ...lexicon.keys import PART
from ...lexicon.shortening import spelt_out
from ...lexicon.tags import CREATURES, Name, Option, Sense, Word
from ...lexicon.vocabulary import is_listed, phrases, scale_meanings, sections, singulars
from ...project.snapshot import Snapshot, Table
from ...query import joins
from ...query.derived import needs_of
from ...query.fields import (
    Field,
    age_field,
    area_field,
    derived_of,
    names_things,
    own_field,
    reference,
)
from ...query.query import AGE, ROW_NUMBER
from ...words import meanings, units
from ...words.text import listed, name_words
from ..phrases import Telling, UnreadableError
from .amounts import fits_unit, holds_events, is_a_time, is_flow, mentions

T = TypeVar("T")
Role = Literal["subject", "creatures", "quantity", "time", "category"]
Part = tuple[Role, Field | None]

CLOSE = 0.55
"""Alternatives within this cost of the best are each tried."""
_HOP, _LINK, _BELOW, _EMPTY = 1.0, 0.2, 1.7, 2.5
_PREFERENCE = 0.7
"""Enough to settle a choice, being more than `CLOSE`."""
_SMALL_LENGTHS = ("mm", "cm", "in")
_THICKEST_TREE_M = 3
_OF_THE_GROUND = ("steepness", "loftiness")


@dataclass
class Binder:
    """One attempt at a reading. Where it could go two ways, `route` says which way it takes."""

    snapshot: Snapshot
    subject: Table
    today: date
    route: tuple[int, ...] = ()
    cost: float = 0
    forks: list[int] = default(default_factory=list)
    notes: list[str] = default(default_factory=list)
    doubts: list[str] = default(default_factory=list)
    used: list[Field] = default(default_factory=list)
    words: frozenset[str] = frozenset()
    """Every word of the question."""
    unnamed_date: Field | None = None
    """The column that a period was taken to be about, where the question did not say."""

    is_guessing: bool = False
    """The question did not name the layer or the figure that its conditions were put to."""

    def pick(
        self, options: Iterable[tuple[float, T]], same: Callable[[T], object] = lambda one: one
    ) -> T | None:
        ranked: dict[object, tuple[float, T]] = {}
        for cost, option in sorted(options, key=lambda pair: pair[0]):
            ranked.setdefault(same(option), (cost, option))
        if not ranked:
            return None
        least = next(iter(ranked.values()))[0]
        close = [pair for pair in ranked.values() if pair[0] <= least + CLOSE][:4]
        way = self.route[len(self.forks)] if len(self.forks) < len(self.route) else 0
        self.forks.append(len(close))
        self.cost += close[way][0]
        return close[way][1]

    def ref(self, field: Field) -> str:
        self.used.append(field)
        self.cost += bool(field.formula) and field.column.meaning == "head_count"
        return reference(self.subject, field.table, field.column.name)

    def says(self, shade: str) -> bool:
        """Whether any word of the question is among the vocabulary's `shades` of that name."""
        return any((word,) in phrases(sections()["shades"][shade]) for word in self.words)

    def reach(
        self, layer: str, column: str | None, below: bool = False
    ) -> tuple[float, Field] | None:
        """A column as seen from the subject, and how far away it is. A layer stands for its key."""
        table = self.snapshot.tables[layer]
        column = column or table.layer.key or ROW_NUMBER
        path = joins.paths_from(self.snapshot, self.subject).get(layer)
        if path is None:
            leads_here = below and joins.paths_from(self.snapshot, table).get(self.subject.name)
            return (
                (_BELOW * len(leads_here), own_field(self.snapshot, table, column, None))
                if leads_here
                else None
            )
        last = path[-1] if path else None
        if last and last.link and last.link.link and last.link.link.column == column:
            table, column, path = last.source, last.link.name, path[:-1]
        field = own_field(self.snapshot, table, column, path)
        cost = _HOP * len(path) + _LINK * bool(field.column.link)
        # A goat's tag names her, and not the kids whose `dam` she is.
        cost += _PREFERENCE * bool(field.column.link and field.column.link.layer == table.name)
        if path and not path[-1].link and field.join and not (field.join.parent >= 0).any():
            cost += _EMPTY
        return cost, field

    def candidates(self, name: Name, below: bool = False) -> list[tuple[float, Field]]:
        reached = [
            (s.cost, self.reach(s.layer, s.column, below))
            for s in name.senses
            if s.column != CREATURES
        ]
        stored = [(cost + found[0], found[1]) for cost, found in reached if found]
        if name.meaning and any(self._is_of_its_own(name, held) for _, held in stored):
            # A line's `set_depth` is its depth, sooner than that of the water at its site.
            stored = [
                (cost + bool(held.path and held.column.is_quantity), held) for cost, held in stored
            ]
        return stored or (self.by_meaning(AGE) if name.meaning == AGE else [])

    def _is_of_its_own(self, name: Name, held: Field) -> bool:
        last = meanings.split_unit(held.column.name)[0][-1:]
        return (
            held.path == ()
            and held.column.is_quantity
            and last == [name.meaning]
            and not self.subject.log
        )

    def pick_field(self, options: Iterable[tuple[float, Field]]) -> Field | None:
        return self.pick(options, lambda field: field.address)

    def by_meaning(self, meaning: str) -> list[tuple[float, Field]]:
        if meaning == AGE and (age := age_field(self.snapshot, self.subject, self.today)):
            return [(0, age)]
        columns = [c.name for c in self.subject.layer.columns if c.meaning == meaning]
        columns = columns or [meaning] * (meaning in derived_of(self.snapshot, self.subject))
        if (
            meaning == "area"
            and not columns
            and (mapped := area_field(self.snapshot, self.subject))
        ):
            return [(0, mapped)]
        return [(0, own_field(self.snapshot, self.subject, name)) for name in columns]

    def on_scale(self, scale: str, of_creatures: bool = False) -> Field:
        """The column that "tallest" or "how old" is about."""
        wanted = scale_meanings(scale)
        is_a_group = mentions(self.subject.layer.noun, sections()["things"]["groups"])
        if scale == "size" and is_a_group and not of_creatures:
            wanted = ["head_count", *wanted]
        theirs = ("area", "volume", *["length"] * (self.subject.layer.shape == "line"))
        wanted = [one for one in wanted if not (of_creatures and one in theirs)]
        is_an_event = scale == "size" and holds_events(self.subject)
        if scale == "size" and mentions(self.subject.name, sections()["things"]["births"]):
            born = (f for f in self.quantities() if "born" in name_words(f.column.name))
            if field := self.pick_field((0, f) for f in born if not f.column.unit):
                return field
        if is_an_event:  # A sale's size is not that of its fish, nor theirs its whole weight.
            others = ("weight", "volume") if of_creatures else ("length", "average_weight")
            wanted = [one for one in wanted if one not in others]
        if scale == "weight" and holds_events(self.subject) and not of_creatures:
            is_weighed = any(
                f.column.unit in ("kg", "t", "lb") and is_flow(f) for f in self.quantities()
            )
            wanted = [one for one in wanted if not (is_weighed and one == "average_weight")]
        headed = (f for f in self.quantities() if meanings.split_unit(f.column.name)[0] == [scale])
        if scale == "thickness" and (field := self.pick_field((0, f) for f in headed)):
            return field  # A board has a width too.
        for meaning in sorted(wanted, key=lambda one: of_creatures and "weight" not in one):
            if field := self.pick_field(self.by_meaning(meaning)):
                return field
        # `net_depth` will do for "deepest", and a harvest's only mass for "heaviest".
        likeliest = meanings.known().get(wanted[0]) if wanted else None
        headers = {scale, *(likeliest.headers if likeliest else ())}
        headers |= {key[0] for key in phrases(sections()["scales"][scale].get("headed", ""))}
        alike = [f for f in self.quantities() if headers & _words_in_full(f.column.name)]
        alike *= of_creatures or not is_an_event
        if (
            not alike
            and (scale == "weight" or (scale == "size" and holds_events(self.subject)))
            and not of_creatures
        ):
            masses = [f for f in self.quantities() if fits_unit(f, "kg")]
            alike = [
                f
                for f in masses
                if f.column.meaning not in ("feed", "average_weight")
                and not (is_an_event and f.column.unit == "g")
                and not mentions(f.column.name, sections()["things"]["spoilt"])
            ]
        if not alike and scale == "size" and is_an_event and not of_creatures:
            alike = [f for f in self.quantities() if f.column.unit and fits_unit(f, "ha")]  # a fire
        if not alike and "duration" in wanted and self.subject.time and not self.subject.shapes:
            alike = list(filter(is_a_time, self.quantities()))  # "How long does a job take"
        if not alike and scale == "size" and of_creatures:
            shells = sections()["things"]["bodies"]  # "The biggest oysters"
            alike = [
                f
                for f in self.quantities()
                if fits_unit(f, "m") and mentions(f.column.name, shells)
            ]
        if not alike and scale == "size" and len(self.quantities()) == 1:
            alike = [f for f in self.quantities() if fits_unit(f, "L") or fits_unit(f, "ha")]
        if (
            not alike
            and is_an_event
            and not of_creatures
            and not any(f.column.unit for f in self.quantities())
        ):
            alike = [f for _, f in self.by_meaning("cost")]  # "The largest invoice"
        alike = [f for f in alike if not self._is_outranked(f)]
        is_elsewhere = any(
            t.layer.meaning(m) for t in self.snapshot.tables.values() for m in wanted[:1]
        )
        if field := self.pick_field((0.8 + 1.5 * is_elsewhere, f) for f in alike):
            return field
        is_of_trunks = any(one.layer.meaning("diameter") for one in self.snapshot.tables.values())
        is_named = likeliest and (scale != "size" or is_of_trunks)
        raise self.lacks(likeliest.label if likeliest and is_named else scale)

    def on_scale_above(self, scale: str) -> Field | None:
        """For a log with no such column, that of what it is about: "ponds deeper than 2 m"."""
        log, wanted = self.subject.log, scale_meanings(scale)
        link = log.owner.link if log and log.owner else None
        if scale == AGE and not (log or self.by_meaning(AGE)):  # "trees in stands older than 80"
            above = (
                self.snapshot.tables[name] for name in joins.paths_from(self.snapshot, self.subject)
            )
            aged = (self.reach(t.name, c.name) for t in above if (c := t.layer.meaning(AGE)))
            return self.pick_field(filter(None, aged))
        if scale in _OF_THE_GROUND and not any(map(self.by_meaning, wanted)):
            return self.of_the_ground(wanted[0])  # "trees in compartments steeper than 20°"
        has_its_own = holds_events(self.subject) and any(
            fits_unit(f, "m") and f.column.unit for f in self.quantities()
        )
        if (
            link is None
            or has_its_own
            or scale in ("weight", "age")
            or any(map(self.by_meaning, wanted))
        ):
            return None
        above = Binder(self.snapshot, self.snapshot.tables[link.layer], self.today)
        found = (held for meaning in wanted for _, held in above.by_meaning(meaning))
        reached = (self.reach(link.layer, held.column.name) for held in found)
        return self.pick_field(list(filter(None, reached))[:1])

    def of_the_ground(self, meaning: str) -> Field | None:
        """The slope or the elevation of whatever the subject's rows stand in."""
        above = (self.snapshot.tables[one] for one in joins.paths_from(self.snapshot, self.subject))
        reached = (self.reach(t.name, c.name) for t in above if (c := t.layer.meaning(meaning)))
        return self.pick_field(filter(None, reached))

    def _is_outranked(self, field: Field, is_yielded: bool = False) -> bool:
        """A birth weight is not what an animal weighs, where it has a log of weighings."""
        below = (
            table
            for table in self.snapshot.tables.values()
            if table.log and joins.paths_from(self.snapshot, table).get(self.subject.name)
        )
        is_a_side_weight = field.column.meaning is None and fits_unit(field, "kg")
        is_a_side_weight &= not (is_yielded and is_flow(field))
        weights = sections()["meanings"]["weight"]
        return is_a_side_weight and any(
            table.layer.meaning("weight")
            or (
                not mentions(field.column.name, weights)
                and any(
                    mentions(c.name, weights) and mentions(c.name, field.table.layer.noun)
                    for c in table.layer.columns
                )
            )
            for table in below
        )

    def lacks(self, what: str, meaning: str | None = None) -> UnreadableError:
        layer = self.subject.layer
        if needs := needs_of(meaning or "", layer):
            why = f"working it out needs {listed(needs)}, in a known unit"
            return UnreadableError(
                f"The {layer.nouns} have no {what}, and {why}.", Telling.SPECIFIC
            )
        has = listed(map(layer.label_of, layer.columns), most=12)
        return UnreadableError(
            f"No {what} is recorded for the {layer.nouns}. They have: {has}.", Telling.SPECIFIC
        )

    def subject_cost(self, name: Name) -> float | None:
        costs = [
            sense.cost + 0.1 * bool(sense.column)
            for sense in name.senses
            if sense.layer == self.subject.name and sense.column in (None, self.subject.layer.key)
        ]
        is_of_heads = is_listed(name, "individuals") and self.subject.layer.meaning("head_count")
        is_a_list = is_listed(name, "individuals") and (
            self.subject.layer.noun in ("species", "plot") or self.subject.layer.shape == "polygon"
        )
        is_a_column = any(  # An orchard's rows are its own.
            s.column and not s.cost and self.snapshot.tables[s.layer].layer.find(s.column)
            for s in name.senses
        )
        # "Items" are the layer of that name, and "logs" the column `no_logs`, where there is one.
        is_taken = any(s.column is None and not s.cost for s in name.senses)
        if not costs and any(self._is_a_figure(s) and s.cost <= PART for s in name.senses):
            return None
        is_any_row = "rows" in name.sorts and not (is_of_heads or is_a_list)
        costs += [0.6 + is_a_column + 2 * is_taken] * is_any_row
        is_another = any(s.column is None and s.cost < 1 for s in name.senses) and not costs
        is_timber = is_listed(name, "timber") and self.subject.layer.meaning("volume")
        is_timber = is_timber or (is_listed(name, "timber") and is_taken)
        if "log_rows" in name.sorts and self.subject.time and not is_timber:
            # A layer of harvests has dates too, but its rows are hardly "readings".
            costs.append(
                1.6 if not self.subject.log else 0.6 + 0.3 * holds_events(self.subject) + is_another
            )
        return min(costs, default=None)

    def _is_a_figure(self, sense: Sense) -> bool:
        column = self.subject.layer.find(sense.column or "")
        return sense.layer == self.subject.name and column is not None and column.is_quantity

    def creature_cost(self, name: Name) -> float | None:
        senses = (s for s in name.senses if s.layer == self.subject.name and s.column == CREATURES)
        layer = self.subject.layer
        if is_listed(name, "individuals") and layer.meaning("head_count"):
            return 0.6
        linked = {column.link.layer for column in layer.columns if column.link}
        are_listed = any(s.layer in linked and s.column is None for s in name.senses)
        if are_listed and not (layer.meaning("head_count") or layer.meaning("deaths")):
            return None  # The trees that an inspection names are those of their own layer.
        return next((sense.cost for sense in senses), None)

    def role(self, tag: Name | Word, as_amount: bool = False, asks_which: bool = False) -> Part:
        """What a noun is to the subject: its own name, what it counts, or one of its columns."""
        if isinstance(tag, Word):
            return "quantity", self.on_scale(tag.value)
        options = [*self._as_rows(tag, asks_which), *self._as_columns(tag, as_amount)]
        found = self.pick(options, lambda one: (one[0], one[1] and one[1].address))
        if found is None:
            raise self.lacks(f"“{tag.text}”", tag.meaning)
        return found

    def _as_rows(self, name: Name, asks_which: bool) -> Iterator[tuple[float, Part]]:
        as_subject, as_creatures = self.subject_cost(name), self.creature_cost(name)
        # A row that counts its own trees or fish is many of them, not one.
        is_tally = as_creatures is not None and self.subject.layer.meaning("head_count")
        if as_subject is not None and not is_tally:
            yield as_subject, ("subject", None)
        elif as_creatures is not None:
            # "How many animals" is about heads, even where a column is called `animal`.
            is_column_too = any(
                cost < 0.3 and not field.path and field.column.kind == "text"
                for cost, field in self.candidates(name)
            )
            yield as_creatures - (is_column_too and not asks_which), ("creatures", None)

    def _as_columns(self, name: Name, as_amount: bool) -> Iterator[tuple[float, Part]]:
        as_subject = self.subject_cost(name)
        last_word = singulars(tuple(name_words(name.text)[-1:]))
        says_date = name.meaning == "date" or last_word in phrases(sections()["time"]["date_words"])
        for cost, field in self.candidates(name):
            column, is_own = field.column, not field.path
            if column.meaning == "person" and "log_rows" in name.sorts:
                continue  # A "collection" is no collector.
            # "Who" is as likely a listed customer as an unlisted driver.
            if is_own and is_listed(name, "relative"):
                cost -= _LINK * bool(column.link) + _PREFERENCE * self._is_the_taker(column.name)
            role = "quantity" if column.is_quantity else "time" if column.is_time else "category"
            if is_own and column == self.subject.time and not says_date:
                # "Treated" speaks of treatments, not of `treated_on`.
                yield cost + 0.3, ("subject", None)
            elif is_own and as_subject is not None and self._names_rows(field, as_subject):
                continue
            elif role == "quantity" and as_amount:
                yield cost - _PREFERENCE * (as_subject is not None), (role, field)
            elif not (is_own and field.is_key):
                is_second_best = as_subject is not None and as_subject <= cost
                yield cost + _PREFERENCE * is_second_best, (role, field)

    def _is_the_taker(self, header: str) -> bool:
        """ "Who got a delivery" is its customer."""
        things = sections()["things"]
        is_taken = any((word,) in phrases(things["taking"]) for word in self.words)
        return is_taken and mentions(header, things["takings"])

    def _names_rows(self, field: Field, as_subject: float) -> bool:
        """An ID does, except that `treeID` on a layer of stems names whole trees."""
        if not names_things(field) or (field.column.link and as_subject > 1):
            return False
        log, tally = self.subject.log, self.subject.tally
        rows, distinct = len(self.subject), len(field.own.classes[1])
        tags = tally.trees if tally else None
        is_whose = log and log.owner == field.column and not field.column.link
        is_whose = is_whose or (tags is not None and distinct > 0.9 * tags.max())
        if is_whose and self.by_meaning("diameter"):
            return True  # A tree that is measured again has a row each time.
        return not (as_subject > 1 and 0.3 * rows < distinct < 0.95 * rows)

    def valued(
        self, options: Sequence[Option], text: str, below: bool = True
    ) -> tuple[Field, Option]:
        reached = [(option, self.reach(option.layer, option.column, below)) for option in options]
        found = self.pick(
            ((option.cost + place[0], (place[1], option)) for option, place in reached if place),
            lambda one: one[0].address,
        )
        if found is None:
            raise UnreadableError(f"Nothing ties “{text}” to the {self.subject.layer.nouns}.")
        field, option = found
        if option.cost >= 2 and field.column.meaning != "remarks":
            self.notes.append(f"Took “{text}” as {listed(option.values, most=5)}.")
        return field, option

    def quantities(self) -> list[Field]:
        names = [column.name for column in self.subject.layer.columns if column.is_quantity]
        names += [
            name
            for name in ("area", "length", "volume")
            if name in derived_of(self.snapshot, self.subject)
        ]
        return [own_field(self.snapshot, self.subject, name) for name in names]

    def by_unit(self, unit: str, value: float | None, is_new: bool = False) -> Field | None:
        """The column that "over 30 cm" is about, when only its unit is said."""
        is_yielded = self.says("yielding")
        fitting = [
            f
            for f in self.quantities()
            if fits_unit(f, unit) and not self._is_outranked(f, is_yielded)
        ]
        fitting = fitting or [age for _, age in self.by_meaning(AGE) if fits_unit(age, unit)]
        has_stock = not is_new and any(
            one.layer.meaning("average_weight") for one in self.snapshot.tables.values()
        )
        by_meaning = {field.column.meaning: field for field in fitting}
        trunk = by_meaning.get("diameter") or by_meaning.get("girth")
        if value is not None and trunk:
            height = by_meaning.get("height")
            is_thin = units.convert(value, unit, "m") < _THICKEST_TREE_M
            is_trunk = unit in _SMALL_LENGTHS or (is_thin and not height)
            fitting = [trunk] if is_trunk else [height] if height else []
        return self.pick_field(
            (
                0.4
                + _PREFERENCE * (field.column.unit != unit)
                + 0.3 * (field.column.meaning is None)
                - 1.3
                * (
                    self.says("holding_now")
                    and mentions(field.column.name, sections()["things"]["contents"])
                )
                + 3 * _is_far_off(field, value, unit)
                + 2 * (field.column.meaning == "feed" and has_stock),  # "fish of 1 kg or more"
                field,
            )
            for field in fitting
            if field.column.meaning not in ("easting", "northing") and _could_be(field, value, unit)
        )


def _words_in_full(header: str) -> set[str]:
    """`TL` is a total length."""
    words = tuple(meanings.split_unit(header)[0])
    whole = phrases(sections()["shades"]["entire"])
    spelt = (key[-1] for key in spelt_out(words) if key[:-1] in ((), words, *whole))
    return {*name_words(header), *words, *spelt}


def _is_far_off(field: Field, value: float | None, unit: str) -> bool:
    """ "Over 50 t" is not about the size of the fish, though that is a weight too."""
    recorded, own = field.own.data[~field.own.blank], field.column.unit
    if value is None or not (own and len(recorded) and units.comparable(own, unit)):
        return False
    said = units.convert(value, unit, own)
    return said > 100 * recorded.max() or 0 < 100 * said < recorded.min()


def _could_be(field: Field, value: float | None, unit: str) -> bool:
    """ "Above 2000 m" is not about a tree's height."""
    sense = field.column.sense
    return value is None or sense is None or unit == "°" or not sense.why_impossible(value, unit)


def attempts(
    snapshot: Snapshot,
    today: date,
    build: Callable[[Binder], T],
    words: frozenset[str],
    most: int = 8,
) -> Iterable[tuple[Binder, T | FieldhandError]]:
    """Builds a reading for each layer as the subject, and for each way that it forks."""
    for table in snapshot.tables.values():
        routes: list[tuple[int, ...]] = [()]
        for route in routes:
            binder = Binder(snapshot, table, today, route, words=words)
            try:
                yield binder, build(binder)
            except FieldhandError as error:
                yield replace(binder), error
            taken = (*route, *[0] * len(binder.forks))
            for at in range(len(route), len(binder.forks)):
                routes += [(*taken[:at], way) for way in range(1, binder.forks[at])][
                    : most - len(routes)
                ]
