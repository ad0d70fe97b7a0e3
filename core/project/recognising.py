"""Tells a Fieldhand project from any other file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .schema import OURS


def is_project(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            found = connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = ?", (f"{OURS}_about",)
            )
            return found.fetchone() is not None
    except sqlite3.Error:
        return False
