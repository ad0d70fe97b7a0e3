"""Makes layers of a file's tables: their columns' meanings, their links and their positions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column, Layer, Link, Shape
from ..project.changes import NewLayer
from ..project.describing import choose_key, describe_column, on_the_map
from ..project.points import Points, count_placed, plain_xy
from ..project.previewing import table_of
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import meanings, units
from ..words.text import identity, listed
from . import doubts, linking, outlines, wordlists
from .cells import CellReader
from .coded import values_of
from .options import NONE, REMEMBERED, ImportOptions, given_for
from .placing import Placed, Placer
from .source import Source

SHAPES: Sequence[Shape] = ("point", "line", "polygon")


@dataclass
class Draft:
    source: Source
    layer: Layer
    values: dict[str, Values]
    placed: Placed | None = None

    @property
    def new_layer(self) -> NewLayer:
        geometries = self.placed and self.placed.geometries
        return NewLayer(
            self.layer,
            self.source.columns,
            self.values,
            self.source.rows,
            geometries,
            0 if geometries is None else count_placed(geometries),
            xy=None if geometries is None else plain_xy(geometries),
        )

    @property
    def unplaced(self) -> Table:
        return Table(self.layer, np.arange(1, self.source.rows + 1), self.values)

    def set_column(self, column: Column) -> None:
        columns = tuple(column if one.name == column.name else one for one in self.layer.columns)
        self.layer = self.layer.model_copy(update={"columns": columns})

    def put(self, placed: Placed) -> None:
        found = placed.geometries
        shape = SHAPES[
            0 if isinstance(found, Points) else max(int(shapely.get_dimensions(found).max()), 0)
        ]
        self.placed = placed
        self.layer = on_the_map(self.layer, shape, placed.crs).model_copy(
            update={"position": placed.columns}
        )


def one_shape_each(source: Source) -> Iterator[Source]:
    """Points, lines and outlines that share a file become a layer each."""
    dimensions = (
        shapely.get_dimensions(source.geometries) if source.geometries is not None else np.empty(0)
    )
    present = np.unique(dimensions[dimensions >= 0])
    if len(present) < 2:
        yield source
        return
    dimensions[dimensions < 0] = present[0]
    for dimension in present:
        part = source.part(
            f"{source.name}_{SHAPES[dimension]}s", np.flatnonzero(dimensions == dimension).tolist()
        )
        # Each kind of feature has attributes of its own.
        part.columns = {
            header: cells
            for header, cells in part.columns.items()
            if any(cell is not None for cell in cells)
        }
        part.assume(f"The {SHAPES[dimension]}s became a layer of their own.")
        yield part


def described(source: Source, options: ImportOptions) -> Draft:
    for header, value in options.constants.items():
        if value:
            source.columns = {source.free_header(header): [value] * source.rows, **source.columns}
    if not source.columns:
        source.columns["number"], source.kinds["number"] = (
            list(range(1, source.rows + 1)),
            "integer",
        )
    CellReader(source, options).read()
    values = {
        header: values_of(source.kinds[header], cells) for header, cells in source.columns.items()
    }
    columns = [_column(source, header, held, options) for header, held in values.items()]
    remembered = options.model_dump(include=set(REMEMBERED), exclude_defaults=True) | source.settled
    layer = Layer(name=source.name, columns=tuple(columns), read_with=remembered)
    are_outlines = source.geometries is not None and (
        shapely.get_dimensions(source.geometries).max(initial=0) == 2
    )
    choose = _key_of_outlines if are_outlines else choose_key
    return Draft(source, layer.named_by(choose(source.name, columns, values)), values)


def _key_of_outlines(
    layer: str, columns: Sequence[Column], values: Mapping[str, Values]
) -> str | None:
    """A GIS numbers its rows from 1, but people know a plot by what is painted on its stake."""
    key = choose_key(layer, columns, values)
    if key is None or not _only_counts_rows(key, values[key]):
        return key
    names = (
        column.name
        for column in columns
        if column.kind in ("text", "integer") and not (column.unit or column.link)
        if wordlists.place_word(column.name)
        if values[column.name].is_unique and not values[column.name].blank.any()
    )
    return next(names, key)


def _only_counts_rows(header: str, values: Values) -> bool:
    is_bare = header.casefold() in ("id", "fid", "gid", "objectid") and values.kind == "integer"
    return is_bare and len(values) > 2 and bool((np.diff(values.data) == 1).all())


def _column(source: Source, header: str, values: Values, options: ImportOptions) -> Column:
    stated, unit = given_for(options.units, header), source.units.get(header)
    if stated not in (None, NONE):
        if values.kind not in ("integer", "real"):
            raise FieldhandError(f"{header} cannot have a unit: it does not hold numbers.")
        if (symbol := units.symbol_for(stated)) is None:
            source.assume(f"The unit {stated} of {header} will be shown, but cannot be converted.")
        if unit and unit != (symbol or stated):
            source.warn(
                f"The file gives {header} in {units.shown(unit)},"
                f" but it is taken to be in {stated}, as you asked."
            )
        unit = symbol or stated
    column = describe_column(
        source.name, header, values, unit if values.kind in ("integer", "real") else None
    )
    changes: dict[str, object] = {"unit": None} if stated == NONE else {}
    if meaning := given_for(options.meanings, header):
        if meaning != NONE and meaning not in meanings.known():
            raise unknown("meaning called", meaning, meanings.known())
        changes["meaning"] = None if meaning == NONE else meaning
    if codes := given_for(options.codes, header):
        if wordless := [v for v in values.distinct if identity(v) not in map(identity, codes)]:
            source.warn(f"These codes in {header} have no word: {listed(wordless, most=5)}.")
        changes["codes"] = codes
    return column.model_copy(update=changes)


def with_tables(snapshot: Snapshot, tables: Sequence[Table]) -> Snapshot:
    return replace(
        snapshot, tables={**snapshot.tables, **{one.name: one for one in tables}}, memo={}
    )


def link(draft: Draft, options: ImportOptions, snapshot: Snapshot) -> None:
    for column in draft.layer.columns:
        stated = given_for(options.links, column.name)
        if stated:
            found = None if stated == NONE else linking.stated_link(snapshot, stated)
        else:
            found = column.link or linking.likely_link(
                draft.unplaced, column, snapshot.tables.values()
            )
        if found is None:
            continue
        draft.set_column(column.model_copy(update={"link": found, "unit": None}))
        draft.source.assume(
            f"Linked {column.name} to {found.layer}.",
            ("Do not link it", {"links": {column.name: NONE}}),
        )
        if lost := linking.lost_words(draft.values[column.name], found, snapshot):
            draft.source.warn(lost)
    columns = draft.layer.columns
    if (
        draft.layer.key and draft.layer.column(draft.layer.key).link
    ):  # A link may not be the rows' own name.
        draft.layer = draft.layer.named_by(choose_key(draft.layer.name, columns, draft.values))


def has_coordinates(draft: Draft, options: ImportOptions, snapshot: Snapshot) -> bool:
    return Placer(draft.source, draft.layer, draft.values, options, snapshot).has_coordinates()


def placed(draft: Draft, options: ImportOptions, snapshot: Snapshot) -> list[Draft]:
    """The draft on the map; before it, the plots that its points are the corners of."""
    source = draft.source
    found = Placer(source, draft.layer, draft.values, options, snapshot).place()
    if found is None:
        return [draft]
    draft.put(found)
    shapes = found.geometries
    if not isinstance(shapes, Points) and (shapely.get_type_id(shapes) > 0).any():
        return [draft]
    if round_plots := outlines.circles(source, draft.layer, draft.values, found, options):
        draft.put(round_plots)
    elif cornered := outlines.from_corners(source, draft.layer, draft.values, found, options):
        outlined, header = cornered
        plots = described(outlined, options.model_copy(update={"constants": {}}))
        plots.layer = plots.layer.named_by(header)
        assert outlined.geometries is not None
        plots.put(Placed(outlined.geometries, found.crs))
        source.name = (
            f"{source.name}_points"
            if source.name.casefold().endswith("corners")
            else f"{source.name}_corners"
        )
        draft.layer = draft.layer.model_copy(update={"name": source.name})
        owner = Link(layer=plots.layer.name, column=header)
        draft.set_column(draft.layer.column(header).model_copy(update={"link": owner}))
        return [plots, draft]
    return [draft]


def point_out_doubts(draft: Draft, snapshot: Snapshot) -> Table:
    table = table_of(draft.new_layer)
    doubts.point_out(draft.source, table, snapshot)
    return table
