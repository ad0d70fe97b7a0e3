"""Picks rows out of columns, with no copy where, as in most questions, every row is wanted."""

from weakref import WeakValueDictionary

import numpy as np

_every: "WeakValueDictionary[int, np.ndarray]" = WeakValueDictionary()


def every_row(count: int) -> np.ndarray:
    rows = _every.get(count)
    if rows is None:
        rows = np.arange(count)
        rows.flags.writeable = False
        _every[count] = rows
    return rows


def rows_where(passing: np.ndarray) -> np.ndarray:
    return every_row(len(passing)) if passing.all() else np.flatnonzero(passing)


def is_every_row(rows: np.ndarray, count: int) -> bool:
    return _every.get(count) is rows


def at_rows(data: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Perhaps `data` itself, so it must not be written to."""
    return data if is_every_row(rows, len(data)) else data[rows]


def kept(passing: np.ndarray, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    return arrays if passing.all() else tuple(one[passing] for one in arrays)
