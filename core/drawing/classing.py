"""Sorts a column's values into the few classes that a legend can list."""

import math
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ..project.values import Values
from ..query.headline import cell_words
from ..query.result import ResultColumn
from ..words import dates
from ..words.numbers import exact
from ..words.text import identity
from .palette import KINDS, RAMP

NOT_RECORDED = "Not recorded"
_SAMPLE = 50_000
_PLACES = 9
"""Beyond these, a worked-out figure differs from a class's edge only by rounding."""


@dataclass(frozen=True, eq=False)
class Classes:
    kinds: np.ndarray
    """Each row's place in `labels`; one past the last for the rest."""
    labels: list[str]
    colours: list[str]
    rest: str | None
    """What the rows in no class are called, if there are any. Empty for a mixture."""


# By the values themselves, which outlive every edit of another column.
_KNOWN: WeakKeyDictionary[Values, dict[object, Classes]] = WeakKeyDictionary()


def sample_of(data: np.ndarray) -> np.ndarray:
    """Enough of the recorded figures to judge their spread."""
    known = data[np.isfinite(data)]
    if len(known) <= _SAMPLE:
        return known
    # At random, since rows often repeat with a period.
    drawn = known[np.random.default_rng(0).integers(len(known), size=_SAMPLE)]
    return np.append(drawn, [known.min(), known.max()])


def classes_of(values: Values, is_figure: bool, codes: dict[str, str]) -> Classes:
    known, key = _KNOWN.setdefault(values, {}), (is_figure, *codes.items())
    if key not in known:
        is_ordered = is_figure or values.kind in ("date", "datetime")
        known[key] = _ranges(values) if is_ordered else _commonest(values, codes)
    return known[key]


def _said(values: Values, is_figure: bool = False) -> list[str]:
    column = ResultColumn("", "", values, None, is_figure)
    return [cell_words(column, row) for row in range(len(values))]


def _commonest(values: Values, codes: dict[str, str]) -> Classes:
    if values.kind == "text" and not codes:
        classes, names = values.data, Values("text", np.arange(len(values.words)), values.words)
    else:
        classes, names = values.classes
    if codes:  # Two codes may stand for one word.
        words = {identity(code): word for code, word in codes.items()}
        named = Values.of("text", [words.get(identity(c), str(c)) for c in names.cells()])
        merged, names = named.classes
        classes = np.append(merged, -1)[classes]
    counts = np.bincount(classes + 1, minlength=len(names) + 1)
    order = np.argsort(-counts[1:], kind="stable")[: np.count_nonzero(counts[1:])]
    first, others = order[: len(KINDS)], order[len(KINDS) :]
    place = np.full(len(names) + 1, len(first), np.uint8)
    place[first] = np.arange(len(first))
    rest = "" if len(others) else NOT_RECORDED if counts[0] else None
    if len(others) == 1 and not counts[0]:
        rest = _said(names.take(others))[0]
    return Classes(place[classes], _said(names.take(first)), list(KINDS[: len(first)]), rest)


def _round_edges(sample: np.ndarray, finest: float) -> np.ndarray:
    """Round figures that part the sample about equally."""
    low, high = sample.min(), sample.max()
    marks = np.unique(np.quantile(sample, np.linspace(0, 1, len(RAMP) + 1)))
    if len(marks) < 4:  # Most rows share one value.
        marks = np.linspace(low, high, len(RAMP) + 1)
    edges = []
    for before, mark, after in zip(marks, marks[1:], marks[2:], strict=False):
        gap = max(min(mark - before, after - mark) / 2, finest)
        step = 10.0 ** math.floor(math.log10(gap))
        edges.append(round(round(mark / step) * step, _PLACES))
    return np.array(sorted({edge for edge in edges if low < edge <= high}))


def _ranges(values: Values) -> Classes:
    is_time = values.kind in ("date", "datetime")
    data = np.floor(values.data / dates.DAY) if is_time else np.round(values.data, _PLACES)
    is_known, sample = np.isfinite(data), sample_of(data)

    def said(figures: np.ndarray, is_rounded: bool) -> list[str]:
        if is_time:
            return _said(Values("date", figures * dates.DAY))
        return (
            _said(Values("real", figures), True)
            if is_rounded
            else list(map(exact, figures.tolist()))
        )

    few = np.unique(sample)
    if len(few) <= len(RAMP) and np.isin(data[is_known], few).all():
        edges, labels = few[1:], said(few, True)
    else:
        edges = _round_edges(sample, 1 if is_time or values.kind == "integer" else 10.0**-_PLACES)
        edges = edges if len(edges) else few[-1:]
        words = said(edges, False)
        under, over = ("before", "or later") if is_time else ("under", "or more")
        between = [f"{low} to {under} {high}" for low, high in pairwise(words)]
        labels = [f"{under} {words[0]}", *between, f"{words[-1]} {over}"]
    kinds = np.zeros(len(data), np.uint8)
    for edge in edges:
        kinds += data >= edge
    kinds[~is_known] = len(labels)
    shades = np.linspace(0, len(RAMP) - 1, len(labels)).round() if len(labels) > 1 else [2]
    colours = [RAMP[int(shade)] for shade in shades][: len(labels)]
    return Classes(kinds, labels, colours, None if is_known.all() else NOT_RECORDED)
