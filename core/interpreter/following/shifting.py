"""“And the day after?” asks the last question again, for the period beside its own."""

from calendar import monthrange
from dataclasses import replace
from datetime import date, timedelta

from ...lexicon.tags import Days
from ...lexicon.vocabulary import phrases, sections, tokens
from ...query.query import Query
from ..phrases import Request, Span
from ..wording.rephrasing import without


def shifted(text: str, query: Query, request: Request) -> tuple[Query, Request] | None:
    said, period = sections()["shifts"], query.period
    if not (period and period.start and period.end):
        return None
    words = tuple(token.word for token in tokens(without(text, said["idle"])))
    for step in ("day", "week", "month", "year"):
        for way, sign in (("before", -1), ("after", 1)):
            is_said = words in phrases(said[way].replace("*", step))
            if is_said and (days := _beside(period.start, period.end, step, sign)):
                moved = period.model_copy(update={"start": days.first, "end": days.last})
                spans = [_moved(span, days) for span in request.spans]
                return query.model_copy(update={"period": moved}), replace(request, spans=spans)
    return None


def _moved(span: Span, days: Days) -> Span:
    return Span(days, days, name=span.name, start=span.start) if span.has_days else span


def _beside(start: date, end: date, step: str, sign: int) -> Days | None:
    """None unless the period is itself one such step, or the part of it so far."""
    length = (end - start).days + 1
    if step == "day" or step == "week":
        size = 1 if step == "day" else 7
        first = start + timedelta(days=sign * size)
        is_one = length == size or (length < size and start.weekday() == 0)
        return Days(first, first + timedelta(days=size - 1)) if is_one else None
    if start.day != 1 or start.year != end.year:
        return None
    if step == "year":
        year = start.year + sign
        is_one = start.month == 1 and length > 31
        return Days(date(year, 1, 1), date(year, 12, 31)) if is_one else None
    year, month = divmod(start.year * 12 + start.month - 1 + sign, 12)
    last = date(year, month + 1, monthrange(year, month + 1)[1])
    return Days(last.replace(day=1), last) if start.month == end.month and length > 1 else None
