"""New figures that are most likely slips, in columns whose meaning sets no bounds."""

from datetime import date

from ...lexicon.vocabulary import sections
from ...query.fields import Field
from ...words import units
from ...words.meanings import known
from ...words.numbers import exact, with_unit
from ...words.text import name_words
from .amounts import holds_years, is_flow, mentions

_FEWEST_KNOWN = 10
_HOURS_IN_A_DAY = 24
_FAR_ABOVE, _FAR_ABOVE_AN_AMOUNT = 4, 12
_SIGNED = ("temperature", "elevation", "easting", "northing", "longitude", "latitude", "growth")


def doubt_of(held: Field, value: float, unit: str | None, today: date) -> str | None:
    column, recorded = held.column, held.own.data[~held.own.blank]
    if (
        not column.is_number
        or not (column.is_quantity or holds_years(held))
        or not len(recorded)
        or column.meaning in _SIGNED
    ):
        return None
    if unit and not units.comparable(unit, column.unit):
        return None
    value = units.convert(value, unit, column.unit) if unit and column.unit else value
    if column.sense and column.sense.why_impossible(value, column.unit):
        return None  # That is refused outright.
    low, high = float(recorded.min()), float(recorded.max())
    said = with_unit(exact(value), column.unit)
    if holds_years(held) and column.meaning in ("birth", "planted") and value > today.year:
        return f"{said} is in the future."
    if "ph" in name_words(column.name) and (why := known()["ph"].why_impossible(value, None)):
        return why
    is_signed = mentions(column.name, sections()["things"]["signed"])
    if value < 0 <= low and (not is_signed or (column.unit == "%" and low > 0)):
        return f"{said} is below zero, which no {held.label} here is."
    if column.unit == "%" and high <= 100 < value and column.meaning != "oxygen_saturation":
        return f"{said} is more than the whole."
    if column.unit == "h" and held.table.log and high <= _HOURS_IN_A_DAY < value:
        return f"{said} is more than a day has."
    far = _FAR_ABOVE_AN_AMOUNT if is_flow(held) else _FAR_ABOVE
    if len(recorded) >= _FEWEST_KNOWN and value > far * high > 0:
        highest = with_unit(exact(high), column.unit)
        return f"{said} is far above the highest {held.label} on record, {highest}."
    return None
