"""A limit by itself: the name of its measure, its words, and whether it can be one at all."""

import tomllib
from collections.abc import Iterable
from functools import cache

from ....resources import FOLDER
from ...project.catalogue import Limit
from ...words import meanings, units
from ...words.numbers import exact, with_unit
from ...words.text import listed, name_words, singular

GENERAL_SOURCE = "general ranges for warm-water fish, not this farm's own"
GENERAL = (
    Limit(meaning="ph", low=6.5, high=8.5, source=GENERAL_SOURCE),
    Limit(meaning="oxygen", low=4, unit="mg/L", source=GENERAL_SOURCE),
)
NOT_SAID = "(not said)"
"""As `high_action`, where `action` is only for a value that is too low."""
_WHEN = {
    "morning": "in the morning", "afternoon": "in the afternoon",
    "evening": "in the evening", "night": "at night",
}  # fmt: skip


@cache
def wording() -> dict[str, dict[str, list[str]]]:
    table = tomllib.loads((FOLDER / "trade" / "limits.toml").read_text("utf-8"))
    return {
        section: {name: [one.strip() for one in said.split("|")] for name, said in lists.items()}
        for section, lists in table.items()
    }


def plain(text: str) -> tuple[str, ...]:
    return tuple(map(singular, name_words(text)))


@cache
def _by_phrase() -> dict[tuple[str, ...], str]:
    labels = {plain(one.label): name for name, one in meanings.known().items()}
    named = wording()["measures"].items()
    return labels | {plain(one): name for name, said in named for one in (name, *said)}


def measure_called(text: str) -> str:
    """The one name for a measure, however it is spelt: `DO` is `oxygen`."""
    first, *rest = [meanings.SPELT_OUT.get(word, word) for word in name_words(text)] or [""]
    rest = ["ha" if word == "hectare" else word for word in rest]
    spelt = " ".join([first, *(word for word in rest[:-1] if word != "water"), *rest[-1:]])
    return _by_phrase().get(plain(text)) or _by_phrase().get(plain(spelt), spelt)


def label_of(measure: str) -> str:
    known = meanings.known().get(measure)
    return known.label if known else measure.replace("_", " ")


def range_words(limit: Limit) -> str:
    low, high = (None if end is None else exact(end) for end in (limit.low, limit.high))
    if low and high and not (limit.low_is_breach or limit.high_is_breach):
        return with_unit(f"{low} to {high}", limit.unit)
    ends = [
        *([f"{'over' if limit.low_is_breach else 'at least'} {low}"] if low else []),
        *([f"{'under' if limit.high_is_breach else 'at most'} {high}"] if high else []),
    ]
    return with_unit(listed(ends), limit.unit)


def scope_words(limit: Limit) -> str:
    species = f" for {limit.species}" if limit.species else ""
    return species + (f" {_WHEN[limit.time_of_day]}" if limit.time_of_day else "")


def limit_words(limit: Limit) -> str:
    ideal = "ideal " * (limit.kind == "ideal")
    return f"{ideal}{label_of(limit.meaning)} {range_words(limit)}{scope_words(limit)}"


def all_words(limits: Iterable[Limit]) -> str:
    return listed(dict.fromkeys(map(limit_words, limits)), most=8)


def action_for(limit: Limit, side: str) -> str:
    action = (side == "high" and limit.high_action) or limit.action
    return "" if action == NOT_SAID else action


def fault_in(limit: Limit) -> str | None:
    """Why it cannot be a limit, if it cannot."""
    ends = [end for end in (limit.low, limit.high) if end is not None]
    label, sense = label_of(limit.meaning), meanings.known().get(limit.meaning)
    if not limit.meaning:
        return "A limit must name its measure."
    if not ends:
        return f"The limit on {label} needs a lowest value, a highest value or both."
    if not all(abs(end) < 1e15 for end in ends):
        return f"The limit on {label} must be an ordinary number."
    if len(ends) == 2 and ends[0] >= ends[1]:
        return f"The lowest {label} ({exact(ends[0])}) must be under the highest."
    if sense is None:
        return None
    if sense.holds != "number":
        return f"There can be no limit on {label}: it is not a number."
    is_foreign = limit.unit and sense.measures and units.kind_of(limit.unit) != sense.measures
    if is_foreign or (limit.unit and limit.meaning == "ph"):
        return f"{units.shown(limit.unit)} is not a unit of {label}."
    if sense.measures in ("temperature", "length", "mass") and not limit.unit:
        return f"The limit on {label} needs a unit."
    return next(filter(None, (sense.why_impossible(end, limit.unit) for end in ends)), None)
