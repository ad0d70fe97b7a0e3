"""Figures of a whole group that are no plain statistic. The trade registers them here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import FieldhandError, unknown
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import units
from ..words.text import counted, sentence
from .fields import Field, derived_of, own_field
from .grouping import Groups
from .query import Query
from .selecting import Scope

Figures = tuple[Values, str | None]
"""One for each group, and their unit."""
Suits = Callable[[Snapshot, Table], object]


def field_for(snapshot: Snapshot, table: Table, meaning: str) -> Field | None:
    """The one column of that meaning, stored or worked out."""
    stored = [column.name for column in table.layer.columns if column.meaning == meaning]
    names = stored or [meaning] * (meaning in derived_of(snapshot, table))
    return own_field(snapshot, table, names[0]) if len(names) == 1 else None


def having(*meanings: str) -> Suits:
    return lambda snapshot, table: all(field_for(snapshot, table, one) for one in meanings)


@dataclass(frozen=True, eq=False)
class Lot:
    """The rows of each group."""

    scope: Scope
    query: Query
    groups: Groups
    field: Field | None = None

    def column(self, meaning: str) -> Field:
        found = field_for(self.scope.snapshot, self.scope.subject, meaning)
        assert found is not None
        return found

    def numbers(self, field: Field, unit: str | None = None) -> np.ndarray:
        """A value for each of the groups' rows. Blanks are NaN, and the basis tells of them."""
        data = field.at(self.groups.rows).data.astype(float)
        self.scope.note_formula(field)
        if blanks := int(np.isnan(data).sum()):
            self.scope.note(
                f"Skipped: {counted(blanks, self.scope.subject.layer.noun)} with no {field.label}."
            )
        return units.convert(data, field.column.unit, unit) if unit and field.column.unit else data

    def total(self, numbers: np.ndarray) -> np.ndarray:
        return np.bincount(self.groups.member_of, np.nan_to_num(numbers), self.groups.count)


@dataclass(frozen=True)
class Summary:
    name: str
    label: str
    formula: str
    needs: str
    suits: Suits
    function: Callable[[Lot], Figures]
    takes_column: bool

    def lacking(self, table: Table) -> str:
        return (
            f"The {self.label} of {table.layer.nouns} cannot be worked out: it needs {self.needs}."
        )

    def run(self, lot: Lot) -> Figures:
        scope = lot.scope
        if not self.suits(scope.snapshot, scope.subject):
            raise FieldhandError(self.lacking(scope.subject))
        if lot.field and not self.takes_column:
            raise FieldhandError(f"The {self.label} takes no column.")
        scope.note(f"{sentence(self.label)}: {self.formula}.")
        with np.errstate(all="ignore"):
            return self.function(lot)


_REGISTERED: dict[str, Summary] = {}


def summary(
    label: str, needs: str, suits: Suits, takes_column: bool = False
) -> Callable[[Callable[[Lot], Figures]], Callable[[Lot], Figures]]:
    """Register a figure under its function's name. The docstring is its formula and source."""

    def register(function: Callable[[Lot], Figures]) -> Callable[[Lot], Figures]:
        formula, name = (
            " ".join((inspect.getdoc(function) or "").split()).rstrip("."),
            function.__name__,
        )
        _REGISTERED[name] = Summary(name, label, formula, needs, suits, function, takes_column)
        return function

    return register


def named(name: str) -> Summary:
    if name not in _REGISTERED:
        raise unknown("formula called", name, _REGISTERED, 20)
    return _REGISTERED[name]


def summaries_of(snapshot: Snapshot, table: Table) -> list[Summary]:
    return [one for one in _REGISTERED.values() if one.suits(snapshot, table)]
