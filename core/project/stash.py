"""Arrays that are slow to work out, kept in Fieldhand's own folder. Any may be deleted."""

import hashlib
import logging
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np

from ..errors import FieldhandError
from ..settings import home

log = logging.getLogger(__name__)

FEWEST_ROWS = 50_000
"""Fewer than this are as quickly worked out again."""
_MOST_BYTES = 2 * 1024**3


def _path(name: str) -> Path:
    return (
        home() / "cache" / f"{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:32]}.npz"
    )


def load(name: str, stamp: str) -> dict[str, np.ndarray] | None:
    """None unless it was saved with this stamp, and is whole: each array has its checksum."""
    try:
        path = _path(name)
        with np.load(path) as held:
            found = dict(held) if str(held["stamp"]) == stamp else None
        with suppress(OSError):
            os.utime(path)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, FieldhandError):
        return None
    return found


def save(name: str, stamp: str, arrays: Mapping[str, np.ndarray]) -> None:
    draft = None
    try:
        path = _path(name)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = path.with_suffix(f".{uuid4().hex}")
        with draft.open("wb") as file:
            np.savez(file, allow_pickle=False, stamp=np.array(stamp), **arrays)
        draft.replace(path)
        _thin_out(path.parent)
    except (OSError, FieldhandError) as error:
        log.warning("Nothing was cached: %s", error)
        with suppress(OSError):
            if draft:
                draft.unlink()


def _thin_out(folder: Path) -> None:
    files = sorted(
        ((path.stat(), path) for path in folder.iterdir()), key=lambda one: -one[0].st_mtime
    )
    size = 0
    for found, path in files:
        size += found.st_size
        if size > _MOST_BYTES and path.is_file():
            path.unlink()
