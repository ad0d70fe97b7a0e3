"""The values in a project's columns: species, states, codes and IDs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from weakref import WeakKeyDictionary

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.query import Value
from ..words.meanings import TAXA
from ..words.text import identity, name_words, stem
from .keys import ROOT, STAND_IN, SYNONYM, plain_key
from .shortening import spelt_out
from .tags import Option
from .vocabulary import Key, every_word, grammar_words, phrases, roles_of, sections, singulars

MOST_INDEXED = 30_000
"""A column with more values than this is searched for whole IDs only."""
MOST_WORDS = 8
_MOST_KINDS = 3000
_MOST_BREEDS = 30
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]{1,4}) ?0*([0-9]+)")
_YES = ("yes", "true", "y", "1", "ja", "sí", "si", "sim", "oui", "ya")
_NO = ("no", "false", "n", "0", "nein", "não", "nao", "non", "tidak")

Worded = list[tuple[Key, Value, float]]
"""Words, the value that they name, and the cost of taking them so."""
Index = dict[Key, list[Option]]
_indexes: "WeakKeyDictionary[Values, tuple[Column, Index]]" = WeakKeyDictionary()


def _loose_id(key: Key) -> Key | None:
    """`X014`, `x14` and `X-14` share this form."""
    parts = _LETTERS_THEN_DIGITS.fullmatch(" ".join(key))
    return ("#", parts[1], parts[2]) if parts else None


def _roots(key: Key) -> Key:
    return ("~", *map(stem, key))


def _entries(layer: str, column: Column, values: Values) -> Iterator[tuple[Key, Option]]:
    blank = Option(layer, column.name, ())
    distinct: list[Value] = [value for value in values.distinct if value is not None]
    yield from _flag_entries(blank, column, distinct)
    worded = _worded(column, distinct)
    is_remark = column.meaning == "remarks"
    are_kinds = len(distinct) <= _MOST_KINDS and not is_remark
    sexed = phrases("|".join(sections()["values"]["sexes"].values()))
    are_sexes = sum(singulars(key) in sexed for key, _, _ in worded[:_MOST_BREEDS]) > 1
    whole_herds = phrases(sections()["things"]["stock_words"])
    is_of_stock = are_sexes or singulars(tuple(name_words(layer)))[-1:] in whole_herds
    for key, value, cost in worded:
        # Bare numbers are left to the grammar: 5 may be a limit, a size or an ID.
        if not 0 < len(key) <= MOST_WORDS or (len(key) == 1 and key[0].isdecimal()):
            continue
        option = Option(layer, column.name, (value,), cost=cost + 2 * is_remark)
        yield singulars(key), option
        if len(key) == 2 and are_kinds and all(map(str.isalpha, key)) and key[1][2:]:
            yield singulars(("".join(key),)), replace(option, cost=cost + SYNONYM)  # "growout"
        if loose := _loose_id(key):
            yield loose, Option(layer, column.name, (value,), cost=option.cost + SYNONYM)
        elif are_kinds:
            yield _roots(key), replace(option, cost=cost + ROOT)
            if len(key) == 1 and key[0].endswith(("ia", "ica", "ood")):  # Asian, wooden
                yield (
                    (key[0] + ("n" if key[0][-1] == "a" else "en"),),
                    replace(option, cost=cost + ROOT),
                )
            yield from (
                (singulars(one), replace(option, cost=cost + SYNONYM))
                for one in _alike(key)
                if not (is_of_stock and one in phrases(sections()["things"]["humans"]))
                if not (are_sexes and one in whole_herds)  # Beside steers, cows are not all cattle.
            )
    if are_kinds:
        yield from _compounds(column, worded, distinct, blank)
        things = sections()["things"]
        # "To lamb" has nothing to do with `twin lamb`, nor "out" with `grow out`.
        stock = phrases(f"{things['stock_words']}|{things['counted']}") * (
            column.meaning not in TAXA
        )
        stock += phrases(sections()["values"]["particles"])
        stock += tuple((word,) for word in singulars(tuple(name_words(f"{column.name} {layer}"))))
        is_a_firm = singulars(tuple(name_words(column.name)))[:1] in phrases(things["callings"])
        if column.meaning == "health":  # Olive trees do not all have `olive knot`.
            stock += phrases(things["hosts"])
        stock += phrases(things["parents"])  # Nobody's "dam" is the paddock Top Dam.
        if column.link or column.meaning in ("identifier", "person") or is_a_firm:
            stock += phrases(things["produce"])  # "Feeds" are not the firm Hill Feed.
        partial = _by_one_word(worded, replace(blank, cost=2))
        yield from ((key, option) for key, option in partial if key not in stock)
        yield from _denials(column, worded, replace(blank, cost=1, negated=True))


def _compounds(
    column: Column, worded: Worded, distinct: list[Value], blank: Option
) -> Iterator[tuple[Key, Option]]:
    """ "Brown trout" where the species is `brown`, and "third lactation" where that is 3."""
    things, name = sections()["things"], singulars(tuple(name_words(column.name)))
    if len(distinct) > _MOST_BREEDS:
        return
    sexed = phrases("|".join(sections()["values"]["sexes"].values()))
    is_of_sexes = column.meaning == "sex" or all(singulars(key) in sexed for key, _, _ in worded)
    if column.meaning in TAXA or name in phrases(things["breeds"]):
        named = singulars(tuple(name_words(blank.layer)))
        stock = [one for one in phrases(things["stock_words"]) if one[0] not in named]
        kinds = [(key, value) for key, value, _ in worded if key[-1:] not in stock]
        for key, value in kinds * (len(kinds) == len(worded)):
            yield from ((key + one, replace(blank, values=(value,), cost=ROOT)) for one in stock)
    if column.kind == "integer" and tuple(name_words(column.name)) in phrases(
        sections()["values"]["litters"]
    ):
        for number, said in enumerate(sections()["values"]["litter_sizes"], 1):
            yield from ((key, replace(blank, values=(number,), cost=ROOT)) for key in phrases(said))
    for sex, said in sections()["values"]["sexes"].items() if is_of_sexes else ():
        held = tuple(value for key, value, _ in worded if singulars(key) in phrases(said))
        option = replace(blank, values=held, cost=ROOT)
        words = (key for key in _alike((sex,)) if key not in phrases(things["humans"]))
        yield from ((key, option) for key in words if held)
    for animals, said in sections()["values"]["sexes_of"].items() if is_of_sexes else ():
        if singulars(tuple(name_words(blank.layer)))[-1:] in phrases(animals):  # A goat's "doe"
            for word, sex in zip(phrases(said), ("female", "male"), strict=True):
                held = tuple(value for key, value, _ in worded if key == (sex,))
                yield from [(word, replace(blank, values=held, cost=SYNONYM))] * bool(held)
    nothing = tuple(
        value for key, value, _ in worded if key in phrases(sections()["values"]["nothing"])
    )
    if nothing and len(name) == 1 and len(distinct) > 2:  # "Damaged", where `damage` may be none
        yield (
            (name[0].removesuffix("ing").removesuffix("e") + "ed",),
            replace(blank, values=nothing, cost=0.5, negated=True),
        )
    names = [
        name,
        *spelt_out(name),
        *(name[:1], *spelt_out(name[:1])) * (name[1:] in phrases(things["id_words"])),
    ]
    if column.kind == "integer" and any(one in phrases(things["turns"]) for one in names):
        for number, ordinal in enumerate(phrases(sections()["numbers"]["ordinals"]), 1):
            figure = (
                str(number),
                phrases(sections()["numbers"]["suffixes"])[min(number, 4) - 1][0],
            )
            keys = (said + one for one in names for said in (ordinal, figure))
            yield from ((key, replace(blank, values=(number,))) for key in keys)


def _alike(key: Key) -> list[Key]:
    groups = map(phrases, sections()["values"]["alike"])
    return [other for group in groups if key in group for other in group]


def _flag_entries(
    blank: Option, column: Column, distinct: list[Value]
) -> Iterator[tuple[Key, Option]]:
    """ "Flowering trees" are those with a yes under `flowering`."""
    is_worded = all(word.lower() in (*_YES, *_NO) for word in column.codes.values())
    is_plain = not (
        (column.codes and not is_worded)
        or column.link
        or (column.kind == "integer" and column.sense)
    )
    is_yes_or_no = is_plain and (
        bool(column.codes) or all(identity(value) in (*_YES, *_NO) for value in distinct)
    )
    said = {identity(code): word for code, word in column.codes.items()}
    yes = tuple(one for one in distinct if identity(said.get(identity(one), one)) in _YES)
    if column.kind == "boolean":
        yes = yes or (True,)
    elif not (yes and is_yes_or_no):
        return
    vocabulary, option = sections()["values"], replace(blank, values=yes)
    name = tuple(word for word in name_words(column.name) if not roles_of(word) & {"be", "have"})
    name = name[1:] if name[1:] and "it" in roles_of(name[0]) else name  # `Is it working`
    name = name[:-1] if name[1:] and name[-1:] in phrases(vocabulary["flag_endings"]) else name
    yield from ((key, option) for key in (singulars(name), _roots(name)) if name)
    yield from ((key, option) for key in spelt_out(name))
    if len(name) == 1:  # "unpaid"
        yield (vocabulary["denying_prefix"] + name[0],), replace(option, cost=0.3, negated=True)
    if len(name) == 2:  # "vents were shut", under `vents_open`
        states = [(name[1], False)]
        states += [
            (word, True) for word, denied in vocabulary["opposites"].items() if denied == name[1]
        ]
        for (state, negated), verb in product(states, [(), *phrases(vocabulary["copulas"])]):
            yield singulars((name[0], *verb, state)), replace(option, negated=negated)
        for denial in phrases(vocabulary["denials"]):
            yield singulars((name[0], *denial, name[1])), replace(option, negated=True)
        if name[1].endswith(("ed", "en")):  # "a marked queen"
            yield singulars(name[::-1]), option
            yield (
                singulars((vocabulary["denying_prefix"] + name[1], name[0])),
                replace(option, negated=True),
            )
    if len(name) == 3 and roles_of(name[1]) & {"to", "for"}:  # `marked_to_fell`
        yield from ((key, replace(option, cost=0.3)) for key in (name[:1], name[1:]))
        yield from (
            ((name[0], joint, name[2] + "ing"), option) for joint in vocabulary["joints"].split("|")
        )
    if name in phrases(vocabulary["not_living"]):
        living = replace(option, cost=0.5, negated=True)
        yield from ((key, living) for key in phrases(vocabulary["living"]))


def _worded(column: Column, distinct: list[Value]) -> Worded:
    if column.kind == "boolean":
        return [(("yes",), True, 0), (("no",), False, 0)]
    # A column whose codes someone explained comes before one that happens to have the word.
    worded: Worded = [(plain_key(word), code, 0) for code, word in column.codes.items()]
    if column.kind == "text":
        worded += [(plain_key(str(value)), value, 0.3) for value in distinct]
    # "Failed or dead" goes by either word.
    worded += [
        (half, value, cost + 0.3)
        for key, value, cost in worded
        if len(key) == 3 and "or" in roles_of(key[1]) and key[0].isalpha() and key[2].isalpha()
        for half in (key[:1], key[2:])
    ]
    letters = sections()["values"]["letters"].get(column.meaning, {})
    spelt = [(letters.get(" ".join(key)), value) for key, value, _ in worded if letters]
    return worded + [((word,), value, 0.3) for word, value in spelt if word]


def _denials(column: Column, worded: Worded, denial: Option) -> Iterator[tuple[Key, Option]]:
    """ "Unhealthy" is all but healthy, and "living" all but dead."""
    vocabulary = sections()["values"]
    said = {key: value for key, value, _ in worded}
    for word, denied in vocabulary["opposites"].items():
        if (denied,) in said:
            yield (word,), replace(denial, values=(said[denied,],))
    if ("dead",) in said and column.meaning in ("status", "health"):
        dead = replace(denial, values=(said["dead",],), negated=False, cost=STAND_IN)
        yield from ((key, dead) for key in phrases(vocabulary["dying"]))
    lifeless = tuple(said[key] for key in phrases(vocabulary["not_living"]) if key in said)
    alive = set(said) - set(phrases(vocabulary["not_living"]))
    doubtful = phrases(f"{vocabulary['not_living']}|{vocabulary['perhaps_living']}")
    are_ills = column.meaning == "health" and not any(
        (word,) in doubtful for key in alive for word in key
    )
    if lifeless and alive and (are_ills or alive <= set(phrases(vocabulary["states_of_life"]))):
        yield from (
            (key, replace(denial, values=lifeless)) for key in phrases(vocabulary["living"])
        )


def _by_one_word(worded: Worded, blank: Option) -> Iterator[tuple[Key, Option]]:
    """ "Oak" names the white oak and the red oak."""
    holders: dict[str, list[Value]] = {}
    for key, value, _ in worded:
        negative = any(roles_of(word) & {"not", "lacking"} for word in key)
        if 1 < len(key) <= 4 and not negative:
            for word in set(singulars(key)):
                if len(word) > 2 and word.isalpha() and (word,) not in grammar_words():
                    holders.setdefault(word, []).append(value)
    every = {value for _, value, _ in worded}
    openings: dict[Key, list[Value]] = {}
    for key, value, _ in worded:
        if len(key) > 2 and all(
            word.isalpha() and (word,) not in grammar_words() for word in key[:2]
        ):
            openings.setdefault(singulars(key[:2]), []).append(value)
    yield from (
        (key, replace(blank, values=tuple(held), cost=ROOT)) for key, held in openings.items()
    )
    for word, held in holders.items():
        if len(every) > 2 and set(held) == every:  # The "ranger" of every ranger district
            yield (word,), replace(blank, values=tuple(held), cost=SYNONYM)
        for key in ((word,), *_alike((word,))):
            yield key, replace(blank, values=tuple(held), cost=blank.cost + (key != (word,)))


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
        self._keyed = [(one, one.layer.key) for one in snapshot.tables.values() if one.layer.key]
        for table in snapshot.tables.values():
            for column in table.layer.columns:
                if column.is_time or column.kind == "real" or (column.is_quantity and column.sense):
                    continue
                if not table.values[column.name].has_more_distinct_than(MOST_INDEXED):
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

    def numbered(self, text: str, fewest_digits: int = 4) -> tuple[Option, ...]:
        """The rows whose ID is this long number."""
        tables = self._keyed if text.isdecimal() and len(text) >= fewest_digits else ()
        return tuple(
            Option(table.name, key, (text,))
            for table, key in tables
            if identity(text) in table.values[key].by_identity
        )

    def _cut_short(self, key: Key) -> tuple[Option, ...]:
        """ "Doug fir", for the Douglas fir. One word alone is too little to go on."""
        if len(key) != 2 or len(key[0]) < 3 or not key[0].isalpha() or key[0] in every_word():
            return ()
        return tuple(
            replace(option, cost=option.cost + ROOT)
            for index in self._indexes
            if key[1:] in index
            for full, options in index.items()
            if full[1:] == key[1:] and full[0].startswith(key[0])
            for option in options
        )

    def find(self, key: Key, text: str, by_root: bool) -> tuple[Option, ...]:
        for form in (singulars(key), _loose_id(key), _roots(key) if by_root else None):
            if found := [option for index in self._indexes for option in index.get(form or (), ())]:
                return tuple(found)
        if by_root and (found := self._cut_short(singulars(key))):
            return found
        if key in grammar_words() or text.isalpha() or text.isdecimal() or " " in text:
            return ()
        return tuple(
            Option(table.name, column.name, (text,))
            for table, column in self._large
            if identity(text) in table.values[column.name].by_identity
        )
