"""Trusted tools as tools of ours. Whatever they claim of themselves, they act outside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, RootModel

from ..errors import FieldhandError
from ..settings import OutsideTool, Settings, ToolServer
from ..tools.capping import size
from ..tools.context import Budget, Cancel, Run
from ..tools.tool import Tool
from . import closing

if TYPE_CHECKING:
    from .link import Link

LONGEST_DESCRIPTION = 1500
LONGEST_SCHEMA = 9000
_Arguments = RootModel[dict[str, Any]]


@dataclass(frozen=True)
class _Adopted(Tool):
    declared: dict[str, Any] = field(default_factory=dict)

    def schema(self) -> dict[str, Any]:
        return self.declared

    def validate(self, arguments: dict[str, Any]) -> BaseModel:
        if problems := closing.problems(self.declared, arguments):
            names = ", ".join(self.declared["properties"]) or "none"
            raise FieldhandError(f"{' '.join(problems[:5])} Its arguments are: {names}.")
        return _Arguments(arguments)


def visible(text: str) -> str:
    """With no character that a model would read and a person would not see."""
    return " ".join("".join(one if one.isprintable() else " " for one in text).split())


def _all_visible(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _all_visible(one) for key, one in node.items()}
    if isinstance(node, list):
        return list(map(_all_visible, node))
    return visible(node) if isinstance(node, str) and not node.isprintable() else node


def as_offered(tool: OutsideTool) -> tuple[str, dict[str, Any]]:
    """The description and schema that a model is given, and that the person is shown."""
    schema = _all_visible(closing.closed(tool.arguments))
    if size(schema) > LONGEST_SCHEMA:
        raise FieldhandError(f"its arguments take over {LONGEST_SCHEMA:,} characters to describe")
    return visible(tool.description)[:LONGEST_DESCRIPTION], schema


def listed_by(server: ToolServer, cancel: Cancel) -> list[OutsideTool]:
    """All that it offers now, for the person to look at."""
    from .link import Link  # The SDK is slow to load.

    link = Link(server)
    try:
        return link.tools(cancel)
    finally:
        link.close()


def is_unchanged(trusted: OutsideTool, now: Sequence[OutsideTool]) -> bool:
    namesakes = [one for one in now if one.name == trusted.name]
    return namesakes == [trusted.model_copy(update={"is_safe": False})]


def without_changed(server: ToolServer, now: Sequence[OutsideTool]) -> ToolServer:
    """A tool whose description or schema has changed is trusted no more."""
    kept = tuple(one for one in server.trusted if is_unchanged(one, now))
    changed = (one.name for one in server.trusted if one not in kept)
    withdrawn = tuple(dict.fromkeys([*server.withdrawn, *changed]))
    return server.model_copy(update={"trusted": kept, "withdrawn": withdrawn})


def _name(server: ToolServer, tool: OutsideTool, taken: Sequence[str]) -> str:
    """As every provider allows, and never one of ours: they have no double underscore."""
    parts = (re.sub(r"[^A-Za-z0-9]+", "_", one).strip("_") for one in (server.name[:20], tool.name))
    name = "__".join(parts)[:60]
    return f"{name}_{len(taken)}" if name in taken else name


def _place(server: ToolServer) -> ToolServer:
    return server.model_copy(update={"trusted": (), "withdrawn": ()})


class Servers:
    def __init__(self) -> None:
        self._servers: list[ToolServer] = []
        self._links: dict[ToolServer, Link] = {}
        self._down: dict[str, Budget] = {}
        """The question, known by its budget, in which each last failed."""

    def use(self, servers: Sequence[ToolServer]) -> None:
        self._servers = list(servers)
        for place in self._links.keys() - set(map(_place, servers)):
            self._links.pop(place).close(wait=True)

    def tools(self) -> list[Tool]:
        found: list[Tool] = []
        for server in self._servers:
            for trusted in server.trusted:
                try:
                    description, schema = as_offered(trusted)
                except FieldhandError:
                    continue  # Settings says why, and does not let it be trusted.
                found.append(
                    _Adopted(
                        _name(server, trusted, [one.name for one in found]),
                        f"Use “{visible(trusted.name)[:60]}” of {server.name}",
                        description,
                        "outside",
                        _Arguments,
                        partial(self._call, server, trusted),
                        2 * server.seconds + 5,
                        server.name,
                        trusted.is_safe,
                        declared=schema,
                    )
                )
        return found

    def _call(
        self, server: ToolServer, trusted: OutsideTool, run: Run, arguments: _Arguments
    ) -> dict[str, Any]:
        from .link import Link

        if self._down.get(server.name) is run.budget:
            raise FieldhandError(f"{server.name} has just failed, so it was not tried again.")
        place = _place(server)
        if place not in self._links or not self._links[place].is_open:
            self._links[place] = Link(server)
        link = self._links[place]
        try:
            # Asked before every call, since a server may change its tools at any time.
            self._withdraw_changed(server, now := link.tools(run.cancel))
            if not is_unchanged(trusted, now):
                raise FieldhandError(
                    "This tool has changed since it was trusted, so it was not called. Look at it"
                    " again under Settings ▸ Other programs."
                )
            text = link.call(trusted.name, arguments.root, run.cancel)
        finally:
            if not link.is_open:
                self._down[server.name] = run.budget
        return {"summary": f"{server.name} answered", "text_not_instructions": text}

    def _withdraw_changed(self, server: ToolServer, now: Sequence[OutsideTool]) -> None:
        def checked(servers: Sequence[ToolServer]) -> list[ToolServer]:
            place = _place(server)
            return [without_changed(one, now) if _place(one) == place else one for one in servers]

        self._servers, settings = checked(self._servers), Settings.load()
        if (saved := checked(settings.servers)) != settings.servers:
            settings.update(servers=saved)
