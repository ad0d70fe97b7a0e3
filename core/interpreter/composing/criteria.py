"""Finds the column that a ranking goes by, and which end of it is the better."""

from ...lexicon.shortening import spelt_out
from ...lexicon.vocabulary import every_word, is_a_past_form, scale_meanings, sections
from ...query.fields import Field, own_field
from ...words import units
from ...words.meanings import TAXA, known, split_unit
from ...words.text import name_words
from ..phrases import End, Rank, Telling, UnreadableError
from .amounts import adds_up, holds_events, holds_years, is_a_time, is_flow, mentions
from .counting import names_readings
from .draft import Draft
from .mentioning import unclear

PLAIN_SCALES = ("amount", "number", "merit", "crowding")
"""These, unlike "tallest", do not say which column they go by."""

_BETTER_HIGHER = ("growth_rate", "specific_growth_rate", "dominant_height")


def ranked_by(draft: Draft, rank: Rank) -> tuple[Field | None, End]:
    """The column to rank by; None for a count or a ratio."""
    if rank.scale == "nearness":
        raise UnreadableError("Say what it should be nearest to.", Telling.SPECIFIC)
    if draft.formulas and not draft.figures and rank.scale != "merit":
        return None, rank.end
    if (
        rank.scale == "number"
        and len(draft.figures) == 1
        and names_readings(draft)
        and draft.focus_groups
    ):
        return None, rank.end  # "The most oxygen readings under 4"
    plurals = [m.field for m in draft.of("quantity") if m.is_plural and m.cued("rank") and m.field]
    if rank.scale == "number" and any(
        one.adds_up is False and "/" not in (one.column.unit or "/") for one in plurals
    ):
        raise unclear("what to rank")  # "The fewest heights" is not the lowest one.
    if rank.scale == "number" and draft.focus_groups:  # "Which species have we planted most of"
        deeds = [m.field for m in draft.of("quantity") if is_a_past_form(m.noun.tag.text.lower())]
        draft.figures = [one for one in draft.figures if not (one in deeds and holds_years(one))]
    held = _cued_figure(draft, rank)
    if held is None and rank.scale not in PLAIN_SCALES:
        is_ratio = draft.request.has("count", "share", "density") or draft.per
        if rank.scale == "size" and is_ratio:
            return None, rank.end
        ranked = [
            m.field for m in draft.of("quantity") if m.cued("rank") and m.field in draft.figures
        ]
        if (
            len(ranked) == 1
            and ranked[0]
            and rank.scale in ("weight", "thickness")
            and ranked[0].column.unit in (None, "%")
        ):
            return ranked[0], rank.end  # "The heaviest canopy cover"
        dated = draft.subject.time
        is_ageless = not (
            draft.binder.by_meaning("age") or draft.of_creatures or draft.focus_groups
        )
        if (
            rank.scale == "age"
            and dated
            and is_ageless
            and draft.names_subject
            and (
                holds_events(draft.subject)
                or mentions(dated.name, sections()["things"]["beginnings"])
            )
        ):
            held = own_field(
                draft.binder.snapshot, draft.subject, dated.name
            )  # "The oldest open job"
            return held, "lowest" if rank.end == "highest" else "highest"
        of_creatures = draft.of_creatures or _is_of_its_stock(draft)
        return draft.binder.on_scale(rank.scale, of_creatures), rank.end
    is_bare = not (draft.figures or draft.of_creatures or draft.focus_groups)
    if is_bare and draft.request.has("holding") and not draft.binder.by_meaning("head_count"):
        return draft.binder.pick_field(draft.binder.by_meaning("volume")), rank.end
    counts_rows = any(
        m.cued("rank") and m.is_plural and m is not draft.focus for m in draft.of("subject")
    )
    if (
        counts_rows
        and rank.scale == "number"
        and held is None
        and not all(map(is_flow, draft.figures))
    ):
        raise unclear("what to rank")
    if held is None and len(draft.figures) == 1:
        held = draft.figures[0]
    if (
        held is None
        and rank.scale != "number"
        and (dates := [m for m in draft.of("time") if m.cued("by", "rank")])
    ):
        draft.mentions.remove(dates[0])
        held = dates[0].field
    is_bare = not (
        draft.figures
        or draft.focus_groups
        or draft.of_creatures
        or draft.request.has("have", "had", "count")
    )
    if (
        held is None
        and is_bare
        and rank.scale == "amount"
        and draft.names_subject
        and not draft.subject.log
    ):
        # "The highest tree" is the tallest, and "the highest block" lies highest.
        heights = draft.binder.by_meaning("height") + draft.binder.by_meaning("elevation")
        held = heights[0][1] if len(heights) == 1 and draft.binder.says("by_height") else None
    if rank.scale == "merit" and any(one.name in _BETTER_HIGHER for one in draft.formulas):
        return held, rank.end
    is_an_ill = (
        held is None and draft.request.has("count") and draft.request.has("for", "had", "by")
    )
    if (
        rank.scale == "merit"
        and is_an_ill
        and len(draft.filter.tests) == 1
        and rank.end == "lowest"
    ):
        return None, "highest"  # "Worst for borer, by number of clumps"
    return held, _best_end(
        held, rank.end, draft.request.has("by", "for")
    ) if rank.scale == "merit" else rank.end


def _is_of_its_stock(draft: Draft) -> bool:
    """ "Which pond has the biggest carp" is not about the pond's own size."""
    verb_at = max(draft.request.said.get(role, -1) for role in ("have", "had"))
    taxa = [t.test for t in draft.filter.tests if t.field and t.field.column.meaning in TAXA]
    is_last = all(noun.tag.start < verb_at for noun in draft.request.nouns)
    holds_them = not draft.binder.by_meaning("diameter") and (
        holds_events(draft.subject) or mentions(draft.subject.name, sections()["things"]["holders"])
    )
    return holds_them and is_last and any(0 <= verb_at < test.start for test in taxa)


def _cued_figure(draft: Draft, rank: Rank) -> Field | None:
    """The figure after "by", or else the one after "highest"."""
    named = [(m, m.field) for m in draft.of("quantity") if m.field and m.field in draft.figures]
    is_general = rank.scale in ("amount", "number", "merit", "size")
    cued = [held for mention, held in named if mention.cued("by")]
    ranked = [held for mention, held in named if mention.cued("rank")]
    cued += [held for held in ranked if is_general or _suits(held, rank.scale)]
    if not cued and rank.scale == "size" and rank.only_sorts:  # "In order of age, biggest first"
        cued = [held for mention, held in named if mention.cued("sorted")]
    if not cued and rank.scale == "weight":  # "The lightest wood density"
        cued = [held for held in ranked if "density" in name_words(held.column.name)]
    if (
        not cued
        and rank.scale == "size"
        and any(m.cued("rank") and m.noun.stats for m in draft.mentions)
    ):  # "The biggest total treatment cost"
        cued = [held for _, held in named if draft.stats and len(named) == 1]
    if not cued and rank.scale == "size" and draft.focus_groups:  # "the biggest vet bill"
        cued = [held for mention, held in named if mention.cued("adjoining")]
    if not cued and len(ranked) == 1 and adds_up(ranked[0]):
        draft.figures.remove(ranked[0])  # The cork of "the thinnest cork" only says whose.
    return next(iter(cued), None)


def _suits(held: Field, scale: str) -> bool:
    kinds = {known()[name].measures for name in scale_meanings(scale) if name in known()}
    return held.column.unit is not None and (
        kinds == {None} or units.kind_of(held.column.unit) in kinds
    )


def _best_end(held: Field | None, end: End, is_named: bool) -> End:
    """`is_named` where the question says what to go by: "the best picker by total nuts"."""
    better = held and ((held.column.sense and held.column.sense.better) or _better_by_name(held))
    is_a_gain = (
        held and held.column.meaning in (None, "volume", "biomass", "basal_area") and adds_up(held)
    )
    if held and not better and is_a_gain and is_named and not is_a_time(held):
        spoilt = f"{sections()['things']['spoilt']}|{sections()['things']['bad']}"
        is_plain = (
            len(split_unit(held.column.name)[0]) == 1
            or held.column.unit
            or is_a_past_form(name_words(held.column.name)[-1])
        )
        better = (
            "higher"
            if is_plain and end == "highest" and not mentions(held.column.name, spoilt)
            else None
        )
    if not better:
        raise UnreadableError(
            "Say “highest” or “lowest”: I cannot tell which is better.", Telling.UNDERSTOOD
        )
    return "highest" if (end == "highest") == (better == "higher") else "lowest"


def _better_by_name(held: Field) -> str | None:
    things = sections()["things"]
    spelt = spelt_out(tuple(split_unit(held.column.name)[0]))
    name = " ".join([held.column.name, *(word for key in spelt for word in key)])
    if held.column.meaning == "cost":  # Money is good where it comes in.
        sales = [held.table.name, *(column.name for column in held.table.layer.columns)]
        is_takings = any(
            mentions(one, f"{things['takings']}|{sections()['shades']['worth']}") for one in sales
        )
        return "higher" if is_takings else None
    if mentions(name, f"{things['bad']}|{things['mislaid']}") and mentions(name, things["produce"]):
        return "lower"  # floor eggs
    if mentions(name, things["bad"]):
        return "lower"
    words = split_unit(held.column.name)[0]
    is_plain = set(words) <= every_word() and not mentions(name, things["mislaid"])
    if not held.column.unit and words[1:] and not is_plain:
        return None  # More `pods` is better, but more `black_pod` is not.
    if is_flow(held) and holds_events(held.table) and mentions(held.column.name, things["packs"]):
        return "higher"
    is_produce = units.comparable(held.column.unit, "kg") or (
        held.column.meaning in (None, "head_count")
        and is_flow(held)
        and mentions(held.table.name, things["good"])
    )
    return "higher" if is_produce or mentions(name, things["good"]) else None
