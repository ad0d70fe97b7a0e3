"""The sentence that leads a listing of rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..words.numbers import amount
from ..words.text import listed, sentence
from .fields import area_field
from .grouping import worded
from .headline import (
    MOST_NAMED,
    brief,
    cell_words,
    log_row_words,
    place_words,
    row_words,
    smoothed,
    some,
)
from .query import Query
from .reading import target_words
from .result import ResultColumn
from .selecting import Scope

_MOST_TOLD = 4


def of_rows(
    scope: Scope,
    query: Query,
    rows: np.ndarray,
    asked: Sequence[ResultColumn],
    record: Sequence[ResultColumn],
) -> str:
    """`asked` are the columns shown or sorted by; `record`, all but the names."""
    total = len(rows)
    if not total:
        return f"There are no {brief(scope, query)}."
    if query.order_by and query.limit:
        return _of_ranked(scope, query, rows, asked)
    if total == 1 and (said := _of_one(scope, query, int(rows[0]), asked, record)):
        return said
    labels = listed(column.label for column in asked)
    if scope.subject.log and query.latest and query.show and not query.where:
        about = [log_row_words(scope, row) for row in rows]
        if len({when for _, when in about}) == 1:
            pairs = [
                f"{who} ({_figures(asked, place)})"
                for place, (who, _) in enumerate(about[:MOST_NAMED])
            ]
            return f"Latest {labels}, {about[0][1]}: {some(pairs, total)}."
    # A limit that was reached says nothing of how many there are.
    which = f"{'the first ' * (total == query.limit)}{total:,} {brief(scope, query, total)}"
    lead = f"{labels} of {which}" if query.show else which
    extremes = _extremes(scope, rows, asked) if total > _MOST_TOLD else None
    return f"{sentence(lead)}: {extremes or _pairs(scope, rows, asked)}."


def _extremes(scope: Scope, rows: np.ndarray, asked: Sequence[ResultColumn]) -> str | None:
    """A run of one kind of reading, told by its ends: its first few would hide the worst."""
    subject, log = scope.subject, scope.subject.log
    if log is None or subject.layer.key:
        return None
    told = [column for column in asked if column.name != log.time.name]
    if len(told) != 1 or not told[0].is_figure or told[0].values.blank.all():
        return None
    column, filled = told[0], np.flatnonzero(~told[0].values.blank)
    figures, times = column.values.data[filled], subject.values[log.time.name].take(rows[filled])
    owners = subject.values[log.owner.name].take(rows) if log.owner else None
    has_one_owner = owners is None or bool(
        not owners.blank.any() and (owners.data == owners.data[0]).all()
    )
    if figures.min() == figures.max():
        return f"{cell_words(column, filled[0])} wherever it is recorded"
    ends = {"lowest": figures == figures.min(), "highest": figures == figures.max()}
    if has_one_owner and not times.blank.any():
        is_last = times.data == times.data.max()
        if is_last.sum() == 1:
            ends["latest"] = is_last
    parts = []
    for end, is_at_end in ends.items():
        places = filled[is_at_end]
        row = int(rows[places[0]])
        which = log_row_words(scope, row)[1] if has_one_owner else row_words(scope, row)
        ties = f", tied with {len(places) - 1:,} more" * (len(places) > 1)
        parts.append(f"{end} {cell_words(column, places[0])} ({which}{ties})")
    return listed(parts)


def _figures(columns: Sequence[ResultColumn], row: int) -> str:
    return ", ".join(cell_words(column, row) for column in columns)


def _told(columns: Sequence[ResultColumn]) -> str:
    return listed(f"{column.label} {cell_words(column, 0)}" for column in columns)


def _pairs(scope: Scope, rows: np.ndarray, asked: Sequence[ResultColumn]) -> str:
    subject = scope.subject
    is_log = subject.log is not None and not subject.layer.key
    # A reading's name already has its date.
    asked = [c for c in asked if not (is_log and subject.time and c.name == subject.time.name)]
    pairs = []
    for place, row in enumerate(rows[:MOST_NAMED]):
        name, said = row_words(scope, row), _figures(asked, place)
        if is_log:
            name, said = (said, name) if said else log_row_words(scope, row)
        pairs.append(f"{name} ({said})" if name and said else name or said)
    return some(pairs, len(rows))


def _target(scope: Scope, query: Query) -> str:
    place = next((place for place in query.places if place.relation == "distance"), None)
    return target_words(scope.snapshot, place) if place else ""


def _of_ranked(scope: Scope, query: Query, rows: np.ndarray, asked: Sequence[ResultColumn]) -> str:
    by, end, total = scope.field(query.order_by or ""), query.order or "lowest", len(rows)
    place = place_words(query)
    rank = smoothed(f"with the {place}{end} {by.label}")
    if by is scope.distance:
        rank = (
            f"{place}{'nearest to' if end == 'lowest' else 'farthest from'} {_target(scope, query)}"
        )
    elif by.column.is_time:
        rank = f"with the {place}{'earliest' if end == 'lowest' else 'most recent'} {by.label}"
    # "Where oxygen is not blank" goes without saying when the oxygen is given.
    said = [
        one for one in query.where if not (one[0].op == "not blank" and one[0].column in query.show)
    ]
    which = brief(scope, query.model_copy(update={"where": said}), total)
    if query.limit_each:
        each = scope.field(query.limit_each).label
        return f"The {which} {rank} in each {each}: {_pairs(scope, rows, asked)}."
    if total == 1 and scope.subject.log and not scope.subject.layer.key:
        rest = [
            column
            for column in asked
            if not scope.subject.time or column.name != scope.subject.time.name
        ]
        lead = f"The {which} {rank} is that of {row_words(scope, rows[0])}"
        return f"{lead}: {_told(rest)}." if rest else f"{lead}."
    if total == 1:
        figures = _figures(asked, 0) if len(asked) == 1 else _told(asked)
        return f"The {which} {rank} is {row_words(scope, rows[0])}: {figures}."
    tie = " (a tie)" if query.limit and total > query.limit else ""
    return f"The {total:,} {which} {rank}{tie}: {_pairs(scope, rows, asked)}."


def _of_one(
    scope: Scope,
    query: Query,
    row: int,
    asked: Sequence[ResultColumn],
    record: Sequence[ResultColumn],
) -> str | None:
    subject = scope.subject
    name = (
        f"the {subject.layer.noun}"
        if len(subject) == 1
        else f"{subject.layer.noun} {subject.row_name(row)}"
    )
    if (target := _target(scope, query)) and len(asked) == 1:
        return f"{sentence(name)} is {_figures(asked, 0)} from {target}."
    if not asked and _is_named(scope, query):
        return _of_record(scope, row, record)
    if subject.log and (asked or record):
        who, when = log_row_words(scope, row)
        lead = f"{'Latest' if query.latest else 'The'} {subject.layer.noun}"
        lead += f" for {who}" if who else ""
        return f"{lead}, {when}: {_told(asked or record[:_MOST_TOLD])}."
    if len(asked) == 1:
        return f"The {asked[0].label} of {name} is {_figures(asked, 0)}."
    return f"{sentence(name)}: {_told(asked)}." if asked else None


def _is_named(scope: Scope, query: Query) -> bool:
    """Whether the question did no more than name its rows."""
    key = scope.subject.layer.key
    fields = [scope.any_field(c.column) if c.op == "=" else None for c in query.conditions()]
    by_key = all(one and one.path == () and one.column.name == key for one in fields)
    return bool(fields) and by_key and not (query.places or query.period or query.without)


def _of_record(scope: Scope, row: int, columns: Sequence[ResultColumn]) -> str:
    """One row by its name and its first few values."""
    layer = scope.subject.layer
    filled = [
        replace(column, values=worded(scope.field(column.name), column.values))
        for column in columns
        if not column.values.blank[0] and column.name not in (layer.position or ())
    ]
    told = _told(filled[:_MOST_TOLD])
    if not told and (area := area_field(scope.snapshot, scope.subject)) and not area.own.blank[row]:
        told = f"{area.label} {amount(area.own.data[row], area.column.unit)}"
    name = f"{sentence(layer.noun)} {scope.subject.row_name(row)}"
    return f"{name}: {told}." if told else f"{name} has nothing else recorded."
