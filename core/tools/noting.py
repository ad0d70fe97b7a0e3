"""The tools for notes."""

import re
import time
from collections.abc import Sequence
from uuid import uuid4

import numpy as np

from ..errors import FieldhandError
from ..library import notes
from ..library.notes.subjects import about_words, named_in, subject_at, subjects_of
from ..library.notes.vetting import vetted
from ..library.notes.wording import words_of
from ..project.changes import ChangeSet
from ..project.notes import Note, NoteEdit, Subject
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..query.result import Result, ResultColumn
from ..words.text import counted, listed
from .context import Run
from .tool import tool

MOST_NOTES = 2000
_IN_A_SUMMARY = 100
_MOST_QUOTED = 3


def _quoted(note: Note) -> str:
    is_long = len(note.text) > _IN_A_SUMMARY
    return f"“{note.text[:_IN_A_SUMMARY].rstrip()}{'…' * is_long}”"


def _on(snapshot: Snapshot, note: Note) -> str:
    about = about_words(snapshot, note)
    return f" on {about}" if about else ""


def _check_is_new(snapshot: Snapshot, note: Note) -> None:
    def gist(one: Note) -> list[str]:
        return re.findall(r"[<>≤≥]|(?<!\w)-(?=[0-9])", one.text) + [
            word for word in words_of(one.text) if word != "the"
        ]

    mine = gist(note)
    for other in snapshot.notes:
        is_alike = other.id != note.id and gist(other) == mine
        if is_alike and set(subjects_of(snapshot, note)) <= set(subjects_of(snapshot, other)):
            raise FieldhandError(f"There is already a note that says that: {_quoted(other)}.")


def _added(run: Run, fact: str, chosen: Sequence[Subject] = ()) -> ChangeSet:
    snapshot, text = run.project.snapshot, vetted(fact)
    if len(snapshot.notes) >= MOST_NOTES:
        raise FieldhandError(f"A project may have at most {MOST_NOTES:,} notes. Delete some first.")
    last = int(snapshot.notes[-1].id[:16], 16) if snapshot.notes else 0
    note = Note(
        id=f"{max(time.time_ns(), last + 1):016x}{uuid4().hex[:8]}",
        text=text,
        day=run.today.isoformat(),
        person=run.person,
        about=tuple(dict.fromkeys([*chosen, *named_in(snapshot, text)])),
    )
    _check_is_new(snapshot, note)
    edit = NoteEdit(None, note)
    whole = edit.lines() if len(text) > _IN_A_SUMMARY else []
    return ChangeSet(
        f"Save a note{_on(snapshot, note)}: {_quoted(note)}",
        remembered=(edit,),
        notes=(*whole, "A note changes no record, limit or figure."),
    )


@tool("Preparing the note", "write")
def remember(run: Run, fact: str) -> ChangeSet:
    """Save a note, in the user's words."""
    return _added(run, fact)


@tool("Preparing the note", "write")
def add_note(run: Run, fact: str, layer: str, fid: int) -> ChangeSet:
    """Propose a note on one feature."""
    snapshot = run.project.snapshot
    table = snapshot.table(layer)
    rows = np.flatnonzero(table.fids == fid)
    if not len(rows):
        raise FieldhandError(f"That {table.layer.noun} is no longer in the records.")
    return _added(run, fact, [subject_at(snapshot, table, int(rows[0]))])


def _note(snapshot: Snapshot, note: str) -> Note:
    found = next((one for one in snapshot.notes if one.id == note), None)
    if found is None:
        raise FieldhandError("That note is no longer in the project.")
    return found


@tool("Preparing the note", "write")
def edit_note(run: Run, note: str, fact: str) -> ChangeSet | Result:
    """Propose new wording for a note."""
    snapshot = run.project.snapshot
    old, text = _note(snapshot, note), vetted(fact)
    if text == old.text:
        return Result("Nothing to change.", "the note")
    # It leaves a feature only when that feature's name is taken out of it.
    dropped = {(one.layer, one.fid) for one in named_in(snapshot, old.text)}
    kept = [one for one in old.about if (one.layer, one.fid) not in dropped]
    about = {(one.layer, one.fid): one for one in (*kept, *named_in(snapshot, text))}
    written = {"text": text, "day": run.today.isoformat(), "person": run.person}
    new = old.model_copy(update=written | {"about": tuple(about.values())})
    _check_is_new(snapshot, new)
    edit = NoteEdit(old, new)
    return ChangeSet(
        f"Reword a note{_on(snapshot, new)}", remembered=(edit,), notes=tuple(edit.lines())
    )


def _deleted(snapshot: Snapshot, found: Sequence[Note]) -> ChangeSet:
    edits = tuple(NoteEdit(note, None) for note in found)
    one = f"the note{_on(snapshot, found[0])}: {_quoted(found[0])}"
    is_said = len(found) == 1 and len(found[0].text) <= _IN_A_SUMMARY
    return ChangeSet(
        f"Delete {one if len(found) == 1 else counted(len(found), 'note')}",
        remembered=edits,
        notes=() if is_said else tuple(line for edit in edits for line in edit.lines()),
    )


@tool("Finding the note", "write")
def delete_note(run: Run, note: str) -> ChangeSet:
    """Propose deleting a note."""
    return _deleted(run.project.snapshot, [_note(run.project.snapshot, note)])


def _on_topic(snapshot: Snapshot, about: str) -> list[Note]:
    if found := notes.on_topic(snapshot, about):
        return found
    raise FieldhandError(f"There is no note about “{about}”." if about else "There are no notes.")


@tool("Finding the note", "write")
def forget_notes(run: Run, about: str, every: bool = False) -> ChangeSet:
    """Propose deleting the one note on a topic, or every one."""
    found = _on_topic(run.project.snapshot, about)
    if len(found) > 1 and not every:
        raise FieldhandError(
            f"{len(found)} notes fit: {listed(map(_quoted, found), most=_MOST_QUOTED)}."
            " Say more of the one to forget, or say “all notes”."
        )
    return _deleted(run.project.snapshot, found)


def _told(snapshot: Snapshot, found: Sequence[Note], reading: str) -> Result:
    cells = {
        "note": [note.text for note in found],
        "about": [about_words(snapshot, note) for note in found],
        "written": [note.day for note in found],
        "by": [note.person for note in found],
    }
    columns = tuple(
        ResultColumn(name, name, Values.of("date" if name == "written" else "text", held))
        for name, held in cells.items()
    )
    if len(found) == 1:
        headline = f"A note{_on(snapshot, found[0])} says: “{found[0].text}”"
    else:
        quoted = listed((f"“{note.text}”" for note in found), most=_MOST_QUOTED)
        headline = f"{len(found):,} notes, newest first: {quoted}."
    lit: dict[str, set[int]] = {}
    for subject in (one for note in found for one in subjects_of(snapshot, note)):
        lit.setdefault(subject.layer, set()).add(subject.fid)
    written = f"Written on {found[0].day} by {found[0].person}. " * (len(found) == 1)
    remarks = [
        f"The {table.layer.nouns} also have a column called {column.name}, which was not searched."
        for table in snapshot.tables.values()
        if (column := table.layer.meaning("remarks")) and (table.name in lit or not lit)
    ]
    return Result(
        headline,
        reading,
        columns,
        basis=(f"{written}Notes are not checked against the records.", *remarks[:_MOST_QUOTED]),
        highlight={
            name: np.array(sorted(fids))
            for name, fids in lit.items()
            if snapshot.tables[name].shapes
        },
    )


@tool("Looking through the notes")
def find_notes(run: Run, about: str = "", question: str = "") -> Result:
    """Quote the notes on a topic, or those that answer a question."""
    snapshot = run.project.snapshot
    if not question:
        reading = f"notes about {about}" if about else "all notes"
        return _told(snapshot, _on_topic(snapshot, about), reading)
    if found := notes.answering(snapshot, question):
        return _told(snapshot, found, "a question for the notes, since the records do not say")
    raise FieldhandError("No note answers that.")
