"""The form in which names and values are looked up, and what a loose match costs."""

from ..words.text import name_words
from .vocabulary import (
    Key,
    tokens,
)

SYNONYM, STAND_IN, PART, ROOT = 0.7, 1.4, 1.5, 1.0
"""What it costs to take a word for a column that it does not spell."""
MOST_NAME_WORDS = 5
_PUNCTUATION = frozenset("-.()[]/,:")


def plain_key(text: str) -> Key:
    """The words of a name or value, as a question would have them."""
    return without_marks(tuple(token.word for token in tokens(text)))


def without_marks(key: Key) -> Key:
    return tuple(word for word in key if word not in _PUNCTUATION)


def spellings(name: str) -> set[Key]:
    split = tuple(name_words(name))
    return {split, ("".join(split),), plain_key(name)}
