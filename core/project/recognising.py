"""Tells a Fieldhand project from any other file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .schema import OURS


def is_project(path: Path) -> bool:
    if _has_our_tables(path, "mode=ro") or _has_our_tables(path, "mode=ro&immutable=1"):
        return True
    # A crash in mid-commit can leave the list of tables unreadable until a writer rolls it back.
    return Path(f"{path}-journal").exists() and _has_our_tables(path, "mode=rw")


def _has_our_tables(path: Path, how: str) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{how}", uri=True)) as connection:
            # Reads what it can of a file that is shorter than its header says.
            connection.execute("PRAGMA writable_schema = ON")
            found = connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = ?", (f"{OURS}_about",)
            )
            return found.fetchone() is not None
    except sqlite3.Error:
        return False
