"""Whether the rows that a model would change are among those that the person's order points at.

It is the rows that are compared, and not the conditions: one "or" can undo any of those.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from ..errors import FieldhandError
from ..lexicon.tags import Days, Name, Named, Number, Tag, Word
from ..project.changes import LayerEdit
from ..query.query import OPPOSITE, Condition, Rows
from ..query.selecting import Scope, select
from ..tools.calls import Call, Step
from ..tools.context import Run
from ..words import dates
from .coverage import NEGATIONS, left_out
from .intent import Order, layers_in, role_of
from .ordered_cells import in_the_year_of, is_the_number, options_for

_JOINS = ("and", "or", "comma")
_WITHIN_A_PHRASE = ("article", "in", "inside", "of", "for", "from", "be", *_JOINS)
_POINTS_BACK = ("it", "them", "these")
_NO_WIDER = {">=": (">",), "<=": ("<",)}
_RELATIONS = {"<": "within", ">": "beyond"}


class _Clue(NamedTuple):
    at: int
    kind: object
    """Clues of one kind are alternatives: a row is not both of pond A and of pond B."""
    fits: np.ndarray
    """For each row of the change."""


def _columns_of(tag: Named) -> frozenset[tuple[str, str]]:
    return frozenset((one.layer, one.column) for one in tag.options)


def _is_negated(tags: Sequence[Tag], at: int) -> bool:
    tag = tags[at]
    for one in reversed(tags[:at]):
        if role_of(one) in NEGATIONS:
            return True
        is_listed_with_it = (
            isinstance(one, Named)
            and isinstance(tag, Named)
            and _columns_of(one) & _columns_of(tag)
        )
        if not (isinstance(one, Name) or role_of(one) in _WITHIN_A_PHRASE or is_listed_with_it):
            break
    return False


def _comparison(tags: Sequence[Tag], at: int) -> Any:
    """The operator that goes with the number at this place, if any."""
    before = tags[at - 1] if at else None
    after = [one for one in tags[at + 1 : at + 3] if role_of(one) == "or_more"]
    if isinstance(before, Word) and before.role in ("compare", "compare_on", "inside", "between"):
        ops = {"compare": before.value, "inside": "<=", "between": "between"}
        op: Any = ops.get(before.role) or before.value[0]
        return OPPOSITE.get(op, op) if _is_negated(tags, at - 1) else op
    return next((one.value for one in after if isinstance(one, Word)), None)


class Change:
    """An update or a deletion, as a model asked for it."""

    def __init__(self, run: Run, call: Call, edit: LayerEdit) -> None:
        self._run, self._call, self._edit, self._layer = run, call, edit, edit.layer
        self._values: dict[str, Any] = call.arguments.get("values", {})
        self._asked = Rows(**{k: v for k, v in call.arguments.items() if k in Rows.model_fields})
        snapshot = run.project.snapshot
        table = snapshot.table(edit.layer.name)
        self._scope = Scope(snapshot, table, run.today, run.selection)
        self._rows = table.rows_of(np.array([row.fid for row in edit.rows]))

    def is_of_rows_in(self, order: Order, earlier: Sequence[Tag]) -> bool:
        tags = order.command
        points_back = not layers_in(tags) or any(role_of(one) in _POINTS_BACK for one in tags)
        if points_back and not self._clues(tags):
            if self._clues(order.before) or layers_in(order.before):
                tags = order.before
            elif self._asked.selected or self._layer.name in self._run.selection:
                return self._asked.selected and self._is_the_subject(tags)
            elif not self._is_the_subject(tags):
                return False
            else:
                tags = earlier
        if not self._is_the_subject(tags) or self._leaves_out_part_of(order.command):
            return False
        fitting: dict[object, np.ndarray] = {}
        last = None
        for clue in self._clues(tags):
            if last and any(role_of(one) == "or" for one in tags[last.at : clue.at]):
                clue = clue._replace(kind=last.kind)
            fitting[clue.kind], last = clue.fits | fitting.get(clue.kind, False), clue
        return all(fits.all() for fits in fitting.values())

    def _leaves_out_part_of(self, tags: Sequence[Tag]) -> bool:
        """Of the words that are no clue. A list may rightly be carried out by several calls."""
        if any(role_of(one) in _JOINS for one in tags):
            return False
        run, proposed = self._run, [Step(self._call, "", "needs_approval", {})]
        words = run.question[tags[0].start : tags[-1].end]
        phrases = (tags[max(clue.at - 2, 0) : clue.at + 1] for clue in self._clues(tags))
        weighed = {one.text for phrase in phrases for one in phrase if role_of(one) in NEGATIONS}
        weighed |= {tags[clue.at].text for clue in self._clues(tags) if clue.kind != "days"}
        return bool(set(left_out(run.project.snapshot, words, proposed, run.today)) - weighed)

    def _is_the_subject(self, tags: Sequence[Tag]) -> bool:
        """ "Delete the readings of pond B" names the ponds, but only to say which readings."""
        named, layer = layers_in(tags), self._layer
        options = [one for tag in tags if isinstance(tag, Named) for one in tag.options]
        if self._values:
            return True  # Its columns say which layer.
        if not named:
            return not options or any(one.layer == layer.name for one in options)
        says_which = any((one.layer, one.column) == (layer.name, layer.key) for one in options)
        return layer.name in named and not (says_which and len(named) > 1)

    def _clues(self, tags: Sequence[Tag]) -> list[_Clue]:
        """What these words say of which rows, as against what to write in them."""
        marks = [at for at, one in enumerate(tags) if role_of(one) in ("to", "as")]
        found = list(self._by_days(tags))
        for at, tag in enumerate(tags):
            if isinstance(tag, Named):
                is_an_id = (self._layer.name, self._layer.key) in _columns_of(tag)
                is_written = any(options_for(self._run, v, [tag]) for v in self._values.values())
                if not (is_written and (at > marks[0] if marks else not is_an_id)):
                    found += self._by_name(tag, at, _is_negated(tags, at))
            elif isinstance(tag, Number) and (op := _comparison(tags, at)):
                found.append(_Clue(at, at, self._by_figure(tag, op)))
        return sorted(found, key=lambda one: one.at)

    def _fitting(self, **parts: Any) -> np.ndarray:
        return select(self._scope, Rows(layer=self._layer.name, **parts))[self._rows]

    def _by_name(self, tag: Named, at: int, is_negated: bool) -> list[_Clue]:
        """Empty if it names something that has no bearing on this layer."""
        name, ways = self._layer.name, []
        for option in [one for one in tag.options if one.layer == name] or tag.options:
            column = option.column if option.layer == name else f"{option.layer}.{option.column}"
            with suppress(FieldhandError):
                where = [[Condition(column=column, values=list(option.values))]]
                ways.append(self._fitting(where=where) != option.negated)
        kind = at if is_negated else _columns_of(tag)
        return [_Clue(at, kind, np.any(ways, axis=0) != is_negated)] if ways else []

    def _by_figure(self, tag: Number, op: str) -> np.ndarray:
        """The model may choose the column, but not the figure or which side of it."""
        ways = [np.zeros(len(self._rows), bool)]
        for one in self._asked.conditions():
            column = self._layer.find(one.column)
            unit = one.unit or (column.unit if column else None)
            figures = [value for value in one.values[:1] if isinstance(value, int | float)]
            is_said = figures and is_the_number(tag.value, figures[0], unit)
            if is_said and one.op in (op, *_NO_WIDER.get(op, ())):
                ways.append(self._fitting(where=[[one]]))
        for place in self._asked.places:
            is_said = place.metres is not None and is_the_number(tag.value, place.metres, "m")
            if is_said and place.relation == _RELATIONS.get(op[0]):
                ways.append(self._fitting(places=[place]))
        return np.any(ways, axis=0)

    def _by_days(self, tags: Sequence[Tag]) -> Iterator[_Clue]:
        columns = [one.name for one in self._layer.columns if one.is_time]
        spans = [(at, one) for at, one in enumerate(tags) if isinstance(one, Days)]
        is_written = any(self._layer.column(name).is_time for name in self._values)
        if not (spans and columns) or is_written:
            return
        (at, span), roles = spans[0], {role_of(one) for one in tags[: spans[0][0]][-2:]}
        first, last = min(one.first for _, one in spans), max(one.last for _, one in spans)
        if len(spans) == 1 and roles & {"before", "until", "to", "compare_on"}:
            first = date.min
        if len(spans) == 1 and roles & {"after", "since", "from", "compare_on"}:
            last = date.max
        is_negated = _is_negated(tags, at)

        def fits(cell: object) -> bool:
            moment = dates.read_iso(str(cell))
            return bool(moment and first <= in_the_year_of(span, moment.date()) <= last)

        rows = (row.old.cells for row in self._edit.rows if row.old)
        held = np.array([any(fits(cells[name]) for name in columns) for cells in rows])
        yield _Clue(at, "days", held != is_negated)
