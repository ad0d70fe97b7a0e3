"""The entry point: the command line, with the window as its default."""

from pathlib import Path

from ..core.cli.main import run


def _open_window(project: Path | None) -> int:
    from .app import open_window

    return open_window(project)


def main() -> None:
    run(_open_window)


if __name__ == "__main__":
    main()
