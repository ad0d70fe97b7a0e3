"""The nouns of a project: its layers and columns, under every name that people give them."""

from collections import Counter

from ..project.snapshot import Snapshot
from ..query.fields import area_field, derived_of
from ..query.joins import paths_from
from ..query.plots import expansion_column
from ..query.query import ROW_NUMBER
from ..words import meanings
from ..words.text import name_words, stem
from .column_names import column_keys
from .keys import MOST_NAME_WORDS, PART, ROOT, STAND_IN, SYNONYM, plain_key
from .layer_names import (
    are_counted_elsewhere,
    called_keys,
    creature_keys,
    layer_keys,
    produce_keys,
    unnamed_keys,
    young_column,
)
from .shortening import runs_together
from .tags import CREATURES, Name, Sense
from .vocabulary import (
    Key,
    every_word,
    grammar_words,
    is_a_participle,
    phrases,
    sections,
    singulars,
)

Senses = dict[tuple[str, str | None], float]
"""The cost of each (layer, column) that some words may name."""


def _roots(key: Key) -> Key:
    return tuple(stem(word.removesuffix("ment") or word) for word in key)


def _initials(key: Key) -> Key:
    return tuple(word[:1] for word in key)


def _is_short_for(short: str, word: str) -> bool:
    return (
        len(short) > 1
        and len(word) > 4
        and word.isalpha()
        and word.startswith(short)
        and word not in every_word()
    )


def _is_cryptic(word: str) -> bool:
    return word not in every_word() or word in sections()["short_words"]


class Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self._senses: dict[Key, Senses] = {}
        milkers = phrases(sections()["things"]["milkers"])
        has_cows = any((table.layer.noun,) in milkers for table in snapshot.tables.values())
        for table in snapshot.tables.values():
            layer = table.layer
            for key, cost in (*layer_keys(layer), *((one, 0.2) for one in called_keys(table))):
                self._add(key, layer.name, None, cost)
            if table.numbering:  # Rows numbered as pits are pits.
                self._add(tuple(name_words(table.numbering[0].name))[:1], layer.name, None, 0.9)
            # "How many fish" are the living, where a layer counts those.
            counts_the_dead = bool(layer.meaning("deaths")) and not layer.meaning("head_count")
            for key in creature_keys(snapshot, layer):
                if tally := young_column(layer, key):
                    self._add(key, layer.name, tally.name, 0.3)
                    continue
                is_elsewhere = are_counted_elsewhere(snapshot, layer, key)
                self._add(
                    key, layer.name, CREATURES, 0.3 + 0.2 * counts_the_dead + PART * is_elsewhere
                )
            for key, column in produce_keys(layer, has_cows and table.log is not None):
                self._senses.get(key, {}).pop((layer.name, None), None)
                self._add(key, layer.name, column.name, 0.3)
            worked_out = derived_of(snapshot, table).values()
            derived = [one.column for one in worked_out if not one.is_only_for_limits]
            for name in (one.column.name for one in worked_out if one.is_only_for_limits):
                self._add(tuple(name_words(name)), layer.name, name, 0)
            for column in (*layer.columns, *derived):
                if column.meaning == "stems_per_area" and column == expansion_column(table):
                    # "Trees per hectare" is worked out from it, and is not any one row's.
                    self._add(
                        phrases(sections()["expansion"]["said"])[0], layer.name, column.name, 0
                    )
                elif column.name != ROW_NUMBER or not layer.key or column in layer.columns:
                    # A stored diameter comes before one worked out from the girth.
                    extra = 0.1 * (column in derived)
                    for key, cost in column_keys(layer, column):
                        # "How many did we stock" is not the number that is left.
                        if not (extra and column.meaning == "head_count" and "stock" in key):
                            self._add(key, layer.name, column.name, cost + extra)
        self._drop_borrowed_names(snapshot)
        self._prefer_the_stock(snapshot)
        self._add_unnamed(snapshot)
        self._add_plots(snapshot)
        self._add_loose_words(snapshot)
        self._dates = {
            (name, column.name)
            for name, table in snapshot.tables.items()
            for column in table.layer.columns
            if column.is_time and column != table.time
        }
        self._logs = {
            name
            for name, table in snapshot.tables.items()
            if table.log or (table.time and not table.shapes)
        }
        self._lists: dict[str, list[str]] = {}
        for name in snapshot.tables:
            if (first := next(iter(name_words(name)), "")).endswith("ing"):
                self._lists.setdefault(stem(first), []).append(name)
        self._by_root: dict[Key, Senses] = {}
        self._by_initials: dict[Key, list[Key]] = {}
        for key, senses in self._senses.items():
            self._by_initials.setdefault(_initials(key), []).append(key)
            self._by_root[_roots(key)] = senses | self._by_root.get(_roots(key), {})
        vocabulary = sections()
        self._meanings = {
            singulars(key): meaning
            for meaning, said in vocabulary["meanings"].items()
            for key in phrases(said)
        }
        self._sorts = {
            sort: set(phrases(vocabulary["things"][sort])) for sort in ("rows", "log_rows")
        }
        self.words = {word for key in (*self._senses, *self._meanings) for word in key}
        headers = [c.name for table in snapshot.tables.values() for c in table.layer.columns]
        self.header_words = {
            word for name in (*headers, *snapshot.tables) for word in singulars(plain_key(name))
        } | {word for name in headers for word in singulars(tuple(name_words(name)))}
        # "Bruising" is as near to a column `bruised` as a slip for it needs.
        self.words |= {word[:-2] + "ing" for word in self.header_words if word.endswith("ed")}

    def _drop_borrowed_names(self, snapshot: Snapshot) -> None:
        """The rows of a `pond_log` are no ponds, where those have a layer of their own."""
        for table in snapshot.tables.values():
            is_a_census = table.layer.meaning("diameter") or table.layer.meaning("girth")
            for column in table.layer.columns if table.log and not is_a_census else ():
                home = snapshot.tables.get(column.link.layer) if column.link else None
                if home and home.layer.noun != table.layer.noun:
                    self._senses.get(plain_key(home.layer.noun), {}).pop((table.name, None), None)

    def _prefer_the_stock(self, snapshot: Snapshot) -> None:
        """Bare "bags" are the `Bags on hand` sooner than the `Bags sold`."""
        endings = phrases(sections()["things"]["stock_endings"])
        headers = (name_words(c.name) for t in snapshot.tables.values() for c in t.layer.columns)
        for word in {words[0] for words in headers if tuple(words[1:]) in endings}:
            senses = self._senses.get(singulars((word,)), {})
            for layer, column in senses:
                rest = tuple(name_words(column or ""))[1:]
                is_gone = any(map(is_a_participle, rest))
                senses[layer, column] += (SYNONYM if is_gone else SYNONYM + 0.2) * (
                    bool(rest) and rest not in endings
                )

    def _add_unnamed(self, snapshot: Snapshot) -> None:
        named = {
            key for key, senses in self._senses.items() if min(senses.values(), default=9) < PART
        }
        tables = snapshot.tables.values()
        counted = [table for table in tables if table.layer.meaning("head_count")]
        counted += [
            table for table in tables if table.log and table.layer.meaning("deaths") and counted
        ]
        for table in tables:
            for key in set(unnamed_keys(table)) - named:
                is_a_holder = (table.layer.noun,) in phrases(sections()["things"]["holders"])
                homes = counted or (list(tables) if is_a_holder else [])
                for home in homes or [table]:
                    self._add(key, home.name, CREATURES if homes else None, STAND_IN + 0.4)

    def _add_plots(self, snapshot: Snapshot) -> None:
        """Whatever the one layer that trees are measured in is called, it holds plots."""
        tables = snapshot.tables.values()
        homes = {
            name
            for table in tables
            if table.layer.meaning("diameter") or table.layer.meaning("girth")
            for name, path in paths_from(snapshot, table).items()
            if len(path) == 1 and area_field(snapshot, snapshot.tables[name])
        }
        plot = phrases(sections()["things"]["plots"])[0]
        if len(homes) == 1 and plot not in self._senses:
            self._add(plot, homes.pop(), None, STAND_IN)

    def _add_loose_words(self, snapshot: Snapshot) -> None:
        """The "floor" of `Floor area`, where it is in that one name and means nothing else."""
        homes: dict[str, set[tuple[str, str | None]]] = {}
        for table in snapshot.tables.values():
            for column in (one for one in table.layer.columns if one.is_quantity and one.meaning):
                words = meanings.split_unit(column.name)[0]
                if len(words) == 2 and tuple(words[:1]) in phrases(
                    sections()["things"]["parts_measured"]
                ):
                    homes.setdefault(words[0], set()).add((table.name, column.name))
            if len(words := name_words(table.name)) == 2 and (
                table.time
                or singulars(tuple(words[1:])) in phrases(sections()["things"]["sightings"])
            ):
                homes.setdefault(words[0], set()).add((table.name, None))
        for word, places in homes.items():
            key = singulars((word,))
            if len(places) == 1 and key not in self._senses and key not in grammar_words():
                self._add(key, *places.pop(), PART + 0.5)

    def _add(self, key: Key, layer: str, column: str | None, cost: float) -> None:
        if key:
            known = self._senses.setdefault(singulars(key), {})
            known[layer, column] = min(cost, known.get((layer, column), cost))

    def _abbreviated(self, said: Key) -> Senses | None:
        """`canopy_pos` for "canopy position". One word alone is too little to go on."""
        for key in self._by_initials.get(_initials(said), ()) if len(said) > 1 else ():
            cut = [(short, word) for short, word in zip(key, said, strict=True) if short != word]
            if len(cut) < len(said) and all(_is_short_for(*pair) for pair in cut):
                return self._senses[key]
        if not 1 < len(said) <= MOST_NAME_WORDS:
            return None
        fitting = [
            self._senses[key]
            for key in self._by_initials.get(_initials(said[:1]), ())
            if key[0] in self.header_words and _is_cryptic(key[0])
            if runs_together(meanings.without_code_ending(key[0].upper()).lower(), said)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _is_a_layer(self, key: Key) -> bool:
        return any(not (column or cost) for (_, column), cost in self._senses.get(key, {}).items())

    def log_of(self, deed: str) -> Name | None:
        """The one log of events that is named for it."""
        senses = self._by_root.get(_roots((deed,)), {})
        logs = [layer for layer, column in senses if column is None and layer in self._logs]
        logs = logs or self._lists.get(stem(deed), [])  # A `marking_list` has the marked trees.
        is_one = len(logs) == 1 and (deed,) not in phrases(sections()["shades"]["of_any_log"])
        return Name((Sense(logs[0], None, 0.3),)) if is_one else None

    def find(self, said: Key, by_root: bool) -> Name | None:
        key = singulars(said)
        senses, extra = self._senses.get(key), 0
        if senses is None and by_root and key not in self._meanings:
            senses, extra = self._by_root.get(_roots(key)) or self._abbreviated(key), ROOT
            # "Checks" is too far from `checked_by`: neither the whole name nor the same word.
            senses = {
                place: cost
                for place, cost in (senses or {}).items()
                if cost < PART + 0.2 or place in self._dates
            }
        elif by_root:  # "Stocked" may be a number stocked, or the day of stocking.
            related = self._by_root.get(_roots(key), {})
            senses = {
                place: cost + 0.3 for place, cost in related.items() if place in self._dates
            } | (senses or {})
            if self._meanings.get(key) == "harvest":  # What was "picked" is in the `picks`.
                senses = {
                    place: cost + 0.3 for place, cost in related.items() if not (place[1] or cost)
                } | senses
        is_two = len(key) > 1 and said[0] != key[0] and self._is_a_layer(key[:1])
        if is_two and senses and min(senses.values()) + extra > 0.15:
            return None  # "Which ponds lost most" has no "pond losses" in it.
        sorts = frozenset(sort for sort, keys in self._sorts.items() if key in keys)
        if not senses and not sorts and key not in self._meanings:
            return None
        if senses:  # "Litter" is the layer of farrowings sooner than a part of `litter_wt`.
            wholes = {
                layer for (layer, column), cost in senses.items() if not column and cost <= STAND_IN
            }
            senses = {
                (layer, column): cost + (layer in wholes and cost >= PART and column is not None)
                for (layer, column), cost in senses.items()
            }
        if (
            senses
            and key in phrases(sections()["meanings"]["identifier"])
            and min(senses.values()) < 0.15
        ):
            # Where a column is called `tag`, no other layer's ID is a tag.
            senses = {place: cost + PART * (cost >= STAND_IN) for place, cost in senses.items()}
        if senses and self._meanings.get(key) == "person" and min(senses.values()) == 0:
            # Where a column is called `crew`, the owner is no crew.
            senses = {place: cost + PART * bool(cost) for place, cost in senses.items()}
        if senses and len(key) == 1 and min(senses.values()) >= PART:
            # A "queen" is none of `queen_year`, `queen_breed` and `queen_marked`.
            shares = Counter(layer for layer, column in senses if column)
            senses = {place: cost + 2.5 * (shares[place[0]] > 2) for place, cost in senses.items()}
        found = tuple(Sense(*place, cost + extra) for place, cost in (senses or {}).items())
        return Name(found, self._meanings.get(key), sorts, is_plural=key != said)
