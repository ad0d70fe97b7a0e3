"""The one door to the core, for the window, the command line and other programs."""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .adopting.adopted import Servers
from .agent import loop, saving
from .agent.conversation import Answer, Brain, Calls, Conversation, Reply
from .agent.showing import in_parts
from .errors import FieldhandError
from .interpreter.brain import Interpreter
from .interpreter.errands.inspecting import asks_for_the_round
from .lexicon.tagger import Lexicon
from .models.intent import changes_asked_for, tools_asked_for
from .models.keys import without_keys
from .models.vouching import Asked
from .project import waiting
from .project.project import Project, StorageError
from .project.stash import FEWEST_ROWS
from .query import joins
from .query.query import Query
from .query.selecting import Selection
from .rounds.state import Summary
from .settings import ModelChoice, ToolServer
from .tools.calls import Call, Event, Step
from .tools.context import Approver, Budget, Cancel, Role, Run
from .tools.executor import Executor
from .tools.tool import Tool
from .tools.toolbox import FOR_BRAINS, FOR_MODELS, FOR_PEOPLE, PROPOSABLE
from .words import units

if TYPE_CHECKING:
    from .models.brain import ModelBrain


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


def _was_not_understood(answer: Answer) -> bool:
    """As against understood and refused: no model can find a pond that is not there."""
    return answer.status == "declined" and all(step.result for step in answer.steps)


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
        keeps_conversations: bool = False,
        tools: Sequence[Tool] = (),
    ) -> None:
        own = {one.name for one in (*FOR_PEOPLE, *FOR_MODELS)} | {
            "research",
            "find_tools",
            "use_tool",
        }
        if taken := [one.name for one in tools if one.name in own]:
            raise FieldhandError(
                f"Fieldhand has a tool called {taken[0]}. Give yours another name."
            )
        self._tools, self._servers = tuple(tools), Servers()
        self.project = project
        self.conversation = Conversation()
        self.brain: Brain = Interpreter()
        self._model: ModelBrain | None = None
        self._keeps_conversations = keeps_conversations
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

    def use_model(self, choice: ModelChoice, *, may_send: bool = False) -> None:
        """With `may_send`, the person has already agreed that data may leave the machine."""
        if self._model and self._model.choice == choice:
            self._model.may_send = may_send
            return
        if self._model:
            self._model.close()
        self._model = None
        if choice.provider != "builtin":
            from .models.brain import ModelBrain  # Its libraries take seconds to load.

            self._model = ModelBrain(choice, may_send)

    def use_servers(self, servers: Sequence[ToolServer]) -> None:
        """Offer a model their trusted tools. None is started until one of those is called."""
        self._servers.use(servers)

    def close(self) -> None:
        self.use_model(ModelChoice())
        self.use_servers(())
        joins.stash_edited(self.project.snapshot)
        self.project.close()

    def warm_up(self) -> None:
        """Load what the first question would otherwise wait for."""
        snapshot = self.project.snapshot
        if Lexicon not in snapshot.memo and any(
            len(one) >= FEWEST_ROWS for one in snapshot.tables.values()
        ):
            gc.collect()  # The last snapshot and its lexicon hold each other, and its old columns.
        Lexicon.of(snapshot)
        units.convert(1.0, "kg", "g")

    def new_conversation(self) -> None:
        self.conversation = Conversation()

    @property
    def today(self) -> date:
        return self._today or date.today()

    def _begin(self, question: str, cancel: Cancel | None, budget: Budget) -> Run:
        return replace(
            self._run, question=question, today=self.today, cancel=cancel or Cancel(), budget=budget
        )

    def ask(
        self,
        question: str,
        *,
        query: Query | None = None,
        selection: Selection | None = None,
        cancel: Cancel | None = None,
        budget: Budget | None = None,
        allow_changes: bool = False,
        use_builtin: bool = False,
    ) -> Answer:
        """Answer a question in words; with `query`, the words are only its caption."""
        question = without_keys(question)
        run = replace(self._begin(question, cancel, budget or Budget()), selection=selection or {})
        model = None if use_builtin or query else self._model
        if model and asks_for_the_round(self.project.snapshot, question):
            model = None
        answer = None
        if not (model and model.choice.takes_everything):
            brain = _Click(query) if query else self.brain
            answer = loop.answer(brain, Executor(FOR_BRAINS), self.conversation, run)
        if model and (answer is None or _was_not_understood(answer)):
            if answer:
                self.conversation.turns.pop()
            answer = self._ask_model(
                model, replace(run, budget=budget or model.budget()), allow_changes
            )
        assert answer is not None
        answer = self.conversation.turns[-1].answer = in_parts(answer)
        if self._keeps_conversations:
            saving.save(self.project, self.conversation)
        return answer

    def _ask_model(self, model: "ModelBrain", run: Run, allow_changes: bool) -> Answer:
        added = (*self._tools, *self._servers.tools())
        if not allow_changes:
            snapshot, earlier = self.project.refresh(), self.conversation.turns[-1:]
            run = replace(
                run,
                may_propose=changes_asked_for(snapshot, run.question, run.today)
                | tools_asked_for(snapshot, run.question, added),
                vouch=Asked(run, earlier[0].question if earlier else "").vouches_for,
            )
        answer = loop.answer(model, Executor(model.tools(added)), self.conversation, run)
        return replace(answer, offer="use_builtin") if answer.status == "failed" else answer

    def reopen_conversation(self, conversation_id: str) -> list[Answer]:
        self.conversation = saving.load(self.project, conversation_id)
        return [turn.answer for turn in self.conversation.turns if turn.answer]

    def delete_conversation(self, conversation_id: str) -> None:
        saving.delete(self.project, conversation_id)
        if conversation_id == self.conversation.id:
            self.new_conversation()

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
        return Executor((*FOR_PEOPLE, *self._tools)).execute(
            Call(tool, arguments), replace(run, proposer="You"), key
        )

    def review(self, request: waiting.Waiting, *, cancel: Cancel | None = None) -> Step:
        """Put another program's request to the approver. Unless stopped, it then waits no more."""
        run = self._begin("", cancel, Budget(seconds=float("inf")))
        run = replace(run, proposer=request.proposer, today=request.day)
        call = Call(request.tool, request.arguments)
        step = Executor(PROPOSABLE).execute(call, run, f"waiting {request.id}")
        if step.status not in ("stopped", "needs_approval", "refused"):
            with suppress(StorageError):  # Its key stops it being made twice.
                waiting.remove(self.project, request)
        return step

    def daily_round(self, *, cancel: Cancel | None = None) -> Summary:
        """Check the limits, overdue visits and data faults. It asks no model."""
        step = self.call("daily_round", {}, cancel=cancel)
        if not isinstance(step.result, Summary):
            raise FieldhandError(step.message)
        return step.result

    def import_file(
        self, path: str | Path, *, cancel: Cancel | None = None, **options: Any
    ) -> Step:
        given = {name: value for name, value in options.items() if value not in (None, {})}
        return self.call("import_file", {"path": str(path), **given}, cancel=cancel)
