"""One column in memory, as a NumPy array."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Self, overload

import numpy as np

from ..words import dates
from ..words.numbers import read_number
from ..words.text import identity
from . import words as many_words
from .catalogue import Kind
from .rows import is_every_row

Cell = str | int | float | bool | None
_NO_WORDS = np.empty(0, dtype=object)
_PLAIN_MOMENTS = re.compile(r"(?:[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d:[0-5]\d)?\n)*+", re.ASCII)
_FEW, _MOST_SEARCHES = 20, 2000
MANY = 20_000
"""With more distinct values than this, none becomes a Python object until it is asked for."""


def fresh_places() -> dict[Any, int]:
    return {None: -1, "": -1}


def coded(cells: Sequence[Any], places: dict[Any, int]) -> np.ndarray:
    """Each cell's place among the words, which are added to as new ones come."""
    for cell in dict.fromkeys(cells):
        if cell not in places:
            places[cell] = len(places) - 2
    return np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))


def words_of(places: dict[Any, int]) -> np.ndarray:
    return np.array([str(word) for word in list(places)[2:]], dtype=object)


def _seconds(words: list[str]) -> np.ndarray:
    if len(words) > 100 and _PLAIN_MOMENTS.fullmatch("\n".join(words) + "\n"):
        with suppress(ValueError):  # Such as the 30th of February.
            return np.array(words, dtype="datetime64[s]").astype(float)
    moments = (dates.read_iso(word) for word in words)
    return np.array([dates.to_seconds(moment) if moment else np.nan for moment in moments])


@dataclass(frozen=True, eq=False)
class Values:
    """Text is held as indexes into `words`, with -1 for a blank; all else as floats, with NaN.

    Times are seconds since 1970 on the site's own clock.
    """

    kind: Kind
    data: np.ndarray
    words: np.ndarray = field(default_factory=lambda: _NO_WORDS)

    @classmethod
    def of(cls, kind: Kind, cells: Sequence[Any]) -> Self:
        if kind in ("integer", "real", "boolean"):
            try:
                return cls(kind, np.array(cells, dtype=float))
            except (TypeError, ValueError):  # SQLite lets another program put text anywhere.
                numbers = [c if isinstance(c, int | float) else None for c in cells]
                return cls(kind, np.array(numbers, dtype=float))
        places = fresh_places()
        codes = coded(cells, places)
        words = words_of(places)
        if kind == "text":
            return cls(kind, codes, words)
        return cls(kind, np.append(_seconds(words.tolist()), np.nan)[codes])

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def blank(self) -> np.ndarray:
        return self.data < 0 if self.kind == "text" else np.isnan(self.data)

    def take(self, rows: np.ndarray) -> "Values":
        """These rows, in this order. Row -1 is a blank."""
        if is_every_row(rows, len(self)):
            return self
        gap = -1 if self.kind == "text" else np.nan
        if not len(self.data):
            return Values(self.kind, np.full(len(rows), gap), self.words)
        data = self.data[rows]
        if len(rows) and rows.min() < 0:
            data[rows < 0] = gap
        return Values(self.kind, data, self.words)

    def cell(self, row: int) -> Cell:
        return self._plain(self.data[row].item())

    def cells(self, rows: slice = slice(None)) -> list[Cell]:
        return [self._plain(held) for held in self.data[rows].tolist()]

    def _plain(self, held: Any) -> Cell:
        if self.kind == "text":
            return str(self.words[int(held)]) if held >= 0 else None
        if not np.isfinite(held):
            return None
        if self.kind == "date":
            return dates.from_seconds(held).date().isoformat()
        if self.kind == "datetime":
            return dates.from_seconds(held).isoformat(" ", "seconds")
        if self.kind == "boolean":
            return bool(held)
        return int(held) if self.kind == "integer" and held.is_integer() else held

    @cached_property
    def classes(self) -> tuple[np.ndarray, "Values"]:
        """Each row's class (-1 for a blank), and the distinct values that the classes stand for."""
        if self.kind == "text":
            is_used = np.zeros(len(self.words) + 1, dtype=bool)
            is_used[self.data] = True
            used = np.flatnonzero(is_used[:-1])
            distinct = Values("text", used.astype(np.int32), self.words)
            if len(used) == len(self.words):
                return self.data.astype(np.int64), distinct
            renumber = np.full(len(self.words) + 1, -1)
            renumber[used] = np.arange(len(used))
            return renumber[self.data], distinct
        distinct, inverse = np.unique(self.data[~self.blank], return_inverse=True)
        classes = np.full(len(self), -1)
        classes[~self.blank] = inverse
        return classes, Values(self.kind, distinct)

    @cached_property
    def distinct(self) -> Sequence[Cell]:
        found = _Cells(self.classes[1])
        return found if len(found) > MANY else found[:]

    def has_more_distinct_than(self, most: int) -> bool:
        """The first rows settle it for a long column of tags."""
        first = self.data[: 2 * most].tolist() if len(self.words) > most else []
        return len(set(first) - {-1}) > most or len(self.distinct) > most

    @cached_property
    def by_identity(self) -> Mapping[str, list[int]]:
        """The classes that each ID names, whatever its case or leading zeros."""
        is_searchable = self.kind in ("text", "integer") and len(self.distinct) > MANY
        return _Search(self.classes[1]) if is_searchable else _by_identity(self.distinct)

    @cached_property
    def is_unique(self) -> bool:
        return len(self.classes[1]) == len(self) - int(self.blank.sum())

    def _codes_for(self, more: "Values") -> tuple[np.ndarray, np.ndarray]:
        """The other's cells as indexes into these words, and the words with any that were new."""
        wanted = more.words.tolist()
        if len(self.words) > MANY and len(wanted) <= _FEW:
            found = ((word, np.flatnonzero(self.words == word)) for word in wanted)
            places = {
                word: int(at[0]) for word, at in found if len(at) and self.words[at[0]] == word
            }
        else:
            among = set(wanted)
            pieces = (self.words[at : at + MANY].tolist() for at in range(0, len(self.words), MANY))
            every = enumerate(chain.from_iterable(pieces))  # In pieces, so that the window moves.
            places = {word: i for i, word in every if word in among}
        new = [word for word in wanted if word not in places]
        places |= {word: len(self.words) + i for i, word in enumerate(new)}
        codes = np.array([*(places[word] for word in wanted), -1], np.int32)[more.data]
        added = np.array(new, dtype=object)
        added = added if self.words.dtype == object else many_words.compact(added)
        return codes, np.concatenate([self.words, added]) if new else self.words

    def followed_by(self, more: "Values") -> "Values":
        if self.kind != "text":
            return Values(self.kind, np.concatenate([self.data, more.data]))
        codes, words = self._codes_for(more)
        return Values("text", np.concatenate([self.data, codes]), words)

    def replaced(self, rows: np.ndarray, fresh: "Values") -> "Values":
        """With these rows as given. If they already are, itself, with all it has worked out."""
        if self.take(rows).cells() == fresh.cells():
            return self
        cells, words = self._codes_for(fresh) if self.kind == "text" else (fresh.data, self.words)
        data = self.data.copy()
        data[rows] = cells
        return Values(self.kind, data, words)


def _by_identity(distinct: Sequence[Cell]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place, value in enumerate(distinct):
        found.setdefault(identity(value), []).append(place)
    return found


class _Cells(Sequence[Cell]):
    """Values that have no blanks, as a sequence."""

    def __init__(self, values: Values) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    @overload
    def __getitem__(self, at: int) -> Cell: ...
    @overload
    def __getitem__(self, at: slice) -> list[Cell]: ...
    def __getitem__(self, at: int | slice) -> Cell | list[Cell]:
        values = self._values
        if not isinstance(at, slice):
            return values.cell(at)
        return values.words[values.data[at]].tolist() if values.kind == "text" else values.cells(at)

    def __iter__(self) -> Iterator[Cell]:
        for start in range(0, len(self), MANY):
            yield from self[start : start + MANY]


class _Search(Mapping[str, list[int]]):
    """Looks each ID up as it is asked for, until so many were that a dictionary pays."""

    def __init__(self, distinct: Values) -> None:
        self._distinct, self._asked = distinct, 0

    @cached_property
    def _whole(self) -> dict[str, list[int]]:
        return _by_identity(_Cells(self._distinct))

    @cached_property
    def _fingerprints(self) -> np.ndarray:
        return many_words.fingerprints(self._distinct.words)[self._distinct.data]

    def __getitem__(self, wanted: str) -> list[int]:
        self._asked += 1
        if self._asked > _MOST_SEARCHES:
            return self._whole[wanted]
        if self._distinct.kind == "text":
            likely = np.flatnonzero(self._fingerprints == many_words.fingerprint(wanted))
        else:
            likely = np.flatnonzero(self._distinct.data == (read_number(wanted) or 0))
        if found := [at for at in likely.tolist() if identity(self._distinct.cell(at)) == wanted]:
            return found
        raise KeyError(wanted)

    def __iter__(self) -> Iterator[str]:
        self._asked = _MOST_SEARCHES
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)
