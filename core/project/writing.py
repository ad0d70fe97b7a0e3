"""A ChangeSet into the file. The caller holds the transaction."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..errors import FieldhandError
from . import blobs, layers, notes, reading, shelves
from .catalogue import Limit
from .changes import Batch, ChangeSet, ColumnEdit, LayerEdit, NewLayer, Row, RowChange
from .points import Geometries, Points
from .schema import OURS, quoted

_CELLS_AT_A_TIME = 40_000
_CELLS_IN_A_STATEMENT = 999
_WIDENINGS = {("integer", "real"), ("integer", "text"), ("date", "datetime")}


class StaleError(FieldhandError):
    """What a change was worked out from is no longer what the project holds."""


def apply(
    connection: sqlite3.Connection, change: ChangeSet, on_progress: Callable[[float], object]
) -> tuple[ChangeSet, list[Batch]]:
    """Returns the change with its new row numbers and shelves, and what it brought in."""
    _check_nothing_moved(connection, change)
    for edit in filter(_makes_room, change.columns):
        layers.alter(connection, edit)
    brought = [shelves.unshelve(connection, batch) for batch in change.unshelved]
    brought += [_bring_in(connection, new, on_progress) for new in change.new_layers]
    edits = tuple(_edit_rows(connection, edit) for edit in change.edits)
    shelved = tuple(shelves.shelve(connection, batch) for batch in change.shelved)
    for edit in change.columns:
        if not _makes_room(edit):
            layers.alter(connection, edit)
    for entry in change.catalogue:
        layers.store_entry(connection, entry.new)
    for document in change.documents:
        connection.execute(
            f"INSERT INTO {OURS}_documents VALUES (?, ?, ?)",
            (document.name, document.content, hashlib.sha256(document.content).hexdigest()),
        )
        brought.append(Batch("document", document.name))
    _write_limits_and_words(connection, change)
    for note in change.remembered:
        if not notes.is_as_shown(connection, note):
            raise StaleError("The note changed after it was shown.")
        notes.write_note(connection, note)
    return replace(change, edits=edits, shelved=shelved), brought


def _makes_room(edit: ColumnEdit) -> bool:
    return edit.new is not None and (
        edit.old is None or (edit.old.kind, edit.new.kind) in _WIDENINGS
    )


def _check_nothing_moved(connection: sqlite3.Connection, change: ChangeSet) -> None:
    revisions = reading.layer_revisions(connection)
    needed = [edit.layer.name for edit in change.edits] + [one.layer for one in change.columns]
    needed += [one.name for one in change.shelved if one.fids]
    needed += [one.name for one in change.unshelved if one.kind == "rows"]
    if gone := [name for name in needed if name not in revisions]:
        raise StaleError(f"The layer {gone[0]} is no longer in the project.")
    for new in change.new_layers:
        # Which rows are new was judged against the layer as it then was.
        if new.appends and revisions.get(new.layer.name, "gone") != new.revision:
            raise StaleError(
                f"The {new.layer.nouns} changed after the file was compared with them."
            )
    named = [new.layer.name for new in change.new_layers if not new.appends]
    for name in (*named, *(one.name for one in change.unshelved if one.kind == "layer")):
        if layers.has_table(connection, name):
            raise StaleError(f"The project already has a layer called {name}.")
    documents = [one.name for one in change.unshelved if one.kind == "document"]
    for name in (*documents, *(one.name for one in change.documents)):
        if connection.execute(f"SELECT 1 FROM {OURS}_documents WHERE name = ?", (name,)).fetchone():
            raise StaleError(f"The project already has a document called {name}.")
    for edit in change.edits:
        expected = {row.fid: row.old for row in edit.rows if row.fid is not None}
        found = reading.read_rows(connection, edit.layer.name, list(expected))
        if not all(_is_as_shown(found.get(fid), old) for fid, old in expected.items()):
            raise StaleError(f"Some {edit.layer.nouns} changed after they were shown.")


def _is_as_shown(now: Row | None, shown: Row | None) -> bool:
    """A column that the change itself adds is blank in the shown row, and not yet in the file."""
    if now is None or shown is None:
        return now is shown
    return replace(now, cells=dict.fromkeys(shown.cells) | dict(now.cells)) == shown


def _write_limits_and_words(connection: sqlite3.Connection, change: ChangeSet) -> None:
    for limit in change.dropped_limits:
        # Compared as values, since an older entry's text lacks the newer fields.
        stored = connection.execute(f"SELECT id, entry FROM {OURS}_limits").fetchall()
        same = [number for number, entry in stored if Limit.model_validate_json(entry) == limit]
        if not same:
            raise StaleError("The limits changed after they were shown.")
        connection.execute(f"DELETE FROM {OURS}_limits WHERE id = ?", (max(same),))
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


def encoded(storage: reading.Storage, geometries: np.ndarray) -> list[bytes | None]:
    fitted = blobs.fitted(geometries, storage.geometry_type, storage.has_heights)
    return blobs.encode(fitted, storage.srs_id)


def _encoded_part(storage: reading.Storage, shapes: Geometries, rows: slice) -> list[bytes | None]:
    if isinstance(shapes, Points) and storage.geometry_type.upper() == "POINT":
        return blobs.encode_points(shapes.xy[rows], storage.srs_id)
    return encoded(storage, shapes[rows])


def _insert(
    connection: sqlite3.Connection, table: str, names: list[str], columns: list[Sequence[Any]]
) -> None:
    """Many rows to a statement, since each statement costs more than a row does."""
    cells = list(chain.from_iterable(zip(*columns, strict=True)))
    step = max(_CELLS_IN_A_STATEMENT // len(names), 1) * len(names)
    start = f"INSERT INTO {quoted(table)} ({', '.join(map(quoted, names))}) VALUES "
    marks = f"({', '.join('?' * len(names))})"
    for at in range(0, len(cells), step):
        some = cells[at : at + step]
        connection.execute(start + ", ".join([marks] * (len(some) // len(names))), some)


def _bring_in(
    connection: sqlite3.Connection, new: NewLayer, on_progress: Callable[[float], object]
) -> Batch:
    name = new.layer.name
    if not new.appends:
        layers.create(connection, new.layer, new.geometries)
    storage = reading.storage_of(connection, name)
    shapes = new.geometries if storage.geometry else None
    names = [*new.cells, *([storage.geometry] if storage.geometry and shapes is not None else [])]
    step = max(_CELLS_AT_A_TIME // max(len(names), 1), 1)
    for start in range(0, new.rows, step):
        on_progress(start / new.rows)
        some = slice(start, start + step)
        cells: list[Sequence[Any]] = [column[some] for column in new.cells.values()]
        cells += [] if shapes is None else [_encoded_part(storage, shapes, some)]
        _insert(connection, name, names, cells)
    last = connection.execute("SELECT last_insert_rowid()").fetchone()[0]
    layers.note_change(connection, name, shapes)
    if not new.appends:
        layers.store_entry(connection, new.layer)
    fids = (last - new.rows + 1, last) if new.rows else (1, 0)
    return Batch("rows" if new.appends else "layer", name, new.rows, fids)


def _edit_rows(connection: sqlite3.Connection, edit: LayerEdit) -> LayerEdit:
    storage = reading.storage_of(connection, edit.layer.name)
    rows = tuple(_write_row(connection, storage, row) for row in edit.rows)
    shapes = blobs.decode([row.new.geometry for row in rows if row.new])
    layers.note_change(connection, storage.name, shapes)
    return replace(edit, rows=rows)


def _write_row(
    connection: sqlite3.Connection, storage: reading.Storage, row: RowChange
) -> RowChange:
    table, this_row = quoted(storage.name), f"{quoted(storage.fid)} = ?"
    if row.new is None:
        connection.execute(f"DELETE FROM {table} WHERE {this_row}", (row.fid,))
        return row
    stored = {**row.new.cells, **row.new.attachments}
    if not set(stored) <= {*storage.kinds, *storage.attachments}:
        raise StaleError(f"The columns of {storage.name} changed after they were shown.")
    stored |= {storage.geometry: row.new.geometry} if storage.geometry else {}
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
