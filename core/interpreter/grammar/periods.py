"""The grammar of "when", and its meaning for a column of dates."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import TypeGuard

import numpy as np

from ...lexicon.tags import Clock, Days, Name, Number, Tag, Word
from ...lexicon.vocabulary import is_listed, phrases, sections
from ...project.values import Values
from ...query.query import Period
from ...words import dates
from ..phrases import Span, Telling, UnreadableError, covering, is_word, item_at, skip, stray

_EVENING = time(18)
_DAWN = time(6)
_A_DAY = timedelta(days=1)
_LONG_AGO = timedelta(days=180)
_EDGES = {"since": ">=", "from": ">=", "after": ">", "before": "<", "until": "<=", "to": "<="}


def join_periods(
    items: list[Tag], is_dated: Callable[[Name], bool], is_once: Callable[[Name], bool]
) -> list[Tag]:
    """`is_once` tells a register's date, which is the last one anyway, from a log's."""
    at = 0
    while at < len(items):
        if isinstance(items[at], Days | Clock):
            first, end, span = _span_at(items, at)
            lead = skip(items, first - 1, -1, "be", "was", "in", "from", "of", "with")
            if isinstance(name := item_at(items, lead), Name) and is_dated(name):
                is_last_done = is_word(items, lead - 1, "last") and is_word(items, lead - 2, "was")
                first, span = lead - (is_last_done and is_once(name)), replace(span, name=name)
            elif isinstance(name := item_at(items, end), Name) and (
                name.meaning == "birth" or _names_its_day(name, is_dated)
            ):
                end, span = end + 1, replace(span, name=name)  # "April born lambs"
            elif item_at(items, end) == Word("step", "month") and span.has_days:
                end += 1  # "June month"
            items[first:end] = [replace(span, **covering(items[first:end]))]
            at = first
        at += 1
    return items


def _names_its_day(name: Name, is_dated: Callable[[Name], bool]) -> bool:
    """ "The 4 August test day" """
    last = tuple(name.text.lower().split()[1:][-1:])
    return last in phrases(sections()["time"]["date_words"]) and is_dated(name)


def _later(clock: time, seconds: int) -> time:
    return (datetime.combine(date.min, clock) + timedelta(seconds=seconds)).time()


def _is_moment(item: Tag | None) -> TypeGuard[Clock]:
    return isinstance(item, Clock) and item.until is None


def _span_at(items: list[Tag], at: int) -> tuple[int, int, Span]:
    """The period around the date or time at `at`: where it starts and ends in `items`."""
    if found := _range_at(items, at):
        return found
    one, word = items[at], item_at(items, at - 1)
    edge = _EDGES.get(word.role) if isinstance(word, Word) else None
    if word == Word("compare", "<="):
        edge = "<="
    if isinstance(one, Clock):
        return _clock_span(items, at, one, edge)
    assert isinstance(one, Days)
    later = item_at(items, at + 1)
    if edge is None and isinstance(later, Word) and is_listed(later, "open_ended"):
        return at, at + 2, Span(one) if later.value == ">=" else Span(None, one)  # "2023 or later"
    # "The readings from yesterday" are yesterday's; "from June onwards" is said with "since".
    if edge is None or is_word(items, at - 1, "from"):
        is_led = isinstance(word, Word) and (word.role == "inside" or is_listed(word, "spanning"))
        return at - is_led, at + 1, Span(one, one)
    if isinstance(item_at(items, skip(items, at + 1, 1, "in")), Clock) and one.first == one.last:
        raise UnreadableError(
            "I can count from a day, but not from an hour of that day.", Telling.UNDERSTOOD
        )
    if ">" in edge:
        return at - 1, at + 1, Span(one, after_first=edge == ">")
    return at - 1, at + 1, Span(None, one, before_last=edge == "<")


def _range_at(items: list[Tag], at: int) -> tuple[int, int, Span] | None:
    """from May to June; 5 to 10 June; between 06:00 and 09:00"""
    one, first = items[at], at
    other = item_at(items, at + 2) if is_word(items, at + 1, "to", "and", "or") else None
    other = _later_day(items, at) or other
    if earlier := _earlier_day(items, at):
        one, other, first = earlier, one, at - 2
    opens = is_word(items, first - 1, "between", "from")
    is_range = opens or is_word(items, first + 1, "to")
    start, end = first - opens, first + 3
    if is_range and _is_moment(one) and _is_moment(other):
        return start, end, Span(after=one.at, before=_later(other.at, 1))
    if not (isinstance(one, Days) and isinstance(other, Days)):
        return None
    if other.last + _A_DAY == one.first:  # "today and yesterday"
        return start, end, Span(other, one)
    if is_range or one.last + _A_DAY == other.first:
        return start, end, Span(one, other)
    raise UnreadableError(
        "Ask about those two dates one at a time, or say “between”.", Telling.UNDERSTOOD
    )


def _later_day(items: list[Tag], at: int) -> Days | None:
    """The 15 March of "March 1 to 15"."""
    days, number = items[at], item_at(items, at + 2)
    if not (isinstance(days, Days) and isinstance(number, Number) and is_word(items, at + 1, "to")):
        return None
    is_bare = not isinstance(item_at(items, at + 3), Days | Name) and not number.unit
    if (
        is_bare
        and days.first == days.last
        and number.value > days.first.day
        and days.text[0].isalpha()
    ):
        with suppress(ValueError):
            day = days.first.replace(day=int(number.value))
            return Days(day, day, days.has_year)
    return None


def _earlier_day(items: list[Tag], at: int) -> Days | None:
    """The 5 June of "5 to 10 June"."""
    days, number = items[at], item_at(items, at - 2)
    if not (
        isinstance(days, Days)
        and isinstance(number, Number)
        and is_word(items, at - 1, "to", "and")
    ):
        return None
    if is_word(items, at - 3, "be", "not", "compare"):  # "pH is 5 up to 21 May"
        return None
    if days.first != days.last or number.unit or not 1 <= number.value < days.first.day:
        return None
    day = days.first.replace(day=int(number.value))
    return Days(day, day, days.has_year)


def _clock_span(items: list[Tag], at: int, clock: Clock, edge: str | None) -> tuple[int, int, Span]:
    if clock.until is not None:
        if edge and not is_word(items, at - 1, "from"):
            raise stray(clock)
        after, until = (one if one != time() else None for one in (clock.at, clock.until))
        return at, at + 1, Span(after=after, before=until, is_loose=clock.is_loose, is_a_part=True)
    if edge is None:
        return at, at + 1, Span(after=clock.at, before=_later(clock.at, 60))
    if ">" in edge:
        return at - 1, at + 1, Span(after=clock.at)
    return at - 1, at + 1, Span(before=_later(clock.at, edge == "<="))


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
    ends = [dates.from_seconds(s).date() for s in recorded[[0, -1]]] if len(recorded) else []
    years = {latest.year, latest.year - 1, *(range(ends[0].year, ends[1].year + 1) if ends else ())}
    spans = []
    for year in sorted(years, reverse=True):
        with suppress(ValueError):
            spans.append(_in_year(days, year))
    past = [span for span in spans if span[0] <= latest]
    if not past:
        raise UnreadableError("Say which year that date is in.", Telling.UNDERSTOOD)
    begun = [span for span in spans if ends and span[0] <= ends[1]]
    if ahead := [span for span in begun if span[0] > latest]:
        return ahead[-1]
    # Records that go on to this year make it this year's, even on a day that has none.
    are_old = bool(begun) and ends[1] < past[0][0] - _LONG_AGO
    return begun[0] if are_old else past[0]


def _evening_of(clocks: np.ndarray) -> time:
    """When this farm's evening starts: a round at five is the evening one, if none is later."""
    early = time(sections()["time"]["early_evening"])
    is_early = dates.clock_seconds(early) <= clocks.max() < dates.clock_seconds(_EVENING)
    return early if is_early else _EVENING


def _is_split_by_midnight(clocks: np.ndarray) -> bool:
    """Whether a night's readings are in the small hours, and not just in the evening."""
    is_early = (clocks > 0) & (clocks < dates.clock_seconds(_DAWN))
    return bool(is_early.any()) or not np.any(clocks >= dates.clock_seconds(_EVENING))


def period_of(spans: Sequence[Span], values: Values, today: date) -> Period | None:
    recorded = np.sort(values.data[~values.blank])
    parts: dict[str, date | time] = {}
    for span in spans:
        found: dict[str, date | time | None] = {"after": span.after, "before": span.before}
        if is_listed(span, "last_night") and _is_split_by_midnight(recorded % dates.DAY):
            why = "Last night has two dates. Ask about yesterday evening, or this morning."
            raise UnreadableError(why, Telling.UNDERSTOOD)
        if span.is_loose and not np.any(recorded % dates.DAY):
            continue
        if span.is_a_part and span.after == _EVENING and not span.before and len(recorded):
            found["after"] = _evening_of(recorded % dates.DAY)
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
    newest = dates.from_seconds(recorded[-1]).date() if len(recorded) else today
    if isinstance(start, date) and start > max(today, newest):
        raise UnreadableError(
            "That is in the future, and I can only tell what has been recorded.", Telling.UNDERSTOOD
        )
    return Period.model_validate(parts) if parts else None
