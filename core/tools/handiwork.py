"""The tools behind forms, table cells and the map's pencil. They name rows by their numbers."""

from dataclasses import replace

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict, Field

from ..errors import FieldhandError
from ..project.catalogue import Column, Layer, Shape, can_name_a_layer
from ..project.changes import ChangeSet, LayerEdit, NewLayer, Row, RowChange
from ..project.shapes import LON_LAT, reproject
from ..project.snapshot import Table
from ..project.values import Cell, Values
from ..query.query import Value
from ..query.result import Result
from ..words.text import counted, listed, singular
from . import editing
from .context import Run
from .suspecting import doubts
from .tool import tool

_CORNERS = {"point": 1, "line": 2, "polygon": 3}


class Sketch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    crs: str
    corners: list[tuple[float, float]] = Field(min_length=1, max_length=10_000)

    def shape(self, kind: Shape, crs: str) -> shapely.Geometry:
        from ..importing.systems import system_of  # Its libraries are slow to load.

        corners = np.array(list(dict.fromkeys(self.corners)))
        if len(corners) < _CORNERS[kind] or (kind == "point" and len(corners) > 1):
            raise FieldhandError(f"A {kind} needs {counted(_CORNERS[kind], 'point')} on the map.")
        xy = reproject(corners, system_of(self.crs), crs)
        if not np.isfinite(xy).all():
            raise FieldhandError("That position is off the earth.")
        if kind != "polygon":
            return shapely.Point(xy[0]) if kind == "point" else shapely.LineString(xy)
        if not (outline := shapely.Polygon(xy)).is_valid:
            raise FieldhandError("The outline crosses itself, so it has no area. Draw it again.")
        return outline


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    fid: int | None = None
    """None for a new row."""
    values: dict[str, Value | None] = {}
    sketch: Sketch | None = None
    delete: bool = False


def _sketched(run: Run, table: Table, row: Row, sketch: Sketch) -> Row:
    """The row with this shape, and its coordinate columns in step."""
    kind, crs = table.layer.shape, table.layer.crs
    if kind is None or crs is None:
        raise FieldhandError(f"The {table.layer.nouns} are not on the map.")
    cells: dict[str, Cell] = dict(row.cells)
    if columns := editing.position_columns(table):
        *names, system = columns
        xy = shapely.get_coordinates(sketch.shape("point", system))[0].tolist()
        for name, figure in zip(names, xy, strict=True):
            is_whole = table.layer.column(name).kind == "integer"
            cells[name] = (
                round(figure) if is_whole else round(figure, 7 if max(map(abs, xy)) <= 180 else 2)
            )
        return editing.placed(run, table, cells, None)
    shape = np.array([sketch.shape(kind, crs)], dtype=object)
    return replace(row, geometry=run.project.encode(table.name, shape)[0])


def _change(run: Run, table: Table, entry: Entry, old: Row | None, notes: list[str]) -> RowChange:
    snapshot = run.project.snapshot
    cells = editing.cells_for(snapshot, table, entry.values, notes)
    if old is None:
        change = editing.addition(run, table, cells)
    else:
        name = table.row_name(int(np.searchsorted(table.fids, entry.fid or 0)))
        new = None if entry.delete else editing.placed(run, table, {**old.cells, **cells}, old)
        change = RowChange(name, entry.fid, old, new)
    if entry.sketch and change.new:
        change = replace(change, new=_sketched(run, table, change.new, entry.sketch))
    return change


def _verb(change: RowChange, entry: Entry) -> str:
    if change.old and change.new:
        return "move" if entry.sketch and not entry.values else "change"
    return "add" if change.new else "delete"


def _words(layer: Layer, verb: str, rows: list[RowChange]) -> str:
    if len(rows) > 1:
        return f"{verb} {counted(len(rows), layer.noun)}"
    labels = [layer.label_of(layer.column(name)) for name in rows[0].changed_columns()]
    what = f"the {listed(labels, most=3)} of " if verb == "change" and labels else ""
    return f"{verb} {what}{layer.noun} {rows[0].name}"


@tool("Preparing the change", "write")
def edit_records(run: Run, layer: str, entries: list[Entry]) -> ChangeSet | Result:
    """Propose adding, changing, moving or deleting rows, each in its own way."""
    snapshot = run.project.snapshot
    table, fids = snapshot.table(layer), [one.fid for one in entries if one.fid is not None]
    if len(entries) > editing.MOST_ROWS:
        raise FieldhandError(f"One change may touch at most {editing.MOST_ROWS:,} rows.")
    if len(set(fids)) < len(fids) or any(one.delete and one.fid is None for one in entries):
        raise FieldhandError("Name each row once, and by its number if it is to be deleted.")
    stored = run.project.rows(table.name, fids)
    if len(stored) < len(fids):
        raise FieldhandError(f"That {table.layer.noun} has been deleted since it was shown.")
    notes: list[str] = []
    by_verb: dict[str, list[RowChange]] = {}
    for entry in entries:
        one = _change(run, table, entry, stored.get(entry.fid or 0), notes)
        if not (one.old and one.new) or one.changed_columns() or one.has_moved:
            by_verb.setdefault(_verb(one, entry), []).append(one)
    if not by_verb:
        return Result("Nothing to change: the records already say that.", table.layer.label)
    edit = LayerEdit(table.layer, tuple(one for rows in by_verb.values() for one in rows))
    summary = listed(_words(table.layer, verb, rows) for verb, rows in by_verb.items())
    notes += editing.edit_notes(snapshot, edit) + doubts(snapshot, edit, run.today)
    return ChangeSet(summary[0].upper() + summary[1:], (edit,), notes=tuple(dict.fromkeys(notes)))


@tool("Preparing the new layer", "write")
def draw_layer(run: Run, layer: str, shape: Shape, called: str, sketch: Sketch) -> ChangeSet:
    """Propose a new layer, whose first feature was drawn on the map."""
    snapshot, name, called = run.project.snapshot, " ".join(layer.split()), called.strip()
    if not can_name_a_layer(name):
        raise FieldhandError(f"A layer cannot be called “{name}”.")
    if snapshot.find(name) is not None:
        raise FieldhandError(f"The project already has a layer called {name}.")
    key = singular(name.split()[-1].lower())
    if not called:
        raise FieldhandError(f"A new {key} needs its name.")
    crs = snapshot.plane if snapshot.plane and snapshot.plane_is_native else LON_LAT
    columns = (
        Column(name=key, kind="text", meaning="identifier"),
        Column(name="notes" if key != "notes" else "remarks", kind="text", meaning="remarks"),
    )
    cells = {key: [called], columns[1].name: [None]}
    new = NewLayer(
        Layer(name=name, columns=columns, key=key, shape=shape, crs=crs),
        cells,
        {header: Values.of("text", column) for header, column in cells.items()},
        rows=1,
        geometries=np.array([sketch.shape(shape, crs)], dtype=object),
        placed=1,
    )
    return ChangeSet(f"Add the layer {name}, with {key} {called}", new_layers=(new,))
