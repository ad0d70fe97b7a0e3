"""The one figure that a question wants from a result's several: their sum, or their difference."""

from dataclasses import replace

from ..query.headline import cell_words
from ..query.result import Result
from ..words.numbers import amount
from .phrases import Request, UnreadableError


def combined(request: Request | None, result: Result) -> Result:
    if request and request.has("difference"):
        return _apart(result)
    return _added_up(result) if request and request.has("plus") else result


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
