"""Which chart suits an answer: bars, a histogram, or lines over time with their limits."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

import numpy as np

from ..measures.limits.gauges import gauges_for
from ..measures.limits.names import GENERAL, scope_words
from ..project.snapshot import Snapshot
from ..query import engine
from ..query.fields import Field, find_field
from ..query.headline import cell_words
from ..query.query import Query, Rows
from ..query.result import Result, ResultColumn
from ..query.selecting import Selection
from ..words import units
from ..words.numbers import exact
from ..words.text import sentence

MOST_BARS = 15
MOST_LINES = 7
_MOST_LIMITS = 4
_FEWEST_FOR_A_HISTOGRAM = 12


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Chart:
    kind: Literal["bars", "classes", "histogram", "lines"]
    title: str
    series: list[Series]
    limits: list[tuple[float, str]] = field(default_factory=list)
    is_the_answer: bool = False
    """It shows the answer better than the table does."""


def chart_for(
    snapshot: Snapshot, result: Result, today: date, selection: Selection
) -> Chart | None:
    query = result.query
    if query is None:
        return _of_table(result) if result.is_charted else None
    if query.group_by:
        return _of_groups(snapshot, query, result)
    table = snapshot.table(query.layer)
    named = [*(m.column for m in query.measures), *query.show, query.order_by]
    fields = [find_field(snapshot, table, name) for name in named if name and name != "distance"]
    figure = next((one for one in fields if one.column.is_quantity and not one.path), None)
    if figure is None:
        return None
    is_listed = not query.measures and result.row_count > 1 and not (query.latest and table.log)
    if not is_listed and not (query.latest and result.row_count > 1):
        # One figure is charted by the rows behind it.
        rows: dict[str, Any] = {name: getattr(query, name) for name in Rows.model_fields}
        rows["latest"] = False
        if any(measure.stat == "share" for measure in query.measures):
            return None
        unit = query.unit if units.comparable(query.unit, figure.column.unit) else None
        result = engine.run(
            snapshot, Query(**rows, show=[figure.column.name], unit=unit), today, selection
        )
    columns = {column.name: column for column in result.columns}
    values = columns[figure.column.name]
    if result.row_count < 2:
        return None
    limits = _limits(figure, values.unit)
    if (
        table.log
        and not (query.latest and query.show and result.query is query)
        and not (query.limit and result.query is query)
    ):
        owner = columns.get(table.log.owner.name) if table.log.owner else None
        return _lines(columns[table.log.time.name], owner, values, limits, is_listed)
    if result.row_count < _FEWEST_FOR_A_HISTOGRAM or query.latest:
        return _bars([result.columns[0]], values, limits)
    data = values.values.data
    return Chart(
        "histogram", sentence(values.heading), [Series("", data[~np.isnan(data)], data[:0])], limits
    )


def _of_table(result: Result) -> Chart | None:
    """Its last figures: over time if it has dates, and otherwise by its first column."""
    first, *others = result.columns or (None,)
    figure = next((one for one in reversed(others) if one.is_figure), None)
    if first is None or figure is None or result.row_count < 2:
        return None
    when = next((one for one in result.columns if one.values.kind in ("date", "datetime")), None)
    if when is None:
        return replace(_bars([first], figure, []), is_the_answer=True)
    owner = next((one for one in result.columns if one.values.kind == "text"), None)
    return _lines(when, owner, figure, [], True)


def _limits(measured: Field, unit: str | None) -> list[tuple[float, str]]:
    """Each line says whose limit it is, where they differ by species or time of day."""
    lines: dict[float, str] = {}
    held = gauges_for(measured.snapshot, measured.table, measured.column.name, None)
    for gauge in (one for one in held if one.field.column == measured.column):
        for limit in gauge.limits_among(np.ones(len(measured.table), bool)):
            word = "general limit" if limit in GENERAL else limit.kind.replace("required", "limit")
            for end in (end for end in (limit.low, limit.high) if end is not None):
                edge = gauge.edge(limit, end)
                if unit and measured.column.unit:
                    edge = units.convert(float(edge), measured.column.unit, unit)
                lines.setdefault(edge, f"{word} {exact(round(edge, 4))}{scope_words(limit)}")
    return list(lines.items()) if len(lines) <= _MOST_LIMITS else []


def _of_groups(snapshot: Snapshot, query: Query, result: Result) -> Chart | None:
    names, figure = result.columns[: len(query.group_by)], result.columns[-len(query.measures)]
    if result.row_count < 2 or not figure.is_figure:
        return None
    measure, limits = query.measures[0], []
    if (
        measure.column
        and measure.stat in ("mean", "median", "min", "max")
        and measure.column != "distance"
    ):
        measured = find_field(snapshot, snapshot.table(query.layer), measure.column)
        limits = _limits(measured, figure.unit)
    times = [column for column in names if column.values.kind in ("date", "datetime")]
    if times and len(names) <= 2 and not query.order:
        return _lines(
            times[0], next((c for c in names if c is not times[0]), None), figure, limits, True
        )
    if len(names) == 1 and query.group_by[0].step and not query.order and result.row_count <= 40:
        labels = np.array(
            [cell_words(names[0], row, unit=False) for row in range(result.row_count)]
        )
        title = f"{sentence(figure.heading)} by {names[0].heading}"
        return Chart("classes", title, [Series("", labels, figure.values.data)], limits, True)
    return _bars(list(names), figure, limits)


def _bars(
    names: list[ResultColumn], figure: ResultColumn, limits: list[tuple[float, str]]
) -> Chart:
    data, title = figure.values.data, sentence(figure.heading)
    rows = np.arange(len(data))
    if len(rows) > MOST_BARS:
        rows = np.argsort(-data, kind="stable")[:MOST_BARS]
        title += f": the highest {MOST_BARS} of {len(data):,}"
    labels = [
        " ".join(cell_words(name, int(row), unit=False) for name in names)[:22] for row in rows
    ]
    return Chart("bars", title, [Series("", np.array(labels), data[rows])], limits)


def _lines(
    when: ResultColumn,
    owner: ResultColumn | None,
    figure: ResultColumn,
    limits: list[tuple[float, str]],
    is_the_answer: bool,
) -> Chart:
    x, y, title = when.values.data, figure.values.data, sentence(figure.heading)
    owners, names = owner.values.classes if owner else (np.zeros(len(x), int), None)
    count = len(names) if names is not None else 1
    if count > MOST_LINES:
        title += f": the first {MOST_LINES} of {count}"
    series = []
    for place in range(min(count, MOST_LINES)):
        rows = np.flatnonzero((owners == place) & ~np.isnan(x))
        rows = rows[np.argsort(x[rows], kind="stable")]
        name = f"{sentence(owner.label)} {names.cell(place)}" if owner and names is not None else ""
        series.append(Series(name, x[rows], y[rows]))
    return Chart("lines", title, series, limits, is_the_answer)
