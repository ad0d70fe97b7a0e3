"""Tells a Fieldhand project from any other file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .schema import OURS


def is_project(path: Path) -> bool:
    # After a crash, only a writer can read the file as usual: it has a change to roll back.
    return _has_our_tables(path, "mode=ro") or _has_our_tables(path, "mode=ro&immutable=1")


def _has_our_tables(path: Path, how: str) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{how}", uri=True)) as connection:
            found = connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = ?", (f"{OURS}_about",)
            )
            return found.fetchone() is not None
    except sqlite3.Error:
        return False
