"""Reads what a person typed to add a server."""

import os
import re
import shlex
from collections.abc import Collection
from urllib.parse import urlsplit

from ..errors import FieldhandError
from ..models.places import is_loopback
from ..settings import ToolServer
from .secrets import TOKEN

_LONGEST_NAME = 30


def check_address(address: str, has_a_secret: bool) -> None:
    try:
        url = urlsplit(address)
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or not url.hostname:
        raise FieldhandError("The address must be a web address, with http:// or https://.")
    if url.username:
        raise FieldhandError("Give the password as the token, and not in the address.")
    if has_a_secret and url.scheme == "http" and not is_loopback(address):
        raise FieldhandError("A token is sent to another computer only over https://.")


def _words(text: str) -> list[str]:
    try:
        # On Windows a backslash is part of a path.
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError:
        raise FieldhandError("A quotation mark is not closed.") from None


def server_from(
    name: str, place: str, secrets: str, taken: Collection[str]
) -> tuple[ToolServer, dict[str, str]]:
    """The server, and its secrets by name."""
    name, place, secrets = " ".join(name.split()), place.strip(), secrets.strip()
    if not name or len(name) > _LONGEST_NAME:
        raise FieldhandError(f"Give it a name, of at most {_LONGEST_NAME} letters.")
    if name.casefold() in map(str.casefold, taken):
        raise FieldhandError(f"There is a program called {name} already.")
    if re.match(r"\w+://", place):
        check_address(place, bool(secrets))
        if not (secrets.isascii() and secrets.isprintable()):
            raise FieldhandError("The token has characters that no token has.")
        given = {TOKEN: secrets} if secrets else {}
        return ToolServer(name=name, address=place, secrets=tuple(given)), given
    if not (command := _words(place)):
        raise FieldhandError("Give the command that starts it, or its web address.")
    pairs = [one.partition("=") for one in _words(secrets)]
    if not all(variable.isidentifier() and value for variable, _, value in pairs):
        raise FieldhandError("Write each secret as NAME=value, with spaces between them.")
    given = {variable: value for variable, _, value in pairs}
    return ToolServer(name=name, command=tuple(command), secrets=tuple(given)), given
