"""Changes that another program has asked for, and that nobody has yet approved or denied.

Only the request is kept. The change is worked out afresh when someone comes to look at it.
"""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import uuid4

from ..errors import FieldhandError
from . import journal
from .project import Project
from .schema import OURS

MOST_WAITING = 50
LONGEST_REQUEST = 200_000


@dataclass(frozen=True)
class Waiting:
    id: str
    time: str
    day: date
    """What "today" meant to whoever asked."""
    proposer: str
    tool: str
    arguments: dict[str, Any]
    summary: str


def listed(project: Project) -> list[Waiting]:
    """Oldest first."""
    with project.reading() as connection:
        found = connection.execute(f"SELECT * FROM {OURS}_waiting ORDER BY rowid").fetchall()
    return [
        Waiting(id_, time, date.fromisoformat(day), proposer, tool, json.loads(arguments), summary)
        for id_, time, day, proposer, tool, arguments, summary in found
    ]


def add(
    project: Project, day: date, proposer: str, tool: str, arguments: dict[str, Any], summary: str
) -> None:
    """A request that is already waiting is not added again."""
    text = json.dumps(arguments, sort_keys=True)
    if len(text) > LONGEST_REQUEST:
        raise FieldhandError(f"A request may have at most {LONGEST_REQUEST:,} characters.")
    with project.writing() as connection:
        held = connection.execute(f"SELECT day, tool, arguments FROM {OURS}_waiting").fetchall()
        if (day.isoformat(), tool, text) in held:
            return
        if len(held) >= MOST_WAITING:
            raise FieldhandError(
                f"{MOST_WAITING} changes are already waiting. Someone must look at those first."
            )
        connection.execute(
            f"INSERT INTO {OURS}_waiting VALUES (?, ?, ?, ?, ?, ?, ?)",
            (uuid4().hex, journal.now(), day.isoformat(), proposer, tool, text, summary),
        )


def remove(project: Project, *requests: Waiting) -> None:
    with project.writing() as connection:
        connection.executemany(
            f"DELETE FROM {OURS}_waiting WHERE id = ?", [(one.id,) for one in requests]
        )
