"""Works out the change that reverses an earlier one. Undo and redo are both that."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..errors import FieldhandError
from ..words import dates
from ..words.text import counted, listed
from . import journal, layers, reading
from .catalogue import Layer
from .changes import Batch, CatalogueEdit, ChangeSet, ColumnEdit, LayerEdit, Row, RowChange, Taught
from .journal import SETTINGS, STRUCTURE, Detail, JournalEntry
from .notes import NoteEdit
from .project import Project
from .snapshot import Snapshot

_POSITION = "\0position"
_DEGREES = ("longitude", "latitude")


@dataclass(frozen=True)
class Standing:
    """A change, and where its undos and redos have left it."""

    change: JournalEntry
    last: JournalEntry
    """The change itself, or the latest entry that undid or redid it."""
    is_undone: bool = False
    entries: frozenset[int] = frozenset()


def standings(history: Sequence[JournalEntry]) -> list[Standing]:
    """One for each change, oldest first."""
    by_last: dict[int, Standing] = {}
    for entry in history:
        before = by_last.pop(entry.undoes, None) if entry.undoes is not None else None
        by_last[entry.id] = (
            Standing(before.change, entry, not before.is_undone, before.entries | {entry.id})
            if before
            else Standing(entry, entry, entries=frozenset({entry.id}))
        )
    return sorted(by_last.values(), key=lambda one: one.change.id)


def next_to_undo(known: Sequence[Standing]) -> Standing | None:
    return max(
        (one for one in known if not one.is_undone), key=lambda one: one.last.id, default=None
    )


def next_to_redo(known: Sequence[Standing]) -> Standing | None:
    """The change undone last, unless a new one has been made since."""
    newest = max((one.change.id for one in known), default=0)
    undone = (one for one in known if one.is_undone and one.last.id > newest)
    return max(undone, key=lambda one: one.last.id, default=None)


def when(entry: JournalEntry) -> str:
    return dates.spoken(datetime.fromisoformat(entry.time))


def reversal(project: Project, number: int | None, redo: bool) -> ChangeSet:
    """Undoes the change of this number, or redoes it; with no number, the next in line."""
    verb, known = "redo" if redo else "undo", standings(project.history())
    if number is None:
        chosen = (next_to_redo if redo else next_to_undo)(known)
    else:
        chosen = next((one for one in known if number in one.entries), None)
    if chosen is None:
        raise FieldhandError(
            f"There is nothing to {verb}." if number is None else f"There is no change {number}."
        )
    if chosen.is_undone != redo:
        raise FieldhandError(f"Change {number} is {'not' if redo else 'already'} undone.")
    with project.reading() as connection:
        reverser = _Reverser(connection, project.snapshot, chosen, known)
        return reverser.reverse(journal.detail(connection, chosen.last.id), verb)


@dataclass
class _Reverser:
    connection: sqlite3.Connection
    snapshot: Snapshot
    chosen: Standing
    known: Sequence[Standing]

    def reverse(self, done: Detail, verb: str) -> ChangeSet:
        for batch in done.brought:
            self._check_can_be_shelved(batch)
        for edit in done.columns:
            self._check_column(edit)
        for batch in done.shelved:
            self._check_can_return(batch, done.columns)
        shelved = tuple(map(self._as_it_is_now, done.brought))
        notes = [f"Set aside, until Redo: {_words(one)}." for one in shelved]
        notes += [f"Brought back: {_words(one)}." for one in done.shelved]
        notes += self._loose_links(done) + self._doubles(done)
        remembered = tuple(map(self._note, done.remembered))
        notes += [line for edit in remembered for line in edit.lines()]
        return ChangeSet(
            f"{verb.capitalize()}: {self.chosen.change.summary}",
            edits=tuple(self._rows(layer, rows) for layer, rows in done.rows.items()),
            catalogue=tuple(map(self._settings, done.catalogue)),
            columns=tuple(ColumnEdit(one.layer, one.new, one.old) for one in done.columns),
            shelved=shelved,
            unshelved=tuple(done.shelved),
            limits=tuple(done.dropped_limits),
            dropped_limits=tuple(done.limits),
            words=tuple(map(self._phrase, done.words)),
            undoes=self.chosen.last.id,
            follows=max(one.last.id for one in self.known),
            notes=tuple(notes),
            remembered=remembered,
        )

    def _as_it_is_now(self, batch: Batch) -> Batch:
        """Another program may have added or deleted rows."""
        if batch.fids is None:
            return batch
        fids = self.snapshot.tables[batch.name].fids
        if batch.kind == "rows":
            fids = fids[(fids >= batch.fids[0]) & (fids <= batch.fids[1])]
        return replace(batch, rows=len(fids))

    def _loose_links(self, done: Detail) -> list[str]:
        going = {one.name for one in done.brought if one.kind == "layer"}
        restored = {edit.old.name: edit.old for edit in done.catalogue}
        return [
            f"The {table.layer.nouns} will be kept, but no longer linked to {column.link.layer}."
            for name, table in self.snapshot.tables.items()
            for column in restored.get(name, table.layer).columns
            if name not in going and column.link and column.link.layer in going
        ]

    def _doubles(self, done: Detail) -> list[str]:
        """A deleted row may have been entered or imported again since."""
        notes = []
        for layer, changes in done.rows.items():
            table = self.snapshot.tables.get(layer)
            back = {one.name for one in changes if one.new is None}
            if table is None or not back or not self._later(layer, None):
                continue
            if twice := sorted(back.intersection(map(table.row_name, range(len(table))))):
                names = listed((f"“{name}”" for name in twice), most=3)
                notes.append(f"There will be more than one {table.layer.noun} for {names}.")
        return notes

    def _later(self, layer: str, spans: Sequence[tuple[int, int]] | None) -> list[Standing]:
        """The changes to these rows that have been made, or undone, since."""
        touching, since = journal.touching(self.connection, layer, spans), self.chosen.last.id
        return [
            one
            for one in self.known
            if one.entries & touching and sum(entry > since for entry in one.entries) % 2
        ]

    def _conflict(self, what: str, later: Sequence[Standing]) -> FieldhandError:
        verb = "redone" if self.chosen.is_undone else "undone"
        lead = f"“{self.chosen.change.summary}” cannot be {verb}: {what}"
        if not later:
            return FieldhandError(f"{lead}, outside Fieldhand. Nothing was changed.")
        newest_first = sorted(later, key=lambda one: -one.last.id)
        named = (
            f"“{one.last.summary}” (change {one.change.id}, by {one.last.person}, {when(one.last)})"
            for one in newest_first
        )
        first = newest_first[0]
        way = f"{'Redo' if first.is_undone else 'Undo'} change {first.change.id} first."
        return FieldhandError(f"{lead}, by {listed(named, most=3)}. {way}")

    def _refuse_if_built_on(
        self, what: str, layer: str, fids: tuple[int, int] | None = None
    ) -> None:
        if later := self._later(layer, fids and [fids]):
            raise self._conflict(what, later)

    def _check_is_the_same_layer(self, layer: str) -> None:
        """Row numbers mean nothing in another layer of the same name."""
        if layer not in self.snapshot.tables:
            raise self._conflict(f"{layer} was removed since", self._later(layer, [STRUCTURE]))
        self._refuse_if_built_on(f"the layer {layer} changed since", layer, STRUCTURE)

    def _check_column(self, edit: ColumnEdit) -> None:
        self._check_is_the_same_layer(edit.layer)
        self._refuse_if_built_on(f"{edit.layer} changed since", edit.layer)
        column = edit.new or edit.old
        now = self.snapshot.tables[edit.layer].layer.find(column.name) if column else None
        if column and (now and now.kind) != (edit.new and edit.new.kind):
            raise self._conflict(f"the column {column.name} changed since", [])

    def _check_can_be_shelved(self, batch: Batch) -> None:
        if batch.kind != "document":
            fids = batch.fids if batch.kind == "rows" else None
            self._refuse_if_built_on(f"its rows in {batch.name} changed since", batch.name, fids)
            self._check_is_the_same_layer(batch.name)

    def _check_can_return(self, batch: Batch, columns: Sequence[ColumnEdit]) -> None:
        name = batch.name
        if batch.kind == "document" and name in self.snapshot.documents:
            raise FieldhandError(f"The project now has another document called {name}.")
        if batch.kind == "layer" and (other := self.snapshot.find(name)) is not None:
            later = self._later(other.name, [STRUCTURE])
            raise self._conflict(f"another {other.name} was added since", later)
        if batch.kind == "rows":
            # Which rows were new was judged against the whole layer: they might now be in it twice.
            self._refuse_if_built_on(f"{name} changed since", name)
            self._check_is_the_same_layer(name)
            room = {*layers.column_names(self.connection, name)}
            room |= {edit.old.name for edit in columns if edit.old}
            if gone := set(layers.column_names(self.connection, batch.shelf)) - room:
                raise self._conflict(f"the column {min(gone)} was removed since", [])

    def _overwritten(
        self, layer: Layer, changes: Sequence[RowChange]
    ) -> tuple[set[int], list[Standing]]:
        """The rows of which a later change wrote the same cells, and those changes."""
        ours = {one.fid or 0: _written(layer, one) for one in changes}
        rows: set[int] = set()
        later = []
        for standing in self._later(layer.name, [(fid, fid) for fid in ours]):
            theirs = journal.detail(self.connection, standing.last.id)
            shared = {
                one.fid or 0
                for one in theirs.rows.get(layer.name, ())
                if one.fid in ours and _overlap(ours[one.fid], _written(layer, one))
            }
            for batch in (*theirs.brought, *theirs.shelved):
                if batch.name == layer.name and batch.fids:
                    shared |= {fid for fid in ours if batch.fids[0] <= fid <= batch.fids[1]}
            rows |= shared
            later += [standing] * bool(shared)
        return rows, later

    def _rows(self, layer: str, changes: Sequence[RowChange]) -> LayerEdit:
        self._check_is_the_same_layer(layer)
        entry = self.snapshot.tables[layer].layer
        now = reading.read_rows(self.connection, layer, [one.fid or 0 for one in changes])
        columns = set(self.snapshot.tables[layer].values)
        overwritten, later = self._overwritten(entry, changes)
        if stuck := [one for one in changes if one.fid in overwritten] or [
            one for one in changes if not _is_as_left(one, now.get(one.fid or 0))
        ]:
            names = listed((one.name for one in stuck), most=3)
            what = f"{entry.noun if len(stuck) == 1 else entry.nouns} {names} changed since"
            raise self._conflict(what, later)
        for one in changes:
            kept = (
                {name for name, cell in one.old.cells.items() if cell is not None}
                if one.old
                else set()
            )
            if one.new is None and kept - columns:
                raise self._conflict(f"the column {min(kept - columns)} was removed since", [])
        return LayerEdit(
            entry, tuple(_reversed(one, now.get(one.fid or 0), columns) for one in changes)
        )

    def _settings(self, edit: CatalogueEdit) -> CatalogueEdit:
        name, what = edit.new.name, f"the settings of {edit.new.label} changed since"
        self._check_is_the_same_layer(name)
        self._refuse_if_built_on(what, name, SETTINGS)
        # As stored: the snapshot's entry is fitted to any columns that another program added.
        if reading.catalogue_entry(self.connection, name) != edit.new:
            raise self._conflict(what, [])
        return CatalogueEdit(self.snapshot.tables[name].layer, edit.old)

    def _note(self, edit: NoteEdit) -> NoteEdit:
        if next((one for one in self.snapshot.notes if one.id == edit.id), None) == edit.new:
            return NoteEdit(edit.new, edit.old)
        later = [
            one
            for one in self.known
            if sum(entry > self.chosen.last.id for entry in one.entries) % 2
            and any(
                theirs.id == edit.id
                for theirs in journal.detail(self.connection, one.last.id).remembered
            )
        ]
        raise self._conflict("the note changed since", later)

    def _phrase(self, taught: Taught) -> Taught:
        if self.snapshot.own_words.get(taught.phrase) != taught.means:
            raise FieldhandError(f"“{taught.phrase}” has been given another meaning since.")
        return Taught(taught.phrase, taught.meant, taught.means)


def _words(batch: Batch) -> str:
    if batch.kind == "document":
        return f"the document {batch.name}"
    rows = counted(batch.rows, "row")
    return (
        f"the layer {batch.name} ({rows})" if batch.kind == "layer" else f"{rows} of {batch.name}"
    )


def _written(layer: Layer, change: RowChange) -> set[str] | None:
    """The cells that a change wrote, or None for the whole row. A position counts as one cell."""
    if change.old is None or change.new is None:
        return None
    names = set(change.changed_columns())
    degrees = (column.name for column in layer.columns if column.meaning in _DEGREES)
    has_moved = change.old.geometry != change.new.geometry
    return names | {_POSITION} if has_moved or names & {*(layer.position or degrees)} else names


def _overlap(ours: set[str] | None, theirs: set[str] | None) -> bool:
    return ours is None or theirs is None or bool(ours & theirs)


def _is_as_left(change: RowChange, now: Row | None) -> bool:
    """Whether all that the change wrote still stands. Later edits to other cells do not matter."""
    old, new = change.old, change.new
    if new is None or now is None:
        return new is now
    written = change.changed_columns() if old else now.cells
    has_moved = now.geometry != new.geometry and (old is None or old.geometry != new.geometry)
    return not has_moved and all(now.cells.get(name) == new.cells.get(name) for name in written)


def _reversed(change: RowChange, now: Row | None, columns: set[str]) -> RowChange:
    old, new = change.old, change.new
    if old and new and now:
        cells = {**now.cells, **{name: old.cells.get(name) for name in change.changed_columns()}}
        geometry = now.geometry if old.geometry == new.geometry else old.geometry
        old = replace(now, cells=cells, geometry=geometry)
    elif old:
        old = replace(
            old, cells={name: cell for name, cell in old.cells.items() if name in columns}
        )
    return replace(change, old=now, new=old)
