"""`fieldhand ask`."""

import json
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, get_args

import click

from ..errors import FieldhandError
from ..models.keys import without_keys
from ..settings import ModelChoice, Provider, Settings
from .options import FILE, today_option, tool_calls_option, traces_option

if TYPE_CHECKING:
    from ..agent.conversation import Answer
    from ..project.snapshot import Snapshot
    from ..tools.calls import Event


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


def chosen_model(name: str | None, **options: Any) -> ModelChoice:
    saved = Settings.load().model
    if name is None:
        if options["base_url"] or options["web_search"] or options["tool_calls"] != "auto":
            raise click.UsageError("--base-url, --tool-calls and --web-search go with --model.")
        return saved
    provider, _, model = name.partition(":")
    if provider not in get_args(Provider) or bool(model) == (provider == "builtin"):
        providers = ", ".join(get_args(Provider)[1:])
        raise click.UsageError(f"--model is builtin, or PROVIDER:MODEL with one of {providers}.")
    if provider == "compatible" and not options["base_url"]:
        raise click.UsageError("compatible:MODEL needs --base-url.")
    chosen = {"provider": provider, "model": model, "takes_everything": True, "context_tokens": 0}
    return saved.model_copy(update=chosen | options)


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
@click.argument("project", type=FILE)
@click.argument("questions", nargs=-1)
@click.option(
    "--batch", type=click.File(encoding="utf-8-sig"), help="A JSON array of questions on each line."
)
@click.option("--model", metavar="builtin|PROVIDER:MODEL", help="Default: as set in the window.")
@click.option("--base-url", default="", help="The server's address, for compatible:MODEL.")
@tool_calls_option
@click.option("--web-search", is_flag=True, help="Let the provider search the web.")
@today_option
@click.option("--role", type=click.Choice(["viewer", "editor"]), default="editor")
@click.option("--yes", is_flag=True, help="Approve the changes proposed.")
@click.option("--allow-changes", is_flag=True, help="Let a model propose changes unasked.")
@click.option(
    "--save",
    type=FILE,
    metavar="FILE",
    help="Save the last answer's table.",
)
@click.option("--trace", is_flag=True, help="Print each step on standard error.")
@traces_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each question.")
def ask(
    project: Path,
    questions: tuple[str, ...],
    batch: TextIO | None,
    model: str | None,
    base_url: str,
    tool_calls: str,
    web_search: bool,
    today: datetime | None,
    role: Any,
    yes: bool,
    allow_changes: bool,
    save: Path | None,
    trace: bool,
    traces: Path | None,
    as_json: bool,
) -> None:
    """Ask QUESTIONS in turn, as one conversation. With none, prompts for them."""
    from ..agent import tracing
    from ..assistant import Assistant
    from . import terminal

    kept = tracing.Trace(None if traces else 0)

    def hear(event: "Event") -> None:
        kept.hear(event)
        if trace:
            terminal.print_step(event)

    if batch and questions:
        raise click.UsageError("Give either questions or --batch, not both.")
    conversations: Iterable[Iterable[str]] = (
        _conversations(batch) if batch else [questions or _typed()]
    )
    choice = chosen_model(model, base_url=base_url, tool_calls=tool_calls, web_search=web_search)
    try:
        assistant = Assistant.open(
            project,
            approver=terminal.approver(yes),
            on_event=hear,
            role=role,
            today=today and today.date(),
            keeps_conversations=not batch,
        )
    except FieldhandError as error:
        if as_json:
            terminal.print_json({"status": "failed", "text": str(error)})
        raise click.ClickException(str(error)) from None
    with assistant:
        # Naming a model on the command line is choosing to send it the question.
        assistant.use_model(choice, may_send=model is not None)
        assistant.use_servers(Settings.load().servers)
        answer = None
        for conversation in conversations:
            assistant.new_conversation()
            for question in conversation:
                kept.asked(without_keys(question))
                answer = assistant.ask(question, allow_changes=allow_changes)
                kept.answered(answer)
                if as_json:
                    terminal.print_json(answer.report())
                else:
                    terminal.print_answer(answer)
        try:
            if traces:
                click.echo(tracing.save(list(kept.lines), traces), err=True)
            if save:
                _save(assistant.project.snapshot, answer, save)
        except FieldhandError as error:
            raise click.ClickException(str(error)) from None


def _save(snapshot: "Snapshot", answer: "Answer | None", path: Path) -> None:
    from ..exporting import exporter, sheet

    if answer is None or not answer.results:
        raise click.ClickException("The last answer has no table to save.")
    click.echo(exporter.export(sheet.of_result(snapshot, answer.results[-1]), path), err=True)
