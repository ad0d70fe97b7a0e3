"""How each layer looks, chosen from its name and columns."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_rgba_array

from ..project.catalogue import Shape
from ..project.snapshot import Snapshot, Table
from ..query.fields import own_field
from ..query.grouping import worded
from ..words.text import name_words, sentence, singular
from .palette import KINDS, Palette

_WATER = {
    "pond",
    "tank",
    "cage",
    "raceway",
    "lake",
    "stream",
    "river",
    "creek",
    "canal",
    "water",
    "trough",
}
_YARDS = {"pen", "paddock", "shed", "house", "yard", "road", "track", "fence", "exclosure"}
_COLOURED_BY = ("species", "common_name", "scientific_name", "health", "status")
_SMALLEST, _LARGEST = 0.55, 1.5


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: str
    shape: Shape


@dataclass(frozen=True, eq=False)
class Style:
    colour: str
    legend: list[LegendEntry]
    colours: np.ndarray
    """The RGBA of each kind of point."""
    kinds: np.ndarray
    sizes: np.ndarray
    """Each point's size, against the usual one."""


def style_of(snapshot: Snapshot, table: Table, palette: Palette) -> Style:
    key = ("style", table.name, palette)
    if key not in snapshot.memo:
        snapshot.memo[key] = _style(snapshot, table, palette)
    return snapshot.memo[key]


def _style(snapshot: Snapshot, table: Table, palette: Palette) -> Style:
    layer = table.layer
    words = set(map(singular, name_words(layer.name)))
    colour = palette.water if words & _WATER else palette.yard if words & _YARDS else palette.land
    legend = [LegendEntry(sentence(layer.label), colour, layer.shape or "point")]
    colours, kinds, sizes = (
        [colour],
        np.zeros(len(table), dtype=np.int8),
        np.ones(len(table), np.float32),
    )
    if layer.shape != "point":
        return Style(colour, legend, to_rgba_array(colours), kinds, sizes)
    if column := next(filter(None, map(layer.meaning, _COLOURED_BY)), None):
        field = own_field(snapshot, table, column.name)
        classes, names = worded(field, field.own).classes
        commonest = np.argsort(-np.bincount(classes[classes >= 0]), kind="stable")[: len(KINDS)]
        place = np.full(len(names) + 1, len(commonest), dtype=np.int8)
        place[commonest] = np.arange(len(commonest))
        kinds, colours = place[classes], [*KINDS[: len(commonest)], palette.muted]
        labels = [str(names.cell(int(one))) for one in commonest] + [f"Other {layer.nouns}"] * bool(
            (kinds == len(commonest)).any()
        )
        legend = [
            LegendEntry(label, one, "point") for label, one in zip(labels, colours, strict=False)
        ]
    if column := layer.meaning("diameter") or layer.meaning("girth"):
        data = table.values[column.name].data
        if (data > 0).any():
            relative = np.sqrt(
                np.clip(np.nan_to_num(data), 0, None) / np.percentile(data[data > 0], 95)
            )
            sizes = np.clip(relative * 1.25, _SMALLEST, _LARGEST).astype(np.float32)
    return Style(colour, legend, to_rgba_array(colours), kinds, sizes)
