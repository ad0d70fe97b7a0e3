"""Proposes which columns name the rows of another layer."""

from collections.abc import Iterable

import numpy as np

from ..errors import FieldhandError
from ..project.catalogue import Column, Link
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query.joins import by_link
from ..words.text import counted, listed, name_words, singular
from . import wordlists

_ID_WORDS = {"id", "no", "nr", "name", "code", "number", "cd"}
_MOSTLY = 0.8
_LONG_ID = 100_000


def stated_link(snapshot: Snapshot, text: str) -> Link:
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "."]
    if not splits:
        raise FieldhandError(f"Write a link as LAYER.COLUMN, not “{text}”.")
    layer, column = next((pair for pair in splits if snapshot.find(pair[0]) is not None), splits[0])
    table = snapshot.table(layer)
    column = table.layer.column(column).name
    if not table.values[column].is_unique:
        raise FieldhandError(f"{text} has repeated values, so a link to it would not name one row.")
    return Link(layer=table.name, column=column)


def _words(name: str) -> set[str]:
    return {singular(word) for word in name_words(name)} - _ID_WORDS


def _found_share(values: Values, targets: Values) -> float:
    found = by_link(values, targets).parent >= 0
    return len(np.unique(values.classes[0][found])) / len(values.distinct)


def _likeness(table: Table, column: Column, target: Table, key: str) -> int:
    """How surely the column means that key, by the names alone. Small numbers match by chance."""
    words, values = _words(column.name), table.values[column.name]
    is_key = key == target.layer.key
    if is_key and words and words in (_words(target.name), _words(target.layer.noun)):
        return 3
    is_own_key = column.name == table.layer.key
    if (
        words
        and words == _words(key)
        and (is_key or wordlists.place_word(key))
        and (column.kind == "text" or not is_own_key)
    ):
        return 2
    are_places = wordlists.place_word(column.name) and (
        wordlists.place_word(key) or wordlists.place_word(target.name)
    )
    is_distinctive = min(len(str(one)) for one in values.distinct[:50]) >= (
        3 if column.kind == "text" or are_places else len(str(_LONG_ID))
    )
    is_alike = are_places or (
        column.meaning in (None, "identifier") and (is_key or _words(key) < words)
    )
    return int(bool(is_alike and is_distinctive and len(values.distinct) > 2 and not is_own_key))


def likely_link(table: Table, column: Column, targets: Iterable[Table]) -> Link | None:
    values = table.values[column.name]
    is_a_name = column.kind == "text" or (
        column.kind == "integer"
        and not column.unit
        and (not column.is_quantity or column.meaning is None)
    )
    if not is_a_name or not values.distinct or column.codes:
        return None
    found = []
    for target in targets:
        if (
            parent := wordlists.section("positions")["parents"].get(column.name.casefold())
        ) and _is_parent(table, target, parent):
            return Link(layer=target.name, column=parent)
        if target.name == table.name or _leads_to(target, table.name):
            continue
        for key in _naming_columns(target):
            likeness = _likeness(table, column, target, key)
            enough = _MOSTLY if likeness > 1 else 1
            if likeness and _found_share(values, target.values[key]) >= enough:
                # Of a layer of ponds and a register that links to it, the ponds are meant.
                rank = likeness, not target.layer.column(key).link, key == target.layer.key
                found.append((rank, Link(layer=target.name, column=key)))
    best = [link for rank, link in found if rank == max(rank for rank, _ in found)]
    return best[0] if len(best) == 1 else None


def _naming_columns(table: Table) -> list[str]:
    """Its key, and any other ID that each of its rows has for itself."""
    ids = (
        c for c in table.layer.columns if c.kind in ("text", "integer") and not (c.unit or c.link)
    )
    others = [
        c.name
        for c in ids
        if c.meaning in (None, "identifier") and not table.values[c.name].blank.any()
    ]
    names = dict.fromkeys([table.layer.key, *others]) if table.layer.key else ()
    return [name for name in names if name and table.values[name].is_unique]


def _leads_to(table: Table, name: str) -> bool:
    return any(column.link and column.link.layer == name for column in table.layer.columns)


def _is_parent(table: Table, target: Table, key: str) -> bool:
    """In a form's export, each repeat group is a table whose rows name their parent's."""
    if target.name == table.name or key not in target.values:
        return False
    named = table.values.get("_parent_table_name")
    if named is not None and named.distinct:
        return target.layer.read_with.get("sheet", target.name) == named.distinct[0]
    pointer = next(
        held
        for name, held in table.values.items()
        if name.casefold() in wordlists.section("positions")["parents"]
    )
    return target.values[key].is_unique and _found_share(pointer, target.values[key]) >= _MOSTLY


def lost_words(values: Values, link: Link, snapshot: Snapshot) -> str | None:
    target = snapshot.table(link.layer)
    lost = (by_link(values, target.values[link.column]).parent < 0) & ~values.blank
    if not lost.any():
        return None
    names = listed(values.take(np.flatnonzero(lost)).distinct, most=5)
    return (
        f"{counted(int(lost.sum()), 'row')} name no {target.layer.noun} in {link.layer}: {names}."
    )
