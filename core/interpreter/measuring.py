"""Decides what a question counts, adds up or averages."""

import numpy as np

from ..lexicon.tagger import Lexicon
from ..query.query import Measure, Threshold
from .binding import fits_unit
from .draft import NO_TEST, Draft, Mention, unclear
from .filtering import Bound
from .phrases import UnreadableError


def sum_up(draft: Draft) -> bool:
    request = draft.request
    take_unsaid_figure(draft)
    if measure := ratio_measure(draft):
        if draft.stats == ["mean"] and not draft.groups:
            draft.stats = []
        draft.measures = [measure]
    elif request.has("count") and draft.focus_groups and draft.focus:
        return _count_groups(draft, draft.focus)
    elif request.has("count") or (
        not draft.figures and (draft.stats or draft.groups) and not draft.shown()
    ):
        if draft.stats and draft.stats != ["sum"] and not (draft.groups or draft.of_creatures):
            raise unclear("which measure is meant")
        draft.measures = [counted_measure(draft)]
        draft.stats = [stat for stat in draft.stats if stat != "sum"]
        if draft.stats and not draft.groups and draft.measures[0].column:
            draft.measures = [draft.measures[0].model_copy(update={"stat": draft.stats.pop()})]
            return True
    elif draft.stats and draft.figures:
        _statistics(draft)
    elif draft.figures and (draft.groups or _means_total(draft)):
        if (
            draft.subject.log
            and not draft.binder.is_flow(draft.figures[0])
            and not request.has("much")
            and draft.groups_are_owner()
            and not draft.filter.period
        ):
            draft.groups = []
            return False
        draft.measures = [
            draft.measure(
                "sum"
                if draft.binder.adds_up(f) or (request.has("much") and f.adds_up is None)
                else "mean",
                f,
            )
            for f in draft.figures
        ]
        draft.figures = []
    else:
        return False
    if draft.each_row and not draft.groups and draft.measures[0].stat in ("sum", "share"):
        draft.groups = [draft.key_group()]
    if draft.stats and draft.groups and len(draft.stats) == 1:
        draft.parts["overall"] = draft.stats.pop()
    return True


def counted_measure(draft: Draft) -> Measure:
    """What "how many", "most" or a density counts."""
    others = [
        m
        for m in draft.of("category")
        if m is not draft.focus
        and m.cued("count", "rank", "distinct", "kinds")
        and not m.cued("in")
    ]
    if others:
        draft.mentions.remove(others[0])
        return draft.measure("distinct", others[0].field)
    if draft.figures:
        held = draft.figures.pop(0)
        rows_named = any(m.role == "subject" and m.cued("adjoining") for m in draft.mentions)
        if rows_named or (draft.request.has("times") and not draft.binder.is_flow(held)):
            return draft.measure("count", held)  # "how many pH readings"
        if draft.request.has("times") or (
            draft.names_rows
            and draft.request.has("count")
            and draft.focus
            and draft.focus.role == "subject"
        ):
            op, values = (">", (0,)) if draft.binder.is_flow(held) else ("not blank", ())
            draft.filter.tests.append(Bound(NO_TEST, held, op, values))
            return draft.measure("count")
        if held.adds_up is False:
            raise UnreadableError(f"{held.label} is measured, not counted.", 1)
        return draft.measure("sum", held)
    heads = draft.binder.by_meaning("head_count")
    counts_rows = any(
        (
            m.role == "subject"
            and (m is not draft.focus or draft.request.has("count"))
            and not m.cued("each", "by", "in", "all", "of")
        )
        or (m.role == "subject" and m.cued("count"))
        for m in draft.mentions
    )
    if (
        heads
        and not draft.request.has("times")
        and (
            (
                draft.of_creatures
                and not (
                    counts_rows
                    and draft.focus
                    and draft.focus.role == "subject"
                    and draft.request.has("count")
                )
            )
            or not counts_rows
        )
    ):
        return draft.measure("sum", draft.binder.pick_field(heads))
    if draft.of_creatures and not draft.names_subject:
        raise draft.binder.lacks("head count")
    if draft.filter.pins(draft.binder) and not draft.names_rows:
        raise unclear("what to count")
    described = any(
        t.field and t.field.table is draft.subject and not t.is_thing for t in draft.filter.tests
    )
    if not (draft.names_subject or described or draft.request.has("times", "these")):
        draft.binder.cost += 1.5
    if (
        draft.subject.log
        and described
        and not draft.names_subject
        and not draft.request.has("times")
        and not draft.focus_groups
        and any(t.field and t.field.column.meaning == "species" for t in draft.filter.tests)
    ):
        raise unclear("what to count")
    return draft.measure("count")


def ratio_measure(draft: Draft) -> Measure | None:
    request = draft.request
    if request.has("share"):
        return _share(draft)
    if draft.per or request.has("density") or (request.rank and request.rank.scale == "crowding"):
        return _density(draft)
    return None


def _density(draft: Draft) -> Measure:
    draft.per = draft.per or (
        "m2" if draft.subject.layer.meaning("head_count") and _holds_fish(draft) else "ha"
    )
    if (
        draft.stats
        and draft.stats != ["sum"]
        and not draft.groups
        and draft.request.has("density")
        and not draft.names_subject
    ):
        raise unclear()
    if draft.figures and not draft.binder.adds_up(draft.figures[0]):
        raise UnreadableError(f"{draft.figures[0].label} cannot be given for each {draft.per}.", 2)
    measure = counted_measure(draft)
    if measure.stat == "count" and draft.subject.layer.shape == "polygon":
        raise unclear("what to count")
    draft.stats = [stat for stat in draft.stats if stat != "sum"]
    return measure


def _holds_fish(draft: Draft) -> bool:
    fish = Lexicon.of(draft.binder.snapshot).names.find(("fish",), by_root=False)
    return fish is not None and draft.binder.creature_cost(fish) is not None


def _share(draft: Draft) -> Measure:
    tests, at = draft.filter.tests, draft.request.said.get("part", -1)
    later = [t for t in tests if t.test.start > at]
    places = [i for i, (_, start) in enumerate(draft.filter.places) if start > at]
    draft.part = [t for t in later if not t.is_thing]
    if at < 0 and len(draft.part) + len(places) > 1:
        raise UnreadableError(
            "Say which is the part and which the whole: “what percentage of teak is dead”.", 3
        )
    if not draft.part or (
        at >= 0 and not any(p.relation == "inside" for p, _ in draft.filter.places)
    ):
        draft.part_places = places
    if not draft.part and not draft.part_places and not (draft.groups or draft.focus_groups):
        draft.part = later
    if draft.request.has("counting"):
        draft.part, draft.part_places = later, places
    held = (
        draft.figures.pop(0)
        if draft.figures
        and not any(m.role == "subject" and m.cued("adjoining") for m in draft.mentions)
        else None
    )
    draft.figures = [
        one
        for one in draft.figures
        if not any(t.field and t.field.column == one.column for t in draft.part)
    ]
    if held is None and draft.subject.layer.meaning("head_count") and not draft.names_rows:
        held = draft.binder.pick_field(draft.binder.by_meaning("head_count"))
    if held is None and draft.of_creatures and not draft.names_subject:
        raise draft.binder.lacks("head count")
    if held and (
        not draft.binder.adds_up(held) or (held.table.log and not (draft.part or draft.groups))
    ):
        raise unclear("what the percentage is of")
    return Measure(stat="share", column=draft.binder.ref(held) if held else None)


def take_unsaid_figure(draft: Draft) -> None:
    """ "How many hectares" and "how much was harvested" leave the measure unsaid."""
    if draft.figures or draft.measures or not (draft.request.has("much") or draft.unit):
        return
    if draft.unit:
        options = [f for f in draft.binder.quantities() if fits_unit(f, draft.unit)]
        options += [f for _, f in draft.binder.by_meaning("biomass") if fits_unit(f, draft.unit)]
    else:
        options = draft.binder.quantities() + [
            f for _, f in draft.binder.by_meaning("biomass") if draft.of_creatures
        ]
        options = [
            f
            for f in options
            if draft.binder.adds_up(f)
            and f.column.unit
            and (draft.subject.log or f.column.meaning == "biomass")
        ]
    evidenced = (
        draft.names_subject
        or draft.of_creatures
        or any(t.field and not t.field.path and not t.field.column.link for t in draft.filter.tests)
    )
    evidenced |= (
        draft.focus is not None
        and draft.focus.field is not None
        and not draft.focus.field.column.link
        and not draft.focus.field.path
    )
    if not evidenced and not any(f.column.meaning == "area" for f in options):
        raise unclear("which measure is meant")
    held = draft.binder.pick_field((0.5 + (not draft.binder.adds_up(f)), f) for f in options)
    if held is None:
        raise unclear("which measure is meant")
    draft.figures = [held]


def _means_total(draft: Draft) -> bool:
    request, held = draft.request, draft.figures[0]
    adds = all(
        draft.binder.adds_up(f) or (request.has("much") and f.adds_up is None and f.table.log)
        for f in draft.figures
    )
    if not adds or held.path or draft.filter.pins(draft.binder) or draft.each_row or draft.shown():
        return False
    lists = draft.names_subject and (
        request.has("which", "show") or draft.subject.layer.shape == "polygon"
    )
    return not (draft.wants_latest and draft.subject.log) and (
        request.has("much", "all") or not lists
    )


def _statistics(draft: Draft) -> None:
    steps = [group for group in draft.groups if isinstance(group.step, str)]
    if (
        draft.stats == ["mean"]
        and steps
        and draft.binder.is_flow(draft.figures[0])
        and not draft.request.has("by")
    ):
        # "Average daily feed" is the mean of the days' totals.
        if len(draft.groups) == 1:
            draft.measures = [draft.measure("sum", draft.figures.pop(0))]
            return
        draft.groups.remove(steps[0])
        if not (draft.groups_are_owner() and steps[0].step == "day" and _is_daily(draft)):
            raise UnreadableError("Ask for that average for one at a time.", 2)
    own = {m.field.column.name: m.noun.stats for m in draft.of("quantity") if m.field}
    paired = all(own.get(held.column.name) for held in draft.figures) and len(draft.figures) > 1
    draft.measures = [
        draft.measure(stat, held)
        for held in draft.figures
        for stat in (own[held.column.name] if paired else draft.stats)
    ]
    draft.figures, draft.stats = [], []


def _is_daily(draft: Draft) -> bool:
    log = draft.subject.log
    assert log is not None and log.owner is not None
    owners, days = (draft.subject.values[column.name] for column in (log.owner, log.time))
    return days.kind == "date" and len(
        np.unique(np.column_stack([owners.data, days.data]), axis=0)
    ) == len(days)


def _count_groups(draft: Draft, focus: Mention) -> bool:
    if draft.figures and draft.binder.is_flow(draft.figures[0]):
        draft.filter.tests.append(Bound(NO_TEST, draft.figures.pop(0), ">", (0,)))
    refuse_both(draft)
    if focus.role == "category":
        draft.mentions.remove(focus)
        draft.measures = [draft.measure("distinct", focus.field)]
        judge_at_latest(draft, focus)
    elif draft.groups:
        raise UnreadableError("I can count days for one at a time.", 2)
    else:
        draft.groups = [draft.group(focus)]
        draft.parts["overall"] = "count"
    return True


def refuse_both(draft: Draft) -> None:
    is_absence = draft.parts.get("having") == [Threshold(op="=", value=0)]
    if not is_absence and any(
        t.test.joined_by == "and" and not t.is_thing and t.op == "=" for t in draft.filter.tests
    ):
        raise UnreadableError("I cannot yet tell which have both. Ask about each, or say “or”.", 3)


def judge_at_latest(draft: Draft, focus: Mention) -> None:
    """ "Which ponds have low oxygen" is about now; "had" or "ever" is about any time."""
    log, request = draft.subject.log, draft.request
    states = [
        t
        for t in draft.filter.tests
        if t.is_figure and t.field and t.field.path == () and not draft.binder.is_flow(t.field)
    ]
    if log and states and focus.field and focus.field.column == log.owner and not draft.names_rows:
        timeless = not draft.filter.period and not request.has(
            "ever", "never", "was", "had", "lacking"
        )
        draft.wants_latest |= timeless and not any(
            t.test.text.split()[0].lower().endswith(("ed", "ne", "nt", "ll", "en"))
            for t in states
            if not t.test.name
        )
