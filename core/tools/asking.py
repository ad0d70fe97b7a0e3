"""The tools that only read."""

from typing import Any

import numpy as np

from .. import measures  # noqa: F401  Registers the trade's formulas.
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import engine
from ..query.fields import derived_of
from ..query.query import ROW_NUMBER, Query
from ..query.result import Result, ResultColumn
from ..words.numbers import exact
from ..words.text import counted, listed
from .arithmetic import evaluate
from .context import Run
from .tool import tool

_VALUES_SHOWN = 8


@tool("Looking at what the project holds")
def describe(run: Run, layer: str | None = None) -> Result:
    """List the layers, or one's columns and values."""
    snapshot = run.project.snapshot
    return _project(snapshot) if layer is None else _layer(snapshot, snapshot.table(layer))


def _columns(**cells: list[Any]) -> tuple[ResultColumn, ...]:
    return tuple(
        ResultColumn(name, name, Values.of("integer" if name == "rows" else "text", held))
        for name, held in cells.items()
    )


def _project(snapshot: Snapshot) -> Result:
    tables = list(snapshot.tables.values())
    held = [counted(len(table), table.layer.noun) for table in tables]
    held += [counted(len(snapshot.documents), "document")] * bool(snapshot.documents)
    return Result(
        f"This project holds {listed(held)}." if held else "This project is empty. Import a file.",
        "the layers of this project",
        _columns(
            layer=[table.name for table in tables],
            rows=[len(table) for table in tables],
            columns=[", ".join(table.values) for table in tables],
        ),
    )


def _holds(column: Column, values: Values) -> str:
    if column.codes:
        return ", ".join(f"{code} ({word})" for code, word in column.codes.items())
    if values.blank.all():
        return "nothing yet"
    if column.is_quantity or column.is_time:
        low, high = (values.cell(int(end(values.data))) for end in (np.nanargmin, np.nanargmax))
        return f"{low} to {high}"
    link = f"; links to {column.link.layer}" if column.link else ""
    return listed((str(value)[:40] for value in values.distinct), most=_VALUES_SHOWN) + link


def _layer(snapshot: Snapshot, table: Table) -> Result:
    layer = table.layer
    derived = [one for name, one in derived_of(snapshot, table).items() if name != ROW_NUMBER]
    columns = [*layer.columns, *(one.column for one in derived)]
    holds = [_holds(column, table.values[column.name]) for column in layer.columns]
    return Result(
        f"The {counted(len(table), layer.noun)} have {listed(map(layer.label_of, layer.columns))}.",
        f"the columns of {layer.label}",
        _columns(
            column=[column.name for column in columns],
            unit=[column.unit for column in columns],
            holds=[*holds, *(f"worked out: {one.formula}" for one in derived)],
        ),
    )


@tool("Looking through the records")
def query(run: Run, question: Query) -> Result:
    """List, count, sum up, group or rank the rows of a layer."""
    return engine.run(run.project.snapshot, question, run.today, run.selection)


@tool("Calculating")
def calculate(run: Run, expression: str) -> Result:
    """Work out arithmetic: + - * / ^."""
    value = evaluate(expression)
    figure = f"{value:,}" if isinstance(value, int) else exact(value)
    shown = " ".join(expression.replace("**", "^").replace("*", "×").split())
    return Result(f"{shown} = {figure}", shown, value=value)
