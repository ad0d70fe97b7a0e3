"""Finds what a column name in a `Query` refers to."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column
from ..project.rows import at_rows
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import dates, meanings
from ..words.text import listed, name_words, singular
from . import joins
from .derived import Derived, derived_columns, needs_of
from .query import AGE, ROW_NUMBER

_DAYS_A_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Field:
    """A stored or derived column, as seen from the layer that a question is about."""

    snapshot: Snapshot
    table: Table
    column: Column
    read: Callable[[], Values]
    formula: str = ""
    path: joins.Path | None = ()
    """The way from the subject to `table`; None where `table`'s rows lead to the subject."""

    @cached_property
    def own(self) -> Values:
        """A value for each row of its own table."""
        return self.read()

    @cached_property
    def join(self) -> joins.Join | None:
        return joins.follow(self.snapshot, self.path) if self.path else None

    def at(self, rows: np.ndarray) -> Values:
        """Its values for these rows of the subject."""
        return self.own.take(rows if self.join is None else at_rows(self.join.parent, rows))

    @property
    def label(self) -> str:
        if self.is_key and not self.column.display_name and self.path != ():
            return self.table.layer.noun
        target = self.snapshot.tables.get(self.column.link.layer) if self.column.link else None
        if (
            target is not None
            and not self.column.display_name
            and meanings.is_identifier(self.column.name)
        ):
            return (
                target.layer.noun.split()[-1]
                if not target.layer.noun.endswith(" entry")
                else self.table.layer.label_of(self.column)
            )
        return self.table.layer.label_of(self.column)

    @property
    def address(self) -> tuple[str, str]:
        return self.table.name, self.column.name

    @property
    def is_key(self) -> bool:
        return self.column.name == (self.table.layer.key or ROW_NUMBER)

    @property
    def adds_up(self) -> bool | None:
        if self.column.sense:
            return self.column.sense.adds
        return False if {"avg", "average", "mean"} & set(name_words(self.column.name)) else None

    def linked(self) -> "Field":
        """For a link column, the column that it points to; for any other, itself."""
        hop = joins.link_hop(self.snapshot, self.table, self.column)
        if hop is None or self.column.link is None or self.path is None:
            return self
        return own_field(self.snapshot, hop.target, self.column.link.column, (*self.path, hop))


def derived_of(snapshot: Snapshot, table: Table) -> dict[str, Derived]:
    key = ("derived", table.name)
    if key not in snapshot.memo:
        snapshot.memo[key] = derived_columns(snapshot, table)
    return snapshot.memo[key]


def own_field(snapshot: Snapshot, table: Table, name: str, path: joins.Path | None = ()) -> Field:
    if column := table.layer.find(name):
        return Field(snapshot, table, column, lambda: table.values[column.name], "", path)
    derived = derived_of(snapshot, table)
    if one := derived.get(name.casefold().replace(" ", "_")):
        return Field(snapshot, table, one.column, one.compute, one.formula, path)
    if needs := needs_of(name, table.layer):
        raise FieldhandError(
            f"{name.replace('_', ' ').capitalize()} cannot be worked out for "
            f"{table.layer.nouns}: it needs {listed(needs)}, each in one column with a known "
            "unit."
        )
    names = [column.name for column in table.layer.columns] + list(derived)
    raise unknown(f"column in {table.name} called", name, names, 12)


def find_field(snapshot: Snapshot, subject: Table, name: str) -> Field:
    """`dbh` is the subject's own column; `plots.plot` is one of a related layer."""
    if subject.layer.find(name) is None:
        for table in sorted(snapshot.tables.values(), key=lambda one: -len(one.name)):
            if name.casefold().startswith(table.name.casefold() + "."):
                path = joins.paths_from(snapshot, subject).get(table.name)
                if path is None and subject.name not in joins.paths_from(snapshot, table):
                    raise FieldhandError(
                        f"Nothing ties {table.layer.label} to {subject.layer.label}: neither "
                        "links to the other or lies inside it."
                    )
                return own_field(snapshot, table, name[len(table.name) + 1 :], path)
    return own_field(snapshot, subject, name)


def single_field(snapshot: Snapshot, subject: Table, name: str) -> Field:
    """A field that has one value for each row of the subject."""
    field = find_field(snapshot, subject, name)
    if field.path is None:
        raise FieldhandError(
            f"Each {subject.layer.noun} has many {field.table.layer.nouns}. Ask about the "
            f"layer {field.table.name}, grouped by {subject.layer.noun}."
        )
    return field


def reference(subject: Table, table: Table, column: str) -> str:
    """How a `Query` about `subject` names a column of `table`."""
    return column if table is subject else f"{table.name}.{column}"


def area_field(snapshot: Snapshot, table: Table) -> Field | None:
    """The area of each row: as recorded if its unit is known, else as mapped."""
    recorded = table.layer.meaning("area")
    mapped = [name for name in derived_of(snapshot, table) if name.endswith("mapped_area")]
    mapped += ["area"] * ("area" in derived_of(snapshot, table))
    usable = recorded and recorded.unit and _is_own_area(table, recorded)
    names = [recorded.name] if recorded and usable else mapped
    return own_field(snapshot, table, names[0]) if names else None


def age_field(snapshot: Snapshot, table: Table, today: date) -> Field | None:
    """Years since birth or planting, where no age is recorded."""
    began = table.layer.meaning("birth") or table.layer.meaning("planted")
    if began is None or began.kind == "text" or table.layer.meaning(AGE) or table.layer.find(AGE):
        return None

    def years() -> Values:
        data = table.values[began.name].data
        if not began.is_time:
            return Values("real", today.year - data)
        return Values("real", (dates.to_seconds(today) - data) / dates.DAY / _DAYS_A_YEAR)

    column = Column(name=AGE, kind="real", unit="years", meaning=AGE, display_name=AGE)
    return Field(snapshot, table, column, years, f"the time since {began.name}")


def _is_own_area(table: Table, column: Column) -> bool:
    """A `plot_area` on every tree is the plot's, and adding it up would count it many times."""
    whose = set(meanings.split_unit(column.name)[0]) & {"plot", "pond"}
    owner = table.log.owner.name if table.log and table.log.owner else table.layer.key
    own = {singular(word) for word in name_words(f"{table.name} {owner or ''}")}
    # With no trees in it and no column of plots, each row is a plot.
    names = {
        word for one in table.layer.columns if one is not column for word in name_words(one.name)
    }
    is_a_row = not (
        table.log
        or whose & names
        or table.layer.meaning("diameter")
        or table.layer.meaning("girth")
    )
    return table.layer.shape == "polygon" or whose <= own or is_a_row


def names_things(field: Field) -> bool:
    """Whether the values name particular things (plot A) rather than kinds (Teak)."""
    table, column = field.table, field.column
    if table.log and table.log.owner == column:
        return True
    is_lookup = table.shapes is None and (column.meaning or "") not in ("", "identifier")
    return (field.is_key and not is_lookup) or (
        (column.meaning == "identifier" or meanings.is_identifier(column.name))
        and column.meaning in (None, "identifier")
    )
