"""Finds the same stems measured twice: in one log, in two layers, or in paired columns."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.joins import by_link
from ..words import dates, meanings
from ..words.text import name_words, natural_order
from .faults import moment
from .tags import (
    CENSUS_DAYS,
    SAME_SPOT_M,
    Tagging,
    codes_of,
    combined,
    is_shared,
    size_of,
    words_of,
)

_YEAR = re.compile(r"(?<![0-9])(19|20)[0-9]{2}(?![0-9])")
_EARLIER = {"prev", "previous", "old", "initial", "first", "before", "start", "prior", "last"}
_LATER = {"new", "current", "now", "final", "second", "after", "end", "latest"}
_HEIGHTS_OF_MEASURE = {"hom", "pom"}
_FEWEST_TO_CORRELATE = 20


@dataclass(frozen=True, eq=False)
class Side:
    """One measurement of each stem."""

    table: Table
    rows: np.ndarray
    size: Column | None
    states: tuple[Column, ...]
    height_of_measure: Column | None
    when: Callable[[int], str]


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Side
    after: Side
    name: Callable[[int], str]
    """Of a row of the later table."""


def _side(table: Table, rows: np.ndarray, when: Callable[[int], str]) -> Side:
    columns = table.layer.columns
    states = tuple(c for c in columns if _kind(c.name, c.meaning) == "state")
    height = next((c for c in columns if _kind(c.name, c.meaning) == "height"), None)
    return Side(table, rows, size_of(table), states, height, when)


def _kind(header: str, meaning: str | None) -> str | None:
    words = set(meanings.split_unit(header)[0])
    if meaning in ("diameter", "girth"):
        return "size"
    if meaning in ("status", "health") or words in ({"alive"}, {"dead"}, {"fate"}, {"live"}):
        return "state"
    if meaning is None and len(words) == 1 and header.casefold().endswith("status"):
        return "state"  # A second status, under a run-together header.
    return "height" if words and words <= _HEIGHTS_OF_MEASURE else None


def _when(table: Table, census: Column | None = None) -> Callable[[int], str]:
    def when(row: int) -> str:
        times = table.values[table.time.name] if table.time else None
        if times is not None and not times.blank[row]:
            return f"on {moment(times.data[row])}"
        if census:
            return f"in {table.layer.label_of(census)} {table.values[census.name].cell(row)}"
        return f"in {table.layer.label}"

    return when


def in_one_log(tagging: Tagging, usable: np.ndarray) -> Comparison | None:
    """Each usable row against the one before it. A tag used twice in a census is passed over."""
    table, things = tagging.table, tagging.things
    times = _order_in_time(tagging)
    if times is None:
        return None
    is_plain = (things >= 0) & ~is_shared(combined([things, tagging.occasions]))
    rows = np.flatnonzero(usable & is_plain & ~np.isnan(times))
    rows = rows[np.lexsort((times[rows], things[rows]))]
    again = np.flatnonzero(np.diff(things[rows]) == 0)
    when = _when(table, tagging.census)
    sides = (_side(table, rows[again], when), _side(table, rows[again + 1], when))
    return Comparison(*sides, tagging.name) if len(again) else None


def _order_in_time(tagging: Tagging) -> np.ndarray | None:
    table = tagging.table
    census = table.values[tagging.census.name] if tagging.census else None
    if census is not None and census.kind != "text":
        return census.data
    if table.time:
        return table.values[table.time.name].data
    if census is None or len({re.sub("[0-9]+", "", str(one)) for one in census.distinct}) > 1:
        return None  # Words do not say which came first.
    ordered = sorted(census.distinct, key=natural_order)
    return np.array([*map(ordered.index, census.distinct), np.nan])[census.classes[0]]


def in_paired_columns(table: Table, name: Callable[[int], str]) -> Iterator[Comparison]:
    """`dbh_2013` and `dbh_2018`, or `previous_dbh` and `dbh`."""
    marked: dict[float, dict[str, Column]] = {}
    for column in table.layer.columns:
        mark, plain = unmarked(column)
        if kind := _kind(plain.name, plain.meaning):
            marked.setdefault(mark, {}).setdefault(kind, column)
    if any(0 <= mark < np.inf for mark in marked):
        marked.pop(np.inf, None)  # Beside numbered censuses, a plain column could be of any.
    rows = np.arange(len(table))

    def side(columns: dict[str, Column]) -> Side:
        states = (columns["state"],) if "state" in columns else ()
        return Side(table, rows, columns.get("size"), states, columns.get("height"), lambda _: "")

    for earlier, later in pairwise(sorted(marked)):
        before, after = side(marked[earlier]), side(marked[later])
        if not 0 <= earlier < 1900 or _mostly_grew(before, after):
            yield Comparison(before, after, name)


def unmarked(column: Column) -> tuple[float, Column]:
    """Where a header comes among the censuses, and the column as it would be without that."""
    words = name_words(re.sub(r"(?<=[A-Za-z])(?=[0-9]+(?![0-9]))", " ", column.name))
    marks = [word for word in words if word.isdecimal() or word in _EARLIER | _LATER]
    if len(marks) != 1 or (column.meaning and not column.name[-1].isdecimal()):
        return np.inf, column
    header = " ".join(word for word in words if word not in (marks[0], "census", "t", "c"))
    unit = column.unit or (meanings.split_unit(header)[1] if column.is_number else None)
    sense = meanings.find_meaning(header, "number" if column.is_number else "text", unit, 1, "")
    mark = float(marks[0]) if marks[0].isdecimal() else -1 if marks[0] in _EARLIER else np.inf
    plain = {"name": header, "unit": unit, "meaning": sense and sense.name}
    return mark, column.model_copy(update=plain)


def _mostly_grew(before: Side, after: Side) -> bool:
    """`dbh1` and `dbh2` may as well be two stems, or two ways across one."""
    if not (before.size and after.size):
        return not (before.size or after.size)
    gain = after.table.values[after.size.name].data - before.table.values[before.size.name].data
    return bool((gain > 0).sum() >= 2.5 * max((gain < 0).sum(), 1))


def in_two_layers(snapshot: Snapshot, tagged: Mapping[str, list[Tagging]]) -> list[Comparison]:
    stands = [ways for ways in tagged.values() if ways and size_of(ways[0].table)]
    found: dict[str, list[tuple[float, Comparison]]] = {}
    for one, other in combinations(stands, 2):
        lead = _lead(one[0].table, other[0].table)
        earlier, later = (one, other) if lead > 0 else (other, one)
        matches = (_matched(snapshot, a, b) for b in later for a in earlier) if lead else ()
        if match := next(filter(None, matches), None):
            found.setdefault(later[0].table.name, []).append((abs(lead), match))
    return [min(options, key=lambda pair: pair[0])[1] for options in found.values()]


def _lead(one: Table, other: Table) -> float:
    """Roughly how many years `other` comes after `one`; 0 if that cannot be told."""
    times = [t.values[t.time.name].data if t.time else np.empty(0) for t in (one, other)]
    if all(np.isfinite(held).any() for held in times):
        days = float(np.nanmedian(times[1]) - np.nanmedian(times[0])) / dates.DAY
        return days / 365 if abs(days) > CENSUS_DAYS else 0
    years = [_YEAR.search(table.name) for table in (one, other)]
    if years[0] and years[1]:
        return int(years[1][0]) - int(years[0][0])
    numbers = [re.search(r"(?i)(census|survey|inventory)\D?([0-9]+)", t.name) for t in (one, other)]
    if numbers[0] and numbers[1]:
        return int(numbers[1][2]) - int(numbers[0][2])
    words = [set(name_words(table.name)) for table in (one, other)]
    ranks = [bool(held & _LATER) - bool(held & _EARLIER) for held in words]
    return ranks[1] - ranks[0]


def _matched(snapshot: Snapshot, earlier: Tagging, later: Tagging) -> Comparison | None:
    if len(earlier.columns) != len(later.columns):
        return None
    pairs = list(zip(earlier.columns, later.columns, strict=True))
    if any(not words_of(a.name) & words_of(b.name) for a, b in pairs[1:]):
        return None
    old, new = earlier.table, later.table
    codes = combined([_in_common(old.values[a.name], new.values[b.name]) for a, b in pairs])
    first, second = codes[: len(old)], codes[len(old) :]
    row_of = np.full(codes.max() + 2, -1)
    alone = np.flatnonzero((first >= 0) & ~is_shared(first))
    row_of[first[alone]] = alone
    rows = np.flatnonzero((row_of[second] >= 0) & ~is_shared(second))
    before, after = _side(old, row_of[second[rows]], _when(old)), _side(new, rows, _when(new))
    if 2 * len(rows) < min(len(old), len(new)) or not _are_the_same(snapshot, before, after):
        return None
    return Comparison(before, after, later.name)


def _in_common(old: Values, new: Values) -> np.ndarray:
    """The classes of both columns' rows, end to end, by the first one's numbering."""
    codes = codes_of(old)
    theirs = np.append(codes, codes.max() + 1)[by_link(new, old).parent]
    return np.concatenate([codes, np.where(new.blank, -1, theirs)])


def _are_the_same(snapshot: Snapshot, before: Side, after: Side) -> bool:
    """Two plots may both number their trees from 1."""
    old, new = before.table, after.table
    here, there = snapshot.on_plane(old), snapshot.on_plane(new)
    if here and there:
        apart = np.hypot(*(here.xy[before.rows] - there.xy[after.rows]).T)
        if np.isfinite(apart).any():
            return bool(np.nanmedian(apart) <= SAME_SPOT_M)
    assert before.size and after.size
    sizes = np.array([old.values[before.size.name].data[before.rows],
                      new.values[after.size.name].data[after.rows]])  # fmt: skip
    sizes = sizes[:, (sizes > 0).all(axis=0)]
    if sizes.shape[1] >= _FEWEST_TO_CORRELATE:
        return bool(np.min(np.corrcoef(sizes.argsort().argsort())) >= 0.5)
    kinds = old.layer.meaning("species"), new.layer.meaning("species")
    if not (kinds[0] and kinds[1]):
        return True
    codes = _in_common(old.values[kinds[0].name], new.values[kinds[1].name])
    return bool(np.mean(codes[before.rows] == codes[len(old) + after.rows]) >= 0.7)
