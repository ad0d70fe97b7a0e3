"""Makes an edit into a call of one of the write tools, for one choice of subject layer."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from ...lexicon.tags import Days, Name, Number, Quoted, Sense, Word
from ...lexicon.vocabulary import is_listed, sections
from ...project.catalogue import Column
from ...project.snapshot import Table
from ...project.values import Values
from ...query.fields import Field, names_things
from ...query.query import Condition, Period, Rows, Value
from ...words.meanings import TAXA
from ...words.numbers import exact
from ...words.text import identity, name_words
from ..following.referring import is_a_key
from ..grammar.editing import Assignment, Edit
from ..grammar.periods import period_of
from ..phrases import (
    Request,
    Span,
    Telling,
    Test,
    UnreadableError,
    stray,
)
from .amounts import fits_unit, mentions
from .binding import Binder
from .doubting import doubt_of
from .filtering import Filter, bind_filter
from .identifying import identified

ToolCall = tuple[str, dict[str, Any]]
"""The write tool, and its arguments."""


def _own(binder: Binder, options: Sequence[tuple[float, Field]], what: str) -> Field:
    held = binder.pick_field(
        (cost, one)
        for cost, one in options
        if one.path == () and one.column.name in one.table.values
    )
    if held is None:
        raise binder.lacks(f"“{what}” that can be changed")
    return held


def _column_of(binder: Binder, name: Name | Word) -> Field:
    if isinstance(name, Word):
        return binder.on_scale(name.value)
    heads = binder.by_meaning("head_count") if binder.creature_cost(name) is not None else []
    own = [(cost, held) for cost, held in binder.candidates(name) if held.path == ()]
    held = _own(binder, own or heads, name.text)
    if held.is_key and name.is_plural:  # "Move the animals to …" gives them no new names.
        raise UnreadableError("Say which column to change.", Telling.SPECIFIC)
    return held


def _value(binder: Binder, assignment: Assignment) -> tuple[str, Value | None]:
    """A column's name, and its new value."""
    given = assignment.given
    held = _column_of(binder, assignment.name) if assignment.name else None
    if not isinstance(given, Test):
        return _literal(binder, held, given)
    if given.op != "=" or given.negated or given.alternatives or given.stat:
        raise stray(given)
    if given.options:
        is_text = held is not None and held.column.kind == "text" and not held.column.link
        is_text &= not is_a_key(binder.snapshot, given) or mentions(
            held.column.name if held else "", sections()["things"]["parents"]
        )
        if held and is_text and all(one.column != held.column.name for one in given.options):
            return held.column.name, given.text  # The word is known only from another column.
        return _known_value(binder, held, given)
    if isinstance(given.values[0], str):
        field, values = identified(binder, given)
        if field.path != () or len(values) > 1:
            raise stray(given)
        return field.column.name, next(iter(values))
    about = given.name or (Word("scale", given.scale) if given.scale else None)
    held = held or (_column_of(binder, about) if about else None)
    figure = given.values[0]
    return _literal(binder, held, Number(figure, given.unit, text=exact(figure)))


def _known_value(binder: Binder, held: Field | None, given: Test) -> tuple[str, Value]:
    options = []
    for option in given.options:
        reached = binder.reach(option.layer, option.column)
        if reached is None or option.negated or len(option.values) != 1:
            continue
        cost, field = reached
        if (code := _code_for(field, option.values[0])) and (
            held is None or held.column == code[0]
        ):
            options.append((option.cost + cost, (code[0].name, code[1])))
        elif field.path == () and (held is None or field.column == held.column):
            options.append((option.cost + cost, (field.column.name, option.values[0])))
    found = binder.pick(options, lambda one: one[0])
    if found is None:
        holder = held.label if held else binder.subject.layer.nouns
        raise UnreadableError(
            f"“{given.text}” is not a value that {holder} can have.", Telling.SPECIFIC
        )
    binder.cost += held is None and is_listed(given, "bare_answers")
    return found


def _code_for(field: Field, name: Value) -> tuple[Column, Value] | None:
    """The link column and its value, for "sycamore" where the trees hold only species codes."""
    column = field.path[0].link if field.path and len(field.path) == 1 else None
    if not (column and column.link and field.own.is_unique) or field.column.is_quantity:
        return None
    code = field.table.values[column.link.column].cell(field.own.cells().index(name))
    return None if code is None else (column, code)


def _literal(
    binder: Binder, held: Field | None, given: Number | Span | Quoted | None
) -> tuple[str, Value | None]:
    if held is None and isinstance(given, Number) and given.unit:
        held = binder.by_unit(given.unit, given.value, is_new=True)
    if held is None or held.formula:
        raise UnreadableError("Say which column to change.")
    name = held.column.name
    if isinstance(given, Span):
        return name, _moment(binder, [given], held.column)
    if isinstance(given, Number) and held.column.kind == "text":
        if given.unit and (held.is_key or held.column.link):
            raise UnreadableError("Say which column to change.")
        return name, given.text
    if isinstance(given, Number) and (doubt := doubt_of(held, given.value, given.unit)):
        binder.doubts.append(doubt)
    if isinstance(given, Number) and given.unit not in (None, "°"):
        return name, f"{exact(given.value)} {given.unit}"
    return name, given.value if given else None


def _moment(binder: Binder, spans: Sequence[Span], column: Column) -> str:
    """One day, or for a column that keeps times one minute. With no spans, now."""
    period = period_of(spans, Values.of("date", []), binder.today) or Period()
    if not column.is_time or period.start != period.end:
        raise UnreadableError("Give one day for that.", Telling.SPECIFIC)
    day, after, before = period.start or binder.today, period.after, period.before
    if after and before and (before.minute - after.minute) % 60 == 1:
        return f"{day} {after}"
    if column.kind != "datetime":
        return day.isoformat()
    now = datetime.now().replace(microsecond=0)
    if day != now.date() or after or before:
        noun = binder.subject.layer.noun
        raise UnreadableError(
            f"Give the time of that {noun} too, such as 06:30.", Telling.UNDERSTOOD
        )
    return now.isoformat(" ")


def _check_nouns(binder: Binder, request: Request) -> list[Field]:
    """The columns that are named by themselves. Any other noun must be the subject's own."""
    if request.layer and binder.subject_cost(request.layer) is None:
        raise UnreadableError(f"That is not in the {request.layer.text} table.", Telling.VAGUE)
    columns = []
    for noun in request.nouns:
        if isinstance(noun.tag, Word) and noun.tag.role != "scale":
            raise stray(noun.tag)
        role, held = binder.role(noun.tag)
        if role == "creatures" and not any(
            t.name and t.name.meaning == "deaths" for t in request.tests
        ):
            raise UnreadableError(
                f"Say which column of the {binder.subject.layer.nouns} to change."
            )
        columns += [held] if held else []
    return columns


def _rows(binder: Binder, edit: Edit) -> tuple[Rows, Filter]:
    request, subject = edit.request, binder.subject
    found = bind_filter(binder, request, [], [])
    is_news = found.period and not found.period.column and found.period.start == found.period.end
    if is_news and edit.verb == "set" and not subject.log and found.pins():
        found.period = None  # "Found C7 dead this morning"
    if any(test.is_on_groups for test in found.tests) or request.has("lacking"):
        raise UnreadableError("I could not tell exactly which records to change.")
    latest, selected = request.has("latest", "last"), request.has("selection")
    if latest and not subject.log:
        raise UnreadableError(f"The {subject.layer.nouns} have no latest one.")
    named = request.layer or any(
        isinstance(n.tag, Name) and binder.subject_cost(n.tag) is not None for n in request.nouns
    )
    is_narrowed = found.tests or found.places or found.period or selected
    if not (is_narrowed or (named and request.has("all", "each"))):
        raise UnreadableError(
            f"Say which {subject.layer.nouns} to change, or say “all”.", Telling.SPECIFIC
        )
    is_own = any(t.field and t.field.path == () and not t.field.column.link for t in found.tests)
    # "Delete the vitamins for H5" is never about the house that had them.
    is_implied = (
        is_own
        and not found.fields_below()
        and not (found.period and "." in (found.period.column or ""))
        and (not subject.log or found.pins() or _names_kind(found))
    )
    if edit.verb == "delete" and not (named or selected or is_implied):
        raise UnreadableError("Say what to delete.")
    places = [place for place, _ in found.places]
    rows = Rows(
        layer=subject.name,
        where=found.conditions(binder),
        places=places,
        period=found.period,
        latest=latest,
        selected=selected,
    )
    return rows, found


def _names_kind(found: Filter) -> bool:
    """ "The vitamins treatment" names its layer within a test."""
    return any(
        name_words(test.test.text)[-1:] == name_words(test.field.table.layer.noun)[:1]
        for test in found.tests
        if test.field and test.field.path == ()
    )


def _arguments(rows: Rows, **more: Any) -> dict[str, Any]:
    return rows.model_dump(mode="json", exclude_defaults=True) | more


def compose_edit(binder: Binder, edit: Edit) -> ToolCall:
    columns = _check_nouns(binder, edit.request)
    if edit.verb in ("add", "record"):
        return _addition(binder, edit, columns)
    rows, found = _rows(binder, edit if not columns else replace(edit, verb="clear"))
    if edit.verb == "delete" and not columns:
        return "delete_records", _arguments(rows)
    if edit.verb in ("delete", "clear"):
        # "Delete the height of X014" blanks a cell; it never takes the tree with it.
        if not columns or not all(map(_can_be_blanked, columns)):
            raise UnreadableError("Say which value to clear, or which records to delete.")
        return "update_records", _arguments(rows, values={one.column.name: None for one in columns})
    if columns:
        raise UnreadableError(f"Say what {columns[0].label} should be.")
    values = dict(_value(binder, assignment) for assignment in edit.assignments)
    if found.fields_below() and any(
        c.meaning in TAXA for c in map(binder.subject.layer.column, values)
    ):
        raise UnreadableError("That would rename a species for all its trees.")
    rows = _without_the_news(rows, values, _names_one(found))
    if binder.subject.layer.key in values and not found.pins():
        raise UnreadableError(f"Name the one {binder.subject.layer.noun} that is to have that ID.")
    if (key := binder.subject.layer.key) in values and _is_taken(binder.subject, key, values[key]):
        raise UnreadableError(f"There is already a {binder.subject.layer.noun} {values[key]}.")
    if (log := binder.subject.log) and _names_only_the_owner(edit.request, rows, found):
        # "Set pond B's pH" may be a new reading or a correction, and both are offered.
        binder.cost -= 0.2
        if binder.pick([(0, "new"), (0, "correction")]) == "new":
            named = [test for test in found.tests if len(test.values) == 1]
            row = {test.field.column.name: test.values[0] for test in named if test.field}
            row[log.time.name] = _moment(binder, [], log.time)
            return "add_records", {"layer": rows.layer, "rows": [row | values]}
        rows = rows.model_copy(update={"latest": True})
    return "update_records", _arguments(rows, values=values)


def _names_one(found: Filter) -> bool:
    own = (
        one
        for one in found.tests
        if one.field and one.field.path == () and not one.field.column.link
    )
    return any(one.is_thing and len(one.values) == 1 for one in own)


def _without_the_news(rows: Rows, values: dict[str, Value | None], is_one: bool) -> Rows:
    """ "Tree 2 has died, mark it dead" and "it is oak, not ash" say what the records do not yet."""

    def is_news(test: Condition) -> bool:
        is_denied = is_one and test.op == "!=" and test.column in values
        return is_denied or (test.op == "=" and test.values == [values.get(test.column)])

    where = [any_of for any_of in rows.where if any_of[1:] or not is_news(any_of[0])]
    return rows.model_copy(update={"where": where}) if where else rows


def _is_taken(table: Table, key: str | None, name: Any) -> bool:
    """ "Shift everything in Top Hill to Creek" does not rename the paddock."""
    is_linked_to = table.layer.shape == "polygon" or table.layer.meaning("area")
    return bool(key and is_linked_to and identity(name) in table.values[key].by_identity)


def _can_be_blanked(held: Field) -> bool:
    return held.path == () and not (
        held.formula or held.is_key or held.column.link or names_things(held)
    )


def _names_only_the_owner(request: Request, rows: Rows, found: Filter) -> bool:
    is_plural = any(isinstance(noun.tag, Name) and noun.tag.is_plural for noun in request.nouns)
    says_which = rows.period or rows.latest or rows.selected or request.has("all", "each")
    says_which = says_which or found.pins()
    return all(test.is_thing for test in found.tests) and not (says_which or is_plural)


def _addition(binder: Binder, edit: Edit, columns: Sequence[Field]) -> ToolCall:
    edit, columns = _paired(edit, columns)
    request, subject = edit.request, binder.subject
    if columns or request.places or not request.tests:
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
    if subject.log:
        binder.cost -= 0.6  # New figures go in the log rather than in the register.
        if subject.log.time.name not in values:
            values[subject.log.time.name] = _moment(binder, [], subject.log.time)
    return "add_records", {"layer": subject.name, "rows": [values]}


def _paired(edit: Edit, columns: Sequence[Field]) -> tuple[Edit, Sequence[Field]]:
    """ "Weighed G2 today, 58 kg" names the column apart from its figure."""
    tests = edit.request.tests
    given = {(s.layer, s.column) for one in tests if one.name for s in one.name.senses}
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
    pairs = [_value(binder, Assignment(None, test)) for test in request.tests]
    if edit.stranger:
        if subject.layer.key is None:
            raise UnreadableError(f"I do not know “{edit.stranger}”.")
        pairs.append((subject.layer.key, edit.stranger))
    for span in request.spans:
        if span.name:
            column = _own(binder, binder.candidates(span.name), span.text).column
            pairs.append((column.name, _moment(binder, [span], column)))
    if plain := [span for span in request.spans if not span.name]:
        is_today = all(one.first == one.last == Days(binder.today, binder.today) for one in plain)
        if subject.time:
            pairs.append((subject.time.name, _moment(binder, plain, subject.time)))
        elif is_today and edit.verb == "record":
            binder.cost += 1  # A register holds what is so today.
        else:
            raise binder.lacks("date of recording")
    if len(dict(pairs)) < len(pairs):
        raise UnreadableError(
            "That gives one column two values. Add one record at a time.", Telling.SPECIFIC
        )
    return dict(pairs)


def _existing_names(table: Table, values: dict[str, Any]) -> list[str]:
    """The columns that name a row, if the new values name one that is there already."""
    key = table.layer.key
    ids = [c.name for c in table.layer.columns if c.meaning == "identifier" and not c.link]
    if key and key not in values:
        key = next((name for name in ids if name in values and table.values[name].is_unique), key)
    names = [key] if key and not table.log else [column.name for column in table.numbering or ()]
    if (table.log and not key) or not names or not all(name in values for name in names):
        return []
    rows = zip(*(map(identity, table.values[name].cells()) for name in names), strict=True)
    return names if tuple(identity(values[name]) for name in names) in rows else []
