"""Columns that are worked out rather than stored. Trade formulas register here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args, get_type_hints

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Table
from ..project.values import Values
from ..words import meanings, units
from .formulas import own_measures
from .query import ROW_NUMBER

Numbers = np.ndarray
Formula = Callable[..., Numbers]


@dataclass(frozen=True)
class Registered:
    name: str
    function: Formula
    inputs: dict[str, str | None]
    unit: str | None
    formula: str


@dataclass(frozen=True)
class Derived:
    column: Column
    formula: str
    compute: Callable[[], Values]


_REGISTERED: dict[str, Registered] = {}


def measure(unit: str | None = None) -> Callable[[Formula], Formula]:
    """Register a formula over each row, under the function's name.

    Each parameter is named for a meaning, and annotated with the unit that it needs:
    `diameter: Annotated[Numbers, "cm"]`. The docstring is the formula in words.
    With no `unit`, the result has the unit of the first input.
    """

    def register(function: Formula) -> Formula:
        hints = get_type_hints(function, include_extras=True)
        inputs = {
            name: next((extra for extra in get_args(hints[name]) if isinstance(extra, str)), None)
            for name in inspect.signature(function).parameters
        }
        formula = (inspect.getdoc(function) or "").rstrip(".")
        name = function.__name__
        _REGISTERED[name] = Registered(name, function, inputs, unit, formula)
        return function

    return register


def _number_column(name: str, unit: str | None) -> Column:
    meaning = name if name in meanings.known() else None
    label = meanings.known()[name].label if meaning else name.replace("_", " ")
    return Column(name=name, kind="real", unit=unit, meaning=meaning, display_name=label)


def _from_geometry(table: Table) -> dict[str, Derived]:
    shapes = table.shapes
    if shapes is None or shapes.kind == "point":
        return {}
    around = "length" if shapes.kind == "line" else "perimeter"
    found = {
        around: Derived(
            _number_column(around, "m"),
            "measured on the map",
            lambda: Values("real", shapes.lengths),
        )
    }
    if shapes.kind == "polygon":
        # Where an area is also recorded, that is "the area"; the outline's is there to compare.
        recorded = table.layer.meaning("area") or table.layer.find("area")
        name = "mapped_area" if recorded else "area"
        column = _number_column("area", "ha").model_copy(
            update={"name": name, "display_name": name.replace("_", " ")}
        )
        found[name] = Derived(
            column, "measured on the map", lambda: Values("real", shapes.areas / 1e4)
        )
    return found


def _from_formula(table: Table, one: Registered, known: dict[str, Derived]) -> Derived | None:
    sources: dict[str, tuple[Column, Callable[[], Values]]] = {}
    for meaning, unit in one.inputs.items():
        stored = [column for column in table.layer.columns if column.meaning == meaning]
        if len(stored) == 1:
            sources[meaning] = stored[0], lambda name=stored[0].name: table.values[name]
        elif not stored and meaning in known:
            sources[meaning] = known[meaning].column, known[meaning].compute
        else:
            return None
        if unit and not units.comparable(sources[meaning][0].unit, unit):
            return None

    def compute() -> Values:
        inputs = {}
        for meaning, (column, read) in sources.items():
            unit = one.inputs[meaning]
            data = read().data
            inputs[meaning] = (
                units.convert(data, column.unit, unit) if unit and column.unit else data
            )
        with np.errstate(all="ignore"):
            computed = np.asarray(one.function(**inputs), dtype=float)
        return Values("real", np.where(np.isfinite(computed), computed, np.nan))

    columns = [column for column, _ in sources.values()]
    formula = f"{one.formula}, from {' and '.join(column.name for column in columns)}"
    return Derived(_number_column(one.name, one.unit or columns[0].unit), formula, compute)


def derived_columns(table: Table) -> dict[str, Derived]:
    """All that can be worked out for this layer and is not already stored in it."""
    row_number = Column(name=ROW_NUMBER, kind="integer", meaning="identifier", display_name="row")
    found = {
        ROW_NUMBER: Derived(row_number, "", lambda: Values("integer", table.fids.astype(float)))
    }
    found |= _from_geometry(table)
    for one in _REGISTERED.values():
        if not table.layer.meaning(one.name) and (derived := _from_formula(table, one, found)):
            found[one.name] = derived
    found |= own_measures(table, found)
    return {name: one for name, one in found.items() if not table.layer.find(name)}


def needs_of(name: str) -> list[str]:
    """The inputs of a formula, in words."""
    inputs = _REGISTERED[name].inputs if name in _REGISTERED else {}
    return [meanings.known()[meaning].label for meaning in inputs if meaning in meanings.known()]
