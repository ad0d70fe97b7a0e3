"""Answers, steps and approvals as a terminal shows them."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..agent.conversation import Answer
from ..library import citing
from ..project.changes import ChangeSet, Row
from ..query.headline import cell_words
from ..tools.calls import Event, Noted, StepEnded
from ..tools.context import Approver, Decision, Proposal

MOST_ROWS_SHOWN = 20
_OFFERS = {
    "allow_changes": "To let the model propose that, ask again with --allow-changes.",
    "use_builtin": "To go on without the model, ask again with --model builtin.",
}


def console(errors: bool = False) -> Console:
    return Console(stderr=errors, markup=False, highlight=False, emoji=False)


def _safe(text: object) -> Text:
    """Cells are other people's text, and must not steer the terminal."""
    return Text("".join(letter if letter.isprintable() else " " for letter in str(text)))


def print_json(report: dict[str, Any]) -> None:
    click.echo(json.dumps(report, default=str))


def print_report(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    for line in (report["message"], *report.get("notes", ())):
        console().print(_safe(line), soft_wrap=True)


def print_table(
    out: Console, headings: Sequence[str], rows: Iterable[Sequence[object]], total: int
) -> None:
    table = Table(box=None, header_style="bold")
    for heading in headings:
        table.add_column(_safe(heading))
    for row in rows:
        table.add_row(*map(_safe, row))
    out.print(table)
    if total > MOST_ROWS_SHOWN:
        out.print(f"… and {total - MOST_ROWS_SHOWN:,} more", style="dim")


def print_answer(answer: Answer) -> None:
    out = console()
    out.print(_safe(answer.text), style="bold")
    if answer.unsupported:
        out.print(
            _safe(f"Not borne out by any result: {', '.join(answer.unsupported)}"), style="red"
        )
    for choice in answer.choices:
        out.print(_safe(f"  · {choice}"))
    for result in answer.results:
        if result.row_count > 1:
            columns = result.columns[: result.leading or 8]
            shown = range(min(result.row_count, MOST_ROWS_SHOWN))
            rows = ([cell_words(column, row, unit=False) for column in columns] for row in shown)
            print_table(out, [column.heading for column in columns], rows, result.row_count)
        for citation in result.citations:
            if citation.quote not in answer.text:
                out.print(_safe(f"“{citation.quote}”"))
            out.print(_safe(f"  — {citing.source(citation)}"), style="dim")
        for caution in result.cautions:
            out.print(_safe(caution), style="yellow")
        out.print(
            _safe(" ".join([f"Read as: {result.reading}.", *answer.notes, *result.basis])),
            style="dim",
        )
    if answer.notes and not answer.results:
        out.print(_safe(" ".join(answer.notes)), style="dim")
    if answer.offer:
        out.print(_OFFERS[answer.offer], style="dim")
    if answer.status == "needs_approval" and answer.change:
        print_change(out, answer.change)


def _cell(row: Row | None, name: str) -> object:
    return "" if row is None or row.cells.get(name) is None else row.cells[name]


def print_change(out: Console, change: ChangeSet) -> None:
    for edit in change.edits:
        cells = [
            (row.name, name, _cell(row.old, name), _cell(row.new, name))
            for row in edit.rows[:MOST_ROWS_SHOWN]
            for name in row.changed_columns()
        ]
        print_table(out, ["row", "column", "old", "new"], cells, len(edit.rows))
    for note in change.notes:
        out.print(_safe(note))


def print_step(event: Event) -> None:
    if isinstance(event, Noted):
        details = f" {json.dumps(event.details, default=str)}" if event.details else ""
        console(errors=True).print(_safe(event.title + details), style="dim", soft_wrap=True)
    elif isinstance(event, StepEnded):
        step = event.step
        called = f"{step.call.tool} {json.dumps(step.call.arguments)}"
        line = f"{step.title}: {step.status}, {step.ms:g} ms  {called}"
        console(errors=True).print(_safe(line), style="dim", soft_wrap=True)


def _ask_on_terminal(proposal: Proposal) -> Decision:
    out = console(errors=True)
    out.print(_safe(proposal.change.summary if proposal.change else proposal.title), style="bold")
    if proposal.change:
        print_change(out, proposal.change)
    else:
        out.print(_safe(json.dumps(proposal.call.arguments, ensure_ascii=False)))
    if proposal.outside_text:
        out.print(
            _safe(f"The model has read text from {', '.join(proposal.outside_text)}."),
            style="yellow",
        )
    try:
        many = proposal.change.large_deletion if proposal.change else 0
        asked = ["Approve?", *[f"This deletes {many:,} rows. Are you sure?"] * bool(many)]
        agrees = all(click.confirm(one, default=False, err=True) for one in asked)
        return "approved" if agrees else "denied"
    except click.Abort:
        return "aborted"


def approver(yes: bool) -> Approver | None:
    if yes:
        # --yes is about changes. It is no leave to send data off the machine.
        return lambda proposal: "approved" if proposal.change else "denied"
    return _ask_on_terminal if sys.stdin and sys.stdin.isatty() else None
