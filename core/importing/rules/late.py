"""Limits that a document already in the project sets on a layer that comes after it."""

from collections.abc import Mapping
from dataclasses import replace

from ...library.splitting import passages
from ...project.changes import ChangeSet
from ...project.previewing import table_of
from ...project.project import Project
from ...words.text import counted
from .proposing import offered, propose

MOST_REREAD_BYTES = 500_000
"""A larger document would slow every import. The table of limits can still search it."""


def with_limits(project: Project, change: ChangeSet, take: Mapping[str, bool]) -> ChangeSet:
    """Only for measures that could not be found before, so that none left out comes back."""
    before = project.snapshot
    if not before.documents:
        return change
    fresh = {one.layer.name: table_of(one) for one in change.new_layers}
    after = replace(before, tables={**before.tables, **fresh}, memo={})
    found = []
    for name in before.documents:
        content = project.document(name) or b""
        if len(content) <= MOST_REREAD_BYTES:
            read = passages(name, content)
            known = {one.meaning for one in (*before.limits, *propose(before, read).limits)}
            found += [one for one in propose(after, read).limits if one.meaning not in known]
    limits, said = offered(before, found, take)
    sets = f", and {counted(len(limits), 'limit')} from the documents" * bool(limits)
    return replace(
        change,
        summary=change.summary + sets,
        limits=tuple(limits),
        notes=(*change.notes, *(one.text for one in said)),
        assumptions=(*change.assumptions, *said),
    )
