"""Makes a new record of an edit, or finds that the record is there already."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...lexicon.tags import Days, Name, Sense
from ...project.catalogue import Column
from ...project.snapshot import Table
from ...query.conditions import clock_column
from ...query.fields import Field
from ...query.query import Value
from ...words.text import identity
from ..grammar.editing import Assignment, Edit
from ..phrases import (
    Telling,
    UnreadableError,
)
from .amounts import fits_unit, holds_events
from .binding import Binder
from .valuing import moment_of, new_value, own_column

ToolCall = tuple[str, dict[str, Any]]
"""The write tool, and its arguments."""


def compose_addition(binder: Binder, edit: Edit, columns: Sequence[Field]) -> ToolCall:
    edit, columns = _paired(edit, columns)
    request, subject = edit.request, binder.subject
    is_denied = request.has("lacking") and not binder.says("overlooked")
    if columns or request.places or is_denied or not request.tests:
        raise UnreadableError("Give each value with its column, such as “pH 7.1”.")
    values = _new_row(binder, edit)
    if names := _existing_names(subject, values):
        where = [[{"column": name, "values": [values.pop(name)]}] for name in names]
        # "Add 200 fish to pond A" is neither a new pond nor a count of 200.
        if edit.verb == "add" or not values:
            raise UnreadableError(
                "That one is already there. To change it, say “set … to …”.", Telling.SPECIFIC
            )
        return "update_records", {"layer": subject.name, "where": where, "values": values}
    if where := _the_visit_named(binder, edit, values):
        return "update_records", {"layer": subject.name, **where}
    figures = [c for c in map(subject.layer.column, values) if c.is_quantity]
    is_stock = [column.meaning for column in figures] == ["head_count"] and holds_events(subject)
    if is_stock and not (request.nouns or request.layer):  # "Add 500 fish" is no harvest.
        raise UnreadableError(f"To add a {subject.layer.noun}, say so.", Telling.SPECIFIC)
    if subject.log:
        binder.cost -= 0.6  # New figures go in the log rather than in the register.
        if subject.log.time.name not in values:
            values[subject.log.time.name] = moment_of(binder, [], subject.log.time)
    return "add_records", {"layer": subject.name, "rows": [values]}


def _the_visit_named(binder: Binder, edit: Edit, values: dict[str, Any]) -> dict[str, Any] | None:
    """ "Enter 26.4 °C for the 30 November visit to pond A" fills in that visit."""
    log, request = binder.subject.log, edit.request
    if not (log and log.owner and edit.verb == "record" and len(request.spans) == 1):
        return None
    is_its = any(0 < noun.tag.start - request.spans[0].end <= 1 for noun in request.nouns)
    is_its &= 0 <= request.said.get("for", -1) < request.spans[0].start
    if not (is_its and {log.owner.name, log.time.name} < set(values)):
        return None
    day = str(values[log.time.name])[:10]
    return {
        "where": [[{"column": log.owner.name, "values": [values[log.owner.name]]}]],
        "period": {"start": day, "end": day},
        "values": {k: v for k, v in values.items() if k not in (log.owner.name, log.time.name)},
    }


def _paired(edit: Edit, columns: Sequence[Field]) -> tuple[Edit, Sequence[Field]]:
    """ "Weighed G2 today, 58 kg" names the column apart from its figure."""
    tests = edit.request.tests
    given = {(s.layer, s.column) for one in tests if one.name for s in one.name.senses}
    given |= {(option.layer, option.column) for one in tests for option in one.options}
    columns = [one for one in columns if one.address not in given]  # "Weighed it: weight 2 kg"
    bare = [one for one in tests if one.unit and not (one.name or one.scale)]
    if (
        len({one.address for one in columns}) != 1
        or len(bare) != 1
        or not fits_unit(columns[0], bare[0].unit)
    ):
        return edit, columns
    named = replace(bare[0], name=Name((Sense(*columns[0].address),), text=columns[0].label))
    tests = [named if one is bare[0] else one for one in tests]
    return replace(edit, request=replace(edit.request, tests=tests)), []


def _new_row(binder: Binder, edit: Edit) -> dict[str, Value | None]:
    request, subject = edit.request, binder.subject
    pairs = [new_value(binder, Assignment(None, test)) for test in request.tests]
    if edit.stranger:
        if subject.layer.key is None:
            raise UnreadableError(f"I do not know “{edit.stranger}”.")
        pairs.append((subject.layer.key, edit.stranger))
    for span in request.spans:
        if span.name:
            column = own_column(binder, binder.candidates(span.name), span.text).column
            pairs.append((column.name, moment_of(binder, [span], column)))
    if plain := [span for span in request.spans if not span.name]:
        is_today = all(one.first == one.last == Days(binder.today, binder.today) for one in plain)
        if subject.time:
            pairs += _when(subject, subject.time, moment_of(binder, plain, subject.time))
        elif is_today and edit.verb == "record":
            binder.cost += 1  # A register holds what is so today.
        else:
            raise binder.lacks("date of recording")
    if len(dict(pairs)) < len(pairs):
        raise UnreadableError(
            "That gives one column two values. Add one record at a time.", Telling.SPECIFIC
        )
    return dict(pairs)


def _when(table: Table, dated: Column, moment: str) -> list[tuple[str, str]]:
    day, _, clock = moment.partition(" ")
    if not (clock and (apart := clock_column(table))):
        return [(dated.name, moment)]
    return [(dated.name, day if dated.kind == "date" else moment), (apart, clock[:5])]


def _existing_names(table: Table, values: dict[str, Any]) -> list[str]:
    """The columns that name a row, if the new values name one that is there already."""
    key = table.layer.key
    ids = [c.name for c in table.layer.columns if c.meaning == "identifier" and not c.link]
    if key and key not in values:
        key = next((name for name in ids if name in values and table.values[name].is_unique), key)
    names = [key] if key else [column.name for column in table.numbering or ()]
    if (table.log and not key) or not names or not all(name in values for name in names):
        return []
    rows = zip(*(map(identity, table.values[name].cells()) for name in names), strict=True)
    return names if tuple(identity(values[name]) for name in names) in rows else []
