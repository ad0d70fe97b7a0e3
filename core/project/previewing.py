"""The project as it would be after a change, for showing it before it is approved."""

from dataclasses import replace

import numpy as np

from . import blobs
from .changes import ChangeSet, LayerEdit, NewLayer
from .shapes import Shapes
from .snapshot import Snapshot, Table
from .values import Values


def table_of(new: NewLayer, first_fid: int = 1) -> Table:
    layer, shapes = new.layer, None
    if layer.shape == "point" and layer.crs and new.xy is not None:
        shapes = Shapes(layer.shape, layer.crs, new.xy)
    elif layer.shape and layer.crs:
        geometries = np.full(new.rows, None) if new.geometries is None else new.geometries
        shapes = Shapes.of(layer.shape, layer.crs, np.asarray(geometries))
    return Table(layer, np.arange(first_fid, first_fid + new.rows), new.values, shapes)


def _edited(edit: LayerEdit, first_fid: int) -> Table:
    """Each row as it will be, or as it was if it is deleted."""
    layer, rows = edit.layer, [row for one in edit.rows if (row := one.new or one.old)]
    fids = np.array([one.fid or first_fid + at for at, one in enumerate(edit.rows)], dtype=np.int64)
    values = {
        c.name: Values.of(c.kind, [row.cells.get(c.name) for row in rows]) for c in layer.columns
    }
    shapes = (
        blobs.to_shapes(layer.shape, layer.crs, [row.geometry for row in rows])
        if layer.shape and layer.crs
        else None
    )
    return Table(layer, fids, values, shapes)


def on_the_map(snapshot: Snapshot, change: ChangeSet) -> tuple[Snapshot, dict[str, np.ndarray]]:
    """The layers that have positions, with the change made; and the features that it concerns."""
    tables, concerned = dict(snapshot.tables), {}
    for part in (*change.new_layers, *change.edits):
        name = part.layer.name
        old = tables.get(name) if isinstance(part, LayerEdit) or part.appends else None
        if part.layer.shape is None:
            continue
        first_fid = 1 + (0 if old is None else int(old.fids.max(initial=0)))
        fresh = (
            _edited(part, first_fid) if isinstance(part, LayerEdit) else table_of(part, first_fid)
        )
        if old is not None:
            alike = [
                c
                for c in old.layer.columns
                if c.name in fresh.values and fresh.values[c.name].kind == c.kind
            ]
            kept = replace(old, values={c.name: old.values[c.name] for c in alike})
            key = old.layer.key if old.layer.key in kept.values else None
            layer = old.layer.model_copy(update={"columns": tuple(alike), "key": key})
            tables[name] = kept.patched(
                np.empty(0, dtype=np.int64), replace(fresh, layer=layer), moved=True
            )
        else:
            tables[name] = fresh
        is_first_batch = isinstance(part, NewLayer) and name not in concerned
        concerned[name] = (
            fresh.fids
            if is_first_batch
            else np.union1d(concerned.get(name, fresh.fids), fresh.fids)
        )
    for batch in change.shelved:
        if batch.fids and (table := tables.get(batch.name)) is not None and table.shapes:
            concerned[batch.name] = table.fids[
                (table.fids >= batch.fids[0]) & (table.fids <= batch.fids[1])
            ]
    return replace(snapshot, tables=tables, memo={}), concerned
