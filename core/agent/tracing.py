"""Questions, steps and answers as JSON Lines."""

import json
from collections import deque
from pathlib import Path
from typing import Any

from ..files import written_whole
from ..project import journal
from ..tools.calls import Event, Noted, StepEnded
from .conversation import Answer

_OF_AN_ANSWER = ("status", "text", "brain", "unsupported", "ms", "tokens", "dollars")


class Trace:
    def __init__(self, most_lines: int | None = None) -> None:
        self.lines: deque[dict[str, Any]] = deque(maxlen=most_lines)

    def _add(self, kind: str, **fields: Any) -> None:
        self.lines.append({"type": kind, "time": journal.now(), **fields})

    def asked(self, question: str, **about: Any) -> None:
        self._add("question", text=question, **about)

    def hear(self, event: Event) -> None:
        if isinstance(event, Noted):
            self._add(
                "note", parent=event.parent, text=event.title, details=event.details, ms=event.ms
            )
        elif isinstance(event, StepEnded):
            step, call = event.step, event.step.call
            called = {"id": call.id, "parent": event.parent, "tool": call.tool}
            ended = {"status": step.status, "result": step.data, "ms": step.ms}
            self._add("step", **called, arguments=call.arguments, **ended)

    def answered(self, answer: Answer, **about: Any) -> None:
        self._add("answer", **{name: getattr(answer, name) for name in _OF_AN_ANSWER}, **about)


def save(lines: list[dict[str, Any]], path: Path, replace: bool = True) -> str:
    with written_whole(path, replace) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line, default=str) + "\n" for line in lines)
    return f"Saved {len(lines):,} lines of steps as {path.name}."
