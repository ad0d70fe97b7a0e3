"""Whether a column's values add up (feed) or replace one another (pH)."""

import numpy as np

from ...lexicon.vocabulary import phrases, sections, singulars
from ...project.catalogue import Column
from ...project.snapshot import Table
from ...query.fields import Field
from ...words import units
from ...words.glossary import in_english
from ...words.meanings import known, split_unit
from ...words.text import name_words, singular
from ..levels import is_stock_held

_YEARS = range(1500, 2200)
_FLOWS = ("feed", "deaths", "harvest", "rainfall", "cost", "duration")


def fits_unit(field: Field, unit: str | None) -> bool:
    if unit == "°":
        return field.column.meaning == "temperature" or units.comparable(field.column.unit, "°C")
    return unit is None or units.comparable(field.column.unit, unit)


def is_headed_in(field: Field, unit: str | None) -> bool:
    """The "h" of `latency_h` is too slight to go on, until someone asks in hours."""
    *words, last = ["", *name_words(field.column.name)]
    is_open = not field.column.unit and len(words) > 1 and "per" not in words
    return (
        is_open
        and "/" not in field.column.name
        and unit is not None
        and units.symbol_for(last) == unit
    )


def holds_events(table: Table) -> bool:
    things = sections()["things"]
    has_dealer = any(mentions(column.name, things["dealers"]) for column in table.layer.columns)
    is_numbered = bool(table.log and table.layer.key) and not mentions(
        table.name, things["measurings"]
    )
    is_deal = (has_dealer or is_numbered) and table.time is not None and table.shapes is None
    is_produce = len(name_words(table.layer.noun.removesuffix(" entry"))) <= 1 and mentions(
        table.name, things["clipped"]
    )
    return (
        mentions(table.name, things["events"])
        or lists_sightings(table)
        or is_produce
        or (is_deal and not table.layer.meaning("diameter"))
    )


def lists_sightings(table: Table) -> bool:
    """Each row is so many of one species, seen once."""
    layer = table.layer
    is_of_wildlife = layer.meaning("species") and layer.meaning("head_count") and table.time
    return (
        bool(is_of_wildlife)
        and mentions(table.name, sections()["things"]["sightings"])
        and not layer.meaning("diameter")
    )


def holds_others(table: Table) -> bool:
    """A pond or a pen does. A `flock` with an ear tag for each row is a list of sheep."""
    things, layer = sections()["things"], table.layer
    is_one_each = mentions(table.name, things["groups"]) and mentions(
        layer.key or "", things["tags"]
    )
    return mentions(table.name, things["holders"]) and not is_one_each


def lists_the_dead(table: Table) -> bool:
    """Whether each row is one animal that died."""
    has_tally = any(
        one.kind == "integer" and one.is_quantity and not one.unit for one in table.layer.columns
    )
    return mentions(table.name, sections()["things"]["losses"]) and not has_tally


def lists_one_each(table: Table) -> bool:
    """Whether each row of some events is one animal: a trap's catches, with their sex."""
    layer = table.layer
    has_tally = any(
        one.kind == "integer" and one.is_quantity and not one.unit for one in layer.columns
    )
    is_of_animals = layer.meaning("species") and layer.meaning("sex")
    return bool(is_of_animals) and holds_events(table) and not has_tally


def is_flow(field: Field) -> bool:
    """Whether the rows add up over time."""
    things = sections()["things"]
    if not field.column.is_number or holds_years(field):
        return False
    if (
        field.column.meaning == "weight"
        and field.column.unit == "g"
        and lists_one_each(field.table)
    ):
        return False
    if mentions(field.column.name, things["periods"]):
        return False  # Each dose has the same withdrawal period.
    is_a_lot = mentions(field.column.name, f"{things['pieces']}|{things['quantities']}")
    is_looked_at = mentions(field.table.name, things["measurings"]) or is_stock_held(field.column)
    if field.column.meaning == "head_count" and is_a_lot and field.table.log and not is_looked_at:
        return True  # Each day's `pieces` are new ones.
    if is_takings(field):
        return True
    is_timed = field.table.log and is_a_time(field)
    if is_timed and field.adds_up is None and mentions(field.column.name, things["labours"]):
        return True
    if field.adds_up is None and mentions(field.column.name, things["poured"]):
        return field.column.unit != "%" and "/" not in (field.column.unit or "")
    if (
        field.adds_up is False
        or field.column.unit == "%"
        or (field.adds_up is None and fits_unit(field, "m") and field.column.unit)
    ):
        return False
    is_event = holds_events(field.table)
    if (
        not field.column.meaning
        and field.column.unit
        and mentions(field.table.name, things["spot_checks"])
    ):
        return False
    if field.column.meaning:
        return is_event or field.column.meaning in _FLOWS
    is_amount = (
        field.table.time is not None and field.table.shapes is None and _looks_like_an_amount(field)
    )
    return (
        (is_event and _may_be_an_amount(field))
        or is_amount
        or mentions(field.column.name, f"{things['flows']}|{things['spoilt']}")
    )


def holds_years(field: Field) -> bool:
    if (
        not mentions(field.column.name, sections()["time"]["year_headers"])
        or field.column.kind != "integer"
    ):
        return False
    recorded = field.own.data[~field.own.blank]
    return bool(((recorded > _YEARS.start) & (recorded < _YEARS.stop)).all())


def is_a_time(field: Field) -> bool:
    return units.kind_of(field.column.unit or "") == "duration"


def is_takings(field: Field) -> bool:
    """The price of a sale is what it brought in, where each sale is of one thing."""
    layer = field.table.layer
    if field.column.meaning != "price" or "per" in name_words(field.column.name):
        return False
    others = [one for one in layer.columns if one.is_quantity and one != field.column]
    is_of_one = all(units.kind_of(one.unit or "") == "length" for one in others)
    return is_of_one and "/" not in field.column.name and holds_events(field.table)


def is_state(field: Field) -> bool:
    """Whether each row of a log replaces the last: a pH, or that a tree is alive."""
    is_a_status = field.column.meaning in ("status", "health") and not holds_events(field.table)
    return is_a_status or (field.column.is_quantity and not is_flow(field))


def _may_be_an_amount(field: Field) -> bool:
    """Of a harvest's columns, `bins` and `qty` are, but `brix` and `SCC` are not."""
    if field.column.unit:
        return units.kind_of(field.column.unit) not in ("temperature", "concentration")
    words = name_words(field.column.name)
    is_counted = any(_is_plural(word) or word.endswith("ed") for word in words)
    return is_counted or mentions(field.column.name, sections()["things"]["amounts"])


def adds_up(field: Field) -> bool:
    """Whether all the rows have a total. In a log, head counts do not: each replaces the last."""
    is_extent = bool(field.column.unit) and (fits_unit(field, "L") or fits_unit(field, "ha"))
    is_tally = field.column.meaning is None and (is_extent or _is_a_tally(field))
    has_trunks = any(map(field.table.layer.meaning, ("diameter", "girth")))
    is_census = has_trunks and bool(field.adds_up)
    is_net = split_unit(field.column.name)[0][:1] in (["net"], ["nett"], ["gross"])
    is_tally |= tuple(split_unit(field.column.name)[0]) in phrases(sections()["things"]["bulks"])
    is_tally |= is_stock_held(field.column) or (
        is_net and units.comparable(field.column.unit, "kg")
    )
    is_tally |= units.comparable(field.column.unit, "kg") and mentions(
        field.column.name, sections()["things"]["crop_words"]
    )
    return is_flow(field) or is_census or (not field.table.log and (field.adds_up or is_tally))


def repeated_for(field: Field) -> Column | None:
    """The `stratum`, for a `stratum_area` that each of its plots repeats."""
    table, words = field.table, singulars(tuple(name_words(field.column.name)))
    if field.formula or field.column.name not in table.values or len(words) < 2:
        return None
    for column in table.layer.columns:
        is_whose = singulars(tuple(name_words(column.name))) == words[:1] and not column.is_quantity
        if is_whose and not (owners := table.values[column.name]).is_unique:
            pairs = np.column_stack([owners.classes[0], field.own.classes[0]])
            if len(np.unique(pairs, axis=0)) == len(np.unique(owners.classes[0])):
                return column
    return None


def direction_of(table: Table) -> Column | None:
    """The column that tells what came in from what went out."""
    ways = [set(phrases(sections()["things"][way])) for way in ("inward", "outward")]
    for column in table.layer.columns if table.time else ():
        if column.kind == "text" and not table.values[column.name].has_more_distinct_than(10):
            said = (
                column.codes.get(str(one), str(one)) for one in table.values[column.name].distinct
            )
            words = {singulars(tuple(name_words(one))) for one in said}
            if all(words & way for way in ways):
                return column
    return None


def is_a_flag(field: Field) -> bool:
    said = {str(value).lower() for value in field.own.distinct[:3]}
    return field.column.kind == "boolean" or said in ({"yes", "no"}, {"y", "n"})


def is_liveweight(field: Field) -> bool:
    """Each animal's own, which adds up when a total is plainly wanted."""
    return field.column.meaning == "weight" and not field.table.log


def _is_a_tally(field: Field) -> bool:
    """Whole numbers under a plural: `bins`, `stems_removed`."""
    is_whole = field.column.kind == "integer" and field.column.is_quantity and not field.column.unit
    return is_whole and any(map(_is_plural, name_words(field.column.name)))


def _is_plural(word: str) -> bool:
    """The `000s` of a column in thousands is not."""
    return word.isalpha() and singular(word) != word


def is_a_grade(field: Field) -> bool:
    """A strength, a score or a year, which has no total."""
    said = tuple(word for word in split_unit(field.column.name)[0] if word.isalpha())
    is_listed = said[-1:] in phrases(sections()["things"]["grades"])
    return field.adds_up is None and (is_listed or holds_years(field))


def _looks_like_an_amount(field: Field) -> bool:
    """`bins`, `diesel_l` and `lime_kg` do; `fleece_weight_kg` does not."""
    is_weighing = mentions(field.column.name, sections()["meanings"]["weight"])
    return (
        _is_a_tally(field) or fits_unit(field, "L") or (fits_unit(field, "kg") and not is_weighing)
    )


def mentions(name: str, words: str) -> bool:
    said = name_words(name)
    return any((word,) in phrases(words) for word in singulars((*said, *in_english(said))))


def is_a_place_name(field: Field) -> bool:
    """A `transect` or a `plot` that every row has."""
    places = "|".join(known()["identifier"].hints or ())
    is_named = singulars(tuple(name_words(field.column.name))) in phrases(places)
    return is_named and not field.column.is_quantity and not field.own.blank.any()
