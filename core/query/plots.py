"""The sample plots that rows were measured on: outlines, or plots that the table itself names."""

from dataclasses import dataclass

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column
from ..project.snapshot import Table
from ..words import meanings, units
from ..words.text import name_words, singular
from . import inputs, joins
from .conditions import holds
from .fields import Field, area_field, own_field
from .grouping import possible_rows
from .query import Query
from .selecting import Scope

_PLOT_WORDS = {"plot", "plt", "transect", "quadrat", "parcela", "placette", "petak", "point"}
_HOLDER_WORDS = {"stratum", "stand", "block", "compartment", "site", "talhao"}
_MOSTLY_SURVEYED = 0.75
"""Where less of the ground than this has rows, the rest was never visited rather than bare."""


@dataclass(frozen=True, eq=False)
class Plots:
    noun: str
    of_row: np.ndarray
    """Each of the subject's rows' plot, or -1."""
    hectares: np.ndarray
    chosen: np.ndarray
    """The plots that the question is about."""
    table: Table | None = None
    """Their own layer, where their areas come from it."""
    stands_for: np.ndarray | None = None
    """With expansion factors: each row's trees to the hectare. Each plot is then one hectare."""

    @property
    def first_rows(self) -> np.ndarray:
        first = np.zeros(len(self.hectares) + 1, dtype=np.int64)
        first[self.of_row[::-1]] = np.arange(len(self.of_row))[::-1]
        return first[:-1]

    def is_constant(self, field: Field) -> bool:
        """Whether it says something of whole plots, as a stratum does."""
        placed = np.flatnonzero(self.of_row >= 0)
        classes = field.at(np.arange(len(self.of_row))).classes[0]
        return bool((classes[placed] == classes[self.first_rows][self.of_row[placed]]).all())

    def per_hectare(self, rows: np.ndarray) -> np.ndarray:
        """How many to the hectare each of these rows stands for."""
        return (
            1 / self.hectares[self.of_row[rows]]
            if self.stands_for is None
            else self.stands_for[rows]
        )


def _headed(table: Table, words: set[str]) -> list[Column]:
    return [
        column
        for column in table.layer.columns
        if singular(next(iter(name_words(column.name)), "")) in words and not column.unit
        if len(name_words(column.name)) == 1 or column.link or meanings.is_identifier(column.name)
    ]


def plot_numbers(table: Table) -> np.ndarray | None:
    """Each row's plot, where a column names it. Plot 1 may come again in each stratum."""
    named = sorted(_headed(table, _PLOT_WORDS), key=lambda column: not column.link)
    if not named or named[0].name == table.layer.key:
        return None
    numbers = table.values[named[0].name].classes[0].astype(np.int64)
    known = numbers >= 0
    for holder in _headed(table, _HOLDER_WORDS)[:1] if not named[0].link else ():
        numbers = numbers + (len(table) + 1) * (table.values[holder.name].classes[0] + 1).astype(
            np.int64
        )
    found = np.full(len(table), -1)
    found[known] = np.unique(numbers[known], return_inverse=True)[1]
    return found


def expansion_column(table: Table) -> Column | None:
    """Of stands, `stems_per_ha` is a figure. Of tallied trees, it is what each stands for."""
    column = inputs.column_for(table.layer, "expansion_factor")
    has_trunk = table.layer.meaning("diameter") or table.layer.meaning("girth")
    plots = plot_numbers(table) if column and has_trunk else None
    return column if plots is not None and 2 * (plots.max(initial=0) + 1) <= len(table) else None


def expansion(scope: Scope) -> np.ndarray | None:
    """How many trees to the hectare each row stands for, where a column says."""
    table = scope.subject
    column = expansion_column(table)
    trunk = table.layer.meaning("diameter") or table.layer.meaning("girth")
    if column is None or trunk is None:
        return None
    words = set(name_words(column.name))
    is_metric = words & {"ha", "hectare", "tph"} or (
        trunk.unit != "in" and not words & {"tpa", "acre"}
    )
    per = "ha" if is_metric else "acre"
    scope.note(f"Each row stands for {column.name} trees per {per}.")
    return np.nan_to_num(table.values[column.name].data) / units.convert(1.0, per, "ha")


def _tallied(scope: Scope, query: Query) -> Plots | None:
    """Plots that are known only from the rows' own columns."""
    table, stands_for = scope.subject, expansion(scope)
    area = inputs.column_for(table.layer, "plot_area")
    of_row = plot_numbers(table)
    if of_row is None or (stands_for is None and area is None):
        return None
    ones = np.ones(of_row.max(initial=-1) + 1)
    plots = Plots("plot", of_row, ones, ones > 0, stands_for=stands_for)
    if area and stands_for is None:
        if not units.comparable(area.unit, "ha") or area.unit is None:
            raise FieldhandError(
                f"The unit of {area.name} is not known. Give it in the layer's settings."
            )
        each = units.convert(table.values[area.name].data, area.unit, "ha")
        if plots.is_constant(scope.field(area.name)):
            plots = Plots("plot", of_row, each[plots.first_rows], each[plots.first_rows] > 0)
        else:  # Nested plots: small trees are tallied on a smaller one.
            scope.note(f"Each row counts for its own {area.name}.")
            with np.errstate(divide="ignore"):
                plots = Plots(
                    "plot", of_row, ones, ones > 0, stands_for=np.where(each > 0, 1 / each, 0)
                )
    if query.places or query.selected:
        raise FieldhandError("A figure for an area needs whole plots to divide by.")
    for any_of in query.where:
        tests = [(scope.field(one.column), one) for one in any_of if not one.share]
        if tests and all(is_of_plots(plots, field) for field, _ in tests):
            passing = [
                holds(field, one) if field.join is None else field.join.down(holds(field, one))
                for field, one in tests
            ]
            plots.chosen[:] &= np.any(passing, axis=0)[plots.first_rows]
    return plots


def is_of_plots(plots: Plots, field: Field) -> bool:
    """A species may be alone in each of its plots by chance, and still describes trees."""
    of_trees = field.column.meaning in (*meanings.TAXA, "status", "health", "diameter", "height")
    return not (of_trees and not field.path) and plots.is_constant(field)


def _outlined(scope: Scope, query: Query) -> Table:
    """The layer whose area the rows are spread over."""
    snapshot, subject = scope.snapshot, scope.subject
    above = joins.paths_from(snapshot, subject)
    named = [scope.any_field(g.column).linked().table for g in query.group_by]
    named += [scope.any_field(c.column).linked().table for c in query.conditions()]
    named += [snapshot.table(place.layer) for place in query.places]
    for table in [subject, *named]:
        if table.name in above and area_field(snapshot, table):
            return table
    held = {
        name: int((joins.follow(snapshot, path).parent >= 0).sum())
        for name, path in above.items()
        if path and area_field(snapshot, snapshot.tables[name])
    }
    if not any(held.values()):
        raise FieldhandError(
            f"No area is known for the ground that the {subject.layer.nouns} are on."
        )
    return snapshot.tables[max(held, key=lambda name: held[name])]


def plots_of(scope: Scope, query: Query) -> Plots:
    if tallied := _tallied(scope, query):
        return tallied
    snapshot, table = scope.snapshot, _outlined(scope, query)
    area = area_field(snapshot, table)
    assert area is not None and area.column.unit is not None
    hectares = units.convert(area.own.data, area.column.unit, "ha")
    if table is scope.subject:
        return Plots(table.layer.noun, np.arange(len(table)), hectares, ~np.isnan(hectares), table)
    elsewhere = any(
        p.relation != "inside" or snapshot.table(p.layer) is not table for p in query.places
    )
    if elsewhere or (query.selected and not len(scope.selection.get(table.name, ()))):
        raise FieldhandError(f"A figure for an area needs whole {table.layer.nouns} to divide by.")
    path = joins.paths_from(snapshot, scope.subject)[table.name]
    join = joins.follow(snapshot, path)
    chosen = possible_rows(
        scope, query, own_field(snapshot, table, area.column.name, path)
    ) & ~np.isnan(hectares)
    # A plot that is asked about by name is one that was visited.
    named = [*query.group_by, *(one for one in query.conditions() if one.op == "=")]
    keys = (scope.any_field(one.column).linked() for one in named)
    if not (
        any(key.table is table and key.is_key for key in keys)
        or any(place.values for place in query.places)
    ):
        chosen = _surveyed(
            scope, table, chosen, join.up(np.ones(len(scope.subject), bool), len(table)), hectares
        )
    return Plots(table.layer.noun, join.parent, hectares, chosen, table)


def _surveyed(
    scope: Scope, table: Table, chosen: np.ndarray, has_rows: np.ndarray, hectares: np.ndarray
) -> np.ndarray:
    bare = int((chosen & ~has_rows).sum())
    share = hectares[chosen & has_rows].sum() / max(hectares[chosen].sum(), 1e-12)
    if not bare or not share:
        return chosen
    lacking = (
        f"{bare:,} of the {int(chosen.sum()):,} {table.layer.nouns} "
        f"{'has' if bare == 1 else 'have'} no {scope.subject.layer.nouns}"
    )
    if share >= _MOSTLY_SURVEYED:
        scope.cautions.append(
            f"{lacking}, and that ground counts as bare. If it was not surveyed, the figure "
            f"is {1 / share - 1:.0%} higher."
        )
        return chosen
    scope.cautions.append(
        f"{lacking}, and that ground is left out as not surveyed. If it is bare, the figure "
        f"is {1 - share:.0%} lower."
    )
    return chosen & has_rows
