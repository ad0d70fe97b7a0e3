"""Copies of a project, checked against it, in Fieldhand's own folder; and putting one back."""

import hashlib
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..errors import FieldhandError
from ..files import written_whole
from ..settings import home
from ..words import dates
from .schema import quoted

ROLLING = "rolling"
_LONGEST_STEM = 40
_LATEST_KEPT, _DAYS_KEPT = 5, 10
_STAMP = "%Y-%m-%d %H%M%S.%f"
_NAME = re.compile(r".* (rolling|format \d+) (\S+ \S+) \w+\.gpkg")


class BackupError(FieldhandError):
    """No sound copy could be made."""


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    occasion: str

    @property
    def words(self) -> str:
        why = "" if self.occasion == ROLLING else f", before it was upgraded from {self.occasion}"
        return f"{dates.spoken(self.made.replace(microsecond=0))}{why}"


def _mark(project: Path) -> str:
    """Tells apart projects of one name in different folders."""
    return hashlib.sha256(bytes(project.resolve())).hexdigest()[:12]


def listed(project: Path) -> list[Backup]:
    """Newest first."""
    found = [
        Backup(path, datetime.strptime(name[2], _STAMP), name[1])
        for path in (home() / "backups").glob(f"* {_mark(project)}.gpkg")
        if (name := _NAME.fullmatch(path.name))
    ]
    return sorted(found, key=lambda one: one.made, reverse=True)


def _thin_out(project: Path) -> None:
    rolling = [one for one in listed(project) if one.occasion == ROLLING]
    last_of_day = {one.made.date(): one for one in reversed(rolling)}
    kept = {*rolling[:_LATEST_KEPT], *list(last_of_day.values())[-_DAYS_KEPT:]}
    for one in set(rolling) - kept:
        with suppress(OSError):
            one.path.unlink()


def _is_sound(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def _row_counts(connection: sqlite3.Connection) -> dict[str, int]:
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    return {
        name: connection.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()[0]
        for (name,) in connection.execute(tables).fetchall()
    }


def back_up(path: Path, occasion: str) -> Path:
    """Copies what is committed. The caller holds the write lock, so that nothing else commits."""
    stamp = f"{datetime.now():{_STAMP}} {_mark(path)}"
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
                if not _is_sound(copy) or _row_counts(copy) != counts:
                    raise FieldhandError("the copy is damaged")
    except (OSError, sqlite3.Error, FieldhandError) as error:
        why = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise BackupError(f"{path.name} could not be backed up: {why}.") from error
    _thin_out(path)
    return backup


def restore(project: Path, backup: Backup) -> str:
    """The project must be closed. Its file, even if damaged, is kept under another name."""
    aside = project.with_name(f"{project.stem} before restore {datetime.now():{_STAMP}}.gpkg")
    had_file, moved = project.exists(), []
    try:
        with written_whole(project, replace=True) as draft:
            shutil.copyfile(backup.path, draft)
            with closing(sqlite3.connect(draft)) as copy:
                if not _is_sound(copy) or not _row_counts(copy):
                    raise sqlite3.DatabaseError
            # A journal that stayed behind would be played into the restored file.
            for ending in ("", "-journal", "-wal", "-shm"):
                if (part := Path(f"{project}{ending}")).exists():
                    moved.append((part.rename(f"{aside}{ending}"), part))
    except sqlite3.Error:
        raise BackupError("That backup is damaged. Nothing was changed.") from None
    except FieldhandError:
        for kept_as, part in moved:
            with suppress(OSError):
                kept_as.rename(part)
        raise
    kept = f" The file that was there is kept as {aside.name}." * had_file
    return f"{project.name} is back as it was on {backup.words}.{kept}"
