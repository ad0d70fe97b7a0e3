"""Finds the features that a place is measured from."""

from ...query.joins import paths_from
from ...query.query import ROW_NUMBER, Place, Value
from ..phrases import Telling, UnreadableError, Whereabouts, stray
from .binding import Binder
from .bounds import Filter
from .identifying import identified
from .numbering import numbered_row


def _target_options(
    binder: Binder, where: Whereabouts
) -> list[tuple[float, tuple[str, str | None, tuple[Value, ...]]]]:
    snapshot, test = binder.snapshot, where.test
    layers = (
        {sense.layer: sense.cost for sense in where.name.senses if sense.column is None}
        if where.name
        else None
    )
    if test is None:
        return [(cost, (layer, None, ())) for layer, cost in (layers or {}).items()]
    if test.negated or test.op != "=" or test.alternatives:
        raise stray(test)
    found = [
        (
            o.cost + bool(snapshot.tables[o.layer].layer.column(o.column).link),
            (o.layer, o.column, o.values),
        )
        for o in test.options
        if not o.negated
    ]
    for table in snapshot.tables.values() if not test.options else ():
        there = Binder(snapshot, table, binder.today)
        try:
            held, values = identified(there, test)
        except UnreadableError:
            continue
        if held.path == () and not held.column.link:
            found.append((there.cost, (table.name, held.column.name, values)))
    return [(cost, target) for cost, target in found if layers is None or target[0] in layers]


def bind_place(binder: Binder, where: Whereabouts, found: Filter) -> None:
    tables = binder.snapshot.tables
    needs_outline = where.relation in ("inside", "outside")
    options = _target_options(binder, where)
    target = binder.pick(
        (cost, one) for cost, one in options
        if tables[one[0]].shapes and (tables[one[0]].layer.shape == "polygon" or not needs_outline)
    )  # fmt: skip
    if target is None:
        raise UnreadableError(f"The map has nothing to place “{where.text}” by.", Telling.SPECIFIC)
    if binder.subject.shapes is None:
        is_linked = target[0] in paths_from(binder.snapshot, binder.subject)
        if is_linked and where.relation == "inside" and not target[2] and binder.subject.log:
            return  # Every reading is "in a pond".
        raise UnreadableError(f"The {binder.subject.layer.nouns} have no positions on the map.")
    layer, column, values = target
    if layer == binder.subject.name and not values and needs_outline:
        raise stray(where)
    names = [one.name for one in tables[layer].numbering or ()]
    if (
        column
        and column in names
        and (row := numbered_row(tables[layer], column, values, where, found.tests))
    ):
        column, values = ROW_NUMBER, (row,)
    column = None if column == tables[layer].layer.key else column
    place = Place(
        relation=where.relation,
        layer=layer,
        column=column,
        values=list(values),
        metres=where.metres,
    )
    found.places.append((place, where.start))
