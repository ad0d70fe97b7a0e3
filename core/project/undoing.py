"""Works out the change that reverses an earlier one. Undo and redo are both that."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..errors import FieldhandError
from ..words import dates
from ..words.text import counted, listed
from . import journal, reading
from .changes import Batch, CatalogueEdit, ChangeSet, ColumnEdit, LayerEdit, Row, RowChange, Taught
from .journal import Detail, JournalEntry
from .project import Project
from .snapshot import Snapshot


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
            f"There is no change {number}." if number else f"There is nothing to {verb}."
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
        for layer in {edit.layer for edit in done.columns}:
            self._refuse_if_built_on(f"the {layer} changed since", layer)
        for batch in done.shelved:
            self._check_can_return(batch)
        notes = [f"{_words(one)} will be set aside. Redo brings that back." for one in done.brought]
        notes += [f"{_words(one)} will be back." for one in done.shelved]
        return ChangeSet(
            f"{verb.capitalize()}: {self.chosen.change.summary}",
            edits=tuple(self._rows(layer, rows) for layer, rows in done.rows.items()),
            catalogue=tuple(map(self._settings, done.catalogue)),
            columns=tuple(ColumnEdit(one.layer, one.new, one.old) for one in done.columns),
            shelved=tuple(done.brought),
            unshelved=tuple(done.shelved),
            limits=tuple(done.dropped_limits),
            dropped_limits=tuple(done.limits),
            words=tuple(map(self._phrase, done.words)),
            undoes=self.chosen.last.id,
            notes=tuple(notes),
        )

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
        named = (
            f"“{one.last.summary}” (change {one.change.id}, by {one.last.person}, {when(one.last)})"
            for one in reversed(later)
        )
        return FieldhandError(f"{lead}, by {listed(named, most=3)}. Reverse that first.")

    def _refuse_if_built_on(
        self, what: str, layer: str, fids: tuple[int, int] | None = None
    ) -> None:
        if later := self._later(layer, fids and [fids]):
            raise self._conflict(what, later)

    def _check_can_be_shelved(self, batch: Batch) -> None:
        if batch.kind == "document":
            return
        if batch.name not in self.snapshot.tables:
            raise self._conflict(f"{batch.name} was removed since", self._later(batch.name, None))
        fids = batch.fids if batch.kind == "rows" else None
        self._refuse_if_built_on(f"its rows in {batch.name} changed since", batch.name, fids)

    def _check_can_return(self, batch: Batch) -> None:
        if batch.kind == "layer" and self.snapshot.find(batch.name) is not None:
            raise self._conflict(
                f"another {batch.name} was added since", self._later(batch.name, None)
            )
        if batch.kind == "rows":
            self._refuse_if_built_on(
                f"{batch.name} changed since", batch.name, (0, batch.fids[1] if batch.fids else 0)
            )

    def _rows(self, layer: str, changes: Sequence[RowChange]) -> LayerEdit:
        if layer not in self.snapshot.tables:
            raise self._conflict(f"{layer} was removed since", self._later(layer, None))
        entry = self.snapshot.tables[layer].layer
        now = reading.read_rows(self.connection, layer, [one.fid or 0 for one in changes])
        columns = set(self.snapshot.tables[layer].values)
        if stuck := [one for one in changes if not _is_as_left(one, now.get(one.fid or 0))]:
            names = listed((one.name for one in stuck), most=3)
            spans = [(one.fid or 0, one.fid or 0) for one in stuck]
            what = f"{entry.noun if len(stuck) == 1 else entry.nouns} {names} changed since"
            raise self._conflict(what, self._later(layer, spans))
        for one in changes:
            kept = (
                {name for name, cell in one.old.cells.items() if cell is not None}
                if one.old
                else set()
            )
            if one.new is None and kept - columns:
                what = f"the column {min(kept - columns)} was removed since"
                raise self._conflict(what, self._later(layer, [(0, 0)]))
        return LayerEdit(
            entry, tuple(_reversed(one, now.get(one.fid or 0), columns) for one in changes)
        )

    def _settings(self, edit: CatalogueEdit) -> CatalogueEdit:
        table = self.snapshot.tables.get(edit.new.name)
        if table is None or table.layer != edit.new:
            later = self._later(edit.new.name, [(0, 0)] if table else None)
            raise self._conflict(f"the settings of {edit.new.label} changed since", later)
        return CatalogueEdit(edit.new, edit.old)

    def _phrase(self, taught: Taught) -> Taught:
        if self.snapshot.own_words.get(taught.phrase) != taught.means:
            raise FieldhandError(f"“{taught.phrase}” has been given another meaning since.")
        return Taught(taught.phrase, taught.meant, taught.means)


def _words(batch: Batch) -> str:
    if batch.kind == "document":
        return f"The document {batch.name}"
    rows = counted(batch.rows, "row")
    return (
        f"The layer {batch.name} ({rows})" if batch.kind == "layer" else f"{rows} of {batch.name}"
    )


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
