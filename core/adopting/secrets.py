"""A server's secrets, in the keyring."""

from collections.abc import Mapping

from ..errors import FieldhandError
from ..models import keys
from ..project.journal import digest
from ..settings import ToolServer

TOKEN = "token"


def _account(server: ToolServer, name: str) -> str:
    # Bound to the program, so that a changed address is not sent the old one's token.
    return f"mcp {server.name} {digest([server.command, server.address])[:12]} {name}"


def of(server: ToolServer) -> dict[str, str]:
    found = {name: keys.kept_key(_account(server, name)) or "" for name in server.secrets}
    if missing := [name for name, secret in found.items() if not secret]:
        raise FieldhandError(
            f"The keyring has no {missing[0]} for {server.name}. Add the server again in Settings."
        )
    return found


def keep(server: ToolServer, given: Mapping[str, str]) -> bool:
    """False if there is no keyring, so that they last only until Fieldhand closes."""
    kept = [keys.keep_key(_account(server, name), secret) for name, secret in given.items()]
    return all(kept)


def forget(server: ToolServer) -> None:
    for name in server.secrets:
        keys.forget_key(_account(server, name))
