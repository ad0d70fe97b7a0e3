"""A copy of a project, checked against it, in Fieldhand's own folder."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from ..errors import FieldhandError
from ..files import written_whole
from ..settings import home
from .schema import quoted

_LONGEST_STEM = 40


class BackupError(FieldhandError):
    """No sound copy could be made."""


def _row_counts(connection: sqlite3.Connection) -> dict[str, int]:
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    return {
        name: connection.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()[0]
        for (name,) in connection.execute(tables).fetchall()
    }


def back_up(path: Path, occasion: str) -> Path:
    """Copies what is committed. The caller holds the write lock, so that nothing else commits."""
    stamp = f"{datetime.now():%Y-%m-%d %H%M%S} {uuid4().hex[:6]}"
    try:
        backup = home() / "backups" / f"{path.stem[:_LONGEST_STEM]} {occasion} {stamp}.gpkg"
        backup.parent.mkdir(exist_ok=True)
        with (
            written_whole(backup) as draft,
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source,
        ):
            counts = _row_counts(source)
            with closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
            with closing(sqlite3.connect(draft)) as copy:
                is_sound = copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                if not is_sound or _row_counts(copy) != counts:
                    raise FieldhandError("the copy is damaged")
    except (OSError, sqlite3.Error, FieldhandError) as error:
        why = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise BackupError(f"{path.name} could not be backed up: {why}.") from error
    return backup
