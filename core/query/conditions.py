"""Tests a column's values against a condition."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import FieldhandError, unknown
from ..project.catalogue import Column
from ..project.snapshot import Table
from ..project.values import Values
from ..words import dates, units
from ..words.numbers import read_number
from ..words.text import fold, identity
from .fields import Field, single_field
from .query import AVERAGE, OPPOSITE, Condition, Period, Value

_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:[0-5][0-9])?")
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_TRUTH = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}


def holds(field: Field, condition: Condition) -> np.ndarray:
    """For each row of the field's own table. A blank passes no test but "blank"."""
    values, op = field.own, condition.op
    if op in ("blank", "not blank"):
        return values.blank if op == "blank" else ~values.blank
    if other := yardstick(field, condition):
        return _against(field, op, other)
    if op in ("!=", "not between", "not contains"):
        return ~holds(field, condition.model_copy(update={"op": OPPOSITE[op]})) & ~values.blank
    column = field.column
    if op == "contains":
        part = fold(str(condition.values[0]))
        words = {identity(code): word for code, word in column.codes.items()}
        texts = (f"{value}\n{words.get(identity(value), '')}" for value in values.distinct)
        return _of_classes(values, [part in fold(text) for text in texts])
    if column.is_time:
        return _in_time(field, condition)
    if op == "=" and not column.is_quantity and column.kind != "boolean":
        chosen = np.zeros(len(values.distinct), dtype=bool)
        for value in condition.values:
            chosen[_classes_named(field, value)] = True
        return _of_classes(values, chosen)
    if column.kind == "text":
        raise FieldhandError(f"{column.name} holds text, so it cannot be compared by size.")
    numbers = [
        average_of(field) if value == AVERAGE else number_for(column, value, condition.unit)
        for value in condition.values
    ]
    # Worked-out values carry binary dust: 0.1 + 0.2 must not be "over 0.3".
    data = np.round(values.data, 9) if field.formula else values.data
    if op == "=":
        return np.isin(data, numbers)
    if op == "between":
        return (data >= min(numbers)) & (data <= max(numbers))
    return COMPARE[op](data, numbers[0])


def yardstick(field: Field, condition: Condition) -> Field | None:
    """The column named in place of a number: "under its reorder level"."""
    named = condition.values[0] if len(condition.values) == 1 else None
    if not (isinstance(named, str) and field.column.is_quantity and condition.op[0] in "<>"):
        return None
    if named == AVERAGE or read_number(named) is not None or condition.unit:
        return None
    try:
        other = single_field(field.snapshot, field.table, named)
    except FieldhandError:
        return None  # It is then refused as any other text would be.
    return other if other.column.is_quantity else None


def _against(field: Field, op: str, other: Field) -> np.ndarray:
    bounds = other.at(np.arange(len(field.table)))
    mine, theirs = field.column.unit, other.column.unit
    data = units.convert(bounds.data, theirs, mine) if mine and theirs else bounds.data
    passing = COMPARE[op](np.round(field.own.data, 9), np.round(data, 9))
    return passing & ~field.own.blank & ~bounds.blank


def average_of(field: Field) -> float:
    filled = field.own.data[~field.own.blank]
    if not len(filled):
        raise FieldhandError(f"No {field.label} is recorded, so it has no average.")
    return round(float(filled.mean()), 9)


def _of_classes(values: Values, chosen: np.ndarray | list[bool]) -> np.ndarray:
    return np.append(np.asarray(chosen, dtype=bool), False)[values.classes[0]]


def codes_for(column: Column, word: Value) -> list[str]:
    return [code for code, means in column.codes.items() if fold(means) == fold(str(word))]


def _classes_named(field: Field, value: Value) -> list[int]:
    known, column = field.own.by_identity, field.column
    codes = codes_for(column, value)
    found = [place for name in codes or [value] for place in known.get(identity(name), [])]
    if field.is_key:  # Where tags 0104 and 104 both exist, each names its own tree.
        found = [place for place in found if field.own.distinct[place] == value] or found
    # A pond that has no readings yet is still a pond; one that is nowhere is never counted as 0.
    is_code = bool(codes) or identity(value) in map(identity, column.codes)
    if found or is_code or identity(value) in field.linked().own.by_identity:
        return found
    raise unknown(field.label, value, [*column.codes.values()] or field.linked().own.distinct)


def number_for(column: Column, value: Value, unit: str | None) -> float:
    """A given value as a number in the column's own unit."""
    if column.kind == "boolean":
        number = _TRUTH.get(identity(value))
    else:
        number = read_number(value) if isinstance(value, str) else float(value)
    if number is None:
        wanted = "yes or no" if column.kind == "boolean" else "numbers"
        raise FieldhandError(f"{column.name} holds {wanted}, and “{value}” is not one.")
    if unit is None:
        return number
    symbol = units.symbol_for(unit) or unit
    if column.unit is None:
        raise FieldhandError(
            f"The unit of {column.name} is not known, so it cannot be set against "
            f"{units.shown(symbol)}. Give its unit in the layer's settings."
        )
    return units.convert(number, symbol, column.unit)


def _in_time(field: Field, condition: Condition) -> np.ndarray:
    spans = []
    for value in condition.values:
        moment = dates.read_iso(str(value))
        if moment is None:
            raise FieldhandError(f"“{value}” is not a date. Write it as YYYY-MM-DD.")
        start = dates.to_seconds(moment)
        spans.append((start, start + {10: dates.DAY, 16: 60}.get(len(str(value)), 1)))
    data, (start, end) = field.own.data, spans[0]
    if condition.op == "=":
        return np.any([(data >= start) & (data < end) for start, end in spans], axis=0)
    if condition.op == "between":
        return (data >= min(spans)[0]) & (data < max(spans)[1])
    tests = {"<": data < start, "<=": data < end, ">": data >= end, ">=": data >= start}
    return tests[condition.op]


def in_period(field: Field, period: Period) -> np.ndarray:
    if not field.column.is_time:
        raise FieldhandError(f"{field.column.name} does not hold dates.")
    data, passing = field.own.data, ~field.own.blank
    if period.start:
        passing = passing & (data >= dates.to_seconds(period.start))
    if period.end:
        passing = passing & (data < dates.to_seconds(period.end) + dates.DAY)
    if period.after is None and period.before is None:
        return passing
    clock = data % dates.DAY
    if not np.any(clock > 0) and (apart := _clocks_apart(field)) is not None:
        clock = apart
    elif not np.any(clock > 0):
        raise FieldhandError(
            f"The {field.table.layer.nouns} have dates but no times of day, so they cannot be "
            "told apart by the hour."
        )
    after = dates.clock_seconds(period.after) if period.after else 0
    before = dates.clock_seconds(period.before) if period.before else dates.DAY
    late, early = clock >= after, clock < before
    return passing & ((late & early) if after < before else (late | early))


def clock_column(table: Table) -> str | None:
    """The one column that holds times of day as text."""
    found = [
        column.name
        for column in table.layer.columns
        if column.kind == "text"
        and len(table)
        and _CLOCK.fullmatch(str(table.values[column.name].cell(0)))
    ]
    return found[0] if len(found) == 1 else None


def _clocks_apart(dated: Field) -> np.ndarray | None:
    """Seconds into the day, from the one column of times that stands beside the dates."""
    table, name = dated.table, clock_column(dated.table)
    if name is None or dated.column != table.time:
        return None
    classes, distinct = table.values[name].classes
    read = [_CLOCK.fullmatch(str(cell)) for cell in distinct.cells()]
    seconds = [3600 * int(one[1]) + 60 * int(one[2]) for one in read if one]
    return np.array([*seconds, np.nan])[classes] if len(seconds) == len(read) else None
