"""Writes a file whole or not at all, and never over another unasked."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FieldhandError


@contextmanager
def written_whole(path: Path, replace: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which takes the file's name once it is safely on disk."""
    exists = FieldhandError(f"{path.name} already exists, and was left as it is.")
    if path.exists() and not replace:
        raise exists
    # Not tempfile's, whose owner-only rights a file keeps on Windows even in a shared folder.
    folder = path.parent / f".fieldhand-{secrets.token_hex(8)}"
    try:
        folder.mkdir()
        draft = (folder / f"draft{path.suffix.lower()}").resolve()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists() and not replace:
            raise exists
        draft.replace(path)
    except OSError as error:
        raise FieldhandError(f"{path.name} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
