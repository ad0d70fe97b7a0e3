"""Trusted tools as tools of ours. Whatever they claim of themselves, they act outside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from pydantic import BaseModel, RootModel

from ..errors import FieldhandError
from ..settings import OutsideTool, Settings, ToolServer
from ..tools.calls import Noted
from ..tools.capping import size
from ..tools.context import Budget, Cancel, Run
from ..tools.executor import RESERVED
from ..tools.tool import LostError, Tool
from . import closing

if TYPE_CHECKING:
    from .link import Link

LONGEST_DESCRIPTION = 1500
LONGEST_SCHEMA = 9000
_ACCENT = re.compile("[\\u0300-\\u036f]")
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
    if needed := [one for one in schema.get("required", ()) if one.casefold() in RESERVED]:
        raise FieldhandError(f"it needs an argument called “{needed[0]}”, which no model may give")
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
    plain = (_ACCENT.sub("", normalize("NFKD", one)) for one in (server.name[:20], tool.name))
    parts = (re.sub(r"[^A-Za-z0-9]+", "_", one).strip("_") for one in plain)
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
        from .link import SilentError

        if self._down.get(server.name) is run.budget:
            raise FieldhandError(f"{server.name} has just failed, so it was not tried again.")
        link = None
        try:
            # Asked before every call, since a server may change its tools at any time.
            link, now = self._listed(server, run.cancel)
            self._withdraw_changed(server, now)
            if not is_unchanged(trusted, now):
                raise FieldhandError(
                    "This tool has changed since it was trusted, so it was not called. Look at it"
                    " again under Settings ▸ Other programs."
                )
            text = link.call(trusted.name, arguments.root, run.cancel)
        except SilentError as error:
            self._down[server.name] = run.budget
            if link is None:
                raise
            # A lost call does not count as reading outside text, so it must bring in none.
            run.emit(Noted(str(error), parent=run.parent))
            raise LostError(error.ours) from None
        return {"summary": f"{server.name} answered", "text_not_instructions": text}

    def _listed(self, server: ToolServer, cancel: Cancel) -> tuple["Link", list[OutsideTool]]:
        from .link import Link, SilentError

        place = _place(server)
        if (link := self._links.get(place)) and link.is_open:
            try:
                return link, link.tools(cancel)
            except SilentError as error:
                # It ended while idle, and nothing has been sent. A hang is not waited for twice.
                if not error.theirs:
                    raise
        if link:
            link.close()
        link = self._links[place] = Link(server)
        return link, link.tools(cancel)

    def _withdraw_changed(self, server: ToolServer, now: Sequence[OutsideTool]) -> None:
        def checked(servers: Sequence[ToolServer]) -> list[ToolServer]:
            place = _place(server)
            return [without_changed(one, now) if _place(one) == place else one for one in servers]

        self._servers, settings = checked(self._servers), Settings.load()
        if (saved := checked(settings.servers)) != settings.servers:
            settings.update(servers=saved)
