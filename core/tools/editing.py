"""The tools that propose changes to records. None of them writes: each returns a ChangeSet."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import shapely
from pydantic import Field

from ..errors import FieldhandError
from ..project import blobs
from ..project.changes import ChangeSet, LayerEdit, Row, RowChange
from ..project.shapes import LON_LAT, points_at, reproject
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell
from ..query import joins
from ..query.fields import own_field
from ..query.query import Rows, Value
from ..query.reading import rows_words, value_words
from ..query.result import Result
from ..query.selecting import Scope, select
from ..words.numbers import with_unit
from ..words.text import counted, listed
from .context import Run
from .entering import stored_value
from .suspecting import doubts
from .tool import tool

MOST_ROWS = 100_000

Cells = Annotated[dict[str, Value | None], Field(min_length=1)]
_VALUES_HELP = 'By column. A number may carry its unit, as "14 cm"'


class Deletion(Rows):
    reason: str = ""


class Update(Deletion):
    values: Cells = Field(description=_VALUES_HELP)


def _chosen(run: Run, asked: Rows) -> tuple[Scope, np.ndarray, dict[int, Row]]:
    snapshot = run.project.snapshot
    scope = Scope(snapshot, snapshot.table(asked.layer), run.today, run.selection)
    if any(part.share for part in (*asked.conditions(), *asked.places)):
        raise FieldhandError("Share marks have no meaning in a change.")
    rows = np.flatnonzero(select(scope, asked))
    if not len(rows):
        raise FieldhandError(f"There are no {rows_words(scope, asked)}. Nothing was changed.")
    if len(rows) > MOST_ROWS:
        raise FieldhandError(f"One change may touch at most {MOST_ROWS:,} rows, not {len(rows):,}.")
    stored = run.project.rows(scope.subject.name, scope.subject.fids[rows].tolist())
    if len(stored) != len(rows):
        raise FieldhandError("The records changed just now. Ask again.")
    return scope, rows, stored


def _described(scope: Scope, asked: Rows, count: int) -> str:
    words = rows_words(scope, asked, count, brief=True)
    names_itself = any(
        c.column == scope.subject.layer.key and c.op == "=" for c in asked.conditions()
    )
    return words if names_itself else f"{count:,} {words}"


def cells_for(snapshot: Snapshot, table: Table, given: Cells, notes: list[str]) -> dict[str, Cell]:
    return {
        table.layer.column(name).name: stored_value(snapshot, table, name, value, notes)
        for name, value in given.items()
    }


def _cell_words(snapshot: Snapshot, table: Table, name: str, cell: Cell) -> tuple[str, str]:
    field = own_field(snapshot, table, name)
    said = "blank" if cell is None else with_unit(value_words(field, cell), field.column.unit)
    return field.label, said


def position_columns(table: Table) -> tuple[str, str, str] | None:
    """The columns that a layer of points was placed from, and their coordinate system."""
    layer = table.layer
    if layer.position and layer.crs and all(name in table.values for name in layer.position):
        return (*layer.position, layer.crs)
    x, y = layer.meaning("longitude"), layer.meaning("latitude")
    return (x.name, y.name, LON_LAT) if x and y and layer.shape == "point" else None


def placed(run: Run, table: Table, cells: Mapping[str, Cell], old: Row | None) -> Row:
    """The row, with its point kept in step with its coordinate columns."""
    if old and (
        lost := [n for n in _naming(table) if cells[n] is None and old.cells[n] is not None]
    ):
        raise FieldhandError(f"A {table.layer.noun} cannot be left without its {listed(lost)}.")
    columns = position_columns(table)
    if columns is None or (old and all(old.cells[name] == cells[name] for name in columns[:2])):
        return Row(cells, old.geometry if old else None)
    x, y = cells[columns[0]], cells[columns[1]]
    if not isinstance(x, int | float) or not isinstance(y, int | float):
        return Row(cells)
    xy = reproject(np.array([[x, y]], dtype=float), columns[2], table.layer.crs or columns[2])
    return Row(cells, run.project.encode(table.name, points_at(xy))[0])


def _linked_notes(
    snapshot: Snapshot, table: Table, rows: np.ndarray, columns: set[str]
) -> list[str]:
    """Warn of rows elsewhere that would be left pointing at nothing."""
    chosen = np.zeros(len(table), dtype=bool)
    chosen[rows] = True
    notes = []
    for other in snapshot.tables.values():
        for column in other.layer.columns:
            hop = joins.link_hop(snapshot, other, column)
            if not (hop and hop.target is table and column.link and column.link.column in columns):
                continue
            if count := int(joins.follow(snapshot, (hop,)).down(chosen).sum()):
                notes.append(f"{counted(count, other.layer.noun)} will be kept, linked to nothing.")
    return notes


def _has_parts(shape: shapely.Geometry | None) -> bool:
    parts = shapely.get_parts(np.array([shape], dtype=object))
    return len(parts) > 1 or bool(shapely.get_num_interior_rings(parts).any())


def edit_notes(snapshot: Snapshot, edit: LayerEdit) -> list[str]:
    """What else the edit affects."""
    table, notes = snapshot.table(edit.layer.name), []
    by_columns: dict[frozenset[str], list[int]] = {}
    for row in edit.rows:
        if row.fid is not None:
            lost = row.changed_columns() if row.new else table.values
            by_columns.setdefault(frozenset(lost), []).append(row.fid)
    for columns, fids in by_columns.items():
        notes += _linked_notes(snapshot, table, table.rows_of(np.array(fids)), set(columns))
    if table.shapes and any(not (row.old or (row.new and row.new.geometry)) for row in edit.rows):
        notes.append(f"The new {table.layer.noun} has no position, so the map will not show it.")
    for row in edit.rows:
        if row.old and row.new and row.has_moved:
            (was,) = blobs.decode([row.old.geometry])
            if row.new.geometry is None:
                notes.append(f"{row.name} will have no position, so the map will not show it.")
            elif table.layer.shape != "point" and _has_parts(was):
                notes.append(f"The drawing replaces all the parts and holes of {row.name}.")
    if edit.tally()["deleted"] == len(table) > 0:
        notes.append(f"This is every {table.layer.noun} in the project.")
    return notes


def _naming(table: Table) -> list[str]:
    if table.log:
        return [column.name for column in (table.log.owner, table.log.time) if column]
    return [table.layer.key] if table.layer.key else []


def addition(run: Run, table: Table, given: Mapping[str, Cell]) -> RowChange:
    cells, naming = {**dict.fromkeys(table.values), **given}, _naming(table)
    if missing := [name for name in naming if cells[name] is None]:
        raise FieldhandError(f"A new {table.layer.noun} needs its {listed(missing)}.")
    snapshot = run.project.snapshot
    name = ", ".join(_cell_words(snapshot, table, one, cells[one])[1] for one in naming)
    return RowChange(name or "new", None, None, placed(run, table, cells, None))


@tool("Preparing the change", "write")
def update_records(run: Run, update: Update) -> ChangeSet | Result:
    """Propose new values for the matching rows."""
    scope, rows, stored = _chosen(run, update)
    snapshot, table = scope.snapshot, scope.subject
    notes: list[str] = []
    cells = cells_for(snapshot, table, update.values, notes)
    changes = tuple(
        RowChange(table.row_name(row), fid, old, placed(run, table, {**old.cells, **cells}, old))
        for row, (fid, old) in zip(rows, stored.items(), strict=True)
        if any(old.cells[name] != cell for name, cell in cells.items())
    )
    said = [_cell_words(snapshot, table, name, cell) for name, cell in cells.items()]
    which = _described(scope, update, len(changes) or len(rows))
    if not changes:
        already = listed(f"{label} is already {value}" for label, value in said)
        return Result(f"Nothing to change: for {which}, {already}.", which)
    if len(changes) < len(rows):
        notes.append(f"{counted(len(rows) - len(changes), table.layer.noun)} already had that.")
    edit = LayerEdit(table.layer, changes)
    notes += edit_notes(snapshot, edit) + doubts(snapshot, edit, run.today)
    summary = f"Set {listed(f'{label} to {value}' for label, value in said)} for {which}"
    (name, cell), *others = cells.items()
    if not others and isinstance(cell, str) and table.layer.column(name).meaning == "health":
        summary = f"Mark {which} as {said[0][1]}"
    return ChangeSet(summary, (edit,), reason=update.reason, notes=(*notes, *scope.cautions))


@tool("Preparing the deletion", "write")
def delete_records(run: Run, deletion: Deletion) -> ChangeSet:
    """Propose deleting the matching rows."""
    scope, rows, stored = _chosen(run, deletion)
    table = scope.subject
    changes = tuple(
        RowChange(table.row_name(row), fid, old, None)
        for row, (fid, old) in zip(rows, stored.items(), strict=True)
    )
    summary = f"Delete {_described(scope, deletion, len(rows))}"
    edit = LayerEdit(table.layer, changes)
    notes = tuple(edit_notes(scope.snapshot, edit))
    return ChangeSet(summary, (edit,), reason=deletion.reason, notes=notes)


@tool("Preparing the new record", "write")
def add_records(
    run: Run,
    layer: str,
    rows: Annotated[list[Cells], Field(min_length=1, max_length=1000)],
    reason: str = "",
) -> ChangeSet:
    """Propose new rows, as values by column."""
    snapshot = run.project.snapshot
    table = snapshot.table(layer)
    notes: list[str] = []
    changes = tuple(addition(run, table, cells_for(snapshot, table, one, notes)) for one in rows)
    names = listed((f"({change.name})" for change in changes), most=3) if _naming(table) else ""
    summary = f"Add {counted(len(changes), table.layer.noun)} {names}".strip()
    edit = LayerEdit(table.layer, changes)
    notes += edit_notes(snapshot, edit) + doubts(snapshot, edit, run.today)
    return ChangeSet(summary, (edit,), reason=reason, notes=tuple(dict.fromkeys(notes)))
