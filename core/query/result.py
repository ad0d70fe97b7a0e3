"""An answer: its table, its sentence, what to light up, and what it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..project.values import Cell, Values
from ..words import units
from .query import Query


@dataclass(frozen=True, eq=False)
class ResultColumn:
    name: str
    label: str
    values: Values
    unit: str | None = None
    is_figure: bool = False
    """A quantity, to be rounded and charted; IDs are shown digit for digit."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({units.shown(self.unit)})" if self.unit else self.label


@dataclass(frozen=True, eq=False)
class Features:
    layer: str
    fids: np.ndarray


@dataclass(frozen=True)
class Citation:
    """Words quoted from a document, exactly as they stand there."""

    document: str
    quote: str
    page: int | None = None
    heading: str = ""


@dataclass(frozen=True, eq=False)
class Result:
    headline: str
    reading: str
    columns: tuple[ResultColumn, ...] = ()
    value: float | None = None
    unit: str | None = None
    basis: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """What could mislead: an old reading, a partial total."""
    highlight: Mapping[str, np.ndarray] = field(default_factory=dict)
    row_features: Features | None = None
    """The feature that each row of the table stands for; -1 where there is none."""
    leading: int | None = None
    """How many of the first columns answer the question; the rest are the whole record."""
    query: Query | None = None
    citations: tuple[Citation, ...] = ()
    is_charted: bool = False
    """A table with no `query` behind it, which was asked for as a chart."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def rows(self, which: slice = slice(None)) -> list[list[Cell]]:
        return [
            list(row) for row in zip(*(c.values.cells(which) for c in self.columns), strict=True)
        ]

    def table(self, which: slice = slice(None)) -> dict[str, Any]:
        return {"columns": [column.name for column in self.columns], "rows": self.rows(which)}
