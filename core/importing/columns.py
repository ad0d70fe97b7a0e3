"""A column before it has a kind: what its header suggests, and how its cells could be read."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ..words import meanings
from . import wordlists
from .coded import Coded, by_piece, each, mapped, pieces
from .figures import Figure, read_figure
from .moments import Moment, read_moment
from .source import all_tidied, tidied

PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_SAMPLE = 200

Read = TypeVar("Read", Figure, Moment)
Word = str | float
"""A workbook's own numbers need no reading, so they stay numbers."""


def is_blank(word: Word, among_figures: bool = False) -> bool:
    if not isinstance(word, str):
        return False
    if word in ("Na", "Nan") and not among_figures:  # Sodium, and a name.
        return False
    folded = word.casefold()
    is_too = among_figures and folded in wordlists.words("blanks", "among_figures")
    return not word or is_too or folded in wordlists.words("blanks", "anywhere")


def texts_among(cells: list[Any]) -> list[str]:
    return cells if set(map(type, cells)) == {str} else [c for c in cells if isinstance(c, str)]


def _as_words(cells: list[Any]) -> list[Any]:
    if float not in set(map(type, cells)):
        return all_tidied(cells)
    return [cell if isinstance(cell, float) else tidied(cell) for cell in cells]


def _are_blank(words: list[Any]) -> list[bool]:
    """As `is_blank` says of each among figures."""
    blanks = {
        "",
        *wordlists.words("blanks", "anywhere"),
        *wordlists.words("blanks", "among_figures"),
    }
    if set(map(type, words)) == {str} and blanks.isdisjoint(map(str.casefold, words)):
        return [False] * len(words)
    return [is_blank(word, True) for word in words]


class Readings(Mapping[Word, Read]):
    """Held as bare tuples, which the garbage collector soon stops walking through."""

    def __init__(self, sort: type[Read], found: Iterable[tuple[Word, Read | None]]) -> None:
        self._held: dict[Word, tuple[Any, ...]] = {}
        self._make: Callable[[Any], Read] = partial(tuple.__new__, sort)
        self._held.update((word, tuple(one)) for word, one in found if one)

    def __getitem__(self, word: Word) -> Read:
        return self._make(self._held[word])

    def __contains__(self, word: object) -> bool:
        return word in self._held

    def __iter__(self) -> Iterator[Word]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    def __del__(self) -> None:
        while self._held:  # One by one, so that other threads have their turns.
            self._held.popitem()


@dataclass
class RawColumn:
    """Each distinct cell is read once, which is what makes a million rows quick."""

    header: str
    cells: Coded

    @cached_property
    def words(self) -> Coded:
        """The cells tidied, with each word once among the entries."""
        entries = self.cells.entries
        if all(_as_words(piece) is piece for piece in pieces(entries)):
            return self.cells
        words = Coded.of(by_piece(_as_words, entries).tolist())
        return Coded(words.codes[self.cells.codes], words.entries)

    @cached_property
    def is_filled(self) -> np.ndarray:
        """For each word."""
        return ~by_piece(_are_blank, self.words.entries, bool)

    @cached_property
    def filled(self) -> np.ndarray:
        return self.words.entries[self.is_filled]

    def texts(self) -> Iterator[str]:
        return (text for piece in pieces(self.filled) for text in texts_among(piece))

    def is_written_as(self, pattern: re.Pattern[str]) -> bool:
        """Whether all its texts are. The pattern must not match the end of a line."""
        lines = re.compile(f"(?:(?:{pattern.pattern})\n)*+")
        for piece in pieces(self.filled):
            texts = texts_among(piece)
            joined = "\n".join([*texts, ""])
            if joined.count("\n") != len(texts) or not lines.fullmatch(joined):
                return False
        return True

    @cached_property
    def is_plain(self) -> bool:
        return self.is_written_as(PLAIN)

    @cached_property
    def plain_numbers(self) -> np.ndarray:
        return mapped(float, self.filled, float)

    @cached_property
    def meaning(self) -> meanings.Meaning | None:
        return meanings.find_meaning(self.header, "number", None, 1, "")

    @cached_property
    def is_measure(self) -> bool:
        is_named = self.meaning is not None and self.meaning.holds == "number"
        return is_named or meanings.split_unit(self.header)[1] is not None

    @property
    def is_named_as_id(self) -> bool:
        is_named = self.meaning is not None and self.meaning.name == "identifier"
        return not self.is_measure and (is_named or meanings.is_identifier(self.header))

    @cached_property
    def is_named_as_date(self) -> bool:
        meaning = meanings.find_meaning(self.header, "time", None, None, "")
        is_meant = meaning is not None and meaning.name in ("date", "birth", "planted")
        return is_meant or wordlists.mentions(self.header, "dates", "headers")

    @cached_property
    def figures(self) -> Mapping[Word, Figure]:
        found = (
            (w, read_figure(w) if isinstance(w, str) else Figure(w, w))
            for w in self._worth(read_figure)
        )
        return Readings(Figure, found)

    @cached_property
    def moments(self) -> Mapping[Word, Moment]:
        found = ((w, read_moment(w)) for w in self._worth(read_moment) if isinstance(w, str))
        return Readings(Moment, found)

    def _worth(self, read: Callable[[str], object]) -> Iterator[Word]:
        """All the words, unless a sample shows that they are of another sort."""
        sample = self.filled[:: len(self.filled) // _SAMPLE + 1]
        return (
            each(self.filled)
            if any(not isinstance(w, str) or read(w) for w in sample)
            else iter(())
        )

    def share(self, read: Collection[Word]) -> float:
        """Of the rows that are not blank, those that were read."""
        if len(read) == len(self.filled):
            return 1
        rows = np.bincount(self.words.codes)[self.is_filled]
        return int(rows[mapped(read.__contains__, self.filled, bool)].sum()) / int(rows.sum())
