"""Finds the dates, or the years, that a period is about."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ...lexicon.tags import Name
from ...lexicon.vocabulary import is_a_past_form, phrases, sections
from ...query.conditions import in_period
from ...query.fields import Field, own_field
from ...query.joins import paths_from
from ...query.query import Period
from ...words import dates
from ...words.text import name_words, stem
from ..grammar.periods import period_of
from ..phrases import Request, Span, Telling, Test, UnreadableError
from .amounts import holds_events, mentions
from .binding import Binder
from .bounds import Bound, Filter


def _of_the_young(binder: Binder, request: Request, span: Span) -> Span:
    """Calves are born on the day of their calving, and not on their dam's birthday."""
    is_of_births = binder.subject.time and mentions(
        binder.subject.name, sections()["things"]["births"]
    )
    if not (is_of_births and span.name and span.name.meaning == "birth"):
        return span
    mothers = {sense.layer for sense in span.name.senses} - {binder.subject.name}
    senses = (sense for noun in request.nouns for sense in getattr(noun.tag, "senses", ()))
    is_theirs = any(sense.layer in mothers and sense.column is None for sense in senses)
    return span if is_theirs else replace(span, name=None)


def date_of_the_deed(binder: Binder) -> Field | None:
    """The `wean_date` of "weaned last month", and the `enum_date` of "enumerated in May"."""
    deeds = [word for word in binder.words if is_a_past_form(word)]
    idle = phrases(sections()["time"]["date_words"])
    dated = [
        column
        for column in binder.subject.layer.columns
        if column.is_time
        for word in name_words(column.name)
        if len(word) > 3 and (word,) not in idle
        if any(deed.startswith(stem(word)) for deed in deeds)
    ]
    if len(dated) != 1 or dated[0] == binder.subject.time:
        return None
    return own_field(binder.snapshot, binder.subject, dated[0].name)


def _time_field(binder: Binder, name: Name | None, found: Filter) -> Field | None:
    subject = binder.subject
    if name:
        held = binder.pick_field(
            (c, f) for c, f in binder.candidates(name, below=True) if f.column.is_time
        )
        if held is None:
            raise binder.lacks(f"“{name.text}”")
        return held
    if done := date_of_the_deed(binder):
        return done
    below = [one.field.table for one in found.tests if one.field and one.field.path is None]
    for table in [*below, subject]:
        if table.time:
            return own_field(
                binder.snapshot, table, table.time.name, () if table is subject else None
            )
    dates = [column for column in subject.layer.columns if column.is_time]
    if len(dates) == 1 and holds_events(subject) and not subject.shapes:  # `plantings`
        return own_field(binder.snapshot, subject, dates[0].name)
    if (
        len(dates) == 1
        and dates[0].meaning == "birth"
        and mentions(subject.name, sections()["things"]["born"])
    ):
        return own_field(binder.snapshot, subject, dates[0].name)  # "The March calves"
    is_tallied = binder.by_meaning("diameter") and not any(c.is_time for c in subject.layer.columns)
    # Trees were measured on the day that their plot was.
    for layer, path in paths_from(binder.snapshot, subject).items() if is_tallied else ():
        if len(path) == 1 and (dated := binder.snapshot.tables[layer].time):
            return own_field(binder.snapshot, binder.snapshot.tables[layer], dated.name, path)
    return None


def bind_spans(binder: Binder, request: Request, found: Filter) -> None:
    spans: Sequence[Span] = [_of_the_young(binder, request, span) for span in request.spans]
    if not spans:
        return
    names = {span.name for span in spans if span.name}
    if len(names) > 1:
        raise UnreadableError(
            "That sets two different dates at once. Ask about one at a time.", Telling.SPECIFIC
        )
    held = _time_field(binder, next(iter(names), None), found)
    if held is None:
        _bind_years(binder, spans, found)
        return
    spans = _without_sessions(binder, held, spans, found)
    period = period_of(spans, held.own, binder.today)
    binder.unnamed_date = None if names else held
    if period and _is_another_census(binder, held, period):
        binder.cost += 1
    is_main = held.path == () and held.column == binder.subject.time
    found.period = period and period.model_copy(
        update={"column": None if is_main else binder.ref(held)}
    )


def _without_sessions(
    binder: Binder, dated: Field, spans: Sequence[Span], found: Filter
) -> Sequence[Span]:
    """Where rows have no times, "morning" is the AM of a column of sessions."""
    parts = [span for span in spans if span.is_a_part]
    if len(parts) != 1 or dated.path or np.any(dated.own.data[~dated.own.blank] % dates.DAY):
        return spans
    halves = [phrases(said) for said in sections()["time"]["sessions"]]
    for column in (one for one in binder.subject.layer.columns if one.kind == "text"):
        held = own_field(binder.snapshot, binder.subject, column.name)
        said = {tuple(name_words(str(one))): str(one) for one in held.own.distinct[:3]}
        morning, later = ([said[key] for key in half if key in said] for half in halves)
        if len(morning) == len(later) == 1 and len(said) == 2:
            values = later if parts[0].after else morning
            found.tests.append(Bound(Test(text=parts[0].text), held, "=", tuple(values)))
            return [span for span in spans if span is not parts[0]]
    return spans


def _is_another_census(binder: Binder, dated: Field, period: Period) -> bool:
    """Of two layers of trees, a year names the one that was measured in it."""
    days = period.model_copy(update={"after": None, "before": None})
    return bool(binder.by_meaning("diameter")) and not in_period(dated, days).any()


def year_fields(binder: Binder) -> list[Field]:
    """The columns that say in which year the subject's rows were recorded."""
    headers = phrases(sections()["time"]["year_headers"])
    return [
        own_field(binder.snapshot, table, column.name, path)
        for name, path in paths_from(binder.snapshot, binder.subject).items()
        for table in [binder.snapshot.tables[name]]
        for column in table.layer.columns
        if column.is_number and ("".join(name_words(column.name)),) in headers
    ]


def _bind_years(binder: Binder, spans: Sequence[Span], found: Filter) -> None:
    """ "In 2018", for a layer that has a column of years but no dates."""
    layer, span = binder.subject.layer, spans[0]
    years = year_fields(binder)
    ends = [days for days in (span.first, span.last) if days]
    if (
        len(ends) == 2
        and ends[1].last == binder.today
        and ends[0].first == date(binder.today.year, 1, 1)
    ):
        ends = [replace(ends[0], last=date(binder.today.year, 12, 31))]  # "this year"
    if len(spans) > 1 or not years or not ends or any((d.last - d.first).days < 364 for d in ends):
        others = [column.name for column in layer.columns if column.is_time]
        hint = f" Name the date that you mean: {', '.join(others)}." if others else ""
        raise UnreadableError(
            f"The {layer.nouns} have no date of recording, so I cannot tell “{span.text}”.{hint}",
            Telling.SPECIFIC,
        )
    low = span.first.first.year + span.after_first if span.first else 0
    high = span.last.last.year - span.before_last if span.last else 9999
    found.tests.append(Bound(Test(text=span.text), years[0], "between", (low, high)))
