"""Columns that are worked out rather than stored. Trade formulas register here."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import get_args, get_type_hints

import numpy as np

from ..project.catalogue import Column, Layer
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..words import meanings, units
from ..words.numbers import exact, with_unit
from ..words.text import listed
from . import inputs, joins
from .formulas import own_measures
from .query import ROW_NUMBER

Numbers = np.ndarray
Formula = Callable[..., Numbers]


@dataclass(frozen=True)
class Registered:
    name: str
    function: Formula
    inputs: dict[str, str | None]
    optional: frozenset[str]
    unit: str | None
    formula: str
    for_layers: bool


@dataclass(frozen=True)
class Derived:
    column: Column
    formula: str
    compute: Callable[[], Values]
    is_only_for_limits: bool = False
    """A question reaches it by its exact name alone, since its label has a wider meaning."""


Finder = Callable[[Snapshot, Table, Mapping[str, Derived]], Mapping[str, Derived]]

_REGISTERED: list[Registered] = []
_FINDERS: list[Finder] = []
_NEEDS: dict[str, list[str]] = {}
_OF_THE_KIND = ("wood_density", "form_factor", "feeding_rate")
"""These may stand in a linked layer, such as a list of species."""


def measure(
    unit: str | None = None, name: str | None = None, for_layers: bool = True
) -> Callable[[Formula], Formula]:
    """Register a formula over each row, under `name` or else the function's own.

    Each parameter is named for a meaning, and annotated with the unit that it needs:
    `diameter: Annotated[Numbers, "cm"]`. One with a default may be missing. The docstring is the
    formula in words, with its source. With no `unit`, the result has the unit of the first
    input; a ratio has the unit "". Of several with one name, a layer gets the first whose inputs
    it has. One that is not `for_layers` works only on the figures given in a question.
    """

    def register(function: Formula) -> Formula:
        hints = get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        wanted = {
            one: next((extra for extra in get_args(hints[one]) if isinstance(extra, str)), None)
            for one in parameters
        }
        optional = frozenset(
            one.name for one in parameters.values() if one.default is not one.empty
        )
        formula = " ".join((inspect.getdoc(function) or "").split()).rstrip(".")
        _REGISTERED.append(
            Registered(
                name or function.__name__, function, wanted, optional, unit, formula, for_layers
            )
        )
        return function

    return register


def across_layers(**needs: list[str]) -> Callable[[Finder], Finder]:
    """Register a function that works columns out from other rows or layers.

    `needs` says, for each column that it can give, what the records must hold.
    """

    def register(finder: Finder) -> Finder:
        _FINDERS.append(finder)
        _NEEDS.update(needs)
        return finder

    return register


def number_column(name: str, unit: str | None) -> Column:
    meaning = name if name in meanings.known() else None
    return Column(
        name=name, kind="real", unit=unit, meaning=meaning, display_name=inputs.label_of(name)
    )


def _from_geometry(table: Table) -> dict[str, Derived]:
    shapes = table.shapes
    if shapes is None or shapes.kind == "point":
        return {}
    around = "length" if shapes.kind == "line" else "perimeter"
    found = {
        around: Derived(
            number_column(around, "m"),
            "measured on the map",
            lambda: Values("real", shapes.lengths),
        )
    }
    if shapes.kind == "polygon":
        # Where an area is also recorded, that is "the area"; the outline's is there to compare.
        recorded = table.layer.meaning("area") or table.layer.find("area")
        name = "mapped_area" if recorded else "area"
        column = number_column("area", "ha").model_copy(
            update={"name": name, "display_name": name.replace("_", " ")}
        )
        found[name] = Derived(
            column, "measured on the map", lambda: Values("real", shapes.areas / 1e4)
        )
    return found


def _given(snapshot: Snapshot, table: Table, name: str) -> Derived:
    figure, unit = inputs.given_in(snapshot)[name], inputs.known()[name].unit
    said = f"a {inputs.label_of(name)} of {with_unit(exact(figure), unit)}"
    column = Column(name=said, kind="real", unit=unit)
    return Derived(column, "", lambda: Values("real", np.full(len(table), float(figure))))


def _linked(snapshot: Snapshot, table: Table, name: str) -> Derived | None:
    for link in table.layer.columns:
        hop = joins.link_hop(snapshot, table, link)
        if hop and (column := inputs.column_for(hop.target.layer, name)):
            there, named = hop.target.values[column.name], f"{hop.target.name}.{column.name}"
            return Derived(
                column.model_copy(update={"name": named}),
                "",
                lambda hop=hop, there=there: there.take(joins.follow(snapshot, (hop,)).parent),
            )
    return None


def input_of(
    snapshot: Snapshot, table: Table, name: str, known: Mapping[str, Derived]
) -> Derived | None:
    """An input for each row. Where two columns could be it, neither is taken."""
    if name in inputs.given_in(snapshot):
        return _given(snapshot, table, name)
    stored = inputs.columns_for(table.layer, name)
    if len(stored) == 1 and (stored[0].unit or name != "area"):
        return Derived(stored[0], "", lambda: table.values[stored[0].name])
    if name == "area":
        return known.get("area") or known.get("mapped_area")
    if stored:
        return None
    return known.get(name) or (_linked(snapshot, table, name) if name in _OF_THE_KIND else None)


def in_unit(source: Derived, unit: str | None) -> Numbers:
    data = source.compute().data
    return units.convert(data, source.column.unit, unit) if unit and source.column.unit else data


def finite(numbers: Numbers) -> Values:
    return Values("real", np.where(np.isfinite(numbers), numbers, np.nan))


def _from_formula(
    snapshot: Snapshot, table: Table, one: Registered, known: Mapping[str, Derived]
) -> Derived | None:
    sources: dict[str, Derived] = {}
    for name, unit in one.inputs.items():
        source = input_of(snapshot, table, name, known)
        if source and (unit is None or units.comparable(source.column.unit, unit)):
            sources[name] = source
        elif source or name not in one.optional:
            return None

    def compute() -> Values:
        figures = {name: in_unit(source, one.inputs[name]) for name, source in sources.items()}
        with np.errstate(all="ignore"):
            return finite(np.asarray(one.function(**figures), dtype=float))

    named = (
        f"{source.column.display_name} ({source.formula})" if source.formula else source.column.name
        for source in sources.values()
    )
    unit = next(iter(sources.values())).column.unit if one.unit is None else one.unit or None
    return Derived(number_column(one.name, unit), f"{one.formula}, from {listed(named)}", compute)


def derived_columns(
    snapshot: Snapshot, table: Table, on_figures: bool = False
) -> dict[str, Derived]:
    """All that can be worked out for this layer and is not already stored in it."""
    row_number = Column(name=ROW_NUMBER, kind="integer", meaning="identifier", display_name="row")
    found = {
        ROW_NUMBER: Derived(row_number, "", lambda: Values("integer", table.fids.astype(float)))
    }
    found.update(_from_geometry(table))

    def apply_formulas() -> None:
        for one in _REGISTERED:
            is_new = one.name not in found and not table.layer.meaning(one.name)
            if is_new and any(own.name == one.name for own in table.layer.measures):
                # So that carbon rests on a local biomass equation, and not on ours.
                found[one.name] = own_measures(table, found)[one.name]
                continue
            is_offered = is_new and (one.for_layers or on_figures)
            if is_offered and (derived := _from_formula(snapshot, table, one, found)):
                found[one.name] = derived

    apply_formulas()
    for finder in _FINDERS:
        more = finder(snapshot, table, found).items()
        if new := {
            name: one for name, one in more if name not in found and not table.layer.meaning(name)
        }:
            found.update(new)
            apply_formulas()
    found.update(own_measures(table, found))
    return {name: one for name, one in found.items() if not table.layer.find(name)}


def is_worked_out(name: str) -> bool:
    return any(one.name == name for one in _REGISTERED)


def ways_to(name: str, sought: tuple[str, ...] = ()) -> set[frozenset[str]]:
    """Each set of figures that it can be worked out from, directly or by steps."""
    found: set[frozenset[str]] = set()
    for way in (one for one in _REGISTERED if one.name == name and not {*one.inputs} & {*sought}):
        options = [
            {
                frozenset({one}),
                *ways_to(one, (*sought, name)),
                *[frozenset()] * (one in way.optional),
            }
            for one in way.inputs
        ]
        found |= {frozenset[str]().union(*parts) for parts in product(*options)}
    return found


def kind_of_input(name: str) -> str | None:
    """What its unit measures; None for a plain number."""
    unit = next((unit for one in _REGISTERED if (unit := one.inputs.get(name))), None)
    sense = meanings.known().get(name)
    return units.kind_of(unit) if unit else sense.measures if sense else None


def needs_of(name: str, layer: Layer | None = None) -> list[str]:
    """The inputs of a formula in words: of the one that this layer comes nearest to having."""
    ways = [
        [one for one in way.inputs if one not in way.optional]
        for way in _REGISTERED
        if way.name == name
    ]
    if name in _NEEDS and layer is not None and layer.name != "figures":
        return _NEEDS[name]

    def held(way: list[str]) -> int:
        return sum(bool(layer and inputs.columns_for(layer, one)) for one in way)

    return [_how_to_give(one, layer) for one in max(ways, key=held, default=[])]


def _how_to_give(name: str, layer: Layer | None) -> str:
    is_lacking = name in inputs.known() and not (layer and inputs.columns_for(layer, name))
    example = inputs.known()[name].example if is_lacking else ""
    return inputs.label_of(name) + (f" (say “{example}”)" if example else "")
