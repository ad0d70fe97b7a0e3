"""Whether a reading has a use for a figure that the question gives, such as a form factor."""

from dataclasses import replace

from ..project.snapshot import Snapshot
from ..query import inputs
from ..query.fields import derived_of
from ..query.query import Query
from ..query.reading import reading_scope
from ..words import units
from .readings import Reading

_TAKEN_BY = {
    "target_weight": ("harvest_date", "days_to_harvest", "earliest_harvest", "latest_harvest"),
    "total_area": ("sampling_error", "standard_error"),
}


def measured_then(snapshot: Snapshot, reading: Reading) -> Reading:
    """ "How many stems in 2020" are those with a diameter then, if nothing else is of that year."""
    query = Query(**reading.arguments)
    scope = reading_scope(snapshot, query)
    is_a_count = all(one.stat == "count" and not one.column for one in query.measures)
    tested = [scope.any_field(one.column) for one in query.conditions()]
    is_dated = any(one.formula or inputs.YEAR.search(one.column.name) for one in tested)
    if is_dated or not is_a_count or query.show or query.order_by:
        return reading
    where = [*reading.arguments.get("where", []), [{"column": "diameter", "op": "not blank"}]]
    return replace(reading, arguments=reading.arguments | {"where": where})


def takes(snapshot: Snapshot, reading: Reading, given: str) -> bool:
    if reading.tool != "query":
        return False
    query = Query(**reading.arguments)
    scope = reading_scope(snapshot, query)
    parts = (*query.conditions(), *query.group_by, *query.measures)
    names = [*(part.column for part in parts), *query.show, query.order_by]
    if given == "census_year":  # `height_2026` is no answer about 2021.
        figures = [name for name in names if name and scope.any_field(name).column.is_quantity]
        years = {int(year) for name in figures for year in inputs.YEAR.findall(name)}
        is_of_it = years <= {inputs.given_in(snapshot)[given]}
        return is_of_it and bool(inputs.by_year(scope.subject.layer, "diameter"))
    is_per_volume = any(units.comparable(one.per, "m3") for one in query.measures)
    names += ["volume"] * (is_per_volume and "volume" in derived_of(snapshot, scope.subject))
    formulas = " ".join(scope.any_field(name).formula for name in names if name)
    takers = _TAKEN_BY.get(given, ())
    return f"a {inputs.label_of(given)} of" in formulas or any(
        one.name in takers for one in query.measures
    )
