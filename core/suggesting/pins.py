"""Questions that a project keeps, to be run again."""

import json

from ..project.project import Project
from ..project.schema import OURS
from ..query.query import Query
from .suggestion import Suggestion


def pinned(project: Project) -> list[Suggestion]:
    with project.reading() as connection:
        found = connection.execute(f"SELECT text, query FROM {OURS}_pins ORDER BY rowid").fetchall()
    return [
        Suggestion(text, Query.model_validate_json(query) if query else None)
        for text, query in found
    ]


def set_pinned(project: Project, question: Suggestion, is_pinned: bool) -> None:
    with project.writing() as connection:
        connection.execute(f"DELETE FROM {OURS}_pins WHERE text = ?", (question.text,))
        if is_pinned:
            query = question.query and json.dumps(question.query.arguments())
            connection.execute(f"INSERT INTO {OURS}_pins VALUES (?, ?)", (question.text, query))
