"""A file's cells by column, with each distinct cell held once and so worked on once."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, count, zip_longest
from typing import Any, overload

import numpy as np

from ..project.catalogue import Kind
from ..project.values import Cell, Values

PIECE = 20_000
"""Python holds every other thread up during a call into C, so none is given more cells."""
_MOST_PLACES = 600_000
"""A larger dictionary would take too long over each doubling."""

Line = Sequence[str | float]


def pieces(cells: np.ndarray) -> Iterator[list[Any]]:
    return (cells[start : start + PIECE].tolist() for start in range(0, len(cells), PIECE))


def each(cells: np.ndarray) -> Iterator[Any]:
    for piece in pieces(cells):
        yield from piece


def by_piece(
    work: Callable[[list[Any]], Iterable[Any]], cells: np.ndarray, dtype: type = object
) -> np.ndarray:
    """`work` gives one result for each cell of a piece."""
    done = np.empty(len(cells), dtype)
    for at, piece in zip(count(0, PIECE), pieces(cells)):
        done[at : at + PIECE] = np.fromiter(work(piece), dtype, len(piece))
    return done


def mapped(work: Callable[[Any], Any], cells: np.ndarray, dtype: type = object) -> np.ndarray:
    return by_piece(lambda piece: map(work, piece), cells, dtype)


class Coded(Sequence[Cell]):
    """A column. Its `entries` are all in use, and stand in the order of their first rows."""

    def __init__(self, codes: np.ndarray, entries: np.ndarray) -> None:
        self.codes, self.entries = codes, entries

    def __del__(self) -> None:
        """Frees in pieces what nothing else refers to."""
        # The two references are our own and the call's.
        if self.entries.base is None and sys.getrefcount(self.entries) == 2:
            for start in range(0, len(self.entries) * (self.entries.dtype == object), PIECE):
                self.entries[start : start + PIECE] = None

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "Coded":
        if isinstance(cells, Coded):
            return cells
        coder = _Coder()
        for start in range(0, len(cells), PIECE):
            coder.add(cells[start : start + PIECE])
        return coder.finish()

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, at: int) -> Cell: ...
    @overload
    def __getitem__(self, at: slice) -> list[Cell]: ...
    def __getitem__(self, at: int | slice) -> Any:
        found = self.entries[self.codes[at]]
        return found.tolist() if isinstance(at, slice) else found

    def __iter__(self) -> Iterator[Cell]:
        return chain.from_iterable(self[at : at + PIECE] for at in range(0, len(self), PIECE))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Coded) and list(self) == list(other)

    def where(self, test: Callable[[Any], object]) -> np.ndarray:
        return mapped(test, self.entries, bool)[self.codes]

    def among(self, cells: Collection[Cell]) -> np.ndarray:
        return self.where(frozenset(cells).__contains__)

    def starting_with(self, cell: Cell) -> "Coded":
        """With this in place of its first cell."""
        entries = Coded.of([*self.entries, cell])
        codes = entries.codes[self.codes]
        codes[0] = entries.codes[-1]
        return Coded(codes, entries.entries).take(slice(None))

    def take(self, rows: np.ndarray | slice) -> "Coded":
        codes = self.codes[rows]
        first = np.full(len(self.entries), len(codes))
        for start in range(0, len(codes), PIECE):
            some = codes[start : start + PIECE]
            np.minimum.at(first, some, np.arange(start, start + len(some)))
        used = codes[np.sort(first[first < len(codes)])]
        renumbered = np.empty(len(self.entries), np.int32)
        renumbered[used] = np.arange(len(used))
        return Coded(renumbered[codes], self.entries[used])


def values_of(kind: Kind, cells: Sequence[Cell]) -> Values:
    if not isinstance(cells, Coded):
        return Values.of(kind, cells)
    if kind == "text":
        entries = _as_text(cells.entries)
        return Values(kind, entries.data[cells.codes], entries.words)
    figures = [Values.of(kind, piece).data for piece in pieces(cells.entries)]
    return Values(kind, np.concatenate([np.empty(0), *figures])[cells.codes])


def _as_text(entries: np.ndarray) -> Values:
    """Texts whose hashes all differ are the column's words as they stand."""
    is_filled = mapped(bool, entries, bool)
    are_texts = all(set(map(type, piece)) <= {str, type(None)} for piece in pieces(entries))
    if not are_texts or not np.diff(np.sort(mapped(hash, words := entries[is_filled], int))).all():
        return Values.of("text", entries.tolist())
    return Values("text", np.where(is_filled, is_filled.cumsum() - 1, -1).astype(np.int32), words)


class _Coder:
    def __init__(self) -> None:
        self._places: dict[Cell, int] = defaultdict(count().__next__)
        self._codes = array("i")
        self._set_aside: list[np.ndarray] = []

    def add(self, cells: Iterable[Cell]) -> None:
        if len(self._places) > _MOST_PLACES:
            self._empty_places()
        self._codes.fromlist(list(map(self._places.__getitem__, cells)))

    def _empty_places(self) -> None:
        entries = np.empty(len(self._places), object)
        for at in reversed(range(len(entries))):
            entries[at] = self._places.popitem()[0]
        self._set_aside.append(entries)

    def finish(self) -> Coded:
        self._empty_places()
        codes, parts = np.frombuffer(self._codes, np.intc), self._set_aside
        if len(parts) == 1:
            return Coded(codes, parts[0])
        entries = np.empty(sum(map(len, parts)), object)
        end = len(entries)
        while parts:
            entries[end - len(parts[-1]) : end] = parts[-1]
            end -= len(parts.pop())
        # A cell that came again after it was set aside has several entries, with one hash.
        hashes = mapped(hash, entries, int)
        _, alike, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        first, firsts = np.arange(len(entries)), {}
        for at in each(np.flatnonzero(sizes[alike] > 1)):
            first[at] = firsts.setdefault(entries[at], at)
        return Coded(first[codes], entries).take(slice(None)) if firsts else Coded(codes, entries)


class Rows(Sequence[Line]):
    """Columns, seen a row at a time. A row that was short ends in empty cells."""

    def __init__(self, columns: Sequence[Coded]) -> None:
        self.columns = columns

    @classmethod
    def of(cls, batches: Iterable[Sequence[Line]]) -> "Rows":
        coders: list[_Coder] = []
        so_far = 0
        for batch in batches:
            columns = list(zip_longest(*batch, fillvalue=""))
            while len(coders) < len(columns):
                coders.append(_Coder())
                coders[-1].add([""] * so_far)
            for coder, cells in zip_longest(coders, columns):
                coder.add(cells or [""] * len(batch))
            so_far += len(batch)
        return cls([coder.finish() for coder in coders])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @overload
    def __getitem__(self, at: int) -> list[Any]: ...
    @overload
    def __getitem__(self, at: slice) -> list[list[Any]]: ...
    def __getitem__(self, at: int | slice) -> Any:
        cells = [column[at] for column in self.columns]
        return list(map(list, zip(*cells, strict=True))) if isinstance(at, slice) else cells

    def __iter__(self) -> Iterator[list[Any]]:
        return chain.from_iterable(self[at : at + 200] for at in range(0, len(self), 200))

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows([column.take(rows) for column in self.columns])
