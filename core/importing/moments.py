"""Dates and times as files write them, in any of six languages."""

import re
from datetime import datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from ..words import dates
from ..words.text import fold
from . import wordlists

_CLOCK = r"([0-9]{1,2})[:h]([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)?\s?(?:([ap])\.?\s?m\.?)?"
_ENDS_WITH_CLOCK = re.compile(
    rf"(.*?)(?:^|[\s,t]+){_CLOCK}\s?(?:z|utc|[+-][0-9]{{2}}:?[0-9]{{2}})?"
)
_ALL_NUMBERS = re.compile(r"([0-9]{1,4})([/.-]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?")
_WORDS = re.compile(r"[0-9]+|[a-z]+")
_SERIALS = (29_221, 62_000)
"""The spreadsheet day numbers of 1980 and 2069. Others are more likely some other count of days."""
_LAST_SHORT_YEAR = 49
_LONGEST = 60


class Moment(NamedTuple):
    dmy: datetime | None
    """What it is if the day comes first; None if it cannot."""
    mdy: datetime | None

    @property
    def is_ambiguous(self) -> bool:
        return None not in self and self.dmy != self.mdy

    @property
    def shows(self) -> str | None:
        """The order that it proves."""
        return "mdy" if self.dmy is None else "dmy" if self.mdy is None else None


@cache
def _months() -> dict[str, int]:
    return {
        word: int(n) for n in wordlists.section("months") for word in wordlists.words("months", n)
    }


def _at(year: str, month: str | int, day: str, clock: time) -> datetime | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    try:
        return datetime(
            century + int(year), int(month), int(day), clock.hour, clock.minute, clock.second
        )
    except ValueError:
        return None


def _clock(hour: str, minute: str, second: str | None, half: str | None) -> time | None:
    hours = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
    is_possible = hours < 24 and int(minute) < 60 and int(second or 0) < 60
    return time(hours, int(minute), int(second or 0)) if is_possible else None


def read_clock(text: str) -> time | None:
    parts = re.fullmatch(_CLOCK, fold(text)) if len(text) < _LONGEST else None
    return parts and _clock(*parts.groups())


def read_moment(text: str) -> Moment | None:
    if len(text) > _LONGEST:
        return None
    if (moment := dates.read_iso(text)) is not None:
        return Moment(moment, moment)
    text, clock = fold(text), time()
    if timed := _ENDS_WITH_CLOCK.fullmatch(text):
        text, clock = timed[1], _clock(*timed.groups()[1:])
    if clock is None:
        return None
    if numbers := _ALL_NUMBERS.fullmatch(text):
        first, _, second, third = numbers.groups()
        if len(first) == 4:
            found = Moment(*[_at(first, second, third, clock)] * 2)
        else:
            found = Moment(_at(third, second, first, clock), _at(third, first, second, clock))
    else:
        found = Moment(*[_with_month_name(text, clock)] * 2)
    return found if any(found) else None


def _with_month_name(text: str, clock: time) -> datetime | None:
    said = [word for word in _WORDS.findall(text) if word not in wordlists.words("dates", "idle")]
    months, numbers = (
        [_months()[w] for w in said if w in _months()],
        [w for w in said if w.isdecimal()],
    )
    if len(said) != 3 or len(months) != 1 or len(numbers) != 2:
        return None
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return _at(year, months[0], day, clock)


def read_day_number(number: float) -> datetime | None:
    """A spreadsheet's count of days, or 20260630."""
    if _SERIALS[0] <= number <= _SERIALS[1]:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * dates.DAY))
    if 19_000_101 <= number <= 21_001_231 and number == int(number):
        digits = str(int(number))
        return _at(digits[:4], digits[4:6], digits[6:], time())
    return None
