"""The entry point: the command line, with the window as its default."""

import builtins
import gc
import os
import sys
from pathlib import Path


def _open_window(project: Path | None) -> int:
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on our cores.
    import PySide6.QtCore  # noqa: F401

    # PySide would read the source of every later import, looking for a feature that we do not use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    from .app import open_window

    return open_window(project)


def main() -> None:
    if sys.argv[1:] == ["--try-qt"]:  # From `fieldhand doctor`, which may not import Qt.
        from .trying import try_qt

        try_qt()
        return
    # We use none, and pydantic would read every installed package's metadata to find them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.disable()  # Loading makes much that lasts, and nothing to collect.
    from ..core.cli.main import run

    gc.freeze()
    gc.enable()

    run(_open_window)


if __name__ == "__main__":
    main()
