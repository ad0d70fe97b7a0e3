"""A file's columns and shapes, made to fit the layer that it is added to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import shapely

from ..errors import FieldhandError
from ..project.catalogue import Column, Kind
from ..project.shapes import LON_LAT, reproject
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell, Values
from ..words import units
from ..words.text import identity, listed
from . import degrees, drafting, linking, matching
from .clocks import holds_clocks
from .drafting import Draft
from .options import NONE, ImportOptions, NeedsInputError, given_for
from .source import Source, tidied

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
SAME_PLACE_M = 0.02
METRES_IN_A_DEGREE = 111_000
_POSITION_OPTIONS = ("x", "y", "position")


def _converted(figure: float, unit: str, wanted: str) -> float:
    """Without the noise that would make 137 mm differ from 13.7 cm."""
    return float(f"{units.convert(figure, unit, wanted):.12g}")


@dataclass
class Fitter:
    snapshot: Snapshot
    table: Table
    source: Source
    options: ImportOptions
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    """The file's, under the layer's names and in its units."""
    columns: dict[str, Column] = field(default_factory=dict)
    """The layer's, as they will be."""

    values: dict[str, Values] = field(default_factory=dict)
    geometries: np.ndarray | None = None
    """In the layer's system."""
    learnt: dict[str, Any] = field(default_factory=dict)
    """What this file settled, for the next one."""

    def fit(self) -> None:
        source = self.source
        self.columns = {column.name: column for column in self.table.layer.columns}
        matched = self._matched()
        draft = self._draft(matched)
        repeats = self._repeats(draft, matched)
        for header, cells in source.columns.items():
            if header in matched or header not in repeats:
                self._take(draft.layer.column(header), list(cells), matched.get(header))
        self._place(draft)
        if absent := [n for n in self.columns if n not in self.cells and "_as_written" not in n]:
            source.warn(
                f"The file has no {listed(absent, 'or', most=6)}, so new rows are blank there."
            )
        for name, cells in self.cells.items():
            held = self.values[name] = Values.of(self.columns[name].kind, cells)
            link = self.columns[name].link
            is_linked = link and link.layer in self.snapshot.tables
            if link and is_linked and (lost := linking.lost_words(held, link, self.snapshot)):
                source.warn(lost)
        self.learnt = {
            name: value
            for name, value in draft.layer.read_with.items()
            if name in ("date_order", "decimal", "matches", "crs")
        }

    def _repeats(self, draft: Draft, matched: dict[str, Column]) -> list[str]:
        """Columns that only say again where a row is, or what a GPS calls it."""
        found = list(draft.placed.headers) if draft.placed else []
        if draft.placed and draft.placed.columns and self.table.layer.crs != LON_LAT:
            found += [h for h in draft.values if h in ("longitude", "latitude")]
        if self.source.geometries is not None and "name" in draft.values:
            names = [tidied(cell) for cell in self.source.columns["name"]]
            others = (
                [tidied(cell) for cell in self.source.columns[h]]
                for h in matched
                if h in draft.values
            )
            if names in others or names == [str(row + 1) for row in range(len(names))]:
                found.append("name")
        return found

    def _matched(self) -> dict[str, Column]:
        source, layer = self.source, self.table.layer
        self._match_by_names()
        source.columns = {
            **{name: [value] * source.rows for name, value in self.options.constants.items()},
            **source.columns,
        }
        matched = matching.match_columns(list(source.columns), layer, self.options.matches)
        if 2 * len(matched) < min(len(source.columns), len(layer.columns)) or not matched:
            raise FieldhandError(
                f"Its columns ({listed(source.columns, most=6)}) are not those of {layer.name}"
                f" ({listed(self.columns, most=6)}). Match them with --match, or import it as a"
                " layer of its own."
            )
        owner = self.table.log and self.table.log.owner
        if owner and owner not in matched.values():
            matched[self._add_owner(owner)] = owner
        for header, column in matched.items():
            if header.casefold() != column.name.casefold():
                source.assume(
                    f"Took {header} for {column.name}.",
                    ("Make it a new column", {"matches": {header: NONE}}),
                )
        return matched

    def _match_by_names(self) -> None:
        """`Kolam` is `pond` where it holds the ponds' names."""
        table, columns = self.table, self.source.columns
        for name in (table.layer.key, table.log and table.log.owner and table.log.owner.name):
            stated = self.options.matches
            matched = matching.match_columns(list(columns), table.layer, stated)
            if name is None or table.layer.column(name) in matched.values():
                continue
            free = [h for h in columns if h not in matched and not given_for(stated, h)]
            alike = [h for h in free if matching.holds_names(h, columns[h], table.values[name])]
            if len(alike) == 1:
                more = {"matches": stated | {alike[0]: name}}
                self.options = self.options.model_copy(update=more)

    def _add_owner(self, owner: Column) -> str:
        """A logger's file says which pond it stood in by its name alone, if at all."""
        source = self.source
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
        return owner.name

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
        changes: dict[str, Any] = {
            "kinds": kinds | options.kinds,
            "constants": {},
            # What was said of an earlier file's columns gives way to what this one says itself.
            "units": {h: unit for h, unit in options.units.items() if h not in self.source.units},
            **self._position_options(matched),
        }
        self.options = options = options.model_copy(update=changes)
        draft = drafting.described(self.source, options)
        for header, column in matched.items():
            draft.set_column(draft.layer.column(header).model_copy(update={"link": column.link}))
        if layer.shape is not None:
            draft = drafting.placed(draft, options, self.snapshot)[0]
            if draft.source is not self.source:
                raise FieldhandError(
                    "Corner points cannot be added to a layer. Import them as a layer of their own."
                )
        drafting.point_out_doubts(draft, self.snapshot)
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
        is_stated = theirs.name in source.units or given_for(self.options.units, theirs.name)
        if theirs.name.casefold() == ours.name.casefold() and not is_stated:
            pass  # The same header means the same unit, whatever its figures suggest.
        elif theirs.unit and ours.unit and theirs.unit != ours.unit:
            if not units.comparable(theirs.unit, ours.unit):
                raise NeedsInputError(
                    f"{theirs.name} is in {units.shown(theirs.unit)}, which cannot be turned into"
                    f" the {units.shown(ours.unit)} of {ours.name}.",
                    f"Keep it apart with --match {theirs.name}={NONE}.",
                    "matches",
                    [("Make it a new column", {"matches": {theirs.name: NONE}})],
                )
            cells = [
                cell if cell is None else _converted(float(cell), theirs.unit, ours.unit)
                for cell in cells
            ]
            source.assume(
                f"Turned {theirs.name} from {units.shown(theirs.unit)} into"
                f" {units.shown(ours.unit)}."
            )
        elif ours.unit and not theirs.unit:
            source.warn(
                f"{theirs.name} has no unit, and is taken to be in {units.shown(ours.unit)}."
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
                    for key, places in matching.classes_named(spelt, filled).items()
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

    def _position_options(self, matched: dict[str, Column]) -> dict[str, Any]:
        """What was said of an earlier file's coordinates holds only for the same columns."""
        options, layer = self.options, self.table.layer
        if layer.shape is None:
            return {"position": NONE, "x": None, "y": None, "crs": None}
        header_of = {column.name: header for header, column in matched.items()}
        changes = {
            name: header_of.get(named)
            for name in _POSITION_OPTIONS
            if (named := getattr(options, name)) and named == layer.read_with.get(name)
            if named not in self.source.columns
        }
        if layer.position and options.crs and options.crs == layer.read_with.get("crs"):
            x, y = (header_of.get(name) for name in layer.position)
            axes = {degrees.axis_of(header) for header in self.source.columns}
            if x and y and not options.x:
                changes |= {"x": x, "y": y}
            elif not (x and y) and not {"easting", "northing"} <= axes:
                changes["crs"] = None
        return changes

    def _place(self, draft: Draft) -> None:
        layer, placed = self.table.layer, draft.placed
        if placed is None or layer.crs is None:
            shapes = self.source.geometries
            if layer.shape or (shapes is not None and not shapely.is_missing(shapes).all()):
                lacking = "the file" if layer.shape else layer.name
                self.source.warn(
                    f"The new rows will not be on the map: {lacking} has no positions."
                )
            return
        geometries, crs = np.asarray(placed.geometries), layer.crs
        is_closed = shapely.is_closed(geometries) | shapely.is_missing(geometries)
        if (layer.shape, draft.layer.shape) == ("polygon", "line") and is_closed.all():
            geometries = shapely.build_area(geometries)
            self.source.assume("Took each closed track for an outline.")
        elif draft.layer.shape != layer.shape:
            raise FieldhandError(
                f"{layer.name} holds {layer.shape}s, and the file holds {draft.layer.shape}s."
            )
        if placed.crs != crs:
            geometries = shapely.transform(geometries, lambda xy: reproject(xy, placed.crs, crs))
        self.geometries = geometries
        if layer.position and layer.shape == "point":
            self._write_coordinates(layer.position, shapely.bounds(geometries)[:, :2])

    def _write_coordinates(self, names: tuple[str, str], xy: np.ndarray) -> None:
        """The layer's own coordinate columns must agree with its map, in its own system."""
        in_degrees = pyproj.CRS(self.table.layer.crs).is_geographic
        near, digits = (SAME_PLACE_M / METRES_IN_A_DEGREE, 8) if in_degrees else (SAME_PLACE_M, 3)
        for name, true in zip(names, xy.T, strict=True):
            cells = self.cells.get(name, [None] * len(true))
            wrong = ~np.isnan(true) & ~(np.abs(Values.of("real", cells).data - true) <= near)
            if wrong.any():
                self.columns[name] = self.columns[name].model_copy(update={"kind": "real"})
                self.cells[name] = [
                    round(figure, digits) if is_wrong else cell
                    for cell, figure, is_wrong in zip(cells, true.tolist(), wrong, strict=True)
                ]
