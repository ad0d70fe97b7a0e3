"""Reads the clauses that a Query's reading puts around its rows.

"Average height of [teak in plot A], for each health, sorted highest first" is a frame around the
words in brackets. Those go to the grammar like any question. The frame is matched against the
very words that `query.reading` would use, so it can say things that free wording cannot.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from ...errors import FieldhandError
from ...project.snapshot import Snapshot, Table
from ...query import joins
from ...query.fields import derived_of, reference
from ...query.query import AGE, DISTANCE, Comparison, Group, Measure, Place, Rows, Stat, TimeStep
from ...query.reading import CLAUSES, OP_WORDS, STAT_WORDS, label, measure_words, reading_scope
from ...query.summaries import summaries_of
from ...words import units
from ...words.numbers import read_number

T = TypeVar("T")


@dataclass(frozen=True)
class Framed:
    layer: str
    rows: str
    """The words that say which rows."""
    part: str
    """The words that say what a percentage counts."""
    parts: dict[str, Any]
    """The rest of the Query."""


def framings(snapshot: Snapshot, text: str) -> Iterator[Framed]:
    """Each way to take the text as a frame around the rows of some layer."""
    head, clauses = text, {}
    for name, opening in reversed(CLAUSES.items()):
        before, found, after = head.rpartition(f", {opening}")
        if found and (name != "unit" or units.symbol_for(after.strip())):
            head, clauses[name] = before, after.strip()
    for table in snapshot.tables.values():
        is_named = table.layer.noun in head or table.layer.nouns in head
        if is_named and (_is_marked(head, clauses) or " of " in head):
            with suppress(KeyError, ValueError):
                yield from _Wording.of(snapshot, table).framings(head, clauses)


def _is_marked(head: str, clauses: dict[str, str]) -> bool:
    """Whether it sounds like a reading. A bare "pond B" is more likely a follow-up."""
    return bool(clauses) or " where " in head or " with no " in head


def _listed(text: str, known: Mapping[str, T]) -> list[T]:
    """The items of "a, b and c". Raises KeyError for one that is not known."""
    if text in known:
        return [known[text]]
    *first, last = text.replace(" and ", ", ").split(", ")
    return [known[item] for item in (*first, last)]


def _number(text: str) -> float:
    number = read_number(text)
    if number is None:
        raise ValueError(text)
    return number


class _Wording:
    """The words for each column and measure of one layer."""

    def __init__(self, snapshot: Snapshot, table: Table) -> None:
        anywhere = Place(relation="distance", layer=table.name)
        self.scope = reading_scope(snapshot, Rows(layer=table.name, places=[anywhere]))
        self.columns: dict[str, str] = {}
        names = [
            reference(table, above, name)
            for above in map(snapshot.table, joins.paths_from(snapshot, table))
            for name in (*above.values, *derived_of(snapshot, above))
        ]
        for name in (*names, DISTANCE, AGE):
            with suppress(FieldhandError):
                self.columns.setdefault(label(self.scope, self.scope.field(name)), name)

    @classmethod
    def of(cls, snapshot: Snapshot, table: Table) -> "_Wording":
        if (cls, table.name) not in snapshot.memo:
            snapshot.memo[cls, table.name] = cls(snapshot, table)
        return snapshot.memo[cls, table.name]

    def framings(self, head: str, clauses: dict[str, str]) -> Iterator[Framed]:
        heads: list[tuple[str, dict[str, Any]]] = [(head, {})] * _is_marked(head, clauses)
        words = head.split(" of ")
        for cut in range(1, len(words)):
            asked, rows = " of ".join(words[:cut]), " of ".join(words[cut:])
            if self.scope.subject.layer.noun[:-1] not in rows:
                break
            with suppress(KeyError, ValueError):
                heads.insert(0, (rows, {"show": _listed(asked, self.columns)}))
            with suppress(KeyError, ValueError):
                heads.insert(0, (rows, {"measures": _listed(asked, self._measures(asked))}))
        for rows, parts in heads:
            with suppress(KeyError, ValueError):
                parts |= self._clauses(clauses, parts.get("measures", []))
                yield Framed(self.scope.subject.name, rows, clauses.get("part", ""), parts)

    def _measures(self, said: str) -> dict[str, Measure]:
        """Those that these words might hold."""
        columns = [name for words, name in self.columns.items() if words[:-2] in said]
        areas = [
            s
            for s in units.known()
            if units.kind_of(s) in ("area", "volume") and units.shown(s) in said
        ]
        found: dict[str, Measure] = {}
        for stat in (stat for stat in get_args(Stat) if stat != "formula"):
            for column in [*[None] * (stat in ("count", "share")), *columns]:
                for per in [None, *areas * (stat in ("count", "sum", "distinct"))]:
                    measure = Measure(stat=stat, column=column, per=per)
                    found.setdefault(measure_words(self.scope, measure), measure)
        for one in summaries_of(self.scope.snapshot, self.scope.subject):
            for column in [None, *columns * one.takes_column]:
                measure = Measure(stat="formula", name=one.name, column=column)
                found.setdefault(measure_words(self.scope, measure), measure)
        return found

    def _clauses(self, clauses: dict[str, str], measures: list[Measure]) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        if said := clauses.get("groups"):
            parts["group_by"] = list(map(self._group, said.replace(" and ", ", ").split(", ")))
        if said := clauses.get("having"):
            parts["having"] = [self._threshold(one, measures) for one in said.split(" and ")]
        if said := clauses.get("order"):
            *by, parts["order"], _ = said.split(" ")
            parts["order_by"] = self.columns[" ".join(by[1:])] if by else None
        if said := clauses.get("limit"):
            number, _, each = said.partition(" in each ")
            parts |= {"limit": int(number), "limit_each": self.columns[each] if each else None}
        if said := clauses.get("skip"):
            parts["skip"] = int(said)
        if said := clauses.get("overall"):
            parts["overall"] = {words: stat for stat, words in STAT_WORDS.items()}[said.split()[0]]
        if said := clauses.get("unit"):
            parts["unit"] = units.symbol_for(said)
        return parts

    def _group(self, said: str) -> Group:
        """plot; month; month of planting date; 5 cm diameter class"""
        step, _, dated = said.partition(" of ")
        recorded = self.scope.subject.time
        if said in self.columns:
            return Group(column=self.columns[said])
        if step in get_args(TimeStep) and (dated or recorded):
            column = self.columns[dated] if dated or not recorded else recorded.name
            return Group.model_validate({"column": column, "step": step})
        width, first, *rest = said.removesuffix(" class").split(" ")
        unit = units.symbol_for(first) if " ".join(rest) in self.columns else None
        column = self.columns[" ".join(rest if unit else [first, *rest])]
        return Group(column=column, step=_number(width), unit=unit)

    def _threshold(self, said: str, measures: list[Measure]) -> dict[str, Any]:
        """that is over 4; average pH is under 7"""
        words, _, number = said.rpartition(" ")
        tests = {
            f"{name} {OP_WORDS[op]}": {"op": op, "measure": at}
            for at, measure in enumerate(measures)
            for name in ["that" if len(measures) == 1 else measure_words(self.scope, measure)]
            for op in get_args(Comparison)
        }
        return tests[words] | {"value": _number(number)}
