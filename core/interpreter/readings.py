"""One way to take a sentence: the call that it would make, and how likely that is."""

from dataclasses import dataclass
from typing import Any

from .phrases import Request


@dataclass(frozen=True)
class Reading:
    tool: str
    arguments: dict[str, Any]
    cost: float = 0
    notes: tuple[str, ...] = ()
    request: Request | None = None
    sources: frozenset[str] = frozenset()
    """The layers and columns that it rests on."""
    doubts: tuple[str, ...] = ()
    """Why it may be a slip or a misreading, and so is asked about before it is run."""
    is_a_guess: bool = False
    """It rests on a column or a layer that the question did not quite name."""

    @property
    def is_edit(self) -> bool:
        return self.tool.endswith("_records")

    @property
    def only_lists(self) -> bool:
        return self.tool == "query" and not {"measures", "show", "order"} & set(self.arguments)
