"""The stock in each pond or pen, from the logs that link to it."""

from collections.abc import Mapping

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import inputs
from ..query.derived import Derived, across_layers, finite, in_unit, input_of, number_column
from ..query.fields import derived_of
from ..query.summaries import Figures, Lot, summary
from ..words import dates, units
from .stock_logs import is_harvested, logged, weighings_of


def _weight_now(snapshot: Snapshot, table: Table) -> Derived | None:
    """Beside a head count, a weight in grams is one animal's. Else it is the latest sample's."""
    own = inputs.column_for(table.layer, "average_weight") or inputs.column_for(
        table.layer, "weight"
    )
    if (
        own
        and (own.unit == "g" or own.meaning == "average_weight")
        and units.comparable(own.unit, "kg")
    ):
        return Derived(own, "", lambda: table.values[own.name])
    if own is None and (samples := logged(snapshot, table, "average_weight", "kg")):
        last = samples.moment("max")
        days = [
            dates.spoken(dates.from_seconds(end(last)))
            for end in (np.nanmin, np.nanmax)
            if len(samples.when)
        ]
        column = Column(
            name=f"the latest of {samples.source} ({' to '.join(dict.fromkeys(days))})",
            kind="real",
            unit="kg",
        )
        return Derived(column, "", lambda: finite(samples.at(last)))
    return None


def own_weight(table: Table) -> Derived | None:
    """In a register with a row for each animal."""
    layer, weight = table.layer, inputs.column_for(table.layer, "weight")
    is_animal = layer.meaning("sex") or layer.find("breed") or weighings_of(table)
    if table.log or not (
        layer.key and is_animal and weight and units.comparable(weight.unit, "kg")
    ):
        return None
    return Derived(weight, "", lambda: table.values[weight.name])


@across_layers(survival=["the number stocked, with the number now or a log of deaths"])
def _standing(snapshot: Snapshot, table: Table, known: Mapping[str, Derived]) -> dict[str, Derived]:
    stocked, heads = (input_of(snapshot, table, one, known) for one in ("stocked", "head_count"))
    found: dict[str, Derived] = {}
    if stocked and not heads and not table.log and (deaths := logged(snapshot, table, "deaths")):
        left = np.where(
            is_harvested(snapshot, table), np.nan, in_unit(stocked, None) - deaths.total()
        )
        formula = (
            f"{stocked.column.name} − all of {deaths.source}, so deaths that were not logged "
            "count as alive; blank once any stock is taken out"
        )
        column = number_column("head_count", None).model_copy(update={"display_name": "number now"})
        heads = found["head_count"] = Derived(column, formula, lambda: finite(left))
    if not heads and (own := own_weight(table)):
        found["biomass"] = Derived(
            number_column("biomass", "kg"),
            f"each animal's {own.column.name}",
            lambda: finite(in_unit(own, "kg")),
        )
    if heads and not table.log and (weight := _weight_now(snapshot, table)):
        number = f"number now ({heads.formula})" if heads.formula else heads.column.name
        found["biomass"] = Derived(
            number_column("biomass", "kg"),
            f"{number} × {weight.column.name}",
            lambda: finite(in_unit(heads, None) * in_unit(weight, "kg")),
        )
    return found


def _has_survival(snapshot: Snapshot, table: Table) -> bool:
    return (
        "survival" in derived_of(snapshot, table)
        and inputs.column_for(table.layer, "stocked") is not None
    )


@summary("survival", "the number stocked, with the number now or a log of deaths", _has_survival)
def overall_survival(lot: Lot) -> Figures:
    """100 × all that are there now ÷ all that were stocked."""
    column = inputs.column_for(lot.scope.subject.layer, "stocked")
    assert column is not None
    shares = lot.numbers(lot.column("survival"))
    stocked = lot.scope.field(column.name).at(lot.groups.rows).data * ~np.isnan(shares)
    return finite(lot.total(shares * stocked) / lot.total(stocked)), "%"


@summary(
    "mortality rate", "the number stocked, with the number now or a log of deaths", _has_survival
)
def overall_mortality(lot: Lot) -> Figures:
    """100 − survival, over all that were stocked."""
    return finite(100 - overall_survival(lot)[0].data), "%"
