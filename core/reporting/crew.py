"""A sheet for a crew to carry: the rows to visit, and empty columns to fill in."""

from collections.abc import Sequence
from dataclasses import replace as with_changes
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..query import engine
from ..query.query import Query
from ..query.result import Result, ResultColumn
from ..query.sorting import sorted_rows
from ..words import dates
from ..words.text import counted, sentence
from . import tables
from .figures import Map
from .paper import Paper, shortened

Order = Literal["walk", "id"]

MOST_ROWS, MOST_TO_FILL = 2000, 3
_MOST_PRINTED = 5
_NO_HELP_IN_THE_FIELD = ("easting", "northing", "longitude", "latitude", "wood_density")


def of_layer(snapshot: Snapshot, name: str, today: date) -> Result:
    """Its rows; or for a log, the latest entry for each thing in it."""
    table = snapshot.table(name)
    if table.log is None:
        _refuse_beyond(len(table))
    columns = [c for c in table.layer.columns if c.meaning not in _NO_HELP_IN_THE_FIELD]
    naming = (table.layer.key, *(table.layer.position or ()))
    if table.log:
        naming += (table.log.time.name, table.log.owner and table.log.owner.name)
    known = sorted((c for c in columns if c.name not in naming), key=lambda c: c.meaning is None)
    shown = [column.name for column in columns if column in known[: _MOST_PRINTED - 1]]
    query = Query(
        layer=table.name, latest=table.log is not None, show=shown or [table.layer.columns[0].name]
    )
    result = engine.run(snapshot, query, today, {})
    kept = tuple(c for c in result.columns if c.name not in (table.layer.position or ()))
    title = f"{'latest ' * query.latest}{table.layer.nouns}"
    return with_changes(result, reading=title, columns=kept or result.columns, leading=None)


def _refuse_beyond(rows: int) -> None:
    if rows > MOST_ROWS:
        raise FieldhandError(
            f"A crew sheet holds at most {MOST_ROWS:,} rows, and this has {rows:,}. Ask for a part,"
            " such as one plot, and make a sheet of that answer."
        )


def _positions(snapshot: Snapshot, result: Result) -> np.ndarray:
    xy, features = np.full((result.row_count, 2), np.nan), result.row_features
    table = snapshot.find(features.layer) if features else None
    if features and table is not None and len(table) and (shapes := snapshot.on_plane(table)):
        rows = np.minimum(np.searchsorted(table.fids, features.fids), len(table) - 1)
        xy = np.where((table.fids[rows] == features.fids)[:, None], shapes.xy[rows], np.nan)
    return xy


def _walk(xy: np.ndarray) -> list[int]:
    """From the south-west, always to the nearest that is left."""
    left = np.isfinite(xy[:, 0] + xy[:, 1])
    route, distances = [], xy.sum(axis=1)
    while left.any():
        route.append(int(np.where(left, distances, np.inf).argmin()))
        left[route[-1]] = False
        distances = np.hypot(*(xy - xy[route[-1]]).T)
    return route


def save_sheet(
    snapshot: Snapshot,
    result: Result,
    project: str,
    today: date,
    path: Path,
    replace: bool = False,
    to_fill: Sequence[str] = (),
    order: Order = "walk",
) -> str:
    if not result.row_count:
        raise FieldhandError("There are no rows to put on a crew sheet.")
    _refuse_beyond(result.row_count)
    if len(to_fill) > MOST_TO_FILL:
        raise FieldhandError(f"A crew sheet has room for {MOST_TO_FILL} columns to fill in.")
    xy = _positions(snapshot, result)
    route = _walk(xy) if order == "walk" else []
    walked = set(route)
    by_id = sorted_rows(result.columns[0].values, False).tolist()
    rows = [*route, *(row for row in by_id if row not in walked)]
    paper = Paper("Crew sheet", f"{project} · {dates.spoken(today)}")
    paper.write(shortened(sentence(result.reading), 300), "subheading", spaceBefore=0)
    way = "walking order" if route else f"order of {result.columns[0].label}"
    unplaced = f" The last {len(rows) - len(route):,} have no position." * (
        0 < len(route) < len(rows)
    )
    paper.write(
        " ".join([f"{counted(len(rows), 'row')}, in {way}.{unplaced}", *result.basis]), "small"
    )
    for caution in result.cautions:
        paper.write(f"⚠ {caution}", "caution")
    paper.write(f"Crew: {'_' * 44} Date: {'_' * 24}", spaceBefore=12, spaceAfter=10)
    if result.row_features and np.isfinite(xy).any():
        lit = {result.row_features.layer: result.row_features.fids}
        paper.add(Map(paper, snapshot, lit, "To visit", 240, xy[route], is_close=True))
    columns = list(result.columns[: result.leading or _MOST_PRINTED + 1])
    if route:
        stops = Values("integer", np.argsort(rows) + 1.0)
        columns.insert(0, ResultColumn("stop", "stop", stops))
    tables.add_table(paper, columns, rows, to_fill or ["Found today"])
    return paper.save(path, replace)
