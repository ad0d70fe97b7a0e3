"""Says which units were read, and offers the possible ones where a header gives none."""

from collections.abc import Iterator

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..words import units
from ..words.numbers import rounded, with_unit
from ..words.text import listed
from .options import Choice, ImportOptions, given_for
from .source import Source

_NEVER_IN_A_RECORD = ("km", "mi", "yd")
"""No meaning that is a length is taped in these."""


def tell_of_units(source: Source, table: Table, options: ImportOptions, snapshot: Snapshot) -> None:
    columns = table.layer.columns
    if read := [
        f"{c.name} in {units.shown(c.unit)}"
        for c in columns
        if c.unit and not given_for(options.units, c.name)
    ]:
        source.assume(f"Units: {listed(read)}.")
    if unsure := [
        c for c in columns if c.is_quantity and not c.unit and c.sense and c.sense.measures
    ]:
        source.warn(
            f"No unit is known for {listed(c.name for c in unsure)}. Until one is given,"
            " it cannot be converted or used in a formula.",
            *(choice for column in unsure for choice in _choices(table, column, snapshot)),
        )


def _choices(table: Table, column: Column, snapshot: Snapshot) -> Iterator[Choice]:
    """The units in which its typical figure is possible; first, any that a namesake is in."""
    held, sense = table.values[column.name], column.sense
    if sense is None or held.blank.all():
        return
    typical, largest = np.quantile(held.data[~held.blank], (0.5, 1)).tolist()
    elsewhere = {
        namesake.unit: f", as in {other.layer.label}"
        for other in snapshot.tables.values()
        if (namesake := other.layer.find(column.name)) and namesake.unit
    }
    for unit in sorted(units.known(), key=lambda unit: unit not in elsewhere):
        is_of_its_kind = units.kind_of(unit) == sense.measures and unit not in _NEVER_IN_A_RECORD
        if is_of_its_kind and sense.why_impossible(typical, unit) is None:
            words = f"{column.name} is in {_spelt_out(unit)}{elsewhere.get(unit, '')}"
            yield (
                f"{words} (up to {with_unit(rounded(largest), unit)})",
                {"units": {column.name: unit}},
            )


def _spelt_out(unit: str) -> str:
    return "inches" if unit == "in" else units.shown(unit)
