"""Which features a click, a box, a lasso or a circle takes. Hidden layers give none."""

import numpy as np
import shapely

from ..project.shapes import Shapes
from ..project.snapshot import Snapshot
from ..query.selecting import Selection
from .culling import touching
from .scene import mapped

_NONE: frozenset[str] = frozenset()
_SLACK_M = 0.001
_DENSE = 20
"""Row numbers are ticked off in a table, unless it would be this many times their count."""


def _near(shapes: Shapes, x: float, y: float, metres: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows within this distance, and the distance of each."""
    reach = metres + _SLACK_M
    rows = np.flatnonzero(touching(shapes, (x - reach, y - reach, x + reach, y + reach)))
    if shapes.outlines is None:
        gaps = np.hypot(*(shapes.xy[rows] - (x, y)).T)
    else:
        gaps = np.asarray(shapely.distance(shapes.outlines[rows], shapely.Point(x, y)))
    return rows[gaps <= metres], gaps[gaps <= metres]


def at_point(
    snapshot: Snapshot, x: float, y: float, reach: float, hidden: frozenset[str] = _NONE
) -> Selection:
    """The topmost feature within `reach` metres."""
    for table, shapes in reversed(list(mapped(snapshot, hidden))):
        rows, gaps = _near(shapes, x, y, 0 if shapes.kind == "polygon" else reach)
        if len(rows):
            return {table.name: table.fids[rows[[np.argmin(gaps)]]]}
    return {}


def in_outline(
    snapshot: Snapshot, corners: list[tuple[float, float]], hidden: frozenset[str] = _NONE
) -> Selection:
    """Every point inside the outline, and every line or polygon that is wholly inside it."""
    if len(corners) < 3:
        return {}
    outline = shapely.make_valid(shapely.Polygon(corners), method="structure")
    shapely.prepare(outline)
    found = {}
    for table, shapes in reversed(list(mapped(snapshot, hidden))):
        rows = np.flatnonzero(touching(shapes, outline.bounds))
        if shapes.outlines is None:
            rows = rows[shapely.intersects_xy(outline, *shapes.xy[rows].T)]
        else:
            rows = rows[shapely.covers(outline, shapes.outlines[rows])]
        if len(rows):
            found[table.name] = table.fids[rows]
    return found


def within(
    snapshot: Snapshot, x: float, y: float, metres: float, hidden: frozenset[str] = _NONE
) -> Selection:
    """Every point within this distance; where there are none, the lines and polygons that near."""
    for points in (True, False):
        found = {
            table.name: table.fids[_near(shapes, x, y, metres)[0]]
            for table, shapes in mapped(snapshot, hidden)
            if (shapes.kind == "point") == points
        }
        if found := {name: fids for name, fids in found.items() if len(fids)}:
            return found
    return {}


def _merged(one: np.ndarray, other: np.ndarray, toggle: bool) -> np.ndarray:
    both = np.concatenate([one, other])
    if not len(both) or both.min() < 0 or both.max() > _DENSE * len(both):
        return np.setxor1d(one, other) if toggle else np.union1d(one, other)
    ticked = np.zeros(both.max() + 1, bool)
    ticked[one] = True
    ticked[other] = ~ticked[other] if toggle else True
    return np.flatnonzero(ticked)


def combined(old: Selection, new: Selection, toggle: bool) -> Selection:
    """Both selections; with `toggle`, less what is in both."""
    none = np.empty(0, dtype=np.int64)
    merged = {
        name: _merged(old.get(name, none), new.get(name, none), toggle) for name in {**old, **new}
    }
    return {name: fids for name, fids in merged.items() if len(fids)}
