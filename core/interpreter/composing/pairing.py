"""Binds a test of one column against another."""

from ...lexicon.vocabulary import phrases, sections
from ...query import joins
from ...query.fields import Field
from ...words import meanings, units
from ..levels import is_stock_held, level_headed
from ..phrases import Telling, Test, UnreadableError
from .amounts import is_flow
from .binding import Binder


def both_columns(binder: Binder, test: Test, is_literal: bool) -> tuple[Field, Field]:
    """The column that is tested, and the one that it is set against."""
    against = binder.candidates(test.against, below=True) if test.against else []
    named = binder.candidates(test.name, below=True) if test.name else []
    if not test.name or any(held.column.meaning == "head_count" for _, held in named):
        named += [(0.6 * bool(named), held) for held in binder.quantities() if _is_a_stock(held)]
    pair = binder.pick(
        (
            (cost + more, (held, other))
            for cost, held in named
            for more, other in against
            if _can_compare(held, other) and (is_literal or _are_alike(held, other))
        ),
        lambda one: (one[0].address, one[1].address),
    )
    if pair is None:
        why = f"I found no two figures of one row, in like units, for “{test.text}”."
        raise UnreadableError(why, Telling.SPECIFIC)
    if not test.name:
        binder.notes.append(f"Took “{test.text}” to be about {pair[0].label}.")
    binder.used.append(pair[1])
    return pair


def _is_a_stock(held: Field) -> bool:
    words = tuple(meanings.split_unit(held.column.name)[0])
    is_named = words in phrases(sections()["things"]["stock_held"])
    is_named |= is_stock_held(held.column)
    return is_named or (held.column.meaning == "head_count" and not held.formula)


def _can_compare(held: Field, other: Field) -> bool:
    is_above = other.table.name in joins.paths_from(held.snapshot, held.table)
    are_figures = held.column.is_quantity and other.column.is_quantity
    return are_figures and is_above and held.address != other.address


def _are_alike(held: Field, other: Field) -> bool:
    if held.table.log and is_flow(held) and (held.table is not other.table or held.path is None):
        return False  # It may be the total that is meant, and not each entry.
    if held.column.unit and other.column.unit:
        return units.comparable(held.column.unit, other.column.unit)
    if level_headed(other.column):
        return _is_a_stock(held) and (held.table is other.table or held.column.meaning is None)
    return held.table is other.table and not (held.column.unit or other.column.unit)
