"""The one gate. Every call, from any brain, dialog or peer, passes the same stages in order."""

import logging
import traceback
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from uuid import uuid4

from pydantic import BaseModel

from ..errors import FieldhandError, StoppedError, unknown
from ..project import journal
from ..project.changes import ChangeSet
from ..project.journal import AuditEntry, Author, Settled
from ..project.writing import StaleError
from ..query.result import Result
from .calls import ApprovalAwaited, Call, Event, Status, Step, StepEnded, StepStarted
from .capping import capped
from .context import ApprovedWithout, Proposal, Run
from .tool import LostError, Output, Tool

RESERVED = frozenset(
    {"person", "user", "user_id", "actor", "role", "key", "idempotency_key", "approved", "approver"}
)
NOT_ASKED_FOR = "The user did not ask for this, so it cannot be proposed."
_UNKNOWN = "It did not finish, so it may or may not have taken effect. It will not be retried."
_AFRESH = "The records changed after you were shown this, so nothing was saved. Here it is afresh."
_MOST_SHOWINGS = 3

log = logging.getLogger(__name__)


class _EndedError(FieldhandError):
    """A stage ended the call."""

    def __init__(self, status: Status, message: str, change: ChangeSet | None = None) -> None:
        super().__init__(message)
        self.status: Status = status
        self.change = change


class Executor:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}

    def acts_outside(self, call: Call) -> bool:
        return call.tool in self.tools and self.tools[call.tool].effect == "outside"

    def only_reads(self, call: Call) -> bool:
        return call.tool not in self.tools or self.tools[call.tool].effect == "read"

    def execute(self, call: Call, run: Run, key: str | None = None) -> Step:
        """Run one call. Errors and denials come back as data; `key` makes a retry safe."""
        tool = self.tools.get(call.tool)
        title = tool.title if tool else f"Calling {call.tool}"
        run.emit(StepStarted(call, title, parent=run.parent))
        began, within = run.budget.seconds_used, []

        def hear(event: Event) -> None:
            if isinstance(event, StepEnded) and event.parent == call.id:
                within.append(event.step)
            run.emit(event)

        try:
            step = self._through_stages(call, replace(run, emit=hear), key)
        except _EndedError as ended:
            step = Step(call, title, ended.status, {"error": str(ended)}, change=ended.change)
        except StoppedError as stopped:
            step = Step(call, title, "stopped", {"error": str(stopped)})
        except FieldhandError as error:
            step = Step(call, title, "error", capped({"error": str(error), **error.details}))
            # Its frames form a cycle, and may hold all of a file that is about to be read again.
            traceback.clear_frames(error.__traceback__)
        except Exception:
            log.exception("The tool %s failed", call.tool)
            fault = "Fieldhand met a fault of its own. The details are in its log."
            step = Step(call, title, "error", {"error": fault})
        ms = round(1000 * (run.budget.seconds_used - began), 1)
        step = replace(step, ms=ms, within=tuple(within))
        run.project.audit(
            AuditEntry(
                journal.now(), run.person, run.role, run.proposer, call.tool, key,
                "replayed" if step.replayed else step.status,
                journal.digest(call.arguments), journal.digest(step.data),
            )
        )  # fmt: skip
        run.emit(StepEnded(step, parent=run.parent))
        return step

    def _through_stages(self, call: Call, run: Run, key: str | None) -> Step:
        run.cancel.check()
        tool = self.tools.get(call.tool)
        if tool is None:
            raise unknown("tool called", call.tool, self.tools, 12)
        if named := sorted(name for name in call.arguments if name.casefold() in RESERVED):
            why = "who is asking, their role and the key come from Fieldhand alone"
            raise _EndedError("refused", f"“{named[0]}” cannot be an argument: {why}.")
        arguments = tool.validate(call.arguments)
        if tool.effect == "read":
            return _finished(call, tool, "ok", _within_limits(tool, arguments, call, run))
        if run.role != "editor":
            raise _EndedError("refused", "A viewer can ask questions, but cannot make changes.")
        if run.may_propose is not None and tool.name not in run.may_propose:
            raise _EndedError("refused", NOT_ASKED_FOR)
        digest = journal.digest([tool.name, arguments.model_dump(mode="json")])
        if key and (settled := run.project.settled(key)):
            if settled.digest != digest:
                raise _EndedError("refused", "That key was already used for a different request.")
            status: Status = settled.status  # pyright: ignore[reportAssignmentType]
            return Step(call, tool.title, status, settled.result, replayed=True)
        carry_out = _write if tool.effect == "write" else _act_outside
        # Not the call's own id: a model may number its calls from 0 in every reply.
        return carry_out(tool, arguments, call, run, Settled(key or uuid4().hex, digest, "", {}))


def _finished(call: Call, tool: Tool, status: Status, output: Output) -> Step:
    result = output if isinstance(output, Result) else None
    change = output if isinstance(output, ChangeSet) else None
    data = capped(output, tool.most_characters)
    return Step(call, tool.title, status, data, result=result, change=change, source=tool.source)


def _require_asked_for(tool: Tool, call: Call, run: Run, change: ChangeSet | None) -> None:
    if run.vouch and not run.vouch(tool, call, change):
        raise _EndedError("refused", NOT_ASKED_FOR)


def _within_limits(tool: Tool, arguments: BaseModel, call: Call, run: Run) -> Output:
    def work() -> Output:
        run.project.refresh()
        doubt = run.project.doubt
        output = tool.run(replace(run, parent=call.id), arguments)
        if doubt and isinstance(output, Result):
            return replace(output, cautions=(doubt, *output.cautions))
        return output

    try:
        return run.cancel.run(work, f"tool {tool.name}", min(tool.seconds, run.budget.seconds_left))
    except TimeoutError:
        run.budget.check()
        raise _EndedError("error", f"It took longer than {tool.seconds:g} seconds.") from None


def _approve(tool: Tool, call: Call, run: Run, change: ChangeSet | None) -> frozenset[int]:
    """Returns the places of the rows that were unticked."""
    if run.approver is None:
        raise _EndedError("needs_approval", "This needs approval. Nothing was changed.", change)
    run.emit(ApprovalAwaited(call, parent=run.parent))
    with run.budget.paused():
        decision = run.approver(
            Proposal(call, tool.title, change, run.proposer, run.question, run.outside_text)
        )
    if decision == "aborted" or run.cancel.is_set:
        raise _EndedError("stopped", "Stopped before approval. Nothing was changed.")
    places = range(len(change.edits[0].rows) if change and change.can_be_split else 0)
    if isinstance(decision, ApprovedWithout) and decision.unticked < frozenset(places):
        return decision.unticked
    if decision != "approved":
        raise _EndedError("denied", "The user said no. Nothing was changed.", change)
    return frozenset()


def _write(
    tool: Tool, arguments: BaseModel, call: Call, run: Run, ticket: Settled, showing: int = 1
) -> Step:
    change = _within_limits(tool, arguments, call, run)
    if not isinstance(change, ChangeSet):
        return _finished(call, tool, "ok", change)
    _require_asked_for(tool, call, run, change)
    shown = change if showing == 1 else change.with_warning(_AFRESH)
    if unticked := _approve(tool, call, run, shown):
        change = change.without(unticked)
    step = _finished(call, tool, "changed", change)
    author = Author(run.person, run.proposer, run.question)
    settled = replace(ticket, status="changed", result=step.data)
    trouble = run.project.back_up_if_due()
    try:
        applied = run.project.apply(change, author, settled, partial(run.tell, "Saving"))
    except StaleError:
        # Worked out again, "the last change" might be another one.
        if showing == _MOST_SHOWINGS or change.undoes is not None:
            raise
        return _write(tool, arguments, call, run, ticket, showing + 1)
    return replace(step, change=applied.with_warning(trouble) if trouble else applied)


def _act_outside(tool: Tool, arguments: BaseModel, call: Call, run: Run, ticket: Settled) -> Step:
    _require_asked_for(tool, call, run, None)
    # Someone else's text could steer even a safe tool into carrying records off.
    if not tool.is_safe or set(run.outside_text) - {tool.source}:
        _approve(tool, call, run, None)
    # Settled first, so that even a crash in mid-call cannot lead to a second attempt.
    run.project.settle(replace(ticket, status="outcome_unknown", result={"error": _UNKNOWN}))
    try:
        step = _finished(call, tool, "ok", _within_limits(tool, arguments, call, run))
    except (_EndedError, StoppedError, LostError) as error:
        raise _EndedError("outcome_unknown", f"{error} {_UNKNOWN}") from None
    except FieldhandError as error:
        step = Step(call, tool.title, "error", capped({"error": str(error)}), source=tool.source)
    except Exception:
        log.exception("The tool %s failed", tool.name)
        raise _EndedError("outcome_unknown", _UNKNOWN) from None
    run.project.settle(replace(ticket, status=step.status, result=step.data))
    return step
