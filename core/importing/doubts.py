"""What looks wrong in a file that was read rightly. It is all kept, and pointed out."""

import numpy as np
import shapely

from ..project.shapes import EARTH, LON_LAT
from ..project.snapshot import Snapshot, Table
from ..query.joins import by_link
from ..words.text import counted, listed
from . import matching, systems
from .source import Source

_LEAST_STRAY_KM = 5
_STRAY_TIMES = 20
"""A stray lies this many times farther out than nine in ten of the others."""
_FAR_KM = 200
_NEVER_NOUGHT = ("ph", "diameter", "girth", "height")
_OVERSHOOT_M = 1.0
_MOST_CHECKED = 50_000


def point_out(source: Source, table: Table, snapshot: Snapshot) -> None:
    _impossible_values(source, table)
    _repeats(source, table)
    if table.shapes is None:
        return
    if len(unplaced := np.flatnonzero(~table.shapes.placed)):
        source.warn(
            f"{counted(len(unplaced), 'row')} kept with no position, because it is blank, 0,0 or"
            f" impossible: {source.row_numbers(unplaced)}."
        )
    _far_away(source, table, snapshot)
    _outside_their_plots(source, table, snapshot)


def _impossible_values(source: Source, table: Table) -> None:
    for column in table.layer.columns:
        bounds = column.sense.bounds(column.unit) if column.sense and column.is_quantity else None
        data = table.values[column.name].data
        if (
            bounds
            and column.sense
            and len(rows := np.flatnonzero((data < bounds[0]) | (data > bounds[1])))
        ):
            why = column.sense.why_impossible(float(data[rows[0]]), column.unit)
            source.warn(f"Check {column.name} in {source.row_numbers(rows)}. {why}")
        if column.meaning in _NEVER_NOUGHT and len(rows := np.flatnonzero(data == 0)):
            source.warn(
                f"{column.name} is exactly 0 in {source.row_numbers(rows)}. That often stands for"
                " no reading, but will count as 0."
            )


def _repeats(source: Source, table: Table) -> None:
    columns = list(table.values.values())
    is_told_by_columns = len(columns) > 3 and (table.shapes is None or table.layer.position)
    if is_told_by_columns and not any(one.is_unique and not one.blank.any() for one in columns):
        marks = matching.row_marks(columns)
        if matching.count_repeats(marks):
            again = np.delete(np.arange(len(table)), np.unique(marks, return_index=True)[1])
            source.warn(
                f"Exact repeats of an earlier row, which will count again ({len(again):,}):"
                f" {source.row_numbers(again)}."
            )
            return
    if (key := table.layer.key) and not (names := table.values[key]).is_unique:
        twice = np.flatnonzero(np.bincount(names.classes[0][~names.blank]) > 1)
        source.warn(
            f"These in {key} are on more than one row:"
            f" {listed((names.distinct[int(one)] for one in twice), most=5)}."
        )


def _far_away(source: Source, table: Table, snapshot: Snapshot) -> None:
    shapes = table.shapes
    if shapes is None or shapes.centre is None:
        return
    away = systems.from_project(snapshot, shapes.centre)
    where = systems.place_words(shapes.centre)
    swap = [("Swap the two axes", {"swap": True})] if table.layer.position else []
    if away is not None and away > _FAR_KM:
        source.warn(
            f"It lies at {where}, {away:,.0f} km from the rest of the project. Check its"
            " coordinate system and signs.",
            *swap,
        )
    elif not systems.is_meant_for(shapes.crs, shapes.centre, 3):
        source.warn(
            f"It lies at {where}, far from the ground that {systems.name_of(shapes.crs)} is for.",
            *swap,
        )
    rows = np.flatnonzero(shapes.placed)
    if len(rows) < 3:
        return
    spread = np.hypot(*(shapes.xy[rows] - np.median(shapes.xy[rows], axis=0)).T)
    strays = rows[spread > _STRAY_TIMES * np.quantile(spread, 0.9, method="lower")][:_MOST_CHECKED]
    lon, lat = shapes.take(strays).to(LON_LAT).xy.T
    km = (
        EARTH.inv(
            lon, lat, np.full(len(lon), shapes.centre[0]), np.full(len(lon), shapes.centre[1])
        )[2]
        / 1000
    )
    if (far := km > _LEAST_STRAY_KM).any():
        source.warn(
            f"Far from the others, by up to {km.max():,.0f} km: {source.row_numbers(strays[far])}."
        )


def _outside_their_plots(source: Source, table: Table, snapshot: Snapshot) -> None:
    points = snapshot.on_plane(table)
    for column in table.layer.columns if points and points.kind == "point" else ():
        plots = snapshot.find(column.link.layer) if column.link else None
        outlines = None if plots is None else snapshot.on_plane(plots)
        if (
            not (column.link and points and outlines and outlines.kind == "polygon")
            or plots is None
        ):
            continue
        plot_of = by_link(table.values[column.name], plots.values[column.link.column]).parent
        rows = np.flatnonzero((plot_of >= 0) & points.placed)
        rows = rows[:: len(rows) // _MOST_CHECKED + 1]
        gaps = shapely.distance(points.geometries(rows), outlines.geometries(plot_of[rows]))
        if len(outside := rows[gaps > _OVERSHOOT_M]):
            source.warn(
                f"{len(outside):,} of the {len(rows):,} rows checked lie outside the {column.name}"
                f" that they name, by up to {np.nanmax(gaps):,.0f} m:"
                f" {source.row_numbers(outside)}."
            )
