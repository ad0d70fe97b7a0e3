"""The one owner of a project file's connection."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

import numpy as np

from ..errors import FieldhandError
from . import backups, blobs, caching, journal, layers, notes, reading, schema, stash, writing
from .catalogue import Limit
from .changes import Batch, ChangeSet, LayerEdit, Row
from .journal import AuditEntry, Author, JournalEntry, Settled
from .schema import OURS
from .shapes import LON_LAT, Shapes
from .snapshot import Snapshot, Table

_WAIT_MS = 3000
_BETWEEN_BACKUPS = timedelta(hours=1)
_FAULTS = {
    "SQLITE_BUSY": "is in use by another program. Finish the edit there, then try again",
    "SQLITE_LOCKED": "is in use by another program. Finish the edit there, then try again",
    "SQLITE_READONLY": "cannot be written: it is read-only, or was moved or deleted",
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_CANTOPEN": "cannot be opened: check that its folder exists and may be written to",
    "SQLITE_IOERR": "cannot be read or written: check the disk that it is on",
    "SQLITE_NOTADB": "is not a Fieldhand project, or is damaged",
    "SQLITE_CORRUPT": "is damaged",
}


class StorageError(FieldhandError):
    """The file or its disk failed us. The project is as it was."""


@contextmanager
def _plain_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if code not in _FAULTS:
            raise
        raise StorageError(f"{path.name} {_FAULTS[code]}. Nothing was changed.") from error


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode={mode}",
        uri=True,
        isolation_level=None,
        check_same_thread=False,
        timeout=_WAIT_MS / 1000,
    )
    blobs.register_functions(connection)
    return connection


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


class Project:
    """An open project. Any thread may call it; `snapshot` never waits."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FieldhandError(f"There is no project at {path}.")
        self.path = path
        self.snapshot = Snapshot(0, {})
        self.doubt = ""
        """Why the snapshot may be behind the file, as of the last `refresh`."""
        self._identity = _identity(path)
        self._lock = threading.RLock()
        self._unwritten_calls: list[AuditEntry] = []
        self._seen: tuple[int, int] | None = None
        self._refusal = ""
        self._copied: int | None = None
        self._is_ahead_of_backup = False
        self._cached: dict[str, int | None] = {}
        with _plain_faults(path):
            self._file = self._connection = _connect(path, "rw")
        try:
            with self.reading() as connection:
                version = schema.version_of(connection, path.name)
            if version < schema.FORMAT_VERSION:
                self._bring_up_to_date()
            with self.reading():
                self._publish()
        except BaseException:
            self._disconnect()
            raise

    def _bring_up_to_date(self) -> None:
        """An older file that cannot be backed up and migrated is left as it is, and only read."""
        try:
            with self.writing() as connection:
                # Asked again under the lock: a second Fieldhand may have been first.
                version = schema.version_of(connection, self.path.name)
                if version < schema.FORMAT_VERSION:
                    self._back_up(connection, f"format {version}")
                    schema.migrate(connection, version)
        except (StorageError, backups.BackupError) as error:
            self._refusal = f"{error} It is open for reading only, until it is opened again."
            self._read_from_a_copy()

    def _back_up(self, connection: sqlite3.Connection, occasion: str) -> None:
        # A write that changes nothing, so that a read-only file fails before a backup.
        stamp = connection.execute("PRAGMA user_version").fetchone()[0]
        connection.execute(f"PRAGMA user_version = {stamp}")
        backups.back_up(self.path, occasion)

    def _read_from_a_copy(self) -> None:
        """Migrates a temporary copy, which is made afresh when another program edits the file."""
        with self._lock, _plain_faults(self.path):
            self._file.execute("PRAGMA busy_timeout = 0")
            self._file.execute("BEGIN")
            try:
                version = schema.version_of(self._file, self.path.name)
                stamp = self._file.execute("PRAGMA data_version").fetchone()[0]
                if stamp == self._copied:
                    return
                copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                self._file.backup(copy)
            finally:
                self._file.rollback()
            try:
                schema.migrate(copy, version)
            except BaseException:
                copy.close()
                raise
            if self._connection is not self._file:
                self._connection.close()
            self._connection, self._copied, self._seen = copy, stamp, None

    def _disconnect(self) -> None:
        self._connection.close()
        self._file.close()

    @classmethod
    def create(cls, path: Path) -> Self:
        if path.exists():
            raise FieldhandError(f"{path.name} already exists, and was left as it is.")
        with _plain_faults(path):
            connection = _connect(path, "rwc")
            try:
                connection.execute("BEGIN")
                schema.create(connection)
                layers.register_crs(connection, LON_LAT)
                connection.execute("COMMIT")
            finally:
                connection.close()
        return cls(path)

    def close(self) -> None:
        with self._lock:
            self._write_calls()
            with suppress(StorageError, sqlite3.Error), self.reading(wait=False):
                for table in self.snapshot.tables.values():
                    self._cache(table)
            self._disconnect()

    @contextmanager
    def _transaction(self, begin: str, wait: bool) -> Iterator[sqlite3.Connection]:
        with self._lock, _plain_faults(self.path):
            self._connection.execute(f"PRAGMA busy_timeout = {_WAIT_MS if wait else 0}")
            self._connection.execute(begin)
            try:
                yield self._connection
                self._connection.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    @contextmanager
    def reading(self, wait: bool = True) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN", wait) as connection:
            yield connection

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[sqlite3.Connection]:
        """For our own tables. Records change only through `apply`."""
        if self._refusal:
            raise StorageError(self._refusal)
        with self._transaction("BEGIN IMMEDIATE", wait) as connection:
            yield connection

    def refresh(self) -> Snapshot:
        """The snapshot, with any other program's edits; or else the last one, and a `doubt`."""
        name = self.path.name
        try:
            doubt = "" if self._follow_the_file() else f"{name} was moved, deleted or replaced."
            if self._refusal:
                self._read_from_a_copy()
            with self.reading(wait=False):
                if self._versions() != self._seen:
                    self._publish()
        except StorageError:
            doubt = f"{name} cannot be read just now; another program may be saving it."
        self.doubt = doubt and f"{doubt} This is from the records as they were last seen."
        return self.snapshot

    def _follow_the_file(self) -> bool:
        """A restore or a syncing service puts another file in its place. False if it is lost."""
        with self._lock:
            found = _identity(self.path)
            if found is None or found == self._identity:
                return found is not None
            try:
                fresh = Project(self.path)
            except FieldhandError:
                return False
            self._disconnect()
            self._file, self._connection = fresh._file, fresh._connection
            self._refusal, self._copied = fresh._refusal, fresh._copied
            self._identity, self._seen = found, fresh._seen
            self.snapshot = replace(fresh.snapshot, number=self.snapshot.number + 1)
            return True

    def _versions(self) -> tuple[int, int]:
        data, layout = (
            self._connection.execute(f"PRAGMA {name}_version").fetchone()[0]
            for name in ("data", "schema")
        )
        return data, layout

    def _read(self, name: str, revision: int | None) -> Table:
        storage = reading.storage_of(self._connection, name)
        if revision is not None and (cached := caching.load(self.path, storage, revision)):
            self._cached[name] = revision
            return reading.assembled(
                self._connection, name, revision, cached.fids, cached.values, cached.shapes
            )
        table = reading.read_table(self._connection, name, revision)
        self._cache(table)
        return table

    def _cache(self, table: Table) -> None:
        if caching.can_hold(table) and self._cached.get(table.name) != table.revision:
            storage = reading.storage_of(self._connection, table.name)
            if storage.kinds == {name: held.kind for name, held in table.values.items()}:
                caching.save(self.path, storage, table)
                self._cached[table.name] = table.revision

    def _publish(self, patched: Sequence[Table] = ()) -> None:
        connection = self._connection
        held = {**self.snapshot.tables, **{table.name: table for table in patched}}
        tables = {}
        for name, revision in reading.layer_revisions(connection).items():
            table = held.get(name)
            if (
                table is None
                or revision is None
                or revision != table.revision
                or list(table.values) != list(reading.storage_of(connection, name).kinds)
            ):
                table = self._read(name, revision)
            tables[name] = table
        limits = connection.execute(f"SELECT entry FROM {OURS}_limits ORDER BY id").fetchall()
        documents = connection.execute(f"SELECT name FROM {OURS}_documents ORDER BY 1").fetchall()
        self._seen = self._versions()
        self.snapshot = Snapshot(
            self.snapshot.number + 1,
            tables,
            tuple(Limit.model_validate_json(entry) for (entry,) in limits),
            tuple(name for (name,) in documents),
            dict(connection.execute(f"SELECT phrase, means FROM {OURS}_words").fetchall()),
            notes=notes.read_notes(connection),
            arrivals=notes.arrivals(connection, tables),
        )

    def rows(self, layer: str, fids: Sequence[int]) -> dict[int, Row]:
        with self.reading() as connection:
            return reading.read_rows(connection, layer, fids)

    def encode(self, layer: str, geometries: np.ndarray) -> list[bytes | None]:
        """Geometries, already in the layer's system, as the layer stores them."""
        with self.reading() as connection:
            return writing.encoded(reading.storage_of(connection, layer), geometries)

    def document(self, name: str) -> bytes | None:
        with self.reading() as connection:
            query = f"SELECT content FROM {OURS}_documents WHERE name = ?"
            found = connection.execute(query, (name,)).fetchone()
        return found[0] if found else None

    def apply(
        self,
        change: ChangeSet,
        author: Author,
        settled: Settled | None = None,
        on_progress: Callable[[float], object] = lambda share: None,
    ) -> ChangeSet:
        """Write a change with its journal entry and key: all of it, or none.

        `on_progress` hears of a long write as it goes, and may raise to give it up.
        """
        with self._lock:
            with self.writing() as connection:
                if settled and journal.find_settled(connection, settled.key):
                    raise FieldhandError("This change was already made.")
                if change.follows is not None and journal.latest(connection) != change.follows:
                    raise writing.StaleError("The project changed after this was shown. Ask again.")
                if self._versions() != self._seen:
                    self._publish()
                for entry in change.catalogue:
                    table = self.snapshot.find(entry.old.name)
                    if table is None or table.layer != entry.old:
                        raise writing.StaleError(f"The settings of {entry.old.label} changed.")
                applied, brought = writing.apply(connection, change, on_progress)
                journal.record_change(connection, applied, brought, author)
                if settled:
                    journal.settle(connection, settled)
                patched = list(self._followed(applied, brought))
            # The change is safe on disk: a fault now only puts off seeing it until `refresh`.
            self._seen, self._is_ahead_of_backup = None, True
            with suppress(StorageError), self.reading():
                self._publish(patched)
        return applied

    def back_up_if_due(self, is_closing: bool = False) -> str:
        """At most hourly, and on closing after a change. Returns why it failed, if it did."""
        newest = next(iter(backups.listed(self.path)), None)
        is_recent = newest and abs(datetime.now() - newest.made) < _BETWEEN_BACKUPS
        is_due = self._is_ahead_of_backup if is_closing else not is_recent
        if not is_due or not (self.snapshot.tables or self.snapshot.documents):
            return ""
        try:
            with self.writing() as connection:
                self._back_up(connection, backups.ROLLING)
        except (StorageError, backups.BackupError) as error:
            return str(error)
        self._is_ahead_of_backup = False
        return ""

    def _followed(self, change: ChangeSet, brought: Sequence[Batch]) -> Iterator[Table]:
        """The changed tables that need not be read whole again."""
        if change.shelved or change.unshelved or change.columns:
            return
        connection = self._connection
        revisions, held = reading.layer_revisions(connection), self.snapshot.tables
        edited = {edit.layer.name: edit for edit in change.edits}
        came = {one.name: one.fids for one in brought if one.fids}
        for new in change.new_layers:
            name, (first, last) = new.layer.name, came[new.layer.name]
            fids = np.arange(first, last + 1)
            if new.appends and name not in edited and len(fids) < len(held[name]):
                fresh = reading.read_table(connection, name, revisions[name], fids.tolist())
                yield held[name].patched(fids[:0], fresh, False)
            elif (
                not new.appends
                and new.rows >= stash.FEWEST_ROWS
                and (new.xy is not None or not new.layer.shape)
            ):
                shapes = (
                    None
                    if new.xy is None
                    else Shapes("point", reading.storage_of(connection, name).crs or "", new.xy)
                )
                yield reading.assembled(connection, name, revisions[name], fids, new.values, shapes)
        for entry in change.catalogue:
            name, old = entry.new.name, held[entry.old.name]
            if name not in (*edited, *came) and old.layer.shape == entry.new.shape:
                yield reading.assembled(
                    connection, name, revisions[name], old.fids, old.values, old.shapes
                )
        if not change.catalogue:
            yield from (self._patched(edit) for edit in change.edits if edit.layer.name not in came)

    def _patched(self, edit: LayerEdit) -> Table:
        name = edit.layer.name
        revision = reading.layer_revisions(self._connection)[name]
        written = [row.fid for row in edit.rows if row.new and row.fid is not None]
        gone = np.array([row.fid for row in edit.rows if not row.new], dtype=np.int64)
        moved = any(
            row.old and row.new and row.old.geometry != row.new.geometry for row in edit.rows
        )
        fresh = reading.read_table(self._connection, name, revision, written)
        return self.snapshot.table(name).patched(gone, fresh, moved)

    def settled(self, key: str) -> Settled | None:
        with self.reading() as connection:
            return journal.find_settled(connection, key)

    def settle(self, settled: Settled) -> None:
        with self.writing() as connection:
            journal.settle(connection, settled)

    def audit(self, entry: AuditEntry) -> None:
        with self._lock:
            self._unwritten_calls.append(entry)
            self._write_calls()

    def _write_calls(self) -> None:
        # A locked or read-only project still answers; its entries wait for a later chance.
        if self._unwritten_calls:
            with suppress(StorageError):
                with self.writing(wait=False) as connection:
                    journal.record_calls(connection, self._unwritten_calls)
                self._unwritten_calls = []

    def audit_log(self) -> list[AuditEntry]:
        with self.reading() as connection:
            return journal.audit_log(connection) + self._unwritten_calls

    def history(self, layer: str | None = None, fid: int | None = None) -> list[JournalEntry]:
        """Every change, oldest first; or those to one layer, or one row of it."""
        with self.reading() as connection:
            entries = journal.history(connection)
            if layer is None:
                return entries
            touching = journal.touching(connection, layer, None if fid is None else [(fid, fid)])
        return [entry for entry in entries if entry.id in touching]
