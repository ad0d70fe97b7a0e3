"""One column in memory, as a NumPy array."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..words import dates
from ..words.text import identity
from .catalogue import Kind

Cell = str | int | float | bool | None
_NO_WORDS = np.empty(0, dtype=object)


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
        places: dict[Any, int] = {None: -1, "": -1}
        codes = np.fromiter(
            (places.setdefault(cell, len(places) - 2) for cell in cells), np.int32, len(cells)
        )
        words = [str(word) for word in list(places)[2:]]
        if kind == "text":
            return cls(kind, codes, np.array(words, dtype=object))
        moments = (dates.read_iso(word) for word in words)
        seconds = [dates.to_seconds(moment) if moment else np.nan for moment in moments]
        return cls(kind, np.array([*seconds, np.nan])[codes])

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def blank(self) -> np.ndarray:
        return self.data < 0 if self.kind == "text" else np.isnan(self.data)

    def take(self, rows: np.ndarray) -> "Values":
        """These rows, in this order. Row -1 is a blank."""
        gap = -1 if self.kind == "text" else np.nan
        if not len(self.data):
            return Values(self.kind, np.full(len(rows), gap), self.words)
        data = self.data[rows]
        data[rows < 0] = gap
        return Values(self.kind, data, self.words)

    def cell(self, row: int) -> Cell:
        return self._plain(self.data[row].item())

    def cells(self, rows: slice = slice(None)) -> list[Cell]:
        return [self._plain(held) for held in self.data[rows].tolist()]

    def _plain(self, held: Any) -> Cell:
        if self.kind == "text":
            return self.words[int(held)] if held >= 0 else None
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
            used = np.flatnonzero(np.bincount(self.data + 1, minlength=len(self.words) + 1)[1:])
            renumber = np.full(len(self.words) + 1, -1)
            renumber[used] = np.arange(len(used))
            return renumber[self.data], Values("text", used.astype(np.int32), self.words)
        distinct, inverse = np.unique(self.data[~self.blank], return_inverse=True)
        classes = np.full(len(self), -1)
        classes[~self.blank] = inverse
        return classes, Values(self.kind, distinct)

    @cached_property
    def distinct(self) -> list[Cell]:
        found = self.classes[1]
        return found.words[found.data].tolist() if self.kind == "text" else found.cells()

    @cached_property
    def by_identity(self) -> dict[str, list[int]]:
        """The classes that each ID names, whatever its case or leading zeros."""
        found: dict[str, list[int]] = {}
        for place, value in enumerate(self.distinct):
            found.setdefault(identity(value), []).append(place)
        return found

    @cached_property
    def is_unique(self) -> bool:
        return len(self.classes[1]) == len(self) - int(self.blank.sum())

    def followed_by(self, more: "Values") -> "Values":
        if self.kind != "text":
            return Values(self.kind, np.concatenate([self.data, more.data]))
        wanted = set(more.words.tolist())
        places = {word: i for i, word in enumerate(self.words.tolist()) if word in wanted}
        new = [word for word in more.words.tolist() if word not in places]
        places |= {word: len(self.words) + i for i, word in enumerate(new)}
        codes = np.array([*(places[word] for word in more.words), -1], np.int32)[more.data]
        words = np.concatenate([self.words, np.array(new, dtype=object)])
        return Values("text", np.concatenate([self.data, codes]), words)
