"""A layer or an answer, as one table with its shapes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import shapely

from ..project.journal import AuditEntry
from ..project.shapes import LON_LAT, Shapes
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.result import Result
from ..words import meanings
from ..words.text import sentence


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    columns: dict[str, Values]
    shapes: Shapes | None = None
    key: str | None = None
    has_lon_lat: bool = False
    """Whether its columns already say where each row is, with no system to be told."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def geometries(self, crs: str | None = None) -> np.ndarray:
        """A shape of one part is given as that part."""
        assert self.shapes is not None
        found = self.shapes.to(crs or self.shapes.crs).geometries()
        return np.where(
            shapely.get_num_geometries(found) == 1, shapely.get_geometry(found, 0), found
        )

    def with_positions(self) -> "Sheet":
        """For a spreadsheet, which has no place for shapes but its columns."""
        if self.shapes is None or self.has_lon_lat:
            return self
        if self.shapes.outlines is None:
            lon, lat = np.round(self.shapes.to(LON_LAT).xy, 8).T
            more = {"longitude": Values("real", lon), "latitude": Values("real", lat)}
        else:
            more = {"WKT": Values.of("text", shapely.to_wkt(self.geometries(LON_LAT), 8).tolist())}
        return replace(self, columns=_distinct([*self.columns.items(), *more.items()]))


def _distinct(columns: list[tuple[str, Values]]) -> dict[str, Values]:
    found: dict[str, Values] = {}
    for wanted, values in columns:
        taken = {name.casefold() for name in found}
        names = (wanted, *(f"{wanted}_{copy}" for copy in range(2, len(found) + 3)))
        found[next(name for name in names if name.casefold() not in taken)] = values
    return found


def of_layer(table: Table) -> Sheet:
    """Under the headers that it came with, and with any unit that those do not say."""
    layer = table.layer
    headers = {
        c.name: f"{c.name} ({c.unit})"
        if c.unit and c.unit not in (meanings.split_unit(c.name)[1], c.sense and c.sense.unit)
        else c.name
        for c in layer.columns
    }
    columns = _distinct([(header, table.values[name]) for name, header in headers.items()])
    has_lon_lat = layer.shape == "point" and layer.position is not None and layer.crs == LON_LAT
    return Sheet(table.name, columns, table.shapes, layer.key and headers[layer.key], has_lon_lat)


def of_result(snapshot: Snapshot, result: Result) -> Sheet:
    columns = _distinct([(sentence(column.heading), column.values) for column in result.columns])
    table = result.row_features and snapshot.find(result.row_features.layer)
    shapes = None
    if result.row_features and table is not None and table.shapes and len(table):
        fids = result.row_features.fids
        rows = np.minimum(np.searchsorted(table.fids, fids), len(table) - 1)
        found, is_there = table.shapes.take(rows), table.fids[rows] == fids
        outlines = (
            None if found.outlines is None else np.where(is_there, found.outlines, np.array(None))
        )
        shapes = Shapes(
            found.kind, found.crs, np.where(is_there[:, None], found.xy, np.nan), outlines
        )
    return Sheet("answer", columns, shapes, next(iter(columns), None))


def of_audit_log(entries: Sequence[AuditEntry]) -> Sheet:
    names = [field.name for field in fields(AuditEntry)]
    return Sheet(
        "audit",
        {name: Values.of("text", [getattr(one, name) for one in entries]) for name in names},
    )
