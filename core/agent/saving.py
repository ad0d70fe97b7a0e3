"""Keeps conversations in the project, with their answers as they were given."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..errors import FieldhandError
from ..project import journal
from ..project.project import Project, StorageError
from ..project.schema import OURS
from ..project.values import Values
from ..query.query import Query
from ..query.result import Citation, Result, ResultColumn
from .conversation import Answer, Conversation, Turn

MOST_ROWS_KEPT = 200
MOST_FEATURES_KEPT = 5000
_TOLD = ("question", "status", "text", "brain", "notes", "unsupported", "ms", "tokens", "dollars")


@dataclass(frozen=True)
class Saved:
    id: str
    time: str
    title: str


def _result_json(result: Result) -> dict[str, Any]:
    cut = [f"The first {MOST_ROWS_KEPT} rows were kept."] * (result.row_count > MOST_ROWS_KEPT)
    return {
        "headline": result.headline,
        "reading": result.reading,
        "value": result.value,
        "unit": result.unit,
        "basis": [*result.basis, *cut],
        "cautions": result.cautions,
        "leading": result.leading,
        "query": result.query and result.query.arguments(),
        "highlight": {
            name: fids.tolist()
            for name, fids in result.highlight.items()
            if len(fids) <= MOST_FEATURES_KEPT
        },
        "columns": [
            [
                c.name,
                c.label,
                c.values.kind,
                c.values.cells(slice(MOST_ROWS_KEPT)),
                c.unit,
                c.is_figure,
            ]
            for c in result.columns
        ],
        "citations": list(map(asdict, result.citations)),
        "is_charted": result.is_charted,
    }


def _with_tuples(kept: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(one) if isinstance(one, list) else one for name, one in kept.items()}


def _result_from(kept: dict[str, Any]) -> Result:
    columns = tuple(
        ResultColumn(name, label, Values.of(kind, cells), *rest)
        for name, label, kind, cells, *rest in kept["columns"]
    )
    rebuilt: dict[str, Any] = {
        "columns": columns,
        "citations": tuple(Citation(**one) for one in kept.get("citations", ())),
        "query": kept["query"] and Query.model_validate(kept["query"]),
        "highlight": {name: np.array(fids) for name, fids in kept["highlight"].items()},
    }
    return Result(**_with_tuples(kept) | rebuilt)


def _answer_from(kept: dict[str, Any]) -> Answer:
    results = list(map(_result_from, kept["results"]))
    return Answer(**_with_tuples(kept | {"results": results}))


def save(project: Project, conversation: Conversation) -> None:
    """A project that is locked or read-only still answers; a later save makes up for this one."""
    answers = [turn.answer for turn in conversation.turns if turn.answer]
    turns = [
        {name: getattr(answer, name) for name in _TOLD}
        | {"results": list(map(_result_json, answer.results))}
        for answer in answers
    ]
    text = json.dumps({"turns": turns, "outside_text": conversation.outside_text})
    with suppress(StorageError), project.writing(wait=False) as connection:
        connection.execute(
            f"INSERT OR REPLACE INTO {OURS}_conversations VALUES (?, ?, ?, ?)",
            (conversation.id, journal.now(), answers[0].question[:200], text),
        )


def listed(project: Project) -> list[Saved]:
    with project.reading() as connection:
        found = connection.execute(
            f"SELECT id, time, title FROM {OURS}_conversations ORDER BY rowid DESC"
        )
        return [Saved(*row) for row in found]


def load(project: Project, conversation_id: str) -> Conversation:
    with project.reading() as connection:
        query = f"SELECT turns FROM {OURS}_conversations WHERE id = ?"
        found = connection.execute(query, (conversation_id,)).fetchone()
    if found is None:
        raise FieldhandError("That conversation is no longer in the project.")
    kept = json.loads(found[0])
    answers = list(map(_answer_from, kept["turns"]))
    return Conversation(
        [Turn(answer.question, answer=answer) for answer in answers],
        conversation_id,
        kept["outside_text"],
    )


def delete(project: Project, conversation_id: str) -> None:
    with project.writing() as connection:
        connection.execute(f"DELETE FROM {OURS}_conversations WHERE id = ?", (conversation_id,))
