"""A formula of the trade, on figures that are given rather than recorded."""

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column, Layer
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import inputs
from ..query.derived import derived_columns, needs_of
from ..query.result import Result
from ..words import meanings, units
from ..words.numbers import amount, exact, read_number, with_unit
from ..words.text import listed
from .context import Run
from .tool import tool

_OR_ELSE = {
    "biomass": "above_ground_biomass",
    "oxygen_saturation": "saturated_oxygen",
    "unionised_ammonia": "unionised_share",
}


def _column(name: str, said: str) -> tuple[Column, Values]:
    figure, _, symbol = said.strip().partition(" ")
    number, sense = read_number(figure), meanings.known().get(name)
    if number is None:
        raise FieldhandError(f"“{said}” is not a number.")
    unit = (
        (units.symbol_for(symbol) or symbol)
        if symbol
        else sense and meanings.usual_unit(sense, number)
    )
    if why := sense and sense.why_impossible(number, unit):
        raise FieldhandError(why)
    called = f"{inputs.label_of(name)} {with_unit(exact(number), unit)}"
    return Column(name=called, kind="real", unit=unit, meaning=name), Values(
        "real", np.array([number])
    )


@tool("Working it out")
def work_out(
    run: Run,
    measure: str,
    figures: dict[str, str],
    given: dict[str, float] | None = None,
    unit: str | None = None,
) -> Result:
    """Apply one of the trade's formulas to figures such as {"diameter": "30 cm"}."""
    columns = [_column(name, said) for name, said in figures.items()]
    layer = Layer(name="figures", columns=tuple(column for column, _ in columns))
    table = Table(layer, np.array([1]), {column.name: values for column, values in columns})
    known = derived_columns(inputs.assuming(Snapshot(0, {}), given or {}), table, on_figures=True)
    found = known.get(measure) or known.get(_OR_ELSE.get(measure, ""))
    label = inputs.label_of(measure)
    if found is None:
        raise FieldhandError(
            f"The {label} needs "
            f"{listed(needs_of(measure, layer)) or 'a formula that I lack'}, each with its "
            "unit."
        )
    said = [column.name for column in layer.columns] + [
        f"a {inputs.label_of(name)} of" for name in given or {}
    ]
    if unused := [one for one in said if one not in found.formula]:
        raise FieldhandError(
            f"The formula for {label} has no place for {listed(unused)}: it is {found.formula}."
        )
    value, shown = found.compute().cell(0), found.column.unit
    if not isinstance(value, int | float):
        raise FieldhandError(f"Those figures give no {label}.")
    if measure == "daily_gain" and not unit:  # Cattle gain kilograms, and shrimp grams.
        unit = next((one.unit for one in layer.columns if units.comparable(one.unit, "g")), None)
    if unit and shown and unit[0] == shown[0] == "/":
        value, shown = value / units.convert(1.0, shown[1:], unit[1:]), unit
    elif unit and unit != shown:
        below = (shown or "").rpartition("/")
        unit = f"{unit}/{below[2]}" if units.comparable(below[0], unit) else unit
        value, shown = units.convert(float(value), shown or "a plain number", unit), unit
    at = [
        *(column.name for column in layer.columns),
        *(inputs.given_words(*one).replace(" as ", " ") for one in (given or {}).items()),
    ]
    reading = f"{found.column.display_name} for {listed(at)}"
    return Result(
        f"The {reading} is {amount(value, shown)}.",
        reading,
        value=value,
        unit=shown,
        basis=(f"Formula: {found.formula}.",),
    )
