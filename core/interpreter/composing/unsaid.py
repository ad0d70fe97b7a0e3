"""Finds the figure that a question leaves unsaid: “how much was harvested”."""

from dataclasses import replace

from ...lexicon.vocabulary import is_listed, sections
from ...query.fields import Field
from ...query.inputs import columns_for
from ...words import units
from .amounts import (
    adds_up,
    fits_unit,
    holds_events,
    is_a_time,
    is_flow,
    mentions,
)
from .draft import Draft
from .mentioning import unclear


def take_unsaid_figure(draft: Draft) -> None:
    """ "How many hectares" and "how much was harvested" leave the measure unsaid."""
    money = draft.binder.by_meaning("cost") or draft.binder.by_meaning("price")
    is_open = not (
        draft.figures or draft.measures or draft.unit or draft.request.has("count", "share")
    )
    is_of_a_stuff = bool(draft.figures) and all(
        units.kind_of(one.column.unit or "") in ("mass", "volume") for one in draft.figures
    )
    is_spent = draft.request.has("of_money") and draft.request.has("much")
    if is_of_a_stuff and money and is_spent and not (draft.measures or draft.unit):
        # What we spent on fertiliser is not its weight.
        draft.figures, draft.names_subject, is_open = [], True, True
    is_owed = any(is_listed(test.test, "owing") for test in draft.filter.tests)
    if (
        is_open
        and (draft.request.has("of_money") or is_owed)
        and money
        and (draft.stats or draft.request.has("much") or draft.request.opening == "what")
    ):
        draft.figures = list(filter(None, [draft.binder.pick_field(money)]))
    is_weighed = draft.unit and any(fits_unit(one, draft.unit) for one in draft.binder.quantities())
    if is_weighed and [held.column.meaning for held in draft.figures] == ["head_count"]:
        draft.figures, draft.names_subject = [], True  # "Kilos of crabs" is not their number.
    if (
        draft.figures
        or draft.measures
        or draft.formulas
        or {"range", "std"} & set(draft.stats)
        or not (draft.request.has("much") or draft.unit)
    ):
        return
    options = _unsaid_options(draft)
    if not (options or draft.unit or draft.request.has("quality")) and any(
        m.cued("much")
        and not m.cued("have", "in")
        and not 0 < draft.request.said.get("had", 0) < m.noun.tag.start
        and (m.is_plural or is_listed(m.noun.tag, "plural_too"))
        for m in draft.of("subject")
    ):
        draft.request = replace(draft.request, said=draft.request.without("much") | {"count": 0})
        return  # "How much trees" is a learner's "how many".
    asked = draft.focus and draft.focus.field
    is_about_subject = (
        draft.names_subject
        or draft.of_creatures
        or draft.describes_rows
        or (holds_events(draft.subject) and _names_its_goods(draft))
        or (draft.unit and len(options) == 1 and any("." not in one.column for one in draft.groups))
        or (asked is not None and not asked.column.link and not asked.path)
        or (
            holds_events(draft.subject)
            and draft.request.has("had")
            and len(options) == 1
            and options[0].column.unit
        )
        or any(
            held.column.meaning == "area" or (held.formula and draft.filter.pins())
            for held in options
        )
        or (draft.subject.time and [held.column.unit for held in options] == [draft.unit])
        or (draft.unit and [held.column.meaning for held in options] == ["harvest"])
        or (draft.unit and _is_the_only_such(draft, options))
        or (holds_events(draft.subject) and draft.unit and len(options) == 1 and draft.filter.tests)
    )
    is_yielded = draft.binder.says("yielding")  # What a goat "gives" is milk, and no dose.
    costed = (
        (0.5 + (not adds_up(held)) - 0.7 * (is_yielded and held.column.meaning == "harvest"), held)
        for held in options
    )
    held = draft.binder.pick_field(costed) if is_about_subject else None
    is_a_level = (
        held
        and held.table.log
        and units.kind_of(held.column.unit or "") == "length"
        and not is_flow(held)
    )
    if (
        held is None
        or (is_a_level and draft.stats == ["sum"] and not draft.names_subject)
        or (held.column.meaning == "harvest" and draft.request.has("using"))
    ):
        raise unclear("which measure is meant")
    is_given = draft.request.has("had") and not (draft.subject.time or holds_events(draft.subject))
    if is_given and not held.formula and held.column.meaning not in ("harvest", "feed", "area"):
        draft.binder.cost += 2.5  # The pounds that a pond "gave" are not those of its broodstock.
    draft.figures = [held]


def _unsaid_options(draft: Draft) -> list[Field]:
    biomass = [held for _, held in draft.binder.by_meaning("biomass")]
    each = [held for _, held in draft.binder.by_meaning("average_weight")]
    if each and draft.of_creatures and "mean" in draft.stats and fits_unit(each[0], draft.unit):
        return each
    is_of_one = draft.of_creatures and "mean" in draft.stats and not draft.names_subject
    if is_of_one and holds_events(draft.subject) and draft.binder.by_meaning("head_count"):
        return []  # A load's weight is not what its fish average.
    if draft.unit:
        # "Tonnes of fish" is never the feed that they ate.
        others = [
            one
            for one in (*draft.binder.quantities(), *_mapped_area(draft))
            if not (
                draft.of_creatures and mentions(f"{one.column.name} {one.column.meaning}", "feed")
            )
            and one.column.meaning not in ("elevation", "easting", "northing")
            and one.column not in columns_for(draft.subject.layer, "stocked_weight")
        ]
        is_stock = (
            biomass
            and (draft.of_creatures or draft.per or draft.describes_rows)
            and fits_unit(biomass[0], draft.unit)
        )
        fitting = [one for one in others + biomass if fits_unit(one, draft.unit)]
        sound = [
            one for one in fitting if not mentions(one.column.name, sections()["things"]["spoilt"])
        ]
        sound = [one for one in sound if one.column.meaning == "harvest"] or sound
        sound = [one for one in sound if one.column.unit == draft.unit == "t"] or sound
        if units.kind_of(draft.unit) == "length":  # "Metres drilled" are not those of the casing.
            sound = [one for one in sound if one.column.unit == draft.unit] or sound
        return biomass if is_stock else sound or fitting
    if draft.binder.says("of_one_thing"):
        eggs = [
            held
            for held in draft.binder.quantities()
            if mentions(held.column.name, "egg") and not held.column.unit
        ]
        return [
            held for held in eggs if not mentions(held.column.name, sections()["things"]["mislaid"])
        ]
    is_logged = draft.subject.log or holds_events(draft.subject)
    amounts = [
        held
        for held in draft.binder.quantities() + (biomass if draft.of_creatures else [])
        if adds_up(held) and (is_logged or held.column.meaning == "biomass")
    ]
    things = sections()["things"]
    if not mentions(draft.subject.name, f"{things['events']}|{things['clipped']}") and not any(
        mentions(column.name, things["dealers"]) for column in draft.subject.layer.columns
    ):  # What a sick steer weighed is no amount of anything.
        amounts = [held for held in amounts if held.column.meaning != "weight"]
    amounts = [held for held in amounts if not is_a_time(held)] or amounts * (
        not draft.request.stats
    )
    spoilt = things["spoilt"]
    amounts = [held for held in amounts if not mentions(held.column.name, spoilt)] or amounts
    measured = [held for held in amounts if held.column.unit not in (None, "%")]
    measured = [held for held in measured if not fits_unit(held, "ha")] or measured
    return measured or amounts * (len(amounts) == 1)


def _mapped_area(draft: Draft) -> list[Field]:
    """The outline's, beside a column `AREA` in no known unit."""
    areas = [held for _, held in draft.binder.by_meaning("area")]
    return [held for held in areas if held.column.name.endswith("mapped_area")]


def _is_the_only_such(draft: Draft, options: list[Field]) -> bool:
    """Whether nothing else in the project is measured in that sort of unit."""
    columns = (c for table in draft.binder.snapshot.tables.values() for c in table.layer.columns)
    alike = [
        column for column in columns if column.unit and units.comparable(column.unit, draft.unit)
    ]
    return alike == [held.column for held in options] and len(alike) == 1


def _names_its_goods(draft: Draft) -> bool:
    """ "The most feed", where that is a category of the items that were issued."""
    tested = (one.field for one in draft.filter.tests if one.field and one.field.path)
    return any(mentions(held.table.name, sections()["things"]["goods"]) for held in tested)
