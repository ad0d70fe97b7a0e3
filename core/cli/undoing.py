"""`fieldhand undo`, `redo`, `history` and `restore`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..errors import FieldhandError
from .options import FILE

_OUTCOMES = ("changed", "needs_approval", "denied")


def _reversing(tool: str, help_text: str) -> click.Command:
    @click.command(tool, help=help_text)
    @click.argument("project", type=FILE)
    @click.argument("change", type=int, required=False)
    @click.option("--yes", is_flag=True, help="Do it without asking.")
    @click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
    @click.pass_context
    def command(
        context: click.Context, project: Path, change: int | None, yes: bool, as_json: bool
    ) -> None:
        from ..assistant import Assistant
        from . import terminal

        report: dict[str, Any]
        try:
            with Assistant.open(project, approver=terminal.approver(yes)) as assistant:
                step = assistant.call(tool, {"change": change})
            report = {
                "status": step.status if step.status in _OUTCOMES else "refused",
                "message": step.message,
            }
            if step.change:
                done = {"changed": "done", "needs_approval": "not done. Add --yes to do it"}.get(
                    step.status, "not done"
                )
                report |= {
                    "message": f"{step.change.summary}: {done}.",
                    "change": step.change.report(),
                }
        except FieldhandError as error:
            report = {"status": "refused", "message": str(error)}
        terminal.print_report(report, as_json)
        context.exit(report["status"] == "refused")

    return command


undo = _reversing("undo", "Undo the last change to PROJECT, or the CHANGE of that number.")
redo = _reversing(
    "redo", "Make the change that was undone last again, or the CHANGE of that number."
)


@click.command()
@click.argument("project", type=FILE)
@click.option(
    "--audit", type=FILE, metavar="FILE", help="Save the log of every call as .csv or .xlsx."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each change.")
def history(project: Path, audit: Path | None, as_json: bool) -> None:
    """List the changes to PROJECT, oldest first."""
    from ..exporting import exporter, sheet
    from ..project import undoing
    from ..project.project import Project
    from . import terminal

    try:
        with closing(Project(project)) as opened:
            changes, calls = undoing.standings(opened.history()), opened.audit_log()
        if audit:
            terminal.print_report(
                {
                    "status": "exported",
                    "message": exporter.export(sheet.of_audit_log(calls), audit),
                },
                as_json,
            )
            return
    except FieldhandError as error:
        raise click.ClickException(str(error)) from None
    for one in changes:
        entry, state = one.change, " (undone)" * one.is_undone
        line = f"{entry.id}  {undoing.when(entry)}  {entry.person}  {entry.summary}{state}"
        terminal.print_report(
            asdict(entry) | {"is_undone": one.is_undone, "message": line}, as_json
        )


@click.command()
@click.argument("project", type=FILE)
@click.argument("backup", type=int, required=False)
def restore(project: Path, backup: int | None) -> None:
    """List the backups of PROJECT, or put back the BACKUP of that number."""
    from ..project import backups

    found = dict(enumerate(backups.listed(project), 1))
    try:
        if not found or backup not in (None, *found):
            number = f" {backup}" * bool(found)
            raise FieldhandError(f"There is no backup{number} of {project.name}.")
        if backup is None:
            click.echo("\n".join(f"{number}  {one.words}" for number, one in found.items()))
        else:
            click.echo(backups.restore(project, found[backup]))
    except FieldhandError as error:
        raise click.ClickException(str(error)) from None
