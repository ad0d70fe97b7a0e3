"""Which features a click, a box, a lasso or a circle takes."""

import numpy as np
import shapely

from ..project.snapshot import Snapshot
from ..query.selecting import Selection
from .maps import mapped


def at_point(snapshot: Snapshot, x: float, y: float, reach: float) -> Selection:
    """The topmost feature within `reach` metres."""
    for table, shapes in reversed(list(mapped(snapshot))):
        if shapes.outlines is None:
            gaps = np.hypot(*(shapes.xy - (x, y)).T)
        else:
            gaps = np.asarray(shapely.distance(shapes.outlines, shapely.Point(x, y)))
        gaps = np.nan_to_num(gaps, nan=np.inf)
        if len(gaps) and gaps.min() <= (0 if shapes.kind == "polygon" else reach):
            return {table.name: table.fids[[np.argmin(gaps)]]}
    return {}


def in_outline(snapshot: Snapshot, corners: list[tuple[float, float]]) -> Selection:
    """Every point inside the outline, and every line or polygon that is wholly inside it."""
    if len(corners) < 3:
        return {}
    outline = shapely.make_valid(shapely.Polygon(corners), method="structure")
    found = {
        table.name: table.fids[
            shapely.intersects_xy(outline, *shapes.xy.T)
            if shapes.outlines is None
            else shapely.covers(outline, shapes.outlines)
        ]
        for table, shapes in reversed(list(mapped(snapshot)))
    }
    return {name: fids for name, fids in found.items() if len(fids)}


def within(snapshot: Snapshot, x: float, y: float, metres: float) -> Selection:
    """Every point within this distance; where there are none, the lines and polygons that near."""
    for points in (True, False):
        found = {
            table.name: table.fids[
                np.hypot(*(shapes.xy - (x, y)).T) <= metres
                if shapes.outlines is None
                else shapely.dwithin(shapes.outlines, shapely.Point(x, y), metres)
            ]
            for table, shapes in mapped(snapshot)
            if (shapes.kind == "point") == points
        }
        if found := {name: fids for name, fids in found.items() if len(fids)}:
            return found
    return {}


def combined(old: Selection, new: Selection, toggle: bool) -> Selection:
    """Both selections; with `toggle`, less what is in both."""
    merge = np.setxor1d if toggle else np.union1d
    none = np.empty(0, dtype=np.int64)
    merged = {name: merge(old.get(name, none), new.get(name, none)) for name in {**old, **new}}
    return {name: fids for name, fids in merged.items() if len(fids)}
