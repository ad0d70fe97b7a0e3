"""A note's words, in the form in which they are compared, and the lists of words for notes."""

import re
import tomllib
from functools import cache

from ....resources import FOLDER
from ...words.text import fold, singular, stem

_WORD = re.compile(r"[^\W_]+(?:(?:[.:](?=[0-9])|-(?=[0-9]))[^\W_]+)*")


@cache
def listed_as(name: str) -> tuple[str, ...]:
    lists = tomllib.loads((FOLDER / "vocabulary" / "en-notes.toml").read_text("utf-8"))["notes"]
    return tuple(phrase.strip() for phrase in lists[name].split("|"))


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def root(word: str) -> str:
    return stem(singular(word))


def roots_of(text: str) -> set[str]:
    """Of the words that say what it is about."""
    return {root(word) for word in words_of(text) if word not in listed_as("slight")}
