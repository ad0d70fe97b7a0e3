"""What people may call a layer, and the animals or produce that its rows count."""

import re
from collections.abc import Iterator

from ..project.catalogue import Column, Layer
from ..project.snapshot import Snapshot, Table
from ..query.inputs import columns_for
from ..words import units
from ..words.glossary import in_english
from ..words.meanings import TAXA
from ..words.text import name_words, singular
from .keys import (
    PART,
    STAND_IN,
    SYNONYM,
    spellings,
)
from .shortening import said_for_short, spelt_out
from .vocabulary import (
    Key,
    phrases,
    sections,
    singulars,
)

_MOST_KINDS = 30
_NAME_AND_YEAR = re.compile(r"([a-z]+)[ _]?((?:19|20)[0-9]{2})")


def layer_keys(layer: Layer) -> Iterator[tuple[Key, float]]:
    for name in (layer.name, layer.label, layer.noun):
        yield from ((key, 0) for key in spellings(name))
    words = singulars(tuple(word for word in name_words(layer.label) if not word.isdecimal()))
    yield words, 0.2
    if dated := _NAME_AND_YEAR.fullmatch(layer.name.lower()):  # `census2018`
        yield from ((key, 0.1) for key in (dated.groups(), dated.groups()[::-1]))
        yield dated.groups()[:1], SYNONYM
    if layer.key:
        yield from ((words + key, 0.4) for key in phrases(sections()["things"]["registers"]))
    if not layer.shape:  # "shearing records"
        yield from ((words + key, 0.2) for key in phrases(sections()["things"]["entries"]))
    # `rabbit_fence` is a fence, not a rabbit; but `tree_inventory` holds trees.
    is_collection = layer.noun.endswith(" entry")
    head = words[:-1] if is_collection else words[-1:]
    is_ailing = words[:1] in phrases(sections()["things"]["ailing"])  # Not all palms are sick.
    if len(words) > 1:
        yield (
            head,
            PART + 0.5
            if is_collection and layer.meaning("date") and not layer.shape
            else SYNONYM + SYNONYM * is_ailing,
        )
    yield from _shorter_names(words)
    if len(words) == 2 and head in phrases(sections()["things"]["tally_words"]) and not layer.shape:
        yield words[:1], PART  # "Counted lice", where they are `lice_counts`
    if head in phrases(sections()["things"]["trees"]):
        yield from ((key + head, STAND_IN) for key in phrases(sections()["things"]["subsets"])[:1])
    is_a_column = any(singulars(tuple(name_words(c.name)))[:1] == words[:1] for c in layer.columns)
    if len(words) == 2 and head in phrases(sections()["things"]["trees"]) and not is_a_column:
        yield words[:1], PART + 0.5  # `veteran_trees` are "the veterans".
    for first, *rest in (name_words(c.name) for c in layer.columns if name_words(c.name)):
        is_a_sort = tuple(rest) in phrases(sections()["things"]["kind_words"]) and not layer.shape
        if (
            is_a_sort
            and (first,) in phrases(sections()["things"]["events"])
            and (first,) not in phrases(sections()["things"]["produce"])
        ):
            yield from ((key, SYNONYM) for key in ((first,), (*words, first)))  # by its `cut_type`
    for column in (one for one in layer.columns if one.is_time):  # The "runs" of a `Run Date`
        named = tuple(name_words(column.name))
        if named[1:] == ("date",) and named[:1] in phrases(sections()["things"]["outings"]):
            yield named[:1], SYNONYM
    if is_collection:
        yield words[-1:], STAND_IN
        rows = f"{sections()['things']['entries']}|{sections()['things']['logged']}"
        yield from ((head + key, 0.2) for key in phrases(rows) if head and not layer.find(head[0]))
    if layer.meaning("diameter") or layer.meaning("girth"):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["trees"]))
    if (
        layer.key
        and not layer.meaning("head_count")
        and words[-1:] not in phrases(sections()["things"]["enclosures"])
        and (
            (
                layer.meaning("birth")
                and _words_of([layer.key]) & set(phrases(sections()["things"]["tags"]))
            )
            or any(one in ("breed", "sex") for c in layer.columns for one in name_words(c.name))
        )
    ):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["animals"]))
        yield phrases(sections()["meanings"]["person"])[0], STAND_IN + PART  # "Who gave most milk"
    people = phrases(f"{sections()['things']['people']}|{sections()['things']['callings']}")
    if layer.key and head in people:
        yield phrases(sections()["meanings"]["person"])[0], STAND_IN
    headers = {singular(word) for column in layer.columns for word in name_words(column.name)}
    if layer.key and any((word,) in phrases(sections()["things"]["parents"]) for word in headers):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["offspring"]))
    if words[-1:] in phrases(sections()["values"]["sexes"]["female"]):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["females"]))
    if words[-1:] in phrases(sections()["values"]["sexes"]["male"]):
        yield from ((key, STAND_IN + 0.2) for key in phrases(sections()["things"]["males"]))
    yield from ((key, 0.3) for key in spelt_out(words))
    yield from ((key, SYNONYM) for key in said_for_short(words) if words[1:])
    if layer.key and layer.shape == "point" and len(words) == 1:  # Beside a block's `TreeCount`
        yield from ((key + words, 0.3) for key in phrases(sections()["shades"]["of_a_sample"]))
    for said, signs in sections()["things"]["goods_named"].items():
        if words in phrases(sections()["things"]["goods"]) and _words_of(list(headers)) & set(
            phrases(signs)
        ):
            yield from ((key, STAND_IN + 0.2) for key in phrases(said))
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


def _shorter_names(words: Key) -> Iterator[tuple[Key, float]]:
    """Boreholes are "holes", and `sensor_readings` come from "the logger"."""
    things = sections()["things"]
    for (tail,) in phrases(things["tails"]) if words else ():
        if words[-1].endswith(tail) and len(words[-1]) > len(tail) + 2:
            yield (tail,), STAND_IN
    if words[1:] and words[:1] in phrases(things["devices"]):
        yield from ((key, SYNONYM) for key in phrases(things["devices"]))


def crop_column(layer: Layer) -> Column | None:
    """The weight of what a log of harvests brought in, whatever its header."""
    things = sections()["things"]
    if layer.meaning("harvest") or not _words_of([layer.name]) & set(
        phrases(things["crops_logged"])
    ):
        return None
    lesser = set(phrases(f"{things['spoilt']}|{things['mislaid']}|{things['averages']}"))
    masses = [one for one in layer.columns if one.unit in ("kg", "t", "lb")]
    masses = masses or [one for one in layer.columns if one.unit == "m3"]
    masses = [one for one in masses if not _words_of([one.name]) & lesser]
    return masses[0] if len(masses) == 1 else None


def produce_keys(layer: Layer, is_of_a_dairy: bool) -> Iterator[tuple[Key, Column]]:
    """In a `milk_book`, "milk" is the one column of amounts rather than the rows."""
    amounts = [c for c in layer.columns if c.is_quantity and c.sense and c.sense.adds]
    amounts = [c for c in amounts if c.meaning not in ("cost", "deaths", "duration")] or [
        c for c in layer.columns if c.unit and units.kind_of(c.unit) in ("mass", "volume")
    ]
    if is_of_a_dairy and len(amounts) == 1 and units.kind_of(amounts[0].unit or "") == "volume":
        is_unnamed = amounts[0].meaning is None and len(name_words(amounts[0].name)) == 1
        yield from [(phrases(sections()["things"]["produce"])[0], amounts[0])] * is_unnamed
    applied = [
        c for c in layer.columns if c.is_quantity and name_words(c.name)[:2] == ["water", "applied"]
    ]
    yield from ((("water",), column) for column in applied)
    if any(
        (word,) in phrases(sections()["things"]["waterings"])
        for word in singulars(tuple(name_words(layer.name)))
    ):
        poured = [c for c in layer.columns if units.kind_of(c.unit or "") in ("volume", "length")]
        yield from ((("water",), column) for column in poured if len(poured) == 1)
    things = sections()["things"]
    sorted_by = (tuple(name_words(c.name)) for c in layer.columns if c.kind == "text")
    crops = {key[:1] for key in sorted_by if key[1:] in phrases(things["kind_words"])}
    givers = _words_of([c.link.layer if c.link else c.name for c in layer.columns])
    crops |= {(crop,) for crop, said in things["given_by"].items() if givers & set(phrases(said))}
    if harvest := layer.meaning("harvest"):  # By its `honey_type`, or its hives
        for crop in crops & set(phrases(things["produce"])) if harvest.unit != "%" else ():
            names = phrases(sections()["meanings"]["harvest"])
            yield from ((crop + name, harvest) for name in ((), *names))
    elif (brought := crop_column(layer)) and not layer.meaning("species"):
        given = (crop for crop, said in things["given_by"].items() if givers & set(phrases(said)))
        yield from (((crop,), brought) for crop in given)
    for word in (word.removesuffix("ing") for word in singulars(tuple(name_words(layer.name)))):
        named = [c for c in layer.columns if word in singulars(tuple(name_words(c.name)))]
        meant = [column for column in named if column.is_quantity] or amounts
        is_of_places = layer.shape is not None and not layer.meaning("date")  # A paddock's `waters`
        if (word,) in phrases(things["produce"]) and len(meant) == 1 and not is_of_places:
            yield (word,), meant[0]


def creature_keys(snapshot: Snapshot, layer: Layer) -> Iterator[Key]:
    """Ponds hold fish, and so a log of ponds is about fish too."""
    things = sections()["things"]
    kinds = {key for said in (*things["creatures"], things["stock_words"]) for key in phrases(said)}
    linked = [column.link.layer for column in layer.columns if column.link]
    homes = [snapshot.tables[name].layer for name in linked if name in snapshot.tables]
    for home in (layer, *homes):
        heads = home.meaning("head_count")
        is_its_own = home is layer or (heads and layer.find(heads.name))
        if heads and (not is_its_own or (home is layer and name_words(heads.name)[1:])):
            yield from kinds & _words_of([heads.name])  # The `eel_count` of the tanks
        stocked = [column.name for column in columns_for(home, "stocked")]
        yield from set(phrases(things["stock_words"])) & _words_of(stocked)
    if layer.meaning("head_count") and not layer.meaning("species"):  # by the `pigs_treated`
        every = [c.name for table in snapshot.tables.values() for c in table.layer.columns]
        stock = set(phrases(things["stock_words"])) & _words_of(every)
        yield from stock if len(stock) == 1 else ()
    about = [layer.name, *linked]
    about += [c.name for c in layer.columns if c.kind == "text" or c.meaning == "head_count"]
    spelt = [word for name in about for word in name_words(name)]
    headers = [column.name for home in (layer, *homes) for column in home.columns]
    words = _words_of([*spelt, *in_english(spelt)])
    words |= _words_of(headers) & set(phrases(things["fish"]))  # Pens of smolts hold fish.
    is_a_tally = layer.meaning("head_count") and any(map(layer.meaning, TAXA))
    if is_a_tally and _words_of(linked + headers) & set(phrases(things["plots"])):
        yield from phrases(things["trees"])
    for creatures, signs in things["creatures"].items():
        if words & set(phrases(signs)):
            yield from phrases(creatures)


def are_counted_elsewhere(snapshot: Snapshot, layer: Layer, key: Key) -> bool:
    """A paddock's `no_of_trees` are its trees, and the `head` that grazed it are not."""
    own = layer.meaning("head_count")
    counts = (table.layer.meaning("head_count") for table in snapshot.tables.values())
    is_headed = any(one and one is not own and key in _words_of([one.name]) for one in counts)
    is_a_plant = key in phrases(sections()["things"]["trees"])
    return bool(own and is_headed and is_a_plant and key not in _words_of([own.name, layer.name]))


def _words_of(names: list[str]) -> set[Key]:
    return {(singular(word),) for name in names for word in name_words(name)}


def unnamed_keys(table: Table) -> Iterator[Key]:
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


def called_keys(table: Table) -> Iterator[Key]:
    """Landings that are named "Skid 1" to "Skid 9" are skids."""
    held = table.values.get(table.layer.key or "")
    names = held.distinct if held is not None and held.kind == "text" else ()
    if 1 < len(names) <= _MOST_KINDS:
        firsts = {tuple(str(name).lower().split()[:-1]) for name in names}
        yield from (key for key in firsts if len(firsts) == len(key) == 1 and key[0].isalpha())


def young_column(layer: Layer, key: Key) -> Column | None:
    """ "Fingerlings" are the `fingerlings_stocked`, and not the fish that are left of them."""
    if key not in phrases(sections()["things"]["young"]):
        return None
    named = [
        c
        for c in layer.columns
        if c.is_quantity
        and key[0] in singulars(tuple(name_words(c.name)))
        and "per" not in name_words(c.name)
    ]
    stocked = [
        one for one in columns_for(layer, "stocked") if _words_of([one.name]) & {("fish",), ("no",)}
    ]
    named = named or stocked * (key in phrases(sections()["things"]["fish"]))
    return named[0] if len(named) == 1 and named[0].meaning is None and not named[0].unit else None
