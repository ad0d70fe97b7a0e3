"""Makes a Query of a request, for one choice of subject layer."""

from pydantic import ValidationError

from ..project.catalogue import Column
from ..query.query import Measure, Place, Query
from .binding import Binder
from .draft import Draft, unclear
from .grouping import take_absence, take_groups, take_having
from .listing import list_groups, list_rows
from .measuring import sum_up
from .phrases import Request, UnreadableError, stray
from .ranking import by_distance, by_rank, by_time, is_in_time_order


def compose_query(binder: Binder, request: Request) -> Query:
    draft = Draft(binder, request)
    if request.layer and draft.binder.subject_cost(request.layer) is None:
        raise UnreadableError(f"That is not in the {request.layer.text} table.", 0)
    if request.has("safe", "unsafe", "too_low", "too_high", "quality", "describe"):
        raise unclear()
    take_groups(draft)
    take_having(draft)
    take_absence(draft)
    if any(place.relation == "distance" for place, _ in draft.filter.places):
        by_distance(draft)
    elif request.rank or (request.has("sorted") and draft.figures):
        by_rank(draft)
    elif is_in_time_order(draft):
        by_time(draft)
    elif draft.parts.get("having") or (draft.focus_groups and not request.has("count")):
        list_groups(draft)
    elif not sum_up(draft):
        list_rows(draft)
    return _finish(draft)


def _finish(draft: Draft) -> Query:
    request, binder = draft.request, draft.binder
    for mention in draft.of("category", "time", "step"):
        if not draft.is_setting(mention):
            raise stray(mention.noun.tag)
        held = mention.field
        if (
            held
            and held.path
            and held.path[-1].link is None
            and not any(
                f.table is held.table
                for f in [*binder.used, *(t.field for t in draft.filter.tests if t.field)]
            )
        ):
            draft.filter.places.append((Place(relation="inside", layer=held.table.name), 0))
    unused = [*draft.figures, *draft.stats]
    if (
        unused
        or (draft.per and not any(m.per for m in draft.measures))
        or (request.limit and not draft.parts.get("limit"))
    ):
        raise unclear("how the parts fit together")
    for role, is_used in {
        "distance": any(p.relation == "distance" for p, _ in draft.filter.places),
        "common": bool(request.rank and draft.groups),
        "times": bool(draft.measures) or bool(draft.parts.get("having")),
        "remaining": any(f.column.meaning == "head_count" for f in binder.used),
        "share": any(m.stat == "share" for m in draft.measures),
        "count": bool(draft.measures or draft.groups or draft.parts.get("order_by")),
        "when": not draft.measures or bool(draft.groups),
    }.items():
        if request.has(role) and not is_used:
            raise unclear("how the parts fit together")
    below = [t.field for t in draft.filter.tests if t.field and t.field.path is None]
    if any(m.role == "below" for m in draft.mentions) and not below:
        raise unclear()
    of_log_below = any(
        f.table.log and f.column.is_quantity and not binder.is_flow(f) for f in below
    )
    if of_log_below and not draft.filter.period and not request.has("ever", "never", "was", "had"):
        draft.wants_latest = True
    read_out = [f.column for f in binder.used if f.path == () and f.column.is_quantity]
    if draft.subject.log and any(_is_copied(binder, column) for column in read_out):
        binder.cost -= 0.5  # A dated reading comes before a register's undated copy of it.
    elif draft.subject.log and not (
        read_out
        or draft.names_subject
        or draft.filter.period
        or any(t.is_figure for t in draft.filter.tests)
    ):
        binder.cost += (
            0.6  # "Which varieties are in the block" is about its trees, not its pickings.
        )
    places = [
        p.model_copy(update={"share": i in draft.part_places})
        for i, (p, _) in enumerate(draft.filter.places)
    ]
    try:
        return Query(
            layer=draft.subject.name,
            where=draft.filter.conditions(binder, draft.part),
            places=places,
            period=draft.filter.period,
            latest=draft.wants_latest and bool(draft.subject.log or of_log_below),
            selected=request.has("selection"),
            group_by=draft.groups,
            measures=draft.measures or [Measure(stat="count")] * bool(draft.groups),
            unit=draft.unit if draft.unit != "%" or not request.has("share") else None,
            **draft.parts,
        )
    except ValidationError:
        raise unclear("how the parts fit together") from None


def _is_copied(binder: Binder, column: Column) -> bool:
    """Whether a register has a column that means the same."""
    registers = [table.layer for table in binder.snapshot.tables.values() if not table.log]
    return any(
        layer.find(column.name) or (column.meaning and layer.meaning(column.meaning))
        for layer in registers
    )
