"""What fills the drop-downs of "Build a question", and the words that typing completes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..project.snapshot import Snapshot, Table
from ..query import inputs, joins
from ..query.fields import Field, derived_of, own_field, reference
from ..query.query import ROW_NUMBER
from ..query.summaries import summaries_of
from ..words import dates, units
from ..words.numbers import exact
from ..words.text import natural_order

MOST_VALUES = 500
_MOST_YARDSTICKS = 30
_AWAITED = ("form_factor", "feeding_rate")
_ROUND_STEPS = (1, 2, 5, 10)


@dataclass(frozen=True)
class ColumnChoice:
    name: str
    """As a Query names it."""
    label: str
    holds: str
    """`figure`, `time` or `name`."""
    values: list[str]
    units: list[str]
    steps: list[str]
    is_own: bool
    is_below: bool
    yardsticks: tuple[tuple[str, str], ...] = ()
    """The label and name of each column that it can be set against."""


@dataclass(frozen=True)
class LayerChoice:
    name: str
    nouns: str
    key: str
    is_mapped: bool
    has_dates: bool
    columns: list[ColumnChoice]
    below: list[str]
    """The layers whose rows belong to this one's."""
    formulas: dict[str, tuple[str, bool]]
    """The label of each, and whether it takes a column."""

    def column(self, name: str | None) -> ColumnChoice | None:
        return next((one for one in self.columns if one.name == name), None)


def _round_numbers(data: np.ndarray) -> tuple[list[str], list[str]]:
    """Round values across the column's range, and round widths for classes of it."""
    if not len(data):
        return [], []
    low, high = np.percentile(data, [0, 99.5])
    power = 10.0 ** np.floor(np.log10((high - low) / 30 or 1))
    step = next(power * factor for factor in _ROUND_STEPS if power * factor >= (high - low) / 30)
    values = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    return [exact(value) for value in values], [exact(step * factor) for factor in _ROUND_STEPS]


def _choice(subject: Table, field: Field) -> ColumnChoice:
    column, held, steps = field.column, field.own, []
    if column.is_quantity:
        holds, (values, steps) = "figure", _round_numbers(held.data[~held.blank])
    elif column.is_time:
        days = np.unique(held.data[~held.blank] // dates.DAY)[::-1][:MOST_VALUES]
        holds, values = (
            "time",
            [dates.from_seconds(day * dates.DAY).date().isoformat() for day in days],
        )
        steps = ["day", "week", "month", "year", "hour"]
    elif column.kind == "boolean":
        holds, values = "name", ["yes", "no"]
    else:
        found = list(column.codes.values()) or held.classes[1].cells(slice(MOST_VALUES))
        holds, values = "name", sorted(map(str, found), key=natural_order)
    label = (
        field.label
        if field.path == () or (field.is_key and field.path)
        else f"{field.table.layer.noun} {field.label}"
    )
    others = [
        unit
        for unit in units.known()
        if units.comparable(unit, column.unit) and unit != column.unit
    ]
    name = reference(subject, field.table, column.name)
    return ColumnChoice(
        name,
        label,
        holds,
        values,
        [column.unit, *others] if column.unit else [],
        steps,
        field.path == (),
        field.path is None,
        tuple(islice(_yardsticks(field), _MOST_YARDSTICKS * column.is_quantity)),
    )


def _yardsticks(field: Field) -> Iterator[tuple[str, str]]:
    for name, path in joins.paths_from(field.snapshot, field.table).items():
        layer = field.snapshot.tables[name].layer
        for column in layer.columns:
            is_alike = units.comparable(column.unit, field.column.unit)
            is_alike |= not (path or (column.unit and field.column.unit))
            if column.is_quantity and is_alike and (name, column.name) != field.address:
                whose = f"{layer.noun} " * bool(path)
                yield whose + layer.label_of(column), f"{name}.{column.name}"


def _layer(snapshot: Snapshot, table: Table) -> LayerChoice:
    reach: dict[str, joins.Path | None] = {
        name: path
        for name, path in joins.paths_from(snapshot, table).items()
        if not path or (joins.follow(snapshot, path).parent >= 0).any()
    }
    below = [
        other.name
        for other in snapshot.tables.values()
        if (path := joins.paths_from(snapshot, other).get(table.name))
        and (joins.follow(snapshot, path).parent >= 0).any()
    ]
    columns = []
    for name, path in (dict.fromkeys(below) | reach).items():
        there = snapshot.tables[name]
        derived = [
            one for one in derived_of(snapshot, there) if one != ROW_NUMBER or not there.layer.key
        ]
        linked = (
            path[-1].link.link.column if path and path[-1].link and path[-1].link.link else None
        )
        names = [one for one in (*there.values, *derived) if one != linked]
        columns += [_choice(table, own_field(snapshot, there, one, path)) for one in names]
    columns.sort(key=lambda one: (one.is_below, not one.is_own))
    layer = table.layer
    return LayerChoice(
        table.name,
        layer.nouns,
        layer.key or ROW_NUMBER,
        table.shapes is not None,
        table.time is not None,
        columns,
        below,
        {one.name: (one.label, one.takes_column) for one in summaries_of(snapshot, table)},
    )


def choices_of(snapshot: Snapshot) -> dict[str, LayerChoice]:
    """The largest mapped layer comes first."""
    # So that the columns which wait for such a figure are on offer too.
    snapshot = inputs.assuming(
        snapshot, {name: inputs.known()[name].offered[0] for name in _AWAITED}
    )
    tables = sorted(snapshot.tables.values(), key=lambda table: (table.shapes is None, -len(table)))
    return {table.name: _layer(snapshot, table) for table in tables}


def completions(snapshot: Snapshot) -> list[str]:
    words: set[str] = set()
    for table in snapshot.tables.values():
        layer = table.layer
        words |= {
            layer.nouns,
            *(one.label for one in summaries_of(snapshot, table)),
            *(layer.label_of(one.column) for one in derived_of(snapshot, table).values()),
        }
        for column in layer.columns:
            words |= {layer.label_of(column), *column.codes.values()}
            if column.kind == "text" and column.meaning != "remarks":
                words.update(
                    map(str, table.values[column.name].classes[1].cells(slice(10 * MOST_VALUES)))
                )
    return sorted(
        (word for word in {*words, *snapshot.own_words} if 2 < len(word) <= 60), key=str.casefold
    )
