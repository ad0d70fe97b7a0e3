"""Questions that ask for rows or groups to be listed."""

from ..query.fields import own_field
from ..query.query import Threshold
from .draft import NO_TEST, Draft, unclear
from .filtering import Bound
from .measuring import judge_at_latest, refuse_both, sum_up


def list_groups(draft: Draft) -> None:
    """ "Which plots have teak": the groups that have any rows, or pass a test."""
    request, focus = draft.request, draft.focus
    if focus and draft.focus_groups and not draft.parts.get("having"):
        shown = draft.shown()
        if (
            draft.filter.pins(draft.binder)
            or (len(shown) > 1 and not draft.stats)
            or (focus.role == "time" and not draft.stats)
        ):
            return list_rows(draft)
    refuse_both(draft)
    if focus and draft.focus_groups:
        judge_at_latest(draft, focus)
        draft.groups.insert(0, draft.group(focus))
    elif not draft.groups:
        draft.groups = [draft.key_group()]
    if not draft.measures:
        asks_amount = (
            draft.stats
            or request.has("share", "much", "density")
            or draft.per
            or (request.has("count") and not (focus and focus.cued("count")))
        )
        if (
            draft.figures
            and not asks_amount
            and draft.binder.is_flow(draft.figures[0])
            and request.has("which")
        ):
            draft.measures = [draft.measure("sum", draft.figures.pop(0))]  # "Which ponds were fed?"
            draft.parts["having"] = [Threshold(op=">", value=0)]
        elif asks_amount or draft.figures:
            draft.focus = None
            if not sum_up(draft):
                list_rows(draft)
        elif draft.wants_latest and draft.groups_are_owner() and not request.has("count"):
            draft.groups = []
        elif (
            draft.filter.tests or draft.filter.places or draft.filter.period or draft.names_subject
        ):
            draft.parts["having"] = [Threshold(op=">", value=0)]
    if focus and focus.cued("count"):
        draft.parts["overall"] = "count"
    return None


def list_rows(draft: Draft) -> None:
    request, log = draft.request, draft.subject.log
    asks_whether = (
        request.opening in ("be", "was", "have")
        and not request.has("any", "them")
        and not draft.names_rows
    )
    if (
        asks_whether
        and any(t.is_thing for t in draft.filter.tests)
        and (draft.filter.pins(draft.binder) or log)
        and not request.has("ever")
    ):
        # "Is T014 dead?" is answered with its health, which cannot mislead as "no" might.
        own = [t for t in draft.filter.tests if t.field and not (t.is_thing and t.field.path == ())]
        draft.figures += [t.field for t in own if t.field]
        draft.filter.tests = [t for t in draft.filter.tests if t not in own]
    if (
        draft.focus
        and draft.focus.role == "subject"
        and request.has("which")
        and not draft.filter.pins(draft.binder)
    ):
        for mention in [
            m
            for m in draft.of("quantity", "time", "category")
            if m.cued("have") and m.field and not m.cued("joined")
        ]:
            assert mention.field is not None  # "Which trees have a height?"
            if not any(
                t.field and t.field.column == mention.field.column for t in draft.filter.tests
            ):
                draft.filter.tests.append(
                    Bound(
                        NO_TEST,
                        mention.field,
                        *(
                            (">", (0,))
                            if draft.binder.is_flow(mention.field)
                            else ("not blank", ())
                        ),
                    )
                )
    states = [held for held in draft.figures if held.path == ()]
    if (log and states and not draft.names_rows and not request.has("ever", "when", "all")) or (
        log and states and draft.each_row
    ):
        period = draft.filter.period
        is_today = (
            period is not None
            and period.start == period.end == draft.binder.today
            and period.after is None
        )
        draft.wants_latest |= (period is None or is_today) and not any(
            t.is_figure for t in draft.filter.tests
        )
    if draft.of_creatures and not draft.figures and not draft.shown() and not draft.names_subject:
        if held := draft.subject.layer.meaning("head_count") and request.opening not in (
            "what",
            "which",
            "show",
        ):
            draft.figures = [draft.binder.by_meaning("head_count")[0][1]]
        elif held := draft.subject.layer.meaning("species"):
            draft.figures = [own_field(draft.binder.snapshot, draft.subject, held.name)]
    draft.parts["show"] = draft.take_shown()
    if request.has("when") and not any(f.column.is_time for f in draft.binder.used):
        if draft.subject.time is None:
            raise draft.binder.lacks("date of recording")
        draft.parts["show"].insert(0, draft.subject.time.name)
    if not (draft.parts["show"] or draft.names_subject or draft.filter.tests):
        raise unclear("what is asked for")
    if (
        not draft.names_subject
        and not draft.parts["show"]
        and not any(
            t.field and t.field.path == () and not t.field.column.link for t in draft.filter.tests
        )
    ):
        draft.binder.cost += 1
    draft.parts["limit"] = request.limit
