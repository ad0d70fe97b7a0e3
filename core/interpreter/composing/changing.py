"""Makes an edit into a call of one of the write tools, for one choice of subject layer."""

from dataclasses import replace
from typing import Any

from ...lexicon.tags import Name, Word
from ...lexicon.vocabulary import sections
from ...project.catalogue import Column
from ...project.snapshot import Table
from ...query.fields import Field, names_things
from ...query.query import Condition, Rows, Value
from ...words.meanings import TAXA
from ...words.text import identity, name_words
from ..following.referring import is_a_key
from ..grammar.editing import Edit
from ..phrases import (
    Request,
    Span,
    Telling,
    UnreadableError,
    stray,
)
from .adding import ToolCall, compose_addition
from .amounts import holds_events, mentions
from .binding import Binder
from .bounds import Filter
from .filtering import bind_filter
from .numbering import not_one, tests_on
from .valuing import moment_of, new_value


def _follows_with(request: Request, start: int) -> bool:
    """Whether a "with" leads to the word here, and not to some condition before it."""
    at = request.said.get("with", start)
    return at < start and not any(at <= test.start < start for test in request.tests)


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
        if held and _follows_with(request, noun.tag.start):
            # In "remove the stems with status …", the column says which, and is not to be blanked.
            raise UnreadableError(f"Say which {held.label} is meant.")
        columns += [held] if held else []
    return columns


def _rows(binder: Binder, edit: Edit) -> tuple[Rows, Filter]:
    request, subject = edit.request, binder.subject
    is_one = any(is_a_key(binder.snapshot, test) for test in request.tests)
    if edit.verb == "set" and is_one and subject.time is None:  # "Moved C7 this morning"
        request = replace(request, spans=[one for one in request.spans if not _is_a_day(one)])
    found = bind_filter(binder, request, [], [])
    is_news = found.period and not found.period.column and found.period.start == found.period.end
    if is_news and edit.verb == "set" and not subject.log and found.pins():
        found.period = None  # "Found C7 dead this morning"
    if any(test.is_on_groups for test in found.tests) or request.has("lacking"):
        raise UnreadableError("I could not tell exactly which records to change.")
    if subject.numbering and not subject.log and not request.has("all", "each"):
        numbered, placed = (tests_on(subject, one.name, found.tests) for one in subject.numbering)
        if numbered and not placed and len(found.tests) == 1:
            raise not_one(subject)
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
    spares_one = bool(found.tests) and all(
        t.op == "!=" and t.field and t.field.is_key for t in found.tests
    )
    if spares_one and not (found.places or found.period or request.has("all", "each")):
        raise UnreadableError(f"To change all the other {subject.layer.nouns}, say “all”.")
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
    asks_for_rows = any(
        getattr(n.tag, "is_plural", False) and getattr(n.tag, "sorts", ()) for n in request.nouns
    )
    if edit.verb == "delete" and asks_for_rows and found.pins() and len(found.tests[0].values) == 1:
        # "Remove the entries of tank E44" never takes the tank.
        raise UnreadableError(f"Name only the {subject.layer.noun} to delete it.")
    by_a_child = [t for t in found.tests if t.is_thing and t.field in found.fields_below()]
    if edit.verb == "delete" and any(t.field and t.field.is_key for t in by_a_child):
        # "Remove T377, it was outside the plot" never takes the plot.
        raise UnreadableError(f"Name the {subject.layer.noun} itself to delete it.")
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


def _is_a_day(span: Span) -> bool:
    days = span.first
    return not span.name and (days == span.last) and (days is None or days.first == days.last)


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
        return compose_addition(binder, edit, columns)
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
    values = dict(new_value(binder, assignment) for assignment in edit.assignments)
    if found.fields_below() and any(
        c.meaning in TAXA for c in map(binder.subject.layer.column, values)
    ):
        raise UnreadableError("That would rename a species for all its trees.")
    owner = binder.subject.log and binder.subject.log.owner
    if (
        owner
        and owner.name in values
        and not any(t.field and not t.field.path for t in found.tests)
    ):
        raise UnreadableError(f"Say which {binder.subject.layer.nouns} to change.")
    is_all_its_entries = all(t.field and t.field.column.link for t in found.tests) and not (
        found.period or rows.latest
    )
    if (
        binder.subject.time
        and is_all_its_entries
        and not edit.request.nouns
        and (not owner or owner.name in values)
    ):
        binder.cost += 2  # "Shift everything in P3" does not rewrite its past.
    rows = _without_the_news(rows, values, _names_one(found))
    if binder.subject.layer.key in values and not found.pins():
        raise UnreadableError(f"Name the one {binder.subject.layer.noun} that is to have that ID.")
    if (key := binder.subject.layer.key) in values and _is_taken(binder.subject, key, values[key]):
        raise UnreadableError(f"There is already a {binder.subject.layer.noun} {values[key]}.")
    if (
        (log := binder.subject.log)
        and _names_only_the_owner(edit.request, rows, found)
        and not _is_moved(log.owner, values, found)
    ):
        # "Set pond B's pH" may be a new reading or a correction, and both are offered.
        binder.cost -= 0.2
        # But "mark that sale as paid" makes no new sale.
        is_named = holds_events(binder.subject) and (edit.request.nouns or edit.request.layer)
        if binder.pick([(0, "new")] * (not is_named) + [(0, "correction")]) == "new":
            named = [test for test in found.tests if len(test.values) == 1]
            row = {test.field.column.name: test.values[0] for test in named if test.field}
            row[log.time.name] = moment_of(binder, [], log.time)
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
    is_linked_to = is_linked_to or mentions(table.name, sections()["things"]["stores"])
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


def _is_moved(owner: Column | None, values: dict[str, Value | None], found: Filter) -> bool:
    """ "Move Y8 to pen B1" changes whose that row is, and is no new reading."""
    is_tested = any(test.field and test.field.column == owner for test in found.tests)
    return owner is not None and owner.name in values and not is_tested
