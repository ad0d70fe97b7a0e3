"""The two ways in: standard streams, and HTTP on this computer alone, with a token."""

import os
import secrets
import socket
from collections.abc import Callable
from typing import Any

import anyio
import uvicorn
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ..errors import FieldhandError
from ..models import keys

TOKEN_VARIABLE = "FIELDHAND_MCP_TOKEN"
_ACCOUNT = "mcp server"
_SHORTEST_TOKEN = 16
_LOOPBACK = "127.0.0.1"


def over_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    anyio.run(serve)


def token() -> str:
    """The same from one start to the next, where there is a keyring to hold it."""
    if (given := os.environ.get(TOKEN_VARIABLE)) is not None:
        if len(given) < _SHORTEST_TOKEN:
            raise FieldhandError(f"{TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} characters.")
        return keys.guard(given)
    if not (kept := keys.kept_key(_ACCOUNT)):
        keys.keep_key(_ACCOUNT, kept := secrets.token_urlsafe(32))
    return kept


def _guarded(application: Any, token: str) -> Any:
    wanted = f"Bearer {token}".encode()

    async def guard(scope: dict[str, Any], receive: Any, send: Any) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        if scope["type"] == "lifespan" or secrets.compare_digest(given, wanted):
            await application(scope, receive, send)
            return
        headers = [(b"www-authenticate", b"Bearer"), (b"content-type", b"text/plain")]
        await send({"type": "http.response.start", "status": 401, "headers": headers})
        await send({"type": "http.response.body", "body": b"The token is missing or wrong."})

    return guard


def over_http(server: Server[Any], port: int, token: str, tell: Callable[[str], object]) -> None:
    """`tell` hears the address, once it takes connections."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise FieldhandError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        ) from None
    # Given this host, the SDK also refuses other Host and Origin headers: a web page cannot get in.
    application = _guarded(server.streamable_http_app(host=_LOOPBACK), token)
    config = uvicorn.Config(
        application, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2
    )
    with listener:
        tell(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])
