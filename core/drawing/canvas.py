"""Pixels to draw on: outlines through Agg, and points and lettering with NumPy.

Agg holds the GIL, so it is given little at a time; NumPy lets it go.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .viewport import Viewport

_BATCH = 1 << 17
"""Points or pixels at a time: few enough to stay in the processor's cache."""
_ALTERNATE = np.uint32(0x00FF00FF)
_OPAQUE = np.uint32(0xFF000000)


def rgb(colour: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def mixed(colour: str, other: str, share: float) -> str:
    """`share` of the first colour, and the rest of the other."""
    return "#" + bytes(np.rint(rgb(colour) * share + rgb(other) * (1 - share)).astype("u1")).hex()


def _packed(channels: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(np.rint(channels).astype(np.uint32), -1, 0)
    return red | green << 8 | blue << 16 | _OPAQUE


def _blended(under: np.ndarray, over: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """`cover` runs from 0 to 256. Two channels fit in one multiplication."""
    rest = 256 - cover
    red_blue = ((under & _ALTERNATE) * rest + (over & _ALTERNATE) * cover) >> 8
    green = (under >> 8 & _ALTERNATE) * rest + (over >> 8 & _ALTERNATE) * cover
    return red_blue & _ALTERNATE | green & ~_ALTERNATE | _OPAQUE


@lru_cache(512)
def _disc(radius: float, hole: float, rim: float) -> tuple[np.ndarray, ...]:
    """Each pixel's steps down and across, its cover, and how much of that is not rim."""
    reach = math.ceil(radius + rim)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    away = np.hypot(down, across)

    def between(inner: float, outer: float) -> np.ndarray:
        return np.clip(outer + 0.5 - away, 0, 1) * (
            np.clip(away + 0.5 - inner, 0, 1) if hole else 1
        )

    cover, body = between(hole - rim, radius + rim), between(hole, radius)
    # The faintest first, so that where markers overlap, an edge does not rub out a middle.
    order = np.argsort(cover, axis=None)[np.count_nonzero(cover <= 0.1) :, None]
    down, across, cover, body = (part.ravel()[order] for part in (down, across, cover, body))
    return down, across, (cover * 256).astype(np.uint32), body / cover


class Canvas:
    """Places are on the ground, and sizes are in the window's pixels."""

    def __init__(self, viewport: Viewport, ground: str) -> None:
        from matplotlib.backends.backend_agg import RendererAgg

        self.viewport, self.ratio = viewport, viewport.pixel_ratio
        self.width, self.height = viewport.device_size
        self._agg = RendererAgg(self.width, self.height, 72 * self.ratio)
        self.pixels = np.asarray(self._agg.buffer_rgba())
        self._grid = self.pixels.view("<u4")[..., 0]
        self._grid.fill(_packed(rgb(ground)))

    def lay(self, picture: np.ndarray) -> None:
        """An RGBA picture of the whole canvas."""
        over = np.ascontiguousarray(picture).view("<u4")[: self.height, : self.width, 0]
        under, step = self._grid[: len(over), : over.shape[1]], _BATCH // self.width + 1
        for top in range(0, len(over), step):
            band, alpha = slice(top, top + step), over[top : top + step] >> 24
            is_opaque = alpha.min() == 255
            under[band] = (
                over[band] if is_opaque else _blended(under[band], over[band], alpha + (alpha >> 7))
            )

    def trace(
        self, xy: np.ndarray, codes: np.ndarray, colour: str, alpha: float, width: float | None
    ) -> None:
        """Strokes a path; with no width, fills it."""
        from matplotlib.path import Path
        from matplotlib.transforms import Affine2D

        west, _, _, north = self.viewport.box
        scale = self.ratio / self.viewport.metres_per_pixel
        place = Affine2D().translate(-west, -north).scale(scale).translate(0, self.height)
        shade, path, pen = (*rgb(colour) / 255, alpha), Path(xy, codes), self._agg.new_gc()
        path.should_simplify = False
        pen.set_foreground(shade, isRGBA=True)
        pen.set_linewidth(width or 0)
        pen.set_snap(False)
        pen.set_joinstyle("round" if width and width > 1.5 else "bevel")
        pen.set_capstyle("round" if width and width > 1.5 else "butt")
        self._agg.draw_path(pen, path, place, None if width else shade)

    def hairlines(self, xy: np.ndarray, joined: np.ndarray, colour: str, alpha: float) -> None:
        """Short lines, one device pixel wide and unsmoothed: a tenth of the time of `trace`."""
        x, y = (self.viewport.pixels(xy) * self.ratio).astype(np.float32).T
        starts, flat = np.flatnonzero(joined[1:]), self._grid.reshape(-1)
        right, down = x[starts + 1] - x[starts], y[starts + 1] - y[starts]
        steps = np.maximum(np.abs(right), np.abs(down)).astype(np.intp) + 1
        along = np.arange(steps.sum()) - np.repeat(np.cumsum(steps) - steps, steps)
        along = along.astype(np.float32)

        def cells(begin: np.ndarray, span: np.ndarray) -> np.ndarray:
            stride = np.repeat((span / steps).astype(np.float32), steps)
            return np.floor(np.repeat(begin[starts], steps) + along * stride).astype(np.intp)

        columns, rows = cells(x, right), cells(y, down)
        at = (rows * self.width + columns)[self._holds(columns, rows)]
        flat[at] = _blended(flat[at], _pixel(colour), np.array(alpha * 256, np.uint32))

    def _holds(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        # Read as unsigned, a place before the first is far beyond the last.
        return (columns.view(np.uintp) < self.width) & (rows.view(np.uintp) < self.height)

    def discs(
        self,
        xy: np.ndarray,
        across: np.ndarray,
        kinds: np.ndarray,
        colours: Sequence[str],
        rim: tuple[str, float],
        ring: float = 0,
    ) -> None:
        """Markers, the largest first; with `ring`, hollow ones of that thickness."""
        columns, rows = np.floor(self.viewport.pixels(xy) * self.ratio).astype(np.intp).T
        centres, flat = rows * self.width + columns, self._grid.reshape(-1)
        room = np.minimum.reduce([columns, rows, self.width - 1 - columns, self.height - 1 - rows])
        steps = np.rint(across * 2).astype(np.intp)
        fills = np.array([rgb(one) for one in colours])
        for step in np.flatnonzero(np.bincount(steps))[::-1].tolist():
            radius = step / 4 * self.ratio
            hole = max(radius - ring * self.ratio, 0.1) if ring else 0
            down, right, cover, body = _disc(radius, hole, rim[1] * self.ratio)
            shades = _packed(fills * body[..., None] + rgb(rim[0]) * (1 - body[..., None]))
            is_alike, is_whole = steps == step, room >= down.max()
            for is_cut in (False, True):
                alike = np.flatnonzero(is_alike & (is_whole != is_cut))
                batch = _BATCH // 4 // len(cover) + 1
                for start in range(0, len(alike), batch):
                    some = alike[start : start + batch]
                    at = centres[some] + (down * self.width + right)
                    under = flat.take(at, mode="clip")
                    drawn = _blended(under, shades.take(kinds[some], axis=1), cover)
                    if is_cut:
                        seen = self._holds(columns[some] + right, rows[some] + down)
                        at, drawn = at[seen], drawn[seen]
                    elif rim[1]:  # One marker after another, so that each keeps its rim.
                        at, drawn = at.T, drawn.T
                    flat[at.ravel()] = drawn.ravel()

    def specks(
        self, passes: Sequence[tuple[np.ndarray, np.ndarray]], colours: Sequence[str], side: int
    ) -> None:
        """A square of `side` device pixels for each point. A pass is its places and their kinds."""
        west, _, _, north = self.viewport.box
        scale = self.ratio / self.viewport.metres_per_pixel
        # A border takes the points that are out of view or have no position.
        bordered = np.zeros((self.height + 2, self.width + 2), np.uint8)

        def cells(along: np.ndarray, edge: float, factor: float, count: int) -> np.ndarray:
            found = along - (edge - 1 / factor)
            found *= factor
            found[np.isnan(found)] = 0
            return found.clip(0, count + 1, out=found).astype(np.int32)

        for xy, kinds in passes:
            for start in range(0, len(xy), _BATCH):
                some = slice(start, start + _BATCH)
                at = cells(xy[some, 1], north, -scale, self.height)
                at *= self.width + 2
                at += cells(xy[some, 0], west, scale, self.width)
                bordered.reshape(-1)[at.astype(np.intp)] = kinds[some] + 1
        codes = bordered[1:-1, 1:-1]
        for turned in (codes, codes.T):
            for step in range(side - 1):
                way = turned[::-1] if step % 2 else turned
                way[1:] += way[:-1] * (way[1:] == 0)
        shades = np.append(np.uint32(0), _packed(np.array([rgb(one) for one in colours])))
        step = _BATCH // self.width + 1
        for top in range(0, self.height, step):
            band, found = self._grid[top : top + step], codes[top : top + step]
            if found.any():
                band *= found == 0
                band += shades.take(found)

    def stamp(self, sprite: tuple[np.ndarray, np.ndarray], left: int, top: int) -> None:
        """A sprite from `cased`, which must lie wholly on the canvas."""
        shades, cover = sprite
        under = self._grid[top : top + cover.shape[0], left : left + cover.shape[1]]
        under[:] = _blended(under, shades, cover)


def cased(
    body: np.ndarray, casing: np.ndarray, colour: str, ground: str
) -> tuple[np.ndarray, np.ndarray]:
    """The shades and cover of a shape on its casing, which covers at least as much."""
    inner, outer = (one + (one >> 7).astype(np.uint32) for one in (body, casing))
    return _blended(_pixel(ground), _pixel(colour), inner * 256 // np.maximum(outer, 1)), outer


@lru_cache(16)
def _pixel(colour: str) -> np.ndarray:
    return _packed(rgb(colour))
