"""One table of a file on its way to becoming a layer, and all that is said about it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..project.catalogue import Kind
from ..project.changes import Assumption
from ..project.values import Cell
from ..words.numbers import exact
from ..words.text import listed
from . import bounds
from .options import Choice

_UNSEEN = re.compile("[\x00\ufeff\u200b\u2060]|\x1b\\[[0-9;]*m")
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([=+\-@].*)', re.DOTALL)


@dataclass
class Source:
    name: str
    columns: dict[str, Sequence[Cell]] = field(default_factory=dict)
    rows: int = 0
    lines: Sequence[int | str] | None = None
    """Each row's number as a spreadsheet shows it, where the file has such numbers."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """From a row of units, or from the cells."""
    geometries: np.ndarray | None = None
    crs: str | None = None
    separator: str | None = None
    is_sheet: bool = False
    is_hidden: bool = False
    said: list[Assumption] = field(default_factory=list)
    settled: dict[str, object] = field(default_factory=dict)
    """Options that this file's own cells settled, and the next file's may not."""

    def assume(self, text: str, *otherwise: Choice) -> None:
        self.said.append(Assumption(text, otherwise))

    def warn(self, text: str, *otherwise: Choice) -> None:
        self.said.append(Assumption(text, otherwise, is_warning=True))

    def row_numbers(self, rows: Iterable[int]) -> str:
        """`rows 3, 9 and 12`, for finding them in the file."""
        return row_words(
            [self.lines[row] if self.lines is not None else int(row) + 1 for row in rows]
        )

    def free_header(self, wanted: str) -> str:
        taken, name, copy = {header.casefold() for header in self.columns}, wanted, 1
        while name.casefold() in taken:
            copy += 1
            name = f"{wanted}_{copy}"
        return name

    def add_columns(self, headers: Sequence[str], columns: Iterable[Sequence[Cell]]) -> list[str]:
        """Each gets a name of its own, and these are returned."""
        bounds.check(self.name, "columns", len(headers))
        names = []
        for place, (header, cells) in enumerate(zip(headers, columns, strict=True), 1):
            header = " ".join(tidied(header).split())
            names.append(self.free_header(header or f"column_{place}"))
            self.columns[names[-1]] = cells
            if header and names[-1] != header:
                self.assume(f"Column {place} is also headed {header}, so it is called {names[-1]}.")
        return names

    def part(self, name: str, rows: Sequence[int]) -> "Source":
        return replace(
            self,
            name=name,
            columns={
                header: [cells[row] for row in rows] for header, cells in self.columns.items()
            },
            rows=len(rows),
            lines=None if self.lines is None else [self.lines[row] for row in rows],
            kinds=dict(self.kinds),
            geometries=None if self.geometries is None else self.geometries[list(rows)],
            said=list(self.said),
        )


def of_records(
    name: str, records: Sequence[dict[str, Cell]], geometries: Sequence[object], crs: str
) -> Source:
    """From features that each have their own attributes."""
    bounds.check(name, "rows", len(records))
    source = Source(
        name, rows=len(records), crs=crs, geometries=np.empty(len(records), dtype=object)
    )
    source.geometries[:] = geometries  # pyright: ignore[reportOptionalSubscript]
    headers = list(dict.fromkeys(header for record in records for header in record))
    bounds.check(name, "cells", len(headers) * len(records))
    source.add_columns(headers, ([record.get(header) for record in records] for header in headers))
    if "name" in source.columns:  # A waypoint called 12, or by its time, is still only called so.
        source.kinds["name"] = "text"
    return source


def row_words(numbers: Sequence[int | str]) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(numbers, most=8)}"


def all_tidied(cells: list[Any]) -> list[str]:
    """As `tidied` gives each; the same list, where one look shows nothing to tidy."""
    if set(map(type, cells)) == {str}:
        text = f"|{'|'.join(cells)}|"
        is_marked = any(mark in text for mark in ("| ", " |", "|=", "|'"))
        if text.isascii() and text.isprintable() and not is_marked:
            return cells
    return list(map(tidied, cells))


def tidied(cell: Cell) -> str:
    """A cell's text, without what nobody can see, or the marks that keep it text in Excel."""
    if not isinstance(cell, str):
        return "" if cell is None else exact(cell) if float(cell).is_integer() else repr(cell)
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).replace("\r\n", "\n")
    cell = cell.strip()
    if cell[:1] in ("=", "'") and (guarded := _KEPT_AS_TEXT.fullmatch(cell)):
        return guarded[1] or guarded[2] or ""
    return cell
