"""Which of a file's columns and rows are which of a layer's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..project.catalogue import Column, Layer
from ..project.snapshot import Table
from ..project.values import Values
from ..words import meanings
from ..words.text import identity
from .options import NONE, given_for

_ROW_IDS = ("_uuid", "instanceid", "meta-instanceid", "key", "uuid")
"""A form gives each of its submissions one of these, which outlasts any correction."""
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
    if table.log:
        names = (
            [layer.key]
            if layer.key
            else [one.name for one in (table.log.owner, table.log.time) if one]
        )
    elif layer.key:
        # On its first day a log has one row for each pond, and looks like a register of them.
        names = [layer.key, *([time.name] if time and time.meaning == "date" else [])]
    elif time:
        names = [
            c.name
            for c in layer.columns
            if c == time or c.link or c.meaning == "identifier" or c.kind == "text"
        ][:3]
    else:
        names = [column.name for column in table.numbering or ()]
    return names if set(names) <= set(shared) else []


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
