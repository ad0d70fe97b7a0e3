"""What the grammar builds from tags, before any layer is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import time
from enum import IntEnum
from typing import Any, Literal

from ..errors import FieldhandError
from ..lexicon.tags import Days, Name, Number, Option, Tag, Word
from ..query.query import Op, Query, Relation, Value

End = Literal["highest", "lowest"]
ASKING = ("which", "what", "show", "count", "much", "when", "share")
NEGATIVES = ("lacking", "never", "not")
STAT_OF_END = {"highest": "max", "lowest": "min"}


class Telling(IntEnum):
    """How much a failure would tell the asker, weighed against how far-fetched its reading was."""

    VAGUE = 0
    PARTLY = 1
    """It names the words at fault, though another layer may suit them."""
    SPECIFIC = 2
    """It names what the records lack, or what must be said."""
    UNDERSTOOD = 3
    """The question was understood and cannot be answered, so no remoter reading may stand in."""
    OUT_OF_CONTEXT = 5
    """It refers to something that was not said."""
    FINAL = 6
    """Nothing else about the question matters."""


class UnreadableError(FieldhandError):
    """This way of taking the words leads nowhere. Of several, the most `telling` is reported."""

    def __init__(self, message: str, telling: Telling = Telling.PARTLY) -> None:
        super().__init__(message)
        self.telling = telling


def stray(tag: Tag) -> UnreadableError:
    return UnreadableError(
        f"I could not fit “{tag.text}” into the rest of the question.", Telling.VAGUE
    )


@dataclass(frozen=True)
class Test(Tag):
    """A condition, by the values that it names (`options`) or by a column and an operator."""

    options: tuple[Option, ...] = ()
    name: Name | None = None
    scale: str | None = None
    op: Op | Literal["none"] = "="
    """`none` is "no height" (a blank) or "no deaths" (a zero), as the column decides."""
    values: tuple[Value, ...] = ()
    unit: str | None = None
    negated: bool = False
    stat: str | None = None
    joined_by: str | None = None
    listed: int = 1
    """How many names were joined."""
    alternatives: tuple["Test", ...] = ()
    against: Name | None = None
    """The column that takes a number's place: "under its reorder level"."""
    counts: bool = False
    """The name follows a bare number, as in "more than 10 trees"."""


@dataclass(frozen=True)
class Whereabouts(Tag):
    relation: Relation
    name: Name | None = None
    test: Test | None = None
    metres: float | None = None

    @property
    def is_open(self) -> bool:
        """It says how near, but not to what."""
        return self.name is None and self.test is None


@dataclass(frozen=True)
class Span(Tag):
    first: Days | None = None
    last: Days | None = None
    after_first: bool = False
    before_last: bool = False
    after: time | None = None
    before: time | None = None
    is_loose: bool = False
    is_a_part: bool = False
    """It names a part of the day rather than an hour."""
    name: Name | None = None

    @property
    def has_days(self) -> bool:
        return bool(self.first or self.last)


@dataclass(frozen=True)
class Noun:
    tag: Name | Word
    """A name, a step of time ("day") or a scale ("how tall")."""
    cues: frozenset[str] = frozenset()
    """The roles of the words that led up to it."""
    stats: tuple[str, ...] = ()

    @property
    def makes_groups(self) -> bool:
        return bool(self.cues & {"each", "by"})


@dataclass(frozen=True)
class Rank:
    end: End
    scale: str
    only_sorts: bool = False


@dataclass
class Request:
    """A whole question: its parts, with the word order boiled down to cues."""

    nouns: list[Noun] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    places: list[Whereabouts] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    stats: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    rank: Rank | None = None
    limit: int | None = None
    skip: int = 0
    """One, for "the second tallest"."""
    unit: str | None = None
    per: str | None = None
    class_width: Number | None = None
    layer: Name | None = None
    said: dict[str, int] = field(default_factory=dict)
    """The roles of the other words, and where in the text each last stood."""
    opening: str = ""
    that: str | None = None
    """The layer of "that pen"."""
    follows: str | None = None
    """The layer of the question that this one follows."""
    frame: Query | None = None
    """What to do with the rows, where that came from a reading's clauses rather than from nouns."""

    def has(self, *roles: str) -> bool:
        return any(role in self.said for role in roles)

    def without(self, *roles: str) -> dict[str, int]:
        """`said`, less these roles."""
        return {role: at for role, at in self.said.items() if role not in roles}


def is_word(items: Sequence[Tag], at: int, *roles: str) -> bool:
    return 0 <= at < len(items) and isinstance(word := items[at], Word) and word.role in roles


def item_at(items: Sequence[Tag], at: int) -> Tag | None:
    return items[at] if 0 <= at < len(items) else None


def skip(items: Sequence[Tag], at: int, step: int, *roles: str) -> int:
    while is_word(items, at, *roles):
        at += step
    return at


def covering(items: Sequence[Tag]) -> dict[str, Any]:
    """The text and place of a phrase made of these."""
    text = " ".join(dict.fromkeys(item.text for item in items))
    return {"text": text, "start": items[0].start, "end": items[-1].end}
