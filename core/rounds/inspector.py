"""Makes every check that a project's columns allow."""

from collections.abc import Callable, Collection
from datetime import date
from typing import get_args

from ..project.snapshot import Snapshot
from .duplicates import duplicates
from .faults import Check, Finding
from .probes import flat_lines, impossible
from .stems import remeasured
from .tags import taggings
from .visits import overdue

CHECKS: dict[Check, str] = {
    "overdue": "overdue visits",
    "duplicates": "duplicate tags",
    "shrinking": "shrinking stems",
    "revived": "dead trees alive again",
    "flat": "flat-lined probes",
    "impossible": "impossible values",
}
NEEDS: dict[Check, str] = {
    "overdue": "a log with a steady rhythm",
    "duplicates": "a column of tags",
    "shrinking": "diameters from two censuses",
    "revived": "a status from two censuses",
    "flat": "a log of a probe's readings",
    "impossible": "a column whose meaning is known",
}


def inspect(
    snapshot: Snapshot,
    today: date,
    checks: Collection[Check] = get_args(Check),
    pause: Callable[[], object] = lambda: None,
) -> list[Finding]:
    """Passes too, so that it can be said what was looked at. `pause` may raise to stop it."""
    found, tagged = [], {}
    for table in snapshot.tables.values():
        pause()
        if not len(table):
            continue
        if {"duplicates", "shrinking", "revived"} & set(checks):
            tagged[table.name] = taggings(snapshot, table)
            found += duplicates(snapshot, table, tagged[table.name])
        found += [*overdue(snapshot, table, today), *flat_lines(table), *impossible(table, today)]
    pause()
    found += remeasured(snapshot, tagged)
    return [one for check in CHECKS if check in checks for one in found if one.check == check]
