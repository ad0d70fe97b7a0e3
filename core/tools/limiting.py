"""Tools for limits."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Literal

from ..errors import FieldhandError
from ..measures import limits
from ..measures.limits import queries as limit_queries
from ..measures.limits.forms import BY_HAND
from ..measures.limits.names import action_for, fault_in, limit_words, measure_called
from ..project.catalogue import Limit
from ..project.changes import ChangeSet
from ..query.query import Period, Query, Rows
from ..query.result import Result
from ..query.selecting import Scope, select
from ..words import units
from ..words.numbers import amount
from ..words.text import counted, listed
from .context import Run
from .tool import tool

MOST_LIMITS = 300
_LONGEST_NAME, _LONGEST_ACTION = 80, 1000


@tool("Checking the readings against the limits")
def check_limits(
    run: Run,
    layer: str | None = None,
    names: tuple[str, ...] = (),
    measures: tuple[str, ...] = (),
    only: Literal["failing", "passing", "low", "high"] | None = None,
) -> Result:
    """Check the latest readings against the safe limits.

    Args:
        names: IDs; else all
    """
    return limits.check(run.project.snapshot, run.today, layer, names, measures, only)


@tool("Checking the readings against the limits")
def review_limits(
    run: Run,
    layer: str,
    names: tuple[str, ...] = (),
    measures: tuple[str, ...] = (),
    only: limits.Only | None = None,
    ideal: bool = False,
    period: Period | None = None,
    among: Rows | None = None,
    tally: Literal["count", "share", "gap"] | None = None,
    unit: str | None = None,
) -> Result:
    """As `check_limits`, but also for the ideal ranges, a period, or some rows of the layer.

    A gap is how far one reading is outside its limit, and must be in `unit` if one is given.
    """
    snapshot, rows = run.project.snapshot, None
    if among:
        rows = select(Scope(snapshot, snapshot.table(layer), run.today, run.selection), among)
    kind = "ideal" if ideal else None
    check = partial(limits.check, snapshot, run.today, layer, names, measures)
    result = check(only, kind=kind, period=period, among=rows, with_gap=tally == "gap")
    if unit and result.value is not None and unit != result.unit:
        raise FieldhandError(f"That limit is not in {units.shown(unit)}. Ask with no unit.")
    found, noun = result.row_count, result.columns[0].label
    if tally == "share" and (every := check(kind=kind, period=period, among=rows).row_count):
        share = 100 * found / every
        said = f"{amount(share, '%')}: {found:,} of {counted(every, noun)}. {result.headline}"
        return replace(result, value=share, unit="%", headline=said)
    if tally == "count":
        said = f"{counted(found, noun)}. " * bool(found) + result.headline
        return replace(result, value=found, headline=said)
    return result


@tool("Setting the records against the limits")
def query_limits(run: Run, question: Query) -> Result:
    """As `query`, with "the limit" or "the ideal" in place of a condition's numbers."""
    return limit_queries.run(run.project.snapshot, question, run.today, run.selection)


def _checked(limit: Limit) -> Limit:
    if max(len(limit.meaning), len(limit.species or ""), len(limit.unit or "")) > _LONGEST_NAME:
        raise FieldhandError(f"A name in a limit may have at most {_LONGEST_NAME} characters.")
    if max(len(limit.action), len(limit.high_action)) > _LONGEST_ACTION:
        raise FieldhandError(f"What to do may have at most {_LONGEST_ACTION:,} characters.")
    tidy = {
        "meaning": measure_called(limit.meaning),
        "unit": limit.unit and (units.symbol_for(limit.unit) or limit.unit),
        "source": limit.source or BY_HAND,
    }
    limit = limit.model_copy(update=tidy)
    if fault := fault_in(limit):
        raise FieldhandError(fault)
    return limit


def _told(verb: str, limit: Limit) -> str:
    actions = " ".join(
        dict.fromkeys(action_for(limit, side) for side in ("low", "high"))
    ).strip() * (verb == "Add")
    return f"{verb}: {limit_words(limit)}." + f" What to do: {actions}" * bool(actions)


@tool("Preparing the limits", "write")
def set_limits(
    run: Run, add: tuple[Limit, ...] = (), drop: tuple[Limit, ...] = ()
) -> ChangeSet | Result:
    """Propose adding some limits and dropping others. To change one, do both."""
    held = Counter(run.project.snapshot.limits)
    if Counter(drop) - held:
        raise FieldhandError("The limits changed after they were shown. Open them again.")
    kept = held - Counter(drop)
    new = [one for one in dict.fromkeys(map(_checked, add)) if one not in kept]
    if kept.total() + len(new) > MOST_LIMITS:
        raise FieldhandError(f"A project may have at most {MOST_LIMITS} limits.")
    added = tuple(one for one in new if one not in drop)
    dropped = tuple(one for one in drop if one not in new)
    if not (added or dropped):
        return Result("Nothing to change.", "the limits")
    parts = [f"add {len(added)}"] * bool(added) + [f"remove {len(dropped)}"] * bool(dropped)
    return ChangeSet(
        f"Change the limits: {listed(parts)}",
        limits=added,
        dropped_limits=dropped,
        notes=(*(_told("Remove", one) for one in dropped), *(_told("Add", one) for one in added)),
    )
