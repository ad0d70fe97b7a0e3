"""The first questions to offer about a project."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from ..measures import limits
from ..project.snapshot import Snapshot, Table
from ..query.query import Group, Measure, Query
from ..rounds.tags import size_of
from ..words.text import plural
from .suggestion import Suggestion, figures_of, kinds_of, places_of, worked_out

MOST = 6


def starters(snapshot: Snapshot) -> list[Suggestion]:
    checks = [
        Suggestion(f"Which {plural(one.noun)} need attention?") for one in limits.watched(snapshot)
    ]
    tables = sorted(
        snapshot.tables.values(), key=lambda table: (table.log is not None, -len(table))
    )
    by_turns = chain(*zip_longest(*(_about(snapshot, table) for table in tables if len(table) > 1)))
    if not checks and any(size_of(table) for table in tables):
        checks = [Suggestion("Are there any faults in the records?")]
    return [*checks[:1], *filter(None, by_turns)][:MOST]


def _about(snapshot: Snapshot, table: Table) -> Iterator[Suggestion]:
    layer, figures = table.layer, figures_of(table)
    if table.log:
        if table.log.owner and figures:
            label, owner = layer.label_of(figures[0]), layer.label_of(table.log.owner)
            if figures[0].sense and figures[0].sense.adds:
                total = Measure(stat="sum", column=figures[0].name)
                by_owner = [Group(column=table.log.owner.name)]
                yield Suggestion(
                    f"Total {label} for each {owner}",
                    Query(layer=layer.name, group_by=by_owner, measures=[total]),
                )
            else:
                latest = Query(
                    layer=layer.name, latest=True, show=[one.name for one in figures[:4]]
                )
                yield Suggestion(f"Latest {layer.nouns} for each {owner}", latest)
        return
    for above, key in places_of(snapshot, table)[:1] if layer.shape != "polygon" else ():
        yield Suggestion(
            f"How many {layer.nouns} are in each {above.layer.noun}?",
            Query(layer=layer.name, group_by=[Group(column=key)]),
        )
        for column in worked_out(snapshot, table, "basal_area"):
            total = Measure(stat="sum", column=column.name)
            yield Suggestion(
                f"Total basal area of {layer.nouns} in each {above.layer.noun}",
                Query(layer=layer.name, group_by=[Group(column=key)], measures=[total]),
            )
    for column in (
        worked_out(snapshot, table, "biomass")[:1]
        or worked_out(snapshot, table, "area")[: len(table) < 50 and not figures]
    ):
        if len(table) > 2:
            yield Suggestion(
                f"What is the {layer.label_of(column)} of each {layer.noun}?",
                Query(layer=layer.name, show=[column.name]),
            )
    for column in figures[:1] if len(table) > 10 and figures and figures[0].meaning else ():
        label = layer.label_of(column)
        top = Query(layer=layer.name, order_by=column.name, order="highest", limit=5)
        yield Suggestion(f"Which 5 {layer.nouns} have the highest {label}?", top)
        for kind in kinds_of(table)[:1]:
            means = Query(
                layer=layer.name,
                group_by=[Group(column=kind.name)],
                measures=[Measure(stat="mean", column=column.name)],
            )
            yield Suggestion(f"Average {label} for each {layer.label_of(kind)}", means)
    for kind in kinds_of(table)[:2] if table.shapes else ():
        counts = Query(layer=layer.name, group_by=[Group(column=kind.name)], order="highest")
        yield Suggestion(f"How many {layer.nouns} for each {layer.label_of(kind)}?", counts)
