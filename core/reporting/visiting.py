"""The rows that a crew is sent to, and the columns that help it to find them."""

from dataclasses import replace
from datetime import date

import numpy as np

from ..errors import FieldhandError
from ..project.snapshot import Snapshot, Table
from ..query import engine
from ..query.fields import own_field
from ..query.grouping import worded
from ..query.query import Query
from ..query.result import Result, ResultColumn
from ..suggesting.suggestion import known_by

MOST_ROWS = 2000
_MOST_PRINTED = 6
_NO_HELP_IN_THE_FIELD = ("easting", "northing", "longitude", "latitude", "wood_density")


def check_length(rows: Result | Table) -> None:
    if isinstance(rows, Table) and rows.log:  # Only its latest entries are printed.
        return
    count = len(rows) if isinstance(rows, Table) else rows.row_count
    if count > MOST_ROWS:
        raise FieldhandError(
            f"A crew sheet holds at most {MOST_ROWS:,} rows, and this has {count:,}. Ask for a"
            " part, such as one plot, and make a sheet of that answer."
        )


def of_layer(snapshot: Snapshot, name: str, today: date) -> Result:
    """Its rows; or for a log, the latest entry for each thing in it."""
    table = snapshot.table(name)
    check_length(table)
    columns = [c for c in table.layer.columns if c.meaning not in _NO_HELP_IN_THE_FIELD]
    naming = (table.layer.key, *(table.layer.position or ()))
    if table.log:
        naming += (table.log.time.name, table.log.owner and table.log.owner.name)
    known = sorted((c for c in columns if c.name not in naming), key=lambda c: c.meaning is None)
    shown = [column.name for column in columns if column in known[: _MOST_PRINTED - 2]]
    query = Query(
        layer=table.name, latest=table.log is not None, show=shown or [table.layer.columns[0].name]
    )
    result = engine.run(snapshot, query, today, {})
    kept = tuple(c for c in result.columns if c.name not in (table.layer.position or ()))
    title = f"{'latest ' * query.latest}{table.layer.nouns}"
    return replace(result, reading=title, columns=kept or result.columns, leading=None)


def _features(snapshot: Snapshot, result: Result) -> tuple[Table, np.ndarray] | None:
    """The layer that the rows stand for, and each one's row in it; -1 where it has none."""
    features = result.row_features
    table = snapshot.find(features.layer) if features else None
    if features is None or table is None or not len(table):
        return None
    rows = np.minimum(np.searchsorted(table.fids, features.fids), len(table) - 1)
    return table, np.where(table.fids[rows] == features.fids, rows, -1)


def positions(snapshot: Snapshot, result: Result) -> np.ndarray:
    found = _features(snapshot, result)
    if found is None or (shapes := snapshot.on_plane(found[0])) is None:
        return np.full((result.row_count, 2), np.nan)
    return np.where((found[1] >= 0)[:, None], shapes.xy[found[1]], np.nan)


def printed(snapshot: Snapshot, result: Result) -> list[ResultColumn]:
    """What was asked for, with what the crew needs to know each tree when it gets there."""
    usual = list(result.columns[: result.leading or _MOST_PRINTED])
    found, query = _features(snapshot, result), result.query
    if found is None or found[0].layer.shape != "point":
        return usual
    table, rows = found
    if query and (query.group_by or query.layer != table.name):
        return usual
    signs = []
    for column in known_by(snapshot, table):
        field = own_field(snapshot, table, column.name)
        values = worded(field, field.own.take(rows))
        signs.append(
            ResultColumn(column.name, field.label, values, column.unit, column.is_quantity)
        )
    if query is None:  # A finding tells its own tag and size.
        columns = [table.layer.column(one.name) for one in signs]
        more = [
            one
            for one, column in zip(signs, columns, strict=True)
            if column.link or column.meaning == "species"
        ]
        named = {one.name for one in usual}
        return [usual[0], *(one for one in more if one.name not in named), *usual[1:]]
    wanted = {one.name: one for one in (usual[0], *signs)}
    asked = (*query.show, query.order_by)
    rest = [one for one in usual if one.name not in wanted]
    wanted |= {one.name: one for one in rest if result.leading or one.name in asked}
    others = [one for one in rest if one.name not in wanted]
    return [*wanted.values(), *others[: max(_MOST_PRINTED - len(wanted), 0)]]
