"""What every backdrop does: bend a picture in some other system onto the map's plane."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from PIL import Image
from pyproj import Transformer
from pyproj.exceptions import ProjError

from ...errors import FieldhandError
from ..viewport import Viewport

_CELL = 96
"""Across so few pixels, no projection bends enough to see."""


@dataclass(frozen=True)
class Mesh:
    """A grid over the frame, and where its crossings fall in a picture's own system."""

    columns: list[int]
    rows: list[int]
    places: np.ndarray
    """By row, column and axis; NaN where the system does not reach."""


def pixel_span(places: np.ndarray, mesh: Mesh) -> float:
    """How many units of `places` one pixel of the frame covers."""
    steps = np.linalg.norm(np.diff(places, axis=1), axis=2) / np.diff(mesh.columns)
    return float(np.nanmedian(steps))


@lru_cache(maxsize=8)
def _transformer(plane: str, crs: str) -> Transformer:
    return Transformer.from_crs(plane, crs, always_xy=True)


def _mesh(viewport: Viewport, plane: str, crs: str) -> Mesh:
    width, height = (
        max(round(side * viewport.pixel_ratio), 1) for side in (viewport.width, viewport.height)
    )
    columns, rows = ([*range(0, side, _CELL), side] for side in (width, height))
    west, south, east, north = viewport.box
    ground = np.meshgrid(
        west + np.array(columns) / width * (east - west),
        north - np.array(rows) / height * (north - south),
    )
    places = np.dstack(_transformer(plane, crs).transform(ground[0], ground[1]))
    places[~np.isfinite(places).all(axis=2)] = np.nan
    return Mesh(columns, rows, places)


def _bent(picture: Image.Image, places: np.ndarray, mesh: Mesh) -> np.ndarray:
    cells = []
    for i, (top, bottom) in enumerate(pairwise(mesh.rows)):
        for j, (left, right) in enumerate(pairwise(mesh.columns)):
            corners = places[[i, i + 1, i + 1, i], [j, j, j + 1, j + 1]]
            if np.isfinite(corners).all():
                cells.append(((left, top, right, bottom), corners.ravel().tolist()))
    size = mesh.columns[-1], mesh.rows[-1]
    return np.asarray(
        picture.transform(size, Image.Transform.MESH, cells, Image.Resampling.BILINEAR)
    )


class Backdrop(ABC):
    name: str
    crs: str
    attribution: str = ""

    def __init__(self) -> None:
        self.on_trouble: Callable[[str], object] = lambda message: None
        """Told of each fault once, on any thread. The map is drawn regardless."""
        self.on_more: Callable[[], object] = lambda: None
        """Told, on any thread, that the same view would now show more."""
        self.is_expected_in_view = False
        """Whether an empty next frame is worth a word."""
        self._said: set[str] = set()
        self._edition = 0
        self._last: tuple[object, np.ndarray | None] = None, None

    def pixels(self, viewport: Viewport, plane: str) -> np.ndarray | None:
        """Read-only RGBA of the frame's size in device pixels; None with nothing in view."""
        wanted = viewport, plane, self._edition
        if self._last[0] != wanted:
            self._last = wanted, self._drawn(viewport, plane)
        return self._last[1]

    def close(self) -> None:
        self.on_trouble, self.on_more = (lambda message: None), (lambda: None)

    @abstractmethod
    def _picture(self, mesh: Mesh, pixel_ratio: float) -> tuple[Image.Image, np.ndarray] | None:
        """An RGBA picture of what is in view, and the mesh's crossings in its pixels."""

    def _drawn(self, viewport: Viewport, plane: str) -> np.ndarray | None:
        is_expected, self.is_expected_in_view = self.is_expected_in_view, False
        try:
            mesh = _mesh(viewport, plane, self.crs)
            is_reached = np.isfinite(np.diff(mesh.places, axis=1)).any()
            found = self._picture(mesh, viewport.pixel_ratio) if is_reached else None
        except ProjError:
            self._say(f"The coordinate system of {self.name} cannot be matched to this project's.")
            return None
        except FieldhandError as error:
            self._say(str(error))
            return None
        if found is None and is_expected:
            self._say(f"{self.name} covers none of the ground in view.")
        return _bent(*found, mesh) if found else None

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.on_trouble(message)
