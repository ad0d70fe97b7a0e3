"""Finds what a question's nouns and tests refer to, once its subject layer is chosen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default
from datetime import date
from typing import Literal, TypeVar

from ..errors import FieldhandError
from ..lexicon.tags import CREATURES, Name, Option, Word
from ..lexicon.vocabulary import phrases, scale_meanings, sections, singulars
from ..project.snapshot import Snapshot, Table
from ..query import joins
from ..query.derived import needs_of
from ..query.fields import Field, derived_of, names_things, own_field, reference
from ..query.query import ROW_NUMBER, Value
from ..words import meanings, units
from ..words.text import identity, listed, name_words, singular
from .phrases import Test, UnreadableError

T = TypeVar("T")
Role = Literal["subject", "creatures", "quantity", "time", "category"]

CLOSE = 0.55
"""Alternatives within this cost of the best are each tried."""
_HOP, _LINK, _BELOW, _EMPTY = 1.0, 0.2, 1.7, 2.5
_SMALL_LENGTHS = ("mm", "cm", "in")
_THICKEST_TREE_M = 3
_FLOWS = ("feed", "deaths", "harvest", "rainfall", "cost")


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
    used: list[Field] = default(default_factory=list)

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
        return reference(self.subject, field.table, field.column.name)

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
        if path and not path[-1].link and field.join and not (field.join.parent >= 0).any():
            cost += _EMPTY
        return cost, field

    def candidates(self, name: Name, below: bool = False) -> list[tuple[float, Field]]:
        reached = [
            (s.cost, self.reach(s.layer, s.column, below))
            for s in name.senses
            if s.column != CREATURES
        ]
        return [(cost + found[0], found[1]) for cost, found in reached if found]

    def pick_field(self, options: Iterable[tuple[float, Field]]) -> Field | None:
        return self.pick(options, lambda field: (field.table.name, field.column.name))

    def by_meaning(self, meaning: str) -> list[tuple[float, Field]]:
        columns = [c.name for c in self.subject.layer.columns if c.meaning == meaning]
        columns = columns or [meaning] * (meaning in derived_of(self.snapshot, self.subject))
        return [(0, own_field(self.snapshot, self.subject, name)) for name in columns]

    def on_scale(self, scale: str, of_creatures: bool = False) -> tuple[Field, bool]:
        """The column that "tallest" or "how old" is about, and whether it runs the other way."""
        wanted = scale_meanings(scale)
        for meaning in sorted(wanted, key=lambda one: of_creatures and "weight" not in one):
            if field := self.pick_field(self.by_meaning(meaning.lstrip("-"))):
                return field, meaning.startswith("-")
        # `net_depth` will do for "deepest", and a harvest's only mass for "heaviest".
        headers = {
            header
            for meaning in wanted[:1]
            if meaning in meanings.known()
            for header in meanings.known()[meaning].headers
        }
        alike = [f for f in self.quantities() if headers & set(name_words(f.column.name))]
        alike = alike or [
            f
            for f in self.quantities()
            if scale == "weight" and fits_unit(f, "kg") and f.column.meaning != "feed"
        ]
        if field := self.pick_field((0.8, f) for f in alike):
            return field, False
        labels = [meanings.known()[m].label for m in wanted[:1] if m in meanings.known()]
        raise self.lacks(labels[0] if labels else scale)

    def lacks(self, what: str, meaning: str | None = None) -> UnreadableError:
        layer = self.subject.layer
        if needs := needs_of(meaning or ""):
            why = f"working it out needs {listed(needs)}, in a known unit"
            return UnreadableError(f"The {layer.nouns} have no {what}, and {why}.", 2)
        has = listed(map(layer.label_of, layer.columns), most=12)
        return UnreadableError(f"No {what} is recorded for the {layer.nouns}. They have: {has}.", 2)

    def subject_cost(self, name: Name) -> float | None:
        costs = [
            sense.cost + 0.1 * bool(sense.column)
            for sense in name.senses
            if sense.layer == self.subject.name and sense.column in (None, self.subject.layer.key)
        ]
        costs += [0.6] * ("rows" in name.sorts)
        if "log_rows" in name.sorts and self.subject.time:
            costs.append(0.6 if self.subject.log else 1.6)
        return min(costs, default=None)

    def creature_cost(self, name: Name) -> float | None:
        senses = (s for s in name.senses if s.layer == self.subject.name and s.column == CREATURES)
        return next((sense.cost for sense in senses), None)

    def role(
        self, tag: Name | Word, as_amount: bool = False, asks_which: bool = False
    ) -> tuple[Role, Field | None]:
        if isinstance(tag, Word):
            field, backwards = self.on_scale(tag.value)
            if backwards:
                raise self.lacks("age")
            return "quantity", field
        options: list[tuple[float, tuple[Role, Field | None]]] = []
        as_subject, as_creatures = self.subject_cost(tag), self.creature_cost(tag)
        # A row that counts its own trees or fish is many of them, not one.
        is_tally = as_creatures is not None and self.subject.layer.meaning("head_count")
        if as_subject is not None and not is_tally:
            options.append((as_subject, ("subject", None)))
        if as_creatures is not None and (is_tally or as_subject is None):
            is_kind = any(
                not f.path and f.column.kind == "text" and cost < 0.3
                for cost, f in self.candidates(tag)
            )
            options.append((as_creatures - (is_kind and not asks_which), ("creatures", None)))
        for cost, field in self.candidates(tag):
            column = field.column
            role = "quantity" if column.is_quantity else "time" if column.is_time else "category"
            if (
                not field.path
                and column == self.subject.time
                and tag.meaning != "date"
                and not tag.text.lower().endswith(("date", "time", "day"))
            ):
                options.append(
                    (cost + 0.3, ("subject", None))
                )  # "Treated" speaks of treatments, not of `treated_on`.
            elif (
                as_subject is not None
                and not field.path
                and names_things(field)
                and not self._names_wholes(field, as_subject)
            ):
                continue
            elif role == "quantity" and as_amount:
                options.append((cost - 0.7 * (as_subject is not None), (role, field)))
            elif not (field.is_key and not field.path):
                options.append(
                    (cost + 0.7 * (as_subject is not None and as_subject <= cost), (role, field))
                )
        found = self.pick(
            options, lambda one: (one[0], one[1] and (one[1].table.name, one[1].column.name))
        )
        if found is None:
            raise self.lacks(f"“{tag.text}”", tag.meaning)
        return found

    def _names_wholes(self, field: Field, as_subject: float) -> bool:
        """`treeID` on a layer of stems names trees; a number that restarts in each plot, not."""
        distinct = len(field.own.classes[1])
        return as_subject > 1 and 0.3 * len(self.subject) < distinct < 0.95 * len(self.subject)

    def is_flow(self, field: Field) -> bool:
        """Whether a log's rows add up over time (feed), rather than replace each other (pH)."""
        things = sections()["things"]
        if field.adds_up is False:
            return False
        is_event = _mentions(field.table.name, things["events"])
        if field.column.meaning:
            return is_event or field.column.meaning in _FLOWS
        words = name_words(field.column.name)
        is_tally = (
            field.column.kind == "integer" and bool(words) and singular(words[-1]) != words[-1]
        )
        is_amount = field.table.log is not None and (
            is_tally
            or fits_unit(field, "L")
            or (fits_unit(field, "kg") and not {"weight", "wt"} & set(words))
        )
        return is_event or is_amount or _mentions(field.column.name, things["flows"])

    def adds_up(self, field: Field) -> bool:
        return (
            self.is_flow(field) if field.table.log else bool(field.adds_up) or self.is_flow(field)
        )

    def valued(
        self, options: Sequence[Option], text: str, below: bool = True
    ) -> tuple[Field, Option]:
        reached = [(option, self.reach(option.layer, option.column, below)) for option in options]
        found = self.pick(
            ((option.cost + place[0], (place[1], option)) for option, place in reached if place),
            lambda one: (one[0].table.name, one[0].column.name),
        )
        if found is None:
            raise UnreadableError(f"Nothing ties “{text}” to the {self.subject.layer.nouns}.", 1)
        field, option = found
        if option.cost >= 2 and field.column.meaning != "remarks":
            self.notes.append(f"Took “{text}” as {listed(option.values, most=5)}.")
        return field, option

    def identified(self, test: Test) -> tuple[Field, tuple[Value, ...]]:
        """The column that holds these IDs, or that should: the engine says if one is unknown."""
        if test.name:
            options = [
                (c, f)
                for c, f in self.candidates(test.name, True)
                if not f.column.is_quantity and not f.column.is_time
            ]
            if self.subject_cost(test.name) is not None or any(f.is_key for _, f in options):
                # "Tree 10138" may go by its tag, where the key is some other number.
                options += [
                    (cost + 1.2, f)
                    for cost, key in list(options)
                    if key.is_key
                    for f in self._other_ids(key)
                ]
        elif any(1900 <= float(value) <= 2100 for value in test.values) and test.cost:
            raise UnreadableError(
                f"The {self.subject.layer.nouns} have no dates to find {test.text} in.", 1
            )
        else:
            above = joins.paths_from(self.snapshot, self.subject)
            reached = [
                self.reach(name, c.name)
                for name in above
                for c in self.snapshot.tables[name].layer.columns
            ]
            options = [
                (cost + test.cost, f)
                for cost, f in filter(None, reached)
                if names_things(f.linked()) and not f.column.is_quantity
            ]
        spelt = [
            (cost, field, _spelt(field, test.values, bool(test.name))) for cost, field in options
        ]
        known = [(cost, (field, values)) for cost, field, values in spelt if values]
        fallback = [(cost + 1, (field, test.values)) for cost, field, _ in spelt if test.name]
        found = self.pick(
            known or sorted(fallback, key=lambda pair: pair[0])[:1],
            lambda one: (one[0].table.name, one[0].column.name),
        )
        if found is None:
            raise UnreadableError(
                f"I could not tell what “{test.text}” names among the {self.subject.layer.nouns}.",
                1,
            )
        return found

    def _other_ids(self, key: Field) -> list[Field]:
        columns = [
            c for c in key.table.layer.columns if c.meaning == "identifier" and c != key.column
        ]
        return [own_field(self.snapshot, key.table, column.name, key.path) for column in columns]

    def quantities(self) -> list[Field]:
        names = [column.name for column in self.subject.layer.columns if column.is_quantity]
        names += [
            name for name in ("area", "length") if name in derived_of(self.snapshot, self.subject)
        ]
        return [own_field(self.snapshot, self.subject, name) for name in names]

    def by_unit(self, unit: str, value: float | None) -> Field | None:
        """The column that "over 30 cm" is about, when only its unit is said."""
        fitting = [
            f
            for f in self.quantities()
            if fits_unit(f, unit) and f.column.meaning not in ("easting", "northing")
        ]
        by_meaning = {field.column.meaning: field for field in fitting}
        if value is not None and by_meaning.keys() & {"diameter", "girth"}:
            trunk = by_meaning.get("diameter") or by_meaning["girth"]
            is_thin = units.convert(value, unit, "m") < _THICKEST_TREE_M
            fitting = (
                [trunk]
                if unit in _SMALL_LENGTHS or (is_thin and "height" not in by_meaning)
                else [f for f in fitting if f.column.meaning == "height"]
            )
        return self.pick_field((0.4 + 0.7 * (f.column.unit != unit), f) for f in fitting)


def fits_unit(field: Field, unit: str | None) -> bool:
    if unit == "°":
        return field.column.meaning == "temperature"
    return unit is None or units.comparable(field.column.unit, unit)


def _mentions(name: str, words: str) -> bool:
    return any((word,) in phrases(words) for word in singulars(tuple(name_words(name))))


def _spelt(field: Field, given: Sequence[Value], loosely: bool) -> tuple[Value, ...] | None:
    """The IDs as the column spells them: "tree 14" is T014, if no other ID ends so."""
    spelt: list[Value] = []
    for value in given:
        for held in (field.own, field.linked().own):
            found = [held.distinct[place] for place in held.by_identity.get(identity(value), [])]
            if not found and loosely and held.kind == "text" and str(value).isdecimal():
                found = [one for one in held.distinct if _digits(str(one)) == identity(value)]
            if len(found) == 1 and found[0] is not None:
                spelt.append(found[0])
                break
        else:
            return None
    return tuple(spelt)


def _digits(text: str) -> str:
    at = next((i for i, letter in enumerate(text) if letter.isdigit()), len(text))
    return identity(text[at:])


def attempts(
    snapshot: Snapshot, today: date, build: Callable[[Binder], T], most: int = 8
) -> Iterable[tuple[Binder, T | FieldhandError]]:
    """Builds a reading for each layer as the subject, and for each way that it forks."""
    for table in snapshot.tables.values():
        routes: list[tuple[int, ...]] = [()]
        for route in routes:
            binder = Binder(snapshot, table, today, route)
            try:
                yield binder, build(binder)
            except FieldhandError as error:
                yield replace(binder), error
            taken = (*route, *[0] * len(binder.forks))
            for at in range(len(route), len(binder.forks)):
                routes += [(*taken[:at], way) for way in range(1, binder.forks[at])][
                    : most - len(routes)
                ]
