"""The grammar of "when", and its meaning for a column of dates."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import TypeGuard

import numpy as np

from ..lexicon.tags import Clock, Days, Name, Number, Tag, Word
from ..lexicon.vocabulary import is_listed
from ..project.values import Values
from ..query.query import Period
from ..words import dates
from .phrases import Span, Telling, UnreadableError, covering, is_word, item_at, skip, stray

_EDGES = {"since": ">=", "from": ">=", "after": ">", "before": "<", "until": "<=", "to": "<="}


def join_periods(items: list[Tag], is_dated: Callable[[Name], bool]) -> list[Tag]:
    at = 0
    while at < len(items):
        if isinstance(items[at], Days | Clock):
            first, end, span = _span_at(items, at)
            lead = skip(items, first - 1, -1, "be", "was", "in", "from", "of", "with")
            if isinstance(name := item_at(items, lead), Name) and is_dated(name):
                first, span = lead, replace(span, name=name)
            items[first:end] = [replace(span, **covering(items[first:end]))]
            at = first
        at += 1
    return items


def _later(clock: time, seconds: int) -> time:
    return (datetime.combine(date.min, clock) + timedelta(seconds=seconds)).time()


def _is_moment(item: Tag | None) -> TypeGuard[Clock]:
    return isinstance(item, Clock) and item.until is None


def _span_at(items: list[Tag], at: int) -> tuple[int, int, Span]:
    """The period around the date or time at `at`: where it starts and ends in `items`."""
    one, first, end = items[at], at, at + 1
    other = item_at(items, at + 2) if is_word(items, at + 1, "to", "and") else None
    joiner = at + 1
    before = item_at(items, at - 2)
    if isinstance(one, Days) and one.first == one.last and isinstance(before, Number):
        with suppress(ValueError):  # "5 to 10 June"
            if (
                is_word(items, at - 1, "to", "and")
                and not before.unit
                and before.value < one.first.day
            ):
                day = one.first.replace(day=int(before.value))
                one, other, first, joiner, end = (
                    Days(day, day, one.has_year),
                    one,
                    at - 2,
                    at - 1,
                    at - 1,
                )
    opens = is_word(items, first - 1, "between", "from")
    if isinstance(one, Days) and isinstance(other, Days):
        follows = (
            one.last + timedelta(days=1) == other.first
            or other.last + timedelta(days=1) == one.first
        )
        if is_word(items, joiner, "to") or opens or follows:
            one, other = (other, one) if follows and other.last < one.first else (one, other)
            return first - opens, end + 2, Span(one, other)
        raise UnreadableError(
            "Ask about those two dates one at a time, or say “between”.", Telling.UNDERSTOOD
        )
    is_range = is_word(items, joiner, "to") or opens
    if is_range and _is_moment(one) and _is_moment(other):
        return first - opens, end + 2, Span(after=one.at, before=_later(other.at, 1))
    word = item_at(items, at - 1)
    edge = _EDGES.get(word.role) if isinstance(word, Word) else None
    if isinstance(word, Word) and word.role == "compare" and word.value == "<=":
        edge = "<="
    if isinstance(one, Days):
        # "The readings from yesterday" are yesterday's; "from June onwards" is said with "since".
        if edge is None or is_word(items, at - 1, "from"):
            over = isinstance(word, Word) and (
                word.role == "inside" or (word.role == "compare" and is_listed(word, "spanning"))
            )
            return at - over, end, Span(one, one)
        if isinstance(item_at(items, skip(items, end, 1, "in")), Clock) and one.first == one.last:
            raise UnreadableError(
                "I can count from a day, but not from an hour of that day.", Telling.UNDERSTOOD
            )
        return (
            at - 1,
            end,
            Span(one, after_first=edge == ">")
            if ">" in edge
            else Span(None, one, before_last=edge == "<"),
        )
    assert isinstance(one, Clock)
    if one.until is not None:
        if edge and not is_word(items, at - 1, "from"):
            raise stray(one)
        after, until = (clock if clock != time() else None for clock in (one.at, one.until))
        return at, end, Span(after=after, before=until, is_loose=one.is_loose)
    if edge is None:
        return at, end, Span(after=one.at, before=_later(one.at, 60))
    return (
        at - 1,
        end,
        Span(after=one.at) if ">" in edge else Span(before=_later(one.at, edge == "<=")),
    )


def _in_year(days: Days, year: int) -> tuple[date, date]:
    """Raises ValueError for 29 February in a year that has none."""
    first = days.first.replace(year=year)
    if days.first == days.last:
        return first, first
    return first, (first + timedelta(days=32)).replace(day=1) - timedelta(days=1)


def _settled(days: Days, latest: date, recorded: np.ndarray) -> tuple[date, date]:
    """With no year said: the latest one in which there are records then, else the latest past."""
    if days.has_year:
        return days.first, days.last
    years = {latest.year, latest.year - 1}
    if len(recorded):
        years |= set(
            range(*(dates.from_seconds(s).year + i for i, s in enumerate(recorded[[0, -1]])))
        )
    spans = []
    for year in sorted(years, reverse=True):
        with suppress(ValueError):
            spans.append(_in_year(days, year))
    past = [span for span in spans if span[0] <= latest]
    if not past:
        raise UnreadableError("Say which year that date is in.", Telling.UNDERSTOOD)
    # Records that go on to this year make it this year's, even on a day that has none.
    if len(recorded) and dates.from_seconds(recorded[-1]).date() < past[0][0] - timedelta(days=180):
        past = [span for span in past if dates.to_seconds(span[0]) <= recorded[-1]] or past
    ahead = [
        span
        for span in spans
        if len(recorded) and latest < span[0] and dates.to_seconds(span[0]) <= recorded[-1]
    ]
    return (ahead or past)[-1 if ahead else 0]


def period_of(spans: Sequence[Span], values: Values, today: date) -> Period | None:
    recorded = np.sort(values.data[~values.blank])
    parts: dict[str, date | time] = {}
    for span in spans:
        found: dict[str, date | time | None] = {"after": span.after, "before": span.before}
        if span.is_loose and not np.any(recorded % dates.DAY):
            continue
        end = None
        if span.last:
            low, high = _settled(span.last, today, recorded)
            found["end"] = end = low - timedelta(days=1) if span.before_last else high
        if span.first:
            low, high = _settled(span.first, end or today, recorded[:0] if end else recorded)
            found["start"] = high + timedelta(days=1) if span.after_first else low
        for name, value in found.items():
            if value is not None and parts.setdefault(name, value) != value:
                raise UnreadableError(
                    "That names two different periods. Ask about one at a time.", Telling.UNDERSTOOD
                )
    start, end = parts.get("start"), parts.get("end")
    if isinstance(start, date) and isinstance(end, date) and start > end:
        raise UnreadableError("That period ends before it starts.", Telling.UNDERSTOOD)
    if (
        isinstance(start, date)
        and start > today
        and not (len(recorded) and recorded[-1] >= dates.to_seconds(start))
    ):
        raise UnreadableError(
            "That is in the future, and I can only tell what has been recorded.", Telling.UNDERSTOOD
        )
    return Period.model_validate(parts) if parts else None
