"""The order in which to walk to a set of places."""

import numpy as np

_MOST_PASSES = 12
_LEAST_SAVING_M = 0.001


def walking_order(xy: np.ndarray) -> list[int]:
    """The rows that have a position, from the south-west. Short, but not surely the shortest."""
    route = np.array(_by_nearest(xy), dtype=np.intp)
    for _ in range(_MOST_PASSES):
        if not _untangle(route, xy):
            break
    return route.tolist()


def _by_nearest(xy: np.ndarray) -> list[int]:
    left = np.isfinite(xy[:, 0] + xy[:, 1])
    route, distances = [], xy.sum(axis=1)
    while left.any():
        route.append(int(np.where(left, distances, np.inf).argmin()))
        left[route[-1]] = False
        distances = np.hypot(*(xy - xy[route[-1]]).T)
    return route


def _untangle(route: np.ndarray, xy: np.ndarray) -> bool:
    """Walks a stretch backwards wherever that is shorter (2-opt). Says whether any was."""
    stops, is_shorter = xy[route, 0] + 1j * xy[route, 1], False
    for first in range(1, len(route) - 1):
        before, lasts, afters = stops[first - 1], stops[first:], stops[first + 1 :]
        savings = abs(stops[first] - before) - abs(lasts - before)
        savings[:-1] += abs(afters - lasts[:-1]) - abs(afters - stops[first])
        if savings.max() > _LEAST_SAVING_M:
            stretch = slice(first, first + int(savings.argmax()) + 1)
            route[stretch], stops[stretch] = route[stretch][::-1], stops[stretch][::-1]
            is_shorter = True
    return is_shorter
