"""Which of a file's columns and rows are which of a layer's."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import shapely

from ..project import words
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


def classes_named(held: Values, cells: Iterable[Cell]) -> dict[str, list[int]]:
    """`held.by_identity` for these cells alone, which spares a day's rows a million IDs."""
    wanted, distinct = {identity(cell) for cell in cells}, held.classes[1]
    likely = np.arange(len(distinct))
    if held.kind == "text" and len(distinct) > 10 * len(wanted):
        marks = words.fingerprints(distinct.words)[distinct.data]
        likely = likely[np.isin(marks, [words.fingerprint(one) for one in wanted])]
    found: dict[str, list[int]] = {}
    for place in likely.tolist():
        if (name := identity(distinct.cell(place))) in wanted:
            found.setdefault(name, []).append(place)
    return found


def comparable(old: Values, new: Values) -> tuple[np.ndarray, np.ndarray]:
    """Both as numbers that are equal where a new cell is the same as another; -inf for a blank."""
    if "text" not in (old.kind, new.kind):
        mine, theirs = (np.nan_to_num(np.round(one.data, 9), nan=-np.inf) for one in (old, new))
        return mine, theirs
    numbers: dict[str, float] = {}
    theirs = [numbers.setdefault(identity(cell), len(numbers)) for cell in new.distinct]
    mine = np.append(np.full(len(old.classes[1]), -1.0), -np.inf)
    for name, places in classes_named(old, new.distinct).items():
        mine[places] = numbers[name]
    return mine[old.classes[0]], np.array([*theirs, -np.inf])[new.classes[0]]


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


def row_marks(columns: Sequence[Values]) -> np.ndarray:
    """Numbers that are equal where rows agree in all these columns."""
    marks, most = np.zeros(len(columns[0]), dtype=np.int64), 1
    for held in columns:
        classes, distinct = held.classes
        if most * (len(distinct) + 1) >= 2**63:
            marks, most = np.unique(marks, return_inverse=True)[1], len(marks)
        marks, most = marks * (len(distinct) + 1) + classes + 1, most * (len(distinct) + 1)
    return marks


def count_repeats(marks: np.ndarray) -> int:
    return int((np.diff(np.sort(marks)) == 0).sum())


def _tell_apart(table: Table, names: Sequence[str]) -> bool:
    repeats = count_repeats(row_marks([table.values[name] for name in names]))
    return len(table) - repeats >= _NEARLY_ALL * len(table)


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
    waiting, asking = np.flatnonzero(free[0]), np.flatnonzero(free[1])
    for mine, theirs in sides:
        waiting = waiting[_are_among(mine[waiting], theirs[asking])]
    groups = np.zeros(len(waiting) + len(asking), dtype=np.int64)
    for mine, theirs in sides:
        alike = np.unique(np.append(mine[waiting], theirs[asking]), return_inverse=True)[1]
        groups = np.unique(groups * len(groups) + alike, return_inverse=True)[1]
    old, new = groups[: len(waiting)], groups[len(waiting) :]
    offered, wanted = (np.bincount(side, minlength=len(groups)) for side in (old, new))
    # Within a group, the first new row takes the first old one, the second the second.
    order = np.argsort(new, kind="stable")
    asking, new = asking[order], new[order]
    turn = np.arange(len(new)) - (wanted.cumsum() - wanted)[new]
    is_paired = turn < offered[new]
    if only_unique:
        is_paired &= (offered[new] == 1) & (wanted[new] == 1)
        is_paired &= np.all([theirs[asking] != -np.inf for _, theirs in sides], axis=0)
    places = (offered.cumsum() - offered)[new] + turn
    paired = np.full(len(free[1]), -1)
    paired[asking[is_paired]] = waiting[np.argsort(old, kind="stable")][places[is_paired]]
    return paired


def _are_among(many: np.ndarray, few: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would sort the many."""
    few = np.append(np.sort(few), np.nan)
    return few[np.searchsorted(few, many)] == many
