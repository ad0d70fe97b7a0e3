"""Square Web Mercator tiles, joined into one picture."""

import io
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from .backdrop import Backdrop, Mesh, pixel_span

_WORLD_M = 2 * math.pi * 6_378_137
_LARGEST_TILE = 1024
_MOST_PIXELS = 64_000_000


def decoded(data: object) -> Image.Image | None:
    """None for anything but a PNG, JPEG or WebP of a tile's size."""
    if not isinstance(data, bytes):
        return None
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            return image.convert("RGBA") if max(image.size) <= _LARGEST_TILE else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


@dataclass(frozen=True)
class Block:
    """Tiles side by side, counted from the north-west. Columns run on past the 180th meridian."""

    level: int
    columns: range
    rows: range

    @classmethod
    def over(cls, level: int, low: np.ndarray, high: np.ndarray) -> "Block":
        """`low` and `high` are corners, in fractions of the world."""
        across = 2**level
        (left, top), (right, bottom) = np.floor(low * across), np.ceil(high * across)
        return cls(
            level, range(int(left), int(right)), range(max(int(top), 0), min(int(bottom), across))
        )

    def __len__(self) -> int:
        return len(self.columns) * len(self.rows)


Tiles = dict[tuple[int, int], Image.Image]
"""By column and row."""


class TiledBackdrop(Backdrop):
    crs = "EPSG:3857"
    levels: Sequence[int]
    """Ascending."""
    tile_pixels = 256
    is_sharp = True
    """Whether a high-DPI screen gets the next level, which is four times as many tiles."""

    @abstractmethod
    def _tiles(self, block: Block, is_stand_in: bool) -> Tiles:
        """Those that are at hand. A stand-in is a coarser tile, shown where one is missing."""

    def _picture(self, mesh: Mesh, pixel_ratio: float) -> tuple[Image.Image, np.ndarray] | None:
        places = mesh.places / (_WORLD_M, -_WORLD_M) + 0.5
        across = places[..., 0]
        known = across[np.isfinite(across)]
        across -= np.round(across - known[len(known) // 2])
        span = pixel_span(places, mesh) * (1 if self.is_sharp else pixel_ratio)
        wanted = min(round(-math.log2(max(span, 1e-15) * self.tile_pixels)), self.levels[-1])
        low, high = np.nanmin(places, axis=(0, 1)), np.nanmax(places, axis=(0, 1))
        world_pixels = self.tile_pixels * 2.0**wanted
        corner = np.floor(low * world_pixels) - 1
        width, height = (np.ceil(high * world_pixels) + 1 - corner).astype(int).tolist()
        if width * height > _MOST_PIXELS:  # So far out that the plane has lost its meaning.
            return None
        finest = next(level for level in self.levels if level >= wanted)
        found: list[tuple[int, Tiles]] = []
        for level in reversed([level for level in self.levels if level <= finest]):
            block = Block.over(level, low, high)
            found.append((level, self._tiles(block, is_stand_in=level < finest)))
            if len(found[-1][1]) == len(block):
                break
        if not any(tiles for _, tiles in found):
            return None
        picture = Image.new("RGBA", (width, height))
        for level, tiles in reversed(found):
            side = world_pixels / 2**level
            for place, tile in tiles.items():
                _paste(picture, tile, np.multiply(place, side) - corner, side)
        return picture, places * world_pixels - corner


def _paste(picture: Image.Image, tile: Image.Image, corner: np.ndarray, side: float) -> None:
    """Only the part that falls on the picture is scaled: a stand-in may be far larger."""
    low = np.maximum(np.round(corner), 0)
    high = np.minimum(np.round(corner + side), picture.size)
    if (high > low).all():
        part = np.clip((np.array([low, high]) - corner) / side, 0, 1) * tile.size
        left, top, right, bottom = part.ravel().tolist()
        width, height = (high - low).astype(int).tolist()
        scaled = tile.resize((width, height), Image.Resampling.BILINEAR, (left, top, right, bottom))
        picture.paste(scaled, (int(low[0]), int(low[1])))
