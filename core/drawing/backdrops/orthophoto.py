"""A GeoTIFF, of which only what is in view is read, from the overview nearest in scale."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from PIL import Image
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ...errors import FieldhandError
from .backdrop import Backdrop, Mesh, pixel_span

MOST_PIXELS_READ = 40_000_000
"""What a view of the whole photo may have to read."""
_LONGEST_SIDE = 8192
_SAMPLE_SIDE = 512
_COLOURS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)


class Orthophoto(Backdrop):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self.name = path.resolve(), path.name
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with self._opened() as photo:
                self._check(photo)
                self.crs = photo.crs.to_wkt()
                self._to_pixels = np.reshape(~photo.transform, (3, 3))[:2]
                self.attribution = " ".join(photo.tags().get("TIFFTAG_COPYRIGHT", "").split())[:200]
                self._bands = _bands_to_show(photo.colorinterp)
                self._palette = _palette(photo)
                self._range = self._range_of(photo)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            # Other drivers' files can name further files, on this machine or another.
            with rasterio.open(self._path, driver="GTiff") as photo:
                yield photo
        except RasterioError:
            cause = "it is damaged, or of another kind" if self._path.exists() else "it is gone"
            raise FieldhandError(f"{self.name} cannot be read as a GeoTIFF: {cause}.") from None

    def _check(self, photo: Any) -> None:
        if not photo.crs or photo.transform.is_identity or photo.transform.is_degenerate:
            lack = "position" if photo.crs else "coordinate system"
            raise FieldhandError(
                f"{self.name} has no {lack}, so it cannot be placed on the map."
                " Export it again as a georeferenced GeoTIFF."
            )
        overviews = photo.overviews(1)
        if photo.width * photo.height / max(overviews, default=1) ** 2 > MOST_PIXELS_READ:
            raise FieldhandError(
                f"{self.name} is {photo.width:,} by {photo.height:,} pixels and has"
                f" {'too few' if overviews else 'no'} overviews, so it would be too slow to show."
                " Add them in QGIS (Raster, Miscellaneous, Build Overviews) or with gdaladdo."
            )

    def _range_of(self, photo: Any) -> tuple[float, float] | None:
        """What to show as black and as white, unless the values are colours already."""
        if photo.dtypes[0] == "uint8" or self._palette is not None:
            return None
        shape = len(self._bands), min(photo.height, _SAMPLE_SIDE), min(photo.width, _SAMPLE_SIDE)
        sample = photo.read(self._bands, out_shape=shape, masked=True).compressed().real
        sample = sample[np.isfinite(sample)]
        low, high = np.percentile(sample, (2, 98)) if len(sample) else (0, 1)
        return float(low), float(high if high > low else low + 1)

    def _picture(self, mesh: Mesh, pixel_ratio: float) -> tuple[Image.Image, np.ndarray] | None:
        places = mesh.places @ self._to_pixels[:, :2].T + self._to_pixels[:, 2]
        with self._opened() as photo:
            low = np.maximum(np.floor(np.nanmin(places, axis=(0, 1))) - 1, 0)
            high = np.minimum(np.ceil(np.nanmax(places, axis=(0, 1))) + 1, photo.shape[::-1])
            if (high <= low).any():
                return None
            step = max(pixel_span(places, mesh), (high - low).max() / _LONGEST_SIDE, 1)
            width, height = (math.ceil(side / step) for side in high - low)
            window = Window.from_slices((low[1], high[1]), (low[0], high[0]))
            bands = photo.read(
                self._bands, window=window, out_shape=(len(self._bands), height, width)
            )
            masks = photo.read_masks(self._bands, window=window, out_shape=bands.shape)
            is_shown = masks.any(axis=0)
            if ColorInterp.alpha in photo.colorinterp:  # GDAL masks by it only with 2 or 4 bands.
                alpha = photo.colorinterp.index(ColorInterp.alpha) + 1
                is_shown &= photo.read(alpha, window=window, out_shape=(height, width)) > 0
        picture = Image.fromarray(self._coloured(bands, is_shown))
        return picture, (places - low) * (width, height) / (high - low)

    def _coloured(self, bands: np.ndarray, is_shown: np.ndarray) -> np.ndarray:
        if self._palette is not None:
            colours = self._palette.take(bands[0], axis=0, mode="clip")
            colours[~is_shown] = 0
            return colours
        if self._range:
            low, high = self._range
            is_shown = is_shown & np.isfinite(bands).all(axis=0)
            within = np.nan_to_num(np.real(bands).astype(float)).clip(low, high)
            bands = ((within - low) * (255 / (high - low))).round().astype(np.uint8)
        return np.dstack([*np.broadcast_to(bands, (3, *is_shown.shape)), is_shown * np.uint8(255)])


def _bands_to_show(meanings: tuple[ColorInterp, ...]) -> list[int]:
    if all(colour in meanings for colour in _COLOURS):
        return [meanings.index(colour) + 1 for colour in _COLOURS]
    return [1, 2, 3] if len(meanings) >= 3 else [1]


def _palette(photo: Any) -> np.ndarray | None:
    if photo.colorinterp[0] != ColorInterp.palette:
        return None
    return np.array([colour for _, colour in sorted(photo.colormap(1).items())], np.uint8)
