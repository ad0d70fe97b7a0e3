"""Whether a column's values add up (feed) or replace one another (pH)."""

from ..lexicon.vocabulary import phrases, sections, singulars
from ..query.fields import Field
from ..words import units
from ..words.text import name_words, singular

_FLOWS = ("feed", "deaths", "harvest", "rainfall", "cost")


def fits_unit(field: Field, unit: str | None) -> bool:
    if unit == "°":
        return field.column.meaning == "temperature"
    return unit is None or units.comparable(field.column.unit, unit)


def is_flow(field: Field) -> bool:
    """Whether the rows add up over time."""
    things = sections()["things"]
    if field.adds_up is False:
        return False
    is_event = _mentions(field.table.name, things["events"])
    if field.column.meaning:
        return is_event or field.column.meaning in _FLOWS
    is_amount = field.table.log is not None and _looks_like_an_amount(field)
    return is_event or is_amount or _mentions(field.column.name, things["flows"])


def adds_up(field: Field) -> bool:
    """Whether all the rows have a total. In a log, head counts do not: each replaces the last."""
    return is_flow(field) or (not field.table.log and bool(field.adds_up))


def _looks_like_an_amount(field: Field) -> bool:
    """`bins`, `diesel_l` and `lime_kg` do; `fleece_weight_kg` does not."""
    words = name_words(field.column.name)
    is_tally = field.column.kind == "integer" and bool(words) and singular(words[-1]) != words[-1]
    is_weighing = _mentions(field.column.name, sections()["meanings"]["weight"])
    return is_tally or fits_unit(field, "L") or (fits_unit(field, "kg") and not is_weighing)


def _mentions(name: str, words: str) -> bool:
    return any((word,) in phrases(words) for word in singulars(tuple(name_words(name))))
