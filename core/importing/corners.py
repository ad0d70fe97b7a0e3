"""A plot's corners, in any order, and where they stand side by side in one row."""

import re
from collections import defaultdict

import numpy as np
import shapely

from ..project.catalogue import Layer
from ..words.text import fold
from . import degrees

_WHICH = re.compile(r"[0-9]+|(?<![a-z])(?:ne|nw|se|sw)(?![a-z])")
_X_OR_Y = re.compile(r"(?<![a-z])[xy](?![a-z])")
_AXES = (("longitude", "latitude"), ("easting", "northing"), ("x", "y"))


def ring(corners: np.ndarray) -> shapely.Geometry | None:
    """As listed if that does not cross itself; else in order around their middle."""
    corners = np.array(list(dict.fromkeys(map(tuple, corners[~np.isnan(corners).any(axis=1)]))))
    if len(corners) < 3:
        return None
    east, north = (corners - corners.mean(axis=0)).T
    around = shapely.Polygon(corners[np.argsort(np.arctan2(north, east))])
    as_listed = shapely.Polygon(corners)
    is_convex = around.convex_hull.area <= around.area * 1.0001
    return (
        as_listed if as_listed.is_valid and not is_convex else around if around.is_valid else None
    )


def in_columns(layer: Layer) -> tuple[list[tuple[str, str]], bool]:
    """The headers of each corner (`x1`, `y1`; `NW lon`, `NW lat`), and whether in degrees."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for column in layer.columns:
        header = fold(column.name)
        if column.is_number and len(which := _WHICH.findall(header)) == 1:
            rest = _WHICH.sub(" ", header)
            letter = _X_OR_Y.search(rest)
            if axis := degrees.axis_of(rest) or (letter and letter[0]):
                found[which[0]][axis] = column.name
    for x, y in _AXES:
        pairs = [(one[x], one[y]) for one in found.values() if x in one and y in one]
        if len(pairs) >= 3:
            return pairs, x == "longitude"
    return [], False
