"""The lists in resources/trade/files.toml."""

import tomllib
from functools import cache
from typing import Any

from ...resources import FOLDER
from ..words.text import name_words, singular


@cache
def section(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / "trade" / "files.toml").read_text("utf-8"))[name]


@cache
def words(name: str, entry: str) -> frozenset[str]:
    return frozenset(word.strip() for word in section(name)[entry].split("|"))


def mentions(header: str, name: str, entry: str) -> bool:
    return not words(name, entry).isdisjoint(name_words(header))


def place_word(header: str) -> str | None:
    """The "pond" of `Pond ID` and `ponds`, but not of `pond_depth`."""
    said = [
        singular(w)
        for w in name_words(header)
        if w not in ("id", "no", "nr", "name", "code", "number")
    ]
    return said[0] if len(said) == 1 and said[0] in words("places", "words") else None
