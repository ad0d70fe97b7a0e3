"""What to paste into another program's settings, so that it starts our server."""

import json
import os
from pathlib import Path

from ..installed import own_command


def snippet(project: Path, allows_writes: bool) -> str:
    program, *arguments = own_command()
    arguments += ["mcp", str(project.resolve()), *["--allow-writes"] * allows_writes]
    entry: dict[str, object] = {"command": program, "args": arguments}
    if moved := os.environ.get("FIELDHAND_HOME"):
        entry["env"] = {"FIELDHAND_HOME": moved}
    return json.dumps({"mcpServers": {"fieldhand": entry}}, indent=2, ensure_ascii=False)
