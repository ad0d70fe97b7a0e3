"""What is known about each layer and column, beyond what the GeoPackage standard records."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ..errors import unknown
from ..words import meanings
from ..words.text import name_words, plural, singular

Kind = Literal["text", "integer", "real", "boolean", "date", "datetime"]
Shape = Literal["point", "line", "polygon"]

# Layers named like this hold entries: one row of `feed_log` is not "a feed log".
_COLLECTIONS = {"log", "register", "inventory", "census", "data", "table", "list", "survey", "herd",
                "flock", "weather", "quality", "history", "feed", "water", "tally",
                "diary", "book", "journal", "sheet", "eggs", "milk", "rain", "rainfall",
                "mortality"}  # fmt: skip
# For these meanings, the header says more than our own label would.
_VAGUE = {"identifier", "head_count", "person", "date", "species", "harvest", "health", "planted",
          "cost"}  # fmt: skip
_GEOMETRIES = {"outlines", "boundaries", "polygons", "shapes", "locations", "positions"}
_RESERVED_PREFIXES = ("gpkg", "sqlite_", "rtree_")


def can_name_a_layer(name: str) -> bool:
    return bool(name) and name.isprintable() and not name.casefold().startswith(_RESERVED_PREFIXES)


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)


class Link(Entry):
    layer: str
    column: str


class Column(Entry):
    name: str
    kind: Kind
    unit: str | None = None
    meaning: str | None = None
    codes: dict[str, str] = {}
    link: Link | None = None
    display_name: str | None = None

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "real")

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "datetime")

    @property
    def sense(self) -> meanings.Meaning | None:
        return meanings.known().get(self.meaning or "")

    @property
    def is_quantity(self) -> bool:
        """A number that can be averaged: not an ID, a code or a link."""
        if not self.is_number or self.codes or self.link:
            return False
        if self.sense:
            return self.sense.holds == "number" or self.meaning in ("planted", "birth")
        return self.unit is not None or not meanings.is_identifier(self.name)


class Input(Entry):
    word: str
    """As the formula spells it."""
    column: str
    unit: str | None = None
    """The unit that the formula takes it in."""


class OwnMeasure(Entry):
    """A column that is worked out by a formula of the people's own."""

    name: str
    formula: str
    inputs: tuple[Input, ...]
    unit: str | None = None
    source: str = ""
    adds: bool | None = None
    """Whether a total of it means anything, if they said."""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


class Layer(Entry):
    name: str
    columns: tuple[Column, ...]
    key: str | None = None
    """The column whose values people use as the rows' names."""
    shape: Shape | None = None
    crs: str | None = None
    position: tuple[str, str] | None = None
    """The x and y columns that its points were made from."""
    display_name: str | None = None
    read_with: dict[str, Any] = {}
    """The import options that its file needed, for when the next one is appended."""
    measures: tuple[OwnMeasure, ...] = ()

    def named_by(self, key: str | None) -> "Layer":
        """With this key. A key's numbers are names, and not to be added up."""
        columns = tuple(
            c.model_copy(update={"meaning": "identifier"})
            if c.name == key and c.is_number and not c.meaning
            else c
            for c in self.columns
        )
        return self.model_copy(update={"key": key, "columns": columns})

    def find(self, name: str) -> Column | None:
        exact = (column for column in self.columns if column.name == name)
        loose = (column for column in self.columns if column.name.casefold() == name.casefold())
        return next(exact, None) or next(loose, None)

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        raise unknown(f"column in {self.name} called", name, (c.name for c in self.columns), 12)

    def meaning(self, meaning: str) -> Column | None:
        return next((column for column in self.columns if column.meaning == meaning), None)

    @property
    def label(self) -> str:
        return self.display_name or " ".join(self.name.replace("_", " ").split())

    @property
    def noun(self) -> str:
        """What one row is called."""
        *first, last = self.label.lower().split() or ["row"]
        if first and self.shape and last in _GEOMETRIES:  # `pond_outlines` holds ponds.
            *first, last = first
        if last in _COLLECTIONS and first and self.key and name_words(self.key)[:1] == first[-1:]:
            return " ".join(first)  # A `pond_inventory` with one row for each pond holds ponds.
        return " ".join([*first, f"{last} entry" if last in _COLLECTIONS else singular(last)])

    @property
    def nouns(self) -> str:
        return plural(self.noun)

    def label_of(self, column: Column) -> str:
        """A column's name in the trade's words, where that cannot be taken for another column."""
        if column.display_name:
            return column.display_name
        sense = column.sense
        alone = sum(other.meaning == column.meaning for other in self.columns) == 1
        if sense and alone:
            is_initials = len(column.name) < 3 < len(sense.label)
            if is_initials or sense.name not in _VAGUE:
                return sense.label
        words, unit = meanings.split_unit(column.name)
        namesakes = sum(meanings.split_unit(other.name)[0] == words for other in self.columns)
        if column.is_number and unit and namesakes <= 1:
            return " ".join(words)
        return column.name.replace("_", " ").strip() if name_words(column.name) else column.name


class Limit(Entry):
    """The safe range of one measure."""

    meaning: str
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    action: str = ""
    source: str = ""
    """The document that it came from, or who set it."""
    kind: Literal["required", "ideal"] = "required"
    species: str | None = None
    time_of_day: Literal["morning", "afternoon", "evening", "night"] | None = None
    low_is_breach: bool = False
    high_is_breach: bool = False
    """As in "under 0.05", where 0.05 itself is too high."""
    high_action: str = ""
    """What to do when it is too high, where that differs from `action`."""
    quote: str = ""
    page: int | None = None
