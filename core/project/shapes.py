"""A layer's geometry in memory, and true lengths and areas."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import pyproj
import shapely

from .catalogue import Shape

LON_LAT = "EPSG:4326"
EARTH = pyproj.Geod(ellps="WGS84")
# UTM reaches 0.1% at a zone's edge, and some national grids 0.3%.
_TRUE_SCALE_WITHIN = 0.003


@cache
def _transformer(source: str, target: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def reproject(xy: np.ndarray, source: str, target: str) -> np.ndarray:
    if source == target or not len(xy):
        return xy
    x, y = _transformer(source, target).transform(xy[:, 0].copy(), xy[:, 1].copy())
    moved = np.column_stack([x, y])
    moved[~np.isfinite(moved).all(axis=1)] = np.nan
    return moved


def points_at(xy: np.ndarray) -> np.ndarray:
    return np.asarray(shapely.points(xy))


@dataclass(frozen=True, eq=False)
class Shapes:
    """Plain points are kept as coordinates alone: a million Shapely points cost too much."""

    kind: Shape
    crs: str
    xy: np.ndarray
    """A point on each feature; NaN where the row has no position."""
    outlines: np.ndarray | None = None
    _elsewhere: dict[str, "Shapes"] = field(default_factory=dict)
    worked_out: "WeakKeyDictionary[Shapes, Any]" = field(default_factory=WeakKeyDictionary)
    """Room for what other modules find between these shapes and others."""
    inherited: "list[tuple[np.ndarray, WeakKeyDictionary[Shapes, Any]]]" = field(
        default_factory=list
    )
    """After an edit: each row's place before it (-1 if new or moved), and what was found then."""

    @classmethod
    def of(cls, kind: Shape, crs: str, geometries: np.ndarray) -> Self:
        geometries = np.where(shapely.is_empty(geometries), np.array(None), geometries)
        plain = kind == "point" and bool((shapely.get_type_id(geometries) <= 0).all())
        if kind == "polygon":
            # An outline that crosses itself has no meaningful area until it is mended.
            broken = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
            geometries[broken] = shapely.make_valid(geometries[broken], method="structure")
        points = geometries if plain else shapely.point_on_surface(geometries)
        points = np.where(shapely.is_empty(points), np.array(None), points)
        xy = np.column_stack([shapely.get_x(points), shapely.get_y(points)])
        return cls(kind, crs, xy, None if plain else geometries)

    @cached_property
    def placed(self) -> np.ndarray:
        return ~np.isnan(self.xy[:, 0])

    def geometries(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        if self.outlines is not None:
            return self.outlines[rows]
        return np.where(self.placed[rows], points_at(self.xy[rows]), np.array(None))

    def take(self, rows: np.ndarray) -> "Shapes":
        outlines = None if self.outlines is None else self.outlines[rows]
        return Shapes(self.kind, self.crs, self.xy[rows], outlines)

    @classmethod
    def joined(cls, parts: Sequence["Shapes"]) -> Self:
        plain = all(part.outlines is None for part in parts)
        outlines = None if plain else np.concatenate([part.geometries() for part in parts])
        return cls(
            parts[0].kind, parts[0].crs, np.concatenate([part.xy for part in parts]), outlines
        )

    def patched(self, fresh: "Shapes", order: np.ndarray | None) -> "Shapes":
        """These followed by `fresh`, and then taken in this order, if any."""
        found = Shapes.joined([self, fresh])
        found = found if order is None else found.take(order)
        before, known = (
            (np.arange(len(self.xy)), self.worked_out)
            if self.worked_out or not self.inherited
            else self.inherited[0]
        )
        before = np.concatenate([before, np.full(len(fresh.xy), -1)])
        if known:
            found.inherited.append((before if order is None else before[order], known))
        for crs, there in list(self._elsewhere.items()):
            found._elsewhere[crs] = there.patched(fresh.to(crs), order)
        return found

    def to(self, crs: str) -> "Shapes":
        if crs == self.crs:
            return self
        if crs not in self._elsewhere:
            outlines = self.outlines
            if outlines is not None:
                outlines = shapely.transform(outlines, lambda xy: reproject(xy, self.crs, crs))
            xy = reproject(self.xy, self.crs, crs)
            self._elsewhere[crs] = Shapes(self.kind, crs, xy, outlines)
        return self._elsewhere[crs]

    @cached_property
    def boxes(self) -> np.ndarray:
        """West, south, east and north of each feature."""
        if self.outlines is None:
            return np.hstack([self.xy, self.xy])
        return shapely.bounds(self.outlines)

    def bounds(self, rows: np.ndarray | None = None) -> tuple[float, float, float, float] | None:
        if rows is None and self.outlines is None:
            return self._extent
        rows = np.flatnonzero(self.placed) if rows is None else rows[self.placed[rows]]
        if not len(rows):
            return None
        low = high = self.xy[rows]
        if self.outlines is not None:
            low, high = self.boxes[rows, :2], self.boxes[rows, 2:]
        return low[:, 0].min(), low[:, 1].min(), high[:, 0].max(), high[:, 1].max()

    @cached_property
    def _extent(self) -> tuple[float, float, float, float] | None:
        x, y = self.xy.T
        if not self.placed.any():
            return None
        return np.fmin.reduce(x), np.fmin.reduce(y), np.fmax.reduce(x), np.fmax.reduce(y)

    @cached_property
    def centre(self) -> tuple[float, float] | None:
        """Longitude and latitude of a feature in the middle of the layer."""
        rows = np.flatnonzero(self.placed)
        xy = self.xy[rows[:: len(rows) // 1000 + 1]]
        if not len(xy):
            return None
        median = [statistics.median(axis) for axis in xy.T.tolist()]  # NumPy's loads numpy.ma.
        middle = xy[np.argmin(np.abs(xy - median).sum(axis=1))]
        lon, lat = reproject(middle[None], self.crs, LON_LAT)[0]
        return None if np.isnan(lon) else (float(lon), float(lat))

    @cached_property
    def is_true_to_scale(self) -> bool:
        """Whether one unit of these coordinates is a metre on the ground, in every direction."""
        box = self.bounds()
        if box is None or not pyproj.CRS(self.crs).is_projected:
            return False
        steps = np.array([[0, 0], [100, 0], [0, 100]])
        for corner in (box[:2], box[2:]):
            lon, lat = reproject(np.array(corner) + steps, self.crs, LON_LAT).T
            metres = EARTH.inv(lon[[0, 0]], lat[[0, 0]], lon[1:], lat[1:])[2]
            if not (np.abs(metres / 100 - 1) < _TRUE_SCALE_WITHIN).all():
                return False
        return True

    @cached_property
    def areas(self) -> np.ndarray:
        """Square metres."""
        if self.is_true_to_scale:
            return shapely.area(self.geometries())
        # Holes are subtracted only when they wind against the outer ring.
        outlines = shapely.orient_polygons(self.to(LON_LAT).geometries())
        return np.array(
            [abs(EARTH.geometry_area_perimeter(one)[0]) if one else np.nan for one in outlines]
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        """Metres along a line, or around a polygon."""
        if self.is_true_to_scale:
            return shapely.length(self.geometries())
        lines = self.to(LON_LAT).geometries()
        if self.kind == "polygon":
            lines = shapely.boundary(lines)
        return np.array([EARTH.geometry_length(one) if one else np.nan for one in lines])


def local_plane(lon: float, lat: float) -> str:
    """A projection in metres, with north up, that is true around this place."""
    return f"+proj=tmerc +lat_0={lat:.2f} +lon_0={lon:.2f} +datum=WGS84 +units=m +type=crs"
