"""The tables of a project file, and the steps that bring an older file up to date."""

import sqlite3

from ..errors import FieldhandError

APPLICATION_ID = 0x47504B47  # "GPKG"
GEOPACKAGE_VERSION = 10300
# GDAL and QGIS list any other table as a layer, but pass over names that start with "gpkg".
OURS = "gpkgext_fieldhand"

_STANDARD = """
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL)
"""

# One script for each format version. A released script is never edited: add another.
MIGRATIONS = (
    f"""
CREATE TABLE {OURS}_about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE {OURS}_layers (
    name TEXT PRIMARY KEY, catalogue TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE TABLE {OURS}_documents (
    name TEXT PRIMARY KEY, content BLOB NOT NULL, sha256 TEXT NOT NULL);
CREATE TABLE {OURS}_limits (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE {OURS}_words (phrase TEXT PRIMARY KEY, means TEXT NOT NULL);
CREATE TABLE {OURS}_journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, person TEXT NOT NULL,
    proposer TEXT NOT NULL, question TEXT NOT NULL, summary TEXT NOT NULL, reason TEXT NOT NULL,
    change TEXT NOT NULL);
CREATE TABLE {OURS}_keys (
    key TEXT PRIMARY KEY, digest TEXT NOT NULL, status TEXT NOT NULL, result TEXT NOT NULL);
CREATE TABLE {OURS}_audit (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, person TEXT NOT NULL, role TEXT NOT NULL,
    proposer TEXT NOT NULL, tool TEXT NOT NULL, key TEXT, status TEXT NOT NULL,
    arguments_digest TEXT NOT NULL, result_digest TEXT NOT NULL);
CREATE TABLE {OURS}_pins (text TEXT PRIMARY KEY, query TEXT);
CREATE TABLE {OURS}_conversations (
    id TEXT PRIMARY KEY, time TEXT NOT NULL, title TEXT NOT NULL, turns TEXT NOT NULL)
""",
    f"""
ALTER TABLE {OURS}_journal ADD COLUMN undoes INTEGER;
CREATE TABLE {OURS}_touched (
    entry INTEGER NOT NULL, layer TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL);
CREATE INDEX {OURS}_touched_rows ON {OURS}_touched (layer, first);
CREATE TABLE {OURS}_shelves (name TEXT PRIMARY KEY, registration TEXT NOT NULL);
INSERT INTO {OURS}_touched
    SELECT j.id, json_extract(value, '$.layer'), json_extract(value, '$.fid'),
        json_extract(value, '$.fid') FROM {OURS}_journal j, json_each(j.change, '$.rows');
INSERT INTO {OURS}_touched
    SELECT j.id, json_extract(value, '$.name'), 1, json_extract(value, '$.rows')
    FROM {OURS}_journal j, json_each(j.change, '$.layers');
INSERT INTO {OURS}_touched SELECT j.id, json_extract(value, '$.name'), -1, -1
    FROM {OURS}_journal j, json_each(j.change, '$.layers');
INSERT INTO {OURS}_touched SELECT j.id, json_extract(value, '$.new.name'), 0, 0
    FROM {OURS}_journal j, json_each(j.change, '$.catalogue')
""",
    f"CREATE TABLE {OURS}_notes (id TEXT PRIMARY KEY, entry TEXT NOT NULL)",
    f"""
CREATE TABLE {OURS}_waiting (
    id TEXT PRIMARY KEY, time TEXT NOT NULL, day TEXT NOT NULL, proposer TEXT NOT NULL,
    tool TEXT NOT NULL, arguments TEXT NOT NULL, summary TEXT NOT NULL)
""",
)
FORMAT_VERSION = len(MIGRATIONS)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _run(connection: sqlite3.Connection, script: str) -> None:
    # executescript would commit the caller's transaction.
    for statement in script.split(";"):
        connection.execute(statement)


def create(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {GEOPACKAGE_VERSION}")
    _run(connection, _STANDARD)
    migrate(connection, 0)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    for script in MIGRATIONS[version:]:
        _run(connection, script)
    connection.execute(
        f"INSERT OR REPLACE INTO {OURS}_about VALUES ('format_version', ?)", (FORMAT_VERSION,)
    )


def version_of(connection: sqlite3.Connection, file_name: str) -> int:
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if f"{OURS}_about" not in tables:
        raise FieldhandError(
            f"{file_name} is not a Fieldhand project, and was left as it is."
            + (" Import it into a project to use its layers." if "gpkg_contents" in tables else "")
        )
    found = connection.execute(
        f"SELECT CAST(value AS INTEGER) FROM {OURS}_about WHERE name = 'format_version'"
    ).fetchone()
    if not found or found[0] < 1:
        raise FieldhandError(f"{file_name} is damaged: it has no format version.")
    if found[0] > FORMAT_VERSION:
        raise FieldhandError(
            f"{file_name} is in project format {found[0]}, and this Fieldhand reads up to format"
            f" {FORMAT_VERSION}. Update Fieldhand to open it."
        )
    return found[0]
