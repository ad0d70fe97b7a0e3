"""A tool call, how it ended, and the events that tell of it."""

from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

from ..project.changes import ChangeSet
from ..query.result import Result

Status = Literal[
    "ok", "error", "refused", "needs_approval", "denied", "changed", "stopped", "outcome_unknown"
]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Step:
    """One record feeds the trace, the brain and the command line."""

    call: Call
    title: str
    status: Status
    data: dict[str, Any]
    """What a brain reads: JSON, capped in size."""
    ms: float = 0
    result: Result | None = None
    change: ChangeSet | None = None
    replayed: bool = False
    within: tuple["Step", ...] = ()
    """The calls that a program or a sub-agent made for it."""
    source: str = ""
    """The other program whose text `data` holds, if any."""

    @property
    def message(self) -> str:
        return str(
            self.data.get("error") or self.data.get("answer") or self.data.get("summary", "")
        )


@dataclass(frozen=True)
class Event:
    """Something that happened in a run. `parent` is the step that it happened within."""

    parent: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class StepStarted(Event):
    call: Call
    title: str


@dataclass(frozen=True)
class ApprovalAwaited(Event):
    call: Call


@dataclass(frozen=True)
class StepEnded(Event):
    step: Step


@dataclass(frozen=True)
class Noted(Event):
    """Something for the trace that is no call of ours: a plan, a retry, a model's usage."""

    title: str
    details: dict[str, Any] = field(default_factory=dict)
    ms: float | None = None
    is_a_message: bool = False
    """From one part of a workflow to the next. It shows without the step being opened."""


@dataclass(frozen=True)
class Progressed(Event):
    """What a long step is doing now, and how much of that is done, if it can tell."""

    doing: str
    share: float | None = None


@dataclass(frozen=True)
class Wrote(Event):
    """All that a model has written so far in its current reply. It is not yet checked."""

    text: str
