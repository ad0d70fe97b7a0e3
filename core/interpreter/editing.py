"""Reads a request to change records, as a call of one of the write tools."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ..lexicon.tags import Name, Number, Quoted, Tag, Unknown, Word
from ..query.fields import Field
from ..query.query import Rows, Value
from ..words.numbers import exact
from .binding import Binder
from .filtering import Filter, bind_filter
from .gathering import gather
from .periods import period_of
from .phrases import Request, Span, Test, UnreadableError, covering, is_word, item_at, skip, stray

VERBS = ("set", "add", "record", "delete", "clear")
_ALLOWED = {
    "all", "each", "it", "them", "these", "selection", "latest", "last", "now", "only", "be", "was",
    "have", "had", "with", "in", "of", "for", "and", "comma", "stop", "as", "any", "from", "to",
    "inside", "by", "table", "lacking", "also_this", "there",
}  # fmt: skip


@dataclass(frozen=True)
class Assignment:
    name: Name | Word | None
    given: Test | Number | Span | Quoted | None
    """None to clear the column."""


@dataclass(frozen=True)
class Edit:
    verb: str
    request: Request
    assignments: tuple[Assignment, ...] = ()
    stranger: str | None = None


def verb_of(items: Sequence[Tag]) -> str | None:
    """The command, if this is one. A question about changes is not."""
    verbs = [item.role for item in items if isinstance(item, Word) and item.role in VERBS]
    asks = is_word(
        items,
        0,
        "which",
        "what",
        "show",
        "count",
        "much",
        "when",
        "be",
        "was",
        "have",
        "had",
        "lacking",
        "not",
        "never",
        "with",
    )
    if asks or any(is_word(items, at, "advice", "future") for at in range(len(items))):
        return None
    if verbs:
        return next((verb for verb in ("delete", "clear") if verb in verbs), verbs[0])
    # "T014 is dead" tells; "is T014 dead" and "T014 dead?" ask.
    tells = (
        isinstance(item_at(items, 0), Test)
        and is_word(items, 1, "be", "have")
        and items[-1].text != "?"
        and not any(
            is_word(items, at, "which", "what", "count", "show") for at in range(len(items))
        )
    )
    return (
        "set"
        if tells and isinstance(item_at(items, skip(items, 2, 1, "now", "be")), Test)
        else None
    )


def read_edit(verb: str, phrases: Sequence[Tag], text: str) -> Edit:
    items = [item for item in phrases if not is_word([item], 0, "stop")]
    assignments: list[Assignment] = []
    if verb == "set":
        assignments = _assignments(items, text)
    items = [item for item in items if not is_word([item], 0, *VERBS, "to")]
    stranger = None
    if verb in ("add", "record"):
        items = [_as_test(items, at) for at in range(len(items))]
        strangers = [
            item for item in items if isinstance(item, Unknown) and not item.text.isalpha()
        ]
        if len(strangers) == 1:
            stranger = strangers[0].text
            items.remove(strangers[0])
    request = gather(items)
    if (
        set(request.said) - _ALLOWED
        or request.stats
        or request.rank
        or request.limit
        or request.unit
        or request.per
    ):
        raise UnreadableError("I could not tell exactly which records to change.", 1)
    return Edit(verb, request, tuple(assignments), stranger)


def _as_test(items: Sequence[Tag], at: int) -> Tag:
    item = items[at]
    if isinstance(item, Number) and item.unit:
        return Test(values=(item.value,), unit=item.unit, **covering([item]))
    return item


def _is_column(item: Tag | None) -> bool:
    if isinstance(item, Word):
        return item.role == "scale"
    return (
        isinstance(item, Name)
        and not any(sense.column is None and sense.cost < 1 for sense in item.senses)
        and not item.sorts
    )


def _assignments(items: list[Tag], text: str) -> list[Assignment]:
    """Takes the new values, and the names of their columns, out of `items`."""
    found: list[Assignment] = []
    at = 0
    while at < len(items):
        is_verb = (
            is_word(items, at, "set") and at > 0 and not is_word(items, at - 1, "comma", "and")
        )
        if not (is_word(items, at, "to", "as") or is_verb) or at + 1 == len(items):
            at += 1
            continue
        names = [i for i in range(at) if _is_column(items[i])]
        names = names or [
            i
            for i in range(at)
            if isinstance(name := items[i], Name)
            and any(s.column for s in name.senses)
            and is_word(items, i + 1, "of")
        ]
        name: Any = items[names[0]] if names else None
        given, end = items[at + 1], at + 2
        is_free_text = (
            name
            and any(isinstance(item, Unknown) for item in items[at + 1 :])
            and isinstance(name, Name)
        )
        if is_free_text and (
            name.meaning == "remarks" or all(isinstance(item, Unknown) for item in items[at + 1 :])
        ):
            given, end = (
                Quoted(text[items[at].end :].strip(" ."), **covering(items[at + 1 :])),
                len(items),
            )
        elif is_word(items, at + 1, "blank"):
            given = None
        elif not isinstance(given, Test | Number | Span | Quoted):
            at += 1
            continue
        elif isinstance(given, Number) and name is None and isinstance(item_at(items, end), Name):
            name, end = items[end], end + 1
        start = at
        if (
            is_word(items, at - 2, "from")
            and isinstance(old := items[at - 1], Number)
            and isinstance(name, Name)
        ):
            items[at - 1] = Test(name=name, values=(old.value,), unit=old.unit, **covering([old]))
        found.append(Assignment(name, given))
        del items[start:end]
        if names:
            del items[names[0]]
        at = 0
    if not found:
        # "mark T014 dead"; "T019 height is 22.4 m"; "update T5: dbh 31.2, height 20"
        tests = [
            item for item in items if isinstance(item, Test) and item.op == "=" and not item.negated
        ]
        figures = [
            test for test in tests if not test.options and not isinstance(test.values[0], str)
        ]
        refers = any(is_word(items, i, "it", "them", "these") for i in range(len(items)))
        for test in figures or tests[0 if refers else 1 :][-1:]:
            if is_word(items, items.index(test) - 1, "with", "in", "of", "for"):
                raise UnreadableError("Say what the new value is, such as “… to 31.5”.", 2)
            found.append(Assignment(None, test))
            items.remove(test)
    if not found:
        raise UnreadableError("Say what the new value is, such as “… to 31.5”.", 1)
    return found


def _own(binder: Binder, options: Sequence[tuple[float, Field]], what: str) -> Field:
    held = binder.pick_field(
        (cost, one) for cost, one in options if one.path == () and not one.formula
    )
    if held is None:
        raise binder.lacks(f"“{what}” that can be changed")
    return held


def _column_of(binder: Binder, name: Name | Word) -> Field:
    if isinstance(name, Word):
        return binder.on_scale(name.value)[0]
    heads = binder.by_meaning("head_count") if binder.creature_cost(name) is not None else []
    return _own(binder, binder.candidates(name) or heads, name.text)


def _value(binder: Binder, assignment: Assignment) -> tuple[str, Value | None]:
    name, given = assignment.name, assignment.given
    held = _column_of(binder, name) if name else None
    if isinstance(given, Test):
        if given.op != "=" or given.negated or given.alternatives or given.stat:
            raise stray(given)
        if given.options and not (
            held
            and held.column.kind == "text"
            and not any(o.column == held.column.name or held.column.link for o in given.options)
        ):
            fitting = [
                (o, binder.reach(o.layer, o.column))
                for o in given.options
                if not o.negated and len(o.values) == 1
            ]
            options = [
                (o.cost + place[0], (place[1], o))
                for o, place in fitting
                if place
                and place[1].path == ()
                and (held is None or place[1].column == held.column)
            ]
            found = binder.pick(options, lambda one: one[0].column.name)
            if found is None:
                holder = held.label if held else binder.subject.layer.nouns
                raise UnreadableError(
                    f"“{given.text}” is not a value that {holder} can have.",
                    2,
                )
            binder.cost += held is None and given.text.lower() in ("yes", "no")
            return found[0].column.name, found[1].values[0]
        if given.options:
            given = Quoted(given.text)
        elif isinstance(given.values[0], str):
            field, values = binder.identified(given)
            if field.path != () or len(values) > 1:
                raise stray(given)
            return field.column.name, next(iter(values))
        else:
            about = given.name or (Word("scale", given.scale) if given.scale else None)
            held = held or (_column_of(binder, about) if about else None)
            given = Number(float(next(iter(given.values))), given.unit)
    if isinstance(given, Number) and held is None and given.unit:
        held = binder.by_unit(given.unit, given.value)
    if held is None or held.formula:
        raise UnreadableError("Say which column to change.", 1)
    if isinstance(given, Number):
        unit = None if given.unit == "°" else given.unit
        is_text = held.column.kind == "text"
        return (
            held.column.name,
            given.text if is_text else f"{exact(given.value)} {unit}" if unit else given.value,
        )
    if isinstance(given, Span):
        return held.column.name, _moment(binder, [given], held)
    return held.column.name, given.value if given else None


def _moment(binder: Binder, spans: Sequence[Span], held: Field) -> str:
    period = (
        period_of(spans, held.own.take(held.own.data[:0].astype(int)), binder.today)
        if spans
        else None
    )
    day = period.start if period and period.start else binder.today
    if not held.column.is_time or (period and period.start != period.end):
        raise UnreadableError("Give one day for that.", 2)
    clock = (
        period.after
        if period
        and period.after
        and period.before
        and (period.before.minute - period.after.minute) % 60 == 1
        else None
    )
    if clock is None and held.column.kind == "datetime":
        if day != datetime.now().date() or (period and (period.after or period.before)):
            raise UnreadableError(
                f"Give the time of that {binder.subject.layer.noun} too, such as 06:30.", 3
            )
        clock = datetime.now().time().replace(microsecond=0)
    return f"{day.isoformat()} {clock.isoformat()}" if clock else day.isoformat()


def _check_nouns(binder: Binder, request: Request) -> list[Field]:
    """The columns that are named by themselves. Any other noun must be the subject's own."""
    if request.layer and binder.subject_cost(request.layer) is None:
        raise UnreadableError(f"That is not in the {request.layer.text} table.", 0)
    columns = []
    for noun in request.nouns:
        if isinstance(noun.tag, Word) and noun.tag.role != "scale":
            raise stray(noun.tag)
        role, held = binder.role(noun.tag)
        if role == "creatures" and not any(
            t.name and t.name.meaning == "deaths" for t in request.tests
        ):
            raise UnreadableError(
                f"Say which column of the {binder.subject.layer.nouns} to change.", 1
            )
        columns += [held] if held else []
    return columns


def _rows(binder: Binder, edit: Edit) -> tuple[Rows, Filter]:
    request, subject = edit.request, binder.subject
    found = bind_filter(binder, request, [], [])
    if any(test.is_on_groups for test in found.tests) or request.has("lacking"):
        raise UnreadableError("I could not tell exactly which records to change.", 1)
    latest, selected = request.has("latest", "last"), request.has("selection")
    if latest and not subject.log:
        raise UnreadableError(f"The {subject.layer.nouns} have no latest one.", 1)
    named = request.layer or any(
        isinstance(n.tag, Name) and binder.subject_cost(n.tag) is not None for n in request.nouns
    )
    if not (
        found.tests
        or found.places
        or found.period
        or selected
        or (named and request.has("all", "each"))
    ):
        raise UnreadableError(f"Say which {subject.layer.nouns} to change, or say “all”.", 2)
    is_own = any(t.field and t.field.path == () and not t.field.column.link for t in found.tests)
    if edit.verb == "delete" and not (named or selected or (is_own and not subject.log)):
        raise UnreadableError("Say what to delete.", 1)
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


def _arguments(rows: Rows, **more: Any) -> dict[str, Any]:
    return rows.model_dump(mode="json", exclude_defaults=True) | more


def compose_edit(binder: Binder, edit: Edit) -> tuple[str, dict[str, Any]]:
    """The write tool, and its arguments."""
    columns = _check_nouns(binder, edit.request)
    if edit.verb in ("add", "record"):
        return _addition(binder, edit, columns)
    rows, found = _rows(binder, edit if not columns else replace(edit, verb="clear"))
    if edit.verb in ("delete", "clear"):
        if not columns and edit.verb == "delete":
            return "delete_records", _arguments(rows)
        # "Delete the height of T014" blanks a cell; it never takes the tree with it.
        if not columns or any(
            held.path != () or held.formula or held.is_key or held.column.link for held in columns
        ):
            raise UnreadableError("Say which value to clear, or which records to delete.", 1)
        return "update_records", _arguments(
            rows, values={held.column.name: None for held in columns}
        )
    if columns:
        raise UnreadableError(f"Say what {columns[0].label} should be.", 1)
    values = dict(_value(binder, assignment) for assignment in edit.assignments)
    log = binder.subject.log
    only_owner = all(test.is_thing for test in found.tests) and not (
        rows.period or rows.latest or rows.selected
    )
    if (
        log
        and only_owner
        and not edit.request.has("all", "each")
        and not any(isinstance(n.tag, Name) and n.tag.is_plural for n in edit.request.nouns)
    ):
        # "Set pond B's pH" may be a new reading or a correction, and both are offered.
        binder.cost -= 0.2
        owner = {
            t.field.column.name: t.values[0] for t in found.tests if t.field and len(t.values) == 1
        }
        if binder.pick([(0, "new"), (0, "correction")]) == "new":
            when = _moment(binder, [], binder.reach(binder.subject.name, log.time.name)[1])  # pyright: ignore[reportOptionalSubscript]
            return "add_records", {
                "layer": rows.layer,
                "rows": [owner | {log.time.name: when} | values],
            }
        rows = rows.model_copy(update={"latest": True})
    return "update_records", _arguments(rows, values=values)


def _addition(binder: Binder, edit: Edit, columns: Sequence[Field]) -> tuple[str, dict[str, Any]]:
    request, subject = edit.request, binder.subject
    key = subject.layer.key
    if columns or request.places or not request.tests:
        raise UnreadableError("Give each value with its column, such as “pH 7.1”.", 1)
    pairs = [_value(binder, Assignment(None, test)) for test in request.tests]
    if edit.stranger:
        if key is None:
            raise UnreadableError(f"I do not know “{edit.stranger}”.", 1)
        pairs.append((key, edit.stranger))
    for span in (span for span in request.spans if span.name):
        held = _own(binder, binder.candidates(span.name or Name()), span.text)
        pairs.append((held.column.name, _moment(binder, [span], held)))
    plain = [span for span in request.spans if not span.name]
    if subject.time and subject.time.name not in dict(pairs) and (plain or subject.log):
        when = _own(
            binder, [one for one in [binder.reach(subject.name, subject.time.name)] if one], "date"
        )
        pairs.append((when.column.name, _moment(binder, plain, when)))
    elif plain:
        raise binder.lacks("date of recording")
    values = dict(pairs)
    if len(values) < len(pairs):
        raise UnreadableError("That gives one column two values. Add one record at a time.", 2)
    if subject.log:
        binder.cost -= 0.6
    elif key and values.get(key) in subject.values[key].distinct:
        # "Add 200 fish to pond A" is neither a new pond nor a count of 200.
        if edit.verb == "add" or len(values) == 1:
            raise UnreadableError(
                f"{values[key]} is already there. To change it, say “set … to …”.", 2
            )
        where = [[{"column": key, "values": [values.pop(key)]}]]
        return "update_records", {"layer": subject.name, "where": where, "values": values}
    return "add_records", {"layer": subject.name, "rows": [values]}
