"""From a file and its options to the ChangeSet that would add it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column, Layer, Link
from ..project.changes import ChangeSet, Document, NewLayer
from ..project.describing import choose_key, describe_column, on_the_map
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..query.joins import by_link
from ..words import units
from ..words.text import counted, identity, listed, name_words, singular
from . import sources
from .cells import read_column
from .options import DOCUMENT_SUFFIXES, GIS_SUFFIXES, TABLE_SUFFIXES, ImportOptions, NeedsInputError
from .placing import SHAPES, place

MOST_BYTES = 2 * 1024**3
MOST_DOCUMENT_BYTES = 100 * 1024**2
_RESERVED_PREFIXES = ("gpkg", "sqlite_", "rtree_")


def prepare(snapshot: Snapshot, options: ImportOptions) -> ChangeSet:
    path = Path(options.path)
    try:
        return _prepare(snapshot, options, path)
    except OSError as error:
        raise FieldhandError(f"{path.name} cannot be read: {error.strerror}.") from None


def _prepare(snapshot: Snapshot, options: ImportOptions, path: Path) -> ChangeSet:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise FieldhandError(f"There is no file at {path}.")
    size = path.stat().st_size
    most = MOST_DOCUMENT_BYTES if suffix in DOCUMENT_SUFFIXES else MOST_BYTES
    if not size:
        raise FieldhandError(f"{path.name} is empty.")
    if size > most:
        raise FieldhandError(f"{path.name} is larger than the limit of {most // 1024**2:,} MB.")
    if suffix in DOCUMENT_SUFFIXES and not (suffix == ".txt" and options.layer):
        if path.name in snapshot.documents:
            raise FieldhandError(f"The project already has a document called {path.name}.")
        document = Document(path.name, path.read_bytes())
        return ChangeSet(f"Add the document {path.name}", documents=(document,))
    if suffix in GIS_SUFFIXES:
        found = [part for source in sources.read_gis(path) for part in _one_shape_each(source)]
    elif suffix in (*TABLE_SUFFIXES, ".txt"):
        found = [sources.read_delimited(path)]
    else:
        kinds = listed([*TABLE_SUFFIXES, *GIS_SUFFIXES, *DOCUMENT_SUFFIXES])
        raise FieldhandError(
            f"{path.name} is of a kind that cannot be imported. These can: {kinds}."
        )
    found = [source for source in found if source.rows]
    if not found:
        raise FieldhandError(f"{path.name} has no rows of data.")
    if options.layer:
        for source in found:
            source.name = options.layer if len(found) == 1 else f"{options.layer}_{source.name}"
    headers = [header for source in found for header in source.columns]
    for name in (*options.units, *options.codes, *options.links):
        if name.casefold() not in map(str.casefold, headers):
            raise unknown(f"column in {path.name} called", name, headers)
    layers = tuple(_new_layer(snapshot, source, options) for source in found)
    added = listed(f"{new.layer.name} ({counted(new.rows, 'row')})" for new in layers)
    notes = tuple(note for source in found for note in source.notes)
    return ChangeSet(f"Add {added} from {path.name}", new_layers=layers, notes=notes)


def _one_shape_each(source: sources.Source) -> Iterator[sources.Source]:
    """Points, lines and outlines that share a file become a layer each."""
    if source.geometries is None:
        yield source
        return
    dimensions = shapely.get_dimensions(source.geometries)
    present = np.unique(dimensions[dimensions >= 0])
    if len(present) < 2:
        yield source
        return
    dimensions[dimensions < 0] = present[0]
    for dimension in present:
        rows = np.flatnonzero(dimensions == dimension)
        name = f"{source.name}_{SHAPES[dimension]}s"
        yield replace(
            source,
            name=name,
            columns={
                header: [cells[row] for row in rows] for header, cells in source.columns.items()
            },
            rows=len(rows),
            kinds=dict(source.kinds),
            geometries=source.geometries[rows],
            notes=[*source.notes, f"The {SHAPES[dimension]}s became their own layer, {name}."],
        )


def _given(by_column: Mapping[str, object], header: str) -> str | None:
    return next((name for name in by_column if name.casefold() == header.casefold()), None)


def _new_layer(snapshot: Snapshot, source: sources.Source, options: ImportOptions) -> NewLayer:
    name, notes = source.name.strip(), source.notes
    if not name or name.casefold().startswith(_RESERVED_PREFIXES) or not name.isprintable():
        raise FieldhandError(f"A layer cannot be called “{name}”. Choose a name with --layer.")
    if snapshot.find(name) is not None:
        raise NeedsInputError(
            f"The project already has a layer called {name}. Choose another name with --layer.",
            "layer",
        )
    columns, values = [], {}
    for header, cells in source.columns.items():
        kind = source.kinds.get(header)
        if kind is None:
            kind, cells = read_column(
                header, cells, source.decimal_comma, options.date_order, notes
            )
            source.columns[header] = cells
        values[header] = Values.of(kind, cells)
        columns.append(_column(snapshot, name, header, values[header], options, notes))
    layer = Layer(name=name, columns=tuple(columns)).named_by(choose_key(name, columns, values))
    placed = place(source, layer, values, options)
    if placed is None:
        return NewLayer(layer, source.columns, source.rows)
    shape = SHAPES[max(int(shapely.get_dimensions(placed.geometries).max()), 0)]
    layer = on_the_map(layer, shape, placed.crs).model_copy(update={"position": placed.columns})
    on_map = int((~shapely.is_missing(placed.geometries)).sum())
    return NewLayer(layer, source.columns, source.rows, placed.geometries, on_map)


def _column(
    snapshot: Snapshot,
    layer: str,
    header: str,
    values: Values,
    options: ImportOptions,
    notes: list[str],
) -> Column:
    unit = None
    if given := _given(options.units, header):
        if values.kind not in ("integer", "real"):
            raise FieldhandError(f"{header} cannot have a unit: it does not hold only numbers.")
        unit = units.symbol_for(options.units[given])
        if unit is None:
            unit = options.units[given]
            notes.append(f"The unit {unit} of {header} will be shown, but cannot be converted.")
    column = describe_column(layer, header, values, unit)
    if column.unit and not unit:
        notes.append(f"Read {header} as {units.shown(column.unit)}.")
    if given := _given(options.codes, header):
        codes = options.codes[given]
        if wordless := [v for v in values.distinct if identity(v) not in map(identity, codes)]:
            notes.append(f"These codes in {header} have no word: {listed(wordless, most=5)}.")
        column = column.model_copy(update={"codes": codes})
    given = _given(options.links, header)
    link = (
        _stated_link(snapshot, options.links[given])
        if given
        else _plain_link(snapshot, column, values)
    )
    if link is None:
        return column
    target = snapshot.table(link.layer)
    lost = (by_link(values, target.values[link.column]).parent < 0) & ~values.blank
    notes.append(f"Linked {header} to {link.layer}.")
    if lost.any():
        names = listed(values.take(np.flatnonzero(lost)).distinct, most=5)
        notes.append(
            f"{counted(int(lost.sum()), 'row')} name no {target.layer.noun} there: {names}."
        )
    return column.model_copy(update={"link": link, "unit": None})


def _stated_link(snapshot: Snapshot, text: str) -> Link:
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "."]
    if not splits:
        raise FieldhandError(f"Write a link as LAYER.COLUMN, not “{text}”.")
    layer, column = next((pair for pair in splits if snapshot.find(pair[0]) is not None), splits[0])
    table = snapshot.table(layer)
    column = table.layer.column(column).name
    if not table.values[column].is_unique:
        raise FieldhandError(f"{text} has repeated values, so a link to it would not name one row.")
    return Link(layer=table.name, column=column)


def _plain_link(snapshot: Snapshot, column: Column, values: Values) -> Link | None:
    """A link that needs no saying: `pond` holds nothing but IDs of the layer `ponds`."""
    if column.kind not in ("text", "integer") or column.unit or values.blank.all():
        return None
    words = {singular(word) for word in name_words(column.name)} - {"id", "no", "name", "code"}
    found = [
        Link(layer=table.name, column=key)
        for table in snapshot.tables.values()
        if (key := table.layer.key) and table.values[key].is_unique
        if words == {singular(word) for word in name_words(table.name)}
        or (words and column.name.casefold() == key.casefold() and values.kind == "text")
        if ((by_link(values, table.values[key]).parent >= 0) | values.blank).all()
    ]
    return found[0] if len(found) == 1 else None
