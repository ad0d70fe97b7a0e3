"""Names on the map. One that would touch another is left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .canvas import Canvas, cased
from .palette import Palette

_HALO = 1.6
_BOLD_ABOVE = 11


@dataclass(frozen=True)
class Label:
    text: str
    column: float
    row: float
    size: int
    rank: int
    """The lowest is placed first."""


@dataclass(frozen=True)
class Written:
    text: str
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in device pixels."""


@lru_cache(2)
def _font_file(is_bold: bool) -> str:
    from matplotlib.font_manager import FontProperties, findfont

    return findfont(FontProperties(weight="bold" if is_bold else "normal"))


@lru_cache(600)
def _lettering(
    text: str, size: int, ratio: float, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """The letters on their halo."""
    from matplotlib.font_manager import get_font

    font = get_font(_font_file(size > _BOLD_ABOVE))
    font.clear()
    font.set_size(size, 72 * ratio)
    font.set_text(text)
    font.draw_glyphs_to_bitmap()
    reach, image = round(_HALO * ratio), np.asarray(font.get_image())
    letters = np.zeros(np.add(image.shape, 2 * reach), np.uint8)
    letters[reach : reach + image.shape[0], reach : reach + image.shape[1]] = image
    halo = np.minimum(letters, 120) * np.uint8(2)
    for way in (halo, halo[::-1], halo.T, halo.T[::-1]) * reach:
        np.maximum(way[1:], way[:-1], out=way[1:])
    return cased(letters, halo, palette.text, palette.ground)


def write(canvas: Canvas, labels: Iterable[Label], palette: Palette) -> list[Written]:
    written: list[Written] = []
    for label in sorted(labels, key=lambda one: one.rank):
        text = " ".join(label.text.split())
        x, y = label.column * canvas.ratio, label.row * canvas.ratio
        if not (text and 0 < x < canvas.width and 0 < y < canvas.height):
            continue
        sprite = _, halo = _lettering(text, label.size, canvas.ratio, palette)
        left, top = round(x - halo.shape[1] / 2), round(y - halo.shape[0] / 2)
        right, bottom = left + halo.shape[1], top + halo.shape[0]
        is_clear = all(
            right < box[0] or box[2] < left or bottom < box[1] or box[3] < top
            for box in (one.box for one in written)
        )
        if is_clear and min(left, top, canvas.width - right, canvas.height - bottom) >= 0:
            canvas.stamp(sprite, left, top)
            written.append(Written(text, (left, top, right, bottom)))
    return written
