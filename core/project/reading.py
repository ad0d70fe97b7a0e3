"""Layers and rows, from the file into memory."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from . import blobs
from .catalogue import Kind, Layer, Shape
from .changes import Row
from .describing import choose_key, describe_column, on_the_map
from .schema import OURS, quoted
from .shapes import Shapes
from .snapshot import Table
from .values import Values, coded, fresh_places, words_of

_ROWS_AT_A_TIME = 10_000
_SHAPES: dict[str, Shape] = {"POINT": "point", "LINESTRING": "line", "POLYGON": "polygon"}


@dataclass(frozen=True)
class Storage:
    """How a layer lies in the file now. Another program may have added or dropped columns."""

    name: str
    fid: str
    kinds: dict[str, Kind]
    geometry: str | None
    geometry_type: str
    srs_id: int
    crs: str | None
    has_heights: bool = False
    attachments: tuple[str, ...] = ()


def _kind(declared: str) -> Kind | None:
    declared = declared.upper()
    if "INT" in declared:
        return "integer"
    if declared.startswith("BLOB"):
        return None
    named: dict[str, Kind] = {"REAL": "real", "DOUBLE": "real", "FLOAT": "real", "DATE": "date",
                              "DATETIME": "datetime", "BOOLEAN": "boolean"}  # fmt: skip
    return named.get(declared, "text")


def storage_of(connection: sqlite3.Connection, name: str) -> Storage:
    spatial = connection.execute(
        "SELECT column_name, geometry_type_name, srs_id, organization, organization_coordsys_id,"
        " definition, z FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE"
        " table_name = ?",
        (name,),
    ).fetchone()
    geometry, geometry_type, srs_id, authority, code, wkt, z = spatial or (
        None,
        "",
        0,
        "",
        0,
        None,
        0,
    )
    crs = f"EPSG:{code}" if authority.upper() == "EPSG" else None if wkt == "undefined" else wkt
    columns = connection.execute("SELECT name, type, pk FROM pragma_table_info(?)", (name,))
    fid, kinds, attachments = "rowid", {}, []
    for column, declared, is_fid in columns.fetchall():
        if is_fid:
            fid = column
        elif column != geometry and (kind := _kind(declared)):
            kinds[column] = kind
        elif column != geometry:
            attachments.append(column)
    return Storage(
        name, fid, kinds, geometry, geometry_type, srs_id, crs, bool(z), tuple(attachments)
    )


def layer_revisions(connection: sqlite3.Connection) -> dict[str, int | None]:
    """Each layer's revision; None where no trigger of ours is there to keep it current."""
    found = connection.execute(
        f"SELECT c.table_name, CASE WHEN 3 = (SELECT count(*) FROM sqlite_master t"
        f"  WHERE t.type = 'trigger' AND t.tbl_name = c.table_name AND t.name LIKE '{OURS}%')"
        f" THEN l.revision END"
        f" FROM gpkg_contents c JOIN sqlite_master m ON m.name = c.table_name AND m.type = 'table'"
        f" LEFT JOIN {OURS}_layers l ON l.name = c.table_name"
        f" WHERE c.data_type IN ('features', 'attributes')"
        f" AND c.table_name != 'layer_styles' ORDER BY c.rowid"  # QGIS keeps its styles there.
    )
    return dict(found.fetchall())


def catalogue_entry(connection: sqlite3.Connection, name: str) -> Layer | None:
    found = connection.execute(f"SELECT catalogue FROM {OURS}_layers WHERE name = ?", (name,))
    text = found.fetchone()
    return Layer.model_validate_json(text[0]) if text else None


def _select(
    connection: sqlite3.Connection,
    storage: Storage,
    fids: Sequence[int] | None,
    more: Sequence[str] = (),
) -> sqlite3.Cursor:
    names = [storage.fid, *storage.kinds, *more]
    columns = ", ".join(
        [*map(quoted, names), quoted(storage.geometry) if storage.geometry else "NULL"]
    )
    where = (
        "" if fids is None else f"WHERE {quoted(storage.fid)} IN (SELECT value FROM json_each(?))"
    )
    return connection.execute(
        f"SELECT {columns} FROM {quoted(storage.name)} {where} ORDER BY 1",
        () if fids is None else (json.dumps(list(fids)),),
    )


def read_rows(connection: sqlite3.Connection, name: str, fids: Sequence[int]) -> dict[int, Row]:
    storage = storage_of(connection, name)
    return {
        fid: Row(
            dict(zip(storage.kinds, cells, strict=False)),
            geometry,
            dict(zip(storage.attachments, cells[len(storage.kinds) :], strict=True)),
        )
        for fid, *cells, geometry in _select(connection, storage, fids, storage.attachments)
    }


def read_table(
    connection: sqlite3.Connection,
    name: str,
    revision: int | None,
    fids: Sequence[int] | None = None,
) -> Table:
    storage = storage_of(connection, name)
    entry = catalogue_entry(connection, name)
    places = {column: fresh_places() for column, kind in storage.kinds.items() if kind == "text"}
    numbers, parts = [], {column: [] for column in storage.kinds}
    points, stored = [], []
    is_points = bool(storage.crs and entry and entry.shape == "point")
    found = _select(connection, storage, fids)
    # In batches, so that no row is a Python object for long, and other threads get their turns.
    while (rows := found.fetchmany(_ROWS_AT_A_TIME)) or not numbers:
        number, *cells, geometries = zip(*rows, strict=True) if rows else [()] * (len(parts) + 2)
        numbers.append(np.array(number, dtype=np.int64))
        for (column, kind), held in zip(storage.kinds.items(), cells, strict=True):
            parts[column].append(
                coded(held, places[column]) if kind == "text" else Values.of(kind, held).data
            )
        if is_points and storage.crs:
            points.append(blobs.to_shapes("point", storage.crs, geometries))
        elif storage.crs:
            stored += geometries
    values = {
        column: Values(kind, np.concatenate(parts.pop(column)), words_of(places.pop(column, {})))
        for column, kind in storage.kinds.items()
    }
    shape = (entry and entry.shape) or _shape_of(storage, stored)
    shapes = (
        Shapes.joined(points)
        if points
        else blobs.to_shapes(shape, storage.crs, stored)
        if shape and storage.crs
        else None
    )
    return assembled(connection, name, revision, np.concatenate(numbers), values, shapes)


def assembled(
    connection: sqlite3.Connection,
    name: str,
    revision: int | None,
    fids: np.ndarray,
    values: Mapping[str, Values],
    shapes: Shapes | None,
) -> Table:
    """A table of these columns, as the catalogue now describes them."""
    layer = _reconciled(name, catalogue_entry(connection, name), dict(values))
    return Table(
        on_the_map(layer, shapes and shapes.kind, shapes and shapes.crs),
        fids,
        values,
        shapes,
        revision,
    )


def _shape_of(storage: Storage, stored: list[bytes | None]) -> Shape | None:
    if named := _SHAPES.get(storage.geometry_type.upper().removeprefix("MULTI")):
        return named
    dimension = int(np.max(shapely.get_dimensions(blobs.decode(stored)), initial=-1))
    return list(_SHAPES.values())[dimension] if dimension >= 0 else None


def _reconciled(name: str, entry: Layer | None, values: dict[str, Values]) -> Layer:
    """The catalogue entry, made to fit the columns that are really there."""
    known = {(column.name, column.kind): column for column in entry.columns} if entry else {}
    # A column that was given another kind stands last in the file, but keeps its place here.
    listed = [column.name for column in entry.columns if column.name in values] if entry else []
    columns = tuple(
        known.get((column, values[column].kind)) or describe_column(name, column, values[column])
        for column in dict.fromkeys([*listed, *values])
    )
    if entry is None:
        return Layer(name=name, columns=columns).named_by(choose_key(name, columns, values))
    key = entry.key if entry.key in values else None
    return entry.model_copy(update={"columns": columns, "key": key})
