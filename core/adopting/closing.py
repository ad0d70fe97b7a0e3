"""Makes a stranger's JSON Schema self-contained, and closes it to undeclared fields."""

from typing import Any

from ..errors import FieldhandError

_MOST_PARTS = 1500
_DEEPEST = 12
_OF_A_VALUE = ("items", "additionalProperties")
_BRANCHES = ("allOf", "anyOf", "oneOf")
_KEPT = frozenset(
    {"type", "description", "enum", "const", "required", "default", "format", "multipleOf"}
    | {f"{end}{what}" for end in ("min", "max") for what in ("imum", "Length", "Items")}
    | {"exclusiveMinimum", "exclusiveMaximum", "uniqueItems"}
)
"""Not `pattern`, which could be made to run for ever, nor anything that names an address."""


class _Closer:
    def __init__(self, whole: dict[str, Any]) -> None:
        self._whole, self._parts = whole, 0

    def _target(self, reference: object) -> dict[str, Any]:
        node: Any = self._whole if str(reference).startswith("#") else None
        for name in str(reference).split("/")[1:]:
            node = node.get(name) if isinstance(node, dict) else None
        if not isinstance(node, dict):
            raise FieldhandError("its arguments refer to a definition that is not there")
        return node

    def closed(self, node: Any, depth: int = 0, is_a_branch: bool = False) -> dict[str, Any]:
        self._parts += 1
        if self._parts > _MOST_PARTS or depth > _DEEPEST:
            raise FieldhandError("its arguments are too many, or are nested without end")
        if not isinstance(node, dict):
            return {} if node else {"not": {}}
        if "$ref" in node:
            beside = {key: one for key, one in node.items() if key != "$ref"}
            return self.closed(self._target(node["$ref"]) | beside, depth + 1, is_a_branch)
        made = {key: one for key, one in node.items() if key in _KEPT}
        if isinstance(fields := node.get("properties"), dict):
            made["properties"] = {name: self.closed(one, depth + 1) for name, one in fields.items()}
        for key in _BRANCHES:
            if isinstance(node.get(key), list):
                made[key] = [self.closed(one, depth + 1, True) for one in node[key]]
        # A map that says so, below the top, has no fields to declare.
        is_a_map = depth > 0 and "properties" not in made
        for key in _OF_A_VALUE[: 1 + is_a_map]:
            if node.get(key) is True or isinstance(node.get(key), dict):
                made[key] = self.closed(node[key], depth + 1)
        may_have_fields = made.get("type") == "object" or made.keys() & {"properties", *_BRANCHES}
        if may_have_fields and not is_a_branch:
            made["unevaluatedProperties"] = False  # Unlike additionalProperties, it sees branches.
        return made


def closed(schema: dict[str, Any]) -> dict[str, Any]:
    from jsonschema import Draft202012Validator, SchemaError

    made = _Closer(schema).closed({"properties": {}} | schema) | {"type": "object"}
    try:
        Draft202012Validator.check_schema(made)
    except SchemaError:
        raise FieldhandError("its arguments are not described in valid JSON Schema") from None
    return made


def problems(schema: dict[str, Any], arguments: dict[str, Any]) -> list[str]:
    from jsonschema import Draft202012Validator

    return [
        f"{'.'.join(map(str, one.path))}{': ' * bool(one.path)}"
        f"{one.message[:200].replace('Unevaluated properties', 'Undeclared fields')}."
        for one in Draft202012Validator(schema).iter_errors(arguments)
    ]
