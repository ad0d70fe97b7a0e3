"""One feature's record, and the questions that its layer, columns and links allow."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..measures import limits
from ..project.snapshot import Snapshot, Table
from ..query.fields import own_field
from ..query.grouping import worded
from ..query.headline import cell_words
from ..query.query import DISTANCE, ROW_NUMBER, Condition, Group, Measure, Place, Query, Value
from ..query.result import ResultColumn
from ..query.selecting import Selection
from ..words.text import counted, listed, sentence
from .suggestion import Suggestion, figures_of, kinds_of, known_by, places_of, worked_out

MOST = 8
_NEAR_METRES = 20
_CELLS_IN_SIGHT = 10


@dataclass(frozen=True)
class Card:
    title: str
    cells: list[tuple[str, str]]
    suggestions: list[Suggestion]
    feature: tuple[str, int] | None = None
    """Its layer and row number, where it is about just one."""


def card_for(snapshot: Snapshot, selection: Selection) -> Card | None:
    chosen = {
        name: rows
        for name, fids in selection.items()
        if name in snapshot.tables and len(rows := snapshot.tables[name].rows_of(fids))
    }
    if not chosen:
        return None
    name, rows = next(iter(chosen.items()))
    if len(chosen) > 1 or len(rows) > 1:
        title = listed(counted(len(r), snapshot.tables[n].layer.noun) for n, r in chosen.items())
        asked = [one for n in chosen for one in _about_many(snapshot, snapshot.tables[n])]
        return Card(f"{title} selected", [], asked[:MOST])
    table, row = snapshot.tables[name], int(rows[0])
    cells = []
    columns = list(table.layer.columns)
    if len(columns) > _CELLS_IN_SIGHT:
        first = known_by(snapshot, table)
        columns = [*first, *(column for column in columns if column not in first)]
    for column in (*columns, *worked_out(snapshot, table, "area", "length")):
        field = own_field(snapshot, table, column.name)
        values = worded(field, field.at(np.array([row])))
        if column.name != table.layer.key and column.name not in (table.layer.position or ()):
            cells.append(
                (
                    field.label,
                    cell_words(ResultColumn("", "", values, column.unit, column.is_quantity), 0),
                )
            )
    called = f"{table.layer.noun} {table.row_name(row)}"
    asked = list(_about_one(snapshot, table, row, called))[:MOST]
    return Card(sentence(called), cells, asked, (name, int(table.fids[row])))


def _below(snapshot: Snapshot, table: Table) -> Iterator[tuple[Table, str]]:
    for other in snapshot.tables.values():
        yield from ((other, key) for above, key in places_of(snapshot, other) if above is table)


def _about_one(snapshot: Snapshot, table: Table, row: int, called: str) -> Iterator[Suggestion]:
    layer = table.layer
    name = table.values[layer.key].cell(row) if layer.key else None
    is_named = layer.key is not None and name is not None and table.values[layer.key].is_unique
    key = layer.key if layer.key and is_named else ROW_NUMBER
    value: Value = name if name is not None and is_named else int(table.fids[row])
    if is_named and any(one.table is table for one in limits.watched(snapshot)):
        yield Suggestion(f"Is {called} safe?")
    for column in worked_out(snapshot, table, "biomass", "basal_area", "girth"):
        asked = Query(
            layer=layer.name, where=[[Condition(column=key, values=[value])]], show=[column.name]
        )
        yield Suggestion(f"What is the {layer.label_of(column)} of {called}?", asked)
    for other, link in _below(snapshot, table):
        column = (
            link
            if is_named and "." not in link and other.layer.column(link).link
            else f"{layer.name}.{key}"
        )
        here = Query(layer=other.name, where=[[Condition(column=column, values=[value])]])
        yield from _about_rows(other, here, f"{'for' if other.log else 'in'} {called}")
    for other in snapshot.tables.values():
        if other.layer.shape == "point" and layer.shape != "polygon":
            to_here = Place(relation="distance", layer=layer.name, column=key, values=[value])
            nearest = Query(
                layer=other.name, places=[to_here], order_by=DISTANCE, order="lowest", limit=1
            )
            yield Suggestion(f"Which {other.layer.noun} is nearest to {called}?", nearest)
            near = Query(
                layer=other.name,
                places=[to_here.model_copy(update={"relation": "within", "metres": _NEAR_METRES})],
            )
            yield Suggestion(
                f"Which {other.layer.nouns} are within {_NEAR_METRES} m of {called}?", near
            )


def _about_rows(table: Table, rows: Query, where: str) -> Iterator[Suggestion]:
    layer, figures = table.layer, figures_of(table)

    def asking(text: str, **parts: object) -> Suggestion:
        return Suggestion(text, rows.model_copy(update=parts))

    if table.log and figures:
        label = layer.label_of(figures[0])
        adds = bool(figures[0].sense and figures[0].sense.adds)
        measure = Measure(stat="sum" if adds else "mean", column=figures[0].name)
        if adds:
            yield asking(f"Total {label} {where}", measures=[measure])
        else:
            yield asking(
                f"Latest {layer.noun} {where}", latest=True, show=[one.name for one in figures[:4]]
            )
        yield asking(
            f"{sentence(label)} {where} over time",
            measures=[measure],
            group_by=[Group(column=table.log.time.name, step="day")],
        )
        return
    yield asking(
        f"How many {layer.nouns} are {where}?" if where else f"List these {layer.nouns}",
        measures=[Measure(stat="count")] * bool(where),
    )
    these = f"{layer.nouns} {where}" if where else f"these {layer.nouns}"
    for kind in kinds_of(table)[:2]:
        yield asking(
            f"{sentence(these)} by {layer.label_of(kind)}",
            group_by=[Group(column=kind.name)],
            order="highest",
        )
    for column in figures[:1]:
        label = layer.label_of(column)
        yield asking(
            f"Average {label} of {these}", measures=[Measure(stat="mean", column=column.name)]
        )
        yield asking(
            f"Which of {'the ' * bool(where)}{these} has the highest {label}?",
            order_by=column.name,
            order="highest",
            limit=1,
        )


def _about_many(snapshot: Snapshot, table: Table) -> Iterator[Suggestion]:
    these = Query(layer=table.name, selected=True)
    for column in worked_out(snapshot, table, "biomass", "area"):
        total = these.model_copy(update={"measures": [Measure(stat="sum", column=column.name)]})
        yield Suggestion(
            f"Total {table.layer.label_of(column)} of these {table.layer.nouns}", total
        )
    yield from _about_rows(table, these, "")
    for other, _ in _below(snapshot, table):
        where = f"{'for' if other.log else 'in'} these {table.layer.nouns}"
        yield next(_about_rows(other, Query(layer=other.name, selected=True), where))
