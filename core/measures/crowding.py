"""Each pond's or plot's stocking density and basal area, in the unit of the limit on it."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import engine, joins
from ..query.derived import Derived, across_layers
from ..query.fields import reference
from ..query.inputs import by_year
from ..query.query import Condition, Group, Measure, Query
from ..words import units
from ..words.text import identity
from .cycles import own_weight
from .pairing import not_living

CROWDING, STAND_BASAL_AREA = "crowding", "stand_basal_area"
OF_GROUND = {"stocking density": CROWDING, "basal_area_per_area": STAND_BASAL_AREA}


def _has_trunks(table: Table) -> bool:
    layer = table.layer
    return any(layer.meaning(one) or by_year(layer, one) for one in ("diameter", "girth"))


def _living(table: Table) -> list[Condition]:
    """Where each census has its own columns, the latest decide."""

    def latest(*meanings: str) -> list[Column]:
        return [column for one in meanings for _, column in by_year(table.layer, one)[-1:]]

    dead = not_living(table, latest("status", "health"))
    return [
        *(Condition(column=name, op="!=", values=values) for name, values in dead.items()),
        *(Condition(column=one.name, op="not blank") for one in latest("diameter", "girth")),
    ]


def _inmates(snapshot: Snapshot, holder: Table) -> Table | None:
    """The one layer of trees or animals whose nearest holder this is."""
    found = []
    for table in snapshot.tables.values():
        paths = joins.paths_from(snapshot, table)
        near = [name for name, path in paths.items() if len(path) == 1]
        grounds = [snapshot.tables[name] for name in near if _is_ground(snapshot.tables[name])]
        grounds.sort(key=lambda one: (not paths[one.name][0].link, -len(one)))
        if grounds[:1] == [holder] and (_has_trunks(table) or own_weight(table)):
            found.append(table)
    return found[0] if len(found) == 1 else None


def _is_ground(table: Table) -> bool:
    layer = table.layer
    is_tallied = (layer.key or "").casefold().startswith("plot")  # Its trees may give its area.
    has_extent = layer.shape == "polygon" or any(map(layer.meaning, ("area", "volume", "length")))
    return bool(layer.key and not table.log and (has_extent or is_tallied))


def _figures(snapshot: Snapshot, holder: Table, query: Query) -> Values:
    try:
        rows = engine.run(snapshot, query, date.today()).rows()
    except FieldhandError:
        rows = []
    found = {identity(row[0]): row[-1] for row in rows}
    names = holder.values[holder.layer.key or ""].cells()
    figures = np.array([found.get(identity(name)) for name in names], dtype=float)
    return Values("real", figures.round(6))  # So that 350 is not a hair under a limit of 350.


@across_layers()
def _for_limits(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived]
) -> dict[str, Derived]:
    limits = [
        one for one in snapshot.limits if one.meaning in OF_GROUND and "/" in (one.unit or "")
    ]
    if not (limits and _is_ground(table)):
        return {}
    stored = table.layer.meaning("head_count")
    heads = stored.name if stored else "head_count" if "head_count" in known else None
    subject = table if heads else _inmates(snapshot, table)
    if subject is None:
        return {}
    found: dict[str, Derived] = {}
    for limit in limits:
        above, _, per = (limit.unit or "").partition("/")
        name = OF_GROUND[limit.meaning]
        summed = "basal_area" if name == STAND_BASAL_AREA else "biomass" if above else heads
        is_stored = table.layer.meaning(limit.meaning) or (
            name == CROWDING and table.layer.meaning("stems_per_area")
        )
        if name in found or is_stored or (summed == "basal_area" and not _has_trunks(subject)):
            continue
        living = _living(subject) if subject is not table else []
        query = Query(
            layer=subject.name,
            where=[[one] for one in living],
            latest=subject.log is not None,
            group_by=[Group(column=reference(subject, table, table.layer.key or ""))],
            measures=[Measure(stat="sum" if summed else "count", column=summed, per=per)],
            unit=above or None,
        )
        label = "stocking density" if name == CROWDING else "stand basal area"
        what = (summed or "number").replace("_", " ")
        whose = "" if subject is table else f" of {'living ' * bool(living)}{subject.layer.nouns}"
        found[name] = Derived(
            Column(name=name, kind="real", unit=limit.unit, display_name=label),
            f"{what}{whose} for each {units.shown(per)}",
            lambda query=query: _figures(snapshot, table, query),
            is_only_for_limits=True,
        )
    return found
