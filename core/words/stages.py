"""Headers that say how many animals, or how heavy, at the start of a cycle or now."""

import tomllib
from collections.abc import Sequence
from functools import cache

from ...resources import FOLDER
from .glossary import in_english
from .text import singular


@cache
def _words() -> dict[str, frozenset[str]]:
    table = tomllib.loads((FOLDER / "trade" / "stages.toml").read_text("utf-8"))
    return {name: frozenset(map(singular, said.split())) for name, said in table.items()}


def staged(header: Sequence[str]) -> str | None:
    """`heads_in` is the number "stocked", and `est_fish_remaining` the "head_count"."""
    lists = _words()
    words = {singular(word) for word in in_english(header)} - lists["slight"]
    is_weight = bool(words & lists["weight"])
    what = lists["animals"] | (lists["weight"] | lists["each"] if is_weight else lists["number"])
    is_start = bool(words & lists["start"]) or (is_weight and "stock" in words and len(words) == 2)
    if words & lists["now"]:
        words -= {"in", "on"}  # "Head on hand"
        is_start = bool(words & lists["start"])
    if not words & what or words - what - lists["start" if is_start else "now"]:
        return None
    if is_start:
        return "stocked_weight" if is_weight else "stocked"
    if is_weight:
        return "average_weight" if words & lists["each"] and "size" not in words else None
    is_counted = words & lists["animals"] and words & (lists["number"] | lists["now"])
    return (
        "head_count" if is_counted or (words & lists["number"] and words & lists["now"]) else None
    )
