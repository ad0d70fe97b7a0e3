"""The values in a project's columns: species, states, codes and IDs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.query import Value
from ..words.text import identity, name_words, stem
from .names import plain_key
from .tags import Option
from .vocabulary import Key, grammar_words, phrases, roles_of, sections, singulars

MOST_INDEXED = 30_000
"""A column with more values than this is searched for whole IDs only."""
MOST_WORDS = 8
_MOST_KINDS = 3000
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]{1,4}) ?0*([0-9]+)")
_YES = ("yes", "true", "y", "1")
_NO = ("no", "false", "n", "0")

Index = dict[Key, list[Option]]
_indexes: "WeakKeyDictionary[Values, tuple[Column, Index]]" = WeakKeyDictionary()


def _loose_id(key: Key) -> Key | None:
    """`T014`, `t14` and `T-14` share this form."""
    parts = _LETTERS_THEN_DIGITS.fullmatch(" ".join(key))
    return ("#", parts[1], parts[2]) if parts else None


def _roots(key: Key) -> Key:
    return ("~", *map(stem, key))


def _entries(layer: str, column: Column, values: Values) -> Iterator[tuple[Key, Option]]:
    vocabulary = sections()["values"]

    def option(*held: Value, cost: float, negated: bool = False, note: str = "") -> Option:
        return Option(layer, column.name, held, negated, cost, note)

    distinct: list[Value] = [value for value in values.distinct if value is not None]
    flags = {identity(value) for value in distinct}
    is_flag = flags <= {*_YES, *_NO} and (column.kind != "integer" or column.sense is None)
    if column.kind == "boolean" or (flags and is_flag and not column.codes and not column.link):
        # "Flowering trees" are those with a yes under `flowering`.
        name = tuple(word for word in name_words(column.name) if word not in ("is", "has"))
        yes = [value for value in distinct if identity(value) in _YES] or [True] * (
            column.kind == "boolean"
        )
        if yes:
            yield from ((key, option(*yes, cost=0)) for key in (singulars(name), _roots(name)))
            if name in phrases(vocabulary["not_living"]):
                living = option(*yes, cost=0.5, negated=True)
                yield from ((key, living) for key in phrases(vocabulary["living"]))
    if column.kind == "boolean":
        worded: list[tuple[Key, Value, float]] = [(("yes",), True, 0), (("no",), False, 0)]
    else:
        # A column whose codes someone explained comes before one that happens to have the word.
        worded = [(plain_key(word), code, 0) for code, word in column.codes.items()]
        if column.kind == "text":
            worded += [(plain_key(str(value)), value, 0.3) for value in distinct]
    letters = vocabulary["letters"].get(column.meaning, {})
    worded += [
        ((letters[key[0]],), value, 0.3)
        for key, value, _ in worded
        if key and key[0] in letters and len(key) == 1
    ]
    are_kinds = len(distinct) <= _MOST_KINDS and column.meaning != "remarks"
    for key, value, cost in worded:
        # Bare numbers are left to the grammar: 5 may be a limit, a size or an ID.
        if not 0 < len(key) <= MOST_WORDS or (len(key) == 1 and key[0].isdecimal()):
            continue
        cost += 2 * (column.meaning == "remarks")
        yield singulars(key), option(value, cost=cost)
        if loose := _loose_id(key):
            yield loose, option(value, cost=cost + 0.7)
        elif are_kinds:
            yield _roots(key), option(value, cost=cost + 1)
            for group in map(phrases, vocabulary["alike"]):
                if key in group:
                    yield from (
                        (singulars(other), option(value, cost=cost + 0.7)) for other in group
                    )
    if are_kinds:
        yield from _by_one_word(worded, option(cost=2))
        said = {key: value for key, value, _ in worded}
        for word, denied in vocabulary["opposites"].items():
            if (denied,) in said:
                yield (word,), option(said[denied,], cost=1, negated=True)
        lifeless = [said[key] for key in phrases(vocabulary["not_living"]) if key in said]
        alive = set(said) - set(phrases(vocabulary["not_living"]))
        if lifeless and alive and alive <= set(phrases(vocabulary["states_of_life"])):
            living = option(*lifeless, cost=1, negated=True)
            yield from ((key, living) for key in phrases(vocabulary["living"]))


def _by_one_word(
    worded: list[tuple[Key, Value, float]], blank: Option
) -> Iterator[tuple[Key, Option]]:
    """ "Oak" names the white oak and the red oak."""
    holders: dict[str, list[Value]] = {}
    for key, value, _ in worded:
        negative = any(roles_of(word) & {"not", "lacking"} for word in key)
        if 1 < len(key) <= 4 and not negative:
            for word in set(singulars(key)):
                if len(word) > 2 and word.isalpha() and (word,) not in grammar_words():
                    holders.setdefault(word, []).append(value)
    yield from (((word,), replace(blank, values=tuple(held))) for word, held in holders.items())


def _index(table: Table, column: Column) -> Index:
    values = table.values[column.name]
    if values not in _indexes or _indexes[values][0] != column:
        index: Index = {}
        for key, option in _entries(table.name, column, values):
            known = index.setdefault(key, [])
            if not known or option.cost < known[0].cost:
                known[:] = [option]
            elif option.cost == known[0].cost and option.negated == known[0].negated:
                # `Teak` and `teak` are one species.
                known[0] = replace(
                    option, values=tuple(dict.fromkeys(known[0].values + option.values))
                )
        _indexes[values] = column, index
    return _indexes[values][1]


class Entries:
    def __init__(self, snapshot: Snapshot) -> None:
        self._indexes: list[Index] = []
        self._large: list[tuple[Table, Column]] = []
        for table in snapshot.tables.values():
            for column in table.layer.columns:
                if column.is_time or column.kind == "real" or (column.is_quantity and column.sense):
                    continue
                if len(table.values[column.name].classes[1]) <= MOST_INDEXED:
                    self._indexes.append(_index(table, column))
                elif column.kind == "text":
                    self._large.append((table, column))

    def words(self) -> set[str]:
        return {
            word
            for index in self._indexes
            for key in index
            if key[0] not in "#~"
            for word in key
            if word.isalpha()
        }

    def find(self, key: Key, text: str, by_root: bool) -> tuple[Option, ...]:
        for form in (singulars(key), _loose_id(key), _roots(key) if by_root else None):
            if found := [option for index in self._indexes for option in index.get(form or (), ())]:
                return tuple(found)
        if key in grammar_words() or text.isalpha() or text.isdecimal() or " " in text:
            return ()
        return tuple(
            Option(table.name, column.name, (text,))
            for table, column in self._large
            if identity(text) in table.values[column.name].by_identity
        )
