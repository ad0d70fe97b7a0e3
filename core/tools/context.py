"""What the loop and every tool know of the run that they are part of."""

import getpass
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ..errors import StoppedError
from ..project.changes import ChangeSet
from ..project.project import Project
from ..query.selecting import Selection
from .calls import Call, Event, Progressed

if TYPE_CHECKING:
    from .tool import Tool

Role = Literal["viewer", "editor"]
T = TypeVar("T")


@dataclass(frozen=True)
class ApprovedWithout:
    """Approval of a change that can be split, less the rows at these places in its edit."""

    unticked: frozenset[int]


Decision = Literal["approved", "denied", "aborted"] | ApprovedWithout


class Cancel:
    """Set by Stop. Whoever waits on it is released at once."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self.is_set = False

    def set(self) -> None:
        self.is_set = True
        self._wake()

    def _wake(self, _: object = None) -> None:
        with self._changed:
            self._changed.notify_all()

    def check(self) -> None:
        if self.is_set:
            raise StoppedError("Stopped, as you asked.")

    def sleep(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.is_set, seconds)
        self.check()

    def wait_for(self, future: "Future[T]", seconds: float | None = None) -> T:
        """The future's result. Raises StoppedError on Stop, and TimeoutError when time is up."""
        future.add_done_callback(self._wake)
        with self._changed:
            self._changed.wait_for(lambda: self.is_set or future.done(), seconds)
        self.check()
        return future.result(timeout=0)

    def run(self, work: Callable[[], T], name: str, seconds: float | None = None) -> T:
        """As `wait_for`. Python cannot kill a thread, so work given up on finishes unheard."""
        outcome: Future[T] = Future()

        def carry_out() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=carry_out, name=name, daemon=True).start()
        return self.wait_for(outcome, seconds)


@dataclass
class Budget:
    """Limits on one question. Time spent waiting for a person is not counted."""

    steps: int = 12
    seconds: float = 120
    tokens: int = 100_000
    dollars: float = 0.5
    steps_used: int = 0
    tokens_used: int = 0
    dollars_used: float = 0
    _began: float = field(default_factory=time.monotonic)

    @property
    def seconds_used(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return self.seconds - self.seconds_used

    def check(self) -> None:
        if self.seconds_left <= 0:
            raise StoppedError(f"Stopped at the time limit of {self.seconds:g} seconds.")

    def check_spending(self, tokens: int) -> None:
        """Before a request to a model of about this size."""
        if self.tokens_used + tokens > self.tokens:
            raise StoppedError(f"Stopped at the limit of {self.tokens:,} tokens.")
        if self.dollars_used >= self.dollars and self.dollars_used:
            raise StoppedError(f"Stopped at the limit of ${self.dollars:.2f}.")

    def spend_steps(self, count: int) -> None:
        if self.steps_used + count > self.steps:
            raise StoppedError(f"Stopped at the limit of {self.steps} steps.")
        self.steps_used += count

    @contextmanager
    def paused(self) -> Iterator[None]:
        since = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - since


@dataclass(frozen=True)
class Proposal:
    """What a person is asked to approve: a change, or a call that acts outside the project."""

    call: Call
    title: str
    change: ChangeSet | None
    proposer: str
    question: str
    outside_text: tuple[str, ...] = ()
    """Where other people's text was read from, earlier in the conversation."""


Approver = Callable[[Proposal], Decision]


def local_person() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


@dataclass(frozen=True)
class Run:
    project: Project
    person: str = field(default_factory=local_person)
    role: Role = "editor"
    proposer: str = "Fieldhand"
    question: str = ""
    today: date = field(default_factory=date.today)
    selection: Selection = field(default_factory=dict)
    approver: Approver | None = None
    emit: Callable[[Event], Any] = lambda event: None
    cancel: Cancel = field(default_factory=Cancel)
    budget: Budget = field(default_factory=Budget)
    parent: str | None = None
    may_propose: frozenset[str] | None = None
    """The acting tools that the person's own words asked for; None for no restriction."""
    vouch: Callable[["Tool", Call, ChangeSet | None], bool] | None = None
    """Whether the person's words bear out this very change, or call that acts outside."""
    outside_text: tuple[str, ...] = ()

    def tell(self, doing: str, share: float | None = None) -> None:
        """For a long step to call as it goes. Raises StoppedError after Stop."""
        self.cancel.check()
        self.emit(Progressed(doing, share, parent=self.parent))
