"""The instructions and tool schemas that a model is given, kept small enough for a laptop's."""

import json
import re
from collections.abc import Iterator, Sequence
from string import Template
from typing import Any

from ...resources import FOLDER
from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..query.fields import derived_of
from ..query.query import ROW_NUMBER, Condition, Measure, Query, Rows
from ..tools.tool import Tool

MOST_LAYER_CHARACTERS = 1700
LAYER_TOKENS_BESIDE_SCHEMAS = 385
"""What is left of 2,500 after the tool schemas and the rest of the instructions."""
_TOKEN = re.compile(r" ?[A-Za-z]{1,6}|\d| ?[!-/:-@\[-`{-~]{1,3}|.", re.DOTALL)
_LONGEST_NAME = 40
_AS_IN_QUERY = ("where", "places", "period")
_UNSAID = (
    "additionalProperties",
    "unevaluatedProperties",
    "minItems",
    "minProperties",
    "maxItems",
    "minimum",
    "exclusiveMinimum",
    "default",
)


def tokens_in(text: str) -> int:
    """A guess on the high side. Many models spend a token on each digit."""
    return len(_TOKEN.findall(text)) * 11 // 10 + 1


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def text_of(name: str) -> str:
    return (FOLDER / "prompts" / f"{name}.md").read_text("utf-8")


def _name(text: object) -> str:
    """People's text may not start a new line of the prompt, or run on for long."""
    return " ".join(str(text).split())[:_LONGEST_NAME]


def _column(table: Table, column: Column, values_shown: int) -> str:
    said = _name(column.name)
    if column.link:
        return f"{said}->{_name(column.link.layer)}"
    if column.unit or column.is_time:
        return f"{said}({_name(column.unit or 'date')})"
    if values_shown and (column.kind == "text" or column.codes) and column.meaning != "remarks":
        values = list(column.codes.values()) or table.values[column.name].distinct
        shown = values[: values_shown if len(values) <= values_shown else 2]
        return f"{said}={compact([*map(_name, shown), *['…'] * (len(values) > len(shown))])}"
    return said


def _layer(snapshot: Snapshot, table: Table, values_shown: int, columns_shown: int) -> str:
    derived = [
        one.column for name, one in derived_of(snapshot, table).items() if name != ROW_NUMBER
    ]
    columns = [
        c for c in (*table.layer.columns, *derived) if c.name not in (table.layer.position or ())
    ]
    said = [_column(table, column, values_shown) for column in columns[:columns_shown]]
    kind = "log" if table.log else table.layer.shape or "table"
    return (
        f"{_name(table.name)} ({kind}): {', '.join(said)}{', …' * (len(columns) > columns_shown)}"
    )


def _layers(snapshot: Snapshot, most_tokens: float) -> str:
    """As much detail as fits. `describe` has the rest."""
    text = ""
    for detail in ((6, 40), (3, 20), (0, 20), (0, 10), (0, 5), (0, 0)):
        text = "\n".join(_layer(snapshot, table, *detail) for table in snapshot.tables.values())
        if len(text) <= MOST_LAYER_CHARACTERS and tokens_in(text) <= most_tokens:
            break
    return text


def instructions(snapshot: Snapshot, layer_tokens: float = float("inf")) -> str:
    return Template(text_of("assistant")).substitute(layers=_layers(snapshot, layer_tokens))


def _lean(node: Any) -> Any:
    if isinstance(node, dict):
        return {
            key: {name: _lean(one) for name, one in value.items()}
            if key == "properties"
            else _lean(value)
            for key, value in node.items()
            if key not in _UNSAID
        }
    return [_lean(one) for one in node] if isinstance(node, list) else node


def offered_schema(tool: Tool) -> dict[str, Any]:
    """Shorter than the true schema, which the executor still holds every call to."""
    schema = _lean(tool.schema())
    if tool.arguments is not Query and issubclass(tool.arguments, Rows):
        parts = schema["properties"]
        kept = {
            name: parts[name]
            for name in parts
            if name not in ("without", "selected", "latest", "given", *_AS_IN_QUERY)
        }
        loose = {"type": "object", "additionalProperties": True}
        shared = {
            "where": {"type": "array", "items": {"type": "array", "items": loose}},
            "places": {"type": "array", "items": loose},
            "period": loose,
        }
        flags = {name: {"type": "boolean"} for name in ("latest", "selected")}
        schema |= {
            "properties": kept | shared | flags,
            "description": "Rows are chosen as in query",
        }
    return schema


def _examples(snapshot: Snapshot) -> Iterator[tuple[str, Query]]:
    """Made from the project's own layers, since a small model copies what it is shown."""
    for table in (
        sorted(snapshot.tables.values(), key=lambda one: (one.log is not None, -len(one)))[:1]
        + [t for t in snapshot.tables.values() if t.log][:1]
    ):
        layer = table.layer
        kind = next(
            (
                c
                for c in layer.columns
                if c.kind == "text" and c.name != layer.key and table.values[c.name].distinct
            ),
            None,
        )
        figure = next((c for c in layer.columns if c.is_quantity), None)
        if kind is None or figure is None:
            continue
        value, label = _name(table.values[kind.name].distinct[0]), layer.label_of(figure)
        where = [[Condition(column=kind.name, values=[value])]]
        if table.log:
            yield (
                f"{label} of {kind.name} {value}",
                Query(layer=layer.name, where=where, latest=True, show=[figure.name]),
            )
            continue
        over = [[Condition(column=figure.name, op=">", values=[10])]]
        yield (
            f"how many {value} have {label} over 10",
            Query(layer=layer.name, where=where + over, measures=[Measure(stat="count")]),
        )
        yield (
            f"average {label} of {value}",
            Query(
                layer=layer.name, where=where, measures=[Measure(stat="mean", column=figure.name)]
            ),
        )


def json_moves(tools: Sequence[Tool]) -> str:
    """For a model with no tool calling. The server holds it to the schemas, so names are enough."""
    listed = "\n".join(
        f"{tool.name}({', '.join(tool.schema()['properties'])}): {tool.description}"
        for tool in tools
    )
    return Template(text_of("json_moves")).substitute(tools=listed)


def json_instructions(snapshot: Snapshot, tools: Sequence[Tool]) -> str:
    examples = "".join(
        f"{asked} => {compact({'tool': 'query', 'arguments': query.arguments()})}\n"
        for asked, query in _examples(snapshot)
    )
    return f"{instructions(snapshot)}{json_moves(tools)}Examples:\n{examples}"


def moves_schema(tools: Sequence[Tool], may_answer: bool = True) -> dict[str, Any]:
    def move(**properties: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    calls = [move(tool={"const": tool.name}, arguments=tool.schema()) for tool in tools]
    endings = ["answer"] * may_answer + ["cannot"]
    return {"anyOf": [*calls, *(move(**{name: {"type": "string"}}) for name in endings)]}
