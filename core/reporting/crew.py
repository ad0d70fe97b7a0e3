"""A sheet for a crew to carry: the rows to visit, and empty columns to fill in."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot
from ..project.values import Values
from ..query.result import Result, ResultColumn
from ..query.sorting import sorted_rows
from ..words import dates
from ..words.text import counted, sentence
from . import tables
from .figures import Map
from .paper import Paper, shortened
from .routes import walking_order
from .visiting import check_length, of_layer, positions, printed

Order = Literal["walk", "id"]

__all__ = ["of_layer", "save_sheet"]

_MOST_TO_FILL = 3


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
    check_length(result)
    if len(to_fill) > _MOST_TO_FILL:
        raise FieldhandError(f"A crew sheet has room for {_MOST_TO_FILL} columns to fill in.")
    xy = positions(snapshot, result)
    route = walking_order(xy) if order == "walk" else []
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
    # A finding's caution only repeats its title and its first row.
    for caution in (one for one in result.cautions if one != result.headline):
        paper.write(f"⚠ {caution}", "caution")
    paper.write(f"Crew: {'_' * 44} Date: {'_' * 24}", spaceBefore=12, spaceAfter=10)
    if result.row_features and np.isfinite(xy).any():
        lit = {result.row_features.layer: result.row_features.fids}
        paper.add(Map(paper, snapshot, lit, "To visit", 240, xy[route], is_close=True))
    columns = printed(snapshot, result)
    if route:
        stops = Values("integer", np.argsort(rows) + 1.0)
        columns.insert(0, ResultColumn("stop", "stop", stops))
    tables.add_table(paper, columns, rows, to_fill or ["Found today"])
    return paper.save(path, replace)
