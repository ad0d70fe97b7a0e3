"""The resources: the catalogue, layers, features, documents, and the changes that wait."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ..errors import FieldhandError
from ..project import waiting
from ..query.query import ROW_NUMBER, Condition, Query
from ..tools.calls import Call
from ..tools.capping import records_of
from ..tools.context import Cancel
from .gate import Gate

SCHEME = "fieldhand://"
JSON, TEXT = "application/json", "text/markdown"


class Resource(NamedTuple):
    address: str
    name: str
    description: str
    kind: str = JSON


TEMPLATES = (
    Resource(f"{SCHEME}{{layer}}/{{id}}", "feature", "One row, by its ID or else its row number"),
    Resource(f"{SCHEME}documents/{{name}}", "document", "A document's text", TEXT),
)


def listed(gate: Gate) -> Iterator[Resource]:
    snapshot = gate.project.refresh()
    yield Resource(
        f"{SCHEME}catalogue", "catalogue", "The layers, their columns, and the documents"
    )
    yield Resource(f"{SCHEME}waiting", "waiting", "Changes that wait for approval")
    for name in snapshot.tables:
        address = f"{SCHEME}catalogue/{quote(name, safe='')}"
        yield Resource(address, name, "Its columns, with their units and values")
    for name in snapshot.documents:
        yield Resource(f"{SCHEME}documents/{quote(name, safe='')}", name, "A document", TEXT)


def read(gate: Gate, client: str, address: str, cancel: Cancel) -> tuple[str, str]:
    """The text, and its kind."""

    def rows(tool: str, **arguments: Any) -> list[dict[str, Any]]:
        result = gate.read(client, Call(tool, arguments), cancel).result
        assert result is not None
        return records_of(result)

    if not address.startswith(SCHEME):
        raise FieldhandError(f"An address starts with {SCHEME}.")
    first, rest = map(unquote, address.removeprefix(SCHEME).partition("/")[::2])
    snapshot = gate.project.refresh()
    found: Any
    if first == "documents" and (rest in snapshot.documents or snapshot.find(first) is None):
        return gate.read(client, Call("read_document", {"name": rest}), cancel).data["text"], TEXT
    if (first, rest) == ("catalogue", ""):
        found = {"layers": rows("describe"), "documents": list(snapshot.documents)}
    elif (first, rest) == ("waiting", ""):
        found = [
            {"time": one.time, "proposer": one.proposer, "summary": one.summary}
            for one in waiting.listed(gate.project)
        ]
    elif not rest or (first == "catalogue" and snapshot.find(first) is None):
        found = rows("describe", layer=rest or first)
    else:
        layer = snapshot.table(first).layer
        named = [[Condition(column=layer.key or ROW_NUMBER, values=[rest])]]
        matching = rows("query", **Query(layer=layer.name, where=named, limit=100).arguments())
        if not matching:
            raise FieldhandError(f"There is no {layer.noun} “{rest}”.")
        units = {column.name: column.unit for column in layer.columns if column.unit}
        found = {"layer": layer.name, "rows": matching, "units": units}
    return json.dumps(found, ensure_ascii=False), JSON
