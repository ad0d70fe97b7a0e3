"""A write, worked out in full before anyone is asked to approve it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ..words.text import listed
from .catalogue import Column, Layer, Limit
from .notes import NoteEdit
from .points import Geometries
from .values import Cell, Values

MOST_ROWS_REPORTED = 1000
LARGE_DELETION = 20


@dataclass(frozen=True)
class Row:
    """A whole row, exactly as stored."""

    cells: Mapping[str, Cell]
    geometry: bytes | None = None
    attachments: Mapping[str, bytes | None] = field(default_factory=dict)
    """Binary columns that another program added. We only keep them."""


@dataclass(frozen=True)
class RowChange:
    name: str
    fid: int | None
    old: Row | None
    new: Row | None

    @property
    def has_moved(self) -> bool:
        return bool(self.old and self.new and self.old.geometry != self.new.geometry)

    def changed_columns(self) -> list[str]:
        old, new = (row.cells if row else {} for row in (self.old, self.new))
        return [name for name in (new or old) if old.get(name) != new.get(name)]


@dataclass(frozen=True)
class LayerEdit:
    layer: Layer
    rows: tuple[RowChange, ...]

    def tally(self) -> dict[str, int]:
        added = sum(row.old is None for row in self.rows)
        deleted = sum(row.new is None for row in self.rows)
        return {"added": added, "updated": len(self.rows) - added - deleted, "deleted": deleted}


@dataclass(frozen=True, eq=False)
class NewLayer:
    """The rows of a file: a layer of their own or, with `appends`, more for one that is there."""

    layer: Layer
    cells: Mapping[str, Sequence[Cell]]
    values: Mapping[str, Values]
    rows: int
    geometries: Geometries | None = None
    placed: int = 0
    appends: bool = False
    revision: int | None = None
    """Of the layer that it is appended to, when the two were compared."""
    xy: np.ndarray | None = None
    """Plain points, n by 2 in the layer's own system and NaN where unplaced."""


@dataclass(frozen=True)
class ColumnEdit:
    """A column that is added (`old` is None), dropped (`new` is None) or given another kind."""

    layer: str
    old: Column | None
    new: Column | None


@dataclass(frozen=True)
class Batch:
    """What an import brought in. Undo moves it to a shelf in the file, and redo moves it back."""

    kind: Literal["layer", "rows", "document"]
    name: str
    rows: int = 0
    fids: tuple[int, int] | None = None
    """The first and last of the rows."""
    shelf: str = ""


@dataclass(frozen=True)
class Assumption:
    """Something that an import took to be so, or noticed."""

    text: str
    choices: tuple[tuple[str, dict[str, Any]], ...] = ()
    """Other ways to take it: the words for each, and the import options that ask for it."""
    is_warning: bool = False

    def about(self, sheet: str) -> "Assumption":
        return replace(self, text=f"{sheet}: {self.text}")


@dataclass(frozen=True)
class Document:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class CatalogueEdit:
    old: Layer
    new: Layer


@dataclass(frozen=True)
class Taught:
    """A phrase of the project's own. `means` is None to forget it."""

    phrase: str
    means: str | None
    meant: str | None = None


@dataclass(frozen=True)
class ChangeSet:
    summary: str
    """One sentence, written by our code and never by a model."""
    edits: tuple[LayerEdit, ...] = ()
    new_layers: tuple[NewLayer, ...] = ()
    documents: tuple[Document, ...] = ()
    catalogue: tuple[CatalogueEdit, ...] = ()
    limits: tuple[Limit, ...] = ()
    words: tuple[Taught, ...] = ()
    reason: str = ""
    notes: tuple[str, ...] = ()
    """What was assumed, and what to look at before approving."""
    assumptions: tuple[Assumption, ...] = ()
    """An import's notes again, with the ways to change them."""
    columns: tuple[ColumnEdit, ...] = ()
    shelved: tuple[Batch, ...] = ()
    unshelved: tuple[Batch, ...] = ()
    dropped_limits: tuple[Limit, ...] = ()
    undoes: int | None = None
    """The journal entry that this reverses."""
    follows: int | None = None
    """The journal's last entry when this was worked out, where any later one makes it stale."""
    remembered: tuple[NoteEdit, ...] = ()
    """Lasting notes, as against the `notes` on this change."""

    @property
    def is_empty(self) -> bool:
        said = {name: getattr(self, name) for name in ("reason", "notes", "assumptions")}
        return self == ChangeSet(self.summary, **said)

    @property
    def as_done(self) -> str:
        """The summary, as it is told once the change is saved."""
        verb, _, rest = self.summary.partition(": ")
        told = {"Undo": "Undone", "Redo": "Redone"}.get(verb) if self.undoes is not None else None
        what = rest if told else self.summary
        return f"{told or 'Done'}: {what[:1].lower()}{what[1:]}."

    @property
    def large_deletion(self) -> int:
        """The rows that it deletes, if they are enough to ask twice about; otherwise 0."""
        deleted = sum(edit.tally()["deleted"] for edit in self.edits)
        return deleted if deleted >= LARGE_DELETION else 0

    @property
    def can_be_split(self) -> bool:
        """An undo or an import is all or nothing."""
        is_whole = self.undoes is not None or self.new_layers or self.columns or self.catalogue
        return not is_whole and len(self.edits) == 1 and len(self.edits[0].rows) > 1

    def with_warning(self, text: str) -> "ChangeSet":
        said = (Assumption(text, is_warning=True), *self.assumptions) if self.assumptions else ()
        return replace(self, notes=(text, *self.notes), assumptions=said)

    def without(self, unticked: Collection[int]) -> "ChangeSet":
        """Less the rows at these places in its one edit."""
        (edit,) = self.edits
        kept = tuple(row for place, row in enumerate(edit.rows) if place not in unticked)
        left_out = listed((f"“{edit.rows[place].name}”" for place in sorted(unticked)), most=3)
        summary = f"{self.summary}, except {left_out}"
        return replace(self, summary=summary, edits=(replace(edit, rows=kept),), notes=())

    def report(self, most: int = MOST_ROWS_REPORTED) -> dict[str, Any]:
        """The change as JSON, without geometry."""
        report: dict[str, Any] = {"summary": self.summary, "notes": list(self.notes)}
        if self.new_layers:
            report["layers"] = [
                {"name": new.layer.name, "rows": new.rows, "placed": new.placed}
                for new in self.new_layers
            ]
        if self.remembered:
            report["remembered"] = [
                {"old": one.old and one.old.text, "new": one.new and one.new.text}
                for one in self.remembered[:most]
            ]
        if self.edits:
            edit = self.edits[0]
            rows = [
                {
                    "id": row.name,
                    "old": row.old and dict(row.old.cells),
                    "new": row.new and dict(row.new.cells),
                }
                for row in edit.rows[:most]
            ]
            report |= {"layer": edit.layer.name, **edit.tally(), "rows": rows}
        return report
