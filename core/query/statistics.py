"""Works out a measure for each group: a count, a sum, a share, a change, or one per hectare."""

import numpy as np

from ..errors import FieldhandError
from ..project.rows import kept
from ..project.values import Values
from ..words import dates, units
from ..words.numbers import amount
from ..words.text import counted
from . import places, summaries
from .fields import Field
from .ground import ground_of
from .grouping import Groups
from .plots import expansion_column
from .query import Measure, Query
from .reading import measure_words
from .result import ResultColumn
from .selecting import Scope, passes
from .summaries import Lot


def summarise(stat: str, data: np.ndarray, member_of: np.ndarray, count: int) -> np.ndarray:
    """A statistic of each group's values, none of them blank. NaN for a group that has none."""
    sizes = np.bincount(member_of, minlength=count)
    if stat == "count":
        return sizes.astype(float)
    if stat in ("min", "max"):
        found = np.full(count, np.nan)
        (np.fmin if stat == "min" else np.fmax).at(found, member_of, data)
        return found
    if stat == "range":
        high, low = (summarise(end, data, member_of, count) for end in ("max", "min"))
        return high - low
    if stat == "median":
        ordered = np.append(data[np.lexsort((data, member_of))], np.nan)
        starts = np.cumsum(sizes) - sizes
        middle = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        return np.where(sizes > 0, middle, np.nan)
    sums = np.bincount(member_of, data, count).astype(float)
    if stat == "sum":
        return sums
    with np.errstate(all="ignore"):
        means = sums / sizes
        if stat == "mean":
            return means
        squares = np.bincount(member_of, (data - means[member_of]) ** 2, count)
        return np.where(sizes > 1, np.sqrt(squares / (sizes - 1)), np.nan)


def compute(scope: Scope, query: Query, measure: Measure, groups: Groups) -> ResultColumn:
    field = scope.field(measure.column) if measure.column else None
    label = measure_words(scope, measure)
    if measure.name:
        figures, unit = summaries.named(measure.name).run(Lot(scope, query, groups, field))
        return ResultColumn(measure.name, label, figures, unit, is_figure=figures.kind != "date")
    rows, member_of = groups.rows, groups.member_of
    ground = None
    if measure.per:
        ground = ground_of(scope, query, groups, units.symbol_for(measure.per) or measure.per)
        rows, member_of = kept(ground.holds, rows, member_of)
    values = field.at(rows) if field else Values("real", np.ones(len(rows)))
    if field:
        _check(scope, measure, field, values)
    rows, member_of, data = kept(~values.blank, rows, member_of, values.data)
    data, unit = data.astype(float, copy=False), field and field.column.unit
    kind = "real"
    if ground and ground.stands_for is not None:
        if measure.stat == "distinct":
            raise FieldhandError(
                "Each row stands for many, so the different ones cannot be given for an area."
            )
        figures = np.bincount(
            member_of,
            ground.stands_for[rows] * (data if measure.stat == "sum" else 1),
            groups.count,
        )
        unit = unit if measure.stat == "sum" else None
    elif measure.stat == "share":
        figures, unit = _shares(scope, query, rows, data, member_of, groups.count), "%"
    elif measure.stat == "change":
        figures = _changes(scope, rows, data, member_of, groups.count)
    elif measure.stat == "days since":
        last_day = summarise("max", data, member_of, groups.count) // dates.DAY
        figures = dates.to_seconds(scope.today) // dates.DAY - last_day
        unit, kind = "days", "integer"
    elif measure.stat == "distinct":
        classes = values.classes[0][~values.blank]
        pairs = np.unique(member_of * (len(classes) + 1) + classes) // (len(classes) + 1)
        figures, unit, kind = summarise("count", data, pairs, groups.count), None, "integer"
    else:
        figures = summarise(measure.stat, data, member_of, groups.count)
        if measure.stat == "count":
            unit, kind = None, "integer"
        elif measure.stat in ("sum", "min", "max", "range") or values.kind in ("date", "datetime"):
            kind = "integer" if values.kind == "boolean" else values.kind
        # A harvest column that is filled in only on the days of one is nought on the others.
        is_sparse = field and field.column.meaning == "harvest" and field.own.blank.mean() > 0.8
        if measure.stat == "sum" and len(member_of) < len(groups.member_of) and not is_sparse:
            # Rows that are all blank add up to nothing known, not to zero.
            filled = np.bincount(member_of, minlength=groups.count)
            sizes = np.bincount(groups.member_of, minlength=groups.count)
            figures[(filled == 0) & (sizes > 0)] = np.nan
    if ground is not None and measure.per:
        with np.errstate(all="ignore"):
            figures = np.where(ground.extent > 0, figures / ground.extent, np.nan)
        unit, kind = f"{unit or ''}/{units.symbol_for(measure.per)}", "real"
    name = "_".join(filter(None, [measure.stat, field and field.column.name, measure.per]))
    is_time = kind in ("date", "datetime")
    return ResultColumn(name, label, Values(kind, figures), unit, is_figure=not is_time)


def _check(scope: Scope, measure: Measure, field: Field, values: Values) -> None:
    column = field.column
    if measure.stat == "days since" and not column.is_time:
        raise FieldhandError(f"{column.name} does not hold dates.")
    dated = column.is_time and measure.stat in ("min", "max", "days since")
    arithmetic = measure.stat not in ("count", "distinct") and not dated
    if arithmetic and not column.is_number and column.kind != "boolean":
        raise FieldhandError(f"{column.name} does not hold numbers, so it has no {measure.stat}.")
    if measure.stat in ("sum", "share") and field.path and field.adds_up:
        raise FieldhandError(
            f"Adding up the {field.label} of {field.table.layer.nouns} for every "
            f"{scope.subject.layer.noun} would count it many times. Ask about "
            f"{field.table.name}."
        )
    scope.note_formula(field)
    if (
        measure.stat in ("mean", "median", "sum")
        and not measure.per
        and expansion_column(scope.subject)
    ):
        scope.cautions.append(
            "Each row counts once here, though it stands for many. Ask for it per hectare "
            "to allow for that."
        )
    if blanks := int(np.count_nonzero(values.blank)):
        skipped = f"{counted(blanks, scope.subject.layer.noun)} with no {field.label}"
        if measure.stat == "sum":
            scope.cautions.append(f"This is a partial total: it leaves out {skipped}.")
        else:
            scope.note(f"Skipped: {skipped}.")


def _changes(
    scope: Scope, rows: np.ndarray, data: np.ndarray, member_of: np.ndarray, count: int
) -> np.ndarray:
    """Each group's last value less its first. NaN where there is one moment only."""
    subject, log = scope.subject, scope.subject.log
    if log is None:
        raise FieldhandError(f"The {subject.layer.nouns} are not a log, so they show no change.")
    if log.owner:
        owners = subject.values[log.owner.name].classes[0][rows].astype(float)
        if np.any(summarise("range", owners, member_of, count) > 0):
            noun = subject.layer.label_of(log.owner)
            raise FieldhandError(f"A change is of one {noun} at a time. Name one, or say “each”.")
    when = subject.values[log.time.name].data[rows]
    first, last = (summarise(end, when, member_of, count) for end in ("min", "max"))
    before, after = (
        summarise("mean", data[then], member_of[then], count)
        for then in (when == first[member_of], when == last[member_of])
    )
    if count == 1 and first[0] < last[0]:
        start, end = (dates.spoken(dates.from_seconds(moment[0])) for moment in (first, last))
        scope.note(f"From {amount(before[0], None)} ({start}) to {amount(after[0], None)} ({end}).")
    elif count == 1 and len(rows):
        raise FieldhandError("A change needs two readings, and there is only one.")
    else:
        scope.note("Each change is the last reading less the first.")
    return np.where(first < last, after - before, np.nan)


def _shares(
    scope: Scope,
    query: Query,
    rows: np.ndarray,
    data: np.ndarray,
    member_of: np.ndarray,
    count: int,
) -> np.ndarray:
    marked = [any_of for any_of in query.where if any_of[0].share]
    marked_places = [place for place in query.places if place.share]
    part = np.zeros(len(scope.subject), dtype=bool)
    part[rows] = True
    known = np.ones(len(rows), dtype=bool)
    for any_of in marked:
        part = passes(scope, any_of, part)
        if not any("blank" in condition.op for condition in any_of):
            tested = [scope.field(condition.column) for condition in any_of]
            blank = np.all([one.at(rows).blank for one in tested], axis=0)
            # An unmeasured tree is neither over 30 cm nor under; an unnamed one is still a tree.
            if all(one.column.is_quantity for one in tested):
                known &= ~blank
            elif blank.any():
                unnamed = counted(int(blank.sum()), scope.subject.layer.noun)
                scope.note(f"The whole includes {unnamed} with no {tested[0].label}.")
    for place in marked_places:
        part = part & places.in_place(scope.snapshot, scope.subject, place, part)
    if marked_places and scope.subject.shapes:
        known &= scope.subject.shapes.placed[rows]
    if unknown := int((~known).sum()):
        scope.note(f"Skipped: {counted(unknown, scope.subject.layer.noun)} where that is blank.")
    wholes = np.bincount(member_of, data * known, count)
    with np.errstate(all="ignore"):
        if not marked and not marked_places:
            return 100 * wholes / wholes.sum()
        parts = np.bincount(member_of, data * part[rows], count)
        if count == 1:
            scope.note(f"That is {amount(parts[0], None)} of {amount(wholes[0], None)}.")
        return 100 * parts / wholes
