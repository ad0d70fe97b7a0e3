"""Fetches a GGUF model from Hugging Face: resumable, and checked against its checksum."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import httpx2

from ..errors import FieldhandError
from ..settings import home
from ..tools.context import Cancel
from .places import is_loopback

DEFAULT_REPOSITORY = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
DEFAULT_FILE = "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
_SHA256 = re.compile("[0-9a-f]{64}")

Progress = Callable[[int, int], object]
"""Bytes so far, and in all."""


def download(
    progress: Progress,
    cancel: Cancel,
    repository: str = DEFAULT_REPOSITORY,
    file: str = DEFAULT_FILE,
) -> Path:
    # On a thread of its own, so that Cancel need not wait for a stalled connection.
    return cancel.run(lambda: _download(progress, cancel, repository, file), "downloading")


def _download(progress: Progress, cancel: Cancel, repository: str, file: str) -> Path:
    target = home() / "models" / Path(file).name
    if target.exists():
        return target
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url = f"{hub}/{repository}/resolve/main/{file}"
    try:
        target.parent.mkdir(exist_ok=True)
        with httpx2.Client(
            timeout=30, trust_env=not is_loopback(hub), headers={"Accept-Encoding": "identity"}
        ) as client:
            checksum, size = _described(client, url)
            # Named by its checksum, so that a newer file is never joined onto part of an older one.
            part = target.with_name(f"{checksum[:16]}.part")
            _fetch_rest(client, url, part, size, progress, cancel)
        if part.stat().st_size < size:
            raise httpx2.ReadError("The file ended early.")
        with part.open("rb") as fetched:
            is_sound = hashlib.file_digest(fetched, "sha256").hexdigest() == checksum
        cancel.check()
        if not is_sound:
            part.unlink()
            raise FieldhandError(
                "The download was damaged on the way, and was thrown out. Try again."
            )
        return part.replace(target)
    except httpx2.HTTPStatusError as error:
        raise FieldhandError(
            f"Hugging Face would not give {file} (HTTP {error.response.status_code})."
        ) from None
    except httpx2.HTTPError:
        raise FieldhandError(
            "The download was cut off. Try again: it goes on from where it was."
        ) from None
    except OSError as error:
        raise FieldhandError(f"The model cannot be saved: {error.strerror}.") from None


def _described(client: httpx2.Client, url: str) -> tuple[str, int]:
    """The hub tells a large file's SHA-256 and size before it redirects to where it is kept."""
    response = client.head(url)
    if response.is_error:
        response.raise_for_status()
    headers = response.headers
    checksum = _SHA256.search(headers.get("x-linked-etag") or headers.get("etag", ""))
    size = headers.get("x-linked-size") or headers.get("content-length", "")
    if not checksum or not size.isdecimal():
        raise FieldhandError("Hugging Face gave no checksum for that file, so it was not fetched.")
    return checksum[0], int(size)


def _fetch_rest(
    client: httpx2.Client, url: str, part: Path, size: int, progress: Progress, cancel: Cancel
) -> None:
    held = part.stat().st_size if part.exists() else 0
    if held >= size:
        return
    if shutil.disk_usage(part.parent).free < size - held:
        raise FieldhandError(f"The model needs {(size - held) / 1e9:.1f} GB of free disk space.")
    with client.stream(
        "GET", url, headers={"Range": f"bytes={held}-"}, follow_redirects=True
    ) as response:
        resumes = response.raise_for_status().status_code == httpx2.codes.PARTIAL_CONTENT
        cancel.check()
        # Unbuffered, so that a cancelled download has nothing left to add to its successor's.
        with part.open("ab" if resumes else "wb", buffering=0) as file:
            for chunk in response.iter_bytes():
                cancel.check()
                file.write(chunk)
                progress(file.tell(), size)
                if file.tell() > size:
                    break
