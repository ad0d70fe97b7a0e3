"""Questions that name one of the trade's figures for a whole group: QMD, Shannon, mortality."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...lexicon.tags import Name
from ...measures.pairing import pair_of
from ...query import summaries
from ...query.query import Measure
from ...words.meanings import TAXA
from ...words.text import name_words
from ..phrases import Noun, Request, Telling, UnreadableError
from .binding import Binder
from .mentioning import unclear

if TYPE_CHECKING:
    from .draft import Draft

_OF_CENSUSES = {"stems_died", "mortality", "annual_mortality", "recruits", "recruitment"}
_OF_SPECIES = {"richness", "shannon", "simpson"}
_POOLED = {"overall_survival", "overall_mortality"}
_WITH_RANGE = {"harvest_date": ("earliest_harvest", "latest_harvest")}
_SAID_AGAIN = {
    "quadratic_mean_diameter": ("diameter",),
    "growth_rate": ("weight", "average_weight"),
}
"""The figure that a question may name beside the formula that already rests on it."""


def without_census_years(binder: Binder, request: Request) -> Request:
    """ "Growth from 2013 to 2018" says which censuses, and not which rows."""
    meant = {noun.tag.meaning for noun in request.nouns if isinstance(noun.tag, Name)}
    meant |= {test.name.meaning for test in request.tests if test.name}
    is_growth = meant & {"growth", "annual_growth"} and not binder.subject.layer.meaning("growth")
    is_between = is_growth or _OF_CENSUSES & set(request.formulas)
    pair = pair_of(binder.snapshot, binder.subject) if is_between else None
    if pair is None:
        if request.has("between_censuses"):
            raise binder.lacks("earlier census")
        return request
    if request.formulas == ["stems_died"] and not (
        request.spans or request.has("between_censuses")
    ):
        raise unclear()  # With no time said, the dead are simply those that are marked so.
    for span in request.spans:
        first, last = (
            days and days.has_year and days.first.year for days in (span.first, span.last)
        )
        if len(request.spans) == 2 and first == last == pair.before.year:
            continue  # "The 2021 trees that had died by 2026"
        first = None if first == last and not is_growth else first  # "recruited in 2018"
        if first not in (None, pair.before.year) or last not in (None, pair.after.year):
            raise UnreadableError(
                f"I can compare only the last two censuses: {pair.words}.", Telling.UNDERSTOOD
            )
    return replace(request, spans=[])


def without_header_year(binder: Binder, request: Request) -> Request:
    """The year of "yielded most in 2025" is that of `yield_2025`, and picks no rows."""
    span = request.spans[0] if len(request.spans) == 1 else None
    days = span.first if span and span.first == span.last and not span.name else None
    if days is None or (days.last - days.first).days < 364:
        return request

    def of_that_year(noun: Noun) -> Noun | None:
        senses = tuple(
            replace(sense, cost=min(sense.cost, 1))
            for sense in getattr(noun.tag, "senses", ())
            if sense.layer == binder.subject.name
            if str(days.first.year) in name_words(sense.column or "")
        )
        return replace(noun, tag=replace(noun.tag, senses=senses)) if senses else None

    nouns = [of_that_year(noun) or noun for noun in request.nouns]
    return replace(request, nouns=nouns, spans=[]) if any(map(of_that_year, nouns)) else request


def take_formulas(draft: "Draft") -> None:
    request, binder = draft.request, draft.binder
    if not request.formulas:
        return
    if request.has("first", "earliest", "distance", "density") or "days since" in draft.stats:
        raise unclear()
    if _POOLED & set(request.formulas) and (draft.stats or request.rank or draft.filter.pins()):
        raise unclear()  # Each pond's own survival is a column, and needs no pooling.
    is_listed = request.opening in ("which", "what") and not (request.rank or request.nouns)
    if is_listed and request.formulas == ["recruits"]:
        raise UnreadableError("I can count the recruits, but not list them.", Telling.UNDERSTOOD)
    is_a_share = request.formulas == ["stems_died"] and request.has("share")
    for one in map(summaries.named, ["mortality"] if is_a_share else request.formulas):
        if not one.suits(binder.snapshot, draft.subject):
            raise UnreadableError(one.lacking(draft.subject), Telling.SPECIFIC)
        column = None
        if one.takes_column:
            column, draft.per = binder.ref(draft.figures.pop(0)) if draft.figures else None, None
            draft.stats = [stat for stat in draft.stats if stat not in ("mean", "sum")]
        if one.name in ("recruits", "stems_died"):
            draft.stats = [stat for stat in draft.stats if stat != "sum"]
        again = _SAID_AGAIN.get(one.name, ())
        draft.figures = [held for held in draft.figures if held.column.meaning not in again]
        more = () if request.rank else _WITH_RANGE.get(one.name, ())
        draft.formulas += [
            Measure(stat="formula", name=name, column=column) for name in (one.name, *more)
        ]
    # "Diversity of species" is no more than diversity.
    taxa = [m for m in draft.mentions if m.field and m.field.column.meaning in TAXA]
    spare = [m for m in taxa if m.noun.cues <= {"of", "in"} and m is not draft.focus]
    draft.mentions = [m for m in draft.mentions if m not in spare]
    if _OF_SPECIES & set(request.formulas) and not binder.by_meaning("diameter"):
        binder.cost += 0.6  # Ponds have species too, but it is trees whose diversity is asked.
    draft.request = replace(request, said=request.without("share"))
    draft.unit = None if draft.unit == "%" else draft.unit
    is_of_a_stand = not (_OF_CENSUSES & set(request.formulas)) and binder.by_meaning("diameter")
    draft.wants_latest |= bool(is_of_a_stand) and not draft.names_a_time
