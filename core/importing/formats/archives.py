"""Zip files. A member's own path is never used, so none can land outside our folder."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from ...errors import FieldhandError
from .. import bounds


def check_size(archive: zipfile.ZipFile, name: str) -> None:
    """By the sizes that it states, beyond which `zipfile` reads nothing."""
    bounds.check(name, "files", len(archive.infolist()))
    bounds.check(name, "bytes when unpacked", sum(one.file_size for one in archive.infolist()))


def unpack(path: Path, folder: Path, suffixes: tuple[str, ...]) -> tuple[list[Path], list[str]]:
    """The members of these kinds, as files under `folder`; and the names of the others."""
    taken, passed, folders = [], [], {}
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(archive, path.name)
            for member in archive.infolist():
                inner = PurePosixPath(member.filename.replace("\\", "/"))
                if member.is_dir() or inner.name.startswith(".") or "__MACOSX" in inner.parts:
                    continue
                if inner.suffix.lower() not in suffixes:
                    passed.append(inner.name)
                    continue
                home = folders.setdefault(inner.parent, folder / str(len(folders)))
                home.mkdir(exist_ok=True)
                stem = "".join(c if c.isalnum() or c in " ._-()" else "_" for c in inner.stem)
                taken.append(home / f"{stem[:100]}{inner.suffix.lower()}")
                with archive.open(member) as packed, taken[-1].open("xb") as copy:
                    shutil.copyfileobj(packed, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise FieldhandError(
            f"{path.name} is damaged or incomplete, and cannot be unpacked."
        ) from None
    except (RuntimeError, NotImplementedError):
        raise FieldhandError(
            f"{path.name} has a password, or is packed in an unusual way. Unpack it first."
        ) from None
    return taken, passed
