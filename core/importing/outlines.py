"""Plots that a file gives as their corner points, or as a centre and a radius."""

import math
from collections.abc import Mapping

import numpy as np
import shapely

from ..project.catalogue import Column, Layer
from ..project.points import Points
from ..project.shapes import EARTH, LON_LAT, reproject
from ..project.values import Values
from ..words import meanings, units
from ..words.text import counted, listed
from . import corners, degrees, frames, wordlists
from .options import ImportOptions
from .placing import Placed
from .source import Source

_SIDES = 72
_MOST_CORNERS = 60
_AS_POINTS = ("Keep them as points", {"outlines": False})
# A polygon on its circle is smaller than the circle, and the plot's area must be true.
_TO_EQUAL_AREA = math.sqrt(math.tau / _SIDES / math.sin(math.tau / _SIDES))


def _coordinates(placed: Placed) -> np.ndarray:
    if isinstance(placed.geometries, Points):
        return placed.geometries.xy
    return np.column_stack([shapely.get_x(placed.geometries), shapely.get_y(placed.geometries)])


def circles(
    source: Source,
    layer: Layer,
    values: Mapping[str, Values],
    placed: Placed,
    options: ImportOptions,
) -> Placed | None:
    named = wordlists.words("positions", "radius")
    column = next(
        (
            c
            for c in layer.columns
            if c.is_number and " ".join(meanings.split_unit(c.name)[0]) in named
        ),
        None,
    )
    if options.outlines is False or not (options.radius or column):
        return None
    if options.radius or column is None:
        radii, how = np.full(source.rows, options.radius), f"{options.radius:g} m"
    elif options.outlines or not layer.meaning("diameter"):  # On a tree, it is the tree's own.
        unit = column.unit if units.comparable(column.unit, "m") else "m"
        radii = units.convert(values[column.name].data, unit or "m", "m")
        how = f"{column.name}, {'in' if column.unit else 'taken to be in'} {unit}"
    else:
        return None
    lon_lat = reproject(_coordinates(placed), placed.crs, LON_LAT)
    outlines = np.full(source.rows, None, dtype=object)
    bearings = np.linspace(360, 0, _SIDES, endpoint=False)
    for row in np.flatnonzero((radii > 0) & ~np.isnan(lon_lat[:, 0])):
        lon, lat = (np.full(_SIDES, one) for one in lon_lat[row])
        ring = EARTH.fwd(lon, lat, bearings, np.full(_SIDES, radii[row] * _TO_EQUAL_AREA))
        outlines[row] = shapely.Polygon(reproject(np.column_stack(ring[:2]), LON_LAT, placed.crs))
    source.assume(
        f"Each row became a circle, with the radius {how}.",
        ("Keep them as points", {"outlines": False, "radius": None}),
    )
    return Placed(outlines, placed.crs)


def _is_constant_in(values: Values, plots: Values) -> bool:
    pairs = np.unique(np.column_stack([plots.classes[0], values.classes[0]])[~values.blank], axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0]))


def _is_of_a_corner(layer: Layer, column: Column) -> bool:
    is_position = degrees.axis_of(column.name) or column.name in (
        *(frames.local_pair(layer) or ()),
        *(layer.position or ()),
    )
    return bool(
        is_position
        or column.meaning == "elevation"
        or wordlists.mentions(column.name, "positions", "corner")
    )


def _plot_column(
    source: Source, layer: Layer, values: Mapping[str, Values], is_wanted: bool
) -> Column | None:
    """The column that says whose corner each point is. Trees differ in more than their position."""
    says_corners = is_wanted or any(
        wordlists.mentions(name, "positions", "corner") for name in (source.name, *values)
    )
    named = [
        c
        for c in layer.columns
        if wordlists.place_word(c.name) or (says_corners and c.meaning == "identifier")
    ]
    for column in sorted(named, key=lambda one: -len(values[one.name].distinct)):
        plots = values[column.name]
        sizes = np.bincount(plots.classes[0][~plots.blank])
        if plots.blank.any() or np.median(sizes) < 3 or sizes.max() > _MOST_CORNERS:
            continue
        varying = [
            c
            for c in layer.columns
            if not _is_of_a_corner(layer, c) and not _is_constant_in(values[c.name], plots)
        ]
        has_figures = any(c.is_quantity or c.meaning == "species" for c in varying)
        if is_wanted or (says_corners and not has_figures) or (not varying and set(sizes) == {4}):
            return column
    return None


def from_corners(
    source: Source,
    layer: Layer,
    values: Mapping[str, Values],
    placed: Placed,
    options: ImportOptions,
) -> tuple[Source, str] | None:
    """A table with one outline for each plot, and the header that names the plots."""
    column = (
        None
        if options.outlines is False
        else _plot_column(source, layer, values, bool(options.outlines))
    )
    if column is None:
        return None
    plots, xy = values[column.name], _coordinates(placed)
    order = np.argsort(plots.classes[0], kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(plots.classes[0][order])) + 1)
    rings = [corners.ring(xy[rows]) for rows in members]
    if all(ring is None for ring in rings):
        return None
    shared = [
        c.name
        for c in layer.columns
        if c == column or (not _is_of_a_corner(layer, c) and _is_constant_in(values[c.name], plots))
    ]
    outlined = Source(
        source.name,
        rows=len(members),
        crs=placed.crs,
        geometries=np.array(rings, dtype=object),
        units=source.units,
    )
    for header in shared:
        cells = source.columns[header]
        outlined.columns[header] = [
            next((cells[row] for row in rows if cells[row] is not None), None) for rows in members
        ]
        outlined.kinds[header] = source.kinds[header]
    outlined.assume(
        f"The points are the corners of {counted(len(members), 'plot')}, so each {column.name}"
        " became an outline.",
        _AS_POINTS,
    )
    if few := [
        plots.cell(rows[0]) for rows, ring in zip(members, rings, strict=True) if ring is None
    ]:
        outlined.warn(f"Too few corners for an outline: {listed(few, most=5)}.")
    return outlined, column.name
