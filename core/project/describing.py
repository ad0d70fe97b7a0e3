"""First guesses at a new layer's catalogue entry, from its headers and values."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..words import meanings
from ..words.text import name_words, singular
from .catalogue import Column, Layer, Shape
from .values import Values


def describe_column(layer: str, name: str, values: Values, unit: str | None = None) -> Column:
    column = Column(name=name, kind=values.kind)
    holds = "number" if column.is_number else "time" if column.is_time else "text"
    typical = None
    if column.is_number:
        unit = unit or meanings.split_unit(name)[1]
        filled = values.data[~values.blank]
        typical = float(np.median(filled)) if len(filled) else None
    meaning = meanings.find_meaning(name, holds, unit, typical, layer)
    if meaning is None and name.casefold() == "n" and _numbers_rows(values):
        meaning = meanings.known()["identifier"]
    if meaning and column.is_number:
        unit = unit or meanings.usual_unit(meaning, typical)
    return column.model_copy(update={"unit": unit, "meaning": meaning and meaning.name})


def _numbers_rows(values: Values) -> bool:
    """A count would repeat itself, or spread wider than a run of numbers."""
    is_whole = values.kind == "integer" and len(values) >= 10 and not values.blank.any()
    return is_whole and values.is_unique and np.ptp(values.data) < 1.5 * len(values)


def on_the_map(layer: Layer, shape: Shape | None, crs: str | None) -> Layer:
    """The entry with its shape. An outline's own area outranks a recorded one of unknown unit."""
    columns = tuple(
        column.model_copy(update={"meaning": None})
        if shape == "polygon" and column.meaning == "area" and not column.unit
        else column
        for column in layer.columns
    )
    return layer.model_copy(update={"shape": shape, "crs": crs, "columns": columns})


def choose_key(layer: str, columns: Sequence[Column], values: Mapping[str, Values]) -> str | None:
    """The column that names the rows: all but unique, and called like an ID or like the layer."""
    own = {singular(word) for word in name_words(layer)}
    best: tuple[int, str] | None = None
    for place, column in enumerate(columns):
        held = values[column.name]
        if column.kind not in ("text", "integer") or column.unit or column.meaning == "remarks":
            continue
        filled = len(held) - int(held.blank.sum())
        # A few duplicate or missing tags are faults to find later, not a reason to have no names.
        if filled < 0.8 * len(held) or len(held.classes[1]) < 0.95 * filled:
            continue
        words = {singular(word) for word in name_words(column.name)}
        named = 2 * bool(words & own and len(words - own) <= meanings.is_identifier(column.name))
        named += column.meaning == "identifier" or meanings.is_identifier(column.name)
        if column.link and not named & 2 and any(other.is_time for other in columns):
            continue  # The first day of a log has one row for each pond.
        numbers_places = place == 0 and column.meaning is None
        if column.kind == "integer" and not named and not numbers_places:
            continue
        if not named and any(other.meaning == "date" for other in columns[:place]):
            continue
        score = (
            2 * named + 4 * bool(words and words <= own) + (place == 0) + (column.kind == "text")
        )
        if (named or place == 0 or column.meaning is None) and (best is None or score > best[0]):
            best = score, column.name
    return best[1] if best else None
