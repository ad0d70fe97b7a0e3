"""Makes and alters a layer's table, and keeps the GeoPackage's own lists in step with it."""

import sqlite3
from collections.abc import Iterable

import numpy as np
import pyproj
import shapely

from ..errors import FieldhandError
from . import blobs
from .catalogue import Layer
from .changes import ColumnEdit
from .points import Geometries, Points
from .schema import OURS, quoted

_FIRST_CUSTOM_SRS = 100_000
_CONVERSIONS = {
    ("date", "datetime"): "CASE length({0}) WHEN 10 THEN {0} || 'T00:00:00' ELSE {0} END",
    ("datetime", "date"): "substr({0}, 1, 10)",
}
# The values that would not come through a change of kind as they are.
_MISFITS = {
    ("integer", "real"): "typeof({0}) = 'integer' AND CAST(CAST({0} AS REAL) AS INTEGER) != {0}",
    ("real", "integer"): "CAST({0} AS INTEGER) != {0}",
    ("text", "integer"): "CAST(CAST({0} AS INTEGER) AS TEXT) != {0}",
    ("datetime", "date"): "rtrim(substr({0}, 11), 'T 0:.') != ''",
}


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


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    found = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE", (name,))
    return found.fetchone() is not None


def column_names(connection: sqlite3.Connection, table: str) -> list[str]:
    found = connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
    return [name for (name,) in found]


def create(connection: sqlite3.Connection, layer: Layer, geometries: Geometries | None) -> None:
    """An empty table that can hold these shapes."""
    names = [column.name for column in layer.columns]
    definitions = [f"{quoted(column.name)} {column.kind.upper()}" for column in layer.columns]
    srs_id = register_crs(connection, layer.crs) if geometries is not None and layer.crs else None
    connection.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, ?, ?, ?)",
        (layer.name, "attributes" if srs_id is None else "features", layer.name, srs_id),
    )
    if geometries is not None and srs_id is not None:
        geometries = np.empty(0, object) if isinstance(geometries, Points) else geometries
        geometry, kind = _free_name("geom", names), blobs.declared_type(geometries)
        z, m = (2 * bool(has(geometries).any()) for has in (shapely.has_z, shapely.has_m))
        connection.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, ?, ?)",
            (layer.name, geometry, kind, srs_id, z, m),
        )
        definitions.append(f"{geometry} {kind}")
    fid = f"{_free_name('fid', names)} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
    connection.execute(f"CREATE TABLE {quoted(layer.name)} ({', '.join([fid, *definitions])})")


def _check_nothing_is_lost(connection: sqlite3.Connection, edit: ColumnEdit) -> None:
    """Another program may have filled in a column that an import added or widened."""
    old, new = edit.old, edit.new
    test = old and (_MISFITS.get((old.kind, new.kind)) if new else "{0} IS NOT NULL")
    if old and test:
        name = quoted(old.name)
        query = f"SELECT {name} FROM {quoted(edit.layer)} WHERE {test.format(name)}"
        if found := connection.execute(query).fetchone():
            raise FieldhandError(
                f"{old.name} of {edit.layer} holds values, such as “{found[0]}”, that this would"
                " lose. Nothing was changed."
            )


def alter(connection: sqlite3.Connection, edit: ColumnEdit) -> None:
    _check_nothing_is_lost(connection, edit)
    table, old, new = quoted(edit.layer), edit.old, edit.new
    if old and new:
        # SQLite cannot change a column's type, so its values go to a new one.
        spare, name = quoted(f"{OURS}_spare"), quoted(old.name)
        converted = _CONVERSIONS.get((old.kind, new.kind), "{}").format(name)
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {spare} {new.kind.upper()}")
        connection.execute(f"UPDATE {table} SET {spare} = {converted}")
        connection.execute(f"ALTER TABLE {table} DROP COLUMN {name}")
        connection.execute(f"ALTER TABLE {table} RENAME COLUMN {spare} TO {name}")
    elif new:
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {quoted(new.name)} {new.kind.upper()}")
    elif old:
        connection.execute(f"ALTER TABLE {table} DROP COLUMN {quoted(old.name)}")


def store_entry(connection: sqlite3.Connection, layer: Layer) -> None:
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


def note_change(connection: sqlite3.Connection, name: str, geometries: Geometries | None) -> None:
    """The layer's time of change, and an extent that takes in these shapes."""
    connection.execute(
        "UPDATE gpkg_contents SET last_change = strftime('%Y-%m-%dT%H:%M:%fZ','now') WHERE"
        " table_name = ?",
        (name,),
    )
    if geometries is None:
        return
    boxes = geometries.xy if isinstance(geometries, Points) else shapely.bounds(geometries)
    if np.isnan(boxes).all():
        return
    west, south = (float(np.nanmin(side)) for side in boxes.T[:2])
    east, north = (float(np.nanmax(side)) for side in boxes.T[-2:])
    connection.execute(
        "UPDATE gpkg_contents SET min_x = min(coalesce(min_x, :w), :w), min_y ="
        " min(coalesce(min_y, :s), :s), max_x = max(coalesce(max_x, :e), :e), max_y ="
        " max(coalesce(max_y, :n), :n) WHERE table_name = :name",
        {"w": west, "s": south, "e": east, "n": north, "name": name},
    )
