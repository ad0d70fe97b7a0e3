"""Tomorrow's file joins today's layer: new rows are added, and changed ones are updates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import FieldhandError
from ..project.catalogue import Column, Kind
from ..project.changes import (
    Assumption,
    CatalogueEdit,
    ChangeSet,
    ColumnEdit,
    LayerEdit,
    NewLayer,
    Row,
    RowChange,
)
from ..project.project import Project
from ..project.shapes import reproject
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell, Values
from ..words import units
from ..words.text import counted, identity, listed
from . import drafting, linking, matching
from .cells import holds_clocks
from .drafting import Draft
from .options import NONE, REMEMBERED, ImportOptions, NeedsInputError
from .source import Source, tidied

MOST_UPDATES = 100_000
_KIND_WORDS = {
    "text": "text",
    "integer": "number",
    "real": "number",
    "date": "date",
    "datetime": "date",
}
_WIDER: dict[tuple[Kind, Kind], Kind] = {
    ("integer", "real"): "real",
    ("integer", "text"): "text",
    ("date", "datetime"): "datetime",
}
_WAYS = {
    "update": ("Update them", {"changed": "update"}),
    "add": ("Add them as new rows", {"changed": "add"}),
    "skip": ("Leave the layer's values", {"changed": "skip"}),
}
_SAME_PLACE_M = 0.02
_MOSTLY_CHANGED = 0.8


def remembered(table: Table) -> dict[str, Any]:
    return {name: value for name, value in table.layer.read_with.items() if name in REMEMBERED}


def offers(draft: Draft, snapshot: Snapshot) -> list[Assumption]:
    """Where a new layer has just the columns of one that is there."""
    headers = list(draft.values)
    return [
        Assumption(
            f"It has the same columns as {table.name}, but becomes a layer of its own.",
            ((f"Add its rows to {table.name}", {"layer": table.name, "append": True}),),
            is_warning=True,
        )
        for table in snapshot.tables.values()
        if len(headers) > 1
        and len(table.values) - len(headers) in (0, 1)
        and table.layer.shape == draft.layer.shape
        if len(matching.match_columns(headers, table.layer, {})) == len(headers)
    ][:1]


def append(
    project: Project,
    table: Table,
    sources: Sequence[Source],
    options: ImportOptions,
    tell: Callable[[str], object],
) -> tuple[ChangeSet, list[Assumption]]:
    def fit(source: Source) -> tuple[bool, int]:
        return source.name.casefold() == table.name.casefold(), len(
            matching.match_columns(list(source.columns), table.layer, options.matches)
        )

    source = max(sources, key=fit)
    if others := [one.name for one in sources if one is not source]:
        source.warn(
            f"Only {source.name} is added to {table.name}. Left out: {listed(others, most=6)}."
        )
    tell(f"Comparing it with {table.name}")
    return _Appender(project, table, source, options).change(), source.said


@dataclass
class _Appender:
    project: Project
    table: Table
    source: Source
    options: ImportOptions
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    """The file's, under the layer's names and in its units."""
    columns: dict[str, Column] = field(default_factory=dict)
    """The layer's, as they will be."""

    def change(self) -> ChangeSet:
        source, table = self.source, self.table
        self.columns = {column.name: column for column in table.layer.columns}
        matched = self._matched()
        draft = self._draft(matched)
        for header, cells in source.columns.items():
            self._take(draft.layer.column(header), cells, matched.get(header))
        values = {
            name: Values.of(self.columns[name].kind, cells) for name, cells in self.cells.items()
        }
        for name, held in values.items():
            link = self.columns[name].link
            if (
                link
                and link.layer in self.project.snapshot.tables
                and (lost := linking.lost_words(held, link, self.project.snapshot))
            ):
                source.warn(lost)
        geometries = self._geometries(draft)
        fresh, updates = self._compare(values, geometries)
        return self._change_set(draft, values, geometries, fresh, updates)

    def _matched(self) -> dict[str, Column]:
        source, layer = self.source, self.table.layer
        self._add_owner()
        matched = matching.match_columns(list(source.columns), layer, self.options.matches)
        if 2 * len(matched) < min(len(source.columns), len(layer.columns)) or not matched:
            raise FieldhandError(
                f"Its columns ({listed(source.columns, most=6)}) are not those of {layer.name}"
                f" ({listed(self.columns, most=6)}). Match them with --match, or import it as a"
                " layer of its own."
            )
        for header, column in matched.items():
            if header.casefold() != column.name.casefold():
                source.assume(
                    f"Took {header} for {column.name}.",
                    ("Make it a new column", {"matches": {header: NONE}}),
                )
        if absent := [
            name
            for name in self.columns
            if layer.column(name) not in matched.values() and not name.endswith("_as_written")
        ]:
            source.warn(
                f"The file has no {listed(absent, 'or', most=6)}, so new rows are blank there."
            )
        return matched

    def _add_owner(self) -> None:
        """A logger's file says which pond it stood in by its name alone, if at all."""
        source, log = self.source, self.table.log
        source.columns = {
            **{name: [value] * source.rows for name, value in self.options.constants.items()},
            **source.columns,
        }
        owner = log.owner if log else None
        if (
            owner is None
            or owner
            in matching.match_columns(
                list(source.columns), self.table.layer, self.options.matches
            ).values()
        ):
            return
        known = self.table.values[owner.name].distinct
        said = {
            identity(word)
            for name in (source.name, Path(self.options.path).stem)
            for word in (name, *name.replace("_", " ").split())
        }
        named = [one for one in known if identity(one) in said]
        choices = [
            (f"{owner.name} {one}", {"constants": {owner.name: str(one)}})
            for one in (source.name, *known[:20])
            if one not in named[:1] or len(named) > 1
        ]
        if len(named) != 1:
            raise NeedsInputError(
                f"The file does not say which {owner.name} it is for.",
                f"Say so with --set {owner.name}=NAME.",
                "constants",
                choices,
            )
        source.columns = {owner.name: [str(named[0])] * source.rows, **source.columns}
        source.assume(
            f"Took every row to be for {owner.name} {named[0]}, from the name of the file.",
            *choices,
        )

    def _draft(self, matched: dict[str, Column]) -> Draft:
        """The file as a layer of its own, read as the layer was."""
        options, layer = self.options, self.table.layer
        kinds = {
            header: _KIND_WORDS[c.kind]
            for header, c in matched.items()
            if c.kind in _KIND_WORDS and (c.kind != "integer" or c.is_quantity)
        }
        if any(
            column.kind == "datetime" for column in matched.values()
        ):  # Its times may stand in a column of their own.
            kinds = {
                header: kind
                for header, kind in kinds.items()
                if not holds_clocks(header) or kind != "text"
            }
        header_of = {column.name: header for header, column in matched.items()}
        changes: dict[str, Any] = {
            "kinds": kinds | options.kinds,
            "constants": {},
            # What was said of an earlier file's columns gives way to what this one says itself.
            "units": {h: unit for h, unit in options.units.items() if h not in self.source.units},
            "x": options.x and header_of.get(options.x, options.x),
            "y": options.y and header_of.get(options.y, options.y),
        }
        if layer.shape is None:
            changes |= {"position": NONE, "x": None, "y": None, "crs": None}
        self.options = options = options.model_copy(update=changes)
        draft = drafting.described(self.source, options)
        for header, column in matched.items():
            draft.set_column(draft.layer.column(header).model_copy(update={"link": column.link}))
        if layer.shape is not None:
            draft = drafting.placed(draft, options, self.project.snapshot)[0]
            if draft.source is not self.source:
                raise FieldhandError(
                    "Corner points cannot be added to a layer. Import them as a layer of their own."
                )
        drafting.point_out_doubts(draft, self.project.snapshot)
        return draft

    def _take(self, theirs: Column, cells: list[Cell], ours: Column | None) -> None:
        source = self.source
        if ours is None:
            if all(cell is None for cell in cells):
                return
            ours = (
                self.table.layer.find(theirs.name) if theirs.name.endswith("_as_written") else None
            )
        if ours is None:
            name = theirs.name if self.table.layer.find(theirs.name) is None else f"{theirs.name}_2"
            self.columns[name], self.cells[name] = theirs.model_copy(update={"name": name}), cells
            free = [
                c.name
                for c in self.table.layer.columns
                if c.name not in self.cells and c.is_number == theirs.is_number
            ]
            source.warn(
                f"{name} is a new column.",
                *((f"It is {one}", {"matches": {theirs.name: one}}) for one in free[:12]),
            )
            return
        if theirs.unit and ours.unit and theirs.unit != ours.unit:
            cells = [
                cell if cell is None else units.convert(float(cell), theirs.unit, ours.unit)
                for cell in cells
            ]
            source.assume(
                f"Turned {theirs.name} from {units.shown(theirs.unit)} into"
                f" {units.shown(ours.unit)}."
            )
        elif ours.is_quantity and theirs.unit and not ours.unit:
            source.warn(
                f"{theirs.name} is in {units.shown(theirs.unit)}, but the unit of {ours.name} is"
                " not known. Check that they agree."
            )
        self.cells[ours.name] = self._as_kind(cells, theirs, ours)

    def _as_kind(self, cells: list[Cell], theirs: Column, ours: Column) -> list[Cell]:
        filled, kind = [cell for cell in cells if cell is not None], ours.kind
        if kind == "integer" and all(
            identity(cell).isdecimal() or (not isinstance(cell, str) and cell == int(cell))
            for cell in filled
        ):
            return [cell if cell is None else int(cell) for cell in cells]
        if wider := _WIDER.get(
            (kind, theirs.kind if theirs.kind == "text" or kind != "integer" else "real")
        ):
            self.columns[ours.name], kind = ours.model_copy(update={"kind": wider}), wider
            holds = {"real": "decimals", "text": "words", "datetime": "times of day"}[wider]
            self.source.assume(f"{ours.name} will now hold {holds} too.")
        if kind == "text":
            spelt = (
                self.table.values[ours.name]
                if ours.link
                or ours.meaning == "identifier"
                or (self.table.log and self.table.log.owner == ours)
                else None
            )
            known = (
                {
                    key: tidied(spelt.distinct[places[0]])
                    for key, places in spelt.by_identity.items()
                }
                if spelt is not None
                else {}
            )
            return [
                cell if cell is None else known.get(identity(cell), tidied(cell)) for cell in cells
            ]
        if filled and _KIND_WORDS.get(kind) != _KIND_WORDS.get(theirs.kind):
            raise FieldhandError(
                f"{theirs.name} holds values such as “{filled[0]}”, which do not fit {ours.name}."
            )
        if kind == "datetime":
            return [
                cell and (f"{cell}T00:00:00" if theirs.kind == "date" else cell) for cell in cells
            ]
        return [cell if cell is None or kind != "real" else float(cell) for cell in cells]

    def _geometries(self, draft: Draft) -> np.ndarray | None:
        layer, placed = self.table.layer, draft.placed
        if placed is None or layer.crs is None:
            if layer.shape or self.source.geometries is not None:
                self.source.warn(
                    "The new rows will not be on the map: "
                    + (
                        "the file has no positions."
                        if layer.shape
                        else f"{layer.name} has no positions."
                    )
                )
            return None
        if draft.layer.shape != layer.shape:
            raise FieldhandError(
                f"{layer.name} holds {layer.shape}s, and the file holds {draft.layer.shape}s."
            )
        if placed.crs == layer.crs:
            return placed.geometries
        geometries = shapely.transform(
            placed.geometries, lambda xy: reproject(xy, placed.crs, layer.crs or placed.crs)
        )
        # The layer's own columns must stay in the layer's system.
        for name, read in zip(layer.position or (), (shapely.get_x, shapely.get_y), strict=False):
            if name in self.cells:
                self.cells[name] = [
                    None if np.isnan(one) else round(one, 8) for one in read(geometries).tolist()
                ]
        return geometries

    def _compare(
        self, values: dict[str, Values], geometries: np.ndarray | None
    ) -> tuple[np.ndarray, dict[int, int]]:
        """The file's rows that are new, and for those that changed, the layer's row."""
        table, source, changed = self.table, self.source, self.options.changed
        shared = [name for name in values if name in table.values]
        sides = {name: matching.comparable(table.values[name], values[name]) for name in shared}
        free = np.ones(len(table), dtype=bool), np.ones(source.rows, dtype=bool)
        naming = matching.naming_columns(table, shared)
        paired = np.full(source.rows, -1)
        for names, only_unique in ((shared, False), (naming if changed != "add" else [], True)):
            if names:
                found = matching.pair_rows([sides[name] for name in names], free, only_unique)
                free[0][found[found >= 0]], free[1][found >= 0] = False, False
                paired = np.maximum(paired, found)
        rows = np.flatnonzero(paired >= 0)
        differs = np.zeros(len(rows), dtype=bool)
        for name, held in values.items():  # A blank in the file takes nothing away.
            is_other = (
                sides[name][0][paired[rows]] != sides[name][1][rows] if name in sides else True
            )
            differs |= is_other & ~held.blank[rows]
        if geometries is not None:
            moved = self._moved(geometries[rows], paired[rows])
            if not naming:  # With nothing else to tell them by, features in two places are two.
                paired[rows[moved]], differs = -1, differs & ~moved
            differs |= moved & bool(naming)
        updates = dict(zip(rows[differs].tolist(), paired[rows[differs]].tolist(), strict=True))
        self._refuse_another_logger(values, paired, rows[differs])
        self._tell_of_rows(naming, int((paired >= 0).sum()), len(updates))
        return np.flatnonzero(paired < 0), {} if changed == "skip" else updates

    def _moved(self, geometries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shapes = self.table.shapes
        assert shapes is not None
        tolerance = _SAME_PLACE_M / (
            111_000 if np.nanmax(np.abs(shapes.xy), initial=0) <= 180 else 1
        )
        gap = shapely.hausdorff_distance(
            shapely.make_valid(geometries, method="structure"), shapes.geometries(rows)
        )
        return ~shapely.is_missing(geometries) & ~(gap <= tolerance)

    def _refuse_another_logger(
        self, values: dict[str, Values], paired: np.ndarray, differing: np.ndarray
    ) -> None:
        """A logger's next download agrees with its last one wherever the two overlap."""
        log = self.table.log
        if self.options.changed or log is None or log.owner or log.time.name not in values:
            return
        known, when = self.table.values[log.time.name].data, values[log.time.name].data
        overlaps = (when >= np.nanmin(known)) & (when <= np.nanmax(known))
        agrees = paired >= 0
        agrees[differing] = False
        if (overlaps & ~agrees).sum() > max(10, _MOSTLY_CHANGED * overlaps.sum()):
            raise NeedsInputError(
                f"Over the days that it shares with {self.table.name}, the file has other"
                " readings, so it may be from another logger.",
                "Import it as a layer of its own, or say what to do with --changed update,"
                " add or skip.",
                "changed",
                [("Make it a layer of its own", {"append": False, "layer": None}), *_WAYS.values()],
            )

    def _tell_of_rows(self, naming: list[str], there: int, differing: int) -> None:
        source, changed = self.source, self.options.changed
        if differing > MOST_UPDATES and changed != "skip":
            raise FieldhandError(
                f"One import may change at most {MOST_UPDATES:,} rows, not {differing:,}."
            )
        if there > differing:
            source.assume(
                f"Skipped {counted(there - differing, 'row')} that {self.table.name} already has."
            )
        if differing or changed == "add":
            done = {"skip": "are left as they are", "add": "are added as new rows"}.get(
                changed or "", "will be updated"
            )
            which = (
                f"Rows with the same {listed(naming)} but other values"
                if naming
                else "Rows that are there already, with more columns,"
            )
            source.warn(
                f"{which} {done}{f': {differing:,}' * bool(differing)}.",
                *(way for name, way in _WAYS.items() if name != (changed or "update")),
            )

    def _updates(
        self, updates: dict[int, int], geometries: np.ndarray | None
    ) -> tuple[RowChange, ...]:
        table, changes = self.table, []
        stored = self.project.rows(table.name, table.fids[list(updates.values())].tolist())
        theirs, ours = (
            np.array(list(updates), dtype=int),
            np.array(list(updates.values()), dtype=int),
        )
        moved = (
            self._moved(geometries[theirs], ours)
            if geometries is not None
            else np.zeros(len(ours), bool)
        )
        shapes = (
            self.project.encode(table.name, geometries[theirs])
            if geometries is not None and moved.any()
            else []
        )
        for at, (row, own) in enumerate(updates.items()):
            old = stored.get(fid := int(table.fids[own]))
            if old is None:
                raise FieldhandError(f"{table.name} changed just now. Import the file again.")
            old = replace(old, cells=dict.fromkeys(self.columns) | dict(old.cells))
            cells = {
                name: cells[row] for name, cells in self.cells.items() if cells[row] is not None
            }
            new = Row(
                {**old.cells, **cells}, shapes[at] if moved[at] else old.geometry, old.attachments
            )
            changes.append(RowChange(table.row_name(own), fid, old, new))
        return tuple(changes)

    def _change_set(
        self,
        draft: Draft,
        values: dict[str, Values],
        geometries: np.ndarray | None,
        fresh: np.ndarray,
        updates: dict[int, int],
    ) -> ChangeSet:
        old, name = self.table.layer, Path(self.options.path).name
        if not len(fresh) and not updates:
            return ChangeSet(f"Nothing to add: {old.name} already has every row of {name}")
        learnt = {
            key: value
            for key, value in draft.layer.read_with.items()
            if key in ("date_order", "decimal", "matches", "crs")
        }
        layer = old.model_copy(
            update={"columns": tuple(self.columns.values()), "read_with": old.read_with | learnt}
        )
        shapes = None if geometries is None else geometries[fresh]
        added = NewLayer(
            layer,
            {
                header: [cells[row] for row in fresh.tolist()]
                for header, cells in self.cells.items()
            },
            {header: held.take(fresh) for header, held in values.items()},
            len(fresh),
            shapes,
            0 if shapes is None else int((~shapely.is_missing(shapes)).sum()),
            appends=True,
            revision=self.table.revision,
        )
        doing = [f"add {counted(len(fresh), 'row')} to"] * bool(len(fresh)) + [
            f"update {counted(len(updates), 'row')} in"
        ] * bool(updates)
        return ChangeSet(
            f"{' and '.join(doing).capitalize()} {old.name}, from {name}",
            new_layers=(added,) * bool(len(fresh)),
            edits=(LayerEdit(layer, self._updates(updates, geometries)),) if updates else (),
            columns=tuple(
                ColumnEdit(old.name, old.find(c.name), c)
                for c in layer.columns
                if c != old.find(c.name)
            ),
            catalogue=(CatalogueEdit(old, layer),) * (layer != old),
        )
