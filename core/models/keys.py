"""API keys: in the system keyring or the environment, and never in a file, log or prompt."""

import os
import re
from contextlib import suppress

from ..library.notes.requests import request_in
from ..library.notes.vetting import without_secrets

SERVICE = "Fieldhand"
VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
OTHER_VARIABLE = "FIELDHAND_API_KEY"
_SHORTEST_SECRET = 8
_LONGEST_REQUEST = 2000
# How most providers' keys look, for one that has not been read from the keyring yet.
_LIKE_A_KEY = re.compile(r"\bsk-[A-Za-z0-9_-]{20,}")

_for_this_run: dict[str, str] = {}
_seen: set[str] = set()


def guard(key: str) -> str:
    """Have `without_keys` take this one out too."""
    _seen.add(key)
    return key


def kept_key(account: str) -> str | None:
    key = _for_this_run.get(account)
    if key is None:
        import keyring

        # With no backend even reading raises, and each backend raises errors of its own.
        with suppress(Exception):
            key = keyring.get_password(SERVICE, account)
    return guard(key.strip()) if key else None


def find_key(account: str) -> str | None:
    """A model's key, which may also be in the environment."""
    key = kept_key(account) or os.environ.get(VARIABLES.get(account, OTHER_VARIABLE), "").strip()
    return guard(key) if key else None


def keep_key(account: str, key: str) -> bool:
    """False if there is no keyring, so that the key lasts only until Fieldhand closes."""
    import keyring

    key = key.strip()
    try:
        keyring.set_password(SERVICE, account, guard(key))
    except Exception:
        _for_this_run[account] = key
        return False
    _for_this_run.pop(account, None)
    return True


def forget_key(account: str) -> None:
    import keyring

    _for_this_run.pop(account, None)
    with suppress(Exception):
        keyring.delete_password(SERVICE, account)


def without_keys(text: str) -> str:
    in_environment = (os.environ.get(name, "") for name in (*VARIABLES.values(), OTHER_VARIABLE))
    for key in (*_seen, *map(str.strip, in_environment)):
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    # A secret that is refused as a note must not be kept in the conversation instead.
    if len(text) <= _LONGEST_REQUEST and request_in(text):
        text = without_secrets(text)
    return _LIKE_A_KEY.sub("[key]", text)
