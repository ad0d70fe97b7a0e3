"""Dates and times as they are held and shown. All are the site's own wall-clock time."""

from datetime import date, datetime, time, timedelta

DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_MONTHS = "January February March April May June July August September October November December"


def to_seconds(moment: date) -> float:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


def from_seconds(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def read_iso(text: str) -> datetime | None:
    """A year-first date, with or without a time."""
    if len(text) < 10 or text[4] != "-" or text[7] != "-":
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def clock_seconds(clock: time) -> int:
    return clock.hour * 3600 + clock.minute * 60 + clock.second


def spoken(moment: date) -> str:
    """`30 June 2026`, with the time if there is one."""
    day = f"{moment.day} {_MONTHS.split()[moment.month - 1]} {moment.year}"
    if isinstance(moment, datetime) and moment.time() != time():
        return f"{day} at {moment:%H:%M}"
    return day
