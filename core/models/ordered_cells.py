"""Whether the cells that a model would write are those that the person's order gave."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from ..lexicon.tags import Days, Name, Named, Number, Option, Tag, Word
from ..project.catalogue import Column, Layer
from ..tools.context import Run
from ..words import dates, units
from ..words.numbers import read_number
from ..words.text import fold, identity, name_words, stem
from .intent import Order

_QUANTITY = re.compile(r"\s*(-?[\d.,]+)\s*\D*\d?")
_ONLY_BLANKS = ("clear", "delete")


def stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w+", fold(text))}


def is_the_number(said: float, number: float, unit: str | None) -> bool:
    """As it was said, or converted to `unit`."""
    others = [one for one in units.known() if unit and units.comparable(unit, one)]
    forms = [said, *(units.convert(float(said), one, unit or one) for one in others)]
    return any(abs(form - number) <= 1e-3 * abs(number) for form in forms)


def in_the_year_of(days: Days, day: date) -> date:
    return day if days.has_year else day.replace(days.first.year)


def options_for(run: Run, value: Any, tags: Sequence[Tag]) -> list[Option]:
    """The ways in which these words name a value that the records already have."""

    def spellings(option: Option) -> list[Any]:
        codes = run.project.snapshot.table(option.layer).layer.column(option.column).codes
        return [*option.values, *(codes.get(str(one), one) for one in option.values)]

    options = (one for tag in tags if isinstance(tag, Named) for one in tag.options)
    return [one for one in options if identity(value) in map(identity, spellings(one))]


def _is_said(run: Run, value: Any, column: Column, tags: Sequence[Tag]) -> bool:
    text = str(value)
    if options_for(run, value, tags) or (isinstance(value, bool) and column.kind == "boolean"):
        return True
    if moment := dates.read_iso(text):
        spans = (one for one in tags if isinstance(one, Days))
        return moment.date() == run.today or any(
            one.first <= in_the_year_of(one, moment.date()) <= one.last for one in spans
        )
    if (found := _QUANTITY.fullmatch(text)) and (number := read_number(found[1])) is not None:
        figures = (one.value for one in tags if isinstance(one, Number))
        return any(is_the_number(one, number, column.unit) for one in figures)
    return bool(stems(text)) and stems(text) <= stems(" ".join(tag.text for tag in tags))


def _columns_named(layer: Layer, tags: Sequence[Tag]) -> set[str]:
    """Not the "pond" of "pond B", which says which row."""
    nouns = (tag for tag in tags if isinstance(tag, Name) and all(s.column for s in tag.senses))
    named = {one.column or "" for tag in nouns for one in tag.senses if one.layer == layer.name}
    # A column may be called by a word of the grammar, such as "count".
    plain = stems(" ".join(tag.text for tag in tags if isinstance(tag, Word)))
    return {
        one.name
        for one in layer.columns
        if one.name in named or {""} != set(map(stem, name_words(one.name) or [""])) <= plain
    }


def _is_about(layer: Layer, tags: Sequence[Tag]) -> bool:
    nouns = {one.layer for tag in tags if isinstance(tag, Name) for one in tag.senses}
    values = {one.layer for tag in tags if isinstance(tag, Named) for one in tag.options}
    return not nouns or layer.name in nouns | values


def are_its_cells(
    run: Run,
    order: Order,
    earlier: Sequence[Tag],
    layer: Layer,
    cells: dict[str, Any],
    is_new: bool,
) -> bool:
    """Each value was said, and goes in a column that was named, if any was."""
    tags = [*order.before, *order.words]
    named = _columns_named(layer, order.words) or _columns_named(layer, order.before)
    names_figures = any(layer.column(name).is_quantity for name in named)
    for name, value in cells.items():
        column = layer.column(name)
        if value is None or not str(value).strip():
            if not is_new and column.name not in named:
                return False
            continue
        says_which = column.link or column.name == layer.key or column.is_time
        said = [*tags, *earlier] if says_which and is_new else tags
        if order.verb in _ONLY_BLANKS or not _is_said(run, value, column, said):
            return False
        # "Dead" names its own column, and a new row needs its date and its pond.
        is_implied = any(one.column == column.name for one in options_for(run, value, tags))
        must_be_named = column.is_quantity and names_figures if is_new else named and not is_implied
        if must_be_named and column.name not in named:
            return False
    return _is_about(layer, tags)
