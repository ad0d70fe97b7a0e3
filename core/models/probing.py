"""Asks a local server what it has, and what its model can do."""

from dataclasses import dataclass
from typing import Any

import httpx2

from ..settings import ModelChoice, Provider
from .places import USUAL_ADDRESSES, is_loopback

CLOUD_CONTEXT = 120_000
# Ollama's size on most laptops. It drops the oldest messages beyond it, and does not say so.
SMALL_CONTEXT = 4096
_SECONDS_TO_FIND, _SECONDS_TO_TELL = 2, 10


@dataclass(frozen=True)
class Abilities:
    calls_tools: bool = True
    context_tokens: int = CLOUD_CONTEXT


def _fetch(
    address: str,
    path: str,
    key: str | None = None,
    body: object = None,
    seconds: float = _SECONDS_TO_TELL,
) -> dict[str, Any]:
    """What the server says there, without its nulls. Empty if it says nothing of use."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    url, method = address.removesuffix("/v1") + path, "POST" if body else "GET"
    try:
        with httpx2.Client(timeout=seconds, trust_env=not is_loopback(address)) as client:
            response = client.request(method, url, json=body, headers=headers)
        found = response.raise_for_status().json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return {}
    told = found.items() if isinstance(found, dict) else ()
    return {name: value for name, value in told if value is not None}


def _entries(listed: object) -> list[dict[str, Any]]:
    return [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []


def models_at(address: str) -> list[str]:
    listed = _fetch(address, "/v1/models", seconds=_SECONDS_TO_FIND).get("data")
    names = [one.get("id") for one in _entries(listed)]
    return [name for name in names if isinstance(name, str) and "embed" not in name]


def find_running(addresses: dict[Provider, str] | None = None) -> list[ModelChoice]:
    """The models of any Ollama or LM Studio that is running on this machine."""
    usual: dict[Provider, str] = {
        "ollama": USUAL_ADDRESSES["ollama"],
        "compatible": USUAL_ADDRESSES["compatible"],
    }
    return [
        ModelChoice(provider=provider, model=model, base_url=address)
        for provider, address in (addresses or usual).items()
        for model in models_at(address)
    ]


def abilities(choice: ModelChoice, address: str, key: str | None) -> Abilities:
    found = _as_told(choice, address, key)
    calls_tools = (
        found.calls_tools if choice.tool_calls == "auto" else choice.tool_calls == "native"
    )
    return Abilities(calls_tools, choice.context_tokens or found.context_tokens)


def _as_told(choice: ModelChoice, address: str, key: str | None) -> Abilities:
    if choice.provider in ("anthropic", "openai"):
        return Abilities()
    if choice.provider == "ollama":
        can = _fetch(address, "/api/show", key, {"model": choice.model}).get(
            "capabilities", ["tools"]
        )
        loaded = _entries(_fetch(address, "/api/ps", key).get("models"))
        sizes = [
            one.get("context_length")
            for one in loaded
            if one.get("name") in (choice.model, f"{choice.model}:latest")
        ]
        return Abilities("tools" in can, next(filter(None, sizes), SMALL_CONTEXT))
    # llama-server drops the tools without a word when the model's template has none.
    if "chat_template" in (llama := _fetch(address, "/props", key)):
        calls_tools = llama.get("chat_template_caps", {}).get(
            "supports_tools", "tools" in llama["chat_template"]
        )
        return Abilities(
            calls_tools, llama.get("default_generation_settings", {}).get("n_ctx") or SMALL_CONTEXT
        )
    if "state" in (studio := _fetch(address, f"/api/v0/models/{choice.model}", key)):
        return Abilities(
            "tool_use" in studio.get("capabilities", ()),
            studio.get("loaded_context_length") or SMALL_CONTEXT,
        )
    return Abilities(context_tokens=2 * SMALL_CONTEXT if is_loopback(address) else 32_000)
