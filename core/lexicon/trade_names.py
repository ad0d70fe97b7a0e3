"""What the trade calls its columns of money, stock, hours and kinds, beyond their headers."""

from collections.abc import Iterator

from ..project.catalogue import Column, Layer
from ..words import units
from ..words.text import name_words
from .keys import PART, STAND_IN, SYNONYM, plain_key
from .layer_names import crop_column
from .vocabulary import (
    Key,
    is_a_participle,
    is_a_past_form,
    phrases,
    sections,
    singulars,
    unit_words,
)

Keys = Iterator[tuple[Key, float]]


def trade_keys(layer: Layer, column: Column, bare: Key) -> Keys:
    if bare[1:] and bare[-1:] in _listed("currencies"):
        yield bare[:-1], 0.1  # `Invoice Value (GBP)`
    if column.is_quantity:
        yield from _prices(column, bare)
        yield from _sums(layer, column, bare)
        yield from _amounts(column, bare)
        yield from _crops(layer, column, bare)
        yield from _tallies(layer, column, bare)
        yield from _rates(column, bare)
    if column.is_time and bare[-1:] in _listed("expiries"):
        names = ((), bare[:-1])
        yield from ((name + key, SYNONYM) for name in names for key in _listed("running_out"))
    if column.is_time and bare[:1] in _listed("expiries"):
        yield from ((key, SYNONYM) for key in _listed("expiries"))
    if len(bare) == 2 and bare[0] == "year" and is_a_past_form(bare[1]):
        yield bare[1:], SYNONYM  # `Year Logged`
    yield from _kinds(layer, column, bare)
    if bare[-1:] == ("flag",):
        yield ("flagged",), 0.3
    elif "flag" in bare:
        yield (*bare[bare.index("flag") + 1 :], "flag"), 0.1  # The "DO flag" of `QC_Flag_DO`


def _listed(name: str) -> tuple[Key, ...]:
    return phrases(sections()["things"][name])


def _prices(column: Column, bare: Key) -> Keys:
    if "/" in column.name and bare[:1] == ("price",):  # `Price (EUR/kg)`
        symbol = units.symbol_for(column.name.rpartition("/")[2].strip(") ]"))
        said = (key for key, one in unit_words().items() if one == symbol)
        yield from (((bare[0], "per", *key), 0.1) for key in said)
    if len(bare) == 3 and bare[1] == "per":
        yield (bare[2], bare[0]), 0.3  # "bag price"
        for meaning, cost in {"price": SYNONYM, "cost": STAND_IN}.items():
            said = phrases(sections()["meanings"][meaning])
            yield from ((key, cost) for key in said if bare[0] in ("price", "cost"))


def _sums(layer: Layer, column: Column, bare: Key) -> Keys:
    names = (name_words(one.name) for one in (layer, *layer.columns))
    headers = {(word,) for words in names for word in singulars(tuple(words))}
    is_money = column.meaning == "cost" or bare[-1:] in _listed("currencies")
    if is_money and headers & set(_listed("takings")) and not {"per", "price"} & set(bare):
        for key in _listed("revenue"):
            yield from ((said, STAND_IN) for said in (key, (*layer.noun.split()[:1], *key)))
    if any((word,) in _listed("debts") for word in bare):
        yield from ((key, SYNONYM) for key in _listed("debts"))
    if column.meaning == "cost":
        yield from ((key, STAND_IN) for key in phrases(sections()["shades"]["worth"]))


def _amounts(column: Column, bare: Key) -> Keys:
    if not column.unit and bare[:1] in _listed("quantities"):
        yield from ((key + rest, SYNONYM) for key in _listed("pieces") for rest in ((), bare[1:]))
    if bare[-2:] in _listed("stock_endings"):
        yield bare[-2:], PART
    if bare in _listed("yields"):
        yield from ((key, STAND_IN) for key in _listed("yield_words"))
    if len(bare) == 2 and bare[:1] in _listed("averages") and units.comparable(column.unit, "kg"):
        said = phrases(sections()["meanings"]["weight"])
        yield from ((bare[1:] + key, 0.3) for key in said)  # `avg_bunch_kg`
    if units.kind_of(column.unit or "") == "duration":
        hours = phrases(sections()["units"].get(column.unit, ""))
        yield from ((bare + key, 0.1) for key in hours)  # `machine_hrs`
        if column.meaning == "duration" and len(bare) == 2 and is_a_past_form(bare[1]):
            yield bare[1:], SYNONYM  # `hours_worked`
            yield from ((key, 0.3) for key in hours)


def _crops(layer: Layer, column: Column, bare: Key) -> Keys:
    crops = _listed("crop_words")
    is_produce = bare[:1] in _listed("produce") and units.comparable(column.unit, "kg")
    if is_produce or column == crop_column(layer):
        yield from ((bare[:1] + key, SYNONYM) for key in crops)  # "the honey crop"
    if column == crop_column(layer) or column.meaning == "harvest":
        yield from ((key, STAND_IN + 0.3) for key in crops[:2])
    if column.meaning == "cost" and (layer.noun,) in _listed("produce"):
        said = phrases(sections()["meanings"]["cost"])
        yield from (((layer.noun, *key), 0.3) for key in said if key[0].isalpha())
    if column.meaning is None and len(bare) == 1 and units.comparable(column.unit, "m"):
        yield from ((bare + key, SYNONYM) for key in _listed("dimensions"))  # "silt depth"


def _rates(column: Column, bare: Key) -> Keys:
    if bare[:1] in _listed("extremes") and not bare[1:] and units.comparable(column.unit, "°C"):
        for key in phrases(sections()["meanings"]["temperature"]):  # `Max °C`
            yield from ((bare + key, 0.2), (key, PART))
    if (
        len(bare) == 3
        and bare[1] == "per"
        and units.kind_of(units.symbol_for(bare[2]) or "") == "area"
    ):
        yield (bare[0], "density"), 0.3  # `plants_per_m2`
    if len(bare) == 1 and "/" in (column.unit or ""):
        yield (*bare, "rate"), 0.3


def _tallies(layer: Layer, column: Column, bare: Key) -> Keys:
    if column.kind != "integer" or column.unit:
        return
    if bare[:1] in _listed("stock_words") or singulars(bare[:1]) in _listed("stock_words"):
        yield from [(bare[:1], PART)] * (column.meaning == "harvest")  # `Oysters Landed`
    if bare[1:2] == ("of",) and bare[:1] in _listed("numbering"):
        yield bare[2:], SYNONYM + 0.1  # `No. of Palms`
    if len(bare) == 2 and bare[1].endswith("s") and column.meaning is None:
        yield (singulars(bare)[1], "count"), SYNONYM  # "the moth count"
    if "trap" in singulars(tuple(name_words(layer.name))) and bare[-1:] != ("count",):
        yield from (((*name, "caught"), SYNONYM) for name in (bare, bare[-1:]))
        yield from [(bare[-1:], SYNONYM)] * (len(bare) == 2 and bare[1].endswith("s"))
    if singulars(bare[-1:]) == ("fruit",) or bare in (("fruit", "count"), ("fruit", "no")):
        yield from ((key, STAND_IN) for key in _listed("fruits"))
    if len(bare) > 1 and bare[:1] in _listed("numbering") and is_a_participle(bare[1]):
        young = (*_listed("planted_out"), *_listed("young"))  # `No. given out`
        yield from ((key + bare[1:], SYNONYM) for key in young)
    if bare[1:] == ("planted",) and bare[:1] in _listed("numbering"):
        yield from ((key, SYNONYM) for key in _listed("planted_out"))


def _kinds(layer: Layer, column: Column, bare: Key) -> Keys:
    shades = sections()["shades"]
    if column.meaning == "species":
        names = phrases(sections()["meanings"]["species"])
        yield from ((name + end, SYNONYM) for name in names for end in _listed("code_words"))
    if column.kind == "integer" and len(bare) == 1 and not (column.unit or column.meaning):
        yield from ((bare + key, 0.4) for key in phrases(shades["a_grade"]))  # "light class"
    if column.kind != "text" or column.link:
        return
    if column.meaning == "person" and bare[1:] == ("by",) and bare[0].endswith("ed"):
        yield (bare[0][:-1] + "r",), SYNONYM  # the picker, for `picked_by`
    if len(bare) == 2 and is_a_past_form(bare[1]):
        yield bare[:1], SYNONYM  # `species_planted`
    if bare[1:] in phrases(shades["a_quality"]):
        yield bare[1:], 0.3  # `stem_quality`
    if singulars(bare) == singulars(plain_key(layer.name))[-1:] and column.name != layer.key:
        yield from ((key, STAND_IN) for key in _listed("kinds")[:2])  # "Operations by type"
