"""Makes a `Result` of whatever a program ended with."""

import math
from datetime import date
from typing import Any

from ..errors import FieldhandError
from ..project.catalogue import Kind
from ..project.values import Values
from ..query.result import Result, ResultColumn
from ..words import dates, meanings
from ..words.numbers import exact
from ..words.text import counted

MOST_ROWS = 20_000
MOST_COLUMNS = 30
READING = "a program that the model wrote"
_LONGEST_TEXT = 1000
_LARGEST = 1e300
_SHAPES = "End the program with a number, a text, a dict, or a list of dicts."


def _cell(held: Any) -> Any:
    if isinstance(held, date):
        return held.isoformat()
    if isinstance(held, int | float):
        return held if -_LARGEST < held < _LARGEST and math.isfinite(held) else None
    if held is None or isinstance(held, str):
        return held and held[:_LONGEST_TEXT]
    raise FieldhandError(f"A cell cannot hold a {type(held).__name__}. {_SHAPES}")


def _kind(cells: list[Any]) -> Kind:
    filled = [one for one in cells if one is not None]
    if filled and all(isinstance(one, bool) for one in filled):
        return "boolean"
    if filled and all(isinstance(one, int | float) for one in filled):
        return "integer" if all(isinstance(one, int) for one in filled) else "real"
    if filled and all(isinstance(one, str) and dates.read_iso(one) for one in filled):
        return "date" if all(len(one) <= len("2026-06-30") for one in filled) else "datetime"
    return "text"


def _column(name: str, held: list[Any], is_a_label: bool) -> ResultColumn:
    cells = list(map(_cell, held))
    kind = _kind(cells)
    if kind == "text":
        cells = [None if one is None else str(one) for one in cells]
    is_figure = kind == "real" or (
        kind == "integer" and not is_a_label and not meanings.is_identifier(name)
    )
    return ResultColumn(name, name.replace("_", " "), Values.of(kind, cells), None, is_figure)


def _rows(ending: Any) -> list[dict[Any, Any]]:
    if isinstance(ending, dict):
        rows = [one if isinstance(one, dict) else {"value": one} for one in ending.values()]
        label = "key" if any("name" in row for row in rows) else "name"
        return [{label: name} | row for name, row in zip(ending, rows, strict=True)]
    return [
        one
        if isinstance(one, dict)
        else {f"column {at}": cell for at, cell in enumerate(one, 1)}
        if isinstance(one, list | tuple)
        else {"value": one}
        for one in ending
    ]


def result_of(ending: Any) -> Result:
    if not isinstance(ending, dict | list | tuple | set):
        cell = _cell(ending)
        if cell is None or cell == "":
            raise FieldhandError(f"The program gave nothing, or no finite number. {_SHAPES}")
        if isinstance(cell, str | bool):
            return Result(f"The program gave: {cell}", READING)
        return Result(f"The program gave {exact(cell)}.", READING, value=cell)
    if len(ending) > MOST_ROWS:
        raise FieldhandError(f"A program may give at most {MOST_ROWS:,} rows, not {len(ending):,}.")
    rows = _rows(ending)
    names = list(dict.fromkeys(name for row in rows for name in row))
    if len(names) > MOST_COLUMNS:
        raise FieldhandError(f"A program may give at most {MOST_COLUMNS} columns.")
    columns = tuple(
        _column(
            str(_cell(name))[:60], [row.get(name) for row in rows], name == names[0] != names[-1]
        )
        for name in names
    )
    return Result(f"The program gave {counted(len(rows), 'row')}.", READING, columns)
