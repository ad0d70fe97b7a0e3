"""What a figure per hectare, or per cubic metre, is divided by."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import FieldhandError
from ..words import dates, units
from ..words.numbers import amount
from ..words.text import counted, listed
from . import joins
from .fields import derived_of, own_field
from .grouping import Groups
from .plots import Plots, is_of_plots, plots_of
from .query import Query
from .selecting import Scope

_FEWEST_TO_JUDGE = 30
_MOST_JUDGED = 300
_MOST_CORNERS = 4000
_PARTLY = 0.6
"""Thirty random points span about three quarters of their plot, and seldom less than this."""


@dataclass(frozen=True, eq=False)
class Ground:
    extent: np.ndarray
    """Each group's."""
    holds: np.ndarray
    """Which of the groups' rows stand on it."""
    stands_for: np.ndarray | None = None


def refuse_repeats(scope: Scope, rows: np.ndarray, member_of: np.ndarray) -> None:
    """A tree that was measured twice is still one tree."""
    subject, log = scope.subject, scope.subject.log
    if log and log.owner and (subject.layer.meaning("diameter") or subject.layer.meaning("girth")):
        tally = subject.tally
        owners = subject.values[log.owner.name].classes[0]
        owners = owners if tally is None or tally.trees is None else tally.trees
        cells = member_of * (len(subject) + 1) + owners[rows].astype(np.int64)
        distinct, cell_of = np.unique(cells, return_inverse=True)
        is_repeated = len(distinct) < len(rows)
        if tally:
            when = subject.values[log.time.name].data[rows]
            first = np.full(len(distinct), np.inf)
            np.fmin.at(first, cell_of, when)
            is_repeated = (
                when - first[cell_of] > (tally.trees is None) * tally.days * dates.DAY
            ).any()
        if is_repeated:
            raise FieldhandError(
                "Some trees were measured more than once. Ask for the latest measurements, "
                "or name a year."
            )


def ground_of(scope: Scope, query: Query, groups: Groups, per: str) -> Ground:
    if units.kind_of(per) == "volume":
        return _of_own_rows(scope, query, groups, _volumes(scope, per))
    refuse_repeats(scope, groups.rows, groups.member_of)
    plots = plots_of(scope, query)
    areas = units.convert(plots.hectares, "ha", per)
    if plots.table is scope.subject:
        return _of_own_rows(scope, query, groups, areas)
    if plots.table is None:
        holds = np.append(plots.chosen, False)[plots.of_row[groups.rows]]
        extent = _tallied_extent(scope, query, groups, plots, areas, per)
    else:
        path = joins.paths_from(scope.snapshot, scope.subject)[plots.table.name]
        holds = joins.follow(scope.snapshot, path).down(plots.chosen)[groups.rows]
        extent = _outlined_extent(scope, query, groups, plots, areas, per)
        _warn_of_part_surveys(scope, plots)
    if off := int((~holds).sum()):
        scope.note(f"Left out: {counted(off, scope.subject.layer.noun)} on no known area.")
    return Ground(extent, holds, plots.stands_for)


def _volumes(scope: Scope, per: str) -> np.ndarray:
    subject = scope.subject
    column = subject.layer.meaning("volume")
    if column is None and "volume" not in derived_of(scope.snapshot, subject):
        raise FieldhandError(
            f"The {subject.layer.nouns} have no volume, nor an area and a depth to work it "
            "out from."
        )
    field = own_field(scope.snapshot, subject, column.name if column else "volume")
    if field.column.unit is None:
        raise FieldhandError(
            f"The unit of {field.column.name} is not known. Give it in the layer's settings."
        )
    scope.note_formula(field)
    return units.convert(field.own.data, field.column.unit, per)


def _of_own_rows(scope: Scope, query: Query, groups: Groups, extents: np.ndarray) -> Ground:
    if scope.subject.log and not query.latest:
        raise FieldhandError(
            f"Each area stands many times in {scope.subject.name}, so it cannot be added up."
        )
    holds = ~np.isnan(extents[groups.rows])
    return Ground(
        np.bincount(groups.member_of[holds], extents[groups.rows][holds], groups.count), holds
    )


def _whole(scope: Scope, groups: Groups, plots: Plots, areas: np.ndarray, per: str) -> np.ndarray:
    total, number = float(areas[plots.chosen].sum()), counted(int(plots.chosen.sum()), plots.noun)
    scope.note(
        f"Divided by {amount(total, per)}: {number}."
        if plots.stands_for is None
        else f"The mean of {number} that have {scope.subject.layer.nouns}."
    )
    return np.full(groups.count, total)


def _tallied_extent(
    scope: Scope, query: Query, groups: Groups, plots: Plots, areas: np.ndarray, per: str
) -> np.ndarray:
    if not any(is_of_plots(plots, scope.field(group.column)) for group in query.group_by):
        return _whole(scope, groups, plots, areas, per)
    if groups.field is None or groups.classes is None:
        raise FieldhandError(f"A figure for each {per} can be grouped by plot alone.")
    by, first = groups.field, plots.first_rows
    classes = np.append(by.own.classes[0], -1)[first if by.join is None else by.join.parent[first]]
    return _by_class(scope, groups, plots, areas, classes)


def _outlined_extent(
    scope: Scope, query: Query, groups: Groups, plots: Plots, areas: np.ndarray, per: str
) -> np.ndarray:
    snapshot, table, by = scope.snapshot, plots.table, groups.field
    assert table is not None
    grouped_by = {scope.field(g.column).linked().table.name for g in query.group_by}
    if not (grouped_by - {scope.subject.name}) & set(joins.paths_from(snapshot, table)):
        return _whole(scope, groups, plots, areas, per)
    if by is None or groups.classes is None or by.table is scope.subject:
        raise FieldhandError(f"A figure for each {per} can be grouped by {table.layer.noun} alone.")
    classes = by.own.classes[0]
    if by.table is not table:
        onward = joins.follow(snapshot, joins.paths_from(snapshot, table)[by.table.name])
        classes = np.append(classes, -1)[onward.parent]
    return _by_class(scope, groups, plots, areas, classes)


def _by_class(
    scope: Scope, groups: Groups, plots: Plots, areas: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    assert groups.field is not None
    counted_in = plots.chosen & (classes >= 0)
    scope.note(f"Divided by the area measured in each {groups.field.label}.")
    return np.bincount(classes[counted_in], areas[counted_in], len(groups.field.own.distinct))[
        groups.classes
    ]


def _warn_of_part_surveys(scope: Scope, plots: Plots) -> None:
    snapshot, table = scope.snapshot, plots.table
    assert table is not None
    points, outlines = snapshot.on_plane(scope.subject), snapshot.on_plane(table)
    if points is None or outlines is None or (points.kind, outlines.kind) != ("point", "polygon"):
        return
    key = (_warn_of_part_surveys, scope.subject.name, table.name)
    if key not in snapshot.memo:
        of_row = np.where(points.placed, plots.of_row, -1)
        snapshot.memo[key] = _spanned(points.xy, of_row, outlines.geometries())
    partly = np.flatnonzero(plots.chosen & (snapshot.memo[key] < _PARTLY)).tolist()
    if partly:
        names = listed(
            (f"{table.row_name(row)} ({snapshot.memo[key][row]:.0%})" for row in partly), most=4
        )
        scope.cautions.append(
            f"The {scope.subject.layer.nouns} cover only part of {plots.noun} {names}. If "
            "the rest was not surveyed, the figure there is too low."
        )


def _spanned(xy: np.ndarray, of_row: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """The share of each outline that lies among its points. NaN where they are too few to tell."""
    spanned = np.full(len(outlines), np.nan)
    sizes = np.bincount(of_row + 1, minlength=len(outlines) + 1)
    order, ends = np.argsort(of_row, kind="stable"), np.cumsum(sizes)
    full = np.flatnonzero(sizes[1:] >= _FEWEST_TO_JUDGE)
    if len(full) > _MOST_JUDGED:  # Boxes are coarser than hulls, but quick for thousands.
        filled = np.flatnonzero(sizes)
        starts, sorted_xy = (ends - sizes)[filled], xy[order]
        sides = np.maximum.reduceat(sorted_xy, starts) - np.minimum.reduceat(sorted_xy, starts)
        boxes = np.zeros(len(sizes))
        boxes[filled] = sides.prod(axis=1)
        spanned[full] = boxes[1:][full] / shapely.area(shapely.envelope(outlines[full]))
        return spanned
    for plot in full:
        rows = order[ends[plot] : ends[plot + 1]]
        hull = shapely.convex_hull(shapely.multipoints(xy[rows[:: 1 + len(rows) // _MOST_CORNERS]]))
        outline = shapely.make_valid(outlines[plot])
        spanned[plot] = shapely.area(shapely.intersection(hull, outline)) / max(
            shapely.area(outline), 1e-9
        )
    return spanned
