"""What to paste into another program's settings, so that it starts our server."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path


def _command() -> list[str]:
    # A packaged window has no standard streams, so its console twin is named.
    is_packaged = getattr(sys, "frozen", False)
    folder = Path(sys.executable).parent if is_packaged else sysconfig.get_path("scripts")
    found = shutil.which("fieldhand", path=folder)
    return [found] if found else [sys.executable, "-m", "fieldhand.gui.launch"]


def snippet(project: Path, allows_writes: bool) -> str:
    program, *arguments = _command()
    arguments += ["mcp", str(project.resolve()), *["--allow-writes"] * allows_writes]
    entry: dict[str, object] = {"command": program, "args": arguments}
    if moved := os.environ.get("FIELDHAND_HOME"):
        entry["env"] = {"FIELDHAND_HOME": moved}
    return json.dumps({"mcpServers": {"fieldhand": entry}}, indent=2, ensure_ascii=False)
