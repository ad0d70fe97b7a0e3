"""What a form or a morning round asks for, and what it starts with."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Cell
from ..query.fields import own_field
from ..words import units
from ..words.numbers import exact
from ..words.text import identity, natural_order, sentence
from .suggestion import kinds_of

_MOST_CHOICES = 500
_MOST_IN_A_ROUND = 500


@dataclass(frozen=True)
class Blank:
    """One thing to fill in."""

    column: str
    heading: str
    text: str = ""
    choices: tuple[str, ...] = ()
    hint: str = ""


@dataclass(frozen=True)
class Round:
    layer: str
    time: Blank
    owner: str
    names: list[str]
    blanks: list[Blank]
    last: dict[tuple[str, str], str]
    """By name and column: the latest value, which is shown but never entered."""


def as_typed(column: Column, cell: Cell) -> str:
    """Text that, entered again, gives the same cell."""
    if cell is None:
        return ""
    if column.kind == "boolean":
        return "yes" if cell else "no"
    words = [word for code, word in column.codes.items() if identity(code) == identity(cell)]
    if words and list(column.codes.values()).count(words[0]) == 1:
        return words[0]
    return exact(cell) if isinstance(cell, float) else str(cell)


def _choices(snapshot: Snapshot, table: Table, column: Column) -> tuple[str, ...]:
    if column.kind == "boolean":
        return ("yes", "no")
    if column.codes:
        return tuple(as_typed(column, code) for code in column.codes)
    is_owner = table.log is not None and column == table.log.owner
    if not (column.link or is_owner or column in kinds_of(table)):
        return ()
    known = own_field(snapshot, table, column.name).linked().own.distinct
    found = [as_typed(column, cell) for cell in known[: _MOST_CHOICES + 1] if cell is not None]
    return tuple(sorted(found, key=natural_order)) if len(found) <= _MOST_CHOICES else ()


def _blank(snapshot: Snapshot, table: Table, column: Column, text: str = "") -> Blank:
    unit = f" ({units.shown(column.unit)})" if column.unit else ""
    hint = {"date": "YYYY-MM-DD", "datetime": "YYYY-MM-DD HH:MM"}.get(column.kind, "")
    heading = sentence(table.layer.label_of(column)) + unit
    return Blank(column.name, heading, text, _choices(snapshot, table, column), hint)


def _now(column: Column, now: datetime) -> str:
    return f"{now:%Y-%m-%d}" if column.kind == "date" else f"{now:%Y-%m-%d %H:%M}"


def form_for(snapshot: Snapshot, table: Table, fid: int | None, now: datetime) -> list[Blank]:
    """For that row, or with no `fid` for a new one."""
    rows = table.rows_of(np.array([fid or 0]))[: fid is not None]
    blanks = []
    for column in table.layer.columns:
        text = "".join(as_typed(column, table.values[column.name].cell(row)) for row in rows)
        if fid is None and table.log and column == table.log.time:
            text = _now(column, now)
        blanks.append(_blank(snapshot, table, column, text))
    return blanks


def rounds(snapshot: Snapshot) -> list[Table]:
    """The logs that get one row for each pond, pen or hive."""
    return [
        table
        for table in snapshot.tables.values()
        if table.log and table.log.owner and not table.layer.key
        if 0 < len(_choices(snapshot, table, table.log.owner)) <= _MOST_IN_A_ROUND
    ]


def round_for(snapshot: Snapshot, table: Table, now: datetime) -> Round:
    assert table.log is not None and table.log.owner is not None
    owner, time = table.log.owner, table.log.time
    names = list(_choices(snapshot, table, owner))
    columns = [column for column in table.layer.columns if column not in (owner, time)]
    owners, last = table.values[owner.name], {}
    times = table.values[time.name]
    newest_first = np.argsort(times.data, kind="stable")[::-1]
    name_of = {identity(name): name for name in names}
    for column in (one for one in columns if one.is_quantity):
        values = table.values[column.name]
        rows = newest_first[~(values.blank | times.blank | owners.blank)[newest_first]]
        for row in rows[np.unique(owners.classes[0][rows], return_index=True)[1]].tolist():
            if name := name_of.get(identity(as_typed(owner, owners.cell(row)))):
                last[name, column.name] = as_typed(column, values.cell(row))
    blanks = [_blank(snapshot, table, column) for column in columns]
    return Round(
        table.name, _blank(snapshot, table, time, _now(time, now)), owner.name, names, blanks, last
    )
