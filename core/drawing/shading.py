"""The figure that an answer gives each feature, by which the map is shaded."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell
from ..query.fields import find_field
from ..query.grouping import worded
from ..query.query import Query
from ..query.result import Result, ResultColumn

_MOST_GROUPS = 100_000


@dataclass(frozen=True, eq=False)
class Shading:
    layer: str
    figures: ResultColumn
    """One for each row of the layer; blank where the answer gives none."""
    blank_means: str = "No figure"


def shading_of(snapshot: Snapshot, results: Sequence[Result]) -> Shading | None:
    """From the first result that has exactly one figure for each of several features."""
    for result in results:
        if result.query and 1 < result.row_count <= _MOST_GROUPS:
            with suppress(FieldhandError):  # Its layer or column may have gone since.
                if found := _shading(snapshot, result, result.query):
                    return found
    return None


def _shading(snapshot: Snapshot, result: Result, query: Query) -> Shading | None:
    figures = next((c for c in result.columns[: result.leading] if c.is_figure), None)
    if figures is None or figures.values.kind == "text":
        return None
    found = (_of_groups if query.group_by else _of_rows)(snapshot, result, query)
    if found is None:
        return None
    table, lines = found
    spread = replace(figures, values=figures.values.take(lines))
    if spread.values.blank.all():
        return None
    # A plot that nobody has been to is not a plot with a total of 0.
    is_empty = _holding_nothing(snapshot, query, table) & ~(np.abs(spread.values.data) > 0)
    if not is_empty.any() or is_empty.all():
        return Shading(table.name, spread)
    kept = replace(figures, values=figures.values.take(np.where(is_empty, -1, lines)))
    if (spread.values.blank & ~is_empty).any():
        return Shading(table.name, kept)
    return Shading(table.name, kept, f"No {snapshot.table(query.layer).layer.nouns} recorded")


def _holding_nothing(snapshot: Snapshot, query: Query, table: Table) -> np.ndarray:
    """The features that have no row of the question's layer at all, whatever its conditions."""
    subject = snapshot.table(query.layer)
    by = query.group_by[0].column if query.group_by else None
    field = find_field(snapshot, subject, by).linked() if by else None
    if field is None or field.table is not table or field.join is None:
        return np.zeros(len(table), bool)
    return ~field.join.up(np.ones(len(subject), bool), len(table))


def _of_groups(snapshot: Snapshot, result: Result, query: Query) -> tuple[Table, np.ndarray] | None:
    """The layer, and each feature's line in the result. Plots grouped by soil share a line."""
    if len(query.group_by) > 1 or query.group_by[0].step is not None:
        return None
    field = find_field(snapshot, snapshot.table(query.layer), query.group_by[0].column)
    if field.linked().table.shapes:
        field = field.linked()
    table = field.table
    is_a_place = field.is_key or table.layer.shape != "point"
    if not table.shapes or not is_a_place or len(table) > _MOST_GROUPS:
        return None

    def spelt(name: Cell) -> Cell:
        """As the engine tells groups apart: `Clay` and `clay` are one, unless they are IDs."""
        return name.strip().casefold() if isinstance(name, str) and is_loose else name

    names = result.columns[0].values.cells()
    is_loose = not field.is_key and len({str(n).strip().casefold() for n in names}) == len(names)
    line_of = {spelt(name): line for line, name in enumerate(names) if name is not None}
    own = worded(field, field.own).cells()
    lines = np.array([line_of.get(spelt(name), -1) for name in own], np.intp)
    if table.name == query.layer and table.name in result.highlight:
        lines[~np.isin(table.fids, result.highlight[table.name])] = -1  # Left out by a condition.
    return table, lines


def _of_rows(snapshot: Snapshot, result: Result, query: Query) -> tuple[Table, np.ndarray] | None:
    """As in "the biomass of each pond"; a plain list of ponds asks for no figure."""
    features = result.row_features
    if features is None or not query.show or len(features.fids) != result.row_count:
        return None
    table = snapshot.table(features.layer)
    if table.layer.shape != "polygon" or not len(table):
        return None
    rows = np.minimum(np.searchsorted(table.fids, features.fids), len(table) - 1)
    is_there = table.fids[rows] == features.fids
    if np.bincount(rows[is_there], minlength=1).max() > 1:
        return None
    lines = np.full(len(table), -1)
    lines[rows[is_there]] = np.flatnonzero(is_there)
    return table, lines
