"""Something that the inspector found, and how it is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, SupportsFloat

import numpy as np

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import joins
from ..query.result import Features, Result, ResultColumn
from ..words import dates
from ..words.numbers import exact

Check = Literal["overdue", "duplicates", "shrinking", "revived", "flat", "impossible"]

MOST_LISTED = 5000


@dataclass(frozen=True, eq=False)
class Finding:
    """One check, made on one layer. With no rows, the layer passed."""

    check: Check
    table: Table
    rule: str
    rows: np.ndarray
    """The gravest first."""
    summary: str
    """Such as "3 stems shrank"."""
    tell: Callable[[int], tuple[str, str]]
    """For a place in `rows`: what that row is called, and what is wrong with it."""
    notes: Sequence[str] = ()

    @property
    def title(self) -> str:
        layer = self.table.layer
        is_echo = layer.noun in self.summary  # "3 shrinking stems in stems"
        return f"{self.summary} in {f'the layer {layer.label}' if is_echo else layer.label}"

    def concerns(self, table: Table) -> bool:
        """Whether it is of this layer, or of a log about this layer's things."""
        owner = self.table.log.owner if self.table.log else None
        linked = owner.link.layer if owner and owner.link else None
        return table is self.table or table.name == linked

    def result(self, snapshot: Snapshot) -> Result:
        told = [self.tell(place) for place in range(min(len(self.rows), MOST_LISTED))]
        names, details = (Values.of("text", part) for part in zip(*told, strict=True))
        first = f"{told[0][0]}: {told[0][1]}"
        headline = f"{self.title}. {'' if len(told) == 1 else 'For example, '}{first}."
        layer, fids = _on_the_map(snapshot, self.table, self.rows)
        cut = [f"The first {MOST_LISTED:,} are listed."] * (len(self.rows) > MOST_LISTED)
        return Result(
            headline,
            self.title,
            (ResultColumn("record", "record", names), ResultColumn("found", "found", details)),
            basis=(f"Rule: {self.rule}", *self.notes, *cut),
            # A card shows its cautions above its table, which tells one table from the next.
            cautions=(headline,),
            highlight={layer: np.unique(fids[fids >= 0])} if layer else {},
            row_features=Features(layer or self.table.name, fids[:MOST_LISTED]),
        )

    def report(self, snapshot: Snapshot) -> dict[str, Any]:
        return {
            "check": self.check,
            "layer": self.table.name,
            "summary": self.summary,
            "rule": self.rule,
            "notes": list(self.notes),
            "count": len(self.rows),
            "table": self.result(snapshot).table(),
        }


def _on_the_map(snapshot: Snapshot, table: Table, rows: np.ndarray) -> tuple[str, np.ndarray]:
    """The rows themselves, or else the mapped things that they are about."""
    if table.shapes:
        return table.name, table.fids[rows]
    paths = joins.paths_from(snapshot, table).items()
    mapped = [(snapshot.tables[name], path) for name, path in paths if snapshot.tables[name].shapes]
    if not mapped:
        return "", table.fids[rows]
    above, path = min(mapped, key=lambda pair: (len(pair[1]), -len(pair[0])))
    return above.name, np.append(above.fids, -1)[joins.follow(snapshot, path).parent[rows]]


def owner_of(table: Table) -> Column | None:
    """What a log's rows are about. A column of flags, being mostly blank, is not that."""
    owner = table.log.owner if table.log else None
    return owner if owner and table.values[owner.name].blank.mean() < 0.5 else None


def figure(number: SupportsFloat) -> str:
    return exact(round(float(number), 4))


def moment(seconds: SupportsFloat) -> str:
    return dates.spoken(dates.from_seconds(float(seconds)))
