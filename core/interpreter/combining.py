"""The one figure that a question wants from a result's several: their sum, difference or ratio."""

from dataclasses import replace

from ..project.snapshot import Snapshot
from ..query.fields import derived_of, own_field
from ..query.headline import cell_words
from ..query.result import Result
from ..words.numbers import amount
from .composing.amounts import adds_up, direction_of, repeated_for
from .phrases import Request, UnreadableError


def combined(request: Request | None, result: Result) -> Result:
    if request and request.has("difference"):
        return _apart(result)
    if request and request.has("out_of"):
        return _as_a_percentage(result)
    return _added_up(result) if request and request.has("plus") else result


def with_its_figure(request: Request | None, result: Result) -> Result:
    """Where a question wants one figure and the rows have only one to give, that is the value."""
    query = result.query
    if request is None or query is None or result.value is not None or query.measures:
        return result
    if request.has("which", "show", "when", "each") or not result.row_count:
        return result
    is_the_top = query.limit == 1 and any("rank" in noun.cues for noun in request.nouns)
    wanted = query.order_by if is_the_top else query.show[0] if len(query.show) == 1 else None
    column = next((one for one in result.columns if one.name == wanted and one.is_figure), None)
    if column is None or column.values.blank.any() or column.values.has_more_distinct_than(1):
        return result
    return replace(result, value=float(column.values.data[0]), unit=column.unit)


def with_its_total(snapshot: Snapshot, request: Request | None, result: Result) -> Result:
    """ "The acreage of those blocks" may want each or their sum, so the answer carries both."""
    query = result.query
    if request is None or query is None or result.value is not None or result.row_count < 2:
        return result
    if request.has("which", "show", "when", "each") or request.opening == "scale":
        return result
    if query.measures or query.order or query.limit or query.latest or len(query.show) != 1:
        return result
    table, shown = snapshot.tables[query.layer], query.show[0]
    if shown not in table.values and shown not in derived_of(snapshot, table):
        return result
    column = next((one for one in result.columns if one.name == shown and one.is_figure), None)
    held = own_field(snapshot, table, shown)
    if column is None or not adds_up(held) or repeated_for(held) or direction_of(table):
        return result
    blanks = int(column.values.blank.sum())
    if blanks == result.row_count:
        return result
    total = float(column.values.data[~column.values.blank].sum())
    without = f", leaving out {blanks} with no figure" * bool(blanks)
    said = f" Together that is {amount(total, column.unit)}{without}."
    return replace(result, headline=result.headline + said, value=total, unit=column.unit)


def _added_up(result: Result) -> Result:
    """For "deaths plus culls"."""
    query = result.query
    if query is None or query.group_by or len({column.unit for column in result.columns}) > 1:
        return result
    if len(query.measures) < 2 or any(one.stat != "sum" for one in query.measures):
        return result
    together = float(sum(column.values.data[0] for column in result.columns))
    said = f" Together that is {amount(together, result.columns[0].unit)}."
    return replace(result, headline=result.headline + said, value=together)


def _as_a_percentage(result: Result) -> Result:
    """For "cracked eggs as a percentage of those collected"."""
    query = result.query
    are_totals = query and not query.group_by and [m.stat for m in query.measures] == ["sum"] * 2
    if not are_totals or result.columns[0].unit != result.columns[1].unit:
        raise UnreadableError("That percentage needs two totals in the same unit.")
    part, whole = (float(column.values.data[0]) for column in result.columns[:2])
    if not whole > 0 or result.columns[0].values.blank.any():
        raise UnreadableError(f"There is no percentage to give. {result.headline}")
    share = 100 * part / whole
    return replace(
        result, headline=f"That is {amount(share, '%')}. {result.headline}", value=share, unit="%"
    )


def _apart(result: Result) -> Result:
    """It names the greater of the two, whichever the question took that to be."""
    figures = [column for column in result.columns[: result.leading] if column.is_figure]
    if result.row_count != 2 or len(figures) != 1 or figures[0].values.blank.any():
        raise UnreadableError("A difference needs one figure for each of two things.")
    one, other = map(float, figures[0].values.data)
    gap, unit = round(abs(one - other), 9), figures[0].unit
    names = next(column for column in result.columns if not column.is_figure)
    greater = cell_words(names, int(other > one))
    size = f"{amount(gap, None)} percentage points" if unit == "%" else amount(gap, unit)
    said = f"The figure for {greater} is greater by {size}." if gap else "There is no difference."
    return replace(result, headline=f"{said} {result.headline}", value=gap, unit=unit)
