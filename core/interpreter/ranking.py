"""Questions that put things in order: by size, by distance or by date."""

from typing import Any

from ..query.fields import Field
from ..query.query import DISTANCE, Measure
from .draft import NO_TEST, Draft, Mention, unclear
from .filtering import Bound
from .listing import list_rows
from .measuring import counted_measure, ratio_measure, sum_up, take_unsaid_figure
from .phrases import UnreadableError

_PLURAL_LIMIT = 5


_STAT_OF = {"highest": "max", "lowest": "min"}


def _other_end(end: str) -> str:
    return "lowest" if end == "highest" else "highest"


def by_distance(draft: Draft) -> None:
    rank = draft.request.rank
    if rank and rank.scale != "nearness":
        raise unclear()
    if draft.stats and not rank:
        draft.measures = [Measure(stat=stat, column=DISTANCE) for stat in draft.stats]  # pyright: ignore[reportArgumentType]
        draft.stats = []
        return
    if draft.request.has("count") or not (draft.names_subject or draft.filter.tests):
        raise unclear("what to measure from")
    draft.parts |= {
        "show": draft.take_shown(),
        "order_by": DISTANCE,
        "order": rank.end if rank else "lowest",
    }
    if rank:
        draft.parts["limit"] = _limit(draft, draft.focus)
    elif not draft.names_rows:
        draft.parts["limit"] = None
        if draft.filter.pins(draft.binder):
            del draft.parts["order_by"], draft.parts["order"]


def _limit(draft: Draft, ranked: Mention | None) -> int | None:
    rank = draft.request.rank
    if draft.request.limit or rank is None or rank.only_sorts or draft.request.has("sorted"):
        return draft.request.limit
    return _PLURAL_LIMIT if ranked and ranked.is_plural and ranked is draft.focus else 1


def _ranked_by(draft: Draft) -> tuple[Field | None, Any]:
    rank = draft.request.rank
    end, scale = (rank.end, rank.scale) if rank else ("highest", "amount")
    cued = [m.field for m in draft.of("quantity") if m.cued("by") and m.field in draft.figures]
    is_general = scale in ("amount", "number", "merit", "size")
    cued = cued or [
        m.field
        for m in draft.of("quantity")
        if m.cued("rank")
        and m.field in draft.figures
        and (is_general or (m.field and m.field.column.unit))
    ]
    dates = [m for m in draft.of("time") if m.cued("by", "rank")]
    if scale == "nearness":
        raise UnreadableError("Say what it should be nearest to.", 2)
    if scale in ("amount", "number", "merit", "crowding") or cued:
        held = cued[0] if cued else draft.figures[0] if len(draft.figures) == 1 else None
        if held is None and dates:
            draft.mentions.remove(dates[0])
            held = dates[0].field
        if scale == "merit":
            better = held.column.sense.better if held and held.column.sense else None
            if better is None:
                raise UnreadableError(
                    "Say “highest” or “lowest”: I cannot tell which is better.", 3
                )
            end = end if better == "higher" else _other_end(end)
        return held, end
    if scale == "size" and (draft.request.has("count", "share", "density") or draft.per):
        return None, end
    held, backwards = draft.binder.on_scale(scale, draft.of_creatures)
    return held, _other_end(end) if backwards else end


def by_rank(draft: Draft) -> None:
    request, focus = draft.request, draft.focus
    if (
        request.rank
        and request.rank.scale in ("amount", "number")
        and not request.has("count", "share")
    ):
        take_unsaid_figure(draft)
    held, end = _ranked_by(draft)
    scale = request.rank.scale if request.rank else "amount"
    is_adjective = scale not in ("amount", "number", "merit", "crowding")
    rows = next((m for m in draft.of("subject") if m.cued("rank") and not m.is_plural), None)
    by_rows = (
        not draft.focus_groups
        or (rows and held and not request.limit and not draft.stats)
        or (focus and focus.role == "time" and held and not draft.binder.is_flow(held))
    )
    tested, draft.measures = draft.measures, []
    explicit = ratio_measure(draft) or (
        tested[0] if tested and held is None and scale != "number" else None
    )
    if (
        held is None
        and explicit is None
        and (draft.of_creatures and not draft.focus_groups)
        and (heads := draft.binder.by_meaning("head_count"))
    ):
        held = draft.binder.pick_field(heads)
    draft.figures = [one for one in draft.figures if held is None or one.column != held.column]
    if held and by_rows and not draft.groups and not explicit:
        asks_for_row = (
            focus is not None
            or (is_adjective and not any(m.cued("rank") for m in draft.of("quantity")))
            or request.limit
            or request.has("which", "when", "sorted")
            or draft.figures
            or draft.shown()
            or (request.rank and request.rank.only_sorts)
        )
        if draft.stats and not (
            focus
            and focus.role == "subject"
            and draft.stats in (["sum"], ["mean"])
            and not draft.subject.log
        ):
            raise unclear("what to rank")
        draft.stats = []
        if asks_for_row:
            draft.parts |= {
                "show": draft.take_shown(),
                "order_by": draft.binder.ref(held),
                "order": end,
                "limit": _limit(draft, focus),
            }
        else:
            draft.measures = [draft.measure(_STAT_OF[end], held)]
        return
    for_each = bool(draft.groups) and not draft.focus_groups
    if focus and draft.focus_groups:
        draft.groups.insert(0, draft.group(focus))
    elif not draft.groups:
        if not (explicit and focus):
            raise unclear("what to rank")
        draft.groups = [draft.key_group()]
    sorts = (
        bool(request.limit)
        or request.has("sorted")
        or bool(request.rank and request.rank.only_sorts)
    )
    if explicit:
        draft.measures = [explicit]
    elif held is None:
        draft.measures = [counted_measure(draft)]
        draft.stats = [stat for stat in draft.stats if stat != "sum"]
    else:
        totals = (draft.binder.adds_up(held) and not is_adjective and not request.has("ever")) or (
            scale == "number" and held.adds_up is None
        )
        by_time = isinstance(draft.groups[0].step, str)
        if for_each and not sorts and not draft.stats and not (totals and by_time):
            draft.measures = [draft.measure(_STAT_OF[end], held)]  # "the highest pH for each pond"
            return
        if (
            not draft.stats
            and not totals
            and is_adjective
            and not draft.names_subject
            and not draft.of_creatures
            and not draft.subject.log
        ):
            draft.binder.cost += 1
            draft.binder.notes.append(
                f"Ranked by the single {end} {held.label}; say “on average” for the mean."
            )
        stat = draft.stats.pop() if draft.stats else "sum" if totals else _STAT_OF[end]
        draft.measures = [draft.measure(stat, held)]
    if tested and tested != draft.measures:  # "of those with 50 trees, which has the highest mean"
        draft.measures += tested
        draft.parts["having"] = [
            one.model_copy(update={"measure": 1}) for one in draft.parts["having"]
        ]
    if (
        len(draft.groups) > 1
        or (for_each and not isinstance(draft.groups[0].step, str) and not request.has("by"))
    ) and not sorts:
        raise UnreadableError("I cannot yet rank within each group. Ask about one at a time.", 3)
    draft.parts |= {"order": end, "limit": _limit(draft, focus)}


def is_in_time_order(draft: Draft) -> bool:
    request = draft.request
    if request.has("first", "earliest"):
        return True
    if request.has("last") and draft.subject.log and not (request.limit or request.has("when")):
        draft.wants_latest = True
        return False
    return request.has("last") or (
        request.has("latest")
        and bool(request.limit or request.has("when") or not draft.subject.log)
    )


def by_time(draft: Draft) -> None:
    """ "When was it last under 6.5", "the first three readings"."""
    request = draft.request
    dated = next((m for m in draft.of("time")), None)
    name = (
        draft.binder.ref(dated.field)
        if dated and dated.field
        else draft.subject.time and draft.subject.time.name
    )
    if not name or request.has("count") or draft.stats:
        if request.has("latest") and not request.limit and not name:
            draft.wants_latest = False  # A register holds nothing but the current state.
            return None if sum_up(draft) else list_rows(draft)
        raise draft.binder.lacks("date of recording") if not name else unclear()
    draft.mentions = [m for m in draft.mentions if m is not dated and m.role != "step"]
    draft.wants_latest = False
    earliest = request.has("first", "earliest")
    for held in draft.figures:
        draft.filter.tests.append(
            Bound(
                NO_TEST, held, *((">", (0,)) if draft.binder.is_flow(held) else ("not blank", ()))
            )
        )
    if draft.groups:
        draft.figures = []
        draft.measures = [Measure(stat="min" if earliest else "max", column=name)]
        return None
    show = draft.take_shown()
    draft.parts |= {
        "show": [name] * request.has("when") + show,
        "order_by": name,
        "order": "lowest" if earliest else "highest",
        "limit": request.limit or 1,
    }
    return None
