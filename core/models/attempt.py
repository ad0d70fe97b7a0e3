"""What a model has done so far about one question, and what it may still do."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import StoppedError
from ..project.journal import digest
from ..tools.calls import Call, Noted, Step
from ..tools.context import Run
from ..tools.toolbox import FOR_MODELS

MOST_FAILED_ROUNDS = 3
WRITES = frozenset(tool.name for tool in FOR_MODELS if tool.effect != "read")


@dataclass
class Attempt:
    failed_rounds: int = 0
    shown_from: int = 0
    """Steps before this one belong to a reading that was sent back."""
    objection: str = ""
    """Why the model's last answer went back, until it replies."""
    notes: list[str] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    _made: set[str] = field(default_factory=set)
    _sent_back: set[str] = field(default_factory=set)

    @property
    def is_hopeless(self) -> bool:
        return self.failed_rounds >= MOST_FAILED_ROUNDS

    def sends_back(self, check: str, why: str, run: Run) -> bool:
        """Each check objects only once."""
        if check in self._sent_back:
            return False
        self._sent_back.add(check)
        run.emit(Noted(f"Sent back to the model. {why}", parent=run.parent))
        return True

    def admit(self, calls: Sequence[Call], steps: Sequence[Step]) -> None:
        """Ends the run on a call that was already made."""
        changes = sum(step.status == "changed" for step in steps)
        for call in calls:
            # After a change, the same thing may rightly be read again.
            key = digest([call.tool, call.arguments, 0 if call.tool in WRITES else changes])
            if key in self._made:
                raise StoppedError("Stopped, because the model began to repeat itself.")
            self._made.add(key)


def repeats_a_failure(calls: Sequence[Call], steps: Sequence[Step]) -> bool:
    failed = [(step.call.tool, step.call.arguments) for step in steps if step.status == "error"]
    return all((one.tool, one.arguments) in failed for one in calls)
