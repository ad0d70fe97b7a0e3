"""The record of what was done: changes, settled keys and the audit log."""

import hashlib
import json
import sqlite3
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel, TypeAdapter

from .catalogue import Limit
from .changes import Batch, CatalogueEdit, ChangeSet, ColumnEdit, Row, RowChange, Taught
from .notes import NoteEdit
from .schema import OURS

_BYTES = "\0bytes"
# Row numbers that stand for parts of a layer other than its rows.
SETTINGS = (0, 0)
STRUCTURE = (-1, -1)
"""The table itself: its coming and going, and its columns."""


@dataclass(frozen=True)
class Author:
    person: str
    proposer: str
    """The brain, dialog or peer that worked the change out."""
    question: str = ""


@dataclass(frozen=True)
class Settled:
    """How a call with an idempotency key ended."""

    key: str
    digest: str
    status: str
    result: dict[str, Any]


@dataclass(frozen=True)
class AuditEntry:
    time: str
    person: str
    role: str
    proposer: str
    tool: str
    key: str | None
    status: str
    arguments_digest: str
    result_digest: str


@dataclass(frozen=True)
class JournalEntry:
    id: int
    time: str
    person: str
    proposer: str
    question: str
    summary: str
    reason: str
    undoes: int | None = None


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _row_json(row: Row | None) -> dict[str, Any] | None:
    if row is None:
        return None
    kept = {"cells": dict(row.cells), "geometry": row.geometry and row.geometry.hex()}
    return kept | ({"attachments": dict(row.attachments)} if row.attachments else {})


def _row(kept: dict[str, Any] | None) -> Row | None:
    if kept is None:
        return None
    geometry = kept["geometry"] and bytes.fromhex(kept["geometry"])
    return Row(kept["cells"], geometry, kept.get("attachments", {}))


def record_change(
    connection: sqlite3.Connection, change: ChangeSet, brought: Sequence[Batch], author: Author
) -> None:
    """Edited rows are kept whole, so that they can be put back; what was imported, by reference."""
    parts = {
        "rows": [
            {"layer": edit.layer.name, "fid": row.fid, "name": row.name}
            | {"old": _row_json(row.old), "new": _row_json(row.new)}
            for edit in change.edits
            for row in edit.rows
        ],
        "layers": [{"name": one.name, "rows": one.rows} for one in brought if one.kind == "layer"],
        "documents": [one.name for one in brought if one.kind == "document"],
        "appended": [asdict(one) for one in brought if one.kind == "rows"],
        "shelved": [asdict(one) for one in change.shelved],
        "columns": [asdict(edit) for edit in change.columns],
        "catalogue": [asdict(edit) for edit in change.catalogue],
        "limits": change.limits,
        "dropped_limits": change.dropped_limits,
        "words": [{"phrase": w.phrase, "old": w.meant, "new": w.means} for w in change.words],
        "notes": [asdict(edit) for edit in change.remembered],
    }
    detail = json.dumps({name: part for name, part in parts.items() if part}, default=_as_json)
    entry = connection.execute(
        f"INSERT INTO {OURS}_journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (now(), *astuple(author), change.summary, change.reason, detail, change.undoes),
    ).lastrowid
    spans = [(edit.layer.name, row.fid, row.fid) for edit in change.edits for row in edit.rows]
    spans += [(one.name, *one.fids) for one in (*brought, *change.shelved) if one.fids]
    spans += [(one.name, *STRUCTURE) for one in (*brought, *change.shelved) if one.kind == "layer"]
    spans += [(edit.layer, *STRUCTURE) for edit in change.columns]
    spans += [(edit.new.name, *SETTINGS) for edit in change.catalogue]
    connection.executemany(
        f"INSERT INTO {OURS}_touched VALUES (?, ?, ?, ?)", ((entry, *span) for span in spans)
    )


def _as_json(part: bytes | BaseModel) -> dict[str, Any]:
    return {_BYTES: part.hex()} if isinstance(part, bytes) else part.model_dump()


def _from_json(part: dict[str, Any]) -> Any:
    return bytes.fromhex(part[_BYTES]) if list(part) == [_BYTES] else part


@dataclass(frozen=True)
class Detail:
    """All that one entry did."""

    rows: dict[str, list[RowChange]]
    brought: list[Batch]
    shelved: list[Batch]
    columns: list[ColumnEdit]
    catalogue: list[CatalogueEdit]
    limits: list[Limit]
    dropped_limits: list[Limit]
    words: list[Taught]
    remembered: list[NoteEdit]


def detail(connection: sqlite3.Connection, entry: int) -> Detail:
    found = connection.execute(f"SELECT change FROM {OURS}_journal WHERE id = ?", (entry,))
    parts = defaultdict(list, json.loads(found.fetchone()[0], object_hook=_from_json))
    rows = defaultdict(list)
    for one in parts["rows"]:
        rows[one["layer"]].append(
            RowChange(one["name"], one["fid"], _row(one["old"]), _row(one["new"]))
        )
    brought = [
        Batch("layer", one["name"], one["rows"], (1, one["rows"])) for one in parts["layers"]
    ]
    brought += [Batch("document", name) for name in parts["documents"]]
    return Detail(
        dict(rows),
        brought + _checked(list[Batch], parts["appended"]),
        _checked(list[Batch], parts["shelved"]),
        _checked(list[ColumnEdit], parts["columns"]),
        _checked(list[CatalogueEdit], parts["catalogue"]),
        _checked(list[Limit], parts["limits"]),
        _checked(list[Limit], parts["dropped_limits"]),
        [Taught(one["phrase"], one["new"], one["old"]) for one in parts["words"]],
        _checked(list[NoteEdit], parts["notes"]),
    )


def _checked(kind: Any, parts: list[Any]) -> list[Any]:
    return TypeAdapter(kind).validate_python(parts) if parts else []


def history(connection: sqlite3.Connection) -> list[JournalEntry]:
    columns = "id, time, person, proposer, question, summary, reason, undoes"
    found = connection.execute(f"SELECT {columns} FROM {OURS}_journal ORDER BY id")
    return [JournalEntry(*row) for row in found]


def latest(connection: sqlite3.Connection) -> int | None:
    return connection.execute(f"SELECT max(id) FROM {OURS}_journal").fetchone()[0]


def touching(
    connection: sqlite3.Connection, layer: str, spans: Sequence[tuple[int, int]] | None = None
) -> set[int]:
    """The entries that touched a layer, or any row in these runs of row numbers."""
    found = connection.execute(
        f"SELECT entry, first, last FROM {OURS}_touched WHERE layer = ?", (layer,)
    )
    if spans is None:
        return {entry for entry, _, _ in found}
    starts, ends = (sorted(side) for side in zip(*spans, strict=True))
    return {
        entry
        for entry, first, last in found
        if bisect_right(starts, last) > bisect_left(ends, first)
    }


def settle(connection: sqlite3.Connection, settled: Settled) -> None:
    connection.execute(
        f"INSERT OR REPLACE INTO {OURS}_keys VALUES (?, ?, ?, ?)",
        (settled.key, settled.digest, settled.status, json.dumps(settled.result)),
    )


def find_settled(connection: sqlite3.Connection, key: str) -> Settled | None:
    row = connection.execute(f"SELECT * FROM {OURS}_keys WHERE key = ?", (key,)).fetchone()
    return Settled(row[0], row[1], row[2], json.loads(row[3])) if row else None


def record_calls(connection: sqlite3.Connection, entries: list[AuditEntry]) -> None:
    connection.executemany(
        f"INSERT INTO {OURS}_audit VALUES (NULL{', ?' * 9})", [astuple(one) for one in entries]
    )


def audit_log(connection: sqlite3.Connection) -> list[AuditEntry]:
    found = connection.execute(f"SELECT * FROM {OURS}_audit ORDER BY id")
    return [AuditEntry(*row[1:]) for row in found]
