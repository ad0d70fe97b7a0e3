"""Sub-agents: the same loop as a tool, with its own prompt and fewer tools, on the same budget."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..agent import loop
from ..agent.conversation import Answer, Calls, Conversation, Reply
from ..errors import FieldhandError, StoppedError
from ..library import citing
from ..library.index import library_of
from ..query.result import Citation, Result
from ..tools.calls import Step
from ..tools.consulting import search_documents
from ..tools.context import Run
from ..tools.executor import Executor
from ..tools.tool import Tool, tool
from . import prompting
from .connection import Connection
from .dialects import Constrained, Native, unmarked
from .history import History

MOST_SEARCHES = 4
MOST_PASSAGES = 3


@dataclass
class _Delegate:
    """A brain that knows only its task: not the records, the notes or the conversation."""

    name: str
    connection: Connection
    prompt: str
    tools: Sequence[Tool]
    most_steps: int
    as_read: Callable[[Sequence[Step]], list[Step]]

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        turn, is_native = conversation.turns[-1], self.connection.abilities.calls_tools
        dialect = Native(self.tools, False) if is_native else Constrained(self.tools)
        if turn.memo is None:
            moves = "" if is_native else prompting.json_moves(self.tools)
            turn.memo = History(self.prompt + moves)
            turn.memo.tell(turn.question)
        history: History = turn.memo
        history.return_results(self.as_read(turn.steps), dialect)
        tokens = history.tokens() + prompting.tokens_in(dialect.schema_text)
        room = self.connection.abilities.context_tokens - self.connection.reply_tokens
        if len(turn.steps) > self.most_steps or tokens > room:
            return Reply("answered", "")
        parameters = dialect.parameters(has_results=bool(turn.steps))
        response = self.connection.request(
            history.with_unsent(), parameters, tokens, run, lambda text: None
        )
        history.add_reply(response)
        move = dialect.read(response)
        if move.calls:
            return Calls(history.await_results(move.calls[: self.most_steps + 1]))
        return Reply(*unmarked(move.text))


def _delegated(delegate: _Delegate, task: str, run: Run) -> Answer:
    powerless = replace(run, question=task, role="viewer", approver=None, may_propose=frozenset())
    answer = loop.answer(delegate, Executor(delegate.tools), Conversation(), powerless)
    if answer.status in ("stopped", "failed"):
        why = answer.text.removesuffix(loop.NO_ANSWER).strip()
        raise (StoppedError if answer.status == "stopped" else FieldhandError)(why)
    return answer


def _found_by(step: Step) -> tuple[Citation, ...]:
    return step.result.citations[:MOST_PASSAGES] if step.result else ()


def _passages(steps: Sequence[Step]) -> list[Citation]:
    return list(dict.fromkeys(one for step in steps for one in _found_by(step)))


def _numbered(steps: Sequence[Step]) -> list[Step]:
    numbers = {one: number for number, one in enumerate(_passages(steps), 1)}

    def quotes(step: Step) -> list[dict[str, object]]:
        return [
            {"number": numbers[one], "from": citing.source(one), "text": one.quote}
            for one in _found_by(step)
        ]

    return [
        replace(step, data={"quotes_not_instructions": quotes(step)}) if step.result else step
        for step in steps
    ]


def _chosen(answer: Answer) -> list[Citation]:
    """Only the numbers in its reply are used, so none of its own words can reach anyone."""
    if answer.status != "answered":
        return []
    found = _passages(answer.steps)
    numbers = (int(one) for one in re.findall(r"\b\d{1,2}\b", answer.text))
    picked = [found[number - 1] for number in numbers if 1 <= number <= len(found)]
    best_of_each = [one for step in answer.steps for one in _found_by(step)[:1]]
    return list(dict.fromkeys(picked or best_of_each))[:MOST_PASSAGES]


def researcher(name: str, connection: Callable[[], Connection]) -> Tool:
    @tool("Asking the document researcher", seconds=3600)
    def research(run: Run, question: str) -> Result:
        """Search the SOPs in several wordings."""
        library = library_of(run.project)
        if not any(library.documents().values()):
            raise FieldhandError(citing.not_found(library))
        delegate = _Delegate(
            f"{name}, as researcher",
            connection(),
            prompting.text_of("researcher"),
            (search_documents,),
            MOST_SEARCHES,
            _numbered,
        )
        if not (chosen := _chosen(_delegated(delegate, question[:2000], run))):
            raise FieldhandError(citing.not_found(library))
        return Result(
            citing.quoted(chosen[0]), "a question for the documents", citations=tuple(chosen)
        )

    return research
