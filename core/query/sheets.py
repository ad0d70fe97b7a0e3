"""A result's table as a spreadsheet wants it."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from ..project.values import Cell, Values
from ..words.numbers import exact
from ..words.text import natural_order
from .result import ResultColumn

_MOST_SORTED_NATURALLY = 50_000


def sorted_rows(values: Values, descending: bool) -> np.ndarray:
    """Blanks come last either way, and P2 comes before P10."""
    keys = values.data.astype(float)
    if values.kind == "text":
        words = values.words.tolist()
        key = natural_order if len(words) <= _MOST_SORTED_NATURALLY else str
        ranks = np.argsort(sorted(range(len(words)), key=lambda place: key(words[place])))
        keys = np.append(ranks, np.nan)[values.data]
    return np.argsort(-keys if descending else keys, kind="stable")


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
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(inert(column.heading) for column in columns)
    writer.writerows(zip(*(map(inert, c.values.take(rows).cells()) for c in columns), strict=True))
    return text.getvalue()
