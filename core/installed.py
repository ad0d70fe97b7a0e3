"""What this copy of Fieldhand is: how to start it again, and whose work is in it."""

import shutil
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

IS_PACKAGED = bool(getattr(sys, "frozen", False))
_LONGEST_NAME_OF_A_LICENCE = 80
_NOTICES = ("licen", "copying", "notice")


def own_command() -> list[str]:
    # A packaged window has no standard streams, so its console twin is named.
    folder = Path(sys.executable).parent if IS_PACKAGED else sysconfig.get_path("scripts")
    found = shutil.which("fieldhand", path=folder)
    return [found] if found else [sys.executable, "-m", "fieldhand.gui.launch"]


@dataclass(frozen=True)
class Library:
    distribution: metadata.Distribution

    @property
    def name(self) -> str:
        return self.distribution.name

    @property
    def licence(self) -> str:
        about = self.distribution.metadata.json
        classed = (one for one in about.get("classifier", ()) if one.startswith("License ::"))
        stated = str(about.get("license_expression") or about.get("license", "")).strip()
        if 0 < len(stated) <= _LONGEST_NAME_OF_A_LICENCE:
            return stated
        return ", ".join(one.rpartition(" :: ")[2] for one in classed) or "See its text"

    @property
    def notice_files(self) -> list[metadata.PackagePath]:
        """Also those of the programs that it brings, such as GDAL."""
        return [
            file
            for file in self.distribution.files or ()
            if file.suffix not in (".py", ".pyc")
            and any(part.casefold().startswith(_NOTICES) for part in file.parts)
        ]

    @property
    def notices(self) -> str:
        paths = (Path(str(file.locate())) for file in self.notice_files)
        texts = [path.read_text("utf-8", "replace") for path in paths if path.is_file()]
        about = self.distribution.metadata.json
        # One that brings no text is pointed to, with its source.
        pointers = [str(about.get("license", self.licence)), *about.get("project_url", ())]
        return "\n\n".join(texts) or "\n".join(pointers)


def libraries() -> list[Library]:
    """All that Fieldhand needs on this system, and all that those need."""
    found: dict[str, metadata.Distribution] = {}
    wanted, seen = [("fieldhand", "")], set[tuple[str, str]]()
    while wanted:
        name, extra = wanted.pop()
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        found[name] = metadata.distribution(name)
        for needed in map(Requirement, found[name].requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                wanted += [(canonicalize_name(needed.name), one) for one in ("", *needed.extras)]
    return [Library(found[name]) for name in sorted(found) if name != "fieldhand"]
