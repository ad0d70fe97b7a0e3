"""The column and the value that each part of an edit gives."""

from collections.abc import Sequence
from datetime import datetime

from ...lexicon.tags import Name, Number, Quoted, Word
from ...lexicon.vocabulary import is_listed, sections
from ...project.catalogue import Column
from ...project.values import Values, identity
from ...query.fields import Field
from ...query.query import Period, Value
from ...words.meanings import TAXA
from ...words.numbers import exact
from ..following.referring import is_a_key
from ..grammar.editing import Assignment
from ..grammar.periods import period_of
from ..phrases import (
    Span,
    Telling,
    Test,
    UnreadableError,
    stray,
)
from .amounts import mentions
from .binding import Binder
from .doubting import doubt_of
from .identifying import identified


def own_column(binder: Binder, options: Sequence[tuple[float, Field]], what: str) -> Field:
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
    held = own_column(binder, own or heads, name.text)
    is_the_layer = any(not (sense.column or sense.cost) for sense in name.senses)
    if held.is_key and is_the_layer and (others := [one for one in own if not one[1].is_key]):
        return own_column(binder, others, name.text)  # "Stock is 365", in a layer of stock
    if held.is_key and name.is_plural:  # "Move the animals to …" gives them no new names.
        raise UnreadableError("Say which column to change.", Telling.SPECIFIC)
    return held


def new_value(binder: Binder, assignment: Assignment) -> tuple[str, Value | None]:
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
        if held and held.column.meaning != "person":  # Nobody's name is a kind of feed.
            layers = binder.snapshot.tables
            is_text &= all(
                layers[o.layer].layer.column(o.column).meaning != "person" for o in given.options
            )
        if held and held.is_key and all(one.column != held.column.name for one in given.options):
            raise UnreadableError("Say which column to change.")  # A mill is no docket's number.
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
    names = [identity(cell) for cell in field.own.cells()]
    if identity(name) not in names:
        return None
    code = field.table.values[column.link.column].cell(names.index(identity(name)))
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
        return name, moment_of(binder, [given], held.column)
    if isinstance(given, Number) and held.column.is_time:
        raise UnreadableError(f"Give a whole date for {held.label}.")
    if isinstance(given, Number) and held.column.kind == "text":
        if given.unit and (held.is_key or held.column.link):
            raise UnreadableError("Say which column to change.")
        if held.column.meaning in TAXA and not any(map(_has_a_digit, held.own.distinct)):
            raise UnreadableError("Say which column to change.")  # "2225 fish" is no species.
        return name, given.text
    if isinstance(given, Number) and (
        doubt := doubt_of(held, given.value, given.unit, binder.today)
    ):
        binder.doubts.append(doubt)
    if isinstance(given, Number) and given.unit not in (None, "°"):
        return name, f"{exact(given.value)} {given.unit}"
    return name, given.value if given else None


def _has_a_digit(name: object) -> bool:
    return any(map(str.isdigit, str(name)))


def moment_of(binder: Binder, spans: Sequence[Span], column: Column) -> str:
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
