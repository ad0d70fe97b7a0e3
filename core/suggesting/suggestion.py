"""A question to click, and the columns that make good ones."""

from dataclasses import dataclass

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query import joins
from ..query.fields import derived_of, reference
from ..query.query import ROW_NUMBER, Query
from ..rounds.tags import size_of, written_on

_POSITIONS = ("easting", "northing", "longitude", "latitude")
_MOST_KINDS = 200


@dataclass(frozen=True)
class Suggestion:
    text: str
    query: Query | None = None
    """None where the words themselves are the question."""


def figures_of(table: Table) -> list[Column]:
    """The quantities worth asking about, those with a known meaning first."""
    columns = [c for c in table.layer.columns if c.is_quantity and c.meaning not in _POSITIONS]
    return sorted(columns, key=lambda column: column.meaning is None)


def kinds_of(table: Table) -> list[Column]:
    """The columns that sort rows into a handful of kinds."""
    owner = table.log.owner if table.log else None
    columns = [
        column
        for column in table.layer.columns
        if (column.kind == "text" or column.codes)
        and column != owner
        and column.meaning != "remarks"
        if 1 < len(table.values[column.name].classes[1]) <= min(_MOST_KINDS, len(table) / 2)
    ]
    return sorted(columns, key=lambda column: (column.meaning != "species", column.meaning is None))


def known_by(snapshot: Snapshot, table: Table) -> list[Column]:
    """What someone who stands beside it would check: its tag, plot, species and size."""
    layer = table.layer
    plots = [key for _, key in places_of(snapshot, table)]
    found = (
        *written_on(table),
        *(column for column in layer.columns if column.link and column.name in plots),
        layer.meaning("species"),
        size_of(table),
    )
    return list({column.name: column for column in found if column}.values())


def worked_out(snapshot: Snapshot, table: Table, *names: str) -> list[Column]:
    derived = derived_of(snapshot, table)
    return [derived[name].column for name in names if name in derived]


def places_of(snapshot: Snapshot, table: Table) -> list[tuple[Table, str]]:
    """The mapped layers that hold this one's rows, each with how a Query names its key."""
    found = []
    for name, path in joins.paths_from(snapshot, table).items():
        above = snapshot.tables[name]
        if len(path) == 1 and above.shapes and (joins.follow(snapshot, path).parent >= 0).any():
            link = path[0].link
            found.append(
                (
                    above,
                    link.name if link else reference(table, above, above.layer.key or ROW_NUMBER),
                )
            )
    return found
