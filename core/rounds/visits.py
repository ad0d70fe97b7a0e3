"""Visits that are overdue, by each log's own rhythm."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from ..project.snapshot import Snapshot, Table
from ..query import joins
from ..words import dates
from ..words.text import counted, identity, listed, name_words, stem
from .faults import Finding, moment, owner_of
from .probes import subject

_FEWEST_GAPS = 3
_STEADY_SHARE = 0.7
_ENDED = {"sold", "dead", "died", "culled", "slaughtered", "harvested", "empty", "fallow", "dry",
          "drained", "closed", "retired", "inactive", "removed", "felled", "gone",
          "resting"}  # fmt: skip
_EVENTS = ("harvest", "sale", "treatment", "drench", "spray", "repair", "delivery", "purchase",
           "collection", "stocking", "transfer", "movement", "incident")  # fmt: skip


def _is_of_events(table: Table) -> bool:
    """Such a log has an entry when something happens, and its silence says nothing."""
    deaths = table.layer.meaning("deaths")
    figures = [column for column in table.layer.columns if column.is_quantity]
    if deaths and len(figures) == 1 and not (table.values[deaths.name].data == 0).any():
        return True
    return bool(set(map(stem, name_words(table.name))) & set(map(stem, _EVENTS)))


def _rhythm(gaps: np.ndarray) -> tuple[float, float] | None:
    """The usual gap in days, and the longest that is not late. None if it is not steady."""
    if len(gaps) < _FEWEST_GAPS:
        return None
    usual = float(np.median(gaps))
    if np.mean(np.abs(gaps - usual) <= usual / 2) < _STEADY_SHARE:
        return None
    # The second allows for weekends.
    return usual, max(1.5 * usual, float(np.quantile(gaps, 0.9, method="lower")))


def overdue(snapshot: Snapshot, table: Table, today: date) -> Iterator[Finding]:
    if table.log is None:
        return
    days = table.values[table.log.time.name].data // dates.DAY
    now, owner = dates.to_seconds(today) // dates.DAY, owner_of(table)
    owners = table.values[owner.name].classes[0] if owner else np.zeros(len(table), dtype=int)
    rows = np.flatnonzero((days <= now) & (owners >= 0))
    rows = rows[np.lexsort((days[rows], owners[rows]))]
    is_same = np.diff(owners[rows]) == 0
    steps = np.where(is_same, np.diff(days[rows]), 0)
    whole = _rhythm(steps[steps > 0])
    if whole is None or (whole[0] > 1 and _is_of_events(table)):
        return
    lasts = np.flatnonzero(np.append(~is_same, True))
    firsts, waits = np.append(0, lasts[:-1] + 1), now - days[rows[lasts]]
    has_ended = _has_ended(snapshot, table)[rows[lasts]]
    late, ended = [], []
    for at in np.flatnonzero(waits > 1).tolist():
        gaps = steps[firsts[at] : lasts[at]]
        usual, longest = _rhythm(gaps[gaps > 0]) or whole
        if waits[at] > longest:
            (ended if has_ended[at] else late).append((int(rows[lasts[at]]), int(waits[at]), usual))
    late.sort(key=lambda one: -one[1])

    def tell(place: int) -> tuple[str, str]:
        row, wait, usual = late[place]
        every = "day" if round(usual) == 1 else counted(round(usual), "day")
        return subject(table, row), (
            f"last entry {moment(days[row] * dates.DAY)}, {counted(wait, 'day')} ago;"
            f" usually every {every}"
        )

    passed = listed((subject(table, row) for row, _, _ in ended), most=5)
    yield Finding(
        "overdue",
        table,
        "the wait since the last entry is over one and a half times the usual gap, and longer than"
        " nine gaps in ten.",
        np.array([row for row, _, _ in late], dtype=np.int64),
        counted(len(late), "overdue visit"),
        tell,
        [f"Not counted, being marked as sold, dead, empty or the like: {passed}."] * bool(ended),
    )


def _has_ended(snapshot: Snapshot, table: Table) -> np.ndarray:
    """For each row, whether it or its subject's own record says that there is no more to visit."""
    ended = _is_marked(table)
    owner = owner_of(table)
    if owner and (hop := joins.link_hop(snapshot, table, owner)):
        ended |= joins.follow(snapshot, (hop,)).down(_is_marked(hop.target))
    return ended


def _is_marked(table: Table) -> np.ndarray:
    marked = np.zeros(len(table), dtype=bool)
    for column in table.layer.columns:
        if column.meaning in ("status", "health"):
            values = table.values[column.name]
            codes = {identity(code): word for code, word in column.codes.items()}
            words = [set(name_words(codes.get(identity(one), str(one)))) for one in values.distinct]
            says = [
                bool(one & _ENDED) and not one & {"not", "partly", "partially"} for one in words
            ]
            marked |= np.array([*says, False])[values.classes[0]]
    return marked
