"""How people settled this project's ambiguous questions. It is a convenience, not a record."""

import json
from contextlib import suppress

from .project import Project, StorageError
from .schema import OURS


def preferred(project: Project) -> frozenset[str]:
    """The layers and columns that earlier choices rested on."""
    with suppress(StorageError, ValueError), project.reading(wait=False) as connection:
        found = connection.execute(f"SELECT value FROM {OURS}_about WHERE name = 'preferred'")
        return frozenset(name for (text,) in found for name in json.loads(text))
    return frozenset()


def prefer(project: Project, sources: frozenset[str]) -> None:
    with suppress(StorageError), project.writing(wait=False) as connection:
        connection.execute(
            f"INSERT OR REPLACE INTO {OURS}_about VALUES ('preferred', ?)",
            (json.dumps(sorted(sources)),),
        )
