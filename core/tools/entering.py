"""Turns a value that someone gave into what its column stores, or says why it cannot be."""

import re
from datetime import time

from ..errors import FieldhandError, unknown
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell
from ..query.conditions import codes_for, number_for
from ..query.fields import Field, own_field
from ..query.query import Value
from ..words import dates, units
from ..words.numbers import exact
from ..words.text import identity

LONGEST_TEXT = 10_000
_MOST_KINDS = 200
_WITH_UNIT = re.compile(r"\s*([-+−]?[0-9][0-9.,]*)\s*([^0-9.,\s].*)")


def stored_value(
    snapshot: Snapshot, table: Table, name: str, given: Value | None, notes: list[str]
) -> Cell:
    """`notes` gains what was converted, and what looks odd."""
    field = own_field(snapshot, table, table.layer.column(name).name)
    column = field.column
    if given is None or not str(given).strip():
        return None
    if column.is_time:
        return _moment(field, str(given))
    if column.kind == "boolean":
        return int(number_for(column, given, None))
    if column.is_quantity:
        return _quantity(field, given, notes)
    return _name(field, given, notes)


def _moment(field: Field, text: str) -> str:
    moment = dates.read_iso(text.strip())
    if moment is None:
        raise FieldhandError(f"“{text}” is not a date. Write it as YYYY-MM-DD.")
    if field.column.kind == "datetime":
        return moment.isoformat("T", "seconds")
    if moment.time() != time():
        raise FieldhandError(f"{field.column.name} holds dates alone, so the time would be lost.")
    return moment.date().isoformat()


def _quantity(field: Field, given: Value, notes: list[str]) -> int | float:
    column, unit = field.column, None
    if isinstance(given, str) and (parts := _WITH_UNIT.fullmatch(given)):
        given, unit = parts[1], units.symbol_for(parts[2]) or parts[2].strip()
    number = number_for(column, given, unit)
    if unit and unit != column.unit:
        notes.append(f"{given} {units.shown(unit)} is {exact(number)} {units.shown(column.unit)}.")
    if column.sense and (why := column.sense.why_impossible(number, column.unit)):
        raise FieldhandError(why)
    if column.kind == "real":
        return number
    if abs(number) >= 2**53:
        raise FieldhandError(f"{column.name} holds numbers of at most 15 digits.")
    if not number.is_integer():
        raise FieldhandError(f"{column.name} holds whole numbers, and {exact(number)} is not one.")
    return int(number)


def _known(field: Field, given: Value) -> Cell:
    spellings = [field.own.distinct[i] for i in field.own.by_identity.get(identity(given), [])]
    return given if given in spellings and isinstance(given, str) else next(iter(spellings), None)


def _holds_kinds(field: Field) -> bool:
    """Whether it has a few words that recur, among which a new one may be a slip."""
    is_free = field.is_key or field.column.meaning == "remarks" or field.column.codes
    return not is_free and 0 < len(field.own.distinct) < _MOST_KINDS


def _name(field: Field, given: Value, notes: list[str]) -> Cell:
    """An ID, a code or a word, spelt as the column already spells it."""
    column, linked = field.column, field.linked()
    if column.codes:
        codes = codes_for(column, given) or [
            c for c in column.codes if identity(c) == identity(given)
        ]
        if not codes and _known(field, given) is None:
            raise unknown(field.label, given, column.codes.values())
        given = codes[0] if codes else given
    # An ID or a remark is the person's own to spell, or to correct the spelling of.
    is_own = linked is field and (field.is_key or column.meaning == "remarks")
    if not is_own and (spelt := _known(field, given)) is not None:
        return spelt
    if linked is not field:
        if (spelt := _known(linked, given)) is None:
            raise unknown(linked.table.layer.noun, given, linked.own.distinct)
        given = spelt
    elif _holds_kinds(field):
        notes.append(f"No other {field.table.layer.noun} has the {field.label} “{given}”.")
    if column.is_number:
        return _quantity(field, given, notes)
    text = given.strip() if isinstance(given, str) else exact(given)
    if len(text) > LONGEST_TEXT:
        raise FieldhandError(f"A value may have at most {LONGEST_TEXT:,} characters.")
    return text
