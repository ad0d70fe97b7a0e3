"""What is under the pointer, and where a typed ID or position is."""

from dataclasses import dataclass, field

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot, Table
from ..query.headline import cell_words
from ..query.selecting import Selection
from ..words.text import counted, identity, listed, sentence
from .picking import at_point
from .positions import Place, length_words, metres_between, read_place, said
from .scene import Scene, mapped
from .viewport import Box, box_around

_LONGEST = 60
_FAR_M = 2000


@dataclass(frozen=True, eq=False)
class Destination:
    """With no box, the words say why there is nowhere to go."""

    words: str
    box: Box | None = None
    features: Selection = field(default_factory=dict)
    pin: Place | None = None


def tip_at(scene: Scene, x: float, y: float, reach: float) -> str:
    """The feature's name, and the values that its colour and size stand for."""
    shading, hidden = scene.shading(), scene.hidden
    if shading and shading.layer not in hidden:  # The trees would hide their plot's figure.
        others = frozenset(scene.snapshot.tables) - {shading.layer}
        hidden = others if at_point(scene.snapshot, x, y, reach, others) else hidden
    for name, fids in at_point(scene.snapshot, x, y, reach, hidden).items():
        table = scene.snapshot.tables[name]
        row, style = int(np.searchsorted(table.fids, fids[0])), scene.style(table)
        lines = [sentence(f"{table.layer.noun} {table.row_name(row)}")]
        for column in filter(None, (style.coloured_by, style.sized_by)):
            words, stored = cell_words(column, row), table.layer.find(column.name)
            if shading and column is shading.figures:
                words = "no figure in this answer" if column.values.blank[row] else words
            elif stored:
                codes = {identity(code): word for code, word in stored.codes.items()}
                words = codes.get(identity(column.values.cell(row)), words)
            lines.append(f"{sentence(column.label)}: {words}")
        return "\n".join(" ".join(line.split())[:_LONGEST] for line in dict.fromkeys(lines))
    return ""


def _called(table: Table, text: str) -> np.ndarray:
    """The rows with this ID, which may come after the layer's noun, as in "plot A"."""
    if table.layer.key:
        values, noun = table.values[table.layer.key], table.layer.noun.split()[-1]
        first, _, rest = text.partition(" ")
        for name in (text, rest) if first.casefold() == noun and rest else (text,):
            if found := values.by_identity.get(identity(name)):
                return np.flatnonzero(np.isin(values.classes[0], found))
    return np.empty(0, np.intp)


def destination(snapshot: Snapshot, text: str) -> Destination:
    text, whole, plane = " ".join(text.split()), box_around(snapshot, {}), snapshot.plane
    if whole is None or plane is None:
        return Destination("Nothing here has a position.")
    found = {t: rows for t, _ in mapped(snapshot) if len(rows := _called(t, text))}
    placed = {
        table: there
        for table, rows in found.items()
        if table.shapes and len(there := rows[table.shapes.placed[rows]])
    }
    if placed:
        features = {table.name: table.fids[rows] for table, rows in placed.items()}
        kinds = listed(counted(len(rows), table.layer.noun) for table, rows in placed.items())
        words = f"That ID names {kinds}." if sum(map(len, placed.values())) > 1 else ""
        return Destination(words, box_around(snapshot, features), features)
    for table, rows in found.items():
        return Destination(
            sentence(f"{table.layer.noun} {table.row_name(rows[0])} has no position.")
        )
    west, south, east, north = whole
    try:
        read = read_place(snapshot, text, ((west + east) / 2, (south + north) / 2))
    except FieldhandError as error:
        return Destination(str(error))
    if read is None:
        return Destination(f"“{text[:24]}” is no ID on this map, and no position.")
    (x, y), notation = read
    gap = metres_between((x, y), (min(max(x, west), east), min(max(y, south), north)), plane)
    far = f", {length_words(gap)} from your records" if gap > _FAR_M else ""
    return Destination(f"{said((x, y), plane, notation)}{far}", (x, y, x, y), pin=(x, y))
