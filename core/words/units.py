"""Units of measure: their spellings, kinds and conversion."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from ...resources import FOLDER
from ..errors import FieldhandError
from .text import name_words

Amount = TypeVar("Amount", float, np.ndarray)


@dataclass(frozen=True)
class Unit:
    kind: str
    in_pint: str
    spellings: tuple[str, ...]


@cache
def known() -> dict[str, Unit]:
    table = tomllib.loads((FOLDER / "trade" / "units.toml").read_text("utf-8"))
    return {symbol: Unit(row[0], row[1], (symbol, *row[2:])) for symbol, row in table.items()}


@cache
def _by_spelling() -> dict[str, str]:
    return {
        " ".join(name_words(spelling.replace("/L", "/l"))): symbol
        for symbol, unit in known().items()
        for spelling in unit.spellings
    }


def symbol_for(text: str) -> str | None:
    """The usual symbol for a unit however it is spelt (`mg_l`, `m²/ha`), if it is one."""
    if text == "Mg":  # Foresters' megagram, which folding would turn into a milligram.
        return "t"
    words = [word for word in name_words(text) if word != "per"]
    if found := _by_spelling().get(" ".join(words)):
        return found
    if words[:1] in (["m3ha"], ["m2ha"], ["kgha"]) and not words[1:]:
        words = [words[0][:-2], "ha"]
    if len(words) == 2:
        above, below = (_by_spelling().get(word) for word in words)
        if above and below and kind_of(below) in ("area", "volume", "duration"):
            return f"{'t' if text.startswith('Mg') else above}/{below}"
    return None


def _parts(symbol: str) -> list[Unit | None]:
    if symbol in known():
        return [known()[symbol]]
    return [known().get(part) for part in symbol.split("/")]


def kind_of(symbol: str) -> str:
    """What a unit measures. A unit that we do not know is a kind of its own."""
    parts = _parts(symbol)
    return "/".join(part.kind for part in parts if part) if all(parts) else symbol


def comparable(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and kind_of(one) == kind_of(other)


def shown(symbol: str | None) -> str:
    return (
        (symbol or "")
        .replace("m2", "m²")
        .replace("t2", "t²")
        .replace("m3", "m³")
        .replace("t3", "t³")
        .replace("/days", "/day")
        .replace("/years", "/year")
    )


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@cache
def _scale_and_shift(source: str, target: str) -> tuple[float, float]:
    if not comparable(source, target):
        raise FieldhandError(f"{shown(source)} cannot be converted to {shown(target)}.")
    start, end = ("/".join(f"({p.in_pint})" for p in _parts(s) if p) for s in (source, target))
    zero, one = (_registry().Quantity(value, start).to(end).magnitude for value in (0.0, 1.0))
    return float(f"{one - zero:.13g}"), float(f"{zero:.13g}")


def convert(amount: Amount, source: str, target: str) -> Amount:
    if source == target:
        return amount
    scale, shift = _scale_and_shift(source, target)
    converted = amount * scale + shift
    # 300 mm must be 30 cm exactly, or "over 300 mm" would take in a tree of 30 cm.
    return cast(Amount, converted if np.ndim(converted) else float(f"{converted:.11g}"))
