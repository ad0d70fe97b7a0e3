"""Rows that go by a number which starts again in each place: tree 13 of transect T04."""

from collections.abc import Sequence

import numpy as np

from ...project.snapshot import Table
from ...query.query import Value
from ...words.text import identity
from ..phrases import Telling, UnreadableError, Whereabouts
from .bounds import Bound


def not_one(table: Table) -> UnreadableError:
    assert table.numbering is not None
    number, place = (column.name for column in table.numbering)
    why = f"Each {place} has its own {number} numbers. Say which {place} too."
    return UnreadableError(why, Telling.UNDERSTOOD)


def tests_on(table: Table, column: str, tests: Sequence[Bound]) -> list[Bound]:
    return [t for t in tests if t.field and t.field.address == (table.name, column) and t.op == "="]


def numbered_row(
    table: Table, column: str, values: Sequence[Value], where: Whereabouts, tests: list[Bound]
) -> int | None:
    """The row that a place names by half of its name. The other half is taken out of `tests`."""
    number, place = (one.name for one in table.numbering or ())
    halves = tests_on(table, place if column == number else number, tests)
    if column == place and not any(one.test.start > where.start for one in halves):
        return None  # The whole transect is meant.
    if not halves or len(values) != 1:
        raise not_one(table)
    half = min(halves, key=lambda one: abs(one.test.start - where.end))
    # In "on T01, how far is tree 2 from tree 29", it is the place of both.
    if column == place or len(halves) > 1 or not tests_on(table, number, tests):
        tests[:] = [one for one in tests if one is not half]
    said = {column: values[0], place if column == number else number: half.values[0]}
    matches = [
        [identity(cell) == identity(value) for cell in table.values[name].cells()]
        for name, value in said.items()
    ]
    rows = np.flatnonzero(np.all(matches, axis=0))
    if len(rows) != 1 or len(half.values) != 1:
        why = f"There is no one {number} {said[number]} in {place} {said[place]}."
        raise UnreadableError(why, Telling.UNDERSTOOD)
    return int(table.fids[rows[0]])
