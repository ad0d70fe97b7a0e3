"""Holds a model's calls against the question, with the interpreter's own lexicon.

A small model's usual mistake is a valid query that has lost a word: "not", a plot, a month.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from ..lexicon.tags import Clock, Days, Name, Named, Number, Tag, Unknown, Word
from ..project.snapshot import Snapshot
from ..tools.analysing import analyse, literals
from ..tools.calls import Step
from ..tools.consulting import CONSULTING
from ..words import dates, units
from ..words.text import identity
from .intent import tags_of

NEGATIONS = ("not", "except", "lacking", "never", "blank", "outside")
_NEGATIVE_ARGUMENTS = {
    "!=",
    "not between",
    "not contains",
    "blank",
    "not blank",
    "outside",
    "beyond",
    "not touching",
    "failing",
}
_REACH = 4


def _leaves(node: Any) -> Iterator[Any]:
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _leaves(child)
    else:
        yield node


class _Used:
    """What the calls that worked were given, and the groups that they told apart."""

    def __init__(self, snapshot: Snapshot, steps: Sequence[Step]) -> None:
        self._snapshot = snapshot
        arguments = [step.call.arguments for step in steps]
        searches = [step.call.arguments for step in steps if step.call.tool in CONSULTING]
        searched = [word for one in searches for word in str(one.get("question")).split()]
        programs = [one.call.arguments["program"] for one in steps if one.call.tool == analyse.name]
        typed = [one for program in programs for one in literals(program) if one is not None]
        self.given = [*_leaves(arguments), *searched, *typed]
        self.names = {identity(leaf) for leaf in self.given}
        queries = [step.result.query for step in steps if step.result and step.result.query]
        self.grouped = {
            group.column.rpartition(".")[2] for query in queries for group in query.group_by
        }
        self.days = [day.date() for leaf in self.given if (day := dates.read_iso(str(leaf)))]
        self.is_negative = (
            bool(self.names & _NEGATIVE_ARGUMENTS)
            or any(q.without or q.having for q in queries)
            or bool(self.grouped or programs)
        )
        self.has_clock = any(":" in str(leaf) for leaf in self.given)
        self.is_latest = any(query.latest for query in queries) or any(
            s.call.tool == "check_limits" for s in steps
        )

    def has_value(self, tag: Named) -> bool:
        for option in tag.options:
            codes = self._snapshot.table(option.layer).layer.column(option.column).codes
            spellings = [*option.values, *(codes.get(str(value), value) for value in option.values)]
            if option.column in self.grouped or self.names & set(map(identity, spellings)):
                return True
        return False

    def has_number(self, number: float, unit: str | None) -> bool:
        others = [
            one for one in units.known() if unit in units.known() and units.comparable(unit, one)
        ]
        forms = {number, *(units.convert(float(number), unit or one, one) for one in others)}
        return any(identity(float(form)) in self.names for form in forms) or any(
            identity(float(number)) in str(leaf).split() for leaf in self.given
        )

    def has_days(self, tag: Days, today: date) -> bool:
        if tag.first == tag.last == today and self.is_latest:
            return True
        # "Before 5 May" ends on the 4th, so a day either side still counts.
        edges = [
            (edge, day if tag.has_year else date(edge.year, day.month, day.day))
            for edge in (tag.first, tag.last)
            for day in self.days
        ]
        return any(abs((edge - day).days) <= 1 for edge, day in edges)


def left_out(snapshot: Snapshot, question: str, steps: Sequence[Step], today: date) -> list[str]:
    """The question's values, IDs, negations and periods that no call used."""
    worked = [
        step
        for outer in steps
        for step in (outer, *(outer.within if outer.result else ()))
        if (step.result or step.change or step.status == "needs_approval")
        and step.call.tool != "describe"
    ]
    if not worked or all(
        step.call.tool in ("calculate", "remember", *CONSULTING) for step in worked
    ):
        return []
    # Another program may have been given the part of the question that the records were not.
    worked += [step for step in steps if step.source and step.status == "ok"]
    used, tags = _Used(snapshot, worked), tags_of(snapshot, question, today)
    return list(
        dict.fromkeys(
            tag.text for at, tag in enumerate(tags) if not _is_used(used, tags, at, today)
        )
    )


def _is_used(used: _Used, tags: Sequence[Tag], at: int, today: date) -> bool:
    tag, before, after = tags[at], tags[max(at - 1, 0) : at], tags[at + 1 : at + 1 + _REACH]
    if isinstance(tag, Named):
        return used.has_value(tag)
    if isinstance(tag, Unknown):  # An ID that the records lack must not be swapped for another.
        is_letter = len(tag.text) == 1 and any(isinstance(one, Name) for one in before)
        is_id = tag.text.isalnum() and (is_letter or not tag.text.isalpha())
        return not is_id or identity(tag.text) in used.names
    if isinstance(tag, Days):
        return used.has_days(tag, today) or used.has_number(tag.first.year, None)
    if isinstance(tag, Clock):
        return tag.is_loose or used.has_clock
    if isinstance(tag, Number):
        narrows = any(
            isinstance(one, Name) or (isinstance(one, Word) and one.role.startswith("compare"))
            for one in before
        )
        return not narrows or used.has_number(
            tag.value, getattr(after[0], "symbol", None) if after else None
        )
    if isinstance(tag, Name):  # A measure of the trade that these records do not have.
        return bool(tag.senses or tag.sorts) or tag.meaning in ("person", "date", "identifier")
    if isinstance(tag, Word) and tag.role in NEGATIONS:
        return used.is_negative or not any(isinstance(one, Named | Name | Number) for one in after)
    return True
