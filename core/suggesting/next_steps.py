"""Where to go from an answer."""

from collections.abc import Iterator

from ..lexicon.tagger import Lexicon
from ..lexicon.vocabulary import phrases, sections
from ..project.snapshot import Snapshot, Table
from ..query.fields import find_field
from ..query.inputs import assuming
from ..query.query import Condition, Group, Measure, Query
from .suggestion import Suggestion, kinds_of, places_of

MOST = 4


def next_steps(snapshot: Snapshot, query: Query) -> list[Suggestion]:
    snapshot = assuming(snapshot, query.given)
    table = snapshot.find(query.layer)
    if table is None or any(place.relation == "distance" for place in query.places):
        return []
    return list(_steps(snapshot, table, query))[:MOST]


def _steps(snapshot: Snapshot, table: Table, query: Query) -> Iterator[Suggestion]:
    def changed(text: str, **parts: object) -> Suggestion:
        return Suggestion(text, query.model_copy(update=parts))

    settled = {c.column for c in query.conditions() if c.op == "=" and len(c.values) == 1}
    settled |= {group.column for group in query.group_by}
    is_one_row = table.layer.key in settled
    is_share = any(measure.stat == "share" for measure in query.measures)
    is_formula = any(measure.name for measure in query.measures)
    if (
        table.log
        and not query.group_by
        and not (is_share or is_formula)
        and (figure := _figure(snapshot, table, query))
    ):
        owners = (
            [table.log.owner.name]
            if table.log.owner and table.log.owner.name not in settled
            else []
        )
        days = [
            Group(column=table.log.time.name, step="day"),
            *(Group(column=name) for name in owners),
        ]
        whole = {
            "latest": False,
            "show": [],
            "order_by": None,
            "order": None,
            "limit": None,
            "skip": 0,
        }
        period = None if query.period and query.period.start == query.period.end else query.period
        yield changed("Over time", group_by=days, measures=[figure], period=period, **whole)
    if not (query.group_by or query.show or query.order_by or query.limit or is_one_row):
        by = [(above.layer.noun, key) for above, key in places_of(snapshot, table)[:1]]
        if table.log and table.log.owner and not by:
            by = [(table.layer.label_of(table.log.owner), table.log.owner.name)]
        by += [(table.layer.label_of(kind), kind.name) for kind in kinds_of(table)]
        for label, column in [pair for pair in by if pair[1] not in settled][:2]:
            yield changed(f"By {label}", group_by=[Group(column=column)])
    living = _living(snapshot, table)
    if living and not is_one_row and all(c.column != living.column for c in query.conditions()):
        yield changed("Only living", where=[*query.where, [living]])
    if query.measures and not query.group_by and not is_share:
        shown = list(dict.fromkeys(measure.column for measure in query.measures if measure.column))
        yield changed(f"List the {table.layer.nouns}", measures=[], show=shown, unit=None)


def _figure(snapshot: Snapshot, table: Table, query: Query) -> Measure | None:
    if query.measures:
        return query.measures[0]
    for name in (*query.show, *filter(None, [query.order_by])):
        field = find_field(snapshot, table, name)
        if field.column.is_quantity:
            return Measure(stat="sum" if field.adds_up else "mean", column=name)
    return None


def _living(snapshot: Snapshot, table: Table) -> Condition | None:
    word = phrases(sections()["values"]["living"])[0]
    options = [
        one for one in Lexicon.of(snapshot).entries.find(word, "", False) if one.layer == table.name
    ]
    best = min(options, key=lambda one: one.cost, default=None)
    return (
        Condition(column=best.column, op="!=" if best.negated else "=", values=list(best.values))
        if best
        else None
    )
