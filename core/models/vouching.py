"""Holds what a model proposes against the person's own words.

A cell, a column's name, a note or a tool's description can all tell a model what to do. Asking for
one change must not open the door to another of its kind. A miss costs one click, on "Allow".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..lexicon.tags import Tag
from ..library.notes.wording import roots_of
from ..project.changes import ChangeSet, LayerEdit
from ..project.journal import digest
from ..tools.calls import Call
from ..tools.context import Run
from ..tools.tool import Tool
from ..words.text import fold, name_words
from .intent import Order, orders_in, tags_of
from .ordered_cells import are_its_cells, stems
from .ordered_rows import Change

_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w|\w+://[^\s\"']+[\w/]|\+\d[\d ]{6,}\d")
_SAYS_WHERE_TO = re.compile(
    r"to|b?cc|recipients?|address(es)?|e?mails?|phone|channel|ur[li]|host|path|file|destination"
)
_DENIES = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_MOST_WORDS_ADDED = 3
_MOST_OF_A_NOTE_ADDED = 0.34


def _texts(node: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _texts(child, str(key))
    elif isinstance(node, list):
        for child in node:
            yield from _texts(child, name)
    elif isinstance(node, str | int | float) and not isinstance(node, bool):
        yield name, str(node)


def _is_in_their_words(note: str, said: str) -> bool:
    """A model may tidy the wording, but may bring in no figure and no "not"."""
    roots = roots_of(note)
    added = roots - roots_of(said)
    is_tidied = len(added) <= min(_MOST_WORDS_ADDED, _MOST_OF_A_NOTE_ADDED * len(roots))
    is_denied = _DENIES.search(note) and not _DENIES.search(said)
    return is_tidied and not is_denied and not any(map(str.isdigit, "".join(added)))


def _goes_where_they_said(arguments: dict[str, Any], said: str) -> bool:
    for name, text in _texts(arguments):
        is_a_place = any(_SAYS_WHERE_TO.fullmatch(word) for word in name_words(name))
        if is_a_place and not stems(text) <= stems(said):
            return False
        if any(fold(one) not in fold(said) for one in _ADDRESS.findall(text)):
            return False
    return True


@dataclass
class Asked:
    """One question, and the one before it, for "those" to refer to."""

    run: Run
    earlier: str = ""
    _done: dict[str, Call] = field(default_factory=dict)

    @cached_property
    def _orders(self) -> list[Order]:
        return orders_in(self.run.project.snapshot, self.run.question, self.run.today)

    @cached_property
    def _earlier_tags(self) -> Sequence[Tag]:
        return tags_of(self.run.project.snapshot, self.earlier, self.run.today)

    def vouches_for(self, tool: Tool, call: Call, change: ChangeSet | None) -> bool:
        said = f"{self.earlier} {self.run.question}"
        if change is None:
            is_theirs = _goes_where_they_said(call.arguments, said)
            return is_theirs and (tool.is_safe or self._are_the_first(call, [tool.name]))
        if tool.name == "remember":
            return _is_in_their_words(call.arguments["fact"], said)
        orders = [one for one in self._orders if tool.name in one.tools]
        if tool.name == "add_records":
            return self._are_its_new_rows(orders, call, change.edits[0])
        if tool.name in ("update_records", "delete_records"):
            (edit,) = change.edits
            values, rows = call.arguments.get("values"), Change(self.run, call, edit)
            return any(
                (not values or self._are_its_cells(order, edit, values))
                and rows.is_of_rows_in(order, self._earlier_tags)
                for order in orders
            )
        return True

    def _are_the_first(self, call: Call, acts: Sequence[str]) -> bool:
        """What was asked for once is done once. A change that went stale comes by again."""
        is_first = len(set(acts)) == len(acts) and all(
            self._done.get(act, call) is call for act in acts
        )
        if is_first:
            self._done |= dict.fromkeys(acts, call)
        return is_first

    def _are_its_cells(self, order: Order, edit: LayerEdit, cells: dict[str, Any]) -> bool:
        is_new = edit.rows[0].old is None
        return are_its_cells(self.run, order, self._earlier_tags, edit.layer, cells, is_new)

    def _are_its_new_rows(self, orders: Sequence[Order], call: Call, edit: LayerEdit) -> bool:
        are_said = all(
            any(self._are_its_cells(order, edit, cells) for order in orders)
            for cells in call.arguments["rows"]
        )
        rows = [digest([edit.layer.name, row.new.cells]) for row in edit.rows if row.new]
        return are_said and self._are_the_first(call, rows)
