"""Where a chosen model runs, and so whether data leaves the machine."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from ..settings import ModelChoice

USUAL_ADDRESSES = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "ollama": "http://127.0.0.1:11434/v1",
    "compatible": "http://127.0.0.1:1234/v1",
}


def address_of(choice: ModelChoice) -> str:
    address = (choice.base_url.strip() or USUAL_ADDRESSES.get(choice.provider, "")).rstrip("/")
    speaks_v1 = choice.provider != "anthropic" and address.count("/") == 2
    return f"{address}/v1" if speaks_v1 else address


def host_of(address: str) -> str:
    try:
        return urlsplit(address).hostname or address
    except ValueError:
        return address


def is_loopback(address: str) -> bool:
    try:
        return host_of(address) == "localhost" or ipaddress.ip_address(host_of(address)).is_loopback
    except ValueError:
        return False


def destination(choice: ModelChoice) -> str | None:
    """Who gets the data, if it leaves this machine."""
    if choice.provider in ("builtin", "local"):
        return None
    if not is_loopback(address_of(choice)):
        return host_of(address_of(choice))
    # Ollama passes these on to its own servers, whichever way it is spoken to.
    return "ollama.com" if choice.model.endswith(("-cloud", ":cloud")) else None


def key_account(choice: ModelChoice) -> str:
    """A key belongs to one host, so that changing the address never sends it to another."""
    address, hosted = address_of(choice), ("anthropic", "openai")
    host = host_of(address)
    is_usual = choice.provider in hosted and host == host_of(USUAL_ADDRESSES[choice.provider])
    if is_usual and address.startswith("https://"):
        return choice.provider
    return f"//{host}" if host in hosted else host


def name_of(choice: ModelChoice) -> str:
    return Path(choice.model).stem if choice.provider == "local" else choice.model
