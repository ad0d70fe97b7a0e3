"""Finds the column that holds an ID, and how that column spells it."""

from collections.abc import Sequence

from ...lexicon.tags import Name
from ...query import joins
from ...query.fields import Field, names_things, own_field
from ...query.query import ROW_NUMBER, Value
from ...words.text import identity
from ..phrases import Test, UnreadableError
from .binding import Binder

_OTHER_ID_COST = 1.2
_LINKED = 1.9
_YEARS = range(1900, 2101)


def identified(binder: Binder, test: Test) -> tuple[Field, tuple[Value, ...]]:
    """The column that holds these IDs, or that should: the engine says if one is unknown."""
    options = _named_columns(binder, test.name) if test.name else _any_id_columns(binder, test)
    found = [
        (cost, (field, spelt))
        for cost, field in options
        if (spelt := _spelt(field, test.values, loosely=bool(test.name)))
    ]
    if not found and test.name and options:
        cost, field = min(options, key=lambda one: (not names_things(one[1].linked()), one[0]))
        found = [(cost + 1, (field, test.values))]
    picked = binder.pick(found, lambda one: one[0].address)
    if picked is None:
        nouns = binder.subject.layer.nouns
        raise UnreadableError(f"I could not tell what “{test.text}” names among the {nouns}.")
    return picked


def _named_columns(binder: Binder, name: Name) -> list[tuple[float, Field]]:
    options = [
        (cost, field)
        for cost, field in binder.candidates(name, below=True)
        if not field.column.is_quantity and not field.column.is_time
    ]
    stored = [(cost, field) for cost, field in options if field.column.name != ROW_NUMBER]
    # "Tree 10138" may go by its tag, where the key is some other number.
    other_ids = [
        (cost + _OTHER_ID_COST, own_field(binder.snapshot, key.table, column.name, key.path))
        for cost, key in stored or options
        if key.is_key
        for column in key.table.layer.columns
        if column != key.column
        if column.meaning == "identifier" or _is_linked_to(binder, key.table.name, column.name)
    ]
    return [
        (cost - _LINKED * (not held.is_key and _is_linked_to(binder, *held.address)), held)
        for cost, held in (stored or options) + other_ids
    ]


def _is_linked_to(binder: Binder, layer: str, column: str) -> bool:
    """Stems that link to `PLOT` show that quadrats go by that number, and not by their `ID`."""
    links = (c.link for table in binder.snapshot.tables.values() for c in table.layer.columns)
    return any(one and (one.layer, one.column) == (layer, column) for one in links)


def _any_id_columns(binder: Binder, test: Test) -> list[tuple[float, Field]]:
    """For a number that stands alone."""
    if test.cost and any(str(value).isdecimal() and int(value) in _YEARS for value in test.values):
        nouns = binder.subject.layer.nouns
        raise UnreadableError(f"The {nouns} have no dates to find {test.text} in.")
    reached = [
        binder.reach(name, column.name)
        for name in joins.paths_from(binder.snapshot, binder.subject)
        for column in binder.snapshot.tables[name].layer.columns
    ]
    return [
        (cost + test.cost, field)
        for cost, field in filter(None, reached)
        if names_things(field.linked()) and not field.column.is_quantity
    ]


def _spelt(field: Field, given: Sequence[Value], loosely: bool) -> tuple[Value, ...] | None:
    """The IDs as the column spells them: "tree 14" is X014, if no other ID ends so."""
    spelt: list[Value] = []
    for value in given:
        for held in (field.own, field.linked().own):
            found = [held.distinct[place] for place in held.by_identity.get(identity(value), [])]
            if not found and loosely and held.kind == "text" and str(value).isdecimal():
                found = [one for one in held.distinct if _digits(str(one)) == identity(value)]
            if len(found) == 1 and found[0] is not None:
                spelt.append(found[0])
                break
        else:
            return None
    return tuple(spelt)


def _digits(text: str) -> str:
    at = next((i for i, letter in enumerate(text) if letter.isdigit()), len(text))
    return identity(text[at:])
