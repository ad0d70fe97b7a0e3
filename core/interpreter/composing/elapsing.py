"""Questions about time passing: how much something changed, and how long ago it happened."""

from ...query.query import Group, Measure
from ..phrases import Telling, UnreadableError
from .amounts import is_flow
from .draft import Draft
from .mentioning import unclear


def check_change(draft: Draft) -> None:
    """A change is of a state in a log, such as a weight. Amounts that add up have none."""
    if "change" not in draft.stats:
        return
    log = draft.subject.log
    if log is None:
        raise UnreadableError("A change needs a log with more than one date.", Telling.SPECIFIC)
    if not draft.figures and not draft.unit:  # "How much did it grow?"
        draft.figures = [draft.binder.on_scale("size")]
    if draft.stats != ["change"] or any(map(is_flow, draft.figures)):
        raise unclear("what change is meant")
    if draft.request.has("share", "times", "count") or draft.wants_latest:
        raise unclear("what change is meant")
    if draft.focus_groups and not draft.request.rank and "having" not in draft.parts:
        raise UnreadableError("Say by how much, or ask for the change for each.", Telling.SPECIFIC)
    period = draft.filter.period
    if period and period.start == period.end:
        raise UnreadableError(
            "A change needs two dates: say “between … and …”.", Telling.UNDERSTOOD
        )


def by_days_since(draft: Draft) -> None:
    """ "How many days since pond B was last fed?" """
    request = draft.request
    dated = next((mention for mention in draft.of("time") if mention.field), None)
    if dated and dated.field:
        draft.mentions.remove(dated)
        column = draft.binder.ref(dated.field)
    elif draft.subject.time:
        column = draft.subject.time.name
    else:
        raise draft.binder.lacks("date of recording")
    is_plain = not (request.rank or request.limit or request.has("first", "earliest"))
    if draft.stats != ["days since"] or draft.measures or not is_plain:
        raise unclear("what the days are counted from")
    if not (dated or draft.figures or draft.names_subject or draft.describes_rows):
        raise unclear("what the days are counted from")
    for held in draft.figures:
        draft.require(held)
    if draft.each_row and not draft.groups and draft.subject.layer.key:
        draft.groups = [Group(column=draft.subject.layer.key)]
    draft.figures, draft.stats, draft.wants_latest = [], [], False
    draft.measures = [Measure(stat="days since", column=column)]
