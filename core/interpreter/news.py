"""An edit told as news of one row: “We dug A2 deeper. Depth is 1.9 m now.”

The last resort, for a message whose grammar could not be read. It must name one row and give one
value, and the clause with the value may have no word that is not understood.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import pairwise

from ..errors import FieldhandError
from ..lexicon.keys import PART
from ..lexicon.tagger import Lexicon
from ..lexicon.tags import (
    CREATURES,
    Clock,
    Days,
    Name,
    Named,
    Number,
    Sense,
    Tag,
    Unknown,
    Word,
)
from ..lexicon.vocabulary import is_a_participle, is_listed, roles_of
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query.joins import paths_from
from ..words import units
from ..words.text import name_words, stem
from .composing.binding import attempts
from .composing.changing import compose_edit
from .grammar.comparing import join_amount, join_ratio
from .grammar.editing import Assignment, Edit
from .grammar.entering import entries_told
from .grammar.naming import join_identifier
from .grammar.pointing import price
from .grammar.sentence import Sentence
from .phrases import ASKING, Request, Span, Test, is_word, item_at
from .readings import Reading

_DOUBTING = (
    "which", "what", "much", "when", "show", "future", "never", "lacking", "or", "delete", "clear",
    "except", "each", "all", "advice", "between", "blank", "by_weight", "highest", "lowest",
)  # fmt: skip
_TELLING = ("set", "record", "now", "mistaken", "has_set", "remaining")
_EXACT = 1.1
_MOST_TAGGINGS = 6


def edits_told(snapshot: Snapshot, today: date, text: str) -> list[Reading]:
    taggings = Lexicon.of(snapshot).taggings(text, today)[:_MOST_TAGGINGS]
    if (
        "?" in text
        or not taggings
        or any(is_word([tag], 0, *ASKING) for tag in taggings[0].tags[:2])
    ):
        return []
    for tagging in taggings:
        line = Sentence(snapshot, tagging.tags)
        try:
            line.apply(price, join_ratio, join_amount, join_identifier)
        except FieldhandError:
            continue
        told = _is_told(tagging.tags) and not _is_in_doubt(tagging.tags)
        edits = [
            _News(snapshot, today, line.items, *row).edit() for row in _rows_named(line) if told
        ]
        if told and not any(edits):
            edits = [one for row in _rows_named(line) for one in entries_told(line, today, *row)]
        found = [one for edit in edits if edit for one in _composed(snapshot, today, text, *edit)]
        if found:
            return found
    return []


def _is_in_doubt(tags: Sequence[Tag]) -> bool:
    return is_word(tags, 0, "be", "was", "have", "count") or any(
        (is_word(tags, at, *_DOUBTING) and tag.text != "/")
        or is_listed(tag, "conditional")
        or is_listed(tag, "relative")
        or (is_word(tags, at, "not") and not is_word(tags, at - 1, "comma"))
        or (
            is_word(tags, at, "compare", "compare_on") and isinstance(item_at(tags, at + 1), Number)
        )
        or (isinstance(tag, Unknown) and not tag.text.isalpha())
        for at, tag in enumerate(tags)
    )


def _is_told(tags: Sequence[Tag]) -> bool:
    """Whether it says that something has happened, or asks for the records to follow."""
    is_done = any(
        is_a_participle(tag.text.lower()) for tag in tags[:3] if not isinstance(tag, Named)
    )
    is_stated = any(is_word(tags, at, "be", "have") for at in range(1, len(tags) - 1))
    has_clauses = any(is_word([tag], 0, "comma", "stop") or tag.text == ":" for tag in tags[:-1])
    is_of_one = isinstance(tags[0], Named) and (
        is_word(tags, 1, "be", "have", "was") or is_listed(tags[1 % len(tags)], "went")
    )
    is_done |= (
        is_of_one or isinstance(tags[0], Days) or any(is_word([tag], 0, "had") for tag in tags[:2])
    )
    is_new = is_word(tags, 0, "add") and is_stated  # "New price for mash is 4275"
    return (
        is_done
        or is_new
        or (is_stated and has_clauses)
        or any(is_word([tag], 0, *_TELLING) or "now" in roles_of(tag.text.lower()) for tag in tags)
    )


def _rows_named(line: Sentence) -> Iterator[tuple[Table, int, Test]]:
    """The first ID in the line, in each register that has it."""
    for at, item in enumerate(line.items):
        found = list(_as_an_id(line.snapshot, item))
        yield from ((table, at, test) for table, test in found)
        if found:
            return


def _as_an_id(snapshot: Snapshot, item: Tag) -> Iterator[tuple[Table, Test]]:
    if isinstance(item, Named):
        for option in item.options:
            table = snapshot.tables[option.layer]
            if option.column == table.layer.key and option.cost < _EXACT and not option.values[1:]:
                yield table, Test((option,), text=item.text)
    elif isinstance(item, Test) and item.name and not item.negated:
        for sense in (one for one in item.name.senses if one.cost < _EXACT):
            table = snapshot.tables[sense.layer]
            if table.layer.key and sense.column in (None, table.layer.key):
                yield table, item
                return


@dataclass(frozen=True)
class _News:
    snapshot: Snapshot
    today: date
    items: Sequence[Tag]
    table: Table
    whose: int
    row: Test

    def edit(self) -> tuple[Table, Edit] | None:
        facts = [at for at in range(len(self.items)) if self._is_a_fact(at)]
        days = [one for one in self.items if isinstance(one, Days)]
        if len(facts) > 1 or any(isinstance(one, Clock) and not one.is_loose for one in self.items):
            return None
        if any(one.first != one.last for one in days) or (facts and not self._is_clear(facts[0])):
            return None
        is_old = any((self.today - one.first).days > 1 or not one.has_year for one in days)
        if facts and is_old:
            return None  # It may be about a log's row for that day.
        assignment = self._of(self.items[facts[0]]) if facts else self._dated(days)
        edit = assignment and Edit("set", Request(tests=[self.row]), (assignment,))
        return edit and (self.table, edit)

    def _is_a_fact(self, at: int) -> bool:
        item = self.items[at]
        if at == self.whose or is_word(self.items, at - 1, "not", "from"):
            return False
        if isinstance(item, Named):
            return any(one.cost < _EXACT for one in item.options)
        return isinstance(item, Number | Test)

    def _is_clear(self, at: int) -> bool:
        """Whether every word of the value's clause is known, but for a deed or a source."""
        breaks = [
            i
            for i, one in enumerate(self.items)
            if is_word([one], 0, "comma", "stop") or one.text == ":"
        ]
        start, end = next((a, b) for a, b in pairwise([-1, *breaks, len(self.items)]) if a < at < b)
        clause = self.items[start + 1 : end]
        quoted = [
            i for i, one in enumerate(clause) if is_word(clause, i, "contains")
        ]  # "The slip says"
        is_an_order = any(is_word([one], 0, "set") for one in clause)
        return not any(
            (isinstance(one, Unknown) and (is_an_order or not one.text.endswith("ed")))
            or (isinstance(one, Name) and not (one.senses or one.sorts))
            for one in clause[max(quoted, default=0) :]
        )

    def _of(self, fact: Tag) -> Assignment | None:
        if isinstance(fact, Number):
            column = self._column_for(fact)
            return column and Assignment(Name((Sense(self.table.name, column.name),)), fact)
        options = fact.options if isinstance(fact, Named) else ()
        own = tuple(one for one in options if one.layer == self.table.name and one.cost < _EXACT)
        own = tuple(one for one in own if one.column != self.table.layer.key)
        named = {one.name for one in self._columns_named(self.table) if one.kind == "text"}
        own = tuple(one for one in own if one.column in named) or own
        is_one = len(own) == 1 and not self._is_logged(options)
        return Assignment(None, Test(own, text=fact.text)) if is_one else None

    def _is_logged(self, options: Sequence[object]) -> bool:
        return any(
            getattr(one, "layer", "") in {log.name for log in self._logs()} for one in options
        )

    def _logs(self) -> list[Table]:
        return [
            one
            for one in self.snapshot.tables.values()
            if one.time and paths_from(self.snapshot, one).get(self.table.name)
        ]

    def _columns_named(self, table: Table) -> list[Column]:
        costs: dict[str, float] = {}
        for name in (one for one in self.items if isinstance(one, Name)):
            for sense in (one for one in name.senses if one.layer == table.name and one.column):
                heads = table.layer.meaning("head_count") if sense.column == CREATURES else None
                column = heads.name if heads else sense.column or ""
                costs[column] = min(sense.cost + PART * bool(heads), costs.get(column, 9))
        ranked = sorted((one for one in costs if costs[one] < 2.5), key=costs.__getitem__)
        return [column for one in ranked if (column := table.layer.find(one))]

    def _fitting(self, table: Table, figure: Number) -> list[Column]:
        """Those that are named and suit its unit; failing that, those in its unit or its scale."""
        figures = [
            one
            for one in table.layer.columns
            if one.is_quantity and (not figure.unit or units.comparable(one.unit, figure.unit))
        ]
        if named := [one for one in self._columns_named(table) if one in figures]:
            return named
        scales = {one.value for one in self.items if isinstance(one, Word) and one.role == "scale"}
        if figure.unit:
            return [one for one in figures if one.meaning in scales] or figures * (
                table is self.table or not scales
            )
        is_counted = any(is_listed(one, "recounting") for one in self.items)
        return [one for one in figures if is_counted and one.meaning == "head_count"]

    def _column_for(self, figure: Number) -> Column | None:
        fitting = self._fitting(self.table, figure)
        is_named = bool(fitting) and fitting[0] in self._columns_named(self.table)
        if not is_named and len(fitting) > 1:
            fitting = [one for one in fitting if self._is_usual(one, figure)]
        rivals = [one for log in self._logs() for one in self._fitting(log, figure)]
        is_a_reading = any(
            one.meaning == fitting[0].meaning if is_named else True
            for one in rivals
            if fitting and (one.meaning or not is_named)
        )
        others = [one for one in self.items if isinstance(one, Name) and self._is_elsewhere(one)]
        is_sure = len(fitting) == 1 and not is_a_reading and (is_named or not others)
        return fitting[0] if is_sure else None

    def _is_elsewhere(self, name: Name) -> bool:
        return all(one.layer != self.table.name for one in name.senses) and not name.sorts

    def _is_usual(self, column: Column, figure: Number) -> bool:
        held = self.table.values[column.name]
        recorded = held.data[~held.blank]
        value = units.convert(float(figure.value), figure.unit or "", column.unit or "")
        return bool(len(recorded)) and recorded.min() / 2 <= value <= 2 * recorded.max()

    def _dated(self, days: Sequence[Days]) -> Assignment | None:
        """ "We pruned OL077 today", where there is a `last_pruned` and no log of that."""
        deeds = {
            stem(one.text.lower()) for one in self.items[:3] if is_a_participle(one.text.lower())
        }
        dated = [
            one
            for one in self.table.layer.columns
            if one.is_time and deeds & set(map(stem, name_words(one.name)))
        ]
        is_bare = not any(isinstance(one, Unknown) for one in self.items)
        if len(days) != 1 or len(dated) != 1 or not is_bare or self.whose > 2:
            return None
        return Assignment(Name((Sense(self.table.name, dated[0].name),)), Span(days[0], days[0]))


def _composed(
    snapshot: Snapshot, today: date, text: str, table: Table, edit: Edit
) -> Iterator[Reading]:
    build = partial(compose_edit, edit=edit)
    for binder, built in attempts(snapshot, today, build, frozenset()):
        if binder.subject is table and not isinstance(built, FieldhandError):
            tool, arguments = built
            reading = Reading(tool, arguments | {"reason": text}, doubts=tuple(binder.doubts))
            if tool == ("add_records" if edit.verb == "add" else "update_records"):
                yield replace(reading, notes=tuple(binder.notes))
                return
