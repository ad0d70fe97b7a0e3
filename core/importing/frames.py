"""Positions that were taped from a plot's corner, carried onto the map by the plot's corners."""

from collections.abc import Iterator, Mapping

import numpy as np
import shapely

from ..errors import FieldhandError
from ..project.catalogue import Column, Layer
from ..project.shapes import Shapes, points_at, reproject
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.joins import by_link
from ..words import meanings, units
from ..words.text import identity
from . import wordlists
from .options import Choice
from .source import Source

_FARTHEST_M = 20_000
_SLACK = 0.05
"""Of a plot's size: how far a taped position may overshoot, or a corner miss its place."""
_MOST_INSIDE = 0.9
_MOST_CORNERS = 200
_OF_TREES = ("species", "diameter", "girth", "height")
_MOST_IN_A_GRID = 10_000

Frame = np.ndarray
"""3 × 2: from (x, y, 1) in the plot to a position in the project's plane."""


def local_pair(layer: Layer) -> tuple[str, str] | None:
    """Of several, the first in the vocabulary's order."""
    named = {"".join(meanings.split_unit(c.name)[0]): c.name for c in layer.columns if c.is_number}
    patterns = wordlists.section("positions")["local"].split("|")
    pairs = (
        (named.get(one.format("x")), named.get(one.format("y")))
        for one in (*patterns[1:], patterns[0])
    )
    return next(((x, y) for x, y in pairs if x and y), None)


def choices(snapshot: Snapshot, xy: np.ndarray | None = None) -> list[Choice]:
    if xy is not None and np.nanmax(np.abs(xy)) > _FARTHEST_M:
        return []
    outlined = [table for table in snapshot.tables.values() if table.layer.shape == "polygon"]
    return [
        (f"Metres from the south-west corner of {one.layer.label}", {"within": one.name})
        for one in outlined[:4]
    ]


def _metres(layer: Layer, values: Mapping[str, Values], pair: tuple[str, str]) -> np.ndarray:
    stated = (layer.column(name).unit for name in pair)
    return np.column_stack(
        [
            units.convert(values[name].data, unit or "m", "m")
            for name, unit in zip(pair, stated, strict=True)
        ]
    )


def _plot_columns(layer: Layer) -> list[Column]:
    return [column for column in layer.columns if wordlists.place_word(column.name) or column.link]


def place_within(
    source: Source,
    layer: Layer,
    values: Mapping[str, Values],
    pair: tuple[str, str],
    snapshot: Snapshot,
    within: str | None,
) -> tuple[np.ndarray, str] | None:
    """Positions, and their system. None where no plots are known that these could be in."""
    xy = _metres(layer, values, pair)
    if snapshot.plane is None or np.isnan(xy).all() or np.nanmax(np.abs(xy)) > _FARTHEST_M:
        found = None
    else:
        found = None if within else next(_by_corners(layer, values, xy, snapshot), None)
        found = found or next(_by_outlines(layer, values, xy, snapshot, within), None)
    if found is None:
        if within:
            raise FieldhandError(
                f"{pair[0]} and {pair[1]} do not fit in {within}, or nothing says which of those"
                " each row is in."
            )
        return None
    table, placed, how = found
    source.assume(
        f"Placed by {pair[0]} and {pair[1]}, {how}.",
        ("Leave them off the map", {"position": "none", "within": None}),
    )
    crs = table.layer.crs or ""
    return reproject(placed, snapshot.plane or crs, crs), crs


def _carried(xy: np.ndarray, frame: Frame) -> np.ndarray:
    return xy @ frame[:2] + frame[2]


def _by_corners(
    layer: Layer, values: Mapping[str, Values], xy: np.ndarray, snapshot: Snapshot
) -> Iterator[tuple[Table, np.ndarray, str]]:
    """From a layer of corner points that have both their taped and their true positions."""
    for table in sorted(snapshot.tables.values(), key=len):
        pair, shapes = local_pair(table.layer), snapshot.on_plane(table)
        if pair is None or shapes is None or shapes.kind != "point" or pair == table.layer.position:
            continue
        if any(column.meaning in _OF_TREES for column in table.layer.columns):
            continue  # Last year's trees would place only the plots that happen to have some.
        taped = _metres(table.layer, table.values, pair)
        for mine, theirs in _shared_plots(layer, values, table):
            placed = np.full(xy.shape, np.nan)
            for plot, name in enumerate(mine.distinct):
                corners = (
                    np.isin(theirs.classes[0], theirs.by_identity.get(identity(name), []))
                    & shapes.placed
                    & ~np.isnan(taped).any(axis=1)
                )
                if (
                    corners.sum() <= _MOST_CORNERS
                    and (frame := _fitted(taped[corners], shapes.xy[corners])) is not None
                ):
                    rows = mine.classes[0] == plot
                    placed[rows] = _carried(xy[rows], frame)
            if not np.isnan(placed).all():
                yield table, placed, f"from each plot's corners in {table.layer.label}"


def _shared_plots(
    layer: Layer, values: Mapping[str, Values], corners: Table
) -> list[tuple[Values, Values]]:
    """Columns of the two that name the same plots; the plot before the site that holds many."""
    pairs = [
        (values[mine.name], corners.values[theirs.name])
        for mine in _plot_columns(layer)
        for theirs in _plot_columns(corners.layer)
        if set(values[mine.name].by_identity) & set(corners.values[theirs.name].by_identity)
    ]
    return sorted(pairs, key=lambda pair: -len(pair[1].distinct))


def _fitted(taped: np.ndarray, true: np.ndarray) -> Frame | None:
    known = np.column_stack([taped, np.ones(len(taped))])
    if len(taped) < 3 or np.linalg.matrix_rank(known) < 3:
        return None
    frame = np.linalg.lstsq(known, true, rcond=None)[0]
    return (
        frame if np.abs(known @ frame - true).max() <= _SLACK * np.ptp(true, axis=0).max() else None
    )


def _by_outlines(
    layer: Layer,
    values: Mapping[str, Values],
    xy: np.ndarray,
    snapshot: Snapshot,
    within: str | None,
) -> Iterator[tuple[Table, np.ndarray, str]]:
    """From each plot's south-west corner, with x along its southern side."""
    owners = [
        (table, by_link(values[column.name], table.values[column.link.column]).parent)
        for column in layer.columns
        if column.link and (table := snapshot.find(column.link.layer)) is not None
    ]
    if within:
        plots = snapshot.table(within)
        owners = [one for one in owners if one[0] is plots] + [(plots, np.zeros(len(xy), int))] * (
            len(plots) == 1
        )
    for table, plot_of in owners:
        shapes = snapshot.on_plane(table)
        if shapes is None or shapes.kind != "polygon":
            continue
        if (placed := _over_all_plots(xy, shapes, plot_of)) is not None:
            yield (
                table,
                placed,
                f"as metres from the south-west corner of all {table.layer.label}, which puts"
                " each row where it says that it is",
            )
        placed, inside, outlines = np.full(xy.shape, np.nan), 0, shapes.geometries()
        for plot in np.unique(plot_of[(plot_of >= 0) & shapes.placed[plot_of]]):
            if (found := _rectangle(outlines[int(plot)])) is not None:
                rows, (frame, size) = plot_of == plot, found
                placed[rows] = _carried(xy[rows], frame)
                inside += (
                    ((xy[rows] >= -_SLACK * size) & (xy[rows] <= (1 + _SLACK) * size))
                    .all(axis=1)
                    .sum()
                )
        if inside and inside >= _MOST_INSIDE * (~np.isnan(placed[:, 0])).sum():
            yield (
                table,
                placed,
                "taken as metres east and north of the south-west corner of each"
                f" {table.layer.noun}",
            )


def _over_all_plots(xy: np.ndarray, plots: Shapes, plot_of: np.ndarray) -> np.ndarray | None:
    """Where one tape runs across a whole grid of quadrats, each row's quadrat proves it."""
    whole = (
        _rectangle(shapely.union_all(plots.geometries()))
        if 1 < len(plots.xy) <= _MOST_IN_A_GRID
        else None
    )
    rows = np.flatnonzero((plot_of >= 0) & ~np.isnan(xy).any(axis=1))
    if whole is None or len(np.unique(plot_of[rows])) < 2:
        return None
    placed, rows = _carried(xy, whole[0]), rows[:: len(rows) // 2000 + 1]
    is_there = shapely.dwithin(points_at(placed[rows]), plots.geometries(plot_of[rows]), 1)
    return placed if np.mean(is_there) >= _MOST_INSIDE else None


def _rectangle(outline: shapely.Geometry) -> tuple[Frame, np.ndarray] | None:
    """Its frame and the lengths of its sides, if it is a rectangle."""
    centre = shapely.get_coordinates(shapely.centroid(outline))[0]
    box = shapely.oriented_envelope(shapely.transform(outline, lambda xy: xy - centre))
    if not box.area or shapely.area(outline) < (1 - 2 * _SLACK) * box.area:
        return None
    corners = shapely.get_coordinates(box)[:4]
    sides = [corners[(at + 1) % 4] - corners[at] for at in range(4)]
    across = max(sides, key=lambda side: side[0] / np.hypot(*side))
    up = max(sides, key=lambda side: across[0] * side[1] - across[1] * side[0])
    size = np.array([np.hypot(*across), np.hypot(*up)])
    origin = centre + corners.mean(axis=0) - (across + up) / 2
    return np.array([across / size[0], up / size[1], origin]), size
