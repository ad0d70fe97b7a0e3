"""The levels that a stock is kept between, as said and as headed."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..lexicon.vocabulary import phrases, sections
from ..project.catalogue import Column
from ..words import meanings


@dataclass(frozen=True)
class Level:
    name: str
    side: str
    """Levels on one side may stand in for each other."""


REORDER = Level("reorder", "low")


def level_said(words: Sequence[str]) -> Level | None:
    for name, level in sections()["levels"].items():
        for opening in phrases(level["words"]):
            rest = words[len(opening) :]
            is_all = all((word,) in phrases(level["endings"]) for word in rest)
            if tuple(words[: len(opening)]) == opening and is_all:
                return Level(name, level["side"])
    return None


def level_headed(column: Column) -> Level | None:
    words = meanings.split_unit(column.name)[0]
    return (level_said(words) or level_said(words[::-1])) if column.is_quantity else None


def is_stock_held(column: Column) -> bool:
    """`Balance` is, and so is `Bags on hand`."""
    words, things = tuple(meanings.split_unit(column.name)[0]), sections()["things"]
    is_named = words in phrases(things["stock_held"]) and words not in phrases(
        things["vague_stock"]
    )
    return is_named or words[-2:] in phrases(things["stock_endings"])
