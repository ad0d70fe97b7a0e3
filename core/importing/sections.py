"""A sheet in which each pond's or plot's rows stand under a title of their own."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from . import wordlists
from .source import tidied

Line = Sequence[str | float]

_TITLE = re.compile(r"([^\W\d]+)[\s:#]+(\S+)")


class Sections(NamedTuple):
    word: str
    """What the titles name: `pond`."""
    titles: set[int]
    names: list[str]
    """For each row, the name in the title above it."""


def _title(row: Line) -> tuple[str, str] | None:
    if not isinstance(row[0], str) or any(map(tidied, row[1:])):
        return None
    parts = _TITLE.fullmatch(tidied(row[0]))
    word = parts and wordlists.place_word(parts[1])
    return (word, parts[2]) if parts and word else None


def find_sections(
    above: Line | None, headers: Sequence[str], rows: Sequence[Line]
) -> Sections | None:
    """The first title may stand `above` the headers."""
    first = (_title(rows[0]) if rows else None) or (_title(above) if above else None)
    if first is None or len(headers) < 2 or first[0] in map(wordlists.place_word, headers):
        return None
    (word, name), titles, names = first, set(), []
    for at, row in enumerate(rows):
        if (title := _title(row)) and title[0] == word:
            name = title[1]
            titles.add(at)
        elif tidied(row[0]).casefold().startswith(f"{word} "):
            return None  # The column names the records, and some of them are blank.
        names.append(name)
    return Sections(word, titles, names) if len(set(names)) > 1 else None
