"""A column before it has a kind: what its header suggests, and how its cells could be read."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..project.values import Cell
from ..words import meanings
from . import wordlists
from .figures import Figure, read_figure
from .moments import Moment, read_moment
from .source import tidied

_SAMPLE = 200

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


@dataclass
class RawColumn:
    """Each distinct cell is read once, which is what makes a million rows quick."""

    header: str
    cells: list[Cell]

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(self.cells)

    @cached_property
    def words(self) -> dict[Cell, Word]:
        return {c: c if isinstance(c, float) else tidied(c) for c in self.counts if c is not None}

    @cached_property
    def filled(self) -> list[Word]:
        return [word for word in dict.fromkeys(self.words.values()) if not is_blank(word, True)]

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
    def figures(self) -> dict[Word, Figure]:
        found = (
            (w, read_figure(w) if isinstance(w, str) else Figure(w, w))
            for w in self._worth(read_figure)
        )
        return {word: figure for word, figure in found if figure}

    @cached_property
    def moments(self) -> dict[Word, Moment]:
        found = ((w, read_moment(w)) for w in self._worth(read_moment) if isinstance(w, str))
        return {word: moment for word, moment in found if moment}

    def _worth(self, read: Callable[[str], object]) -> list[Word]:
        """All the words, unless a sample shows that they are of another sort."""
        sample = self.filled[:: len(self.filled) // _SAMPLE + 1]
        return self.filled if any(not isinstance(w, str) or read(w) for w in sample) else []

    def share(self, read: Mapping[Word, object]) -> float:
        """Of the rows that are not blank, those that were read."""
        if len(read) == len(self.filled):
            return 1
        filled = set(self.filled)
        rows = [
            (self.counts[cell], word in read) for cell, word in self.words.items() if word in filled
        ]
        return sum(count for count, is_read in rows if is_read) / sum(count for count, _ in rows)
