"""Plain points on their way into a layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from .shapes import points_at


@dataclass(frozen=True, eq=False)
class Points:
    """Stands for an array of Shapely points, and makes only those that are asked for."""

    xy: np.ndarray
    """NaN where the row has no position."""

    @classmethod
    def where(cls, usable: np.ndarray, xy: np.ndarray) -> "Points":
        return cls(np.where(usable[:, None], xy, np.nan))

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: int | slice | np.ndarray) -> Any:
        xy = self.xy[rows]
        return np.where(np.isnan(xy[..., 0]), np.array(None), points_at(xy))[()]

    def __iter__(self) -> Iterator[shapely.Point | None]:
        return iter(self[:])

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        return self[:]


Geometries = np.ndarray | Points


def count_placed(geometries: Geometries) -> int:
    if isinstance(geometries, Points):
        return int((~np.isnan(geometries.xy[:, 0])).sum())
    return int((~shapely.is_missing(geometries)).sum())


def plain_xy(geometries: Geometries) -> np.ndarray | None:
    """Their coordinates, if all are single points with no height or measure."""
    if isinstance(geometries, Points):
        return geometries.xy
    if (shapely.get_type_id(geometries) > 0).any():
        return None
    if (shapely.has_z(geometries) | shapely.has_m(geometries)).any():
        return None
    return shapely.bounds(geometries)[:, :2].copy()
