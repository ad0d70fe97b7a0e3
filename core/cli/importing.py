"""`fieldhand import`."""

import tempfile
from pathlib import Path
from typing import Any

import click

from ..errors import FieldhandError
from .options import FILE


def _pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [one.rpartition("=") for one in given]
    if not all(name and value for name, _, value in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {name: value for name, _, value in pairs}


def _codes(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, Any]:
    from ..importing.options import read_codes

    try:
        return {name: read_codes(text) for name, text in _pairs(context, option, given).items()}
    except FieldhandError as error:
        raise click.BadParameter(str(error)) from None


def _switches(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, bool]:
    pairs = _pairs(context, option, given)
    if not set(pairs.values()) <= {"yes", "no"}:
        raise click.BadParameter(f"write it as {option.metavar}")
    return {name: value == "yes" for name, value in pairs.items()}


def _header_rows(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, int]:
    rows = {sheet or "*": row for sheet, _, row in (one.rpartition("=") for one in given)}
    if not all(row.isdecimal() for row in rows.values()):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {sheet: int(row) for sheet, row in rows.items()}


def _import(project: Path, file: Path, yes: bool, options: dict[str, Any]) -> dict[str, Any]:
    from ..assistant import Assistant
    from . import terminal

    with Assistant.open(project, create=True, approver=terminal.approver(yes)) as assistant:
        step = assistant.import_file(file, **options)
    if step.result:
        return {
            "status": "imported",
            "message": step.result.headline,
            "notes": list(step.result.basis),
        }
    if step.change is None:
        return {
            "status": "needs_input" if "needs" in step.data else "refused",
            "message": step.message,
        }
    report, done = step.change.report(), step.status == "changed"
    message = report["summary"] + (": done." if done else ": not done. Add --yes to import it.")
    status = "imported" if done else "preview"
    return {
        "status": status,
        "message": message,
        "layers": report.get("layers", []),
        "updated": report.get("updated", 0),
        "notes": report["notes"],
    }


def _import_or_create(
    project: Path, file: Path, yes: bool, options: dict[str, Any]
) -> dict[str, Any]:
    if project.exists():
        return _import(project, file, yes, options)
    # An import that does not happen must leave no project behind.
    try:
        with tempfile.TemporaryDirectory(dir=project.parent, prefix=".fieldhand-") as folder:
            draft = Path(folder, project.name)
            report = _import(draft, file, yes, options)
            if report["status"] == "imported":
                if project.exists():
                    raise FieldhandError(
                        f"Another program has just made {project.name}. Try again."
                    )
                draft.rename(project)
            return report
    except OSError as error:
        raise FieldhandError(f"{project} cannot be created: {error.strerror}.") from None


def report_of(project: Path, file: Path, yes: bool, **options: Any) -> dict[str, Any]:
    """Imports with the command's own options."""
    from ..importing.options import DOCUMENT_SUFFIXES

    left_out = [f"limit {number}" for number in options.pop("skip_limit")]
    left_out += ["limits"] * (options.pop("no_limits") and file.suffix.lower() in DOCUMENT_SUFFIXES)
    options["take"] |= dict.fromkeys(left_out, False)
    try:
        return _import_or_create(project, file, yes, options)
    except FieldhandError as error:
        return {"status": "refused", "message": str(error)}


@click.command("import")
@click.argument("project", type=FILE)
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--layer", help="Name of the new layer, or with --append of the one to add to.")
@click.option("--append", is_flag=True, help="Add to a layer, skipping rows that it has.")
@click.option("--changed", type=click.Choice(["update", "add", "skip"]), help="With --append.")
@click.option("--match", "matches", multiple=True, metavar="COLUMN=ITS_NAME", callback=_pairs)
@click.option("--set", "constants", multiple=True, metavar="COLUMN=VALUE", callback=_pairs)
@click.option("--x", help="The column of eastings or longitudes.")
@click.option("--y", help="The column of northings or latitudes.")
@click.option("--crs", metavar="EPSG:N", help="Coordinate system, where the file does not say.")
@click.option("--position", metavar="COLUMN|none", help="The column that holds the whole position.")
@click.option("--swap/--no-swap", default=None, help="Whether x and y are the wrong way round.")
@click.option("--within", metavar="LAYER", help="The plots that x and y are taped in.")
@click.option("--outlines/--points", default=None, help="Whether corners or centres become plots.")
@click.option("--radius", type=float, metavar="METRES", help="Make a round plot at each point.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Where it is unclear.")
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="Where 1.234 could be either."
)
@click.option("--unit", "units", multiple=True, metavar="COLUMN=UNIT", callback=_pairs)
@click.option("--codes", multiple=True, metavar="COLUMN=A:alive,D:dead", callback=_codes)
@click.option("--link", "links", multiple=True, metavar="COLUMN=LAYER.COLUMN", callback=_pairs)
@click.option("--kind", "kinds", multiple=True, metavar="COLUMN=text|number|date", callback=_pairs)
@click.option("--meaning", "meanings", multiple=True, metavar="COLUMN=MEANING", callback=_pairs)
@click.option("--fill-down", multiple=True, metavar="COLUMN=yes|no", callback=_switches)
@click.option(
    "--header-row", "header_rows", multiple=True, metavar="[SHEET=]N", callback=_header_rows
)
@click.option("--keep-every-row", is_flag=True, help="Take units, totals and notes as records.")
@click.option("--take", multiple=True, metavar="SHEET=yes|no", callback=_switches)
@click.option("--no-limits", is_flag=True, help="Add a document without the limits that it sets.")
@click.option("--skip-limit", type=int, multiple=True, metavar="N", help="Leave out that limit.")
@click.option("--sheets", type=click.Choice(["together", "apart"]), help="Where they are alike.")
@click.option("--separator", metavar="CHARACTER")
@click.option("--encoding", metavar="NAME")
@click.option("--yes", is_flag=True, help="Import without asking.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@click.pass_context
def import_(
    context: click.Context, /, project: Path, file: Path, yes: bool, as_json: bool, **options: Any
) -> None:
    """Add a data FILE or a document to PROJECT, which is created if it is missing."""
    from . import terminal

    if project.suffix.lower() != ".gpkg":
        raise click.UsageError("PROJECT comes first, and its name must end in .gpkg.")
    report = report_of(project, file, yes, **options)
    terminal.print_report({"layers": [], "notes": []} | report, as_json)
    context.exit(0 if report["status"] in ("imported", "preview") else 1)
