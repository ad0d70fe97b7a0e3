"""Tools for the daily round."""

from ..errors import FieldhandError
from ..query.result import Result
from ..rounds import inspector, writer
from ..rounds.faults import Check
from ..rounds.state import Message, Round
from ..words.text import listed
from .calls import Noted
from .context import Run
from .tool import tool


@tool("Making the daily round", seconds=300)
def daily_round(run: Run) -> Result:
    """Check the limits, overdue visits and data faults, and sum them up."""
    from ..rounds import graph  # Its library is slow to load.

    def hear(message: Message) -> None:
        run.emit(Noted(f"{message.sender}: {message.text}", is_a_message=True, parent=run.parent))

    state = Round(run.project.snapshot, run.today, hear, run.cancel.check)
    summary = graph.run(state)
    run.emit(Noted(f"Path taken: {' → '.join(state.path)}", is_a_message=True, parent=run.parent))
    return summary


@tool("Looking for faults in the records", seconds=300)
def find_faults(run: Run, layer: str | None = None, checks: tuple[Check, ...] = ()) -> Result:
    """Look for faults in the records.

    Args:
        checks: all but overdue visits, if none
    """
    snapshot = run.project.snapshot
    table = snapshot.table(layer) if layer else None
    wanted: list[Check] = [*checks] or [one for one in inspector.CHECKS if one != "overdue"]
    findings = inspector.inspect(snapshot, run.today, wanted, run.cancel.check)
    if table is not None:
        findings = [one for one in findings if one.concerns(table)]
    if not findings:
        where = table.layer.label if table is not None else "this project"
        needs = listed((inspector.NEEDS[check] for check in wanted), "or")
        raise FieldhandError(f"I cannot check {where} for that without {needs}.")
    return writer.of_findings(
        snapshot, findings, wanted, "" if table is None else table.layer.label
    )
