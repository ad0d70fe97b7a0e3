"""A result's table as a spreadsheet wants it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..project.values import Cell, Values
from ..words.numbers import exact
from .result import ResultColumn

MOST_ROWS = 1_048_575
"""What a spreadsheet holds under its headings."""
_AT_A_TIME = 5000
"""Python's lock is held for one such batch at most, so the window goes on painting."""


def inert(cell: Cell) -> str:
    if isinstance(cell, str):  # A spreadsheet would run these as formulas.
        return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
    return (
        ""
        if cell is None
        else exact(cell)
        if isinstance(cell, float) and cell.is_integer()
        else f"{cell:.15g}"
        if isinstance(cell, float)
        else str(cell)
    )


def spreadsheet_text(columns: Sequence[ResultColumn], rows: np.ndarray) -> str:
    """Tab-separated and unrounded, with a row of headings."""
    return "".join(spreadsheet_parts(columns, rows))


def spreadsheet_parts(columns: Sequence[ResultColumn], rows: np.ndarray) -> Iterator[str]:
    yield _lines([[inert(column.heading) for column in columns]])
    for start in range(0, len(rows), _AT_A_TIME):
        some = rows[start : start + _AT_A_TIME]
        yield _lines(zip(*(_texts(c.values.take(some)) for c in columns), strict=True))


def _texts(values: Values) -> list[str]:
    distinct, places = np.unique(values.data, return_inverse=True)
    cells = Values(values.kind, distinct, values.words).cells()
    return np.array([inert(cell) for cell in cells], dtype=object)[places].tolist()


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
