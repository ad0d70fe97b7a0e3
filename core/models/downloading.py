"""Fetches a model from Hugging Face: resumable, and checked against its checksum."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import httpx2

from ..errors import FieldhandError
from ..library import meaning
from ..settings import home
from ..tools.context import Cancel
from .places import is_loopback

DEFAULT_REPOSITORY = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
DEFAULT_FILE = "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
# The hub knows a large file by its SHA-256, and a small one by its name in Git.
_CHECKSUM = re.compile("[0-9a-f]{64}|[0-9a-f]{40}")
_GIT_NAME_LENGTH = 40

Progress = Callable[[int, int], object]
"""Bytes so far, and in all."""


def download(
    progress: Progress,
    cancel: Cancel,
    repository: str = DEFAULT_REPOSITORY,
    file: str = DEFAULT_FILE,
) -> Path:
    # On a thread of its own, so that Cancel need not wait for a stalled connection.
    folder = home() / "models"
    return cancel.run(lambda: _download(progress, cancel, repository, file, folder), "downloading")


def download_sentence_model(progress: Progress, cancel: Cancel) -> None:
    """For searching documents by meaning."""

    def fetch() -> None:
        for file in (meaning.TOKENIZER, meaning.MODEL):
            _download(progress, cancel, meaning.REPOSITORY, file, meaning.folder())
        if meaning.embedder() is None:
            shutil.rmtree(meaning.folder(), ignore_errors=True)
            raise FieldhandError("The model would not run on this computer. The log says why.")

    cancel.run(fetch, "downloading")


def _download(progress: Progress, cancel: Cancel, repository: str, file: str, folder: Path) -> Path:
    target = folder / Path(file).name
    if target.exists():
        return target
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url = f"{hub}/{repository}/resolve/main/{file}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with httpx2.Client(
            timeout=30, trust_env=not is_loopback(hub), headers={"Accept-Encoding": "identity"}
        ) as client:
            checksum, size = _described(client, url)
            # Named by its checksum, so that a newer file is never joined onto part of an older one.
            part = target.with_name(f"{checksum[:16]}.part")
            _fetch_rest(client, url, part, size, progress, cancel)
        if part.stat().st_size < size:
            raise httpx2.ReadError("The file ended early.")
        is_sound = _has_checksum(part, checksum)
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


def _has_checksum(path: Path, checksum: str) -> bool:
    digest = hashlib.sha256()
    if len(checksum) == _GIT_NAME_LENGTH:
        digest = hashlib.sha1(f"blob {path.stat().st_size}\0".encode())
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == checksum


def _described(client: httpx2.Client, url: str) -> tuple[str, int]:
    """The hub tells a large file's SHA-256 and size before it redirects to where it is kept."""
    response = client.head(url)
    moved = response.headers.get("location", "")
    if moved.startswith("/") and "x-linked-size" not in response.headers:
        response = client.head(response.url.join(moved))  # A small file stays on the hub.
    if response.is_error:
        response.raise_for_status()
    headers = response.headers
    checksum = _CHECKSUM.search(headers.get("x-linked-etag") or headers.get("etag", ""))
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
