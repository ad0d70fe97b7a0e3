"""Undoing an import deletes nothing: what it brought in goes to a hidden table, and can return."""

import json
import sqlite3
from dataclasses import replace
from uuid import uuid4

from . import layers, reading
from .catalogue import Layer
from .changes import Batch
from .schema import OURS, quoted

_LISTS = ("gpkg_contents", "gpkg_geometry_columns")
# What GDAL and QGIS may have added about a table. They make these again when they need them.
_THEIR_LISTS = (
    "gpkg_extensions",
    "gpkg_ogr_contents",
    "gpkg_data_columns",
    "gpkg_metadata_reference",
)


def _source(connection: sqlite3.Connection, batch: Batch) -> tuple[str, str, tuple[object, ...]]:
    """The table that holds a batch of rows or a document, and the test that finds it there."""
    if batch.fids is None:
        return f"{OURS}_documents", "name = ?", (batch.name,)
    fid = reading.storage_of(connection, batch.name).fid
    return quoted(batch.name), f"{quoted(fid)} BETWEEN ? AND ?", batch.fids


def shelve(connection: sqlite3.Connection, batch: Batch) -> Batch:
    shelf = f"{OURS}_shelf_{uuid4().hex[:12]}"
    if batch.kind == "layer":
        _shelve_layer(connection, batch.name, shelf)
    else:
        table, test, values = _source(connection, batch)
        connection.execute(f"CREATE TABLE {shelf} AS SELECT * FROM {table} WHERE {test}", values)
        connection.execute(f"DELETE FROM {table} WHERE {test}", values)
        layers.note_change(connection, batch.name, None)
    return replace(batch, shelf=shelf)


def unshelve(connection: sqlite3.Connection, batch: Batch) -> Batch:
    if batch.kind == "layer":
        _unshelve_layer(connection, batch.name, batch.shelf)
    else:
        names = ", ".join(map(quoted, layers.column_names(connection, batch.shelf)))
        table, shelf = _source(connection, batch)[0], quoted(batch.shelf)
        connection.execute(f"INSERT INTO {table} ({names}) SELECT {names} FROM {shelf}")
        connection.execute(f"DROP TABLE {shelf}")
        layers.note_change(connection, batch.name, None)
    return replace(batch, shelf="")


def _shelve_layer(connection: sqlite3.Connection, name: str, shelf: str) -> None:
    entry, geometry = (
        reading.catalogue_entry(connection, name),
        reading.storage_of(connection, name).geometry,
    )
    registration = {
        table: connection.execute(f"SELECT * FROM {table} WHERE table_name = ?", (name,)).fetchall()
        for table in _LISTS
    }
    connection.execute(
        f"INSERT INTO {OURS}_shelves VALUES (?, ?)",
        (shelf, json.dumps(registration | {"catalogue": entry and entry.model_dump()})),
    )
    triggers = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    for (trigger,) in connection.execute(triggers, (name,)).fetchall():
        connection.execute(f"DROP TRIGGER {quoted(trigger)}")
    connection.execute(f"DROP TABLE IF EXISTS {quoted(f'rtree_{name}_{geometry}')}")
    for table in (*_THEIR_LISTS, *reversed(_LISTS)):
        if layers.has_table(connection, table):
            connection.execute(f"DELETE FROM {table} WHERE table_name = ?", (name,))
    connection.execute(f"DELETE FROM {OURS}_layers WHERE name = ?", (name,))
    connection.execute(f"ALTER TABLE {quoted(name)} RENAME TO {shelf}")


def _unshelve_layer(connection: sqlite3.Connection, name: str, shelf: str) -> None:
    found = connection.execute(f"SELECT registration FROM {OURS}_shelves WHERE name = ?", (shelf,))
    registration = json.loads(found.fetchone()[0])
    connection.execute(f"DELETE FROM {OURS}_shelves WHERE name = ?", (shelf,))
    connection.execute(f"ALTER TABLE {quoted(shelf)} RENAME TO {quoted(name)}")
    for table in _LISTS:
        for row in registration[table]:
            connection.execute(f"INSERT INTO {table} VALUES (?{', ?' * (len(row) - 1)})", row)
    if entry := registration["catalogue"]:
        layers.store_entry(connection, Layer.model_validate(entry))
