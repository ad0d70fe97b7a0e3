"""Tiles that were fetched, kept on disk for as long as their provider allows."""

import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from ...settings import home

MOST_BYTES = 200_000_000
_WEEK = 7 * 86_400
"""What OpenStreetMap's policy asks for, where a reply does not say."""


@dataclass(frozen=True)
class Kept:
    data: bytes
    expires: float
    conditions: dict[str, str]
    """Headers that ask for the tile only if it has changed."""


def moment_of(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    return None


def expiry(headers: Mapping[str, str]) -> float:
    now, control = time.time(), headers.get("cache-control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return now
    if most := re.search(r'\bmax-age="?([0-9]{1,10})', control):
        age = re.match(r"[0-9]{1,10}", headers.get("age", ""))
        return now + int(most[1]) - (int(age[0]) if age else 0)
    if "expires" in headers:
        # By the server's clock, since a field laptop's may be wrong.
        sent = moment_of(headers.get("date", "")) or now
        return now + (moment_of(headers["expires"]) or sent) - sent
    return now + _WEEK


class TileCache:
    """One file a tile, any of which may be deleted. Those longest unseen go first."""

    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most = folder or home() / "tiles", most_bytes
        self._room = 0

    def _path(self, address: str) -> Path:
        return self._folder / hashlib.sha256(address.encode()).hexdigest()[:32]

    def read(self, address: str) -> Kept | None:
        path = self._path(address)
        try:
            about, _, data = path.read_bytes().partition(b"\n")
            expires, conditions = json.loads(about)
            with suppress(OSError):
                os.utime(path)
            return Kept(data, float(expires), dict(conditions))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, address: str, kept: Kept) -> None:
        content = json.dumps([kept.expires, kept.conditions]).encode() + b"\n" + kept.data
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{secrets.token_hex(8)}.tmp"
        draft.write_bytes(content)
        draft.replace(self._path(address))
        self._room -= len(content)
        if self._room < 0:
            self._room = self._most - self._trim(self._most * 9 // 10)

    def forget(self, address: str) -> None:
        self._path(address).unlink(missing_ok=True)

    def clear(self) -> None:
        self._trim(0)

    def _trim(self, most: int) -> int:
        """Returns the bytes that are left."""
        files = []
        for path in self._folder.glob("*"):
            with suppress(OSError):
                about = path.stat()
                files.append((about.st_mtime_ns, about.st_size, path))
        held = sum(size for _, size, _ in files)
        for _, size, path in sorted(files):
            if held <= most:
                break
            with suppress(OSError):
                path.unlink()
                held -= size
        return held
