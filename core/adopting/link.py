"""A connection to one MCP server, behind blocking calls that Stop and a time limit can end."""

import asyncio
import json
import os
import tempfile
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import IO, Any, TypeVar, cast

import httpx2
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from ..errors import FieldhandError, StoppedError
from ..models.keys import without_keys
from ..models.places import is_loopback
from ..settings import OutsideTool, ToolServer
from ..tools.context import Cancel
from ..tools.looping import started
from . import secrets
from .entering import check_address

MOST_TOOLS = 500
_MOST_PAGES = 50
_SECONDS_TO_END = 8
_LAST_BYTES = 4000

T = TypeVar("T")


class SilentError(FieldhandError):
    """The server crashed, hung or never started."""

    def __init__(self, ours: str, theirs: str = "") -> None:
        super().__init__(f"{ours}: {theirs}." if theirs else f"{ours}.")
        self.ours, self.theirs = f"{ours}.", theirs


class Link:
    """Starts the server, or connects to it, at once."""

    def __init__(self, server: ToolServer) -> None:
        self._server, self._secrets = server, secrets.of(server)
        if server.address:
            check_address(server.address, bool(self._secrets))
        self._said: IO[bytes] = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._said_before = 0
        self._client: Future[Client] = Future()
        self._ended: Future[None] = Future()
        self._holding = started(self._hold())

    @property
    def is_open(self) -> bool:
        return not self._holding.done()

    async def _hold(self) -> None:
        """The SDK's task groups must be entered and left by one task."""
        try:
            async with AsyncExitStack() as stack:
                client = Client(
                    await self._transport(stack), cache=None, validate_tool_results=False
                )
                self._client.set_result(await stack.enter_async_context(client))
                await asyncio.Event().wait()
        except Exception as error:
            if not self._client.done():
                self._client.set_exception(error)
        finally:
            self._ended.set_result(None)

    async def _transport(self, stack: AsyncExitStack) -> Any:
        server = self._server
        if server.command:
            command, *arguments = server.command
            how = StdioServerParameters(command=command, args=arguments, env=self._secrets)
            return stdio_client(how, errlog=cast(Any, self._said))
        token = self._secrets.get(secrets.TOKEN)
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=None,
            trust_env=not is_loopback(server.address),
        )
        return streamable_http_client(
            server.address, http_client=await stack.enter_async_context(http)
        )

    def close(self, wait: bool = False) -> None:
        self._holding.cancel()
        self._ended.add_done_callback(lambda _: self._said.close())
        if wait:
            with suppress(TimeoutError):
                self._ended.result(_SECONDS_TO_END)

    def _waited(self, work: Coroutine[Any, Any, T], cancel: Cancel) -> T:
        # What it printed about earlier requests does not explain this one.
        self._said_before = self._said_so_far() if self._client.done() else 0
        future = started(work)
        try:
            return cancel.wait_for(future, self._server.seconds)
        finally:
            future.cancel()

    def _said_so_far(self) -> int:
        try:
            return os.fstat(self._said.fileno()).st_size
        except (OSError, ValueError):
            return 0

    def _given_up(self, error: BaseException) -> Exception:
        """Closes the link, and says why in our words and then in the server's."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        why = getattr(error, "strerror", None) or str(error) or type(error).__name__
        with suppress(OSError, ValueError):
            self._said.seek(max(self._said_before, self._said_so_far() - _LAST_BYTES))
            lines = self._said.read(_LAST_BYTES).decode(errors="replace").strip().splitlines()
            why = lines[-1].strip() if lines else why
        self.close()
        name, seconds = self._server.name, self._server.seconds
        if isinstance(error, StoppedError):
            return error
        if isinstance(error, TimeoutError):
            return SilentError(f"{name} did not answer within {seconds:g} seconds")
        return SilentError(f"{name} is not answering", without_keys(why)[:300].rstrip("."))

    async def _tools(self) -> list[types.Tool]:
        client = await asyncio.shield(asyncio.wrap_future(self._client))
        found, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            found += page.tools
            if len(found) > MOST_TOOLS:
                break
            if not (cursor := page.next_cursor):
                return found
        raise FieldhandError(f"it has more than {MOST_TOOLS} tools")

    def tools(self, cancel: Cancel) -> list[OutsideTool]:
        try:
            found = self._waited(self._tools(), cancel)
        except Exception as error:
            raise self._given_up(error) from None
        return [
            OutsideTool(
                name=one.name, description=one.description or "", arguments=one.input_schema
            )
            for one in found
        ]

    def call(self, name: str, arguments: dict[str, Any], cancel: Cancel) -> str:
        try:
            result = self._waited(self._client.result(0).call_tool(name, arguments), cancel)
        except Exception as error:
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                raise FieldhandError(self._refusal(str(error))) from None
            raise self._given_up(error) from None
        parts = [getattr(one, "text", f"({one.type}, left out)") for one in result.content]
        text = "\n".join(parts) or json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise FieldhandError(self._refusal(text))
        return without_keys(text)

    def _refusal(self, text: str) -> str:
        return f"{self._server.name} said: {without_keys(text)[:1000]}"
