"""Which stock and which time of day each reading is of, for limits that hold for only one."""

from collections.abc import Sequence

import numpy as np

from ...project.catalogue import Column
from ...project.values import Values
from ...query import joins
from ...query.fields import Field, own_field
from ...words import dates, meanings
from ...words.text import identity
from .names import plain, wording

_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 6)}
_EARLY_EVENING = 15
_MOST_KINDS_OF_STOCK = 200


def time_named(words: Sequence[str]) -> str | None:
    times = wording()["times"].items()
    return next((name for name, said in times if set(words) & set(said)), None)


def _words_of(values: Values, column: Column) -> list[set[str]]:
    codes = {identity(code): word for code, word in column.codes.items()}
    return [set(plain(f"{one} {codes.get(identity(one), '')}")) for one in values.distinct]


def _is_of(stock: set[str], said: set[str]) -> bool:
    """Where all are sturgeon, the records say just "Siberian"."""
    kinds = set(wording()["words"]["stock"])
    return stock <= said or (bool(said) and said == stock - kinds)


def stock_marks(field: Field, stocks: Sequence[str]) -> list[np.ndarray]:
    """A row's stock is named in its own columns, or in those of the pond that it belongs to."""
    snapshot, table = field.snapshot, field.table
    rows = np.arange(len(table))
    is_known, *marks = (np.zeros(len(table), bool) for _ in range(len(stocks) + 1))
    wanted = [set(plain(stock)) for stock in stocks]
    for name, path in joins.paths_from(snapshot, table).items() if stocks else ():
        other = snapshot.tables[name]
        for column in other.layer.columns:
            is_words = column.codes or (column.kind == "text" and column.meaning != "remarks")
            if not is_words or len(other.values[column.name].distinct) > _MOST_KINDS_OF_STOCK:
                continue
            values = own_field(snapshot, other, column.name, path).at(rows)
            words = _words_of(values, column)
            found = [
                np.array([*(_is_of(one, said) for said in words), False])[values.classes[0]]
                for one in wanted
            ]
            marks = [old | new for old, new in zip(marks, found, strict=True)]
            if column.meaning in meanings.TAXA or np.any(found):
                is_known |= ~values.blank
    return [is_known, *marks]


def time_marks(field: Field, times: Sequence[str]) -> list[np.ndarray]:
    """The time of day is in the header, in the date, or in a column of words such as AM and PM."""
    table, size = field.table, len(field.table)
    named = np.full(size, time_named(plain(field.column.name)) or "", dtype=object)
    if times and not named.any():
        clock = table.values[table.time.name].data % dates.DAY if table.time else np.zeros(size)
        if np.any(clock > 0):
            return _by_the_clock(clock / 3600, times)
        for column in (one for one in table.layer.columns if one.kind == "text"):
            values = table.values[column.name]
            said = [_time_of(str(one)) for one in values.distinct[:500]]
            if all(said) and len(said) == len(values.distinct):
                named = np.array([*said, ""], dtype=object)[values.classes[0]]
    if "afternoon" not in times:  # A "PM" round is the evening one, where there is no other.
        named[named == "afternoon"] = "evening"
    return [named != "", *(named == one for one in times)]


def _time_of(text: str) -> str | None:
    hour, colon, _ = text.partition(":")
    if colon and hour.isdecimal() and text[-1].isdecimal():
        return "morning" if int(hour) < 12 else "afternoon" if int(hour) < 18 else "evening"
    return time_named(plain(text)) if len(text) < 20 else None


def _by_the_clock(hours: np.ndarray, times: Sequence[str]) -> list[np.ndarray]:
    spans = dict(_HOURS)
    if np.nanmax(hours) < spans["evening"][0] and "afternoon" not in times:
        spans["evening"] = (_EARLY_EVENING, 24)
    marks = [
        (hours >= start) & (hours < end) if start < end else (hours >= start) | (hours < end)
        for start, end in (spans[one] for one in times)
    ]
    return [~np.isnan(hours), *marks]
