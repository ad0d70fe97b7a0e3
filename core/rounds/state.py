"""What the collector, the inspector and the writer share, and what they hand over."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from ..project.snapshot import Snapshot
from ..query.result import Result
from .collector import Breach, Standing
from .faults import Finding

Outcome = Literal["nothing to inspect", "all clear", "problems found"]


@dataclass(frozen=True)
class Message:
    sender: str
    text: str


@dataclass(eq=False)
class Round:
    snapshot: Snapshot
    today: date
    hear: Callable[[Message], object] = lambda message: None
    pause: Callable[[], object] = lambda: None
    """Called between checks. It may raise, to stop the round."""
    messages: list[Message] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    outcome: Outcome = "nothing to inspect"
    latest: list[Result] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)
    trends: list[Result] = field(default_factory=list)

    def say(self, sender: str, text: str) -> None:
        self.messages.append(Message(sender, text))
        self.hear(self.messages[-1])

    @property
    def overdue(self) -> list[Finding]:
        return [one for one in self.findings if len(one.rows) and one.check == "overdue"]

    @property
    def faults(self) -> list[Finding]:
        return [one for one in self.findings if len(one.rows) and one.check != "overdue"]

    def report(self) -> dict[str, Any]:
        """As `fieldhand round --json` prints it."""
        return {
            "status": self.outcome,
            "date": self.today.isoformat(),
            "path": self.path,
            "messages": [{"from": one.sender, "text": one.text} for one in self.messages],
            "limits": [one.report() for one in self.standings],
            "overdue": [one.report(self.snapshot) for one in self.overdue],
            "faults": [one.report(self.snapshot) for one in self.faults],
            "checked": list(dict.fromkeys(one.check for one in self.findings)),
        }


@dataclass(frozen=True, eq=False)
class Summary(Result):
    """A result that stands for several, each with its own table."""

    parts: tuple[Result, ...] = ()
    round: Round | None = None
