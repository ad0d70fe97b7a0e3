"""Holds what a model proposes against the person's own words.

A cell, a column's name, a note or a tool's description can all tell a model what to do. Asking for
one change must not open the door to another of its kind. A miss costs one click, on "Allow".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..lexicon.tagger import Lexicon
from ..lexicon.tags import Days, Name, Named, Number, Tag, Word
from ..project.changes import ChangeSet, LayerEdit
from ..query.query import Condition, Rows
from ..tools.calls import Call, Step
from ..tools.context import Run
from ..tools.tool import Tool
from ..words import dates, units
from ..words.numbers import read_number
from ..words.text import fold, identity, name_words, stem
from .coverage import NEGATIONS, left_out
from .intent import LONGEST_READ

_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w|\w+://[^\s\"']+[\w/]|\+\d[\d ]{6,}\d")
_SAYS_WHERE_TO = re.compile(
    r"to|b?cc|recipients?|address(es)?|e?mails?|phone|channel|ur[li]|host|path|file|destination"
)
_QUANTITY = re.compile(r"\s*(-?[\d.,]+)\s*\D*\d?")
_JOINS_CLAUSES = ("and", "comma", "stop")
_MOST_OF_A_NOTE_ADDED = 0.34
_SHORTEST_WORD = 4


def _texts(node: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _texts(child, str(key))
    elif isinstance(node, list):
        for child in node:
            yield from _texts(child, name)
    elif isinstance(node, str):
        yield name, node


def _stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w+", fold(text))}


@dataclass
class Asked:
    """One question, and the one before it, for "those" to refer to."""

    run: Run
    earlier: str = ""
    _called: set[str] = field(default_factory=set)

    def _tags_of(self, text: str) -> Sequence[Tag]:
        lexicon = Lexicon.of(self.run.project.snapshot)
        return lexicon.taggings(text[:LONGEST_READ], self.run.today)[0].tags if text else ()

    @cached_property
    def _tags(self) -> Sequence[Tag]:
        return self._tags_of(self.run.question)

    def vouches_for(self, tool: Tool, call: Call, change: ChangeSet | None) -> bool:
        if change is None:
            return self._is_its_outside_call(tool, call)
        if tool.name == "remember":
            said = _stems(f"{self.earlier} {self.run.question}")
            words = [one for one in _stems(call.arguments["fact"]) if len(one) >= _SHORTEST_WORD]
            return sum(one not in said for one in words) <= _MOST_OF_A_NOTE_ADDED * len(words)
        if tool.name == "add_records":
            rows = call.arguments["rows"]
            return all(self._are_its_values(change.edits[0], cells) for cells in rows)
        if tool.name in ("update_records", "delete_records"):
            (edit,), values = change.edits, call.arguments.get("values", {})
            return self._are_its_values(edit, values) and self._are_its_rows(edit, call, values)
        return True

    def _is_its_outside_call(self, tool: Tool, call: Call) -> bool:
        """It goes where the person said, and unless it is safe, goes once."""
        said = f"{self.earlier} {self.run.question}"
        for name, text in _texts(call.arguments):
            is_a_place = any(_SAYS_WHERE_TO.fullmatch(word) for word in name_words(name))
            if is_a_place and not _stems(text) <= _stems(said):
                return False
            if any(fold(one) not in fold(said) for one in _ADDRESS.findall(text)):
                return False
        is_again = tool.name in self._called
        self._called.add(tool.name)
        return tool.is_safe or not is_again

    def _is_said(self, value: Any, tags: Sequence[Tag], unit: str | None = None) -> bool:
        text = str(value)
        for tag in (one for one in tags if isinstance(one, Named)):
            for option in tag.options:
                column = self.run.project.snapshot.table(option.layer).layer.column(option.column)
                words = [column.codes.get(str(one), one) for one in option.values]
                if identity(value) in map(identity, [*option.values, *words]):
                    return True
        if moment := dates.read_iso(text):
            day = moment.date()
            return day == self.run.today or any(
                one.first <= (day if one.has_year else day.replace(one.first.year)) <= one.last
                for one in tags
                if isinstance(one, Days)
            )
        if (found := _QUANTITY.fullmatch(text)) and (number := read_number(found[1])) is not None:
            return any(_is_the_number(one, number, unit) for one in tags if isinstance(one, Number))
        return isinstance(value, bool) or _stems(text) <= _stems(" ".join(t.text for t in tags))

    def _are_its_values(self, edit: LayerEdit, cells: dict[str, Any]) -> bool:
        """Each value was said, and goes in a column that was named, if any was."""
        layer, tags = edit.layer, self._tags
        senses = [sense for tag in tags if isinstance(tag, Name) for sense in tag.senses]
        named = {one.column for one in senses if one.layer == layer.name and one.column}
        figures = {name for name in named if (one := layer.find(name)) and one.is_quantity}
        for name, value in cells.items():
            column = layer.column(name)
            is_clue = column.link or column.name == layer.key or column.is_time
            said = [*tags, *self._tags_of(self.earlier)] if is_clue else tags
            if value is None:
                if edit.rows[0].old and column.name not in named:
                    return False
            elif not self._is_said(value, said, column.unit) or (
                column.is_quantity and figures and column.name not in figures
            ):
                return False
        is_named = any(one.layer == layer.name for one in senses) or any(
            one.layer == layer.name for tag in tags if isinstance(tag, Named) for one in tag.options
        )
        return is_named or not senses

    def _are_its_rows(self, edit: LayerEdit, call: Call, values: dict[str, Any]) -> bool:
        snapshot, tags, name = self.run.project.snapshot, self._tags, edit.layer.name
        rows = Rows(**{key: one for key, one in call.arguments.items() if key in Rows.model_fields})
        clues = self._clues(tags, values)
        if not clues and not _layers_in(tags):
            if rows.selected or name in self.run.selection:
                return rows.selected
            tags = self._tags_of(self.earlier)
            clues = self._clues(tags, values)
        if not values and not self._is_the_subject(edit, tags):
            return False
        *inner, _ = self._tags
        if not any(isinstance(tag, Word) and tag.role in _JOINS_CLAUSES for tag in inner):
            proposed = [Step(call, "", "needs_approval", {})]
            if left_out(snapshot, self.run.question, proposed, self.run.today):
                return False
        is_negative = any(isinstance(tag, Word) and tag.role in NEGATIONS for tag in tags)

        def holds_to(one: Condition) -> bool:
            return one.op in ("=", *["!="] * is_negative) and all(
                self._is_said(value, clues) for value in one.values
            )

        in_places = (
            place.values and all(self._is_said(value, clues) for value in place.values)
            for place in rows.places
        )
        return not clues or any(all(map(holds_to, one)) for one in rows.where) or any(in_places)

    def _clues(self, tags: Sequence[Tag], values: dict[str, Any]) -> list[Tag]:
        """The names that say which rows, as against what to write in them."""
        return [
            tag
            for tag in tags
            if isinstance(tag, Named) and not any(self._is_said(v, [tag]) for v in values.values())
        ]

    def _is_the_subject(self, edit: LayerEdit, tags: Sequence[Tag]) -> bool:
        """ "Delete the readings of pond B" names the ponds, but only to say which readings."""
        named, layer = _layers_in(tags), edit.layer
        says_which = any(
            (one.layer, one.column) == (layer.name, layer.key)
            for tag in tags
            if isinstance(tag, Named)
            for one in tag.options
        )
        return not named or (layer.name in named and not (says_which and len(named) > 1))


def _layers_in(tags: Sequence[Tag]) -> set[str]:
    senses = (sense for tag in tags if isinstance(tag, Name) for sense in tag.senses)
    return {sense.layer for sense in senses if sense.column is None}


def _is_the_number(tag: Number, number: float, unit: str | None) -> bool:
    others = [one for one in units.known() if unit and units.comparable(unit, one)]
    forms = [tag.value, *(units.convert(float(tag.value), one, unit or one) for one in others)]
    return any(abs(form - number) <= 1e-3 * abs(number) for form in forms)
