"""What a map is asked to show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..project.shapes import Shapes
from ..project.snapshot import Snapshot, Table
from ..query.result import Result
from ..query.selecting import Selection
from .palette import LIGHT, Palette
from .shading import Shading, shading_of
from .styles import Look, Style, style_of
from .viewport import Viewport


class Backdrop(Protocol):
    @property
    def attribution(self) -> str: ...

    def pixels(self, viewport: Viewport, plane: str) -> np.ndarray | None:
        """RGBA, of the viewport's device size."""
        ...


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    palette: Palette = LIGHT
    highlight: Selection = field(default_factory=dict)
    selection: Selection = field(default_factory=dict)
    backdrop: Backdrop | None = None
    results: tuple[Result, ...] = ()
    """The answer, which shades the features if it has a figure for each."""
    looks: Mapping[str, Look] = field(default_factory=dict)

    @property
    def hidden(self) -> frozenset[str]:
        return frozenset(name for name, look in self.looks.items() if look.is_hidden)

    def look(self, layer: str) -> Look:
        return self.looks.get(layer, Look())

    def shading(self) -> Shading | None:
        made_for, found = self.snapshot.memo.get("shading", ((), None))
        if made_for != self.results:
            found = shading_of(self.snapshot, self.results)
            self.snapshot.memo["shading"] = self.results, found
        return found

    def subject(self) -> Selection:
        """What the answer is about: the features that it shades, or else those that it lights."""
        if (shading := self.shading()) is None:
            return self.highlight
        fids = self.snapshot.table(shading.layer).fids
        return {shading.layer: fids[~shading.figures.values.blank]}

    def style(self, table: Table) -> Style:
        return style_of(self.snapshot, table, self.palette, self.look(table.name), self.shading())


def mapped(
    snapshot: Snapshot, hidden: frozenset[str] = frozenset()
) -> Iterator[tuple[Table, Shapes]]:
    """The layers that have positions, from the bottom of the map to the top."""
    found = [
        (table, shapes)
        for table in snapshot.tables.values()
        if table.name not in hidden and (shapes := snapshot.on_plane(table))
    ]

    def depth(pair: tuple[Table, Shapes]) -> tuple[int, float]:
        shapes, area = pair[1], 0.0
        if shapes.kind == "polygon" and shapes.placed.any():
            west, south, east, north = shapes.boxes[shapes.placed].T
            area = float(np.mean((east - west) * (north - south)))
        return ("polygon", "line", "point").index(shapes.kind), -area

    return iter(sorted(found, key=depth))
