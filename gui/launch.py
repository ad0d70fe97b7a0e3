"""The entry point: the command line, with the window as its default."""

import gc
from pathlib import Path

from ..core.cli.main import run


def _open_window(project: Path | None) -> int:
    gc.disable()  # Loading makes much that lasts, and nothing to collect.
    from .app import open_window

    return open_window(project)


def main() -> None:
    run(_open_window)


if __name__ == "__main__":
    main()
