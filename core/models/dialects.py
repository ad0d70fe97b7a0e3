"""Two ways for a model to call tools: the protocol's own, or JSON held to a schema."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai.messages import ModelRequestPart, ModelResponse, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_core import from_json

from ..agent.conversation import AnswerStatus
from ..project.snapshot import Snapshot
from ..tools.tool import Tool
from . import prompting

CANNOT, ASK = "CANNOT:", "ASK:"
_MARKS: dict[str, AnswerStatus] = {CANNOT: "declined", ASK: "clarify"}


@dataclass(frozen=True)
class Wanted:
    """A call as the model wrote it. `arguments` is None if they are not a JSON object."""

    id: str
    tool: str
    arguments: dict[str, Any] | None


@dataclass(frozen=True)
class Move:
    text: str
    calls: list[Wanted] = field(default_factory=list)


def unmarked(text: str) -> tuple[AnswerStatus, str]:
    mark = next((mark for mark in _MARKS if text.upper().startswith(mark)), "")
    return _MARKS.get(mark, "answered"), text[len(mark) :].strip()


def _object(text: str | dict[str, Any] | None) -> dict[str, Any] | None:
    try:
        found = json.loads(text or "{}") if not isinstance(text, dict) else text
        prompting.compact(found).encode()  # JSON can spell half of a character.
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def as_data(result: dict[str, Any]) -> str:
    """Marked as data, with no way for a cell's text to close the mark."""
    return f"<data>{prompting.compact(result).replace('<', chr(92) + 'u003c')}</data>"


class Native:
    def __init__(self, tools: Sequence[Tool], web_search: bool) -> None:
        self._parameters = ModelRequestParameters(
            function_tools=[
                ToolDefinition(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=prompting.offered_schema(tool),
                    strict=False,
                )
                for tool in tools
            ],
            native_tools=[WebSearchTool()] if web_search else [],
        )
        functions = (
            {"name": t.name, "description": t.description, "parameters": t.parameters_json_schema}
            for t in self._parameters.function_tools
        )
        # In the wordiest of the providers' forms, since its size is counted against the context.
        self.schema_text = prompting.compact(
            [{"type": "function", "function": one} for one in functions]
        )

    def instructions(self, snapshot: Snapshot) -> str:
        return prompting.instructions(snapshot, prompting.LAYER_TOKENS_BESIDE_SCHEMAS)

    def parameters(self, has_results: bool) -> ModelRequestParameters:
        return self._parameters

    def visible(self, written: str) -> str:
        return written

    def read(self, response: ModelResponse) -> Move:
        calls = [
            Wanted(part.tool_call_id, part.tool_name, _object(part.args))
            for part in response.tool_calls
        ]
        return Move((response.text or "").strip(), calls)

    def returned(self, wanted: Wanted, result: dict[str, Any]) -> ModelRequestPart:
        return ToolReturnPart(wanted.tool, as_data(result), wanted.id)


class Constrained:
    schema_text = ""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools

    def instructions(self, snapshot: Snapshot) -> str:
        return prompting.json_instructions(snapshot, self._tools)

    def parameters(self, has_results: bool) -> ModelRequestParameters:
        # A small model that may answer before it has looked anything up always does.
        schema = OutputObjectDefinition(
            prompting.moves_schema(self._tools, has_results), "move", strict=False
        )
        return ModelRequestParameters(
            output_mode="native", output_object=schema, prompted_output_template=False
        )

    def visible(self, written: str) -> str:
        try:
            so_far = from_json(written, allow_partial="trailing-strings")
        except ValueError:
            return ""
        return (
            str(so_far.get("answer") or so_far.get("cannot") or "")
            if isinstance(so_far, dict)
            else ""
        )

    def read(self, response: ModelResponse) -> Move:
        move = _object(response.text) or {}
        if "answer" in move or "cannot" in move:
            return Move(str(move["answer"]) if "answer" in move else f"{CANNOT} {move['cannot']}")
        arguments = move.get("arguments")
        arguments = arguments if isinstance(arguments, dict) else None
        return Move("", [Wanted("", str(move.get("tool", "")), arguments)])

    def returned(self, wanted: Wanted, result: dict[str, Any]) -> ModelRequestPart:
        next_move = (
            "Mend the call, or say that you cannot." if "error" in result else "Answer from it."
        )
        return UserPromptPart(f"Result: {as_data(result)} {next_move}")


Dialect = Native | Constrained
