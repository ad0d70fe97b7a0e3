"""How each layer looks: as its name and columns suggest, or as the person chose."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column, Layer, Shape
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.fields import derived_of, own_field
from ..query.query import ROW_NUMBER
from ..query.result import ResultColumn
from ..words.numbers import rounded
from ..words.text import name_words, sentence, singular
from .canvas import mixed
from .classing import NOT_RECORDED, classes_of, sample_of
from .palette import KINDS, Palette
from .shading import Shading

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
_POSITIONS = ("latitude", "longitude", "easting", "northing")
_SMALLEST, _USUAL, _LARGEST = 0.55, 1.25, 1.5
_CHOSEN_SMALLEST, _CHOSEN_USUAL, _CHOSEN_LARGEST = 0.35, 1.7, 2.4

_TYPICAL: WeakKeyDictionary[Values, float] = WeakKeyDictionary()


@dataclass(frozen=True)
class Look:
    """What the person chose for a layer. A column of None leaves it to us, and "" is none."""

    is_hidden: bool = False
    colour_by: str | None = None
    size_by: str | None = None
    has_labels: bool = True


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: str
    shape: Shape
    heading: str = ""
    """What this entry and its neighbours are classes of."""
    size: float = 1


@dataclass(frozen=True, eq=False)
class Style:
    colour: str
    legend: list[LegendEntry]
    colours: list[str]
    kinds: np.ndarray
    """Each row's place in `colours`."""
    coloured_by: ResultColumn | None = None
    sized_by: ResultColumn | None = None
    is_size_chosen: bool = False

    @cached_property
    def _large(self) -> float:
        """The figure that only one row in twenty exceeds."""
        if self.sized_by is None:
            return 0
        values = self.sized_by.values
        if values not in _TYPICAL:
            sample = sample_of(values.data)
            sample = sample[sample > 0]
            _TYPICAL[values] = float(np.percentile(sample, 95)) if len(sample) else 0
        return _TYPICAL[values]

    def _size_of(self, figures: np.ndarray) -> np.ndarray:
        relative = np.sqrt(np.fmax(figures, 0) / self._large)
        if self.is_size_chosen:
            return np.clip(relative * _CHOSEN_USUAL, _CHOSEN_SMALLEST, _CHOSEN_LARGEST)
        return np.clip(relative * _USUAL, _SMALLEST, _LARGEST)

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """Each marker's width, against the usual one. Its area goes with its figure."""
        if self.sized_by is None or not self._large:
            return np.ones(len(rows))
        return self._size_of(self.sized_by.values.data[rows])

    def size_legend(self, colour: str, scale: float) -> list[LegendEntry]:
        if self.sized_by is None or not self.is_size_chosen or not self._large:
            return []
        figures = np.unique([float(f"{self._large * share:.1g}") for share in (0.15, 0.5, 1)])
        heading = f"Size: {self.sized_by.heading}"
        return [
            LegendEntry(rounded(figure), colour, "point", heading, size * scale)
            for figure, size in zip(figures.tolist(), self._size_of(figures).tolist(), strict=True)
        ]


def joined(legends: Sequence[tuple[Layer, list[LegendEntry]]]) -> list[LegendEntry]:
    """Layers share the colours: alike classes are listed once, and others under their layer."""

    def classes(entries: list[LegendEntry]) -> list[LegendEntry]:
        return [entry for entry in entries if not entry.heading and entry.colour in KINDS]

    classed = [entries for _, entries in legends if len(classes(entries)) > 1]
    are_alike = all(classes(entries) == classes(classed[0]) for entries in classed)
    whole: list[LegendEntry] = []
    for layer, entries in legends:
        if len(classed) < 2 or not any(entries is one for one in classed):
            whole += entries
        elif are_alike:
            whole += [entry for entry in entries if entry not in whole]
        else:
            whole += [replace(e, heading=e.heading or sentence(layer.label)) for e in entries]
    return whole


def columns_to_style(snapshot: Snapshot, table: Table) -> list[Column]:
    """The stored columns and the measures that can colour a layer. Quantities can size it too."""
    layer = table.layer
    unwanted = (layer.key, ROW_NUMBER, *(layer.position or ()))
    every = (*layer.columns, *(one.column for one in derived_of(snapshot, table).values()))
    return [c for c in every if c.name not in unwanted and c.meaning not in _POSITIONS]


def style_of(
    snapshot: Snapshot,
    table: Table,
    palette: Palette,
    look: Look | None = None,
    shading: Shading | None = None,
) -> Style:
    look = replace(look or Look(), is_hidden=False, has_labels=True)
    shading = shading if shading and shading.layer == table.name else None
    # Only the latest is kept: a measure of a million trees is large.
    key, wanted = ("style", table.name), (palette, look, shading)
    made_for, style = snapshot.memo.get(key, (None, None))
    if style is None or made_for != wanted:
        style = _style(snapshot, table, palette, look, shading)
        snapshot.memo[key] = wanted, style
    return style


def _read(
    snapshot: Snapshot, table: Table, chosen: str | None, meanings: tuple[str, ...]
) -> tuple[ResultColumn | None, dict[str, str]]:
    """The column and its codes. One that has gone since it was chosen gives none."""
    usual = next(filter(None, map(table.layer.meaning, meanings)), None)
    name = usual.name if chosen is None and usual and table.layer.shape == "point" else chosen
    with suppress(FieldhandError):
        if name:
            field = own_field(snapshot, table, name)
            column = field.column
            found = ResultColumn(name, field.label, field.own, column.unit, column.is_quantity)
            return found, column.codes
    return None, {}


def _style(
    snapshot: Snapshot, table: Table, palette: Palette, look: Look, shading: Shading | None
) -> Style:
    layer, shape = table.layer, table.layer.shape or "point"
    words = set(map(singular, name_words(layer.name)))
    colour = palette.water if words & _WATER else palette.yard if words & _YARDS else palette.land
    by, codes = (
        (shading.figures, {}) if shading else _read(snapshot, table, look.colour_by, _COLOURED_BY)
    )
    sized_by, _ = _read(snapshot, table, look.size_by, ("diameter", "girth"))
    plain = Style(
        colour,
        [LegendEntry(sentence(layer.label), colour, shape)],
        [colour],
        np.broadcast_to(np.uint8(0), len(table)),
        sized_by=sized_by if sized_by and sized_by.values.kind != "text" else None,
        is_size_chosen=bool(look.size_by),
    )
    if by is None:
        return plain
    classes = classes_of(by.values, by.is_figure, codes)
    is_usual = look.colour_by is None and not shading
    heading = "" if is_usual else f"{sentence(layer.label)}: {by.heading}"
    rest = classes.rest
    if rest == "" or (rest == NOT_RECORDED and is_usual):
        rest = f"Other {layer.nouns}"
    labels = [*classes.labels, *([shading.blank_means if shading else rest] if rest else [])]
    grey = mixed(palette.muted, palette.ground, 0.45) if shape == "polygon" else palette.muted
    colours = [*classes.colours, grey]
    return replace(
        plain,
        legend=[
            LegendEntry(label, one, shape, heading)
            for label, one in zip(labels, colours, strict=False)
        ]
        or plain.legend,
        colours=colours,
        kinds=classes.kinds,
        coloured_by=by,
    )
