"""Which of a layer's features are in a box, without looking closely at the rest."""

from weakref import WeakKeyDictionary

import numpy as np

from ..project.shapes import Shapes
from .viewport import Box

_LAST_STRIP = 255
_BATCH = 1 << 16

# Each point's strip from west to east, and from south to north: two bytes for each.
_STRIPS: WeakKeyDictionary[Shapes, list[np.ndarray]] = WeakKeyDictionary()


def _strips(along: np.ndarray, low: float, high: float) -> np.ndarray:
    found, scale = np.empty(len(along), np.uint8), _LAST_STRIP / max(high - low, 1)
    for start in range(0, len(along), _BATCH):
        some = slice(start, start + _BATCH)
        found[some] = np.fmax((along[some] - low) * scale, 0).clip(max=_LAST_STRIP)
    return found


def touching(shapes: Shapes, box: Box) -> np.ndarray:
    """Whether each feature's own box meets this one."""
    west, south, east, north = box
    if shapes.outlines is not None:
        left, bottom, right, top = shapes.boxes.T
        return (right >= west) & (left <= east) & (top >= south) & (bottom <= north)
    whole = shapes.bounds()
    if not whole or min(whole[0] - west, whole[1] - south, east - whole[2], north - whole[3]) >= 0:
        return shapes.placed
    if shapes not in _STRIPS:
        _STRIPS[shapes] = [_strips(shapes.xy[:, axis], *whole[axis::2]) for axis in (0, 1)]
    ends = [_strips(np.array(box[axis::2]), *whole[axis::2]) for axis in (0, 1)]
    found = shapes.placed.copy()
    for strips, (first, last) in zip(_STRIPS[shapes], ends, strict=True):
        found &= strips - first <= last - first  # Before the first, a byte wraps round.
    near = np.flatnonzero(found)
    on_edge = (
        np.isin(strips[near], pair, kind="sort")
        for strips, pair in zip(_STRIPS[shapes], ends, strict=True)
    )
    doubtful = near[np.logical_or(*on_edge)]
    x, y = shapes.xy[doubtful].T
    found[doubtful] = (x >= west) & (x <= east) & (y >= south) & (y <= north)
    return found
