"""Joins tags into phrases: amounts, IDs, places, comparisons, and their negations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..lexicon.tags import CREATURES, Name, Named, Number, Option, Quoted, Tag, Unit, Unknown, Word
from ..project.catalogue import Column
from ..project.snapshot import Snapshot
from ..query.fields import own_field
from ..query.query import Relation
from ..words import units
from .periods import join_periods
from .phrases import (
    Span,
    Test,
    UnreadableError,
    Whereabouts,
    covering,
    is_word,
    item_at,
    skip,
    stray,
)  # fmt: skip

_LINKING = ("be", "was", "of", "moves", "have", "had", "with", "ever", "in")
_LISTING = ("and", "or", "comma", "versus")
_YEAR_OPS = {"before": "<", "after": ">", "since": ">="}


class Grammar:
    """Each rule looks at one place, and replaces a run of items there if it fits."""

    def __init__(self, snapshot: Snapshot, tags: Sequence[Tag]) -> None:
        self.snapshot = snapshot
        self.items = [tag for tag in tags if not is_word([tag], 0, "filler", "article")]

    def phrases(self) -> list[Tag]:
        self._apply(self._ratio, self._amount)
        self.items = join_periods(self.items, lambda name: self._any(name, lambda c: c.is_time))
        self._apply(self._value, self._identifier, self._list, self._near, self._comparison)
        self._apply(self._equality, self._blank, self._mention, self._place, self._negation)
        self._apply(self._alternative)
        return self.items

    def _apply(self, *rules: Callable[[int], int | None]) -> None:
        for rule in rules:
            at = 0
            while at < len(self.items):
                again = rule(at)
                at = at + 1 if again is None else again

    def _put(self, first: int, end: int, phrase: Tag) -> int:
        self.items[first:end] = [replace(phrase, **covering(self.items[first:end]))]
        return first

    def _is(self, at: int, *roles: str) -> bool:
        return is_word(self.items, at, *roles)

    def _at(self, at: int) -> Any:
        return item_at(self.items, at)

    def _any(self, name: Any, fits: Callable[[Column], bool]) -> bool:
        return isinstance(name, Name) and any(
            fits(own_field(self.snapshot, self.snapshot.tables[sense.layer], sense.column).column)
            for sense in name.senses
            if sense.column and sense.column != CREATURES
        )

    def _is_quantity(self, item: Any) -> bool:
        is_scale = isinstance(item, Word) and item.role == "scale"
        lacking = isinstance(item, Name) and not item.senses and not item.sorts
        return is_scale or lacking or self._any(item, lambda column: column.is_quantity)

    def _is_layer(self, name: Any) -> bool:
        return isinstance(name, Name) and any(sense.column is None for sense in name.senses)

    def _ratio(self, at: int) -> int | None:
        """per ha, stems/ha, m2 per ha"""
        below = self._at(at + 1)
        divides = self._is(at, "each") or (self._is(at, "or") and self.items[at].text == "/")
        if not divides or not isinstance(below, Unit) or units.kind_of(below.symbol) == "duration":
            return None
        if isinstance(above := self._at(at - 1), Unit):
            symbol = f"{above.symbol}/{below.symbol}"
            return self._put(at - 1, at + 2, Unit(units.symbol_for(symbol) or symbol))
        if units.kind_of(below.symbol) != "area":
            raise UnreadableError(f"I can divide by an area, but not by {below.text}.", 2)
        return self._put(at, at + 2, Word("per", below.symbol))

    def _amount(self, at: int) -> int | None:
        number, unit = self._at(at), self._at(at + 1)
        if isinstance(number, Number) and not number.unit and isinstance(unit, Unit):
            return self._put(at, at + 2, replace(number, unit=unit.symbol))
        return None

    def _fitting(self, options: Sequence[Option], name: Any) -> tuple[Option, ...]:
        """The options that are values of what the noun names: pond B, species Teak."""
        if not isinstance(name, Name):
            return ()
        fitting = []
        for option in options:
            layer = self.snapshot.tables[option.layer].layer
            link = layer.column(option.column).link
            costs = [
                sense.cost
                for sense in name.senses
                if (sense.layer, sense.column or layer.key) == (option.layer, option.column)
                or (link and sense.column is None and sense.layer == link.layer)
                # A row of a list of species goes by any of its names; so does a named place.
                or (
                    sense.layer == option.layer
                    and sense.column is None
                    and _is_a_name(layer.column(option.column), layer.noun)
                )
            ]
            if costs:
                fitting.append(replace(option, cost=option.cost + min(costs) / 4))
        return tuple(fitting)

    def _value(self, at: int) -> int | None:
        named = self._at(at)
        if not isinstance(named, Named):
            return None
        lead = skip(self.items, at - 1, -1, "be", "was", "not")
        lead -= self._is(lead, "count") or (
            self._is(lead, "of") and not self._is_layer(self._at(lead - 1))
        )
        name, between = self._at(lead), self.items[lead + 1 : at]
        fitting = self._fitting(named.options, name)
        # "Which species are dead" is not "species dead", even if some species has that name.
        if fitting and not self._is(lead - 1, "which", "each", "count"):
            negated = any(is_word(between, i, "not") for i in range(len(between)))
            return self._put(lead, at + 1, Test(fitting, negated=negated))
        if not between and self._names_one(name) and _looks_like_id(named.text):
            return self._put(lead, at + 1, Test(name=name, values=(named.text,)))
        after = self._at(at + 1)
        fitting = self._fitting(named.options, after)
        if (
            fitting
            and not after.is_plural
            and not (self._is(at + 2, "have", "be", "had") and self._is(at - 1, "which"))
        ):
            return self._put(at, at + 2, Test(fitting))
        return self._put(at, at + 1, Test(named.options))

    def _names_one(self, name: Any) -> bool:
        if self._is_quantity(name) and not self._is_layer(name):
            return False
        return self._is_layer(name) or self._any(name, lambda column: not column.is_time)

    def _identifier(self, at: int) -> int | None:
        """tag 80491, plots 1 to 5; and pond Z, which the engine will say is not there."""
        name = self._at(at)
        if not self._names_one(name):
            return None
        end = at + 1 + self._is(at + 1, "count", "lacking")
        end += self._at(end) is not None and self._at(end).text == "#"
        if not name.is_plural and not self._is_layer(name):
            end = skip(self.items, end, 1, "be", "not")
        given = self._at(end)
        is_number = isinstance(given, Number) and not given.unit and given.text[0].isdigit()
        is_stranger = (
            isinstance(given, Unknown | Unit) and _looks_like_id(given.text) and not name.is_plural
        )
        if is_number and (
            self._is(end + 1, "or_more", "highest", "lowest")
            or (name.is_plural and self._is_quantity(self._at(end + 1)))
        ):
            return None
        if not (is_number or is_stranger or isinstance(given, Quoted)):
            return None
        negated = self._is(end - 1, "not")
        test = Test(
            name=name,
            values=(given.value if isinstance(given, Quoted) else given.text,),
            negated=negated,
        )
        last = self._at(end + 2)
        if is_number and name.is_plural and self._is(end + 1, "to") and isinstance(last, Number):
            numbers = range(int(given.value), int(last.value) + 1)
            if 0 < len(numbers) <= 500:
                return self._put(at, end + 3, replace(test, values=tuple(map(str, numbers))))
        return self._put(at, end + 1, test)

    def _list(self, at: int) -> int | None:
        """teak or meranti; plots A, B and C"""
        one, end = self._at(at), skip(self.items, at + 1, 1, *_LISTING)
        if not isinstance(one, Test) or one.op != "=" or end == at + 1:
            return None
        other, joiner = self._at(end), self._at(end - 1).role
        if one.name and isinstance(other, Number) and not other.unit:
            if self._is_quantity(self._at(end + 1)) or isinstance(self._at(end + 1), Name):
                return None
            return self._put(
                at, end + 1, replace(one, values=(*one.values, other.text), joined_by=joiner)
            )
        if not isinstance(other, Test) or other.negated:
            return None
        if one.name and other.name == one.name and not one.negated:
            return self._put(
                at, end + 1, replace(one, values=one.values + other.values, joined_by=joiner)
            )
        shared = tuple(
            replace(mine, values=mine.values + theirs.values, cost=max(mine.cost, theirs.cost))
            for mine in one.options
            for theirs in other.options
            if (mine.layer, mine.column) == (theirs.layer, theirs.column)
            and not (mine.negated or theirs.negated)
        )
        return (
            self._put(at, end + 1, replace(one, options=shared, joined_by=joiner))
            if shared
            else None
        )

    def _target(self, at: int) -> tuple[int, Name | None, Test | None] | None:
        """The place that starts here: the stream, pond B, a dead tree."""
        at = skip(self.items, at, 1, "any", "all")
        test = self._at(at) if isinstance(self._at(at), Test) else None
        at += test is not None
        name = self._at(at) if self._is_layer(self._at(at)) else None
        if name and not test and self._is(at + 1, "with") and isinstance(self._at(at + 2), Test):
            return at + 3, name, self._at(at + 2)
        return (at + (name is not None), name, test) if test or name else None

    def _near(self, at: int) -> int | None:
        """within 20 m of the stream; more than 50 m from pond A"""
        number = self._at(at + 1)
        if not self._is(at, "inside", "compare") or not isinstance(number, Number):
            return None
        end = skip(self.items, at + 2, 1, "away", "distance")
        if (
            not number.unit
            or units.kind_of(number.unit) != "length"
            or not self._is(end, "of", "from", "to", "near")
        ):
            return None
        if (target := self._target(end + 1)) is None:
            return None
        op = self._at(at).value or "<="
        relation: Relation = "within" if "<" in op else "beyond"
        metres = units.convert(float(number.value), number.unit, "m")
        return self._put(at, target[0], Whereabouts(relation, target[1], target[2], metres))

    def _place(self, at: int) -> int | None:
        """inside the fence; crossing the stream; the distance to T010"""
        word = self._at(at)
        if not isinstance(word, Word):
            return None
        if word.role == "distance" or (
            word.role in ("highest", "lowest") and word.value == "nearness"
        ):
            return self._distance(at)
        target = self._target(at + 1)
        if word.role == "near":
            raise UnreadableError("Say how near, such as “within 20 m of”.", 3 if target else 0)
        if word.role == "touching" and target is None:
            # "Which plots does the stream run through?"
            lead = (
                at - 1 - (isinstance(self._at(at - 2), Test) and self._is_layer(self._at(at - 1)))
            )
            if (target := self._target(lead)) and target[0] == at:
                return self._put(lead, at + 1, Whereabouts("touching", target[1], target[2]))
        elif target and (
            word.role in ("outside", "touching")
            or (
                word.role in ("inside", "in")
                and self._is_area(target[1])
                and not target[2]
                and not self._is(target[0], "table", "with", "compare")
                and not isinstance(self._at(target[0]), Test)
            )
        ):
            relation: Any = "inside" if word.role == "in" else word.role
            if (
                word.role != "in"
                or self._is_lone(target[1])
                or self._is(at + 1, "any")
                or self._is(at - 1, "not")
            ):
                return self._put(at, target[0], Whereabouts(relation, target[1], target[2]))
        return None

    def _is_area(self, name: Name | None) -> bool:
        layers = (
            [self.snapshot.tables[s.layer].layer for s in name.senses if not s.column]
            if name
            else []
        )
        return any(layer.shape == "polygon" for layer in layers)

    def _is_lone(self, name: Name | None) -> bool:
        return name is not None and not name.is_plural

    def _distance(self, at: int) -> int | None:
        ends = [
            i
            for i in range(at + 1, len(self.items))
            if self._is(i, "from", "to", "and", "of", "between")
        ]
        for joint in reversed(ends):
            target = self._target(joint + 1)
            if target is None:
                continue
            end, name, test = target
            if test and test.joined_by == "and":  # "between T010 and T022"
                halves = _halves(test)
                self.items[joint + 1 : end] = [
                    halves[0],
                    Whereabouts("distance", name, halves[1], **covering([test])),
                ]
            else:
                self._put(joint, end, Whereabouts("distance", name, test))
            self.items[at + 1 : joint + 1] = [
                i for i in self.items[at + 1 : joint + 1] if not is_word([i], 0, "between", "from")
            ]
            break
        return None

    def _comparison(self, at: int) -> int | None:
        found = self._bounds(at)
        if found is None:
            return None
        end, test = found
        first, lead = at, skip(self.items, at - 1, -1, *_LINKING, "not")
        before = self._at(lead) if self._is_quantity(self._at(lead)) else None
        follow = end + self._is(end, "of", "in")
        after = self._at(follow)
        starts_another = self._bounds(skip(self.items, follow + 1, 1, "be", "of")) is not None
        if test.name or test.scale:
            same = (
                isinstance(after, Name)
                and self._is_quantity(after)
                and not starts_another
                and test.scale
            )
            return self._put(
                at, follow + 1 if same else end, replace(test, name=after) if same else test
            )
        takes_after = self._is_quantity(after) and not starts_another
        if (
            before
            and takes_after
            and not self._is(lead - 1, "stat", "highest", "lowest")
            and follow > end
        ):
            takes_after = False
        if takes_after:
            test, end = _about(test, after), follow + 1
        elif before:
            between = self.items[lead + 1 : at]
            test = replace(
                _about(test, before),
                negated=any(is_word(between, i, "not") for i in range(len(between))),
            )
            first = lead
            word = self._at(lead - 1)
            if self._is(lead - 1, "stat") or (
                self._is(lead - 1, "highest", "lowest") and word.value == "amount"
            ):
                first, test = (
                    lead - 1,
                    replace(
                        test,
                        stat=word.value
                        if word.role == "stat"
                        else {"highest": "max", "lowest": "min"}[word.role],
                    ),
                )
        elif self._any(
            self._at(lead), lambda column: column.is_number and not column.link
        ) and not self._is_layer(self._at(lead)):
            first, test = lead, replace(test, name=self._at(lead))
        elif self._is(lead, "keeping"):
            first, test = lead, replace(test, stat="")
        elif not test.unit:
            noun = skip(self.items, end, 1, "distinct")
            while isinstance(self._at(noun), Test):
                noun += 1
            if isinstance(self._at(noun), Name):
                test = replace(test, name=self.items.pop(noun), counts=True)  # pyright: ignore[reportArgumentType]
        first = skip(self.items, first - 1, -1, "moves") + 1
        return self._put(first, end, test)

    def _bounds(self, at: int) -> tuple[int, Test] | None:
        """over 30 cm; between 20 and 30; 30 or more; under pH 6.5; taller than 20 m"""
        word, start = self._at(at), at + 1
        name = None
        if (
            self._is(at, "compare", "between")
            and self._is_quantity(self._at(start))
            and isinstance(self._at(start), Name)
        ):
            name, start = self._at(start), start + 1
        if isinstance(word, Number):
            start = at
        low, high = self._at(start), self._at(start + 2)
        if not isinstance(low, Number):
            return None
        if self._is(at, "compare", "compare_on"):
            op, scale = word.value if word.role == "compare_on" else (word.value, None)
            return start + 1, Test(
                name=name, scale=scale, op=op, values=(low.value,), unit=low.unit
            )
        if self._is(at, *_YEAR_OPS) and low.value > 1800 and self._is_quantity(self._at(at - 1)):
            return start + 1, Test(op=_YEAR_OPS[word.role], values=(low.value,))  # pyright: ignore[reportArgumentType]
        if self._is(at, "keeping") or (self._is(at, "be") and self._is(at - 1, "keeping")):
            return start + 1, Test(values=(low.value,))
        if word is low and self._is(at + 1, "or_more"):
            return at + 2, Test(op=self._at(at + 1).value, values=(low.value,), unit=low.unit)
        if word is low and self._is_quantity(self._at(at + 1)) and self._is(at + 2, "or_more"):
            return at + 3, _about(
                Test(op=self._at(at + 2).value, values=(low.value,), unit=low.unit),
                self._at(at + 1),
            )
        opens = self._is(at, "between", "from", "outside")
        joined = self._is(start + 1, "to") or (opens and self._is(start + 1, "and"))
        if (opens or word is low) and joined and isinstance(high, Number) and not self._is_edit():
            unit = high.unit or low.unit
            least = (
                units.convert(float(low.value), low.unit, unit) if low.unit and unit else low.value
            )
            op = "not between" if self._is(at, "outside") else "between"
            return start + 3, Test(name=name, op=op, values=(least, high.value), unit=unit)
        return None

    def _is_edit(self) -> bool:
        return any(self._is(at, "set") for at in range(len(self.items))) and not any(
            self._is(at, "between") for at in range(len(self.items))
        )

    def _equality(self, at: int) -> int | None:
        """pH 6.5; height is 22 m; 8.6 kg of feed"""
        number = self._at(at)
        if (
            not isinstance(number, Number)
            or self._is(at + 1, "classes")
            or self._is(at + 2, "classes")
        ):
            return None
        test = Test(values=(number.value,), unit=number.unit)
        is_year = not number.unit and 1800 < number.value < 2200
        lead = skip(self.items, at - 1, -1, "be", "was", "of", "not", *(["in"] * is_year))
        if self._is_quantity(self._at(lead)):
            return self._put(
                lead, at + 1, replace(_about(test, self._at(lead)), negated=self._is(at - 1, "not"))
            )
        follow = at + 1 + self._is(at + 1, "of")
        after = self._at(follow)
        is_limit = self._is(at - 1, "highest", "lowest", "first", "last", "latest", "earliest")
        if self._is_quantity(after) and not is_limit and not self._is_layer(after):
            return self._put(at, follow + 1, _about(test, after))
        return None

    def _is_column(self, name: Any) -> bool:
        is_scale = isinstance(name, Word) and name.role == "scale"
        return is_scale or (self._any(name, lambda column: True) and not self._is_layer(name))

    def _is_rows(self, at: int) -> bool:
        return isinstance(name := self._at(at), Name) and bool(name.sorts)

    def _blank(self, at: int) -> int | None:
        """no height; height is missing; with a height"""
        if self._is(at, "blank", "lacking"):
            end = skip(self.items, at + 1, 1, "any", "have", "it", "them")
            name = self._at(end)
            unlinked = (
                self._is(at, "blank")
                and self._any(name, lambda column: True)
                and not name.is_plural
            )
            if self._is_column(name) or unlinked:
                end += 1 + self._is_rows(end + 1)
                op = "blank" if self._is(at, "blank") else "none"
                return self._put(at, end, _about(Test(op=op), name))
        if self._is(at, "blank", "filled"):
            lead = skip(self.items, at - 1, -1, "be", "was", "not", "with")
            negated = self._is(at - 1, "not") != self._is(at, "filled")
            lead -= self._is_rows(lead) and self._is_column(self._at(lead - 1))
            if self._any(self._at(lead), lambda column: True):
                return self._put(
                    lead, at + 1, Test(name=self._at(lead), op="blank", negated=negated)
                )
        return None

    def _mention(self, at: int) -> int | None:
        """remarks mention "fungus" """
        lead = skip(self.items, at - 1, -1, "be", "not", "with", "lacking")
        word, given = self._at(at), self._at(at + 1)
        is_verb = self._is(at, "contains") or (self._is(at, "have") and isinstance(given, Quoted))
        if is_verb and given and self._any(self._at(lead), lambda column: column.kind == "text"):
            text = given.value if isinstance(given, Quoted) else given.text
            negated = any(self._is(i, "not", "lacking") for i in range(lead, at))
            return self._put(
                lead,
                at + 2,
                Test(name=self._at(lead), op="contains", values=(text,), negated=negated),
            )
        if self._is(at, "contains"):
            raise stray(word)
        return None

    def _negation(self, at: int) -> int | None:
        if not self._is(at, "not", "except") or (
            self._is(at + 1, "have", "had") and self._is(at, "not")
        ):
            return None
        end = skip(
            self.items,
            at + 1,
            1,
            "be",
            "was",
            "in",
            "inside",
            "for",
            "from",
            "of",
            "them",
            "with",
            "to",
            "any",
        )
        end += (
            self._is(at, "except")
            and self._is_layer(self._at(end))
            and self._is(end + 1, "in", "with")
        )
        end = skip(self.items, end, 1, "in", "with", "be")
        phrase = self._at(end)
        if isinstance(phrase, Test):
            more = self._at(end + 2) if self._is(end + 1, "or") else self._at(end + 1)
            if isinstance(more, Test) and self._is(end + 1, "or"):
                self.items[end + 1] = replace(self._at(end + 1), role="not")
                self.items.insert(end + 1, replace(self._at(end + 1), role="and"))
            elif self._is(at, "except") and (
                isinstance(more, Test | Span)
                or (self._is(end + 1, "and") and isinstance(self._at(end + 2), Test))
            ):
                raise UnreadableError("I cannot tell how much of that is to be left out.", 2)
            return self._put(at, end + 1, replace(phrase, negated=not phrase.negated))
        if isinstance(phrase, Whereabouts) and phrase.relation != "distance":
            pairs: list[tuple[Relation, Relation]] = [
                ("inside", "outside"),
                ("within", "beyond"),
                ("touching", "not touching"),
            ]
            opposite = dict(pairs) | {b: a for a, b in pairs}
            return self._put(at, end + 1, replace(phrase, relation=opposite[phrase.relation]))
        return None

    def _alternative(self, at: int) -> int | None:
        end = skip(self.items, at + 2, 1, "be", "was", "have", "with", "in", "had", "moves")
        one, other = self._at(at), self._at(end)
        if isinstance(one, Test) and self._is(at + 1, "or") and isinstance(other, Test):
            return self._put(at, end + 1, replace(one, alternatives=(*one.alternatives, other)))
        return None


def _about(test: Test, noun: Any) -> Test:
    return replace(test, scale=noun.value) if isinstance(noun, Word) else replace(test, name=noun)


def _looks_like_id(text: str) -> bool:
    return text.isalnum() and (len(text) == 1 or any(map(str.isdigit, text)) or text.isupper())


def _is_a_name(column: Column, noun: str) -> bool:
    taxa = ("species", "common_name", "scientific_name")
    return column.meaning == "identifier" or (noun == "species" and column.meaning in taxa)


def _halves(test: Test) -> tuple[Test, Test]:
    if len(test.values or test.options[0].values) != 2:
        raise stray(test)
    first, second = (
        replace(
            test,
            joined_by=None,
            values=test.values[half : half + 1],
            options=tuple(replace(o, values=o.values[half : half + 1]) for o in test.options),
        )
        for half in (0, 1)
    )
    return first, second
