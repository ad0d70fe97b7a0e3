"""Values that are possible but look like slips. They are warned of, and never refused."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np
import shapely

from ..project import blobs
from ..project.catalogue import Column
from ..project.changes import LayerEdit, RowChange
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell
from ..query import joins
from ..words import dates
from ..words.numbers import exact, with_unit
from ..words.text import identity, name_words, sentence

_JUMP = 10
_MOST_SAID = 12
_MOST_COMPARED = 1000
_POSITIONS = ("easting", "northing", "longitude", "latitude")
_LOOKS_AHEAD = {"due", "next", "planned", "expected", "expiry", "expires", "until", "target"}


def doubts(snapshot: Snapshot, edit: LayerEdit, today: date) -> list[str]:
    table = snapshot.table(edit.layer.name)
    rows = [row for row in edit.rows if row.new]
    said = list(
        dict.fromkeys(
            [
                *_twins(table, edit),
                *_future_dates(table, rows, today),
                *_strays(snapshot, table, rows[:_MOST_COMPARED]),
                *_jumps(table, rows[:_MOST_COMPARED]),
            ]
        )
    )
    more = [f"… and {len(said) - _MOST_SAID:,} more like these."] * (len(said) > _MOST_SAID)
    return [*said[:_MOST_SAID], *more]


def _written(row: RowChange, column: Column) -> Cell:
    """None where the change leaves this cell alone."""
    cell = row.new.cells.get(column.name) if row.new else None
    return None if row.old and row.old.cells.get(column.name) == cell else cell


def _rows_with(table: Table, column: Column, cell: Cell) -> np.ndarray:
    values = table.values[column.name]
    if column.is_time:
        moment = dates.read_iso(str(cell))
        return values.data == (dates.to_seconds(moment) if moment else np.nan)
    return np.isin(values.classes[0], values.by_identity.get(identity(cell), []))


def _twins(table: Table, edit: LayerEdit) -> Iterator[str]:
    layer = table.layer
    naming = [layer.column(layer.key)] if layer.key else []
    if table.log and not naming:
        naming = [column for column in (table.log.owner, table.log.time) if column]
    renamed = [row for row in edit.rows if any(_written(row, c) is not None for c in naming)]
    gone = [row.fid for row in edit.rows if row.fid and not row.new]
    stays = ~np.isin(table.fids, [*gone, *(row.fid for row in renamed if row.fid)])
    names = Counter(tuple(row.new.cells[c.name] for c in naming) for row in renamed if row.new)
    for name, times in names.most_common(_MOST_COMPARED):
        alike = [_rows_with(table, column, cell) for column, cell in zip(naming, name, strict=True)]
        if times > 1 or np.logical_and.reduce([stays, *alike]).any():
            words = ", ".join(map(str, name))
            yield (
                f"More than one {layer.noun} will be called {words}."
                if layer.key
                else f"There will be more than one {layer.noun} for {words}."
            )


def _future_dates(table: Table, rows: list[RowChange], today: date) -> Iterator[str]:
    for column in table.layer.columns:
        if column.is_time and not _LOOKS_AHEAD & set(name_words(column.name)):
            for cell in dict.fromkeys(_written(row, column) for row in rows):
                if (moment := dates.read_iso(str(cell))) and moment.date() > today:
                    yield f"{dates.spoken(moment.date())} is in the future."


def _compared_with(table: Table, row: RowChange, column: Column) -> tuple[float, str] | None:
    """What a new figure would be expected to be near."""
    old = row.old.cells.get(column.name) if row.old else None
    if isinstance(old, int | float):
        return old, "the old value"
    values = table.values[column.name]
    known = ~values.blank
    if table.log and row.new:
        if owner := table.log.owner:
            known = known & _rows_with(table, owner, row.new.cells[owner.name])
        times = np.where(known, table.values[table.log.time.name].data, np.nan)
        if np.isfinite(times).any():
            return float(values.data[np.nanargmax(times)]), "the last one"
    return (float(np.median(values.data[known])), "the usual") if known.any() else None


def _jumps(table: Table, rows: list[RowChange]) -> Iterator[str]:
    for column in table.layer.columns:
        is_position = column.meaning in _POSITIONS or column.name in (table.layer.position or ())
        if not column.is_quantity or is_position:
            continue
        for row in rows:
            new = _written(row, column)
            found = _compared_with(table, row, column) if isinstance(new, int | float) else None
            if not (found and isinstance(new, int | float) and new * found[0] > 0):
                continue
            # A misplaced point rarely gives just ten times the last figure, since that has drifted.
            if max(new / found[0], found[0] / new) >= 0.8 * _JUMP:
                now, before = (with_unit(exact(one), column.unit) for one in (new, found[0]))
                label = sentence(table.layer.label_of(column))
                yield f"{label} {now} for {row.name} is far from {found[1]}, {before}."


def _strays(snapshot: Snapshot, table: Table, rows: list[RowChange]) -> Iterator[str]:
    moved = [
        (row, row.new)
        for row in rows
        if row.new and row.new.geometry and (not row.old or row.old.geometry != row.new.geometry)
    ]
    if not (moved and table.layer.shape == "point" and table.layer.crs and snapshot.plane):
        return
    shapes = blobs.to_shapes("point", table.layer.crs, [new.geometry for _, new in moved])
    points = shapes.to(snapshot.plane).geometries()
    for name, path in joins.paths_from(snapshot, table).items():
        plots = snapshot.tables[name]
        outlines = snapshot.on_plane(plots) if plots.layer.shape == "polygon" else None
        if len(path) != 1 or outlines is None:
            continue
        link = path[0].link
        # Trees are expected in plots, but not in the ponds beside them.
        if not link and 2 * (joins.follow(snapshot, path).parent >= 0).sum() <= len(table):
            continue
        grounds = outlines.geometries()
        for (row, new), point in zip(moved, points, strict=True):
            holds = shapely.intersects(grounds, point)
            called, noun = sentence(f"{table.layer.noun} {row.name}"), plots.layer.noun
            if not holds.any():
                yield f"{called} is outside every {noun}."
            elif link and link.link and (named := new.cells[link.name]) is not None:
                theirs = _rows_with(plots, plots.layer.column(link.link.column), named)
                if not (holds & theirs).any():
                    inside = plots.row_name(int(holds.argmax()))
                    yield f"{called} is recorded for {noun} {named}, but stands in {inside}."
