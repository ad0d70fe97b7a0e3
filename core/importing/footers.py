"""Rows that are no records. Taken as records, totals would double every sum."""

import math
import re
import statistics
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..project.values import Cell
from ..words.text import fold
from . import wordlists
from .coded import Line, Rows, by_piece, pieces
from .figures import Figure, read_figure
from .moments import read_moment
from .source import all_tidied, tidied

_LABEL_COLUMNS = 4
_SAMPLE = 200
_TOO_LARGE_TO_SUM = 1e300
_TOTALS, _HEADERS, _REMARKS = (
    "totals or averages, not records",
    "the headers again",
    "notes below the table",
)
_RULES = "dashes, with no values"
_DASHES = "-–—_=: "
_STATISTICS = (math.fsum, statistics.fmean, min, max, len, statistics.median)


def find_non_records(rows: Rows, heading: Line | None, figure_columns: set[int]) -> dict[int, str]:
    """Why each is left out, by its place among the rows."""
    if len(rows) < 2:
        return {}
    found: dict[int, str] = {}
    first = rows.columns[0]
    if heading is not None:
        alike = np.flatnonzero(first.among(heading[:1])).tolist()
        found = {at: _HEADERS for at in alike if rows[at] == heading}
    ruled = np.arange(len(rows) if len(rows.columns) > 1 else 0)
    for column in rows.columns:
        if len(ruled):
            ruled = ruled[by_piece(_are_dashes, column.entries, bool)[column.codes[ruled]]]
    found |= dict.fromkeys(ruled.tolist(), _RULES)
    since = 0
    for at, is_sure in sorted(_labelled(rows).items()):
        if _is_a_summary(rows, at, since, found, figure_columns, is_sure):
            found[at], since = _TOTALS, at + 1
    for at in range(len(rows) - 1, 0, -1):
        if at in found:
            continue
        if _is_a_remark(rows[at], rows[: min(at, _SAMPLE)], figure_columns):
            found[at] = _REMARKS
        elif _is_an_unlabelled_summary(rows, at, found, figure_columns):
            found[at] = _TOTALS
        else:
            break
    return dict(sorted(found.items()))


def _are_dashes(cells: list[Any]) -> list[bool]:
    return [not text.strip(_DASHES) for text in all_tidied(cells)]


def _label(cell: str | float) -> str:
    return fold(tidied(cell)).rstrip(" :=.")


def _labelled(rows: Rows) -> dict[int, bool]:
    """The rows that say "total" or the like: True where that is all that they say."""
    sure = wordlists.words("summaries", "sure")
    within = re.compile(rf"(?<![a-z])(?:{'|'.join(map(re.escape, sure))})(?![a-z])", re.IGNORECASE)
    found = {}
    for column in rows.columns[:_LABEL_COLUMNS]:
        labels: dict[Any, bool] = {}
        for piece in pieces(column.entries):
            texts = [cell for cell in piece if isinstance(cell, str) and len(cell) < 60]
            joined = fold("\n".join(texts))
            if not joined.isascii() or any(word in joined for word in sure):
                labels |= {one: _label(one) in sure for one in texts if within.search(fold(one))}
        if labels:
            found |= {
                at: labels[column[at]] for at in np.flatnonzero(column.among(labels)).tolist()
            }
    return found


def _number(cell: Cell) -> list[float]:
    """Each way to read it."""
    figure = Figure(cell, cell) if isinstance(cell, float) else read_figure(tidied(cell))
    ways = [] if figure is None else [figure.value("point"), figure.value("comma")]
    return [way for way in ways if abs(way) < _TOO_LARGE_TO_SUM]


def _words(row: Line, figure_columns: set[int]) -> list[str]:
    texts = ((at, tidied(cell)) for at, cell in enumerate(row))
    return [
        text
        for at, text in texts
        if text.strip("-–—") and not (at in figure_columns and _number(text))
    ]


def _agrees(rows: Rows, at: int, above: Sequence[int], figure_columns: set[int], ways: int) -> bool:
    """Whether a figure in this row is one of the first `ways` statistics of those above."""
    for column in figure_columns:
        stated = _number(rows[at][column])
        cells, number = rows.columns[column], cache(_number)
        read = [numbers for row in above if (numbers := number(cells[row]))] if any(stated) else []
        for way in (0, -1) if len(read) > (ways == 1) else ():
            figures = [numbers[way] for numbers in read]
            if any(
                math.isclose(stated[way], one(figures), rel_tol=2e-3) for one in _STATISTICS[:ways]
            ):
                return True
    return False


def _is_a_summary(
    rows: Rows,
    at: int,
    since: int,
    found: dict[int, str],
    figure_columns: set[int],
    is_sure: bool,
) -> bool:
    words = _words(rows[at], figure_columns)
    if any(read_moment(text) for text in words):
        return False
    if is_sure and words and not _number(words[0]) and all(map(_number, words[1:])):
        is_a_name = _label(words[0]) in wordlists.words("summaries", "also_names")
        if not is_a_name or any(len(_words(row, figure_columns)) > 1 for row in rows[:3]):
            return True
    everything = [row for row in range(at) if row not in found] if at > len(rows) - 10 else []
    return any(
        _agrees(rows, at, above, figure_columns, 2) for above in (range(since, at), everything)
    )


def _is_an_unlabelled_summary(
    rows: Rows, at: int, found: dict[int, str], figure_columns: set[int]
) -> bool:
    words = _words(rows[at], figure_columns)
    likely = wordlists.words("summaries", "likely")
    is_named = len(words) == 1 and _label(words[0]) in likely
    is_among_totals = any(found.get(row) == _TOTALS for row in range(at - 4, at + 4))
    if is_named and (is_among_totals or len(_words(rows[0], figure_columns)) > 1):
        return True
    wholes = wordlists.words("summaries", "wholes")
    is_of_all = len(words) == 1 and _label(words[0]).partition(" ")[0] in wholes
    if not is_of_all and (words or tidied(rows[at][0]) or not tidied(rows[at - 1][0])):
        return False
    above = [row for row in range(at) if row not in found]
    stated = [column for column in figure_columns if any(_number(rows[at][column]))]
    agreeing = sum(_agrees(rows, at, above, {column}, 2) for column in stated)
    return 2 * agreeing > len(stated) and _agrees(rows, at, above, figure_columns, 1)


def _is_a_remark(row: Line, above: Sequence[Line], figure_columns: set[int]) -> bool:
    """A sentence or a signature that stands alone, where records have several cells."""
    filled = [(at, text) for at, cell in enumerate(row) if (text := tidied(cell))]
    records = [one for one in above if sum(bool(tidied(cell)) for cell in one) > 1]
    if len(filled) != 1 or not records:
        return False
    at, text = filled[0]
    if _number(text) or read_moment(text):
        return False
    usual = [tidied(record[at]) for record in records]
    is_marked = any(mark in text and mark not in "".join(usual) for mark in "*#:")
    is_prose = is_marked or len(text.split()) > max(len(one.split()) for one in usual) + 1
    return is_prose or (at in figure_columns and " " in text)
