"""Whole columns of dates and times of day."""

import re
from datetime import date, datetime

import numpy as np

from ..project.catalogue import Kind
from ..project.values import Cell
from ..words.text import name_words
from . import wordlists
from .coded import Coded, mapped, pieces
from .columns import RawColumn
from .moments import read_clock
from .options import ImportOptions, given_for
from .source import Source

_ISO = re.compile(
    r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[ T](?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2})?"
)


def plain_dates(column: RawColumn) -> tuple[Kind, np.ndarray] | None:
    """Where all are ISO 8601 with no zone, which leaves nothing to ask or assume."""
    if not column.is_written_as(_ISO):
        return None
    if any(float in map(type, piece) for piece in pieces(column.filled)):
        return None
    try:
        moments = np.concatenate([np.array(one, "datetime64[s]") for one in pieces(column.filled)])
    except ValueError:  # The 30th of February.
        return None
    days = moments.astype("datetime64[D]")
    kind, moments = ("date", days) if (days == moments).all() else ("datetime", moments)
    return kind, mapped(datetime.isoformat if kind == "datetime" else date.isoformat, moments)


def holds_clocks(header: str) -> bool:
    return any(word in wordlists.words("dates", "clock_headers") for word in name_words(header)[:1])


def join_date_and_time(source: Source, options: ImportOptions) -> None:
    """Where a day's readings are told apart by a column of times."""
    days = [header for header, kind in source.kinds.items() if kind == "date"]
    clocks = [
        header for header, kind in source.kinds.items() if kind == "text" and holds_clocks(header)
    ]
    if len(days) != 1 or len(clocks) != 1 or given_for(options.kinds, clocks[0]):
        return
    dates, times = Coded.of(source.columns[days[0]]), Coded.of(source.columns[clocks[0]])
    read = mapped(lambda cell: (clock := read_clock(str(cell))) and f"T{clock}", times.entries)
    if (mapped(bool, read, bool)[times.codes] | ~dates.where(bool)).all():
        pairs, codes = np.unique(
            dates.codes.astype(np.int64) * len(read) + times.codes, return_inverse=True
        )

        def joined(pair: int) -> Cell:
            day = dates.entries[pair // len(read)]
            return day and day + read[pair % len(read)]

        source.columns[days[0]] = Coded(codes, mapped(joined, pairs)).take(slice(None))
        source.kinds[days[0]] = "datetime"
        apart = ("Keep them apart", {"kinds": {clocks[0]: "text"}})
        source.assume(f"Added the times in {clocks[0]} to the dates in {days[0]}.", apart)
