"""Spots measures, bounds and telling words in a line of a procedure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from ...measures.limits.gauges import measure_of
from ...measures.limits.names import measure_called, wording
from ...project.catalogue import Column
from ...project.snapshot import Snapshot
from ...words import meanings, units
from ...words.numbers import read_number
from ...words.text import singular

_NUMBER = (
    r"(?<![\w.,/])(?<!\d:)(?:(?<![\d\s]\s)[-−](?=\d))?"
    r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+(?:[.,]\d+)?|\.\d+)(?!\d|[.,:]\d)"
)
_COUNTED = (
    "fish|fingerlings|fry|shrimp|prawns|pl|birds|hens|head|animals|pigs|ewes|stems|trees|seedlings"
    "|goats|sheep|lambs|cows|cattle|ducks|chicks|crabs|eels|larvae|pcs"
)
_GROUND = "ha|hectare|acre|ac|m[23²³]|(?:square|sq|cubic) (?:met(?:re|er)|m)"
_PER_GROUND = (
    rf"(?:liv(?:e|ing) )?({_COUNTED}|kg|t|tonnes|lbs?|m[2²]|ft[2²]|sq\.? ft)"
    rf"\s?(?:/|per )\s?({_GROUND})(?!\w)"
)
_UNIT = (
    rf"(?:{_PER_GROUND}|"
    r"mg\s?(?:/|per )\s?(?:l|litre|liter)\b|mg\s?l-1|[µμu]g/l|g/l"
    r"|pp[mtb]\b|psu\b|‰|%|percent\b|per cent\b"
    r"|[°º]\s?[cf]\b|deg(?:rees?)?\.?(?: (?:c|f|celsius|fahrenheit)\b)?|[°º]"
    r"|(?-i:[CF])\b|ntu\b|mv\b|epg\b"
    r"|[mµμud]s/c?m\b|cells/ml|(?:cm|mm|m|ft|feet|inches|metres?|meters?)\b(?![/²³]))"
)
_UNDER = (
    "less than or equal to|at or below|at most|up to|maximum of|maximum|max\\.?"
    "|upper limit|ceiling|capped at|limited to|≤|<=|=<",
    "(?:less|lower|colder|cooler|fewer|narrower|shallower|shorter|thinner|smaller|lighter) than"
    "|below|under|beneath|<",
)
_OVER = (
    "greater than or equal to|at or above|at least|minimum of|minimum|min\\.?"
    "|lower limit|floor|reach(?:es)?|hits?|≥|>=|=>",
    "(?:more|greater|higher|warmer|hotter|wider|deeper|taller|steeper|larger|heavier) than"
    "|in excess of|exceed(?:s|ing)?|above|over|past|>",
)
_RANGE = re.compile(
    rf"(?P<between>between\s+)?(?P<low>{_NUMBER})\s*(?P<first>{_UNIT})?\s*"
    rf"(?(between)(?:and|to|[-–—])|(?:to|[-–—~]))\s*(?P<high>{_NUMBER})\s*(?P<unit>{_UNIT})?",
    re.IGNORECASE,
)
_SIGNS = "|".join(f"(?P<s{at}>{said})" for at, said in enumerate((*_UNDER, *_OVER)))
_OPEN = re.compile(
    rf"(?<![a-z])(?:{_SIGNS})(?:\s|:|=|\b(?:is|of|about|around|a|ph)\b)*"
    rf"(?P<low>{_NUMBER})\s*(?P<unit>{_UNIT})?",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    rf"(?P<low>{_NUMBER})\s*(?P<unit>{_UNIT})?\s*\(?"
    r"(?:(?P<s0>(?:or|and) (?:less|lower|below|under|fewer)|max(?:imum)?|at most)"
    r"|(?P<s2>(?:or|and) (?:more|higher|above|over|greater|better|up)|min(?:imum)?|at least))"
    r"\b(?!\.?:? ?\d)",
    re.IGNORECASE,
)
_LONE = re.compile(rf"(?P<low>{_NUMBER})\s*(?P<unit>{_UNIT})?", re.IGNORECASE)
_ANY_UNIT = re.compile(rf"(?<![a-z]){_UNIT}", re.IGNORECASE)
# A number of hours, fish or sacks is no reading.
_GOES_ON = re.compile(
    r"\s*(?:$|[^\w\s/]|/\s|(?:and|or|but|at|in|on|for|is|are|as|to|of|if|when|"
    r"with|during|before|after|so|the|"
    r"throughout|all|always|ideal\w*|optim\w+|by|while|then|because|from|"
    r"will|can|means|needs?|stress\w*|"
    r"must|should|only|units?)\b|(?-i:[A-Z]))",
    re.IGNORECASE,
)
_OTHER_UNITS = {"ms/cm": "mS/cm", "ds/m": "mS/cm", "us/cm": "µS/cm", "mv": "mV", "cells/ml": ""}
CROWDING = "stocking density"
_OWN_MEANINGS = (None, "stocking_density", "feed_conversion", "slope")
_MOST_KINDS = 12


@dataclass(frozen=True)
class Spot:
    start: int
    end: int
    name: str


@dataclass(frozen=True)
class Bound:
    """The values that some words speak of, be they the good ones or the bad."""

    start: int
    end: int
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    is_strict: bool = False
    is_bare: bool = False
    """A number with nothing beside it to say which end it is. It is held as `low`."""

    def opposite(self) -> "Bound":
        return replace(self, low=self.high, high=self.low, is_strict=not self.is_strict)


def _symbol(said: str) -> str | None:
    """Of one side of a ratio. None for things that are counted."""
    power = "3" if said.startswith("cubic") else "2" if said.startswith("sq") else ""
    if power:
        return ("ft" if said.endswith("ft") else "m") + power
    said = {"hectare": "ha", "ac": "acre", "tonnes": "t"}.get(said, said)
    return None if re.fullmatch(_COUNTED, said) else units.symbol_for(said)


def unit_called(text: str | None) -> str | None:
    said = re.sub(r"[µμ]", "u", text or "").lower().replace("º", "°")
    if said in _OTHER_UNITS:
        return _OTHER_UNITS[said] or None
    if ratio := re.fullmatch(_PER_GROUND, said):
        above, below = (_symbol(part) for part in ratio.groups())
        return below and f"{above or ''}/{below}"
    if said.startswith(("°", "deg")):
        scale = re.sub(r"°|deg(rees?)?|[\s.]", "", said)[:1]
        return f"°{scale.upper()}" if scale else None
    said = re.sub(r"met(re|er)s?", "m", re.sub(r"lit(re|er)|l-1", " l", said))
    return units.symbol_for(said.replace("per cent", "%")) if said else None


def unit_in(text: str) -> str | None:
    """The unit that a heading or a label gives."""
    return next(filter(None, (unit_called(one[0]) for one in _ANY_UNIT.finditer(text))), None)


def bounds_in(text: str) -> list[Bound]:
    found: list[Bound] = []
    for pattern in (_RANGE, _OPEN, _TRAILING, _LONE):
        for match in pattern.finditer(text):
            if any(one.start < match.end() and match.start() < one.end for one in found):
                continue
            parts = match.groupdict()
            number = read_number(parts["low"])
            unit = unit_called(parts["unit"] or parts.get("first"))
            bound = Bound(
                *match.span(), number, None, unit, bool(parts.get("s1") or parts.get("s3"))
            )
            if pattern is _RANGE:
                bound = replace(bound, high=read_number(parts["high"]))
            elif parts.get("s0") or parts.get("s1"):
                bound = replace(bound, low=None, high=number)
            is_reading = parts["unit"] or _GOES_ON.match(
                text, match.end("high" if pattern is _RANGE else "low")
            )
            if not (is_reading or pattern is _TRAILING):
                bound = replace(bound, low=None, high=None)
            found.append(replace(bound, is_bare=pattern is _LONE))
    return sorted((b for b in found if (b.low, b.high) != (None, None)), key=lambda b: b.start)


def _pattern(phrases: Iterable[str], ending: str = "") -> re.Pattern[str]:
    longest = sorted(phrases, key=len, reverse=True)
    said = "|".join(re.escape(one).replace(r"\ ", " ").replace(r"\-", " ") for one in longest)
    return re.compile(rf"(?<!\w)({said.replace(' ', '[- _]')}){ending}(?!\w)", re.IGNORECASE)


@cache
def words(name: str, section: str = "words") -> re.Pattern[str]:
    return _pattern(wording()[section][name])


def says(text: str, *names: str) -> bool:
    return any(words(name).search(text) for name in names)


def times_in(text: str) -> list[Spot]:
    found = [
        Spot(*match.span(), name)
        for name in wording()["times"]
        for match in words(name, "times").finditer(text)
        if not re.search(r"(?i)(every|each|next|following) $", text[: match.start()])
    ]
    return sorted(found, key=lambda spot: spot.start)


def _spellings(column: Column) -> set[str]:
    """How a procedure may name it: `trough_temp_c` is the "trough water temperature"."""
    name = measure_of(column)
    *whose, what = name.split() or [""]
    said = {name, " ".join([*whose, "water", what])} if whose else {name}
    said |= {f"{name.removesuffix(' ha')} hectare"} if name.endswith(" per ha") else set()
    as_headed = " ".join(meanings.split_unit(column.name)[0])
    return said | {as_headed} if measure_called(as_headed) == name else said


class Spotter:
    """Knows the trade's measures and stock, and those of the project as well."""

    def __init__(self, snapshot: Snapshot) -> None:
        measures = {one for said in wording()["measures"].values() for one in said}
        stock = set(wording()["words"]["stock"])
        kinds: set[str] = set()
        self._columns: set[str] = set()
        for table in snapshot.tables.values():
            for column in table.layer.columns:
                self._columns |= {measure_of(column)} if column.is_quantity else set()
                if column.is_quantity and column.meaning in _OWN_MEANINGS:
                    measures |= _spellings(column)
                elif column.is_quantity and column.meaning in ("height", "depth", "weight"):
                    headed = " ".join(meanings.split_unit(column.name)[0])  # "sward height"
                    measures |= {headed} if headed.startswith(f"{table.layer.noun} ") else set()
                elif column.meaning in meanings.TAXA:
                    held = column.codes.values() or table.values[column.name].distinct[:100]
                    stock |= {str(one).lower() for one in held}
                elif column.kind == "text" and not (column.link or column.name == table.layer.key):
                    held = table.values[column.name].distinct
                    kinds |= {str(one).lower() for one in held if len(held) <= _MOST_KINDS}
        self._measures = _pattern(one for one in measures if len(one) > 1 and one[0].isalpha())
        self._stock = _pattern((one for one in stock if len(one) > 2), "(?:e?s)?")
        # Any other value is stock only before its noun: a "cut tree", but not "cut the feed".
        nouns = "|".join(re.escape(table.layer.noun) for table in snapshot.tables.values())
        self.kinds = {singular(one) for one in kinds}
        noun = rf"(?:{_COUNTED}|{nouns})s?\b"
        named = [one for one in kinds - stock if len(one) > 2 and one[0].isalpha()]
        self._kinds = (
            _pattern(named, rf"(?=(?:(?:,| and| or) [\w-]+)* {noun})(?: {noun})?")
            if named
            else None
        )

    def measures_in(self, text: str) -> list[Spot]:
        found: list[Spot] = []
        # Elsewhere these words say much else.
        if re.fullmatch(r"(?i)\s*((min|max)\w*\.? )?(stocking|density)( \(\S+/\S+\))?\s*", text):
            return [Spot(0, len(text), CROWDING)]
        for match in self._measures.finditer(text):
            is_a_verb = match[0] in ("do", "Do", "tan") or text[match.start() :].startswith(
                "DO NOT"
            )
            is_counted = re.search(r"\d ?(liv(e|ing) )?$", text[: match.start()])
            if is_a_verb or (is_counted and measure_called(match[0]) == CROWDING):
                continue
            spot = Spot(*match.span(), measure_called(match[0]))
            whose = re.search(r"(\w+)(?: water)? $", text[: spot.start])
            if whose and says(whose[1], "elsewhere"):
                spot = Spot(whose.start(), spot.end, f"{whose[1].lower()} {spot.name}")
            last = found[-1] if found else None
            is_beside = last and re.fullmatch(r"\s*[(,]?\s*(as )?", text[last.end : spot.start])
            if (
                last
                and is_beside
                and (name := _one_measure(last.name, spot.name, text[last.start : spot.end + 6]))
            ):
                found[-1] = Spot(last.start, spot.end, name)
            else:
                found.append(spot)
        return found

    def column_called(self, label: str) -> list[str]:
        """A table's row may be labelled with any measure that is recorded, such as "DBH".

        In a sentence, such a word more often says which trees to measure.
        """
        sense = meanings.find_meaning(label, "number", None, None, "")
        name = measure_called(sense.name if sense else " ".join(meanings.split_unit(label)[0]))
        return [name] * (name in self._columns)

    def stock_in(self, text: str) -> list[Spot]:
        text = re.sub("(?i)calves", "calf  ", text)
        found: list[Spot] = []
        for match in self._stock.finditer(text):
            spot = Spot(*match.span(), singular(match[1].lower()))
            if found and text[found[-1].end : spot.start] == " ":  # "trout fry"
                spot = Spot(found[-1].start, spot.end, f"{found.pop().name} {spot.name}")
            found.append(spot)
        for match in self._kinds.finditer(text) if self._kinds else ():
            if not any(one.start < match.end() and match.start() < one.end for one in found):
                found.append(Spot(*match.span(), match[1].lower()))
        return sorted(found, key=lambda spot: spot.start)


def _one_measure(first: str, second: str, said: str) -> str | None:
    """What "dissolved oxygen (DO)" or "ammonia (NH3)" names."""
    if {first, second} == {"ammonia", "unionised_ammonia"}:
        is_total = re.search(r"(?i)total|\btan\b|nh4", said) and first == "ammonia"
        return "ammonia" if is_total else "unionised_ammonia"
    return (
        second if first == second or (first, second) == ("salinity", "dissolved solids") else None
    )
