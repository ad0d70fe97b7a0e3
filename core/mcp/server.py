"""The gate, in the official SDK's terms. Its low-level server leaves all validating to us."""

import json
import logging
import tomllib
from collections.abc import Callable
from importlib.metadata import version
from string import Template
from typing import Any, TypeVar

import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from ...resources import FOLDER
from ..errors import FieldhandError, unknown
from ..tools.calls import Call
from ..tools.context import Cancel
from . import addresses
from .gate import Gate

T = TypeVar("T")
Context = ServerRequestContext[Any]

log = logging.getLogger(__name__)


def _client(context: Context) -> str:
    given = context.session.client_params
    return given.client_info.name if given else ""


class _Handlers:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.wording = tomllib.loads((FOLDER / "prompts" / "mcp.toml").read_text("utf-8"))

    async def _off_the_loop(self, work: Callable[[Cancel], T]) -> T:
        cancel = Cancel()
        try:
            return await anyio.to_thread.run_sync(work, cancel, abandon_on_cancel=True)
        except FieldhandError as error:
            raise MCPError(types.INVALID_PARAMS, self._gate.without_paths(str(error))) from None
        except Exception:
            log.exception("A request failed")
            raise MCPError(types.INTERNAL_ERROR, "Fieldhand met a fault of its own.") from None
        finally:
            cancel.set()

    async def tools(self, context: Context, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=one.name,
                    description=one.description,
                    input_schema=one.schema(),
                    annotations=types.ToolAnnotations(
                        read_only_hint=one.effect == "read", open_world_hint=False
                    ),
                )
                for one in self._gate.tools
            ]
        )

    async def call(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call, client = Call(params.name, params.arguments or {}), _client(context)
        try:
            data = await self._off_the_loop(lambda cancel: self._gate.call(client, call, cancel))
        except MCPError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        text = json.dumps(data, ensure_ascii=False, default=str)
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=json.loads(text)
        )

    async def resources(self, context: Context, params: Any) -> types.ListResourcesResult:
        found = await self._off_the_loop(lambda _: list(addresses.listed(self._gate)))
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=address, name=name, description=description, mime_type=kind)
                for address, name, description, kind in found
            ]
        )

    async def templates(self, context: Context, params: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(
                    uri_template=address, name=name, description=description, mime_type=kind
                )
                for address, name, description, kind in addresses.TEMPLATES
            ]
        )

    async def read(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        address, client = str(params.uri), _client(context)
        text, kind = await self._off_the_loop(
            lambda cancel: addresses.read(self._gate, client, address, cancel)
        )
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=address, text=text, mime_type=kind)]
        )

    async def prompts(self, context: Context, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=name,
                    description=one["description"],
                    arguments=[
                        types.PromptArgument(name=blank, required=True)
                        for blank in Template(one["text"]).get_identifiers()
                    ],
                )
                for name, one in self.wording["prompts"].items()
            ]
        )

    async def prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompts, given = self.wording["prompts"], params.arguments or {}
        if params.name not in prompts:
            raise MCPError(types.INVALID_PARAMS, str(unknown("prompt", params.name, prompts)))
        template = Template(prompts[params.name]["text"])
        if set(given) != set(blanks := template.get_identifiers()):
            raise MCPError(
                types.INVALID_PARAMS, f"Its arguments are: {', '.join(blanks) or 'none'}."
            )
        content = types.TextContent(text=template.substitute(given))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


def server_for(gate: Gate) -> Server[Any]:
    handlers = _Handlers(gate)
    return Server(
        "fieldhand",
        version=version("fieldhand"),
        instructions=handlers.wording["instructions"],
        on_list_tools=handlers.tools,
        on_call_tool=handlers.call,
        on_list_resources=handlers.resources,
        on_list_resource_templates=handlers.templates,
        on_read_resource=handlers.read,
        on_list_prompts=handlers.prompts,
        on_get_prompt=handlers.prompt,
    )
