"""`fieldhand round`, `report` and `crew-sheet`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import FieldhandError
from .options import FILE, today_option

if TYPE_CHECKING:
    from ..assistant import Assistant
    from ..rounds.state import Summary

_replace = click.option("--replace", is_flag=True, help="Write over the PDF if it exists.")
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_pdf = click.option("--pdf", type=FILE, metavar="FILE", help="Save it as a PDF.")
_message = click.option("--message", is_flag=True, help="Print it as a few lines for a phone.")


@contextmanager
def _opened(
    project: Path, today: datetime | None, as_json: bool, trace: bool = False
) -> Iterator["Assistant"]:
    from ..assistant import Assistant
    from . import terminal

    on_event = terminal.print_step if trace else None
    try:
        with Assistant.open(
            project, role="viewer", today=today and today.date(), on_event=on_event
        ) as assistant:
            yield assistant
    except FieldhandError as error:
        if as_json:
            terminal.print_json({"status": "refused", "message": str(error)})
        raise click.ClickException(str(error)) from None


@click.command("round")
@click.argument("project", type=FILE, required=False)
@_pdf
@_replace
@_message
@click.option("--mermaid", is_flag=True, help="Print the round's graph as Mermaid.")
@today_option
@click.option("--trace", is_flag=True, help="Print each message on standard error.")
@_json
def round_(
    project: Path | None,
    pdf: Path | None,
    replace: bool,
    message: bool,
    mermaid: bool,
    today: datetime | None,
    trace: bool,
    as_json: bool,
) -> None:
    """Check PROJECT for breaches of its limits, overdue visits and data faults."""
    from ..reporting import phone
    from ..rounds import graph
    from . import terminal

    if mermaid and not (pdf or message or (project and as_json)):
        if as_json:
            terminal.print_json({"mermaid": graph.mermaid()})
        else:
            click.echo(graph.mermaid())
        return
    if project is None:
        raise click.UsageError("Name a PROJECT.")
    with _opened(project, today, as_json, trace) as assistant:
        summary, saved = assistant.daily_round(), None
        assert summary.round
        if pdf:
            from ..reporting.reports import save_round  # It loads matplotlib and ReportLab.

            saved = save_round(summary.round, project.stem, pdf, replace)
    lines = phone.of_round(summary.round, project.stem)
    if as_json:
        more = {"text": summary.headline, "message": lines, "saved": saved}
        drawn = {"mermaid": graph.mermaid()} if mermaid else {}
        terminal.print_json(summary.round.report() | more | drawn)
        return
    if message:
        click.echo(lines)
    else:
        _print_round(summary)
    if mermaid:
        click.echo(graph.mermaid())
    if saved:
        click.echo(saved, err=True)


def _print_round(summary: "Summary") -> None:
    from ..agent.conversation import Answer
    from . import terminal

    for line in summary.headline.splitlines():
        terminal.print_report({"message": line}, False)
    for part in summary.parts:
        terminal.print_answer(Answer("", "answered", "", results=(part,)))


@click.command()
@click.argument("project", type=FILE)
@click.argument("questions", nargs=-1)
@_pdf
@_replace
@_message
@today_option
def report(
    project: Path,
    questions: tuple[str, ...],
    pdf: Path | None,
    replace: bool,
    message: bool,
    today: datetime | None,
) -> None:
    """Report the answers to QUESTIONS or, with none, the last conversation."""
    from ..agent import saving
    from ..reporting import phone

    if not (pdf or message):
        raise click.UsageError("Give --pdf FILE, --message or both.")
    with _opened(project, today, False) as assistant:
        answers = [assistant.ask(question) for question in questions]
        for last in [] if questions else saving.listed(assistant.project)[:1]:
            answers = assistant.reopen_conversation(last.id)
        if pdf:
            from ..reporting.reports import save_conversation

            snapshot, day = assistant.project.snapshot, assistant.today
            click.echo(
                save_conversation(snapshot, answers, project.stem, day, pdf, replace), err=True
            )
        if message:
            click.echo(phone.of_answers(answers))


@click.command("crew-sheet")
@click.argument("project", type=FILE)
@click.argument("rows", metavar="LAYER|QUESTION")
@click.argument("file", type=FILE)
@click.option("--fill", multiple=True, metavar="HEADING", help="An empty column; up to three.")
@click.option("--order", type=click.Choice(["walk", "id"]), default="walk")
@_replace
@today_option
def crew_sheet(
    project: Path,
    rows: str,
    file: Path,
    fill: tuple[str, ...],
    order: Any,
    replace: bool,
    today: datetime | None,
) -> None:
    """Save the rows of a layer, or of an answer, as a PDF with an empty column to fill in."""
    from ..agent.showing import lists_rows
    from ..reporting import crew

    with _opened(project, today, False) as assistant:
        snapshot, day = assistant.project.snapshot, assistant.today
        if snapshot.find(rows) is not None:
            result = crew.of_layer(snapshot, rows, day)
        else:
            answer = assistant.ask(rows)
            listings = [one for one in answer.results if lists_rows(one)]
            if answer.status != "answered" or not listings:
                raise FieldhandError(f"That gives no rows for a crew sheet. {answer.text}")
            result = listings[0]
        click.echo(crew.save_sheet(snapshot, result, project.stem, day, file, replace, fill, order))
