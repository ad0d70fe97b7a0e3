"""What both sides are asked, and how it is timed."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

CRS = "EPSG:32749"
TREES_QUESTION = "mean dbh per plot"
READINGS_QUESTION = "mean temperature per pond"
EDITED_TREES, EDITED_DBH = 5, 99.5
"""So many of the first trees get this diameter, one edit each."""
WIDTH, HEIGHT = 1200, 800


def timed(job: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = job()
    return time.perf_counter() - began, result


def median_seconds(job: Callable[[], object], times: int) -> float:
    return statistics.median(timed(job)[0] for _ in range(times))
