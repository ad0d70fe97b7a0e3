"""Finds dates, periods and times of day in a question."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time, timedelta
from functools import cache

from .tags import Clock, Days, Number, Tag, Word
from .vocabulary import Key, phrases, sections, singulars

ANY_YEAR = 2000  # A leap year, so that 29 February can be said.
_SLASHED = re.compile(r"([0-9]{1,2})/([0-9]{1,2})/([0-9]{4})")
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.]([0-9]{2})(?::([0-9]{2}))?)?")
_YEARS_AHEAD = 60
"""A lease may run so long. A bare number beyond it is an amount."""
_STEP_DAYS = {"day": 1, "week": 7, "fortnight": 14}

Found = Iterator[tuple[int, tuple[Tag, ...]]]


def _take(words: Sequence[str], at: int, said: str) -> int | None:
    """Where one of these phrases ends, if it starts here."""
    ends = [at + len(key) for key in phrases(said) if tuple(words[at : at + len(key)]) == key]
    return max(ends, default=None)


def _whole(words: Sequence[str], at: int, low: int, high: int) -> int | None:
    word = words[at] if at < len(words) else ""
    spelt = phrases(sections()["numbers"]["words"])
    is_digits = word.isascii() and word.isdecimal() and len(word) <= 4
    number = int(word) if is_digits else spelt.index((word,)) if (word,) in spelt else None
    return number if number is not None and low <= number <= high else None


def _place_in(names: list[str], words: Sequence[str], at: int) -> int | None:
    return next((i for i, said in enumerate(names) if _take(words, at, said)), None)


@cache
def _steps() -> dict[Key, str]:
    said = sections()["time"]["steps"]
    return {key: step for step, words in said.items() for key in phrases(words)}


def time_step(key: Key) -> str | None:
    return _steps().get(singulars(key))


def _month(year: int, month: int, has_year: bool = True) -> Days:
    return Days(date(year, month, 1), date(year, month, monthrange(year, month)[1]), has_year)


def _months_back(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _back(today: date, step: str, count: int) -> date:
    if step in _STEP_DAYS:
        return today - timedelta(days=_STEP_DAYS[step] * count)
    return _months_back(today, count * (12 if step == "year" else 1))


def _containing(day: date, step: str) -> Days:
    if step == "week":
        monday = day - timedelta(days=day.weekday())
        return Days(monday, monday + timedelta(days=6))
    if step == "month":
        return _month(day.year, day.month)
    return Days(date(day.year, 1, 1), date(day.year, 12, 31)) if step == "year" else Days(day, day)


def find_times(words: Sequence[str], at: int, today: date) -> Found:
    """Each reading that starts at this word: where it ends, and its tags."""
    finders = (
        _written_dates,
        _named_dates,
        _parts_of_periods,
        _starts,
        _ends,
        _relative_dates,
        _clocks,
    )
    for finder in finders:
        # 31 June is no date, so its words are left over and the question is not answered.
        with suppress(ValueError, OverflowError):
            yield from finder(words, at, today)


def _written_dates(words: Sequence[str], at: int, today: date) -> Found:
    word = words[at]
    if len(word) == 10 and word[4] == "-":
        yield at + 1, (Days(date.fromisoformat(word), date.fromisoformat(word)),)
    elif parts := _SLASHED.fullmatch(word):
        one, other, year = map(int, parts.groups())
        for day, month in {(one, other), (other, one)}:  # Both ways tie, so the asker is asked.
            if month <= 12:
                yield at + 1, (Days(date(year, month, day), date(year, month, day)),)
    elif words[at + 1 : at + 2] == ["/"] and not any("/" in one for one in words[at + 3 : at + 4]):
        one, other = (_whole(words, place, 1, 31) or 0 for place in (at, at + 2))
        month, day = sorted((one, other))
        if 0 < month <= 12 < day:  # With no year, only where it reads one way.
            yield at + 3, (Days(date(ANY_YEAR, month, day), date(ANY_YEAR, month, day), False),)
    elif len(word) == 4 and (year := _whole(words, at, 1800, today.year + _YEARS_AHEAD)):
        yield at + 1, (Days(date(year, 1, 1), date(year, 12, 31), cost=0.4),)


def _named_dates(words: Sequence[str], at: int, today: date) -> Found:
    vocabulary = sections()["time"]
    suffixes = sections()["numbers"]["suffixes"]
    for said, (month, day) in vocabulary["feasts"].items():
        if end := _take(words, at, said):
            yield end, (Days(date(ANY_YEAR, month, day), date(ANY_YEAR, month, day), False),)
    day, end = _whole(words, at, 1, 31), at
    if day:
        end = _take(words, at + 1, suffixes) or at + 1
        if end > at + 1 and _take(words, end, sections()["roles"]["to"] + "|and"):
            yield end, (Number(day),)  # The "1st" of "1st to 15th May"
        end = _take(words, end, vocabulary["of"]) or end
    month = _place_in(vocabulary["months"], words, end)
    if month is None:
        return
    end += 1
    if not day and (day := _whole(words, end, 1, 31)):
        yield end, (_month(ANY_YEAR, month + 1, has_year=False),)
        end = _take(words, end + 1, suffixes) or end + 1
    after_comma = _take(words, end, f",|{vocabulary['of']}") or end
    year = _whole(words, after_comma, 1800, 2200)
    end = after_comma + 1 if year else end
    for said, back in ((vocabulary["this"], 0), (vocabulary["previous"], 1)):
        if (
            not year
            and (next_word := _take(words, end, said))
            and time_step(tuple(words[next_word:][:1])) == "year"
        ):
            year, end = today.year - back, next_word + 1
    if day:
        moment = date(year or ANY_YEAR, month + 1, day)
        yield end, (Days(moment, moment, year is not None),)
    else:
        yield end, (_month(year or ANY_YEAR, month + 1, year is not None),)


def _quarter(year: int, number: int) -> Days:
    return Days(date(year, 3 * number - 2, 1), _month(year, 3 * number).last)


def _parts_of_periods(words: Sequence[str], at: int, today: date) -> Found:
    """Q1; last quarter; the first half of 2026; the first week of May"""
    vocabulary, now = sections()["time"], (today.month + 2) // 3
    for said, back in ((vocabulary["this"], 0), (vocabulary["previous"], 1)):
        end = _take(words, at, said)
        if end and (end := _take(words, end, vocabulary["quarter"])):
            year, number = divmod(today.year * 4 + now - 1 - back, 4)
            if not _take(words, end, vocabulary["of"]):
                yield end, (_quarter(year, number + 1),)
    ordinals = [key[0] for key in phrases(sections()["numbers"]["ordinals"])[:4]]
    if re.fullmatch("q[1-4]", words[at]):
        number, part, end = int(words[at][1]), vocabulary["quarter"], at + 1
    elif words[at] in ordinals and at + 1 < len(words):
        number, part, end = ordinals.index(words[at]) + 1, words[at + 1], at + 2
    else:
        return
    after = _take(words, end, vocabulary["of"]) or end
    year = _whole(words, after, 1800, 2200)
    for said, back in ((vocabulary["this"], 0), (vocabulary["previous"], 1)):
        if (step := _take(words, after, said)) and time_step(tuple(words[step:][:1])) == "year":
            year, after = today.year - back, step
    if part == vocabulary["quarter"]:
        # A plot may be called Q1, so the bare word is the less likely reading.
        days = _quarter(year or today.year - (number > now), number)
        yield after + 1 if year else end, (replace(days, cost=0 if year or end > at + 1 else 3),)
    elif part == vocabulary["half"] and year and number <= 2:
        yield (
            after + 1,
            (Days(_quarter(year, 2 * number - 1).first, _quarter(year, 2 * number).last),),
        )
    elif time_step((part,)) == "week" and after > end:
        for stop, (month,) in _named_dates(words, after, today) if after < len(words) else ():
            if isinstance(month, Days) and month.first != month.last:
                year = (
                    month.first.year
                    if month.has_year
                    else today.year - (month.first.month > today.month)
                )
                first = date(year, month.first.month, 7 * number - 6)
                yield stop, (Days(first, first + timedelta(days=6)),)


def _starts(words: Sequence[str], at: int, today: date) -> Found:
    """ "Since the start of July" counts from its first day. "At the start" names no one day."""
    vocabulary = sections()["time"]
    start = _take(words, at, vocabulary["start"])
    if not (start and at and start < len(words) and _take(words, at - 1, vocabulary["since"])):
        return
    after = _take(words, start, vocabulary["the"])
    if after and (step := time_step(tuple(words[after : after + 1]))) in ("week", "month", "year"):
        first = _containing(today, step).first
        yield after + 1, (Days(first, first),)
    for end, (days, *rest) in find_times(words, start, today):
        if isinstance(days, Days) and days.first != days.last and not rest:
            yield end, (replace(days, last=days.first),)


def _ends(words: Sequence[str], at: int, today: date) -> Found:
    """ "Before the end of 2026" takes in all of that year."""
    vocabulary = sections()["time"]
    start = _take(words, at, vocabulary["end"])
    if not start or start >= len(words):
        return
    lead = _take(words, start, f"{vocabulary['the']}|{vocabulary['this']}")
    if lead and (step := time_step(tuple(words[lead : lead + 1]))) in ("week", "month", "year"):
        yield lead + 1, (Word("until"), _containing(today, step))
        return
    for end, (days, *rest) in find_times(words, start, today):
        if isinstance(days, Days) and days.first != days.last and not rest:
            yield end, (Word("until"), days)


def _relative_dates(words: Sequence[str], at: int, today: date) -> Found:
    vocabulary = sections()["time"]
    for said, back in vocabulary["days_ago"].items():
        if end := _take(words, at, said):
            yield end, (_containing(today - timedelta(days=back), "day"),)
    if (count := _whole(words, at, 1, 9999)) and (end := _take(words, at + 2, vocabulary["ago"])):
        step = time_step((words[at + 1],))
        if step in _STEP_DAYS:
            yield end, (_containing(_back(today, step, count), "day"),)
    for edge, said in vocabulary["how_long_ago"].items():  # "more than 2 years ago"
        start = _take(words, at, said) or len(words)
        count = (
            1
            if _take(words, start, sections()["shades"]["indefinite"])
            else _whole(words, start, 1, 9999)
        )
        step = time_step(tuple(words[start + 1 : start + 2]))
        if (
            count
            and step
            and step != "hour"
            and (end := _take(words, start + 2, vocabulary["ago"]))
        ):
            yield end, (Word(edge), _containing(_back(today, step, count), "day"))
    this, previous, past = (_take(words, at, vocabulary[w]) for w in ("this", "previous", "past"))
    start = past or previous or this or at
    if (weekday := _place_in(vocabulary["weekdays"], words, start)) is not None:
        back = (today.weekday() - weekday) % 7 or (7 if past or previous else 0)
        yield start + 1, (_containing(today - timedelta(days=back), "day"),)
    if start == at or start >= len(words):
        return
    if (month := _place_in(vocabulary["months"], words, start)) is not None and not past:
        earlier = not this and month + 1 >= today.month
        yield start + 1, (_month(today.year - earlier, month + 1),)
    if this and (
        part := _part_of_day(words[start], is_loose=words[start] == next(iter(vocabulary["parts"])))
    ):
        yield start + 1, (Days(today, today), part)
    if previous and _take(words, start, vocabulary["night"]):
        yesterday = _containing(today - timedelta(days=1), "day")
        yield start + 1, (yesterday, Clock(time(vocabulary["parts"]["evening"][0]), time()))
    count = _whole(words, start, 1, 9999)
    step = time_step(tuple(words[start + bool(count) :][:1]))
    end = start + bool(count) + 1
    if step is None or step == "hour" or (this and count):
        return
    if count or past or step == "fortnight":
        yield end, (Days(_back(today, step, count or 1) + timedelta(days=1), today),)
    elif this:
        yield end, (Days(_containing(today, step).first, today),)
    elif step != "day":
        yield end, (_containing(_back(today, step, 1), step),)


def _part_of_day(word: str, is_loose: bool = False) -> Clock | None:
    hours = sections()["time"]["parts"].get(word)
    return Clock(time(hours[0]), time(hours[1] % 24), is_loose) if hours else None


def _clocks(words: Sequence[str], at: int, today: date) -> Found:
    vocabulary = sections()["time"]
    if part := _part_of_day(words[at]):
        yield at + 1, (part,)
    if words[at] in vocabulary["clocks"]:
        yield at + 1, (Clock(time(vocabulary["clocks"][words[at]])),)
    if parts := _CLOCK.fullmatch(words[at]):
        hour, minute, second = (int(part or 0) for part in parts.groups())
        morning, evening = (_take(words, at + 1, vocabulary[half]) for half in ("am", "pm"))
        if (end := morning or evening) and hour <= 12:
            yield end, (Clock(time(hour % 12 + 12 * bool(evening), minute, second)),)
        elif ":" in words[at]:
            yield at + 1, (Clock(time(hour, minute, second)),)
