"""What a run of words can be."""

from dataclasses import dataclass, field
from datetime import date, time
from typing import Any

from ..query.query import Value

CREATURES = "*"
"""In place of a column: the fish or animals that a layer's rows count."""


@dataclass(frozen=True, kw_only=True)
class Tag:
    text: str = field(default="", compare=False)
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    cost: float = field(default=0, compare=False)
    """How far-fetched it is to take the words so."""
    note: str = field(default="", compare=False)
    """To be told to the asker if this tag is used."""


@dataclass(frozen=True)
class Word(Tag):
    """A word of the grammar. `value` is the operator, statistic or scale that it stands for."""

    role: str
    value: Any = None


@dataclass(frozen=True)
class Number(Tag):
    value: float
    unit: str | None = None


@dataclass(frozen=True)
class Unit(Tag):
    symbol: str


@dataclass(frozen=True)
class Sense:
    """One thing that a noun may name: a layer, or a column of it."""

    layer: str
    column: str | None = None
    cost: float = 0


@dataclass(frozen=True)
class Name(Tag):
    """A noun. With no senses, it is a word of the trade for something this project lacks."""

    senses: tuple[Sense, ...] = ()
    meaning: str | None = None
    sorts: frozenset[str] = frozenset()
    """`rows` or `log_rows`: what it names in any layer that has such things."""
    is_plural: bool = False


@dataclass(frozen=True)
class Option:
    """Values of one column that some words may name."""

    layer: str
    column: str
    values: tuple[Value, ...]
    negated: bool = False
    cost: float = 0
    note: str = ""


@dataclass(frozen=True)
class Named(Tag):
    options: tuple[Option, ...]


@dataclass(frozen=True)
class Days(Tag):
    """A run of days. With no year said, it stands in a leap year until the records settle it."""

    first: date
    last: date
    has_year: bool = True


@dataclass(frozen=True)
class Clock(Tag):
    """A time of day, or with `until` a part of the day."""

    at: time
    until: time | None = None
    is_loose: bool = False
    """"This morning" is just "today" where the records have no times."""


@dataclass(frozen=True)
class Quoted(Tag):
    value: str


@dataclass(frozen=True)
class Unknown(Tag):
    pass
