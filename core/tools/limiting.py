"""Tools for limits."""

from typing import Literal

from ..measures import limits
from ..query.result import Result
from .context import Run
from .tool import Tool, tool


@tool("Checking the readings against the limits")
def check_limits(
    run: Run,
    layer: str | None = None,
    names: tuple[str, ...] = (),
    measures: tuple[str, ...] = (),
    only: Literal["failing", "passing", "low", "high"] | None = None,
) -> Result:
    """Say whether the latest readings are within the safe limits.

    Args:
        names: IDs to check; all if none
    """
    return limits.check(run.project.snapshot, run.today, layer, names, measures, only)


FOR_MODELS: tuple[Tool, ...] = (check_limits,)
FOR_BRAINS: tuple[Tool, ...] = ()
FOR_PEOPLE: tuple[Tool, ...] = ()
