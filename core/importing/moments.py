"""Dates and times as files write them, in any of six languages."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone
from functools import cache
from typing import NamedTuple

from ..words import dates
from ..words.text import fold
from . import wordlists

_CLOCK = r"([0-9]{1,2})[:h.]([0-9]{2})(?:[:.]([0-9]{2})(?:[.,][0-9]+)?)?\s?(?:([ap])\.?\s?m\.?)?"
_ENDS_WITH_CLOCK = re.compile(
    rf"(.*?)[\s,t]+{_CLOCK}\s?(z|utc|gmt|(?:utc|gmt)?[+-][0-9]{{2}}:?[0-9]{{2}})?"
)
_DOTTED_CLOCK = re.compile(r"[0-9]{2}[.,][0-9]")
_SHORT_YEARS = re.compile(r"([0-9]{2})[/.-][0-9]{1,2}[/.-]([0-9]{2})(?![0-9])")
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
        return datetime.combine(date(century + int(year), int(month), int(day)), clock)
    except ValueError:
        return None


def _clock(hour: str, minute: str, second: str | None, half: str | None) -> time | None:
    hours = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
    is_possible = hours < 24 and int(minute) < 60 and int(second or 0) < 60
    return time(hours, int(minute), int(second or 0)) if is_possible else None


def _in_zone(clock: time | None, zone: str | None) -> time | None:
    if clock is None or zone is None:
        return clock
    digits = re.sub("[^0-9]", "", zone) or "0000"
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    if offset.days:
        return None
    return clock.replace(tzinfo=timezone(-offset if "-" in zone else offset))


def read_clock(text: str) -> time | None:
    parts = re.fullmatch(_CLOCK, fold(text)) if len(text) < _LONGEST else None
    return parts and _clock(*parts.groups())


def read_moment(text: str) -> Moment | None:
    if len(text) > _LONGEST:
        return None
    # ISO 8601 would take 06.30 for a fraction of an hour, but it is how Indonesia writes 06:30.
    if not _DOTTED_CLOCK.match(text, 11) and (moment := dates.read_iso(text)) is not None:
        # To the nearest second, as a workbook's are, so that both exports of one survey agree.
        if moment.microsecond >= 500_000 and moment.year < 9999:
            moment += timedelta(seconds=1)
        return Moment(*[moment.replace(microsecond=0)] * 2)
    text, clock = fold(text), time()
    if not _ALL_NUMBERS.fullmatch(text) and (timed := _ENDS_WITH_CLOCK.fullmatch(text)):
        text, clock = timed[1], _in_zone(_clock(*timed.groups()[1:5]), timed[6])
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


def read_year_first(text: str) -> datetime | None:
    """26/05/02 as the 2nd of May 2026."""
    moment = read_moment(f"20{text}") if _SHORT_YEARS.match(text) else None
    return moment.dmy if moment else None


def might_be_year_first(texts: Sequence[str]) -> bool:
    """Whether the last number changes more than the first, as a day would."""
    ends = [found.groups() for text in texts if (found := _SHORT_YEARS.match(text))]
    firsts, lasts = {first for first, _ in ends}, {last for _, last in ends}
    return len(firsts) < len(lasts) and all(map(read_year_first, texts))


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
