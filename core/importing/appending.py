"""Tomorrow's file joins today's layer: new rows are added, and changed ones are updates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import shapely

from ..errors import FieldhandError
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
from ..project.points import plain_xy
from ..project.project import Project
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words.text import counted, identity, listed
from . import matching
from .drafting import Draft
from .fitting import METRES_IN_A_DEGREE, SAME_PLACE_M, Fitter
from .options import REMEMBERED, ImportOptions, NeedsInputError
from .source import Source

MOST_UPDATES = 100_000
_WAYS = {
    "update": ("Update them", {"changed": "update"}),
    "add": ("Add them as new rows", {"changed": "add"}),
    "skip": ("Leave the layer's values", {"changed": "skip"}),
}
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
    fitted = Fitter(project.snapshot, table, source, options)
    fitted.fit()
    return _Appender(project, table, source, options, fitted).change(), source.said


@dataclass
class _Appender:
    project: Project
    table: Table
    source: Source
    options: ImportOptions
    fitted: Fitter

    def change(self) -> ChangeSet:
        values, geometries = self.fitted.values, self.fitted.geometries
        fresh, updates = self._compare(values, geometries)
        self._tell_of_repeated_names(fresh)
        return self._change_set(values, geometries, fresh, updates)

    def _tell_of_repeated_names(self, fresh: np.ndarray) -> None:
        key = self.table.layer.key
        if key and key in self.fitted.values:
            names = self.fitted.values[key].take(fresh).distinct
            known = matching.classes_named(self.table.values[key], names)
            if again := [name for name in names if identity(name) in known]:
                self.source.warn(
                    f"These in {key} will be on more than one row: {listed(again, most=5)}."
                )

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
        every = [sides[name] for name in shared]
        if geometries is not None and table.shapes and not naming:
            # With nothing else to tell them by, features in two places are two.
            every = [sides[name] for name in shared if name not in (table.layer.position or ())]
            every.append(matching.places(table.shapes.geometries(), geometries, self._near))
        named = [sides[name] for name in naming if changed != "add"]
        for columns, only_unique in ((every, False), (named, True)):
            if columns:
                found = matching.pair_rows(columns, free, only_unique)
                free[0][found[found >= 0]], free[1][found >= 0] = False, False
                paired = np.maximum(paired, found)
        rows = np.flatnonzero(paired >= 0)
        differs = np.zeros(len(rows), dtype=bool)
        # Coordinates are compared as shapes, which allows for their rounding.
        coordinates = () if geometries is None else table.layer.position or ()
        for name, held in values.items():  # A blank in the file takes nothing away.
            if name in coordinates:
                continue
            is_other = (
                sides[name][0][paired[rows]] != sides[name][1][rows] if name in sides else True
            )
            differs |= is_other & ~held.blank[rows]
        if geometries is not None and naming:
            differs |= self._moved(geometries[rows], paired[rows])
        updates = dict(zip(rows[differs].tolist(), paired[rows[differs]].tolist(), strict=True))
        self._refuse_another_logger(values, paired, rows[differs])
        self._tell_of_rows(naming, int((paired >= 0).sum()), len(updates))
        return np.flatnonzero(paired < 0), {} if changed == "skip" else updates

    @property
    def _near(self) -> float:
        in_degrees = pyproj.CRS(self.table.layer.crs).is_geographic
        return SAME_PLACE_M / (METRES_IN_A_DEGREE if in_degrees else 1)

    def _moved(self, geometries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shapes = self.table.shapes
        assert shapes is not None
        gap = shapely.hausdorff_distance(
            shapely.make_valid(geometries, method="structure"), shapes.geometries(rows)
        )
        return ~shapely.is_missing(geometries) & ~(gap <= self._near)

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
            old = replace(old, cells=dict.fromkeys(self.fitted.columns) | dict(old.cells))
            cells = {
                name: cells[row]
                for name, cells in self.fitted.cells.items()
                if cells[row] is not None
            }
            new = Row(
                {**old.cells, **cells}, shapes[at] if moved[at] else old.geometry, old.attachments
            )
            changes.append(RowChange(table.row_name(own), fid, old, new))
        return tuple(changes)

    def _change_set(
        self,
        values: dict[str, Values],
        geometries: np.ndarray | None,
        fresh: np.ndarray,
        updates: dict[int, int],
    ) -> ChangeSet:
        old, name = self.table.layer, Path(self.options.path).name
        if not len(fresh) and not updates:
            return ChangeSet(f"Nothing to add: {old.name} already has every row of {name}")
        learnt = self.fitted.learnt
        layer = old.model_copy(
            update={
                "columns": tuple(self.fitted.columns.values()),
                "read_with": old.read_with | learnt,
            }
        )
        shapes = None if geometries is None else geometries[fresh]
        added = NewLayer(
            layer,
            {
                header: [cells[row] for row in fresh.tolist()]
                for header, cells in self.fitted.cells.items()
            },
            {header: held.take(fresh) for header, held in values.items()},
            len(fresh),
            shapes,
            0 if shapes is None else int((~shapely.is_missing(shapes)).sum()),
            appends=True,
            revision=self.table.revision,
            xy=None if shapes is None else plain_xy(shapes),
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
