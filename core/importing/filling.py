"""An ID that is written once for its whole group, or in one merged cell, goes on every row."""

from collections.abc import Sequence

import numpy as np

from ..words import meanings
from ..words.text import counted
from . import wordlists
from .coded import Coded
from .figures import read_figure
from .options import ImportOptions, given_for
from .source import Source, tidied

Merge = tuple[int, int, int]
"""A column, and the first and last rows of one merged cell in it."""

_LEADING_COLUMNS = 3
_LEAST_BLANK = 0.25
"""Fewer blanks than this are more likely IDs that were forgotten."""
_DITTO = ('"', "''", "”", "〃", "ditto", "idem", "s.d.a")


def fill_down(
    source: Source, options: ImportOptions, merges: Sequence[tuple[str, int, int]]
) -> None:
    for place, header in enumerate(source.columns):
        cells = Coded.of(source.columns[header])
        wanted = given_for(options.fill_down, header)
        if wanted is False:
            continue
        is_grouping = place < _LEADING_COLUMNS and _names_groups(header)
        if wanted or (is_grouping and _is_written_once(cells)):
            rows = _below_the_first(cells.where(lambda cell: tidied(cell) in ("", *_DITTO)))
        elif source.rows and cells[0] not in _DITTO and cells.among(_DITTO[:4]).any():
            rows = _below_the_first(cells.among(_DITTO))
        else:
            spans = [(first, last) for name, first, last in merges if name == header]
            rows = _merged_rows(source, spans, header) if spans else []
        if len(rows):
            origins = np.arange(source.rows)
            origins[rows] = 0
            source.columns[header] = cells.take(np.maximum.accumulate(origins))
            source.assume(
                f"{header} is written only on the first row of each group, so it was copied down"
                f" to {counted(len(rows), 'row')}.",
                ("Leave those blank", {"fill_down": {header: False}}),
            )


def _below_the_first(is_chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero(is_chosen[1:]) + 1


def _names_groups(header: str) -> bool:
    found = (meanings.find_meaning(header, holds, None, 1, "") for holds in ("number", "time"))
    is_meant = any(meaning and meaning.name in ("identifier", "date") for meaning in found)
    return is_meant or bool(wordlists.place_word(header)) or meanings.is_identifier(header)


def _is_written_once(cells: Coded) -> bool:
    is_a_gap = cells.among(("", " ", *_DITTO))
    if is_a_gap.sum() < max(2, _LEAST_BLANK * len(cells)) or cells[0] in ("", " "):
        return False
    return bool(np.diff(cells.codes[~is_a_gap]).all())


def _merged_rows(source: Source, spans: Sequence[tuple[int, int]], header: str) -> list[int]:
    """A merged amount is the whole group's, and would count many times if it were copied."""
    cells, place_of = (
        source.columns[header],
        {line: row for row, line in enumerate(source.lines or ())},
    )
    return [
        place_of[line]
        for first, last in sorted(spans)
        if first in place_of
        and (_names_groups(header) or not read_figure(tidied(cells[place_of[first]])))
        for line in range(first + 1, min(last, first + source.rows) + 1)
        if line in place_of
    ]
