"""Which of a file's columns and rows are which of a layer's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import shapely

from ..project.catalogue import Column, Layer
from ..project.snapshot import Table
from ..project.values import Cell, Values
from ..words import meanings
from ..words.text import identity
from . import wordlists
from .options import NONE, given_for

_ROW_IDS = ("_uuid", "instanceid", "meta-instanceid", "key", "uuid")
"""A form gives each of its submissions one of these, which outlasts any correction."""
_NEARLY_ALL = 0.98
_TOO_VAGUE = (None, "identifier", "remarks", "person")


def _bare(header: str) -> str:
    return "".join(meanings.split_unit(header)[0])


def _meaning(header: str) -> str | None:
    found = (
        meanings.find_meaning(header, holds, meanings.split_unit(header)[1], 1, "")
        for holds in ("number", "time", "text")
    )
    return next((one.name for one in found if one), None)


def match_columns(
    headers: Sequence[str], layer: Layer, stated: Mapping[str, str]
) -> dict[str, Column]:
    """By name; else by name without its unit; else by meaning. Each column is matched once."""
    wanted = {header: name for header in headers if (name := given_for(stated, header))}
    found = {header: layer.column(name) for header, name in wanted.items() if name != NONE}
    for of_header, of_column in (
        (str.casefold, lambda column: column.name.casefold()),
        (_bare, lambda column: _bare(column.name)),
        (_meaning, lambda column: None if column.meaning in _TOO_VAGUE else column.meaning),
    ):
        free = [header for header in headers if header not in found and header not in wanted]
        for header in free:
            mark = of_header(header)
            alike = [
                c
                for c in layer.columns
                if c not in found.values() and mark and of_column(c) == mark
            ]
            if len(alike) == 1 and sum(of_header(other) == mark for other in free) == 1:
                found[header] = alike[0]
    return found


def holds_names(header: str, cells: Sequence[Cell], known: Values) -> bool:
    """Small numbers agree by chance, so for them the header must suggest it too."""
    names = {identity(cell) for cell in cells[:1000] if cell not in (None, "")}
    found = names & known.by_identity.keys()
    is_telling = (
        wordlists.place_word(header)
        or meanings.is_identifier(header)
        or not any(name.isdecimal() for name in found)
    )
    return bool(is_telling) and 2 * len(found) > len(names)


def comparable(old: Values, new: Values) -> tuple[np.ndarray, np.ndarray]:
    """Both as numbers that are equal where the cells are the same, with -inf for a blank."""
    numbers: dict[str, float] = {}

    def numbered(side: Values) -> np.ndarray:
        if "text" not in (old.kind, new.kind):
            return np.nan_to_num(np.round(side.data, 9), nan=-np.inf)
        distinct = (numbers.setdefault(identity(cell), len(numbers)) for cell in side.distinct)
        return np.array([*distinct, -np.inf])[side.classes[0]]

    return numbered(old), numbered(new)


def naming_columns(table: Table, shared: Sequence[str]) -> list[str]:
    """The columns that tell one row from another, if the file has them all."""
    layer, time = table.layer, table.time
    if own := [
        name for name in shared if name.casefold() in _ROW_IDS and table.values[name].is_unique
    ]:
        return own[:1]
    if layer.key:
        names = [layer.key]
        # A running number may start again with each day's sheet, or in each plot.
        is_counted = layer.column(layer.key).kind == "integer"
        if is_counted:
            names += [c.name for c in layer.columns if _is_a_place(c) and c.name in shared]
        # On its first day a log has one row for each pond, and looks like a register of them.
        if time and (is_counted if table.log else time.meaning == "date"):
            names.append(time.name)
        return list(dict.fromkeys(names)) if set(names) <= set(shared) else []
    if table.log:
        names = [one.name for one in (table.log.owner, table.log.time) if one]
    elif time:
        labels = (
            c for c in layer.columns if c.link or c.meaning == "identifier" or c.kind == "text"
        )
        names = [time.name, *[c.name for c in labels if c.meaning != "remarks"][:2]]
    else:
        names = [column.name for column in table.numbering or ()]
    if not names or not set(names) <= set(shared):
        return []
    # Where a pond is fed twice a day, its second row of the day does not correct the first.
    more = [
        [c.name]
        for c in layer.columns
        if c.name in shared and c.name not in names and not c.is_number
        if c.meaning not in ("remarks", "person")
    ]
    return next((names + one for one in ([], *more) if _tell_apart(table, names + one)), [])


def _is_a_place(column: Column) -> bool:
    return not column.is_quantity and bool(wordlists.place_word(column.name))


def _tell_apart(table: Table, names: Sequence[str]) -> bool:
    rows = np.zeros(len(table), dtype=np.int64)
    for name in names:
        classes = table.values[name].classes[0]
        rows = np.unique(rows * (len(table) + 1) + classes + 1, return_inverse=True)[1]
    return rows.max(initial=-1) + 1 >= _NEARLY_ALL * len(table)


def places(old: np.ndarray, new: np.ndarray, near: float) -> tuple[np.ndarray, np.ndarray]:
    """Shapes as numbers that are equal where their middles coincide, with -inf for none."""
    middles = shapely.centroid(np.concatenate([old, new]))
    _, first, alike = np.unique(
        np.nan_to_num(shapely.bounds(middles)[:, :2]),
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    asked, found = shapely.STRtree(middles[first]).query(middles[first], "dwithin", near)
    numbers = np.arange(len(first), dtype=float)
    np.minimum.at(numbers, asked, found)
    numbers = np.where(shapely.is_missing(middles), -np.inf, numbers[alike.ravel()])
    return numbers[: len(old)], numbers[len(old) :]


def pair_rows(
    sides: Sequence[tuple[np.ndarray, np.ndarray]],
    free: tuple[np.ndarray, np.ndarray],
    only_unique: bool,
) -> np.ndarray:
    """For each new row, an old row of its own that agrees with it in these columns, or -1."""
    old, new = zip(*sides, strict=True)
    candidates = free[0].copy()
    for mine, theirs in sides:
        candidates[candidates] = np.isin(mine[candidates], theirs[free[1]])
    waiting: dict[tuple[float, ...], list[int]] = defaultdict(list)
    asking: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for side, columns, rows in (
        (waiting, old, np.flatnonzero(candidates)),
        (asking, new, np.flatnonzero(free[1])),
    ):
        for row, cells in zip(
            rows.tolist(),
            zip(*(column[rows].tolist() for column in columns), strict=True),
            strict=True,
        ):
            side[cells].append(row)
    paired = np.full(len(free[1]), -1)
    for cells, rows in asking.items():
        found = waiting.get(cells, [])
        is_sure = len(found) == len(rows) == 1 and -np.inf not in cells
        if is_sure or not only_unique:
            paired[rows[: len(found)]] = found[: len(rows)]
    return paired
