"""`fieldhand export`."""

from contextlib import closing
from pathlib import Path

import click

from ..errors import FieldhandError
from .options import FILE


@click.command()
@click.argument("project", type=FILE)
@click.argument("layer")
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Write over FILE if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@click.pass_context
def export(
    context: click.Context, project: Path, layer: str, file: Path, replace: bool, as_json: bool
) -> None:
    """Save LAYER as FILE: .xlsx, .csv, .gpkg, .geojson, .kml or .gpx."""
    from ..exporting import exporter, sheet
    from ..project.project import Project
    from . import terminal

    try:
        with closing(Project(project)) as opened:
            table = opened.snapshot.table(layer)
        report = {
            "status": "exported",
            "message": exporter.export(sheet.of_layer(table), file, replace),
        }
    except FieldhandError as error:
        report = {"status": "refused", "message": str(error)}
    terminal.print_report(report, as_json)
    context.exit(report["status"] != "exported")
