"""The nouns of a project: its layers and columns, under every name that people give them."""

import re
from collections.abc import Iterator
from itertools import combinations

from ..measures.limits.cases import time_named
from ..measures.limits.gauges import measure_of
from ..measures.limits.names import wording
from ..project.catalogue import Column, Layer
from ..project.snapshot import Snapshot, Table
from ..query.fields import area_field, derived_of
from ..query.inputs import columns_for
from ..query.joins import paths_from
from ..query.plots import expansion_column
from ..query.query import ROW_NUMBER
from ..words import meanings, units
from ..words.glossary import in_english
from ..words.text import name_words, singular, stem
from .shortening import other_names, runs_together, spelt_out
from .tags import CREATURES, Name, Sense
from .vocabulary import (
    Key,
    every_word,
    grammar_words,
    phrases,
    roles_of,
    sections,
    singulars,
    tokens,
)

SYNONYM, STAND_IN, PART, ROOT = 0.7, 1.4, 1.5, 1.0
"""What it costs to take a word for a column that it does not spell."""
_MOST_NAME_WORDS = 5
_MOST_KINDS = 30
_DOER_ENDINGS = ("er", "or", "agent", "man", "ist", "ian")
_NAME_AND_YEAR = re.compile(r"([a-z]+)[ _]?((?:19|20)[0-9]{2})")
_PUNCTUATION = frozenset("-.()[]/,:")

Senses = dict[tuple[str, str | None], float]
"""The cost of each (layer, column) that some words may name."""


def plain_key(text: str) -> Key:
    """The words of a name or value, as a question would have them."""
    return without_marks(tuple(token.word for token in tokens(text)))


def without_marks(key: Key) -> Key:
    return tuple(word for word in key if word not in _PUNCTUATION)


def _roots(key: Key) -> Key:
    return tuple(stem(word.removesuffix("ment") or word) for word in key)


def _initials(key: Key) -> Key:
    return tuple(word[:1] for word in key)


def _is_short_for(short: str, word: str) -> bool:
    return len(short) > 1 and len(word) > 4 and word.startswith(short) and word not in every_word()


def _is_cryptic(word: str) -> bool:
    return word not in every_word() or word in sections()["short_words"]


def _spellings(name: str) -> set[Key]:
    split = tuple(name_words(name))
    return {split, ("".join(split),), plain_key(name)}


def _layer_keys(layer: Layer) -> Iterator[tuple[Key, float]]:
    for name in (layer.name, layer.label, layer.noun):
        yield from ((key, 0) for key in _spellings(name))
    words = singulars(tuple(word for word in name_words(layer.label) if not word.isdecimal()))
    yield words, 0.2
    if dated := _NAME_AND_YEAR.fullmatch(layer.name.lower()):  # `census2018`
        yield from ((key, 0.1) for key in (dated.groups(), dated.groups()[::-1]))
    if not layer.shape:  # "shearing records"
        yield from ((words + key, 0.2) for key in phrases(sections()["things"]["entries"]))
    # `rabbit_fence` is a fence, not a rabbit; but `tree_inventory` holds trees.
    is_collection = layer.noun.endswith(" entry")
    head = words[:-1] if is_collection else words[-1:]
    if len(words) > 1:
        yield (
            head,
            PART + 0.5 if is_collection and layer.meaning("date") and not layer.shape else SYNONYM,
        )
    if len(words) == 2 and head in phrases(sections()["things"]["trees"]):
        yield words[:1], PART + 0.5  # `veteran_trees` are "the veterans".
    if is_collection:
        yield words[-1:], STAND_IN
        yield from ((head + key, 0.2) for key in phrases(sections()["things"]["entries"]) if head)
    if layer.meaning("diameter") or layer.meaning("girth"):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["trees"]))
    if (
        layer.key
        and not layer.meaning("head_count")
        and any(one in ("breed", "sex") for c in layer.columns for one in name_words(c.name))
    ):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["animals"]))
        yield phrases(sections()["meanings"]["person"])[0], STAND_IN + PART  # "Who gave most milk"
    headers = {singular(word) for column in layer.columns for word in name_words(column.name)}
    if layer.key and any((word,) in phrases(sections()["things"]["parents"]) for word in headers):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["offspring"]))
    yield from ((key, 0.3) for key in spelt_out(words))
    for said, signs in sections()["things"]["row_names"].items():
        if not layer.shape and any((word,) in phrases(signs) for word in headers):
            yield from ((key, STAND_IN + 0.2) for key in phrases(said))
    if words[-1:] in phrases(sections()["things"]["losses"]) and not layer.meaning("deaths"):
        yield from ((key, SYNONYM) for key in phrases(sections()["meanings"]["deaths"]))
    if layer.key and (heads := layer.meaning("head_count")):
        counted = {(word,) for word in singulars(tuple(name_words(heads.name)))}
        for herd, animals in sections()["things"]["herds"].items():
            yield from [((herd,), STAND_IN)] * bool(counted & set(phrases(animals)))
    english = in_english(name_words(layer.label))
    for group in map(phrases, sections()["things"]["alike"]):
        if head in group or words in group or english in group:
            yield from ((key, STAND_IN) for key in group)
            if ("animal",) in group and not layer.meaning("head_count"):
                counting = phrases(sections()["things"]["head_counts"])
                yield from ((key, STAND_IN) for key in counting)


def _column_keys(layer: Layer, column: Column) -> Iterator[tuple[Key, float]]:
    split = meanings.split_unit(column.name)[0] if column.is_number else name_words(column.name)
    bare = tuple(split)
    # An area in no known unit is no use beside the outline's own.
    doubt = PART * (bare == ("area",) and layer.shape == "polygon" and not column.unit)
    yield from ((key, doubt) for key in _spellings(column.name) | {bare})
    yield plain_key(layer.label_of(column)), doubt + 0.1
    yield from ((key, doubt + cost) for key, cost in _synonyms(column, bare))
    yield from _identifier_keys(layer, column, bare)
    yield from _spelt_out_keys(layer, column, bare)
    yield from _qualified_keys(layer, column, bare)
    is_stored = layer.find(column.name) is not None
    if column.meaning == "oxygen_saturation" and is_stored and not layer.meaning("oxygen"):
        yield from ((key, STAND_IN) for key in phrases(sections()["meanings"]["oxygen"]))
    if column.meaning == "unionised_ammonia" and not layer.meaning("ammonia"):
        yield phrases(sections()["shades"]["ambiguous_ammonia"])[0], STAND_IN
    if column.is_number and bare in phrases(sections()["things"]["spoilt"]):
        tallies = (one for one in layer.columns if one.kind == "integer" and one is not column)
        for word in {word for one in tallies for word in name_words(one.name)[:1]}:
            yield from ((key, 0.2) for key in ((*bare, word), (word, *bare)))
    if column.kind == "integer" and column.is_quantity and len(bare) == 1:
        yield from ((bare + key, 0.2) for key in phrases(sections()["things"]["tally_words"]))
    if column.unit == "%":
        yield from ((bare + key, 0) for key in phrases(sections()["things"]["percent_words"]))
    if column.kind == "text" and len(bare) == 1 and not (column.link or column.name == layer.key):
        yield from ((bare + key, 0.4) for key in phrases(sections()["things"]["kind_words"]))
    if column.kind == "integer" and column in columns_for(layer, "stocked"):
        yield from (
            (key, 0.2 if key[1:] else PART) for key in phrases(sections()["things"]["stocked"])
        )
    if column.meaning == "cost" and len(bare) == 2:  # `amount_usd`
        yield bare[:1], 0.2
    is_own = column.is_quantity or (column.kind == "text" and not column.link)
    if is_own and " " in layer.noun and (whose := layer.noun.split()[0]) not in bare:
        yield (whose, *bare), 0.4  # "milk fat"
        if column.is_quantity:
            yield from (((whose, *key), cost) for key, cost in _synonyms(column, bare))
        if column.meaning == "cost":
            yield (whose, *bare[:1]), 0.6
    yield from _kind_keys(layer, column, bare)
    if bare and len(bare[0]) > 4:
        yield (bare[0][0], bare[0][1:]), PART  # "E. coli", for `ecoli_cfu`
    yield from _doer_keys(layer, column, bare)
    if len(bare) == 2 and bare[1:] in phrases(sections()["things"]["tally_words"]):
        yield bare[:1], PART - 0.2  # `shoot_count` is the number of shoots.
    if column.meaning == "depth" and len(bare) == 2:
        yield bare[:1], PART  # "How deep is the net"
    is_vague = column.meaning in (
        None,
        "date",
        "person",
        "planted",
        "birth",
    ) and not meanings.is_identifier(column.name)
    if is_vague and 1 < len(bare) <= _MOST_NAME_WORDS:
        yield from _parts(column, bare)
        yield bare[::-1], 0.3


def _spelt_out_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    things = sections()["things"]
    if len(bare) > 1 and bare[:1] in phrases(things["numbering"]) and column.is_quantity:
        yield in_english(bare[1:]), PART
        yield bare[1:], 0.25 if bare[-1].endswith("ed") else PART  # `n_sampled`
    if column.unit and units.kind_of(column.unit) == "length" and column.meaning != "length":
        is_size = bare[-1:] in phrases(sections()["meanings"]["diameter"])
        yield from ((key, PART) for key in spelt_out(bare[:-1]) if is_size)  # "root collar"
    endings = [(), *phrases(things["percent_words"]) * (column.unit == "%")]
    endings += phrases(things["id_words"])[:2] * (column.kind == "integer" and len(bare) == 1)
    if bare[1:] in phrases(things["id_words"]):  # `lact_no`
        yield from ((key, 0.4) for key in spelt_out(bare[:1]))
    for key in spelt_out(bare):
        yield from ((key + end, 0.3) for end in endings)
        if column.meaning is None and len(key) == len(bare) == 2 and column.is_quantity:
            yield from ((part, cost + 0.2) for part, cost in _parts(column, key))
            yield key[::-1], 0.5
        if column.kind == "text" and not column.link:
            yield from ((other, STAND_IN + PART) for other in other_names(key))
    if not column.link and column.name != layer.key:
        yield from ((key, STAND_IN) for key in other_names(bare))
    is_a_tally = (
        column.kind == "integer" and column.is_quantity and not (column.unit or column.meaning)
    )
    if is_a_tally and any(word.endswith(("ed", "ead", "wn", "born")) for word in bare):
        for said in (bare, *spelt_out(bare)):  # "lambs born alive"
            yield from ((key + said, 0.4) for key in phrases(things["counted"]))
    if is_a_tally and len(bare) == 1 and bare[0].endswith(("ed", "en", "wn")):  # "windthrown trees"
        yield from ((bare + key, 0.4) for key in phrases(things["counted"]))
    if column.is_time and (english := in_english(bare)) != bare:
        yield from (((word,), PART) for word in english if word.endswith("ed"))
    if column.is_time:  # `last_checked` is the "check date".
        dates = phrases(sections()["time"]["date_words"])
        deeds = [(word,) for word in bare if (word,) not in dates and not _is_grammar(word)]
        yield from ((deed + dates[0], SYNONYM) for deed in deeds[-1:])


def _qualified_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    """The header's other words say which is meant: `DO (probe, mg/L)` is the "probe oxygen"."""
    said = phrases(sections()["meanings"].get(column.meaning, ""))
    if not (said and column.is_quantity and layer.find(column.name)):
        return
    for word in name_words(column.name) + column.name.lower().replace("(", " ").split("—")[:1]:
        word = word.split()[-1]
        if len(word) > 2 and word.isalpha() and word not in every_word():
            yield from (((word, *key), 0.3) for key in (bare, *said))


def _kind_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    """`floor_m2` is the floor area, and the area too where no other column is one."""
    kind = units.kind_of(column.unit or "")
    meaning = sections()["things"]["unit_kinds"].get(kind)
    if meaning is None or column.meaning not in (None, "harvest"):
        return
    # The `fleece_kg` of a layer of fleeces is their own weight.
    is_own = singulars(bare) == singulars(tuple(name_words(layer.name)))
    is_alone = [one for one in layer.columns if units.kind_of(one.unit or "") == kind] == [column]
    for key in phrases(sections()["meanings"][meaning]):
        yield bare + key, SYNONYM
        is_alone &= meaning != "length" and layer.shape != "polygon"
        if column.meaning is None and (is_own or is_alone):
            yield key, SYNONYM if is_own else STAND_IN + PART


def _doer_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    """A `stripper` is who stripped it, and a `liner` is what it is lined with."""
    if (
        column.kind != "text"
        or column.link
        or len(bare) != 1
        or not bare[0].endswith(_DOER_ENDINGS)
    ):
        return
    if bare[0].endswith("er") and column.meaning is None:
        yield (bare[0][:-1] + "d",), STAND_IN + ROOT
    is_person = bare not in phrases(sections()["things"]["not_doers"]) and column.meaning is None
    if is_person and not layer.meaning("person") and column.name != layer.key:
        yield from ((key, STAND_IN) for key in phrases(sections()["meanings"]["person"])[:2])


def _synonyms(column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    vocabulary = sections()
    yield from ((key, SYNONYM) for key in phrases(vocabulary["stored"].get(column.meaning, "")))
    if column.meaning is None and column.is_quantity:  # `rh_pct` is the humidity.
        yield from (
            (key, SYNONYM) for key in phrases(vocabulary["stored"].get(measure_of(column), ""))
        )
        hours = wording()["times"].get(time_named(bare) or "", ())
        for name in map(plain_key, wording()["measures"].get(measure_of(column), ())):
            yield name, SYNONYM
            for hour in map(plain_key, hours):  # `do_am` is the "morning oxygen".
                yield from ((key, 0.2) for key in (hour + name, name + hour))
    for meaning, said in vocabulary["meanings"].items():
        stands_in = vocabulary["stand_ins"].get(meaning, ())
        if meaning == column.meaning or (meaning,) == bare:
            endings = [(), *phrases(vocabulary["things"]["percent_words"]) * (column.unit == "%")]
            yield from ((key + end, SYNONYM) for key in phrases(said) for end in endings)
        elif column.meaning in stands_in:
            cost = STAND_IN + SYNONYM * stands_in.index(column.meaning)
            yield from ((key, cost) for key in phrases(said))
        elif column.meaning is None and column.is_number and bare[-1:] in phrases(said):
            # The last word says what a header measures: `fleece_wt` is a weight.
            yield from ((key, PART + 0.2 * len(bare)) for key in phrases(said))
            yield from ((bare[:-1] + key, SYNONYM) for key in phrases(said) if len(bare) > 1)


def _identifier_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    vocabulary = sections()
    endings = phrases(vocabulary["things"]["id_words"])
    if column.unit and units.kind_of(column.unit) == "mass" and column.meaning != "weight":
        # `fleece_kg` is the fleece weight.
        yield from ((bare + key, SYNONYM) for key in phrases(sections()["meanings"]["weight"]))
    if (shorter := meanings.without_code_ending(column.name)) != column.name:
        yield tuple(name_words(shorter)), 0.3
    if column.name == layer.key:
        yield from ((key, STAND_IN) for key in phrases(vocabulary["meanings"]["identifier"]))
    is_a_docket = column.name == layer.key and bare != plain_key(layer.noun)  # "memo number"
    if (column.meaning == "identifier" or is_a_docket) and len(bare) == 1:
        yield from ((bare + ending, 0.1) for ending in endings)
    if len(bare) > 1 and meanings.is_identifier(column.name):
        yield bare[:-1], 0.3 if bare[-1] != "name" else SYNONYM
        yield from ((bare[:-1] + ending, 0.3) for ending in endings)


def _is_grammar(word: str) -> bool:
    """ "Of" is. "Amount" and "cover" can be ignored in a question, but may name a column too."""
    return (word,) in grammar_words() and not (
        len(word) > 4 and roles_of(word) <= {"filler", "have"} and not word.endswith("ed")
    )


def _parts(column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    """Some of a header's words: "fat" for `butter_fat`."""
    things = sections()["things"]
    creatures = {
        key for said in (*things["creatures"], things["stock_words"]) for key in phrases(said)
    }
    is_event = bare[-1:] in phrases(sections()["things"]["flows"])  # `stems_removed`
    for size in range(1, len(bare)):
        for part in combinations(bare, size):
            is_creature = column.is_number and singulars(part) in creatures and not is_event
            is_slight = all(w.isdecimal() or len(w) < 2 or _is_grammar(w) for w in part)
            if not (is_creature or is_slight):
                doubt = 0.2 * (column.kind == "text") + 0.8 * (singulars(part) in creatures)
                yield part, PART + 0.2 * (len(bare) - size - 1) + doubt


def _produce(layer: Layer, is_of_a_dairy: bool) -> Iterator[tuple[Key, Column]]:
    """In a `milk_book`, "milk" is the one column of amounts rather than the rows."""
    amounts = [c for c in layer.columns if c.is_quantity and c.sense and c.sense.adds]
    amounts = [c for c in amounts if c.meaning not in ("cost", "deaths", "duration")] or [
        c for c in layer.columns if c.unit and units.kind_of(c.unit) in ("mass", "volume")
    ]
    if is_of_a_dairy and len(amounts) == 1 and units.kind_of(amounts[0].unit or "") == "volume":
        is_unnamed = amounts[0].meaning is None and len(name_words(amounts[0].name)) == 1
        yield from [(phrases(sections()["things"]["produce"])[0], amounts[0])] * is_unnamed
    for word in (word.removesuffix("ing") for word in singulars(tuple(name_words(layer.name)))):
        named = [c for c in layer.columns if word in singulars(tuple(name_words(c.name)))]
        meant = [column for column in named if column.is_quantity] or amounts
        if (word,) in phrases(sections()["things"]["produce"]) and len(meant) == 1:
            yield (word,), meant[0]


def _creature_keys(snapshot: Snapshot, layer: Layer) -> Iterator[Key]:
    """Ponds hold fish, and so a log of ponds is about fish too."""
    things = sections()["things"]
    kinds = {key for said in (*things["creatures"], things["stock_words"]) for key in phrases(said)}
    for column in layer.columns:
        home = snapshot.tables.get(column.link.layer) if column.link else None
        heads = home.layer.meaning("head_count") if home else None
        if heads and not layer.find(heads.name):  # The `eels` or `fish_count` of the tanks
            yield from kinds & {(word,) for word in singulars(tuple(name_words(heads.name)))}
    if (heads := layer.meaning("head_count")) and len(words := name_words(heads.name)) > 1:
        yield from kinds & {(word,) for word in singulars(tuple(words))}  # `birds_now`
    about = [layer.name, *(column.link.layer for column in layer.columns if column.link)]
    about += [c.name for c in layer.columns if c.kind == "text" or c.meaning == "head_count"]
    spelt = [word for name in about for word in name_words(name)]
    words = {(word,) for word in singulars((*spelt, *in_english(spelt)))}
    for creatures, homes in sections()["things"]["creatures"].items():
        if words & set(phrases(homes)):
            yield from phrases(creatures)


def _unnamed_keys(table: Table) -> Iterator[Key]:
    """A herd of heifers and bulls may be called cattle, though no cell says so."""
    layer = table.layer
    if layer.meaning("species") or table.log:
        return
    texts = [layer.name, *(column.name for column in layer.columns)]
    for column in layer.columns:
        if column.kind == "text" and len(table.values[column.name].distinct) <= _MOST_KINDS:
            texts += [str(value) for value in table.values[column.name].distinct]
        texts += column.codes.values()
    words = {(word,) for text in texts for word in singulars(tuple(name_words(text)))}
    stock = words & set(phrases(sections()["things"]["stock_words"]))
    if layer.meaning("head_count") and len(stock) == 1:  # Of several, none is the whole stock.
        yield from stock
    for animals, signs in sections()["things"]["unnamed"].items():
        if words & set(phrases(signs)):
            yield from phrases(animals)


class Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self._senses: dict[Key, Senses] = {}
        milkers = phrases(sections()["things"]["milkers"])
        has_cows = any((table.layer.noun,) in milkers for table in snapshot.tables.values())
        for table in snapshot.tables.values():
            layer = table.layer
            for key, cost in _layer_keys(layer):
                self._add(key, layer.name, None, cost)
            if table.numbering:  # Rows numbered as pits are pits.
                self._add(tuple(name_words(table.numbering[0].name))[:1], layer.name, None, 0.9)
            # "How many fish" are the living, where a layer counts those.
            counts_the_dead = bool(layer.meaning("deaths")) and not layer.meaning("head_count")
            for key in _creature_keys(snapshot, layer):
                self._add(key, layer.name, CREATURES, 0.3 + 0.2 * counts_the_dead)
            for key, column in _produce(layer, has_cows and table.log is not None):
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
                elif column.name != ROW_NUMBER or not layer.key:
                    # A stored diameter comes before one worked out from the girth.
                    extra = 0.1 * (column in derived)
                    for key, cost in _column_keys(layer, column):
                        # "How many did we stock" is not the number that is left.
                        if not (extra and column.meaning == "head_count" and "stock" in key):
                            self._add(key, layer.name, column.name, cost + extra)
        self._drop_borrowed_names(snapshot)
        self._add_unnamed(snapshot)
        self._add_plots(snapshot)
        self._dates = {
            (name, column.name)
            for name, table in snapshot.tables.items()
            for column in table.layer.columns
            if column.is_time and column != table.time
        }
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
            for key in set(_unnamed_keys(table)) - named:
                for home in counted or [table]:
                    self._add(key, home.name, CREATURES if counted else None, STAND_IN + 0.4)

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
        if not 1 < len(said) <= _MOST_NAME_WORDS:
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
        elif senses and by_root:  # "Stocked" may be a number stocked, or the day of stocking.
            related = self._by_root.get(_roots(key), {})
            senses = {
                place: cost + 0.3 for place, cost in related.items() if place in self._dates
            } | senses
        is_two = len(key) > 1 and said[0] != key[0] and self._is_a_layer(key[:1])
        if is_two and senses and min(senses.values()) > 0.15:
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
        found = tuple(Sense(*place, cost + extra) for place, cost in (senses or {}).items())
        return Name(found, self._meanings.get(key), sorts, is_plural=key != said)
