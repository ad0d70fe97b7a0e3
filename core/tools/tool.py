"""A tool is a typed function. Its schema comes from its signature and docstring."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ..errors import FieldhandError, unknown
from ..project.changes import ChangeSet
from ..query.result import Result
from .context import Run

Effect = Literal["read", "write", "outside"]
Output = Result | ChangeSet | dict[str, Any]
MOST_CHARACTERS = 4000
"""Of a tool's output, as a brain reads it."""


class LostError(FieldhandError):
    """An outside call was sent, and no answer came back."""


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    """What the trace says while it runs."""
    description: str
    effect: Effect
    arguments: type[BaseModel]
    run: Callable[[Run, Any], Output]
    seconds: float = 60
    source: str = ""
    """The other program that it belongs to."""
    is_safe: bool = False
    """The person has said that it may act outside without their approval."""
    most_characters: int = MOST_CHARACTERS

    def schema(self) -> dict[str, Any]:
        whole = self.arguments.model_json_schema()
        whole.pop("description", None)
        return _plain(whole, whole.get("$defs", {}))

    def validate(self, arguments: dict[str, Any]) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            problems = [self._problem(one) for one in error.errors()[:5]]
            raise FieldhandError(" ".join(dict.fromkeys(problems))) from None

    def _problem(self, error: Any) -> str:
        where = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
            return str(unknown("argument", where, self.arguments.model_fields, 20))
        return f"{where}{': ' * bool(where)}{error['msg'].removeprefix('Value error, ')}."


def _plain(node: Any, definitions: dict[str, Any]) -> Any:
    """A schema with no `$ref`, which some servers drop, and none of the words that say nothing."""
    if isinstance(node, list):
        return [_plain(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        beside = {key: value for key, value in node.items() if key != "$ref"}
        return _plain(definitions[node["$ref"].rsplit("/", 1)[1]] | beside, definitions)
    plain = {
        key: {name: _plain(one, definitions) for name, one in value.items()}
        if key == "properties"
        else _plain(value, definitions)
        for key, value in node.items()
        if key not in ("title", "$defs") and not (key == "default" and not value)
    }
    options = [option for option in plain.pop("anyOf", []) if option != {"type": "null"}]
    if len(options) == 1:
        return options[0] | plain
    if options and all(list(option) == ["type"] for option in options):
        types = [option["type"] for option in options]
        return plain | {"type": [t for t in types if t != "integer" or "number" not in types]}
    return plain | ({"anyOf": options} if options else {})


def tool(
    title: str, effect: Effect = "read", seconds: float = 60
) -> Callable[[Callable[..., Output]], Tool]:
    """Make a tool of `function(run, ...)`. A lone pydantic parameter lends the tool its fields."""

    def make(function: Callable[..., Output]) -> Tool:
        doc = docstring_parser.parse(inspect.getdoc(function) or "")
        described = {one.arg_name: one.description for one in doc.params}
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())[1:]
        description = " ".join(f"{doc.short_description} {doc.long_description or ''}".split())
        lone = hints[parameters[0].name] if len(parameters) == 1 else None
        if inspect.isclass(lone) and issubclass(lone, BaseModel):
            return Tool(function.__name__, title, description, effect, lone, function, seconds)
        fields: dict[str, Any] = {
            one.name: (
                hints[one.name],
                Field(
                    ... if one.default is one.empty else one.default,
                    description=described.get(one.name),
                ),
            )
            for one in parameters
        }
        closed = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
        model = create_model(function.__name__, __config__=closed, **fields)

        def call(run: Run, arguments: BaseModel) -> Output:
            return function(run, **dict(arguments))

        return Tool(function.__name__, title, description, effect, model, call, seconds)

    return make
