"""Puts each of a question's own numbers in its place in a formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from ...lexicon.tags import Number
from ...query.derived import kind_of_input, ways_to
from ...words import units

MOST_NUMBERS = 6
_TRUNK_UNITS = ("mm", "cm", "in")
_ALSO_CALLED = {
    "stocked_weight": ("average_weight", "stocked"),
    "stocked_biomass": ("biomass", "stocked", "stocked_weight"),
    "first_diameter": ("diameter",),
    "above_ground_biomass": ("biomass",),
    "stocked": ("head_count",),
    "width": ("diameter",),
    "length": ("side",),
}
_KNOWN_BY_UNIT = {
    "diameter", "height", "area", "volume", "temperature", "duration", "average_weight", "biomass",
    "above_ground_biomass", "oxygen", "ammonia", "salinity", "wood_density", "feeding_rate",
    "weight_gain", "stocked_weight", "stocked_biomass", "first_diameter",
}  # fmt: skip
# Where no word tells two numbers apart, the smaller goes first.
_RISING = (
    ("stocked_weight", "average_weight"),
    ("stocked_biomass", "biomass"),
    ("first_diameter", "diameter"),
    ("head_count", "stocked"),
    ("width", "length"),
)


@dataclass(frozen=True)
class Said:
    number: Number
    cues: dict[str, float]
    """The names beside it, and how surely each is its own."""


@dataclass(frozen=True)
class Filling:
    measure: str
    figures: dict[str, Number]
    score: float


def _kind(number: Number) -> str | None:
    return "temperature" if number.unit == "°" else number.unit and units.kind_of(number.unit)


def _fit(said: Said, slot: str) -> float | None:
    unit, kind, wanted = said.number.unit, _kind(said.number), kind_of_input(slot)
    others = (*_ALSO_CALLED.get(slot, ()), *["side"] * (slot in ("width", "depth")))
    cue = max([said.cues.get(slot, 0), *(0.6 * said.cues.get(one, 0) for one in others)])
    cue += said.cues.get("first", 0) * any(slot == first for first, _ in _RISING[:3])
    if unit is None:
        return cue if said.cues.get(slot) or (cue and wanted is None) else None
    if kind != wanted and not (slot == "above_ground_biomass" and kind == "mass/area"):
        return None
    if cue:
        return cue
    is_unlikely = (
        (slot.endswith("diameter") and unit not in _TRUNK_UNITS)
        or (slot == "height" and unit in _TRUNK_UNITS)
        or (kind == "concentration" and (slot == "salinity") != (unit == "ppt"))
    )
    return 0 if slot in _KNOWN_BY_UNIT and not is_unlikely else None


def _is_rising(low: Number, high: Number) -> bool:
    is_apart = low.unit and high.unit and units.comparable(low.unit, high.unit)
    first = (
        units.convert(float(low.value), low.unit or "", high.unit or "") if is_apart else low.value
    )
    return first <= high.value


def fillings(measure: str, numbers: Sequence[Said], given: set[str]) -> Iterator[Filling]:
    """Every way to work it out that uses each number once."""
    for way in dict.fromkeys(way - given for way in ways_to(measure)):
        for slots in permutations(sorted(way)) if len(way) == len(numbers) else ():
            fits = [_fit(said, slot) for said, slot in zip(numbers, slots, strict=True)]
            if None not in fits:
                held = {slot: said.number for slot, said in zip(slots, numbers, strict=True)}
                rising = sum(_is_rising(held[a], held[b]) for a, b in _RISING if {a, b} <= way)
                yield Filling(measure, held, sum(fit or 0 for fit in fits) + 0.1 * rising)


def names_along(filling: Filling) -> set[str]:
    """What a question may call its figures."""
    return {name for slot in filling.figures for name in (slot, *_ALSO_CALLED.get(slot, ()))}
