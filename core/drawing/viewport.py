"""Which part of the ground a map shows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..project.snapshot import Snapshot
from ..query.selecting import Selection

Box = tuple[float, float, float, float]

_CLOSEST, _FARTHEST = 0.005, 50_000.0
_SMALLEST_VIEW_M, _SMALLEST_VIEW_OF_A_CROWD_M, _CROWD = 100, 20, 25
_MARGIN = 1.12


@dataclass(frozen=True)
class Viewport:
    x: float = 0
    y: float = 0
    metres_per_pixel: float = 1
    width: int = 800
    height: int = 600
    pixel_ratio: float = 1
    furniture_pixels: int = 120
    """The tools lie along the top of a map, and the legend along the bottom."""

    @property
    def box(self) -> Box:
        across, up = (side * self.metres_per_pixel / 2 for side in (self.width, self.height))
        return self.x - across, self.y - up, self.x + across, self.y + up

    @property
    def device_size(self) -> tuple[int, int]:
        """The width and height of a frame, in the screen's own pixels."""
        across, down = (round(side * self.pixel_ratio) for side in (self.width, self.height))
        return max(across, 1), max(down, 1)

    def box_with(self, margin: float) -> Box:
        """With this many pixels more on each side."""
        west, south, east, north = self.box
        more = margin * self.metres_per_pixel
        return west - more, south - more, east + more, north + more

    def ground(self, column: float, row: float) -> tuple[float, float]:
        west, _, _, north = self.box
        return west + column * self.metres_per_pixel, north - row * self.metres_per_pixel

    def pixels(self, xy: np.ndarray) -> np.ndarray:
        west, _, _, north = self.box
        return (xy - (west, north)) / (self.metres_per_pixel, -self.metres_per_pixel)

    def panned(self, right: float, down: float) -> "Viewport":
        step = self.metres_per_pixel
        return replace(self, x=self.x - right * step, y=self.y + down * step)

    def zoomed(self, factor: float, column: float, row: float) -> "Viewport":
        """Closer by `factor`, keeping the ground under this pixel where it is."""
        step = min(max(self.metres_per_pixel / factor, _CLOSEST), _FARTHEST)
        x, y = self.ground(column, row)
        shrink = step / self.metres_per_pixel
        return replace(
            self, x=x + (self.x - x) * shrink, y=y + (self.y - y) * shrink, metres_per_pixel=step
        )

    def magnified(self, by: float) -> "Viewport":
        """The same ground on the same screen, with names and markers this much larger."""
        return replace(
            self,
            metres_per_pixel=self.metres_per_pixel * by,
            width=math.ceil(self.width / by),
            height=math.ceil(self.height / by),
            pixel_ratio=self.pixel_ratio * by,
        )

    def fitted(self, box: Box, smallest_metres: float = _SMALLEST_VIEW_M) -> "Viewport":
        west, south, east, north = box
        across, up = (max(side * _MARGIN, smallest_metres) for side in (east - west, north - south))
        step = max(
            across / max(self.width, 1),
            up / max(self.height - self.furniture_pixels, self.height / 2, 1),
        )
        return replace(self, x=(west + east) / 2, y=(south + north) / 2, metres_per_pixel=step)

    def scale_bar(self, longest: int = 130) -> tuple[float, str]:
        """A round distance: its length in pixels, and its label."""
        most = longest * self.metres_per_pixel
        power = 10.0 ** math.floor(math.log10(most))
        metres = next(power * factor for factor in (5, 2, 1) if power * factor <= most * 1.0001)
        label = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        return metres / self.metres_per_pixel, label


def smallest_view(features: Selection) -> float:
    """In metres. A few features need their surroundings, and a crowd needs telling apart."""
    is_a_crowd = sum(map(len, features.values())) > _CROWD
    return _SMALLEST_VIEW_OF_A_CROWD_M if is_a_crowd else _SMALLEST_VIEW_M


def box_around(snapshot: Snapshot, features: Selection) -> Box | None:
    """Around these features; or, if none of them has a position, around everything."""
    boxes = [
        box
        for table in snapshot.tables.values()
        if (shapes := snapshot.on_plane(table)) and (not features or table.name in features)
        if (box := shapes.bounds(table.rows_of(features[table.name]) if features else None))
    ]
    if not boxes:
        return box_around(snapshot, {}) if features else None
    west, south, east, north = zip(*boxes, strict=True)
    return min(west), min(south), max(east), max(north)
