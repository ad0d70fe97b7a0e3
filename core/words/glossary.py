"""The English for the words of headers and layer names in other languages."""

import tomllib
from collections.abc import Iterable
from functools import cache

from ...resources import FOLDER


@cache
def _english() -> dict[str, str]:
    table = tomllib.loads((FOLDER / "trade" / "glossary.toml").read_text("utf-8"))
    return {word: english for english, words in table.items() for word in words.split()}


def in_english(words: Iterable[str]) -> tuple[str, ...]:
    """Word for word. Those that it does not know are kept."""
    return tuple(_english().get(word, word) for word in words)
