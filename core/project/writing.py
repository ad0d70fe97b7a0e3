"""A ChangeSet into the file. The caller holds the transaction."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyproj
import shapely

from ..errors import FieldhandError
from . import blobs, reading
from .catalogue import Layer
from .changes import ChangeSet, LayerEdit, NewLayer, Row, RowChange
from .schema import OURS, quoted

_FIRST_CUSTOM_SRS = 100_000


class StaleError(FieldhandError):
    """What a change was worked out from is no longer what the project holds."""


def apply(connection: sqlite3.Connection, change: ChangeSet) -> ChangeSet:
    """Write the change, and return it with the numbers that its added rows were given."""
    for new in change.new_layers:
        _create_layer(connection, new)
    edits = tuple(_edit_rows(connection, edit) for edit in change.edits)
    for entry in change.catalogue:
        _store_entry(connection, entry.new)
    for document in change.documents:
        connection.execute(
            f"INSERT INTO {OURS}_documents VALUES (?, ?, ?)",
            (document.name, document.content, hashlib.sha256(document.content).hexdigest()),
        )
    for limit in change.limits:
        connection.execute(
            f"INSERT INTO {OURS}_limits VALUES (NULL, ?)", (limit.model_dump_json(),)
        )
    for taught in change.words:
        connection.execute(f"DELETE FROM {OURS}_words WHERE phrase = ?", (taught.phrase,))
        if taught.means:
            connection.execute(
                f"INSERT INTO {OURS}_words VALUES (?, ?)", (taught.phrase, taught.means)
            )
    return replace(change, edits=edits)


def register_crs(connection: sqlite3.Connection, crs: str) -> int:
    system = pyproj.CRS(crs)
    wkt = system.to_wkt("WKT1_GDAL") or system.to_wkt()
    code = int(crs[5:]) if crs.startswith("EPSG:") else None
    found = connection.execute(
        "SELECT srs_id FROM gpkg_spatial_ref_sys WHERE (definition = ? AND ? IS NULL) OR"
        " (upper(organization) = 'EPSG' AND organization_coordsys_id = ?)",
        (wkt, code, code),
    ).fetchone()
    if found:
        return found[0]
    taken = {number for (number,) in connection.execute("SELECT srs_id FROM gpkg_spatial_ref_sys")}
    srs_id = code if code and code not in taken else max(_FIRST_CUSTOM_SRS, max(taken) + 1)
    connection.execute(
        "INSERT INTO gpkg_spatial_ref_sys VALUES (?, ?, ?, ?, ?, NULL)",
        (system.name, srs_id, "EPSG" if code else "NONE", code or srs_id, wkt),
    )
    return srs_id


def _free_name(wanted: str, taken: Iterable[str]) -> str:
    used = {name.casefold() for name in taken}
    while wanted in used:
        wanted += "_"
    return wanted


def _geometry_type(geometries: np.ndarray) -> str:
    found = set(np.unique(shapely.get_type_id(geometries)).tolist()) - {-1}
    return shapely.GeometryType(found.pop()).name if len(found) == 1 else "GEOMETRY"


def _create_layer(connection: sqlite3.Connection, new: NewLayer) -> None:
    layer, table = new.layer, quoted(new.layer.name)
    taken = "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE"
    if connection.execute(taken, (layer.name,)).fetchone():
        raise StaleError(f"The project already has a layer called {layer.name}.")
    names = [column.name for column in layer.columns]
    definitions = [f"{quoted(column.name)} {column.kind.upper()}" for column in layer.columns]
    cells: list[Any] = [new.cells[name] for name in names]
    spatial = new.geometries is not None and layer.crs is not None
    connection.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier) VALUES (?, ?, ?)",
        (layer.name, "features" if spatial else "attributes", layer.name),
    )
    if new.geometries is not None and layer.crs:
        srs_id = register_crs(connection, layer.crs)
        geometry, kind = _free_name("geom", names), _geometry_type(new.geometries)
        z, m = (2 * bool(has(new.geometries).any()) for has in (shapely.has_z, shapely.has_m))
        connection.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, ?, ?)",
            (layer.name, geometry, kind, srs_id, z, m),
        )
        connection.execute(
            "UPDATE gpkg_contents SET srs_id = ? WHERE table_name = ?", (srs_id, layer.name)
        )
        _note_change(connection, layer.name, new.geometries)
        definitions.append(f"{geometry} {kind}")
        cells.append(blobs.encode(new.geometries, srs_id))
    fid = f"{_free_name('fid', names)} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
    connection.execute(f"CREATE TABLE {table} ({', '.join([fid, *definitions])})")
    connection.executemany(
        f"INSERT INTO {table} VALUES (NULL{', ?' * len(cells)})", zip(*cells, strict=True)
    )
    _store_entry(connection, layer)


def _store_entry(connection: sqlite3.Connection, layer: Layer) -> None:
    connection.execute(
        f"INSERT OR REPLACE INTO {OURS}_layers VALUES (?, ?, random())",
        (layer.name, layer.model_dump_json(exclude_defaults=True)),
    )
    # Triggers notice QGIS's edits too. Random revisions stay apart across copies and restores.
    literal = "'" + layer.name.replace("'", "''") + "'"
    for event in ("insert", "update", "delete"):
        trigger = quoted(f"{OURS}_{layer.name}_{event}")
        connection.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        connection.execute(
            f"CREATE TRIGGER {trigger} AFTER {event} ON {quoted(layer.name)} BEGIN UPDATE"
            f" {OURS}_layers SET revision = random() WHERE name = {literal}; END"
        )


def _note_change(connection: sqlite3.Connection, name: str, geometries: np.ndarray) -> None:
    connection.execute(
        "UPDATE gpkg_contents SET last_change = strftime('%Y-%m-%dT%H:%M:%fZ','now') WHERE"
        " table_name = ?",
        (name,),
    )
    if not (shapely.is_missing(geometries) | shapely.is_empty(geometries)).all():
        west, south, east, north = shapely.total_bounds(geometries).tolist()
        connection.execute(
            "UPDATE gpkg_contents SET min_x = min(coalesce(min_x, :w), :w), min_y ="
            " min(coalesce(min_y, :s), :s), max_x = max(coalesce(max_x, :e), :e), max_y ="
            " max(coalesce(max_y, :n), :n) WHERE table_name = :name",
            {"w": west, "s": south, "e": east, "n": north, "name": name},
        )


def _edit_rows(connection: sqlite3.Connection, edit: LayerEdit) -> LayerEdit:
    name = edit.layer.name
    if name not in reading.layer_revisions(connection):
        raise StaleError(f"The layer {name} is no longer in the project.")
    expected = {row.fid: row.old for row in edit.rows if row.old and row.fid is not None}
    if reading.read_rows(connection, name, list(expected)) != expected:
        raise StaleError(f"Some {edit.layer.nouns} changed after they were shown.")
    storage = reading.storage_of(connection, name)
    rows = tuple(_write_row(connection, storage, row) for row in edit.rows)
    _note_change(connection, name, blobs.decode([row.new.geometry for row in rows if row.new]))
    return replace(edit, rows=rows)


def _write_row(
    connection: sqlite3.Connection, storage: reading.Storage, row: RowChange
) -> RowChange:
    table, this_row = quoted(storage.name), f"{quoted(storage.fid)} = ?"
    if row.new is None:
        connection.execute(f"DELETE FROM {table} WHERE {this_row}", (row.fid,))
        return row
    stored = _stored(storage, row.new)
    if row.old is not None:
        assignments = ", ".join(f"{quoted(name)} = ?" for name in stored)
        connection.execute(
            f"UPDATE {table} SET {assignments} WHERE {this_row}", (*stored.values(), row.fid)
        )
        return row
    names = ", ".join(map(quoted, [storage.fid, *stored]))
    added = connection.execute(
        f"INSERT INTO {table} ({names}) VALUES (?{', ?' * len(stored)})",
        (row.fid, *stored.values()),
    )
    return replace(row, fid=added.lastrowid)


def _stored(storage: reading.Storage, row: Row) -> dict[str, Any]:
    return {**row.cells, **({storage.geometry: row.geometry} if storage.geometry else {})}
