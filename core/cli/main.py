"""The `fieldhand` command."""

import io
import logging
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import click

from ..models.keys import without_keys
from ..settings import home
from .asking import ask
from .doctoring import doctor
from .evaluating import evaluate
from .exporting import export
from .importing import import_
from .options import FILE
from .reporting import crew_sheet, report, round_
from .serving import mcp
from .undoing import history, redo, restore, undo

OpenWindow = Callable[[Path | None], int]


class _KeylessFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_keys(super().format(record))


class _WindowByDefault(click.Group):
    """`fieldhand farm.gpkg` is short for `fieldhand open farm.gpkg`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in self.commands and Path(args[0]).suffix):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_WindowByDefault,
    commands=[
        *(ask, import_, export, round_, report, crew_sheet),
        *(undo, redo, history, restore, evaluate, mcp, doctor),
    ],
)
@click.version_option(package_name="fieldhand")
def fieldhand() -> None:
    """Ask your field records. With no command, or just a PROJECT, opens the window."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe's code page may lack “ or ².
    try:
        log = home() / "fieldhand.log"
    except OSError as error:
        raise click.ClickException(
            f"Fieldhand's own folder, {error.filename}, cannot be made: {error.strerror}."
            " Set FIELDHAND_HOME to another."
        ) from None
    handler = RotatingFileHandler(
        log, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(_KeylessFormatter("%(asctime)s %(name)s %(message)s"))
    logging.basicConfig(handlers=[handler])


@fieldhand.command("open")
@click.argument("project", required=False, type=FILE)
@click.pass_context
def open_(context: click.Context, project: Path | None) -> None:
    """Open the window on PROJECT, else on the last project or the sample."""
    context.exit(context.obj(project))


def run(open_window: OpenWindow) -> Any:
    return fieldhand(obj=open_window, prog_name="fieldhand")
