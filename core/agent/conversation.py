"""What was asked, done and answered: the memory that every brain reads."""

import re
from dataclasses import dataclass, field
from math import isclose
from typing import Any, Literal, Protocol
from uuid import uuid4

from ..project.changes import ChangeSet
from ..query.result import Citation, Result
from ..tools.calls import Call, Step
from ..tools.context import Run

AnswerStatus = Literal[
    "answered", "clarify", "declined", "needs_approval", "changed", "stopped", "failed"
]


@dataclass(frozen=True)
class Reply:
    """A brain's last word on a question."""

    status: AnswerStatus
    text: str
    choices: tuple[str, ...] = ()
    """Any of them may be the next question."""
    shown: tuple[Step, ...] | None = None
    """The steps whose results are the answer; all of them, if None."""
    notes: tuple[str, ...] = ()
    """How the words were taken: a spelling mended, one column chosen of two."""
    unsupported: tuple[str, ...] = ()


@dataclass(frozen=True)
class Calls:
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Answer:
    question: str
    status: AnswerStatus
    text: str
    brain: str = ""
    results: tuple[Result, ...] = ()
    change: ChangeSet | None = None
    choices: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    ms: float = 0
    unsupported: tuple[str, ...] = ()
    """The figures and quotations in a model's text that no result bears out."""
    offer: Literal["allow_changes", "use_builtin"] | None = None
    """A way to ask the same question again."""
    tokens: int = 0
    dollars: float = 0

    @property
    def figure(self) -> Result | None:
        """The result whose value is the answer, if that is one number."""
        figures = [result for result in self.results if result.value is not None]
        sums = [s.result for s in self.steps if s.result and s.call.tool == "calculate"]
        if figures and sums and sums[-1] is figures[-1]:
            # The figures that went into a sum are only its workings.
            written = re.findall(
                r"\d*\.?\d+", " ".join(one.reading for one in sums).replace(",", "")
            )
            figures[:-1] = [
                one
                for one in figures[:-1]
                if not any(isclose(abs(one.value or 0), float(n), rel_tol=0.01) for n in written)
            ]
        return figures[0] if len(figures) == 1 else None

    def report(self) -> dict[str, Any]:
        """As `fieldhand ask --json` prints it."""
        figure, tables = self.figure, [result for result in self.results if result.columns]
        return {
            "status": self.status,
            "text": self.text,
            "value": figure.value if figure else None,
            "unit": figure.unit if figure else None,
            "table": tables[-1].table() if tables else None,
            "read_as": [result.reading for result in self.results],
            "cautions": [text for result in self.results for text in result.cautions],
            "basis": [*self.notes, *(text for result in self.results for text in result.basis)],
            "choices": list(self.choices),
            "citations": [
                {"document": one.document, "page": one.page, "quote": one.quote}
                for result in self.results
                for one in result.citations
            ],
            "change": self.change.report() if self.change else None,
            "unsupported": list(self.unsupported),
            "steps": [
                {"tool": s.call.tool, "arguments": s.call.arguments, "status": s.status, "ms": s.ms}
                for s in self.steps
            ],
            "brain": self.brain,
            "ms": self.ms,
            "tokens": self.tokens,
            "dollars": self.dollars,
        }


@dataclass
class Turn:
    question: str
    steps: list[Step] = field(default_factory=list)
    answer: Answer | None = None
    memo: Any = None
    """The answering brain's own notes, for the rest of this turn and for follow-ups."""

    @property
    def citations(self) -> list[Citation]:
        results = [step.result for step in self.steps if step.result]
        kept = self.answer.results if self.answer else ()
        return [one for result in results or kept for one in result.citations]

    @property
    def outside_text(self) -> list[str]:
        """The documents and other programs whose words its results hold."""
        return [
            *(one.document for one in self.citations),
            *(s.source for s in self.steps if s.source),
        ]


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    id: str = field(default_factory=lambda: uuid4().hex)
    outside_text: list[str] = field(default_factory=list)
    """Where other people's text came in from. It stays in a model's history, so this does too."""
    memos: dict[object, Any] = field(default_factory=dict)
    """Each brain's own notes on the whole conversation."""


class Brain(Protocol):
    name: str

    def think(self, conversation: Conversation, run: Run) -> Calls | Reply:
        """The next move on the conversation's last turn."""
        ...
