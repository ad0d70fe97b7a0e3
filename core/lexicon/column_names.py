"""What people may call a column, from its header, meaning and unit."""

from collections.abc import Iterator
from itertools import combinations

from ..measures.limits.cases import time_named
from ..measures.limits.gauges import measure_of
from ..measures.limits.names import wording
from ..project.catalogue import Column, Layer
from ..query.inputs import columns_for
from ..words import meanings, units
from ..words.glossary import in_english
from ..words.text import name_words
from .keys import MOST_NAME_WORDS, PART, ROOT, STAND_IN, SYNONYM, plain_key, spellings
from .shortening import other_names, said_for_short, spelt_out
from .trade_names import trade_keys
from .vocabulary import (
    Key,
    every_word,
    grammar_words,
    phrases,
    roles_of,
    sections,
    singulars,
    unit_words,
)

_DOER_ENDINGS = ("er", "or", "agent", "man", "ist", "ian")


def column_keys(layer: Layer, column: Column) -> Iterator[tuple[Key, float]]:
    split = meanings.split_unit(column.name)[0] if column.is_number else name_words(column.name)
    if split[1:] and column.unit and units.symbol_for(split[-1]) == column.unit:
        yield tuple(split), 0
        split = split[:-1]  # The `t` of `Capacity_t`, once the unit has been given
    bare = tuple(split)
    # An area in no known unit is no use beside the outline's own.
    doubt = PART * (bare == ("area",) and layer.shape == "polygon" and not column.unit)
    # `volume_m3ha` is not "the volume" beside a figure headed just that.
    taken = {tuple(name_words(o.name)) for o in layer.columns if o.is_number and o is not column}
    taken -= {tuple(name_words(column.name))}
    yield from ((key, doubt + 0.2 * (key in taken)) for key in spellings(column.name) | {bare})
    if not column.is_number and (unbracketed := column.name.partition(" (")[0]) != column.name:
        yield tuple(name_words(unbracketed)), 0.1  # `Time (IST)`
    label = plain_key(layer.label_of(column))
    yield label, doubt + (0.2 if label in taken else 0.1)
    # The number sold or dispatched is not "the stock".
    events = phrases(sections()["things"]["events"])
    is_gone = column.meaning == "head_count" and singulars(plain_key(layer.name))[-1:] in events
    is_taken = singulars(plain_key(layer.name))[-1:] in events
    # Beside a selling price, what it cost is not "the price".
    is_gone |= "cost" in bare and any("price" in name_words(one.name) for one in layer.columns)
    is_a_team = bare in phrases(sections()["things"]["teams"])  # A gang is no worker.
    for key, cost in _synonyms(column, bare):
        is_one = is_a_team and key in phrases(sections()["things"]["people"])
        if not (is_one or (is_taken and key[:1] in phrases(sections()["shades"]["still_there"]))):
            yield key, doubt + cost + is_gone
    yield from trade_keys(layer, column, bare)
    yield from _spread_keys(column, bare)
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
        firsts = {word for one in tallies for word in name_words(one.name)[:1]}
        for word in (word for word in firsts if not _is_grammar(word)):  # Not the "no" of `no_sold`
            yield from ((key, 0.2) for key in ((*bare, word), (word, *bare)))
    if column.kind == "integer" and column.is_quantity and len(bare) == 1:
        yield from ((bare + key, 0.2) for key in phrases(sections()["things"]["tally_words"]))
    if column.is_quantity and len(bare) == 1:  # "defoliation score", "response time"
        sort = "duration" if units.kind_of(column.unit or "") == "duration" else "score"
        said = sections()["things"]["figure_words"][sort] * (sort == "duration" or not column.unit)
        names = (bare, *spelt_out(bare))
        yield from ((name + key, 0.4) for name in names for key in phrases(said))
    if column.unit == "%":
        yield from ((bare + key, 0) for key in phrases(sections()["things"]["percent_words"]))
    if (
        (column.kind == "text" or column.codes or not column.is_quantity)
        and not column.is_time
        and len(bare) == 1
        and not (column.link or column.name == layer.key)
    ):
        yield from ((bare + key, 0.4) for key in phrases(sections()["things"]["kind_words"]))
    if column.kind == "integer" and column in columns_for(layer, "stocked"):
        yield from (
            (key, 0.2 if key[1:] else PART) for key in phrases(sections()["things"]["stocked"])
        )
    is_own = column.is_quantity or (column.kind == "text" and not column.link)
    whose = layer.noun.split()[0]
    if is_own and " " in layer.noun and whose not in bare and "every" not in roles_of(whose):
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
        # `shoot_count` is the number of shoots, and `log_count` is no count of a log's rows.
        yield bare[:1], 0.3 if bare[:1] in phrases(sections()["things"]["log_rows"]) else PART - 0.2
    whole = tuple(word for word in bare if (word,) not in phrases(sections()["things"]["gathered"]))
    if column.is_quantity and len(bare) == 2 and len(whole) == 1:
        endings = [(), *phrases(sections()["things"]["tally_words"]) * (column.kind == "integer")]
        yield from ((whole + ending, SYNONYM + 0.1) for ending in endings)
    if column.meaning == "depth" and len(bare) == 2:
        yield bare[:1], PART  # "How deep is the net"
    is_vague = column.meaning in (
        None,
        "date",
        "person",
        "planted",
        "birth",
        "cost",
    ) and not meanings.is_identifier(column.name)
    if is_vague and 1 < len(bare) <= MOST_NAME_WORDS:
        yield from _parts(column, bare)
        yield bare[::-1], 0.3
        yield bare[-1:] + bare[:-1], 0.3


def _spelt_out_keys(layer: Layer, column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    things = sections()["things"]
    if len(bare) > 1 and bare[:1] in phrases(things["numbering"]) and column.is_quantity:
        yield in_english(bare[1:]), PART
        yield (*phrases(things["id_words"])[0], *bare[1:]), 0.3  # `no_of_fish`
        yield bare[1:], 0.25 if bare[-1].endswith("ed") else PART  # `n_sampled`
    if column.unit and units.kind_of(column.unit) == "length" and column.meaning != "length":
        is_size = bare[-1:] in phrases(sections()["meanings"]["diameter"])
        yield from ((key, PART) for key in spelt_out(bare[:-1]) if is_size)  # "root collar"
    endings = [(), *phrases(things["percent_words"]) * (column.unit == "%")]
    endings += phrases(things["id_words"])[:2] * (column.kind == "integer" and len(bare) == 1)
    if column.is_quantity:
        yield from ((key, SYNONYM) for key in said_for_short(bare))
    if bare[1:] in phrases(things["id_words"]):  # `lact_no`
        yield from ((key, 0.4) for key in spelt_out(bare[:1]))
    if column.meaning is None and column.is_quantity and 1 < len(bare) <= 3:
        # `SWL_mbgl` is a water level, and `BPH per hill` counts planthoppers.
        yield from (
            (key, PART + 0.2)
            for key in spelt_out(bare[:1])
            if key[1:] or "per" in bare or not set(bare[:1]) <= every_word()
        )
    for key in spelt_out(bare):
        yield from ((key + end, 0.3) for end in endings)
        yield from [(("".join(key),), 0.3)] * (len(key) == 2)  # "birthweight"
        if column.meaning is None and len(key) == len(bare) == 2 and column.is_quantity:
            yield from ((part, cost + 0.2) for part, cost in _parts(column, key))
            yield key[::-1], 0.5
        if column.meaning is None and len(key) == len(bare) == 3:
            yield from ((part, PART) for part in (key[:2], key[1:]))  # `litter_birth_wt`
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
        yield from [(bare + dates[0], 0.2)] * (len(bare) > 1 and len(deeds) == 1)
    if bare[-2:-1] == ("per",) and (
        symbol := units.symbol_for(" ".join(bare[-1:]))
    ):  # `price_per_t`
        yield from ((bare[:-1] + key, 0.1) for key, one in unit_words().items() if one == symbol)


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
    if is_person and column.name != layer.key:
        yield from ((key, SYNONYM + 0.5) for key in phrases(sections()["meanings"]["person"])[:2])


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
        yield from (((*name_words(shorter), *ending), 0.3) for ending in endings)
    if column.name == layer.key:
        yield from ((key, STAND_IN) for key in phrases(vocabulary["meanings"]["identifier"]))
    is_a_docket = column.name == layer.key and bare != plain_key(layer.noun)  # "memo number"
    if (column.meaning == "identifier" or is_a_docket or column.name.endswith("#")) and len(
        bare
    ) == 1:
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
            is_slight &= len(part) == 1 or part not in grammar_words()  # "on hand"
            is_slight |= part == bare[:1] and part in phrases(things["pieces"])  # `unit_wt`
            aims = {key[0] for key in phrases(things["aims"])}
            is_slight |= bool(aims & set(bare)) and not aims & set(
                part
            )  # A cull is no `cull_target`.
            is_slight |= "per" in bare and bare.index("per") < bare.index(part[0])  # `price_per_kg`
            # Grain is no `grain_temp`, nor a farmer a `farmer_gender`.
            is_slight |= bare[-1:] in phrases(things["attributes"]) and bare[-1] not in part
            if not (is_creature or is_slight):
                doubt = 0.2 * (column.kind == "text") + 0.8 * (singulars(part) in creatures)
                yield part, PART + 0.2 * (len(bare) - size - 1) + doubt


def _spread_keys(column: Column, bare: Key) -> Iterator[tuple[Key, float]]:
    """`vol_m3_ha` is the "standing volume per hectare"."""
    if column.meaning or not units.kind_of(column.unit or "").endswith("/area"):
        return
    said = sections()["meanings"].values()
    names = next((phrases(one) for one in said if bare in phrases(one)), (bare,))
    below = (key for key, symbol in unit_words().items() if f"{column.unit}".endswith(f"/{symbol}"))
    yield from (((*name, "per", *key), 0.3) for key in below for name in names)
