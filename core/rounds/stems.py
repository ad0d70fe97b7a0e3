"""Stems that shrank, and dead trees that are alive again."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..words import units
from ..words.numbers import with_unit
from ..words.text import counted, identity, name_words
from . import censuses
from .censuses import Comparison, Side, unmarked
from .faults import Finding, figure
from .tags import Tagging, size_of

_SLACK_MM, _SLACK_SHARE, _SLACK_WITH_NO_UNIT = 5, 0.02, 0.05
_DEAD = {"dead", "died", "snag", "muerto", "muerta", "morto", "morta", "mort", "tot", "mati"}
_BESIDE_DEAD = {"standing", "fallen", "down", "tree", "stem", "found"}
_ALIVE = {"alive", "live", "living", "healthy", "good", "fair", "poor", "diseased", "stressed",
          "sick", "damaged", "declining", "dying", "ok", "normal", "vivo", "viva", "vivant",
          "lebend", "hidup", "sano", "sehat"}  # fmt: skip


def remeasured(snapshot: Snapshot, tagged: Mapping[str, list[Tagging]]) -> Iterator[Finding]:
    for comparison in censuses.in_two_layers(snapshot, tagged):
        yield from (*_shrinking(comparison), *_revived(comparison))
    for name, ways in tagged.items():
        table = snapshot.tables[name]
        for comparison in censuses.in_paired_columns(
            table, ways[0].name if ways else table.row_name
        ):
            yield from (*_shrinking(comparison), *_revived(comparison))
        logs = ((way, censuses.in_one_log(way, np.ones(len(table), bool))) for way in ways)
        way, every = next((pair for pair in logs if pair[1]), (None, None))
        if way is None or every is None:
            continue
        # A census that missed a stem is stepped over.
        size = size_of(table)
        if size and (sized := censuses.in_one_log(way, table.values[size.name].data > 0)):
            yield from _shrinking(sized)
        if known := censuses.in_one_log(way, ~np.isnan(_lives(table, every.after.states))):
            yield from _revived(known)


def _life(word: str, has_letters: bool) -> float:
    words = set(name_words(word))
    if (words & _DEAD and words <= _DEAD | _BESIDE_DEAD) or (has_letters and words == {"d"}):
        return 0
    is_alive = words & _ALIVE and not words & {"not", "no", *_DEAD}
    return 1 if is_alive or (has_letters and words in ({"a"}, {"l"})) else math.nan


def _lives_by(table: Table, column: Column) -> np.ndarray:
    values, header = table.values[column.name], set(name_words(column.name))
    codes = {identity(code): word for code, word in column.codes.items()}
    words = [codes.get(identity(one), identity(one)) for one in values.distinct]
    if header & {"alive", "live", "dead"} and set(words) <= {
        "true",
        "false",
        "1",
        "0",
        "yes",
        "no",
    }:
        lives = [float((word in ("true", "1", "yes")) != ("dead" in header)) for word in words]
    else:
        # Among grades A to D, a D is not dead.
        has_letters = not {"b", "c"} <= set(words) and unmarked(column)[1].meaning != "health"
        lives = [_life(word, has_letters) for word in words]
    return np.array([*lives, math.nan])[values.classes[0]]


def _lives(table: Table, states: Sequence[Column]) -> np.ndarray:
    """1 for alive, 0 for dead, and NaN where the row does not say."""
    return np.fmin.reduce([np.full(len(table), np.nan), *(_lives_by(table, c) for c in states)])


def _said(side: Side, place: int, column: Column, what: str) -> str:
    return f"{what} {side.when(int(side.rows[place])) or f'in {column.name}'}"


def _revived(comparison: Comparison) -> Iterator[Finding]:
    before, after = comparison.before, comparison.after
    was, now = (_lives(side.table, side.states)[side.rows] for side in (before, after))
    if not np.isfinite(was + now).any():
        return
    found = np.flatnonzero((was == 0) & (now == 1))

    def tell(place: int) -> tuple[str, str]:
        at = int(found[place])
        dead, alive = (
            _said(before, at, before.states[0], "dead"),
            _said(after, at, after.states[0], "alive"),
        )
        return comparison.name(int(after.rows[at])), f"{dead}, but {alive}"

    noun = "dead stem" if after.size else "dead one"
    yield Finding(
        "revived",
        after.table,
        "recorded as dead at one census, and as alive at the next.",
        after.rows[found],
        f"{counted(len(found), noun)} alive again",
        tell,
    )


def _diameters(side: Side, column: Column, in_mm: bool) -> np.ndarray:
    plain, data = unmarked(column)[1], side.table.values[column.name].data[side.rows]
    data = np.where(data > 0, data, np.nan) / (math.pi if plain.meaning == "girth" else 1)
    return units.convert(data, plain.unit, "mm") if in_mm and plain.unit else data


def _shrinking(comparison: Comparison) -> Iterator[Finding]:
    before, after = comparison.before, comparison.after
    first, second = before.size, after.size
    if not (first and second and first.is_number and second.is_number):
        return
    in_mm = all(units.comparable(unmarked(column)[1].unit, "mm") for column in (first, second))
    was, now = _diameters(before, first, in_mm), _diameters(after, second, in_mm)
    if not np.isfinite(was + now).any() or not (in_mm or 0.5 < np.nanmedian(now / was) < 5):
        return  # The two are in different units, and which is not known.
    slack = np.maximum(_SLACK_MM, _SLACK_SHARE * was) if in_mm else _SLACK_WITH_NO_UNIT * was
    loss = np.round(was - now, 6)
    is_dead = np.logical_or(*(_lives(s.table, s.states)[s.rows] == 0 for s in (before, after)))
    moved = np.zeros(len(was), dtype=bool)
    if before.height_of_measure and after.height_of_measure:
        low = before.table.values[before.height_of_measure.name]
        high = after.table.values[after.height_of_measure.name]
        if low.kind != "text" and high.kind != "text":
            moved = np.abs(high.data[after.rows] - low.data[before.rows]) > 0.05
    found = np.flatnonzero((loss > slack) & ~is_dead & ~moved)
    found = found[np.argsort(now[found] / was[found], kind="stable")]

    def size(side: Side, column: Column, at: int) -> str:
        held = figure(side.table.values[column.name].data[side.rows[at]])
        return _said(side, at, column, with_unit(held, unmarked(column)[1].unit))

    def tell(place: int) -> tuple[str, str]:
        at = int(found[place])
        told = f"{size(before, first, at)}, then {size(after, second, at)}"
        return comparison.name(int(after.rows[at])), told

    excused = {
        "that shrank by less": (loss > 0) & (loss <= slack),
        "that were dead": (loss > slack) & is_dead,
        "measured at another height": (loss > slack) & ~is_dead & moved,
    }
    left = ", ".join(f"{rows.sum():,} {why}" for why, rows in excused.items() if rows.any())
    by = f"{_SLACK_MM} mm and over {_SLACK_SHARE:.0%}" if in_mm else f"{_SLACK_WITH_NO_UNIT:.0%}"
    yield Finding(
        "shrinking",
        after.table,
        f"a stem's diameter fell by over {by} from one census to the next.",
        after.rows[found],
        counted(len(found), "shrinking stem"),
        tell,
        [f"Not counted: {left}."] * bool(left),
    )
