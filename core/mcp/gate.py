"""What a client may call. Every call passes the executor, and a write only ever waits."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..adopting.adopted import visible
from ..agent import loop
from ..agent.conversation import Conversation
from ..agent.showing import in_parts
from ..errors import FieldhandError, unknown
from ..interpreter.brain import Interpreter
from ..library.index import library_of
from ..project import waiting
from ..project.project import Project
from ..settings import home
from ..tools.asking import calculate, describe, query
from ..tools.calls import Call, Step
from ..tools.capping import capped
from ..tools.consulting import search_documents
from ..tools.context import Budget, Cancel, Run
from ..tools.executor import Executor
from ..tools.inspecting import daily_round, find_faults
from ..tools.limiting import check_limits
from ..tools.noting import find_notes
from ..tools.tool import tool
from ..tools.toolbox import FOR_BRAINS, PROPOSABLE

LONGEST_DOCUMENT = 400_000
_READ_ONLY = "This server only reads. Its owner can start it with --allow-writes."
_ONLY_ASKS = "ask cannot make changes. With --allow-writes there are tools that request them."
_WAITS = "Nothing has changed yet. It waits for someone to approve it in Fieldhand's window."
_A_PATH = re.compile(r"(?<![\w.:/)])(?:/[^\s/\"'“”]+){2,}|\b[A-Za-z]:\\[^\s\"'“”]+")


@tool("Answering in words", seconds=300)
def ask(run: Run, question: str) -> dict[str, Any]:
    """Ask the records or the documents a question in plain English. It changes nothing."""
    if not question.strip():
        raise FieldhandError("The question is empty.")
    asking = replace(run, question=question, role="viewer")
    answer = in_parts(loop.answer(Interpreter(), Executor(FOR_BRAINS), Conversation(), asking))
    if any(step.status == "refused" for step in answer.steps):
        raise FieldhandError(_ONLY_ASKS)
    if answer.status not in ("answered", "clarify"):
        raise FieldhandError(answer.text)
    told = {"answer": answer.text, "choices": list(answer.choices), "notes": list(answer.notes)}
    told |= {
        "results": list(map(capped, answer.results)),
        "citations": answer.report()["citations"],
    }
    return {name: one for name, one in told.items() if one}


@tool("Reading a document", seconds=300)
def read_document(run: Run, name: str) -> dict[str, Any]:
    """A document's text."""
    documents = library_of(run.project).documents()
    if name not in documents:
        raise unknown("document called", name, documents)
    lines, heading = [], ""
    for passage in documents[name]:
        lines += [f"# {passage.heading}"] * (passage.heading not in ("", heading)) + [passage.text]
        heading = passage.heading
    text = "\n\n".join(lines)
    cut = "\n\n(The rest is left out. Use search_documents.)" * (len(text) > LONGEST_DOCUMENT)
    return {"text": text[:LONGEST_DOCUMENT] + cut}


_READING = (
    replace(ask, most_characters=20_000),
    describe, query, calculate, check_limits,
    search_documents, find_notes, find_faults, daily_round,
)  # fmt: skip


class Gate:
    def __init__(self, project: Project, allows_writes: bool, today: date | None = None) -> None:
        self.project, self._allows_writes, self._today = project, allows_writes, today
        self.tools = (*_READING, *PROPOSABLE * allows_writes)
        whole = replace(read_document, most_characters=7 * LONGEST_DOCUMENT)
        self._for_resources = Executor((describe, query, whole))

    def _run(self, client: str, cancel: Cancel) -> Run:
        # A client names itself, so it must not pass for a person or for one of our brains.
        name = visible(client)[:40] or "A program"
        return Run(
            self.project,
            role="editor" if self._allows_writes else "viewer",
            proposer=f"{name}, over MCP",
            today=self._today or date.today(),
            cancel=cancel,
            budget=Budget(seconds=300),
        )

    def call(self, client: str, call: Call, cancel: Cancel) -> dict[str, Any]:
        """What to tell the client. Raises FieldhandError for anything but a result."""
        run, writes = self._run(client, cancel), {one.name for one in PROPOSABLE}
        known = (*self.tools, *PROPOSABLE * (call.tool in writes))
        step = Executor(known).execute(call, run)
        if call.tool in writes and not self._allows_writes:
            raise FieldhandError(_READ_ONLY)
        if step.status == "needs_approval" and step.change:
            summary = step.change.summary
            waiting.add(self.project, run.today, run.proposer, call.tool, call.arguments, summary)
            return {"status": "waiting", "message": _WAITS, "change": capped(step.change)}
        citations = step.result.citations if step.result else ()
        quoted = [{"document": c.document, "page": c.page, "quote": c.quote} for c in citations]
        return _worked(step).data | ({"citations": quoted} if quoted else {})

    def read(self, client: str, call: Call, cancel: Cancel) -> Step:
        return _worked(self._for_resources.execute(call, self._run(client, cancel)))

    def without_paths(self, text: str) -> str:
        for folder in (self.project.path.resolve().parent, home().resolve(), Path.home()):
            text = text.replace(str(folder), "…") if len(folder.parts) > 1 else text
        return _A_PATH.sub("…", text)


def _worked(step: Step) -> Step:
    if step.status != "ok":
        raise FieldhandError(step.message)
    return step
