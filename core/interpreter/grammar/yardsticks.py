"""The grammar of one column against another: "on hand is under the reorder level"."""

from dataclasses import replace

from ...lexicon.tags import Name, Named, Number, Sense
from ...lexicon.vocabulary import is_listed
from ...words.text import name_words
from ..levels import REORDER, Level, is_stock_held, level_headed, level_said
from ..phrases import Telling, Test, UnreadableError, covering, skip
from .sentence import Sentence

_VERBS = ("be", "was", "moves", "have", "had", "not", "now")
_ENDINGS = ("stop", "comma", "and", "or", "in", "for", "now", "each", "by", "with", "be", "have")
_LONGEST_LEVEL = 3
_EXACT = 0.75


def join_yardstick(line: Sentence, at: int) -> int | None:
    if line.says(at, "higher", "lower") and line.says(at + 2, "than"):
        return _more_than(line, at)
    if line.says(at, "sold_out"):
        return _sold_out(line, at)
    if line.says(at, "to_reorder"):
        return _to_reorder(line, at)
    if line.says(at, "in") and line.says(at - 1, "be") | line.is_layer(line.at(at - 1)):
        _refuse_at_a_level(line, at)
    if not line.says(at, "compare") or line.at(at).value == "!=":
        return None
    start = skip(line.items, at + 1, 1, "it", "them")
    lead = skip(line.items, at - 1, -1, *_VERBS)
    name = line.at(lead) if _is_a_figure(line, line.at(lead)) else None
    found = _stock_level(line, start, name)
    is_a_preposition = lead == at - 1 and is_listed(line.at(at), "compares_or_places")
    if not found and name and not is_a_preposition and _is_a_yardstick(line, start):
        found = start + 1, line.at(start)
    if not found:
        return None
    end, against = found
    negated = bool(name) and any(line.says(i, "not") for i in range(lead + 1, at))
    test = Test(name=name, op=line.at(at).value, values=(against.text,), against=against)
    first = lead if name else skip(line.items, at - 1, -1, "moves") + 1
    return line.put(first, end, replace(test, negated=negated))


def _more_than(line: Sentence, at: int) -> int | None:
    """ "More waste than feed" """
    name, against = line.at(at + 1), line.at(at + 3)
    if not (_is_a_figure(line, name) and _is_a_yardstick(line, at + 3)):
        return None
    op = ">" if line.says(at, "higher") else "<"
    return line.put(at, at + 4, Test(name=name, op=op, values=(against.text,), against=against))


def _to_reorder(line: Sentence, at: int) -> int:
    against = _headed(line, REORDER, at, at + 1)
    if against is None:
        raise UnreadableError("No reorder level is recorded for those.", Telling.SPECIFIC)
    first = at - line.says(at - 1, "have", "had")
    return line.put(first, at + 1, Test(op="<=", values=(against.text,), against=against))


def _sold_out(line: Sentence, at: int) -> int:
    senses = tuple(
        Sense(table.name, column.name)
        for table in line.snapshot.tables.values()
        for column in table.layer.columns
        if column.is_quantity and is_stock_held(column) and not table.log
    )
    if not senses:
        raise UnreadableError("No stock on hand is recorded.", Telling.SPECIFIC)
    return line.put(
        at, at + 1, Test(name=Name(senses, text=line.at(at).text), op="<=", values=(0,))
    )


def _refuse_at_a_level(line: Sentence, at: int) -> None:
    """ "Pens at capacity" may or may not take in those that are over it."""
    if is_listed(line.at(at), "at_an_age") and _stock_level(line, at + 1, None):
        raise UnreadableError("Say “at or below” or “at or above” that level.", Telling.SPECIFIC)


def _is_a_figure(line: Sentence, name: object) -> bool:
    if not isinstance(name, Name) or any(not (one.column or one.cost) for one in name.senses):
        return False
    return line.names_column(name, lambda column: column.is_quantity)


def _ends_here(line: Sentence, at: int) -> bool:
    """A number, or more of a name, would show that the bound is something else."""
    is_a_clause = line.is_literal or line.says(at, *_ENDINGS) or isinstance(line.at(at), Test)
    has_number = isinstance(line.at(skip(line.items, at, 1, "of", "be")), Number)
    return at >= len(line.items) or (is_a_clause and not has_number)


def _is_a_yardstick(line: Sentence, at: int) -> bool:
    name = line.at(at)
    if not (isinstance(name, Name) and _ends_here(line, at + 1)):
        return False
    exact = tuple(sense for sense in name.senses if sense.cost < _EXACT)
    return _is_a_figure(line, replace(name, senses=exact))


def _stock_level(line: Sentence, at: int, name: Name | None) -> tuple[int, Name] | None:
    """ "Minimum stock" and "reorder point" are whichever such column the register has."""
    if name and not line.names_column(name, lambda column: column.meaning in (None, "head_count")):
        return None
    for end in range(min(at + _LONGEST_LEVEL, len(line.items)), at, -1):
        said = level_said(name_words(covering(line.items[at:end])["text"]))
        if said and _ends_here(line, end) and (against := _headed(line, said, at, end)):
            return end, against
    return None


def _headed(line: Sentence, said: Level, at: int, end: int) -> Name | None:
    senses = tuple(
        Sense(table.name, column.name, 0 if headed == said else 0.6)
        for table in line.snapshot.tables.values()
        if table.name in (_layers_named(line, at, end) or [table.name])
        for column in table.layer.columns
        if (headed := level_headed(column)) and headed.side == said.side
    )
    return Name(senses, **covering(line.items[at:end])) if senses else None


def _layers_named(line: Sentence, at: int, end: int) -> set[str]:
    others = (*line.items[:at], *line.items[end:])
    names = [one.senses for one in others if isinstance(one, Name)]
    values = [one.options for one in others if isinstance(one, Named)]
    return {one.layer for ways in (*names, *values) for one in ways}
