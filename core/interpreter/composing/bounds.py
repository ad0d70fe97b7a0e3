"""The rows that a request is about, as tests bound to their columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...query.fields import Field, names_things
from ...query.query import OPPOSITE, Condition, Period, Place, Value
from ..phrases import Test, stray
from .binding import Binder


@dataclass(frozen=True)
class Bound:
    """A test, with the column that it is about. With no column, it is on a count of rows."""

    test: Test
    field: Field | None
    op: Any
    values: tuple[Value, ...]
    unit: str | None = None
    alternatives: tuple["Bound", ...] = ()

    @property
    def is_thing(self) -> bool:
        """It picks out particular things (plot A), rather than describing them (dead)."""
        return self.field is not None and self.op == "=" and names_things(self.field.linked())

    @property
    def wants_all(self) -> bool:
        """ "Teak and mahogany", which no one row can be."""
        return self.test.joined_by == "and" and not self.is_thing and self.op == "="

    @property
    def is_figure(self) -> bool:
        return self.field is not None and self.field.column.is_quantity and "blank" not in self.op

    @property
    def is_on_groups(self) -> bool:
        return (
            self.field is None
            or self.test.stat is not None
            or (self.test.counts and not self.is_figure)
        )

    def negated(self) -> "Bound":
        if self.alternatives:
            raise stray(self.test)
        return replace(self, op=OPPOSITE[self.op])


@dataclass
class Filter:
    tests: list[Bound] = field(default_factory=list)
    places: list[tuple[Place, int]] = field(default_factory=list)
    """Each with where it stood in the text."""
    period: Period | None = None

    def fields_below(self) -> list[Field]:
        """The tested columns of layers whose rows belong to the subject's."""
        return [test.field for test in self.tests if test.field and test.field.path is None]

    def pins(self) -> bool:
        """Whether the rows are picked out by their own IDs."""
        own = [
            one.field for one in self.tests if one.op == "=" and one.field and one.field.path == ()
        ]
        numbering = own[0].table.numbering if own and not own[0].table.log else None
        by_number = numbering and all(one in [held.column for held in own] for one in numbering)
        return bool(by_number) or any(
            one.is_thing and one.field and one.field.is_key and one.field.path == ()
            for one in self.tests
        )

    def conditions(self, binder: Binder, part: Sequence[Bound] = ()) -> list[list[Condition]]:
        return [
            [
                Condition(
                    column=binder.ref(one.field),
                    op=one.op,
                    values=list(one.values),
                    unit=one.unit,
                    share=test in part,
                )
                for one in (test, *test.alternatives)
                if one.field
            ]
            for test in self.tests
        ]
