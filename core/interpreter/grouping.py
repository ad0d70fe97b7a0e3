"""Decides a question's groups, and the tests on whole groups."""

import math
from dataclasses import replace

import numpy as np

from ..query.fields import names_things
from ..query.query import Group, Threshold
from .amounts import adds_up, is_flow
from .draft import Draft, unclear
from .phrases import Telling, UnreadableError, stray


def take_groups(draft: Draft) -> None:
    request = draft.request
    draft.each_row = any(m.role == "subject" and m.cued("each", "by") for m in draft.mentions)
    for mention in draft.of("category", "step", "time"):
        if mention.cued("each", "by") or (
            request.has("each")
            and not any(m.cued("each") for m in draft.mentions)
            and not draft.groups
            and mention is not draft.focus
        ):
            draft.groups.append(draft.group(mention))
    if request.has("classes"):
        _group_by_class(draft)
    if request.has("versus") or any(test.joined_by == "versus" for test in request.tests):
        compared = [t for t in draft.filter.tests if t.field and t.op == "=" and len(t.values) > 1]
        if len(compared) != 1 or compared[0].field is None:
            raise unclear("what to compare")
        group = Group(column=draft.binder.ref(compared[0].field))
        is_own_key = compared[0].field.is_key and compared[0].field.path == ()
        if not is_own_key and group not in draft.groups:
            draft.groups.append(group)
    if request.has("each") and not draft.groups and not draft.each_row:
        listed = [t for t in draft.filter.tests if t.field and t.op == "=" and len(t.values) > 1]
        if len(listed) == 1 and listed[0].field:
            draft.groups.append(Group(column=draft.binder.ref(listed[0].field)))
        elif draft.subject.layer.shape == "polygon" or draft.subject.log:
            draft.each_row = True
        else:
            raise unclear("what “each” refers to")


def _group_by_class(draft: Draft) -> None:
    width = draft.request.class_width
    named = [m for m in draft.of("quantity") if not m.noun.stats or m.cued("by", "each")][-1:]
    categories = draft.of("category")
    if not named and categories:  # "species distribution"
        draft.groups.append(draft.group(categories[0]))
        draft.focus = None
        return
    held = named[0].field if named and named[0].field else draft.binder.on_scale("size")
    if sum(m.field is not None and m.field.column == held.column for m in draft.of("quantity")) < 2:
        draft.figures = [one for one in draft.figures if one.column != held.column]
    step = width.value if width else _round_step(held.own.data)
    draft.groups.append(Group(column=draft.binder.ref(held), step=step, unit=width and width.unit))


def _round_step(data: np.ndarray) -> float:
    """A class width of 1, 2 or 5 times a power of ten that gives about ten classes."""
    filled = data[~np.isnan(data)]
    rough = (float(np.ptp(filled)) if len(filled) else 0) / 10 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


def take_having(draft: Draft) -> None:
    """Tests on whole groups: "more than 10 trees", "average pH under 7"."""
    by_thing = draft.focus_groups or bool(draft.groups)
    is_one_day = (
        draft.filter.period is not None and draft.filter.period.start == draft.filter.period.end
    )
    for test in list(draft.filter.tests):
        held = test.field
        totals = bool(
            held
            and test.is_figure
            and held.path == ()
            and adds_up(held)
            and not test.alternatives
            and (draft.focus_groups or (draft.per and draft.focus))
            and not draft.request.has("ever", "never", "latest", "now", "lacking")
            and not any(m.role == "subject" and m is not draft.focus for m in draft.mentions)
        )
        if not (test.is_on_groups or totals):
            continue
        if held is None and test.test.name is None:  # "harvested at least 3 times"
            draft.figures = []
        if not by_thing and not draft.per:
            raise UnreadableError(f"Say what “{test.test.text}” is for: each plot, for instance.")
        draft.filter.tests.remove(test)
        if test.test.stat != "":
            stat = test.test.stat or (
                "count" if held is None else "sum" if test.is_figure else "distinct"
            )
            measure = draft.measure(stat, held)
            if draft.measures and draft.measures != [measure]:
                raise UnreadableError(
                    "I can test groups on one measure at a time.", Telling.SPECIFIC
                )
            draft.measures = [measure]
            if totals and not is_one_day and held:
                draft.binder.notes.append(f"Took “{test.test.text}” to be about the total.")
        draft.unit = test.unit or draft.unit
        if test.op == "not between":
            raise stray(test.test)
        ops = (">=", "<=") if test.op == "between" else (test.op,)
        limits = [Threshold(op=op, value=float(v)) for op, v in zip(ops, test.values, strict=True)]
        draft.parts["having"] = [*draft.parts.get("having", []), *limits]


def take_both(draft: Draft) -> None:
    """ "Which plots have both teak and mahogany": those with two of those two species."""
    wanted = [t for t in draft.filter.tests if t.wants_all]
    is_listing = not (draft.request.rank or draft.stats or draft.figures or draft.groups)
    if len(wanted) == 1 and draft.focus_groups and is_listing and "having" not in draft.parts:
        test = wanted[0]
        if len(test.values) == test.test.listed:  # Not so where "oak" names several species.
            draft.filter.tests.remove(test)
            draft.filter.tests.append(replace(test, test=replace(test.test, joined_by="or")))
            draft.measures = [draft.measure("distinct", test.field)]
            draft.parts["having"] = [Threshold(op="=", value=len(test.values))]


def take_absence(draft: Draft) -> None:
    request, tests = draft.request, draft.filter.tests
    at = next(
        (request.said[role] for role in ("lacking", "never", "not") if role in request.said), None
    )
    elsewhere = [t for t in tests if t.op == "!=" and t.field and names_things(t.field.linked())]
    outside = [i for i, (place, _) in enumerate(draft.filter.places) if place.relation == "outside"]
    if (
        at is None
        and draft.focus_groups
        and draft.focus
        and not draft.names_subject
        and not request.rank
        and not draft.figures
        and not draft.stats
    ):
        # "Which species are not in plot A" asks for those with no tree there.
        others = [
            t
            for t in elsewhere
            if draft.focus.field and t.field and t.field.column != draft.focus.field.column
        ]
        if len(others) + len(outside) == 1:
            at = 0
            for test in others:
                tests[tests.index(test)] = test.negated()
            for i in outside:
                place, start = draft.filter.places[i]
                draft.filter.places[i] = place.model_copy(update={"relation": "inside"}), start
    if at is None:
        return
    later = [test for test in tests if test.test.start > at]
    if draft.focus_groups:
        earlier = [
            t for t in tests if t not in later and t.field and t.field.path == () and not t.is_thing
        ]
        if earlier or draft.parts.get("having") or request.rank:
            raise UnreadableError(
                "That asks what they have and what they lack at once. Ask in two steps.",
                Telling.SPECIFIC,
            )
        draft.parts["having"] = [Threshold(op="=", value=0)]
        flows = [held for held in draft.figures if is_flow(held)]
        draft.measures = [
            draft.measure("sum", flows[0])
            if flows
            else draft.measure("count", next(iter(draft.figures), None))
        ]
        draft.figures = []
    elif later and later[0].field and later[0].field.path is None:
        draft.parts["without"] = later[0].field.table.name
    elif (
        later
        and not request.has("never")
        and not any(m.cued("lacking") and m.role != "subject" for m in draft.mentions)
    ):
        tests[tests.index(later[0])] = later[0].negated()
    else:
        raise unclear("what is to be left out")
