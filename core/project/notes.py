"""Lasting notes, as they are kept in the file."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from .catalogue import Entry
from .schema import OURS


class Subject(Entry):
    """A feature that a note is about, as it was when the note was written."""

    layer: str
    fid: int
    noun: str
    name: str
    arrival: int | None = None
    """The journal entry that brought its layer in. A row number means nothing in another."""


class Note(Entry):
    id: str
    """These sort in the order of writing."""
    text: str
    day: str
    person: str
    about: tuple[Subject, ...] = ()


@dataclass(frozen=True)
class NoteEdit:
    """A note that is added (`old` is None), deleted (`new` is None) or reworded."""

    old: Note | None
    new: Note | None

    @property
    def id(self) -> str:
        return next(note.id for note in (self.old, self.new) if note)

    def lines(self) -> list[str]:
        """Its whole wording, for whoever approves it."""
        leads = ("Was", "Becomes") if self.old and self.new else ("Deletes", "Saves")
        sides = zip(leads, (self.old, self.new), strict=True)
        return [f"{lead}: “{note.text}”" for lead, note in sides if note]


def read_notes(connection: sqlite3.Connection) -> tuple[Note, ...]:
    found = connection.execute(f"SELECT entry FROM {OURS}_notes ORDER BY id")
    return tuple(Note.model_validate_json(entry) for (entry,) in found)


def is_as_shown(connection: sqlite3.Connection, edit: NoteEdit) -> bool:
    query = f"SELECT entry FROM {OURS}_notes WHERE id = ?"
    found = connection.execute(query, (edit.id,)).fetchone()
    return (found and Note.model_validate_json(found[0])) == edit.old


def write_note(connection: sqlite3.Connection, edit: NoteEdit) -> None:
    connection.execute(f"DELETE FROM {OURS}_notes WHERE id = ?", (edit.id,))
    if edit.new:
        connection.execute(
            f"INSERT INTO {OURS}_notes VALUES (?, ?)", (edit.id, edit.new.model_dump_json())
        )


def arrivals(connection: sqlite3.Connection, layers: Iterable[str]) -> dict[str, int | None]:
    """The journal entry that last brought in each layer."""
    query = (
        f"SELECT max(entry) FROM {OURS}_touched JOIN {OURS}_journal ON id = entry"
        " WHERE layer = ? AND first = -1 AND json_type(change, '$.layers') IS NOT NULL"
    )
    return {layer: connection.execute(query, (layer,)).fetchone()[0] for layer in layers}
