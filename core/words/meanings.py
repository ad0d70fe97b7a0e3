"""What a column holds, found from its name, unit and values."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from ...resources import FOLDER
from . import units
from .glossary import in_english
from .numbers import exact, with_unit
from .stages import staged
from .text import name_words, singular

Holds = Literal["number", "text", "time"]

TAXA = ("species", "genus", "family", "common_name", "scientific_name")

_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\s*$")
_PRICE_OF_ONE = re.compile(r"(?i)price ?/ ?([a-z]+)\b")
_CURRENCIES = {
    "usd", "eur", "gbp", "aud", "nzd", "cad", "idr", "rp", "inr", "php", "brl", "kes", "rs", "yen",
    "jpy", "cny", "rmb", "krw", "vnd", "dong", "thb", "baht", "myr", "rm", "bdt", "taka", "pkr",
    "lkr", "npr", "zar", "rand", "ngn", "naira", "ghs", "ugx", "tzs", "egp", "mxn", "clp", "cop",
    "ars", "pesos", "chf", "sek", "nok", "dkk", "kr", "pln", "czk", "huf", "ron", "lira",
    "zloty", "tk", "dollars", "euro", "euros", "rupees", "shillings", "ksh", "yuan", "mga", "fjd",
    "etb", "birr", "xof", "cfa", "rwf", "zmw", "mwk", "aed", "gtq", "mnt",
}  # fmt: skip
# These add nothing to a header: `tree_height` is a height, but `crown_height` is not.
_NEUTRAL = {"tree", "stem", "trunk", "water", "pond", "fish", "body", "current", "measured",
            "cur", "curr", "latest", "shrimp", "prawns", "birds", "eels", "crabs", "animals",
            "oysters", "reading", "value", "level", "the", *_CURRENCIES}  # fmt: skip
# As a header's last word these are as often something else (`water_in`, `block_c`, `dbh_h`).
_DOUBTFUL_UNITS = {"in", "°C", "°F", "h", "t", "mi"}
_UNITS_AS_NAMES = {
    "hectares",
    "acres",
    "ha",
    "hours",
    "hrs",
    "minutes",
    "gallons",
    "kg",
    "lbs",
    "tonnes",
    "litres",
    "liters",
    "m3",
}
SPELT_OUT = {
    "ht": "height", "hgt": "height", "wt": "weight", "tot": "total", "ave": "avg",
    "ct": "count", "nm": "name", "temp": "temperature", "dia": "diameter", "diam": "diameter",
    "len": "length",
}  # fmt: skip
# What a header that ends in an area's unit may be the area of: `water_acres`, but not `stems_ha`.
_GROUNDS = {"water", "land", "plot", "pond", "paddock", "field", "block", "stand", "net", "gross"}
_EXTENTS = {"area", "size", "surface", "floor", "footprint", "extent"}
_TIMED = {"time", "wait", "duration", "delay", "downtime", "turnaround", "dive", "soak"}
_AMOUNTS = {"qty", "quantity", "amount", "amt", "kg"}
_FOR_EACH = {"per", "unit", "each", "avg", "average", "rate", "bag", "pack", "hourly", "daily"}
_SUMS = {"sale", "rent", "payment", "payout", "value", "invoice", "amount", "total", "sales"}
_TAKINGS = {
    "revenue",
    "income",
    "takings",
    "order value",
    "line value",
    "line total",
    "sale value",
    "invoice value",
}
_LIVE_GOODS = (["plants"], ["seedlings"], ["saplings"], ["trees"])
_REMOVED = {"removed", "collected", "picked", "found", "count", "counted"}
_HANDED = {"issued", "assigned", "lent", "given", "allocated"}
_LOSSES = {"loss", "death", "mortality", "mort", "casualty"}
_ID_ENDINGS = {"id", "no", "nr", "num", "number", "code", "tag", "name", "nm"}


@dataclass(frozen=True)
class Meaning:
    name: str
    label: str
    headers: list[str]
    hints: list[str] | None = None
    holds: Holds | Literal["any"] = "number"
    measures: str | None = None
    unit: str | None = None
    possible: tuple[float, float] | None = None
    possible_unit: str | None = None
    adds: bool | None = None
    better: Literal["higher", "lower"] | None = None

    def bounds(self, unit: str | None) -> tuple[float, float] | None:
        """The possible values in a column's unit, as far as they can be known."""
        if self.possible is None:
            return None
        low, high = self.possible
        if self.possible_unit is None:
            return low, high
        if unit and units.comparable(unit, self.possible_unit):
            return (
                units.convert(float(low), self.possible_unit, unit),
                units.convert(float(high), self.possible_unit, unit),
            )
        return (0, float("inf")) if low >= 0 else None

    def why_impossible(self, value: float, unit: str | None) -> str | None:
        bounds = self.bounds(unit)
        if bounds is None or bounds[0] <= value <= bounds[1]:
            return None
        low, high = bounds
        rule = (
            f"it cannot be below {exact(low)}"
            if high == float("inf")
            else f"it must be from {low:g} to {with_unit(f'{high:g}', unit)}"
        )
        return f"{with_unit(exact(value), unit)} is not a possible {self.label}: {rule}."


@cache
def known() -> dict[str, Meaning]:
    table = tomllib.loads((FOLDER / "trade" / "meanings.toml").read_text("utf-8"))
    return {name: Meaning(name, **entry) for name, entry in table.items()}


@cache
def _by_header() -> dict[str, Meaning]:
    return {"".join(h.split()): meaning for meaning in known().values() for h in meaning.headers}


def _named(words: list[str]) -> Meaning | None:
    return _named_by(tuple(words))


@lru_cache(maxsize=10_000)
def _named_by(said: tuple[str, ...]) -> Meaning | None:
    words = list(said)
    plain = [word for word in words if word not in _NEUTRAL]
    if words[1:] and words[-1] in _CURRENCIES and plain in (["amount"], ["total"], []):
        return known()["cost"]
    exactly = _by_header().get("".join(words)) or _by_header().get("".join(plain))
    if exactly is known()["identifier"] and plain != words and staged(words) == "head_count":
        return known()["head_count"]  # `current_no`
    spelt = "".join(SPELT_OUT.get(word, word) for word in plain)
    exactly = exactly or _by_header().get(spelt) or known().get(staged(words) or "")
    if exactly is None and spelt.endswith("s") and (one := _by_header().get(spelt[:-1])):
        exactly = one if one.name == "feed" else None
    if exactly or len(plain) < 2:
        return exactly
    # `acidity_ph` says one thing twice.
    first, *others = (_by_header().get(word) for word in plain)
    if first and all(other is first for other in others):
        return first
    shortened = {m.name: m for full, m in _long_headers() if _shortens(plain, full)}
    return next(iter(shortened.values())) if len(shortened) == 1 else None


@cache
def _long_headers() -> list[tuple[list[str], Meaning]]:
    return [
        (h.split(), meaning) for meaning in known().values() for h in meaning.headers if " " in h
    ]


def _shortens(words: list[str], full: list[str]) -> bool:
    """`diss_oxygen` for "dissolved oxygen": some words cut short, and at least one whole."""
    if len(words) != len(full):
        return False
    pairs = list(zip(words, full, strict=False))
    begin_alike = all(a == b or (len(a) > 2 and b.startswith(a)) for a, b in pairs)
    return begin_alike and any(a == b for a, b in pairs)


def split_unit(header: str) -> tuple[list[str], str | None]:
    """A header's words, and the unit that it ends with: `DO (mg/L)`, `do_mg_l`."""
    words, unit = _split_unit(header)
    return [*words], unit


@lru_cache(maxsize=10_000)
def _split_unit(header: str) -> tuple[list[str], str | None]:
    if (bracket := _BRACKETED.search(header)) and bracket.start():
        inside, words = bracket[1], name_words(header[: bracket.start()])
        unit = units.symbol_for(inside) or units.symbol_for(re.split("[—–,;]", inside)[-1])
        if inside == "min" and set(words) & _TIMED:
            return words, "minutes"  # Elsewhere it is a minimum.
        if inside.lower().startswith(("per ", "/")):
            return words, None  # `mirids [per m]` is no length.
        if unit or _named(words) or "/" in inside:  # The `kg` of `MJ/kg` is no weight.
            return words, unit
    words = name_words(re.sub(r"^# (?=\w)", "no ", header).replace("/L", "/l").replace("_Mg", "_t"))
    if words[:2] == ["days", "to"] and words[2:]:
        return words, "days"
    if words[1:2] == ["per"] and words[0] in _CURRENCIES:
        return ["price", *words[1:]], None  # `usd_per_bag`
    if (each := _PRICE_OF_ONE.match(header)) and not units.symbol_for(each[1]):
        return ["price", "per", each[1].lower()], None
    if words[-2:] in (["board", "feet"], ["board", "ft"], ["bd", "ft"]):
        return words, None  # A volume of sawn timber, and no length.
    if words[:1] == ["minutes"] and words[1:]:
        return words, "minutes"
    if words[1:] and words[0] in ("yrs", "years") and not _named(words[1:]):
        return words, "years"  # `yrs_service`
    is_timed = bool(set(words[-2:-1]) & _TIMED) or _named(words[:-1]) is known()["duration"]
    if words[-1:] == ["min"] and is_timed:
        return words[:-1], "minutes"  # Elsewhere it is a minimum.
    if words[-1:] == ["d"] and _named(words[:-1]) in (known()["age"], known()["duration"]):
        return words[:-1], "days"
    if words[1:] and _named(words) in (known()["planted"], known()["birth"]):
        return words, None  # The year of `plant_yr` is a date, and no unit.
    if words[1:] and _named(words) is known()["duration"]:
        if unit := units.symbol_for(words[-1]):
            return words, unit  # `man_days`
        if words[0] in ("hours", "hrs"):
            return words, "h"
    for length in (3, 2, 1):
        rest, unit = words[:-length], units.symbol_for(" ".join(words[-length:]))
        if not rest or not unit:
            continue
        if "per" in (rest[-1], words[-length]):  # `stems_per_ha` is not an area.
            return words, None
        if rest[1:] and rest[-1] == "in" and " in " in header:  # `Height in metres`
            return rest[:-1], unit
        meaning = _named(rest)
        if meaning in (known()["price"], known()["cost"]) and "/" in header:
            return [*rest, "per", *words[-length:]], None  # `Price/kg` is no weight.
        if "price" in rest and "/" in header:
            return words, None
        is_weighed = unit == "t" and rest[-1] in (
            "weight",
            "wt",
            "mass",
            "load",
            "net",
            "gross",
            "stock",
            "payload",
        )
        is_spelt_out = "".join(words[-length:]).startswith(("deg", "hours", "hrs", "tonnes"))
        if unit in _DOUBTFUL_UNITS and not (is_weighed or is_spelt_out or _bears_out(rest, unit)):
            continue
        is_plural = words[-1] in ("acres", "hectares")
        if units.kind_of(unit) == "area" and not (is_plural or _is_area(rest, meaning)):
            return words, None
        return rest, unit
    opening, rest = (
        units.symbol_for(words[0]) if words else None,
        [w for w in words[1:] if w != "of"],
    )
    if (
        opening in ("kg", "lb")
        and (meaning := _named(rest))
        and meaning.name in ("feed", "harvest")
    ):
        return rest, opening  # `lbs_fed`
    if words[:1] == ["days"] and words[1:2] in (["on"], ["in"], ["of"], ["since"]):
        return words, "days"
    return words, units.symbol_for(words[0]) if " ".join(words) in _UNITS_AS_NAMES else None


def _bears_out(words: list[str], unit: str) -> bool:
    """The last word of `air_temp_c` is a unit, and that of `heads_in` is not."""
    kind, meaning = units.kind_of(unit), _named(words)
    if kind == "temperature" and meaning is None:
        return _named(words[-1:]) is known()["temperature"]
    if unit == "in" and meaning is None:  # `peat_depth_in`
        return getattr(_named(words[-1:]), "measures", None) == "length"
    is_counted = meaning is known()["head_count"] or (meaning is known()["weight"] and unit == "in")
    return meaning is not None and meaning.holds == "number" and not is_counted


def _is_area(words: list[str], meaning: Meaning | None) -> bool:
    """Tells `area_ha` from `stems_ha`, which is a number for each hectare."""
    named = meaning is not None and meaning.name in ("area", "basal_area")
    return named or bool(_GROUNDS.issuperset(words) or set(words) & _EXTENTS)


def is_identifier(header: str) -> bool:
    words = name_words(header)
    return bool(words) and (words[-1] in _ID_ENDINGS or without_code_ending(header) != header)


def without_code_ending(header: str) -> str:
    """Agencies run a header's words together in capitals: `COUNTYCD` is the county."""
    return (
        header[:-2]
        if len(header) > 5 and header.isupper() and header.endswith(("CD", "ID"))
        else header
    )


def find_meaning(
    header: str, holds: Holds, unit: str | None, typical: float | None, layer: str
) -> Meaning | None:
    """What a column means. `typical` is its median, if it holds numbers."""
    words = split_unit(header)[0] if holds == "number" else name_words(_BRACKETED.sub("", header))
    own = [singular(word) for word in (*name_words(layer), *in_english(name_words(layer)))]
    meaning = _named(words) or _named(
        [
            word
            for word in words
            if (singular(word) if unit else word) not in own or word == "sample"
        ]
    )
    if meaning is None and (english := [*in_english(words)]) != words:
        meaning = _named(english) or _named(english[::-1])
    if holds == "number" and " ".join(in_english(words)) in _AMOUNTS:
        # The `qty_kg` of a layer of feedings is their feed.
        kinds = (_named([word.removesuffix("ing")]) for word in own)
        meaning = next((one for one in kinds if one and one.name in ("feed", "harvest")), meaning)
    if meaning is None and typical is not None and typical > 0:
        meaning = next((m for m in known().values() if " ".join(words) in (m.hints or ())), None)
    if meaning is None and words in (["alive"], ["live"]) and (typical or 0) > 1:  # Else a flag.
        meaning = known()["head_count"]
    if words[:1] in _LIVE_GOODS and _named(words[1:]) is known()["head_count"] and words[2:]:
        meaning = meaning or known()["head_count"]  # `plants_in_stock`
    if words in (["hatched"], ["foaled"], ["drilled"]) and (holds == "time" or _is_a_year(typical)):
        meaning = known()["planted" if words == ["drilled"] else "birth"]
    if words in (["grade"], ["max", "grade"]) and unit == "%":
        meaning = known()["slope"]
    if (
        meaning is None
        and holds == "number"
        and not unit
        and words[:1] == ["dead"]
        and words[-1] in _REMOVED
    ):
        meaning = known()["deaths"]  # `Dead fish removed`
    if meaning is known()["girth"] and words == ["cap"] and not unit and "(" in header:
        meaning = None  # `Cap. (pallets)`
    if words == ["acidity"] and not 3 <= (typical or 7) <= 10:  # That of an oil or a must
        meaning = None
    is_money = any(sign in header for sign in "$£€") or bool(_CURRENCIES & set(name_words(header)))
    if meaning is None and holds == "number" and not unit:
        meaning = _of_money(words, is_money)
    if (
        meaning is None
        and holds == "number"
        and not unit
        and words in (["amount"], ["total"])
        and "sale" in own
    ):
        meaning = known()["cost"]
    if meaning is None and words == ["capacity"] and units.comparable(unit, "m3"):
        meaning = known()["volume"]
    if meaning is None and units.comparable(unit, "°C") and _is_of_the_water(words):
        meaning = known()["temperature"]
    if meaning is None and words in (["avg"], ["mean"]) and units.comparable(unit, "g"):
        meaning = known()["average_weight"]
    is_ground = _GROUNDS.issuperset(words) or name_words(header)[-1:] in (["acres"], ["hectares"])
    if meaning is None and unit and units.kind_of(unit) == "area" and is_ground:
        return known()["area"]
    is_stand_figure = unit is not None and units.kind_of(unit) == "area/area"
    if is_stand_figure and (words == ["g"] or meaning is known()["basal_area"]):
        return known()["basal_area_per_area"]
    if meaning is known()["head_count"] and _LOSSES & set(own):
        meaning = known()["deaths"]
    is_handed = words[1:] == ["to"] and words[0] in _HANDED
    if holds == "text" and (words == ["fish"] or (words == ["s"] and "tree" in own)):
        meaning = known()["species"]
    if (
        meaning is None
        and holds == "text"
        and (words[-1:] == ["by"] or is_handed)
        and words != ["paid", "by"]
    ):
        meaning = known()["person"]
    if meaning is None or meaning.holds not in (holds, "any"):
        return None
    if unit and meaning.measures and units.kind_of(unit) != meaning.measures:
        return None
    # `fish_kg` is not a number of fish.
    allowed = {"head_count": None, "deaths": None, "basal_area": "area"}
    if unit and meaning.name in allowed and units.kind_of(unit) != allowed[meaning.name]:
        return None
    return meaning


def _is_a_year(typical: float | None) -> bool:
    return typical is not None and 1900 <= typical <= 2100


def _of_money(words: list[str], has_currency: bool) -> Meaning | None:
    """`Vet Cost` and `Amount $` add up. `Unit cost` and `Cost per bag` do not."""
    plain = [word for word in words if word not in _CURRENCIES]
    if plain in (
        ["selling", "price"],
        ["sell", "price"],
        ["price", "each"],
        ["buying", "price"],
        ["pack", "price"],
        ["asking", "price"],
    ):
        return known()["price"]
    if plain == ["unit", "cost"]:
        return known()["price"]
    if not plain or _FOR_EACH & set(plain):
        return None
    if has_currency and _SUMS & set(plain):
        return known()["cost"]
    is_a_sum = plain[-1] in ("cost", "fee", "bill") or " ".join(plain) in _TAKINGS
    return known()["cost"] if is_a_sum and len(plain) <= 2 else None


def _is_of_the_water(words: list[str]) -> bool:
    """`T`, `sea temp` and `temp 5m` are; `air temp` is not."""
    rest = [word for word in words if not re.fullmatch(r"sea|lake|tank|at|m|[0-9]+m?", word)]
    return rest in (["t"], ["temp"], ["temperature"], ["water", "temp"])


def usual_unit(meaning: Meaning, typical: float | None) -> str | None:
    """The unit that a column must have, given its meaning and values. Lengths are never guessed."""
    if typical is None:
        return meaning.unit
    if meaning.name == "temperature":
        return "°C" if typical < 36 else None
    if meaning.name == "wood_density":
        return "g/cm3" if typical < 2 else "kg/m3"
    if meaning.name == "oxygen" and typical > 30:  # Per cent of saturation, most likely.
        return None
    return meaning.unit
