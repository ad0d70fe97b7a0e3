"""A tool's output as JSON small enough for a model to read."""

import json
from typing import Any

from ..project.changes import ChangeSet
from ..query.result import Result
from .tool import MOST_CHARACTERS, Output

MOST_ROWS = 25
MOST_COLUMNS = 16
_SLICE_ADVICE = "Ask for a slice: add conditions, a period, or order with a limit."


def size(data: object) -> int:
    return len(json.dumps(data, ensure_ascii=False, default=str))


def capped(output: Output, most: int = MOST_CHARACTERS) -> dict[str, Any]:
    if isinstance(output, ChangeSet):
        data = output.report(most=3)
        if size(data) > most:
            data = output.report(most=0)
    else:
        data = _of_result(output) if isinstance(output, Result) else output
    if size(data) <= most:
        return data
    text = json.dumps(data, ensure_ascii=False, default=str)
    cut = f"Only the first {most // 2} of {len(text)} characters are shown."
    # These are what people are shown, so they outlast the cut.
    said = {name: str(data[name])[:500] for name in ("error", "answer", "summary") if name in data}
    return said | {"start": text[: most // 2], "cut": f"{cut} {_SLICE_ADVICE}"}


def with_fewer_rows(data: dict[str, Any], most: int) -> dict[str, Any]:
    rows = data.get("rows")
    if not isinstance(rows, list) or len(rows) <= most:
        return data
    return data | {"rows": rows[:most], "cut": f"Only {most} rows are shown. {_SLICE_ADVICE}"}


def records_of(result: Result) -> list[dict[str, Any]]:
    """Every row, for a reader that has no context to fill."""
    names = [column.name for column in result.columns]
    return [dict(zip(names, row, strict=True)) for row in result.rows()]


def _short(cell: object) -> object:
    return float(f"{cell:.7g}") if isinstance(cell, float) and abs(cell) < 1e6 else cell


def _of_result(result: Result) -> dict[str, Any]:
    data: dict[str, Any] = {"answer": result.headline, "read_as": result.reading}
    if result.value is not None:
        data |= {"value": result.value, "unit": result.unit}
    data["basis"] = " ".join([*result.cautions, *result.basis])
    if not result.columns or (result.value is not None and len(result.columns) == 1):
        return data
    data["columns"] = [
        f"{column.name} ({column.unit})" if column.unit else column.name
        for column in result.columns[:MOST_COLUMNS]
    ]
    if hidden := len(result.columns[MOST_COLUMNS:]):
        data["more_columns"] = f"{hidden} more. Name those that you need in show."
    rows = [list(map(_short, row[:MOST_COLUMNS])) for row in result.rows(slice(MOST_ROWS))]
    while rows and size([data, rows]) > MOST_CHARACTERS - 200:
        rows = rows[: len(rows) // 2]
    data["rows"] = rows
    if len(rows) < result.row_count:
        data["cut"] = f"Only {len(rows)} of {result.row_count} rows are shown. {_SLICE_ADVICE}"
    return data
