"""The one door to the core, for the window, the command line and other programs."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Self

from .agent import loop
from .agent.conversation import Answer, Brain, Calls, Conversation, Reply
from .importing.options import ImportOptions
from .interpreter.brain import Interpreter
from .lexicon.tagger import Lexicon
from .project.project import Project
from .query.query import Query
from .query.selecting import Selection
from .tools.calls import Call, Event, Step
from .tools.context import Approver, Budget, Cancel, Role, Run
from .tools.executor import Executor
from .tools.toolbox import FOR_BRAINS, FOR_PEOPLE
from .words import units


class _Click:
    """A question that is already a Query needs no reading, but takes the same path."""

    name = "Built-in"

    def __init__(self, query: Query) -> None:
        self._query = query

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        steps = conversation.turns[-1].steps
        if not steps:
            return Calls((Call("query", self._query.arguments()),))
        return Reply("answered" if steps[0].result else "declined", steps[0].message)


class Assistant:
    """One open project and one conversation. Ask one question at a time."""

    def __init__(
        self,
        project: Project,
        *,
        approver: Approver | None = None,
        on_event: Callable[[Event], object] | None = None,
        role: Role = "editor",
        today: date | None = None,
    ) -> None:
        self.project = project
        self.conversation = Conversation()
        self.brain: Brain = Interpreter()
        self._today = today
        self._run = Run(
            project, role=role, approver=approver, emit=on_event or (lambda event: None)
        )

    @classmethod
    def open(cls, path: str | Path, *, create: bool = False, **options: Any) -> Self:
        path = Path(path)
        return cls(
            Project.create(path) if create and not path.exists() else Project(path), **options
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.project.close()

    def warm_up(self) -> None:
        """Load what the first question would otherwise wait for."""
        Lexicon.of(self.project.snapshot)
        units.convert(1.0, "kg", "g")

    def new_conversation(self) -> None:
        self.conversation = Conversation()

    def _begin(self, question: str, cancel: Cancel | None, budget: Budget) -> Run:
        today = self._today or date.today()
        return replace(
            self._run, question=question, today=today, cancel=cancel or Cancel(), budget=budget
        )

    def ask(
        self,
        question: str,
        *,
        query: Query | None = None,
        selection: Selection | None = None,
        cancel: Cancel | None = None,
        budget: Budget | None = None,
    ) -> Answer:
        """Answer a question in words; with `query`, the words are only its caption."""
        run = replace(self._begin(question, cancel, budget or Budget()), selection=selection or {})
        brain = _Click(query) if query else self.brain
        return loop.answer(brain, Executor(FOR_BRAINS), self.conversation, run)

    def call(
        self,
        tool: str,
        arguments: dict[str, Any],
        *,
        key: str | None = None,
        cancel: Cancel | None = None,
    ) -> Step:
        """Run one tool on a person's own behalf. With a `key`, a retry cannot write twice."""
        run = self._begin("", cancel, Budget(seconds=float("inf")))
        return Executor(FOR_PEOPLE).execute(
            Call(tool, arguments), replace(run, proposer="You"), key
        )

    def import_file(
        self, path: str | Path, *, cancel: Cancel | None = None, **options: Any
    ) -> Step:
        chosen = ImportOptions(path=str(path), **options)
        return self.call("import_file", chosen.model_dump(exclude_defaults=True), cancel=cancel)
