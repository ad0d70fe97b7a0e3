"""The record of what was done: changes, settled keys and the audit log."""

import hashlib
import json
import sqlite3
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from .changes import ChangeSet, Row
from .schema import OURS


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


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _row_json(row: Row | None) -> dict[str, Any] | None:
    return row and {"cells": dict(row.cells), "geometry": row.geometry and row.geometry.hex()}


def record_change(connection: sqlite3.Connection, change: ChangeSet, author: Author) -> None:
    """Edited rows are kept whole, so that they can be put back; imports only by name."""
    parts = {
        "rows": [
            {"layer": edit.layer.name, "fid": row.fid, "name": row.name}
            | {"old": _row_json(row.old), "new": _row_json(row.new)}
            for edit in change.edits
            for row in edit.rows
        ],
        "layers": [{"name": new.layer.name, "rows": new.rows} for new in change.new_layers],
        "documents": [document.name for document in change.documents],
        "catalogue": [
            {"old": entry.old.model_dump(), "new": entry.new.model_dump()}
            for entry in change.catalogue
        ],
        "limits": [limit.model_dump() for limit in change.limits],
        "words": [{"phrase": w.phrase, "old": w.meant, "new": w.means} for w in change.words],
    }
    detail = json.dumps({name: part for name, part in parts.items() if part})
    connection.execute(
        f"INSERT INTO {OURS}_journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (now(), *astuple(author), change.summary, change.reason, detail),
    )


def history(connection: sqlite3.Connection) -> list[JournalEntry]:
    columns = "id, time, person, proposer, question, summary, reason"
    found = connection.execute(f"SELECT {columns} FROM {OURS}_journal ORDER BY id")
    return [JournalEntry(*row) for row in found]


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
        f"INSERT INTO {OURS}_audit VALUES (NULL{', ?' * 9})", map(astuple, entries)
    )


def audit_log(connection: sqlite3.Connection) -> list[AuditEntry]:
    found = connection.execute(f"SELECT * FROM {OURS}_audit ORDER BY id")
    return [AuditEntry(*row[1:]) for row in found]
