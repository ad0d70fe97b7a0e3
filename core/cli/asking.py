"""`fieldhand ask`."""

import json
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

import click

from ..errors import FieldhandError


def _conversations(batch: TextIO) -> list[list[str]]:
    found = []
    for number, line in enumerate(batch, 1):
        try:
            questions = json.loads(line) if line.strip() else []
        except ValueError:
            questions = None
        if not isinstance(questions, list) or not all(isinstance(one, str) for one in questions):
            raise click.UsageError(f"Line {number} of the batch is not a JSON array of questions.")
        found.append(questions)
    return found


def _typed() -> Iterator[str]:
    prompt = "Ask> " if sys.stdin.isatty() else ""
    while True:
        click.echo(prompt, nl=False, err=True)
        line = sys.stdin.readline()
        if not line or line.strip().lower() in ("quit", "exit"):
            return
        if line.strip():
            yield line.strip()


@click.command()
@click.argument("project", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("questions", nargs=-1)
@click.option(
    "--batch", type=click.File(encoding="utf-8-sig"), help="A JSON array of questions on each line."
)
@click.option(
    "--model", default="builtin", type=click.Choice(["builtin"]), help="Which brain answers."
)
@click.option("--today", type=click.DateTime(["%Y-%m-%d"]), help="The day that “today” means.")
@click.option("--role", type=click.Choice(["viewer", "editor"]), default="editor")
@click.option("--yes", is_flag=True, help="Approve the changes proposed.")
@click.option("--trace", is_flag=True, help="Print each step on standard error.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each question.")
def ask(
    project: Path,
    questions: tuple[str, ...],
    batch: TextIO | None,
    model: str,
    today: datetime | None,
    role: Any,
    yes: bool,
    trace: bool,
    as_json: bool,
) -> None:
    """Ask QUESTIONS in turn, as one conversation. With none, prompts for them."""
    from ..assistant import Assistant
    from . import terminal

    if batch and questions:
        raise click.UsageError("Give either questions or --batch, not both.")
    conversations: Iterable[Iterable[str]] = (
        _conversations(batch) if batch else [questions or _typed()]
    )
    try:
        assistant = Assistant.open(
            project,
            approver=terminal.approver(yes),
            on_event=terminal.print_step if trace else None,
            role=role,
            today=today and today.date(),
        )
    except FieldhandError as error:
        if as_json:
            terminal.print_json({"status": "failed", "text": str(error)})
        raise click.ClickException(str(error)) from None
    with assistant:
        for conversation in conversations:
            assistant.new_conversation()
            for question in conversation:
                answer = assistant.ask(question)
                if as_json:
                    terminal.print_json(answer.report())
                else:
                    terminal.print_answer(answer)
