"""The messages that a model has seen.

They are only ever added to, since Anthropic rejects a history that changed under its thinking.
To make room, a new history starts from a summary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    UserPromptPart,
)

from ..agent.conversation import Turn
from ..tools.calls import Call, Step
from .dialects import Wanted, as_data
from .prompting import tokens_in

_PER_PART = 8


@dataclass
class History:
    instructions: str
    messages: list[ModelMessage] = field(default_factory=list)
    unsent: list[ModelRequestPart] = field(default_factory=list)
    awaited: list[tuple[Wanted, Call | None]] = field(default_factory=list)
    """Calls that still need a result. Every one must get one, also after Stop."""
    turns_told: int = 0

    def tell(self, text: str) -> None:
        self.unsent.append(UserPromptPart(text))

    def with_unsent(self) -> list[ModelMessage]:
        opening = [] if self.messages else [SystemPromptPart(self.instructions)]
        return [*self.messages, ModelRequest([*opening, *self.unsent])]

    def add_reply(self, response: ModelResponse) -> None:
        self.messages, self.unsent = [*self.with_unsent(), response], []

    def tokens(self) -> int:
        parts = [part for message in self.with_unsent() for part in message.parts]
        return sum(
            _PER_PART + tokens_in(str(getattr(part, "content", None) or getattr(part, "args", "")))
            for part in parts
        )


def _turn_summary(turn: Turn) -> dict[str, object]:
    answer = turn.answer
    readings = [result.reading for result in answer.results] if answer else []
    return {
        "asked": turn.question,
        "read_as": readings,
        "answer": answer.text[:400] if answer else "",
    }


def summary(turns: Sequence[Turn], most_tokens: int) -> str:
    """Earlier turns, by code rather than by a model, so that no figure changes on the way.

    The oldest shrink first, to their question and then to a count, which the model is told.
    """
    told = [_turn_summary(turn) for turn in turns]
    shrunk = dropped = 0
    while True:
        older = {"older_questions_not_shown": dropped} if dropped else {}
        text = f"Earlier in this conversation: {as_data(older | {'turns': told[dropped:]})}\n"
        if dropped == len(told) or tokens_in(text) <= most_tokens:
            return text if told else ""
        if shrunk < len(told) - 1:
            told[shrunk] = {"asked": turns[shrunk].question[:120]}
            shrunk += 1
        else:
            dropped += 1


def steps_summary(steps: Sequence[Step]) -> str:
    found = [
        {"tool": step.call.tool, "status": step.status, "result": step.message[:300]}
        for step in steps
    ]
    return f"\nYour calls so far, in brief: {as_data({'calls': found})}" if found else ""
