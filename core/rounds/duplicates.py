"""Tags that are on more than one row, and log entries made twice."""

from collections.abc import Iterator

import numpy as np

from ..project.snapshot import Snapshot, Table
from ..words.text import counted, listed
from .faults import Finding
from .tags import Tagging, codes_of, combined, is_shared, size_of

_ONE_STOOL_M = 1
_MOSTLY = 0.95


def duplicates(snapshot: Snapshot, table: Table, tagged: list[Tagging]) -> Iterator[Finding]:
    if table.log and not size_of(table):
        # One repeated tag is enough to make a dated register look like a log of something else.
        tagged = [
            one for one in tagged if one.columns[0] != table.log.owner and not one.occasions.any()
        ]
        if not tagged:
            yield from _entered_twice(table)
    told = np.zeros(len(table), dtype=bool)
    # Many rows may refer to one animal of a register.
    for tagging in (one for one in tagged if size_of(table) or not one.columns[0].link):
        finding = _of_tag(snapshot, tagging, told)
        told[finding.rows] = True
        yield finding


def _of_tag(snapshot: Snapshot, tagging: Tagging, told: np.ndarray) -> Finding:
    table, layer = tagging.table, tagging.table.layer
    codes = combined([tagging.things, tagging.occasions])
    rows = np.flatnonzero(is_shared(codes) & ~told)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    groups = [g for g in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1) if len(g) > 1]
    twins = [group for group in groups if not _is_one_tree(snapshot, tagging, group)]
    places = [(int(row), group) for group in twins for row in group]

    tag = layer.label_of(tagging.columns[0])

    def tell(place: int) -> tuple[str, str]:
        row, group = places[place]
        noun, names = _told_apart(table, [row, *(one for one in group[:7].tolist() if one != row)])
        others = listed(names[1:], most=5)
        return tagging.name(row), f"{noun} {names[0]} has the same {tag} as {noun} {others}"

    same = listed(layer.label_of(column) for column in tagging.columns)
    within = " in one census" * bool(tagging.occasions.any())
    forks = len(groups) - len(twins)
    return Finding(
        "duplicates",
        table,
        f"two rows have the same {same}{within}.",
        np.array([row for row, _ in places], dtype=np.int64),
        counted(len(twins), "duplicate tag"),
        tell,
        [f"Not counted: {counted(forks, 'tag')} on stems of one species at one spot."]
        * bool(forks),
    )


def _told_apart(table: Table, rows: list[int]) -> tuple[str, list[str]]:
    """By their own IDs, which people can look up; by row number where those are alike too."""
    if key := table.layer.key:
        names = [table.values[key].cell(row) for row in rows]
        if None not in names and len(set(names)) == len(names):
            return table.layer.noun, [str(name) for name in names]
    return "row", [str(table.fids[row]) for row in rows]


def _is_one_tree(snapshot: Snapshot, tagging: Tagging, rows: np.ndarray) -> bool:
    """Stems that are not numbered: of one species and at one spot, but of different sizes."""
    table = tagging.table
    size, shapes = size_of(table), snapshot.on_plane(table)
    if size is None or shapes is None or len(np.unique(table.values[size.name].data[rows])) == 1:
        return False
    if any("stem" in column.name.casefold() for column in tagging.columns):
        return False
    species = table.layer.meaning("species")
    if species and len(np.unique(table.values[species.name].data[rows])) > 1:
        return False
    return bool(np.ptp(shapes.xy[rows], axis=0).max() <= _ONE_STOOL_M)


def _entered_twice(table: Table) -> Iterator[Finding]:
    assert table.log
    naming = [column.name for column in (table.log.time, table.log.owner) if column]
    visits = combined([codes_of(table.values[name]) for name in naming])
    rows = np.flatnonzero(is_shared(visits))
    if len(rows) > max(2 * (1 - _MOSTLY) * len(table), 2):
        return  # Two like feeds on one day are no fault where that is the habit.
    alike = [values.take(rows).classes[0] for values in table.values.values()]
    copies = combined([visits[rows], *alike])
    is_copy = np.ones(len(rows), dtype=bool)
    is_copy[np.unique(copies, return_index=True)[1]] = False
    rows = rows[is_copy]
    yield Finding(
        "duplicates",
        table,
        "an entry is the same as another in every column, in a log with one entry a visit.",
        rows,
        counted(len(rows), "repeated entry"),
        lambda place: (
            table.row_name(int(rows[place])),
            f"row {table.fids[rows[place]]} repeats an earlier one",
        ),
    )
