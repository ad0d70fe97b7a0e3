"""A project file as another program sees it."""

import sqlite3
from contextlib import closing

from fieldhand.core.project.schema import OURS, quoted


def elsewhere(path, statement):
    """Runs SQL as another program would."""
    with closing(sqlite3.connect(path)) as other, other:
        return other.execute(statement).fetchall()


def stored(path):
    """All that undo must restore. Cells are compared by `repr`, which tells 1 from 1.0."""
    with closing(sqlite3.connect(path)) as other:
        found = {
            query: sorted(other.execute(f"SELECT {query}"))
            for query in (
                "table_name, data_type, srs_id FROM gpkg_contents",
                "* FROM gpkg_geometry_columns",
                f"name, catalogue FROM {OURS}_layers",
                f"* FROM {OURS}_documents",
                f"* FROM {OURS}_words",
                f"entry FROM {OURS}_limits",
            )
        }
        for (layer,) in other.execute("SELECT table_name FROM gpkg_contents").fetchall():
            columns = sorted(other.execute("SELECT name, type FROM pragma_table_info(?)", (layer,)))
            names = ", ".join(quoted(name) for name, _ in columns)
            rows = other.execute(f"SELECT {names} FROM {quoted(layer)} ORDER BY rowid")
            found[layer] = columns, [repr(row) for row in rows]
    return found
