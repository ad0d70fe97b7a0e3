"""Lines and polygons as paths, with no more detail than a view can show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from ..project.shapes import Shapes
from .viewport import Viewport

MOVE, LINE = 1, 2
_LEVELS_KEPT, _FEW = 3, 200
_FEATURES_AT_ONCE, _CORNERS_AT_ONCE = 2000, 6000
_MARGIN_PIXELS = 20


@dataclass(frozen=True, eq=False)
class _Level:
    xy: np.ndarray
    codes: np.ndarray
    counts: np.ndarray
    """The number of corners of each row."""


# By the shapes themselves, which outlive every edit that moves nothing.
_LEVELS: WeakKeyDictionary[Shapes, dict[int, _Level]] = WeakKeyDictionary()


def _simplified(outlines: np.ndarray, is_area: bool, tolerance: float) -> _Level:
    simple = shapely.simplify(outlines, tolerance, preserve_topology=False)
    # A narrow strip, such as a raceway, would be simplified away.
    simple = np.where(shapely.is_empty(simple), outlines, simple)
    parts, rows = shapely.get_parts(shapely.orient_polygons(simple), return_index=True)
    if is_area:
        parts, owners = shapely.get_rings(parts, return_index=True)
        rows = rows[owners]
    xy, part = shapely.get_coordinates(parts, return_index=True)
    codes = np.where(np.diff(part, prepend=-1), MOVE, LINE).astype(np.uint8)
    return _Level(xy, codes, np.bincount(rows[part], minlength=len(outlines)))


def _level(shapes: Shapes, power: int) -> _Level:
    levels, outlines = _LEVELS.setdefault(shapes, {}), shapes.geometries()
    level = levels.pop(power, None)
    if level is None:
        parts = [
            _simplified(outlines[at : at + _FEATURES_AT_ONCE], shapes.kind == "polygon", 2.0**power)
            for at in range(0, len(outlines), _FEATURES_AT_ONCE)
        ]
        level = _Level(
            np.concatenate([part.xy for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )
    levels[power] = level
    for old in list(levels)[:-_LEVELS_KEPT]:
        levels.pop(old, None)
    return level


def _culled(xy: np.ndarray, codes: np.ndarray, viewport: Viewport) -> tuple[np.ndarray, np.ndarray]:
    """Without the corners that lie beyond one side of the view, as both their neighbours do."""
    west, south, east, north = viewport.box_with(_MARGIN_PIXELS)
    for axis, sign, edge in ((0, -1, west), (0, 1, east), (1, -1, south), (1, 1, north)):
        beyond, joined = sign * xy[:, axis] > sign * edge, codes == LINE
        kept = np.ones(len(xy), bool)
        kept[1:-1] = ~(beyond[:-2] & beyond[1:-1] & beyond[2:] & joined[1:-1] & joined[2:])
        xy, codes = xy[kept], codes[kept]
    return xy, codes


def paths_of(
    shapes: Shapes, rows: np.ndarray, viewport: Viewport
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The corners and path codes of these rows, a few thousand corners at a time."""
    if not len(rows):
        return
    power = math.floor(math.log2(viewport.metres_per_pixel / viewport.pixel_ratio / 2))
    if power not in _LEVELS.get(shapes, ()) and len(rows) < min(_FEW, len(shapes.xy) / 10):
        outlines = shapes.geometries(rows)
        # A close view need not wait for the whole layer to be simplified.
        if shapely.get_num_coordinates(outlines).sum() <= _CORNERS_AT_ONCE:
            few = _simplified(outlines, shapes.kind == "polygon", 2.0**power)
            yield few.xy, few.codes
            return
    level = _level(shapes, power)
    counts = level.counts[rows]
    starts = np.cumsum(level.counts)[rows] - counts
    batches = (np.cumsum(counts) - counts) // _CORNERS_AT_ONCE
    for some in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(batches)) + 1):
        sizes = counts[some]
        at = np.repeat(starts[some] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        if len(at) > 2 * _CORNERS_AT_ONCE:
            yield _culled(level.xy[at], level.codes[at], viewport)
        elif len(at):
            yield level.xy[at], level.codes[at]
